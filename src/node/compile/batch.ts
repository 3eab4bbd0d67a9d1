/** Runs many jobs with a progress bar, and stops cleanly at a signal. */
import type { Outcome } from './job.ts';
import type { CompileFlags } from './options.ts';
import type { Job } from './plan.ts';
import { runJobs } from './pool.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const REDRAW_MS = 100;
const BAR_WIDTH = 30;
const CLEAR_LINE = '\r\x1b[K';

class ProgressBar {
  done = 0;
  private drawnAt = Date.now();
  private isShown = false;

  constructor(private readonly total: number) {}

  advance(): void {
    this.done++;
    if (Date.now() - this.drawnAt < REDRAW_MS || !process.stderr.isTTY) return;
    this.drawnAt = Date.now();
    this.isShown = true;
    const bar = '█'.repeat((BAR_WIDTH * this.done) / this.total).padEnd(BAR_WIDTH, '░');
    process.stderr.write(`${CLEAR_LINE}${bar} ${this.done}/${this.total}`);
  }

  clear(): void {
    if (this.isShown) process.stderr.write(CLEAR_LINE);
  }
}

/** The outcomes, in the order of the jobs. A signal ends the process once no file is being written. */
export async function runBatch(jobs: readonly Job[], flags: CompileFlags): Promise<Outcome[]> {
  const outcomes = new Array<Outcome>(jobs.length);
  const progress = new ProgressBar(jobs.length);
  const stop = new AbortController();
  const stopListening = (): void => {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  };
  const interrupt = (signal: NodeJS.Signals): void => {
    stopListening();
    stop.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    await runJobs(jobs, flags, stop.signal, (index, outcome) => {
      outcomes[index] = outcome;
      progress.advance();
    });
  } finally {
    stopListening();
    progress.clear();
  }
  if (stop.signal.aborted) {
    console.error(`nir: interrupted after ${progress.done} of ${jobs.length}; the other outputs are as they were`);
    // A shell stops its script only if the command died of the signal.
    process.kill(process.pid, stop.signal.reason);
  }
  return outcomes;
}
