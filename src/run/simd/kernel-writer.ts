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
import { Code, Simd, Wasm, type WasmFunction } from './wasm.ts';

const enum Local {
  Common,
  List,
  End,
  Kept,
  Frame,
  NextFrame,
  Leader,
  IsKept,
  FirstVector,
}

/** Uniform values beyond this many are loaded in each iteration, since they would not stay in registers. */
const MOST_HOISTED = 10;

export class KernelWriter implements Operands {
  readonly code = new Code();
  private readonly locals = new Map<Node, number>();
  private vectorCount = 0;

  constructor(private readonly kernel: Kernel) {}

  write(): WasmFunction {
    const { code, kernel } = this;
    if (kernel.varying) {
      for (const node of this.mostUsedUniforms()) this.keep(node);
      // Each frame's address is loaded an iteration ahead, so that no operand waits for it.
      code.get(Local.List).byte(Wasm.Load).offset(0).set(Local.NextFrame);
      code.open(Wasm.Loop).get(Local.NextFrame).set(Local.Frame);
      code.get(Local.List).byte(Wasm.Load).offset(4).set(Local.NextFrame);
    }
    for (const node of kernel.nodes) this.writeNode(node);
    if (kernel.varying) {
      code.get(Local.List).constant(4).byte(Wasm.Add).tee(Local.List);
      code.get(Local.End).byte(Wasm.LessUnsigned).indexed(Wasm.BrIf, 0).byte(Wasm.End);
    }
    const hasResult = kernel.nodes.at(-1)!.isFilter;
    if (hasResult) code.get(Local.Kept);
    const params = hasResult ? Local.Frame : kernel.varying ? Local.Kept : Local.List;
    return { params, hasResult, integers: Local.FirstVector - params, vectors: this.vectorCount, code };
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
    else {
      this.pushBase(node.slot!)
        .byte(Wasm.Load)
        .offset(node.slot!.offset + 4 * lane);
    }
  }

  pushPrevious(node: Node): void {
    const previous = Local.FirstVector + this.vectorCount++;
    this.code.get(previous).get(this.locals.get(node)!).set(previous);
  }

  keepVector(): void {
    const { code } = this;
    code.get(Local.Kept).get(Local.Frame).byte(Wasm.Store).offset(0);
    code.constant(2).byte(Wasm.Shl).get(Local.Kept).byte(Wasm.Add).set(Local.Kept);
  }

  keepLeader({ slot }: Node): void {
    const { code } = this;
    code.get(Local.Leader).byte(Wasm.Eqz).byte(Wasm.Or).tee(Local.IsKept);
    this.keepVector();
    code.get(Local.Frame).get(Local.Leader).get(Local.IsKept).byte(Wasm.Select).set(Local.Leader);
    code.get(Local.Frame).get(Local.Leader).byte(Wasm.Store).offset(slot!.offset);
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
    const local = Local.FirstVector + this.vectorCount++;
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
