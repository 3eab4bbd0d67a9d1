/** The page's end of a worker. No shader can freeze the page: a worker that takes too long is replaced. */
import type { Jobs, Reply } from './worker/main.ts';

const TIME_LIMIT_SECONDS = 10;

export class Compiler {
  private worker: Promise<Worker> | null = null;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly name: string) {}

  /** Jobs run one at a time, so each has the whole time limit. */
  run<Job extends keyof Jobs>(job: Job, ...args: Parameters<Jobs[Job]>): Promise<ReturnType<Jobs[Job]>> {
    const result = this.queue.then(() => this.send(job, args));
    this.queue = result.catch(() => {});
    return result as Promise<ReturnType<Jobs[Job]>>;
  }

  private start(): Promise<Worker> {
    const worker = new Worker('worker.js', { name: this.name });
    return new Promise((resolve, reject) => {
      worker.onmessage = () => resolve(worker);
      worker.onerror = () => {
        this.worker = null;
        reject(new Error('The compiler could not be loaded.'));
      };
    });
  }

  private async send(job: string, args: unknown[]): Promise<unknown> {
    this.worker ??= this.start();
    const worker = await this.worker;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        worker.terminate();
        this.worker = null;
        reject(new Error(`This took more than ${TIME_LIMIT_SECONDS} seconds, so it was stopped.`));
      }, TIME_LIMIT_SECONDS * 1000);
      worker.onmessage = ({ data }: MessageEvent<Reply>) => {
        clearTimeout(timer);
        if ('error' in data) reject(new Error(data.error));
        else resolve(data.result);
      };
      worker.postMessage({ job, args });
    });
  }
}

/** Runs `task` when asked, never twice at once. Requests that come meanwhile make the run stale, and cause one more. */
export function coalesce(task: (isStale: () => boolean) => Promise<void>): () => Promise<void> {
  let isRunning = false;
  let isWanted = false;
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await task(() => isWanted);
      }
    } finally {
      isRunning = false;
    }
  };
}
