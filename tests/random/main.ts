/** The long run: `npm run random -- --seed 1000 --count 5000 optimize spirv`. docs/testing.md describes it. */
import { parseArgs } from 'node:util';
import { check, explain } from './check.ts';
import { PROPERTIES } from './properties.ts';

const PROGRESS_INTERVAL = 5000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '0' },
    count: { type: 'string', default: '2000' },
    shrink: { type: 'boolean', default: false },
  },
});
const [first, count] = [Number(values.seed), Number(values.count)];
const names = positionals.length > 0 ? positionals : Object.keys(PROPERTIES);
const unknown = names.find((name) => !Object.hasOwn(PROPERTIES, name));
if (unknown !== undefined)
  throw new Error(`there is no property ${unknown}; there are ${Object.keys(PROPERTIES).join(', ')}`);

let failures = 0;
for (let done = 1; done <= count; done++) {
  const seed = first + done - 1;
  const name = names[seed % names.length];
  const fault = check(name, seed);
  if (fault !== null) {
    failures++;
    console.log(`FAIL ${name} --seed ${seed}: ${values.shrink ? `\n${explain(name, seed)}` : fault.split('\n')[0]}`);
  }
  if (done % PROGRESS_INTERVAL === 0 || done === count) {
    const { user, system } = process.cpuUsage();
    console.log(`${done - failures} of ${done} passed, in ${Math.round((user + system) / 1e6)} s of CPU time`);
  }
}
process.exitCode = failures > 0 ? 1 : 0;
