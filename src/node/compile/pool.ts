/** Shares jobs between this thread and as many others as they are worth. Each takes the next job that none has. */
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { startThread } from '../threads.ts';
import { optimizeOnlyHotCode } from './jit.ts';
import { type Outcome, runJob } from './job.ts';
import type { CompileFlags } from './options.ts';
import type { Job } from './plan.ts';

/**
 * Each thread must load the compiler and warm its own JIT, which keeps a second core busy for a while. So much input
 * pays for a thread that has that core to spare, and for one that has not.
 */
const BYTES_FOR_TWO_CORES = 1_000_000;
const BYTES_FOR_ONE_CORE = 4_000_000;

/** How long this thread works before it looks for signals and for the results of the others. */
const TURN_MS = 20;

interface Queue {
  jobs: readonly Job[];
  flags: CompileFlags;
  /** The index of the next job, in shared memory. */
  next: Int32Array;
}

type Listener = (index: number, outcome: Outcome) => void;

function sizeOf(path: string): number {
  try {
    return statSync(path).size;
  } catch {
    return 0;
  }
}

function threadCount(jobs: readonly Job[], flags: CompileFlags): number {
  if (flags.printAfter !== undefined) return 1;
  const bytes = jobs.flatMap((job) => job.inputs).reduce((total, path) => total + sizeOf(path), 0);
  const cores = flags.jobs ?? availableParallelism();
  const worthwhile = Math.max(
    Math.min(cores / 2, bytes / BYTES_FOR_TWO_CORES),
    Math.min(cores, bytes / BYTES_FOR_ONE_CORE),
  );
  return Math.max(1, Math.min(Math.floor(worthwhile), jobs.length));
}

async function drain({ jobs, flags, next }: Queue, onOutcome: Listener): Promise<void> {
  let turnStart = Date.now();
  for (let index = Atomics.add(next, 0, 1); index < jobs.length; index = Atomics.add(next, 0, 1)) {
    onOutcome(index, await runJob(jobs[index], flags));
    if (Date.now() - turnStart < TURN_MS) continue;
    await setImmediate();
    turnStart = Date.now();
  }
}

function drainElsewhere(queue: Queue, onOutcome: Listener, onLoaded: () => void): Promise<unknown> {
  return new Promise((resolve, reject) => {
    startThread('compile', queue)
      .once('message', onLoaded)
      .on('message', ([index, outcome]) => onOutcome(index, outcome))
      .on('error', reject)
      .on('exit', resolve);
  });
}

/** What each of the other threads runs. */
export function serve(): Promise<void> {
  return drain(workerData.data, (index, outcome) => parentPort!.postMessage([index, outcome]));
}

/** Once `stop` fires, the jobs that have begun are finished and no other begins. */
export async function runJobs(
  jobs: readonly Job[],
  flags: CompileFlags,
  stop: AbortSignal,
  onOutcome: Listener,
): Promise<void> {
  const queue = { jobs, flags, next: new Int32Array(new SharedArrayBuffer(4)) };
  stop.addEventListener('abort', () => Atomics.store(queue.next, 0, jobs.length));
  let loading = threadCount(jobs, flags) - 1;
  if (loading === 0) optimizeOnlyHotCode(true);
  const onLoaded = (): void => {
    if (--loading === 0) optimizeOnlyHotCode(true);
  };
  const others = Array.from({ length: loading }, () => drainElsewhere(queue, onOutcome, onLoaded));
  await Promise.all([...others, drain(queue, onOutcome)]);
  optimizeOnlyHotCode(false);
}
