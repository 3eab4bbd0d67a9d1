/** Threads that help with draws and dispatches. */
import { parentPort, type Worker } from 'node:worker_threads';
import { report } from './report.ts';
import { startThread } from './threads.ts';

/** They do not keep the process alive. */
export function startWorkers(count: number): Worker[] {
  return Array.from({ length: count }, () => {
    const worker = startThread('run');
    worker.on('error', (error) => {
      process.exitCode = report(error);
    });
    worker.unref();
    return worker;
  });
}

/** What each of them runs. */
export async function serve(): Promise<void> {
  const { createJobHandler } = await import('../run/worker.ts');
  parentPort!.on('message', createJobHandler());
}
