/** Timing, done as `peer-time` does it for the peers: warm, in memory, the best of several runs of each file. */
import { rows } from '../conformance/suite.ts';

const WARM_UP_CALLS = 3000;
const ROUNDS = 5;

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

export const bestOfEach = (rounds: number[][]): number[] =>
  rounds[0].map((_, i) => Math.min(...rounds.map((times) => times[i])));

/** The clock also counts other programs, and CPU time V8's helper threads, so the lesser is nearer the truth. */
export function milliseconds(job: () => unknown): number {
  const before = process.cpuUsage();
  const started = performance.now();
  job();
  const elapsed = performance.now() - started;
  const { user, system } = process.cpuUsage(before);
  return Math.min(elapsed, (user + system) / 1000);
}

/** Milliseconds for each input. Rounds go over all inputs, so that no run finds its own data in the cache. */
export function timeEach<Input>(inputs: Input[], job: (input: Input) => unknown): number[] {
  for (let calls = 0; calls < WARM_UP_CALLS; calls += inputs.length) inputs.forEach(job);
  return bestOfEach(Array.from({ length: ROUNDS }, () => inputs.map((input) => milliseconds(() => job(input)))));
}

/** Milliseconds for each file; NaN where the peer fails. */
export function timePeer(peer: string, files: string[]): number[] {
  const times = new Map(rows('peer-time', [peer, ...files]).map(([file, time]) => [file, Number(time) / 1000]));
  return files.map((file) => times.get(file) ?? Number.NaN);
}
