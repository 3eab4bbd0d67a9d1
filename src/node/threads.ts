/** The command's other threads. Each runs the command's own file, and is told which part to play. */
import { Worker, workerData } from 'node:worker_threads';

const ROLES = {
  compile: () => import('./compile/pool.ts'),
  run: () => import('./run-workers.ts'),
};

/** In MB. A compile's IR dies all at once, so the less often it is copied before then, the better. */
const YOUNG_GENERATION = 96;

export function startThread(role: keyof typeof ROLES, data?: unknown): Worker {
  return new Worker(import.meta.filename, {
    // The same arguments choose the same code cache.
    argv: process.argv.slice(2),
    env: { ...process.env, NIR_THREAD: '1' },
    workerData: { role, data },
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_GENERATION },
  });
}

export async function playRole(): Promise<void> {
  await (await ROLES[workerData.role as keyof typeof ROLES]()).serve();
}
