/**
 * Writes a scheduled graph as WebAssembly: a function for each kernel, and two that call them.
 *
 *     setup(common)                          computes the invariant values
 *     run(common, list, end, budget)         runs the steps; yields 0, or 1 + the id of the loop that ran too long
 *
 * A list is an array of the addresses of frames. The list of a subset lies `listBytes` after its parent's.
 */
import type { Graph, HostCall, Node, Region, Slot, Step } from './graph.ts';
import { GIVEN, type Operands } from './operations.ts';
import type { Kernel, Schedule } from './schedule.ts';
import { Code, HOST_FUNCTION, Simd, Wasm, type WasmFunction } from './wasm.ts';

/** The locals of a kernel. A uniform one has only the first as a parameter. */
const enum Local {
  Common,
  List,
  End,
  Frame,
  FirstVector,
}

/** Uniform values beyond this many are loaded in each iteration, since they would not stay in registers. */
const MOST_HOISTED = 10;

class KernelWriter implements Operands {
  readonly code = new Code();
  private readonly locals = new Map<Node, number>();

  constructor(private readonly kernel: Kernel) {}

  write(): WasmFunction {
    const { code, kernel } = this;
    if (kernel.varying) {
      for (const node of this.mostUsedUniforms()) this.keep(node);
      code.open(Wasm.Loop).get(Local.List).byte(Wasm.Load).offset(0).set(Local.Frame);
    }
    for (const node of kernel.nodes) this.writeNode(node);
    if (kernel.varying) {
      code.get(Local.List).constant(4).byte(Wasm.Add).indexed(Wasm.LocalTee, Local.List);
      code.get(Local.End).byte(Wasm.LessUnsigned).indexed(Wasm.BrIf, 0).byte(Wasm.End);
    }
    const params = kernel.varying ? Local.Frame : Local.List;
    return { params, hasResult: false, integers: Local.FirstVector - params, vectors: this.locals.size, code };
  }

  push(node: Node): void {
    this.keep(node);
    this.code.get(this.locals.get(node)!);
  }

  keep(node: Node): void {
    if (!this.locals.has(node)) this.loadSlot(node.slot!).set(this.newLocal(node));
  }

  pushLane(node: Node, lane: number): void {
    const { code } = this;
    if (node.words !== null) code.constant(node.words[lane]);
    else if (node.kernel === this.kernel.id) code.get(this.locals.get(node)!).simd(Simd.ExtractLane).byte(lane);
    else
      this.pushBase(node.slot!)
        .byte(Wasm.Load)
        .offset(node.slot!.offset + 4 * lane);
  }

  private writeNode(node: Node): void {
    const { operation, variable, slot } = node;
    if (operation === GIVEN) this.loadSlot(variable!.slot);
    else operation.write(this, node);
    if (!operation.yieldsValue) return;
    const local = this.newLocal(node);
    this.code.set(local);
    const home = operation !== GIVEN && variable !== null ? variable.slot : slot;
    if (home !== null) this.pushBase(home).get(local).simd(Simd.Store).offset(home.offset);
  }

  private mostUsedUniforms(): Node[] {
    const uses = new Map<Node, number>();
    for (const { args } of this.kernel.nodes) {
      for (const arg of args) if (arg.slot?.varying === false) uses.set(arg, (uses.get(arg) ?? 0) + 1);
    }
    return [...uses.keys()].sort((a, b) => uses.get(b)! - uses.get(a)!).slice(0, MOST_HOISTED);
  }

  private newLocal(node: Node): number {
    const local = Local.FirstVector + this.locals.size;
    this.locals.set(node, local);
    return local;
  }

  private pushBase({ varying }: Slot): Code {
    return this.code.get(varying ? Local.Frame : Local.Common);
  }

  private loadSlot(slot: Slot): Code {
    return this.pushBase(slot).simd(Simd.Load).offset(slot.offset);
  }
}

/** `filter(from, end, offset, to)` copies the frames whose slot at `offset` is not all zero, and yields the new end. */
function filterFunction(): WasmFunction {
  const [from, end, offset, to, frame] = [0, 1, 2, 3, 4];
  const code = new Code().open(Wasm.Loop);
  code.get(to).get(from).byte(Wasm.Load).offset(0).indexed(Wasm.LocalTee, frame).byte(Wasm.Store).offset(0);
  code.get(frame).get(offset).byte(Wasm.Add).simd(Simd.Load).offset(0).simd(Simd.AnyTrue);
  code.constant(2).byte(Wasm.Shl).get(to).byte(Wasm.Add).set(to);
  code.get(from).constant(4).byte(Wasm.Add).indexed(Wasm.LocalTee, from);
  code.get(end).byte(Wasm.LessUnsigned).indexed(Wasm.BrIf, 0).byte(Wasm.End).get(to);
  return { params: 4, hasResult: true, integers: 1, vectors: 0, code };
}

const FILTER_FUNCTION = 1;

/** The locals of `run`. The ends of the subsets' lists follow them. */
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

/** What an open construct of `run` is. */
type Label = 'if' | 'subset' | 'loop' | 'break' | 'continue';

class DriverWriter {
  readonly functions: WasmFunction[] = [filterFunction()];
  readonly hostCalls: HostCall[] = [];
  deepest = 0;
  private code = new Code();
  private depth = 0;
  private readonly labels: Label[] = [];

  constructor(
    private readonly kernels: Schedule['kernels'],
    private readonly listBytes: number,
  ) {}

  writeFunction(exportAs: string, params: number, steps: readonly Step[]): void {
    this.code = new Code();
    for (const step of steps) this.step(step);
    const code = this.code.constant(0);
    this.functions.push({ params, hasResult: true, integers: this.deepest, vectors: 0, code, exportAs });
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
        this.filter(step.test, this.depth - 1);
        break;
      case 'narrow':
        this.filter(step.test, this.depth);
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
      this.code.indexed(Wasm.Call, this.functions.push(new KernelWriter(kernel).write()));
    }
  }

  /** Makes the current list from the one at `depth`, and leaves its subset if it is empty. `test` is varying. */
  private filter(test: Node, depth: number): void {
    this.pushList(depth).constant(test.slot!.offset);
    this.pushListStart(this.depth).indexed(Wasm.Call, FILTER_FUNCTION).indexed(Wasm.LocalTee, endLocal(this.depth));
    this.pushListStart(this.depth).byte(Wasm.Eq);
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

export function emit(graph: Graph, { kernels }: Schedule, listBytes: number): Emitted {
  const writer = new DriverWriter(kernels, listBytes);
  writer.writeFunction('setup', 1, [graph.setup]);
  writer.writeFunction('run', 4, graph.steps);
  return { functions: writer.functions, hostCalls: writer.hostCalls, listCount: writer.deepest + 1 };
}
