/** Writes a function: its tree of control flow becomes basic blocks with merge instructions. */
import { PhiSources } from '../../../analysis/phi-sources.ts';
import { settleValueTypes } from '../../../analysis/value-types.ts';
import type { Block, CfList, ControlHints, Edge, If, Loop, Switch } from '../../../ir/control-flow.ts';
import { Flag, type Instr } from '../../../ir/instr.ts';
import type { Func } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { VOID } from '../../../ir/types.ts';
import { finalBreak, loneJump } from '../../../passes/lower/continue.ts';
import { jumpsOf } from '../../../passes/opt/nest-jumps.ts';
import { Decoration, Spv } from '../grammar.generated.ts';
import { LOOP_CONTROLS, SELECTION_CONTROLS } from '../tables.ts';
import type { Emitter } from './emitter.ts';
import { literalWords } from './globals.ts';
import { writeInstr } from './instructions.ts';

/** A block that branches go to, and what they bring for its phis. */
class Target {
  /** For each edge, the label that it leaves and then one id a phi. */
  readonly edges: number[][] = [];

  constructor(
    readonly label: number,
    readonly phis: Instr[],
  ) {}
}

/** The mask of a merge instruction, and the operands that some of its bits have. */
function controls(hints: ControlHints | null, names: readonly string[]): number[] {
  const words = [0];
  if (hints === null) return words;
  names.forEach((name, bit) => {
    const hint = hints[name];
    if (hint !== undefined && hint !== false) words[0] |= 1 << bit;
    if (typeof hint === 'number') words.push(hint);
  });
  return words;
}

/** The `if (c) break` after which the rest of a loop's body is one block that can begin the continue construct. */
function exitBeforeTail({ body }: Loop): If | null {
  const node = body.last.prev;
  if (node?.kind !== 'if' || node.hints !== null || jumpsOf(body, Op.jump_continue).length > 0) return null;
  const isExit = node.lists.some((list) => list.isEmpty) && node.lists.some((list) => loneJump(list) !== null);
  // A continue construct must not end the invocation.
  const mayStop = ({ op }: Instr): boolean => op.kind === 'jump' || op === Op.call || op === Op.demote;
  return isExit && !body.last.instructions().some(mayStop) ? node : null;
}

class FunctionWriter {
  private breakTarget: Target | null = null;
  private continueTarget: Target | null = null;
  /** The operands of the OpLoopMerge that the current block, a loop header, must end with. */
  private loopMerge: number[] | null = null;
  private readonly phiSources = new PhiSources();
  /** Of the innermost loop: see `exitBeforeTail`. */
  private tailExit: If | null = null;
  private lastLine = '';

  constructor(
    private readonly w: Emitter,
    private readonly fn: Func,
  ) {}

  write(prologue: readonly Instr[]): void {
    const { w, fn } = this;
    const id = w.functionId(fn);
    const result = w.type(fn.returnType);
    const types = fn.params.map((param) =>
      param.op === Op.param ? w.type(param.type) : w.pointerTo(param.type, param.mode),
    );
    w.code.emit(Spv.Function, result, id, 0, w.intern(Spv.TypeFunction, [result, ...types]));
    w.name(id, fn.name);
    if (fn.relaxed) w.decorate(id, Decoration.RelaxedPrecision);
    fn.params.forEach((param, i) => {
      const paramId = w.op(Spv.FunctionParameter, types[i]);
      w.result(param, paramId);
      if (param.op !== Op.param) w.describe(paramId, param.variable!);
      else w.name(paramId, param.name);
      if (param.op === Op.param && param.type.kind === 'pointer') w.decorate(paramId, Decoration.Aliased);
    });
    this.start(w.newId());
    for (const local of fn.locals) if (local.deref.firstUse !== null) w.variable(local, w.code);
    for (const instr of prologue) writeInstr(w, instr);
    if (this.list(fn.body)) {
      if (fn.returnType === VOID) w.code.emit(Spv.Return);
      else w.code.emit(Spv.ReturnValue, w.constant(w.module.undef(fn.returnType)));
    }
    w.code.emit(Spv.FunctionEnd);
  }

  private start(label: number): void {
    this.w.code.emit(Spv.Label, label);
    this.w.label = label;
    this.lastLine = '';
  }

  private target(block: Block): Target {
    return new Target(this.w.newId(), block.phis());
  }

  /** Notes an edge from the current block, and returns the label to branch to. */
  private edgeTo(target: Target, edge: Edge): number {
    const { w } = this;
    const brought = [w.label];
    for (const phi of target.phis) brought.push(w.whole(this.phiSources.of(phi, edge), phi.type));
    target.edges.push(brought);
    return target.label;
  }

  /** Starts a target's block. Returns the ids that its phis come to, or null if nothing branches there. */
  private join({ label, phis, edges }: Target): number[] | null {
    const { w } = this;
    this.start(label);
    if (edges.length === 0) return null;
    return phis.map((phi, i) => {
      if (edges.every((edge) => edge[i + 1] === edges[0][i + 1])) return edges[0][i + 1];
      const operands: number[] = [];
      for (const edge of edges) operands.push(edge[i + 1], edge[0]);
      const id = w.opList(Spv.Phi, w.type(phi.type), operands);
      if (phi.has(Flag.Relaxed) && phi.type.bits === 32) w.decorate(id, Decoration.RelaxedPrecision);
      return id;
    });
  }

  private definePhis({ phis }: Target, ids: number[]): void {
    for (let i = 0; i < phis.length; i++) this.w.define(phis[i], ids[i]);
  }

  /** Goes on after a construct, and says whether control gets there. */
  private merge(target: Target): boolean {
    const ids = this.join(target);
    if (ids === null) this.w.code.emit(Spv.Unreachable);
    else this.definePhis(target, ids);
    return ids !== null;
  }

  private branch(opcode: Spv, a: number, b?: number, c?: number): void {
    if (this.loopMerge !== null) this.w.code.emitList(Spv.LoopMerge, this.loopMerge);
    this.loopMerge = null;
    this.w.code.emit(opcode, a, b, c);
  }

  /** A loop header can end only in a branch, with no other merge instruction. */
  private leaveHeader(): void {
    if (this.loopMerge === null) return;
    const label = this.w.newId();
    this.branch(Spv.Branch, label);
    this.start(label);
  }

  /** Writes a list, or its part before `stop`, and says whether control gets to the end. */
  private list(list: CfList, stop: If | null = null): boolean {
    const { w } = this;
    for (let block = list.first; ; block = block.next.next) {
      for (let instr = block.firstAfterPhis, next: Instr | null; instr !== null; instr = next) {
        next = instr.next;
        if (w.options.sourceMap) this.line(instr);
        if (instr.op.kind === 'jump') {
          this.jump(instr);
          return false;
        }
        writeInstr(w, instr);
      }
      const construct = block.next;
      if (block.next === null || construct === stop) return true;
      const goesOn =
        block.next.kind === 'if'
          ? this.if(block.next)
          : block.next.kind === 'loop'
            ? this.loop(block.next)
            : this.switch(block.next);
      if (!goesOn) return false;
    }
  }

  /** Where each arm starts. One empty arm is the merge block itself; phis could not tell two apart. */
  private labelsOf({ lists }: If | Switch, merge: Target): number[] {
    const empty = lists.findLastIndex((list) => list.isEmpty);
    return lists.map((list, i) => (i === empty ? this.edgeTo(merge, list) : this.w.newId()));
  }

  /** Writes a list as a block of its own that ends at `target`. */
  private arm(label: number, list: CfList, target: Target): void {
    if (label === target.label) return;
    this.start(label);
    this.w.scoped(() => this.list(list) && this.branch(Spv.Branch, this.edgeTo(target, list)));
  }

  private line({ span, op }: Instr): void {
    const { w } = this;
    if (span === 0 || op === Op.mov || op.kind === 'deref') return;
    const { file, line, column } = w.module.locate(span);
    const key = `${line} ${file}`;
    if (key === this.lastLine || (line === 0 && this.lastLine === '')) return;
    this.lastLine = key;
    if (line === 0) w.code.emit(Spv.NoLine);
    else w.code.emit(Spv.Line, w.string(file), line, column);
  }

  private jumpTarget(jump: Instr): number {
    return this.edgeTo((jump.op === Op.jump_break ? this.breakTarget : this.continueTarget)!, jump);
  }

  private jump(jump: Instr): void {
    const { w } = this;
    if (jump.op === Op.jump_break || jump.op === Op.jump_continue) {
      this.branch(Spv.Branch, this.jumpTarget(jump));
      return;
    }
    this.leaveHeader();
    const { version, extensions } = w.features;
    if (jump.op === Op.jump_terminate) {
      w.code.emit(
        version >= '1.6' || extensions.has('SPV_KHR_terminate_invocation') ? Spv.TerminateInvocation : Spv.Kill,
      );
    } else if (jump.arity === 0) w.code.emit(Spv.Return);
    else w.code.emit(Spv.ReturnValue, w.source(jump, 0));
  }

  /** Branches by a condition: the arm at `index` goes to `label`, and the other to `otherLabel`. */
  private branchOn(condition: number, index: number, label: number, otherLabel: number): void {
    this.branch(Spv.BranchConditional, condition, index === 0 ? label : otherLabel, index === 0 ? otherLabel : label);
  }

  private if(node: If): boolean {
    const { w } = this;
    const exit = node.hints === null ? node.lists.findIndex((list) => loneJump(list) !== null) : -1;
    if (exit >= 0) return this.exitIf(node, exit);
    this.leaveHeader();
    const condition = w.source(node.test, 0);
    const merge = this.target(node.next);
    const labels = this.labelsOf(node, merge);
    w.code.emit(Spv.SelectionMerge, merge.label, controls(node.hints, SELECTION_CONTROLS)[0]);
    this.branch(Spv.BranchConditional, condition, labels[0], labels[1]);
    for (const list of node.lists) this.arm(labels[list.index], list, merge);
    return this.merge(merge);
  }

  /** An if with an arm that only breaks or continues needs no merge block. */
  private exitIf(node: If, exit: number): boolean {
    const { w } = this;
    const rest = node.lists[1 - exit];
    const label = node === this.tailExit ? this.continueTarget!.label : w.newId();
    this.branchOn(w.source(node.test, 0), exit, this.jumpTarget(loneJump(node.lists[exit])!), label);
    this.start(label);
    if (!this.list(rest)) return false;
    for (const phi of node.next.phis()) w.define(phi, w.whole(phi.src(0), phi.type));
    return true;
  }

  private switch(node: Switch): boolean {
    const { w, breakTarget } = this;
    this.leaveHeader();
    const selector = w.as(node.condition, 'integer');
    const merge = this.target(node.next);
    const labels = this.labelsOf(node, merge);
    const operands = [selector, labels[node.cases.findIndex(({ isDefault }) => isDefault)]];
    const { bits, base } = node.condition.type;
    node.cases.forEach(({ values }, i) => {
      for (const value of values) operands.push(...literalWords(value, bits, base === 'int'), labels[i]);
    });
    w.code.emit(Spv.SelectionMerge, merge.label, controls(node.hints, SELECTION_CONTROLS)[0]);
    w.code.emitList(Spv.Switch, operands);
    this.breakTarget = merge;
    for (const list of node.lists) this.arm(labels[list.index], list, merge);
    this.breakTarget = breakTarget;
    return this.merge(merge);
  }

  private loop(loop: Loop): boolean {
    const { w, breakTarget, continueTarget, tailExit } = this;
    const header = this.target(loop.header);
    const merge = this.target(loop.next);
    // SPIR-V has one back edge, so a loop without a continue list gathers its header's sources in that block.
    const latch = this.target(loop.continueList?.first ?? loop.header);
    this.branch(Spv.Branch, this.edgeTo(header, loop));
    this.start(header.label);
    const [entryLabel, ...initial] = header.edges[0];
    const slots = header.phis.map((phi, i) => {
      w.result(phi, w.op(Spv.Phi, w.type(phi.type), initial[i], entryLabel, 0, 0));
      return w.code.length - 2;
    });
    this.loopMerge = [merge.label, latch.label, ...controls(loop.hints, LOOP_CONTROLS)];
    this.breakTarget = merge;
    this.continueTarget = latch;
    this.tailExit = exitBeforeTail(loop);
    const ids = w.scoped(() => this.body(loop, latch));
    const carried = w.scoped(() => this.latch(loop, latch, ids, header));
    slots.forEach((slot, i) => {
      w.code.patch(slot, carried?.[i] ?? w.constant(w.module.undef(header.phis[i].type)));
      w.code.patch(slot + 1, w.label);
    });
    this.breakTarget = breakTarget;
    this.continueTarget = continueTarget;
    this.tailExit = tailExit;
    return this.merge(merge);
  }

  /** Writes a loop's body and enters its continue construct. Returns what the phis there come to, as `join` does. */
  private body({ body }: Loop, latch: Target): number[] | null {
    if (this.list(body)) {
      const label = this.edgeTo(latch, body);
      if (this.w.label === label) return latch.edges[0].slice(1);
      this.branch(Spv.Branch, label);
    }
    return this.join(latch);
  }

  /** Writes the continue construct. Returns what the back edge carries, or null if it is never taken. */
  private latch({ continueList }: Loop, latch: Target, ids: number[] | null, header: Target): number[] | null {
    const { w } = this;
    if (ids === null || continueList === null) {
      this.branch(Spv.Branch, header.label);
      return ids;
    }
    this.definePhis(latch, ids);
    const exit = finalBreak(continueList);
    this.list(continueList, exit);
    this.edgeTo(header, continueList);
    if (exit === null) this.branch(Spv.Branch, header.label);
    else {
      const index = exit.thenList.isEmpty ? 1 : 0;
      this.branchOn(w.source(exit.test, 0), index, this.jumpTarget(loneJump(exit.lists[index])!), header.label);
    }
    return header.edges[1].slice(1);
  }
}

/** @param prologue The specialisations that SPIR-V cannot compute ahead, which each function computes for itself. */
export function writeFunction(w: Emitter, fn: Func, prologue: readonly Instr[]): void {
  settleValueTypes(fn);
  w.scoped(() => new FunctionWriter(w, fn).write(prologue));
}
