/** Timing, done as `peer-time` does it for the peers: warm, in memory, the best of several runs of each file. */
import { rows } from '../conformance/suite.ts';

const WARM_UP_CALLS = 3000;
const ROUNDS = 5;

/** Microseconds for each input. Rounds go over all inputs, so that no run finds its own data in the cache. */
export function timeEach<Input>(inputs: Input[], job: (input: Input) => unknown): number[] {
  for (let calls = 0; calls < WARM_UP_CALLS; calls += inputs.length) inputs.forEach(job);
  const best = inputs.map(() => Infinity);
  for (let round = 0; round < ROUNDS; round++) {
    inputs.forEach((input, i) => {
      const started = performance.now();
      job(input);
      best[i] = Math.min(best[i], (performance.now() - started) * 1000);
    });
  }
  return best;
}

/** Microseconds for each file; NaN where the peer fails. */
export function timePeer(peer: string, files: string[]): number[] {
  const times = new Map(rows('peer-time', [peer, ...files]).map(([file, time]) => [file, Number(time)]));
  return files.map((file) => times.get(file) ?? Number.NaN);
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Prints how many times faster nir is in total, over the files that the peer could time. */
export function printRatio(label: string, ours: number[], theirs: number[]): void {
  const timed = (_: number, i: number): boolean => !Number.isNaN(theirs[i]);
  const [nir, peer] = [ours, theirs].map((times) => sum(times.filter(timed)) / 1000);
  const count = theirs.filter(timed).length;
  console.log(
    `  ${label}: ${(peer / nir).toFixed(2)}× (${nir.toFixed(1)} ms against ${peer.toFixed(1)} ms, ${count} files)`,
  );
}
