/** The long run: `npm run random -- --seed 1000 --count 5000 optimize spirv`. docs/testing.md describes it. */
import { parseArgs } from 'node:util';
import { check, explain, PROPERTIES } from './properties.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '0' },
    count: { type: 'string', default: '200' },
    shrink: { type: 'boolean', default: false },
  },
});
const [first, count] = [Number(values.seed), Number(values.count)];

for (const name of positionals.length > 0 ? positionals : Object.keys(PROPERTIES)) {
  let failures = 0;
  for (let seed = first; seed < first + count; seed++) {
    const fault = check(name, seed);
    if (fault === null) continue;
    failures++;
    process.exitCode = 1;
    console.log(`FAIL ${name} --seed ${seed}: ${values.shrink ? `\n${explain(name, seed)}` : fault.split('\n')[0]}`);
  }
  console.log(`${name}: ${count - failures} of ${count} passed`);
}
