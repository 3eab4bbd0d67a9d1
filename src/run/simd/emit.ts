/**
 * Writes a scheduled graph as WebAssembly: a function for each kernel, and three that call them.
 *
 *     setup(common)                          computes the invariant values
 *     chunk(common, list, end, budget)       runs the steps; yields 0, or 1 + the id of the loop that ran too long
 *     run(common, list, vectors, budget)     the same for any number of vectors, a chunk at a time
 *
 * A list is an array of the addresses of frames. The list of a subset lies `listBytes` after its parent's.
 */
import type { Graph, HostCall, Node, Region, Step } from './graph.ts';
import { KernelWriter } from './kernel-writer.ts';
import { NARROW } from './operations.ts';
import { type Schedule, SLOT_BYTES } from './schedule.ts';
import { Parameter } from './stages.ts';
import { Code, HOST_FUNCTION, Simd, ValueType, Wasm, type WasmFunction } from './wasm.ts';

/** The locals of `chunk`. The ends of the subsets' lists follow them. */
const enum Driver {
  Common,
  List,
  End,
  Budget,
}

export interface Emitted {
  readonly functions: WasmFunction[];
  /** By the number that `engine.host` is called with, before the start and the end of the list. */
  readonly hostCalls: HostCall[];
  /** How many lists are in use at most. */
  readonly listCount: number;
}

/** What an open construct of `chunk` is. */
type Label = 'if' | 'subset' | 'loop' | 'break' | 'continue';

class DriverWriter {
  readonly functions: WasmFunction[] = [];
  readonly hostCalls: HostCall[] = [];
  deepest = 0;
  private code = new Code();
  private depth = 0;
  private readonly labels: Label[] = [];

  constructor(
    private readonly kernels: Schedule['kernels'],
    private readonly listBytes: number,
  ) {}

  writeFunction(params: number, steps: readonly Step[], exportAs?: string): void {
    this.code = new Code();
    for (const step of steps) this.step(step);
    const code = this.code.constant(0);
    const locals = new Array(this.deepest).fill(ValueType.Integer);
    this.functions.push({ params, hasResult: true, locals, code, exportAs });
  }

  private step(step: Step): void {
    const { code } = this;
    switch (step.kind) {
      case 'region':
        this.region(step);
        break;
      case 'host':
        code.constant(this.hostCalls.push(step) - 1);
        this.pushList(this.depth).indexed(Wasm.Call, HOST_FUNCTION);
        break;
      case 'if':
        this.pushFirstLane(step.test);
        this.open(Wasm.If, 'if');
        break;
      case 'else':
        code.byte(Wasm.Else);
        break;
      case 'subset':
        this.deepest = Math.max(this.deepest, ++this.depth);
        this.open(Wasm.Block, 'subset');
        this.leaveIfEmpty();
        break;
      case 'narrow':
        this.leaveIfEmpty();
        break;
      case 'loop':
        this.beginLoop(step.id);
        break;
      case 'latch':
      case 'end':
        this.close();
        break;
      default:
        this.branch(Wasm.Br, step.kind);
    }
  }

  private beginLoop(id: number): void {
    const { code } = this;
    this.open(Wasm.Block, 'break');
    this.open(Wasm.Loop, 'loop');
    code.get(Driver.Budget).byte(Wasm.Eqz).open(Wasm.If);
    code.constant(id + 1).byte(Wasm.Return);
    code.byte(Wasm.End);
    code.get(Driver.Budget).constant(1).byte(Wasm.Sub).set(Driver.Budget);
    this.open(Wasm.Block, 'continue');
  }

  private region(region: Region): void {
    for (const kernel of this.kernels.get(region)!) {
      this.code.get(Driver.Common);
      if (kernel.varying) this.pushList(this.depth);
      const last = kernel.nodes.at(-1)!;
      const keptDepth = last.operation === NARROW ? this.depth : this.depth + 1;
      if (last.isFilter) this.pushListStart(keptDepth);
      this.code.indexed(Wasm.Call, this.functions.push(new KernelWriter(kernel).write()));
      if (last.isFilter) this.code.set(endLocal(keptDepth));
    }
  }

  private leaveIfEmpty(): void {
    this.pushList(this.depth).byte(Wasm.Eq);
    this.branch(Wasm.BrIf, 'subset');
  }

  private pushFirstLane({ slot }: Node): void {
    if (slot!.varying) throw new Error('a branch that was found uniform has a varying condition');
    this.code.get(Driver.Common).byte(Wasm.Load).offset(slot!.offset);
  }

  private pushListStart(depth: number): Code {
    const offset = depth * this.listBytes;
    return this.code.get(Driver.List).constant(offset).byte(Wasm.Add);
  }

  private pushList(depth: number): Code {
    return this.pushListStart(depth).get(endLocal(depth));
  }

  private open(construct: Wasm, label: Label): void {
    this.code.open(construct);
    this.labels.push(label);
  }

  private close(): void {
    const label = this.labels.pop();
    if (label === 'subset') this.depth--;
    if (label === 'loop') this.code.indexed(Wasm.Br, 0);
    this.code.byte(Wasm.End);
    if (label === 'loop') this.close();
  }

  private branch(instruction: Wasm, label: Label): void {
    this.code.indexed(instruction, this.labels.length - 1 - this.labels.lastIndexOf(label));
  }
}

function endLocal(depth: number): number {
  return depth === 0 ? Driver.End : Driver.Budget + depth;
}

/** The locals of `run`. */
const enum Batch {
  Common,
  List,
  Vectors,
  Budget,
  Done,
  Size,
  Result,
}

function runInChunks(chunk: number, capacity: number): WasmFunction {
  const code = new Code().open(Wasm.Block).open(Wasm.Loop);
  code.get(Batch.Vectors).get(Batch.Done).byte(Wasm.Sub).tee(Batch.Size).byte(Wasm.Eqz).indexed(Wasm.BrIf, 1);
  code.get(Batch.Size).constant(capacity);
  code.get(Batch.Size).constant(capacity).byte(Wasm.LessUnsigned).byte(Wasm.Select).set(Batch.Size);

  code.get(Batch.Common).get(Batch.Done).constant(2).byte(Wasm.Shl).simd(Simd.Splat);
  code.simd(Simd.Store).offset(Parameter.First * SLOT_BYTES);
  code.get(Batch.Common).get(Batch.List);
  code.get(Batch.List).get(Batch.Size).constant(2).byte(Wasm.Shl).byte(Wasm.Add);
  code.get(Batch.Budget).indexed(Wasm.Call, chunk).tee(Batch.Result).indexed(Wasm.BrIf, 1);

  code.get(Batch.Done).get(Batch.Size).byte(Wasm.Add).set(Batch.Done).indexed(Wasm.Br, 0);
  code.byte(Wasm.End).byte(Wasm.End).get(Batch.Result);
  const locals = new Array(Batch.Result - Batch.Budget).fill(ValueType.Integer);
  return { params: Batch.Done, hasResult: true, locals, code, exportAs: 'run' };
}

/** @param capacity The most vectors in a chunk. */
export function emit(graph: Graph, { kernels }: Schedule, capacity: number): Emitted {
  const writer = new DriverWriter(kernels, 4 * capacity);
  writer.writeFunction(1, [graph.setup], 'setup');
  writer.writeFunction(4, graph.steps);
  writer.functions.push(runInChunks(writer.functions.length, capacity));
  return { functions: writer.functions, hostCalls: writer.hostCalls, listCount: writer.deepest + 1 };
}
