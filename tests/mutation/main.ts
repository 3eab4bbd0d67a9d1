/** The long run: `npm run mutate -- --seed 1000 --count 50000 spirv`. docs/testing.md describes it. */
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { FormatName } from '../../src/index.ts';
import { FORMATS, faultOf, mutantOf } from './check.ts';
import { examplesOf } from './examples.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '0' },
    count: { type: 'string', default: '5000' },
    save: { type: 'string' },
  },
});
const [first, count] = [Number(values.seed), Number(values.count)];

for (const format of positionals.length > 0 ? (positionals as FormatName[]) : FORMATS) {
  const examples = examplesOf(format);
  const reported = new Set<string>();
  let failures = 0;
  for (let seed = first; seed < first + count; seed++) {
    const mutant = mutantOf(format, examples, seed);
    const fault = faultOf(mutant);
    if (fault === null) continue;
    failures++;
    process.exitCode = 1;
    const [message] = fault.split('\n');
    const frames = fault.match(/^ +at .*/gm)?.slice(0, 4) ?? [];
    const kind = `${message.replace(/\S*[\d/]\S*|'.*'/g, '')} ${frames}`;
    if (reported.has(kind)) continue;
    reported.add(kind);
    console.log([`FAIL ${format} --seed ${seed}, to ${mutant.to}: ${message}`, ...frames].join('\n'));
    if (values.save !== undefined) writeFileSync(`${values.save}/${seed}.${format}`, mutant.code);
  }
  console.log(`${format}: ${count - failures} of ${count} passed`);
}
