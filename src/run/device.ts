/** Holds the heap, and runs the shaders that are loaded into it. */
import { didYouMean } from '../formats/source/suggest.ts';
import { type Diagnostic, UsageError } from '../ir/diagnostics.ts';
import type { Module } from '../ir/module.ts';
import { printModule } from '../ir/print.ts';
import { canInlineAll } from '../passes/opt/inline.ts';
import { DEFAULT_MAX_STEPS, type EngineName, type Program, type Shader } from './engine.ts';
import { DEFAULT_ENGINE, engineNamed } from './engines.ts';
import { Heap } from './heap.ts';
import type { InterpreterOptions } from './interpreter/machine.ts';
import { type Trace, tracing } from './interpreter/trace.ts';
import { type Job, TaskRunner, taskCount } from './jobs.ts';
import { isPlain } from './pipeline/fragments.ts';
import type { ResourceTable, ResourceValue } from './resource-table.ts';
import { type JobWorker, type ShaderDescription, shareJob } from './threads.ts';

export interface DeviceOptions {
  /** `simd` by default, unless `onWarning`, `onPrint` or `trace` is given: only the interpreter serves those. */
  engine?: EngineName;
  /** How many iterations the loops of a few invocations may take in all, before that is an error. */
  maxSteps?: number;
  /** Threads that help. They are the caller's to start and to end. Not on the main thread of a browser. */
  workers?: readonly JobWorker[];
  /** Hears how much of a draw or a dispatch is done, from 0 to 1. */
  onProgress?: (done: number) => void;
  /** Hears once of each place that reads an undefined value that matters, or accesses memory out of bounds. */
  onWarning?: (warning: Diagnostic) => void;
  /** Receives the text of each of SPIR-V's `DebugPrintf`s. */
  onPrint?: (text: string) => void;
  trace?: Trace;
}

export function interpreterOptions({ onWarning, onPrint, trace }: DeviceOptions): InterpreterOptions {
  return { warn: onWarning, print: onPrint, probe: trace && tracing(trace) };
}

export class Device {
  readonly heap: Heap;
  readonly engine: EngineName;
  readonly maxSteps: number;
  /** Whether the caller follows what the shader does. */
  readonly isWatched: boolean;
  readonly workers: readonly JobWorker[];

  constructor(readonly options: DeviceOptions = {}) {
    this.isWatched = (options.onWarning ?? options.onPrint ?? options.trace) !== undefined;
    this.engine = options.engine ?? (this.isWatched ? 'interpreter' : DEFAULT_ENGINE);
    if (this.isWatched && this.engine !== 'interpreter') {
      throw new UsageError('only the interpreter can warn, print and trace');
    }
    this.maxSteps = options.maxSteps ?? DEFAULT_MAX_STEPS;
    // What a worker saw would not reach the caller.
    this.workers = this.isWatched ? [] : (options.workers ?? []);
    this.heap = Heap.create(this.workers.length > 0);
  }
}

interface Bound {
  readonly version: number;
  readonly runner: TaskRunner;
  description?: ShaderDescription;
}

/** One stage, compiled. It binds itself again whenever its resources have changed. */
export class LoadedShader {
  private readonly program: Program;
  private readonly text: string;
  private readonly engine: EngineName;
  /** By whether it paints. */
  private readonly bound = new Map<boolean, Bound>();

  constructor(
    private readonly device: Device,
    module: Module,
    readonly resources: ResourceTable,
  ) {
    this.text = device.workers.length > 0 ? printModule(module) : '';
    // Only the interpreter makes calls.
    this.engine = canInlineAll(module) ? device.engine : 'interpreter';
    this.program = engineNamed(this.engine, interpreterOptions(device.options)).compile(module);
  }

  get shader(): Shader {
    return this.bind().runner.shader;
  }

  run(job: Job): void {
    const { heap, workers, options } = this.device;
    const { runner, description } = this.bind('draw' in job && isPlain(job.draw));
    const count = taskCount(job);
    const run = (task: number): void => {
      runner.run(job, task);
      options.onProgress?.((task + 1) / count);
    };
    if (description !== undefined) shareJob(heap, workers, description, job, run);
    else for (let task = 0; task < count; task++) run(task);
  }

  /** Running does it when it is needed. */
  bind(paints = false): Bound {
    const { version } = this.resources;
    const known = this.bound.get(paints);
    if (known?.version === version) return known;
    const { heap, maxSteps, workers } = this.device;
    const context = { bindings: this.resources.bindings, maxSteps, paints };
    const bound: Bound = { version, runner: new TaskRunner(heap, this.program.bind({ heap, ...context })) };
    if (workers.length > 0) {
      const id = crypto.randomUUID();
      bound.description = { id, memory: heap.memory, text: this.text, engine: this.engine, ...context };
    }
    this.bound.set(paints, bound);
    return bound;
  }
}

/** By name, by a path such as `lights[2].color`, or by `set.binding`. */
export type Resources = Readonly<Record<string, ResourceValue>>;

/** Sets each in all the stages that have it. */
export function setResources(tables: readonly ResourceTable[], resources: Resources): void {
  for (const [path, value] of Object.entries(resources)) {
    if (tables.filter((table) => table.set(path, value)).length > 0) continue;
    const known = tables.flatMap((table) => table.names);
    throw new UsageError(`the shader has no uniform or resource '${path}'${didYouMean(path, known)}`);
  }
}
