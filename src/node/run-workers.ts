/** Threads that help with draws and dispatches. Each runs this same file. */
import { parentPort, Worker, workerData } from 'node:worker_threads';
import { report } from './report.ts';

const ROLE = 'nir-ts/run';

/** They do not keep the process alive. */
export function startWorkers(count: number): Worker[] {
  return Array.from({ length: count }, () => {
    const worker = new Worker(new URL(import.meta.url), { workerData: ROLE });
    worker.on('error', (error) => {
      process.exitCode = report(error);
    });
    worker.unref();
    return worker;
  });
}

if (workerData === ROLE) {
  const { createJobHandler } = await import('../run/worker.ts');
  parentPort!.on('message', createJobHandler());
}
