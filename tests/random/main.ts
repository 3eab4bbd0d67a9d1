/** The long run: `npm run random -- --seed 1000 --count 5000 optimize spirv`. docs/testing.md describes it. */
import { parseArgs } from 'node:util';
import { check, explain } from './check.ts';
import { withDeadline } from './deadline.ts';
import { PROPERTIES } from './properties.ts';

const BATCH = 25;
const PROGRESS_INTERVAL = 200 * BATCH;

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
if (unknown !== undefined) {
  throw new Error(`there is no property ${unknown}; there are ${Object.keys(PROPERTIES).join(', ')}`);
}

let [done, failures] = [0, 0];
const current = (): [name: string, seed: number] => [names[(first + done) % names.length], first + done];

function report(fault: string): void {
  const [name, seed] = current();
  failures++;
  console.log(`FAIL ${name} --seed ${seed}: ${fault}`);
}

/** Setting a deadline starts a thread, which costs too much to do for each program. */
function runBatch(): string | null {
  for (;;) {
    const fault = check(...current());
    if (fault !== null) return fault;
    if (++done % BATCH === 0 || done === count) return null;
  }
}

while (done < count) {
  try {
    const fault = withDeadline(runBatch);
    if (fault !== null) {
      report(values.shrink ? `\n${explain(...current())}` : fault.split('\n')[0]);
      done++;
    }
  } catch (error) {
    report(String(error));
    done++;
  }
  if (done % PROGRESS_INTERVAL === 0 || done === count) {
    const { user, system } = process.cpuUsage();
    console.log(`${done - failures} of ${done} passed, in ${Math.round((user + system) / 1e6)} s of CPU time`);
  }
}
process.exitCode = failures > 0 ? 1 : 0;
