/** The long run: `npm run soak -- --count 100000`. docs/testing.md describes it. */
import { parseArgs } from 'node:util';
import { liveBytes, Soak } from './soak.ts';

const COMPILES_A_STEP = 3;
const REPORTS = 10;

const { values } = parseArgs({
  options: { count: { type: 'string', default: '100000' }, backwards: { type: 'boolean', default: false } },
});
const steps = Math.ceil(Number(values.count) / COMPILES_A_STEP);
const soak = new Soak(1);
const megabytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MB`;

// An exclusive or does not depend on the order.
let digest = 0n;
for (let step = 1; step <= steps; step++) {
  digest ^= soak.step(values.backwards ? steps + 1 - step : step);
  if (step % Math.ceil(steps / REPORTS) !== 0 && step < steps) continue;
  const memory = `${megabytes(liveBytes())} live, ${megabytes(process.memoryUsage.rss())} resident`;
  console.log(`${soak.compiles} compiles, ${soak.refusals} refused: ${memory}`);
}
console.log(`digest ${digest.toString(16)}`);
