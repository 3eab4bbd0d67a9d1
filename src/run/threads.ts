/**
 * Shares a job's tasks with worker threads. The caller's thread works too, and waits only for tasks that a worker has
 * begun. So the interface stays synchronous, and a worker that starts late or never costs nothing.
 */
import type { EngineName } from './engine.ts';
import type { Address, Heap } from './heap.ts';
import { type Job, taskCount } from './jobs.ts';
import type { Bindings } from './resources.ts';

/** A worker of Node's or of a browser's, whose script hands each message to a `createJobHandler()`. */
export interface JobWorker {
  postMessage(message: unknown): void;
}

/** All that a thread needs to make its own copy of a bound shader. */
export interface ShaderDescription {
  /** Differs between any two. */
  readonly id: string;
  readonly memory: WebAssembly.Memory;
  /** The module in the IR's text form. */
  readonly text: string;
  readonly engine: EngineName;
  readonly bindings: Bindings;
  readonly maxSteps: number;
  readonly paints: boolean;
}

export interface Message {
  readonly shader: ShaderDescription;
  readonly job: Job;
  readonly counters: Address;
}

const enum Counter {
  Taken,
  Finished,
  /** One more than the number of a task that threw. */
  Failed,
  Count,
}

/** Takes tasks until none is left or one has thrown, in any thread. Returns what was thrown in this one. */
export function work(
  heap: Heap,
  counters: Address,
  count: number,
  run: (task: number) => void,
): { error: unknown } | null {
  const { ints } = heap.views;
  const at = counters / 4;
  let failure = null;
  for (let task: number; ; ) {
    task = Atomics.add(ints, at + Counter.Taken, 1);
    if (task >= count) return failure;
    try {
      if (Atomics.load(ints, at + Counter.Failed) === 0) run(task);
    } catch (error) {
      failure = { error };
      Atomics.store(ints, at + Counter.Failed, task + 1);
    }
    Atomics.add(ints, at + Counter.Finished, 1);
    Atomics.notify(ints, at + Counter.Finished);
  }
}

/** @param run Runs a task on this thread. */
export function shareJob(
  heap: Heap,
  workers: readonly JobWorker[],
  shader: ShaderDescription,
  job: Job,
  run: (task: number) => void,
): void {
  const count = taskCount(job);
  const counters = heap.allocate(4 * Counter.Count);
  for (const worker of workers) worker.postMessage({ shader, job, counters } satisfies Message);
  const failure = work(heap, counters, count, run);
  const { ints } = heap.views;
  const at = counters / 4;
  for (let finished = 0; finished < count; finished = Atomics.load(ints, at + Counter.Finished)) {
    Atomics.wait(ints, at + Counter.Finished, finished);
  }
  if (failure !== null) throw failure.error;
  const failed = Atomics.load(ints, at + Counter.Failed) - 1;
  if (failed < 0) return;
  // Only this thread knows the source, so it runs into the error again to say where it is.
  run(failed);
  throw new Error(`task ${failed} of a job failed on a worker thread alone`);
}
