/**
 * Writes a kernel as a function.
 *
 *     uniform(common)
 *     varying(common, list, end)
 *     filtering(common, list, end, kept)     also lists the frames that go on, from `kept`, and yields that list's end
 */
import type { Node, Slot } from './graph.ts';
import { GIVEN, type Operands } from './operations.ts';
import type { Kernel } from './schedule.ts';
import { Code, Simd, ValueType, Wasm, type WasmFunction } from './wasm.ts';

const enum Param {
  Common,
  List,
  End,
  Kept,
}

/** Uniform values beyond this many are loaded in each iteration, since they would not stay in registers. */
const MOST_HOISTED = 10;

export class KernelWriter implements Operands {
  readonly code = new Code();
  private readonly params: number;
  private readonly locals: ValueType[] = [];
  /** The locals that hold the nodes, and the lanes of them that have been needed as integers. */
  private readonly vectors = new Map<Node, number>();
  private readonly lanes = new Map<Node, number[]>();
  private readonly frame: number;

  constructor(private readonly kernel: Kernel) {
    this.params = 1 + (kernel.nodes.at(-1)!.isFilter ? Param.Kept : kernel.varying ? Param.End : Param.Common);
    this.frame = this.newLocal(ValueType.Integer);
  }

  write(): WasmFunction {
    const { code, kernel, params, locals } = this;
    if (kernel.varying) this.beginLoop();
    for (const node of kernel.nodes) this.writeNode(node);
    if (kernel.varying) this.endLoop();
    const hasResult = params > Param.Kept;
    if (hasResult) code.get(Param.Kept);
    return { params, hasResult, locals, code };
  }

  newLocal(type: ValueType): number {
    return this.params + this.locals.push(type) - 1;
  }

  push(node: Node): Code {
    this.keep(node);
    return this.code.get(this.vectors.get(node)!);
  }

  keep(node: Node): void {
    if (!this.vectors.has(node)) this.loadSlot(node.slot!).set(this.newVector(node));
  }

  pushLane(node: Node, lane: number): void {
    const { code } = this;
    if (!this.lanes.has(node)) this.lanes.set(node, []);
    const known = this.lanes.get(node)!;
    if (node.words !== null) code.constant(node.words[lane]);
    else if (lane in known) code.get(known[lane]);
    else {
      known[lane] = this.newLocal(ValueType.Integer);
      this.fetchLane(node, lane).tee(known[lane]);
    }
  }

  fetchLane(node: Node, lane: number): Code {
    if (node.kernel === this.kernel.id) return this.code.get(this.vectors.get(node)!).simd(Simd.ExtractLane).byte(lane);
    const { offset } = node.slot!;
    return this.pushBase(node.slot!)
      .byte(Wasm.Load)
      .offset(offset + 4 * lane);
  }

  pushPrevious(node: Node): void {
    const previous = this.newLocal(ValueType.Vector);
    this.code.get(previous).get(this.vectors.get(node)!).set(previous);
  }

  keepVector(): void {
    const { code } = this;
    code.get(Param.Kept).get(this.frame).byte(Wasm.Store).offset(0);
    code.constant(2).byte(Wasm.Shl).get(Param.Kept).byte(Wasm.Add).set(Param.Kept);
  }

  keepLeader({ slot }: Node): void {
    const { code, frame } = this;
    const [leader, isKept] = [this.newLocal(ValueType.Integer), this.newLocal(ValueType.Integer)];
    code.get(leader).byte(Wasm.Eqz).byte(Wasm.Or).tee(isKept);
    this.keepVector();
    code.get(frame).get(leader).get(isKept).byte(Wasm.Select).set(leader);
    code.get(frame).get(leader).byte(Wasm.Store).offset(slot!.offset);
  }

  /** Each frame's address is loaded an iteration ahead, so that no operand waits for it. */
  private beginLoop(): void {
    const { code } = this;
    const nextFrame = this.newLocal(ValueType.Integer);
    for (const node of this.mostUsedUniforms()) this.keep(node);
    code.get(Param.List).byte(Wasm.Load).offset(0).set(nextFrame);
    code.open(Wasm.Loop).get(nextFrame).set(this.frame);
    code.get(Param.List).byte(Wasm.Load).offset(4).set(nextFrame);
  }

  private endLoop(): void {
    const { code } = this;
    code.get(Param.List).constant(4).byte(Wasm.Add).tee(Param.List);
    code.get(Param.End).byte(Wasm.LessUnsigned).indexed(Wasm.BrIf, 0).byte(Wasm.End);
  }

  private writeNode(node: Node): void {
    const { operation, variable, slot } = node;
    if (operation === GIVEN) this.loadSlot(variable!.slot);
    else operation.write(this, node);
    if (!operation.yieldsValue) return;
    const local = this.newVector(node);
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

  private newVector(node: Node): number {
    const local = this.newLocal(ValueType.Vector);
    this.vectors.set(node, local);
    return local;
  }

  private pushBase({ varying }: Slot): Code {
    return this.code.get(varying ? this.frame : Param.Common);
  }

  private loadSlot(slot: Slot): Code {
    return this.pushBase(slot).simd(Simd.Load).offset(slot.offset);
  }
}
