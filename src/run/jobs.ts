/** A dispatch or a draw, cut into tasks that any thread can run. */
import type { Shader } from './engine.ts';
import type { Heap } from './heap.ts';
import type { Triple } from './interpreter/invocations.ts';
import { FragmentQueue } from './pipeline/fragments.ts';
import { bandCount, Rasterizer } from './pipeline/rasterize.ts';
import type { Draw } from './pipeline/state.ts';

export type Job = { readonly grid: Triple } | { readonly draw: Draw };

/** Enough to keep many threads busy to the end. */
const MAX_DISPATCH_TASKS = 256;

const groupCount = ([x, y, z]: Triple): number => x * y * z;

export function taskCount(job: Job): number {
  return 'draw' in job ? bandCount(job.draw) : Math.min(groupCount(job.grid), MAX_DISPATCH_TASKS);
}

/** One thread's means of running the jobs of a shader. */
export class TaskRunner {
  private queue: FragmentQueue | undefined;
  private rasterizer: Rasterizer | undefined;

  constructor(
    private readonly heap: Heap,
    readonly shader: Shader,
  ) {}

  run(job: Job, task: number): void {
    if ('grid' in job) {
      const startOf = (index: number): number => Math.floor((index * groupCount(job.grid)) / taskCount(job));
      this.shader.dispatch(job.grid, startOf(task), startOf(task + 1) - startOf(task));
      return;
    }
    const { draw } = job;
    if (this.rasterizer?.draw !== draw) {
      this.queue ??= new FragmentQueue(this.heap, this.shader);
      this.queue.beginDraw(draw);
      this.rasterizer = new Rasterizer(this.heap.views, draw, this.queue);
    }
    this.rasterizer.drawBand(task);
  }
}
