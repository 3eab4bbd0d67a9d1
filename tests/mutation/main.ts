/** The long run: `npm run mutate -- --seed 1000 --count 50000 spirv`. docs/testing.md describes it. */
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import type { FormatName } from '../../src/index.ts';
import { withDeadline } from '../random/deadline.ts';
import { outcomeOf } from './check.ts';
import { examplesOf } from './examples.ts';
import { FORMATS, type Mutant, mutantsOf } from './mutants.ts';

/** A deadline costs as much as a mutant, so this many share one. */
const BATCH = 100;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '0' },
    count: { type: 'string', default: '20000' },
    save: { type: 'string' },
  },
});
const first = Number(values.seed);
const end = first + Number(values.count);

function fuzz(format: FormatName): void {
  const mutantOf = mutantsOf(format, examplesOf(format));
  const counts = { compiled: 0, refused: 0, fault: 0 };
  const reported = new Set<string>();
  let seed = first;

  function fail({ code, options }: Mutant, report: string): void {
    process.exitCode = 1;
    const [message] = report.split('\n');
    const frames = report.match(/^ +at .*/gm)?.slice(0, 4) ?? [];
    const kind = `${message.replace(/\S*[\d/]\S*|'.*'/g, '')} ${frames.slice(0, 2)}`;
    if (reported.has(kind)) return;
    reported.add(kind);
    console.log([`FAIL --seed ${seed} ${JSON.stringify(options)}: ${message}`, ...frames].join('\n'));
    if (values.save !== undefined) writeFileSync(`${values.save}/${seed}.${format}`, code);
  }

  function runBatch(): void {
    for (const stop = Math.min(seed + BATCH, end); seed < stop; seed++) {
      const mutant = mutantOf(seed);
      // Stack traces cost more than most refusals do, so only a second try has them.
      Error.stackTraceLimit = 0;
      const outcome = outcomeOf(mutant);
      counts[outcome.kind]++;
      if (outcome.kind !== 'fault') continue;
      Error.stackTraceLimit = 10;
      fail(mutant, (outcomeOf(mutant) as typeof outcome).report);
    }
  }

  while (seed < end) {
    try {
      withDeadline(runBatch);
    } catch (error) {
      counts.fault++;
      fail(mutantOf(seed), `seed ${seed}: ${error}`);
      seed++;
    }
  }
  console.log(`${format}: ${counts.compiled} compiled, ${counts.refused} refused, ${counts.fault} failed`);
}

for (const format of positionals.length > 0 ? (positionals as FormatName[]) : FORMATS) fuzz(format);
