/**
 * Turns a function's basic blocks into a tree, by its merge instructions.
 *
 * The IR cannot branch from a switch straight out of the loop around it, so such a branch sets a flag and breaks.
 */
import type { Bits } from '../../../ir/bits.ts';
import { Builder } from '../../../ir/builder.ts';
import type { CfList, ControlHints, Switch, SwitchCase } from '../../../ir/control-flow.ts';
import { beforeConstruct } from '../../../ir/cursor.ts';
import { addCaseRun } from '../../../ir/fall-through.ts';
import { type Deref, Flag, type Value } from '../../../ir/instr.ts';
import { MAX_NESTING } from '../../../ir/limits.ts';
import { BOOL, VOID } from '../../../ir/types.ts';
import { repairFunction } from '../../../passes/repair-ssa.ts';
import { Spv } from '../grammar.generated.ts';
import { LOOP_CONTROLS, SELECTION_CONTROLS } from '../tables.ts';
import { loadPart, storePart } from './aggregate.ts';
import { type BasicBlock, Blocks } from './blocks.ts';
import { literalAt } from './declarations.ts';
import { readInstruction } from './instructions.ts';
import type { FunctionEntry, Reader } from './reader.ts';
import { defineParameters } from './signature.ts';

/** The innermost loop, and the innermost switch inside that: where a branch may go besides straight on. */
interface Exits {
  loopMerge: BasicBlock | null;
  /** Null in a continue construct. */
  loopContinue: BasicBlock | null;
  isInContinue: boolean;
  switch: { node: Switch; merge: BasicBlock; leavesLoop: Deref | null } | null;
}

interface Case extends SwitchCase {
  target: BasicBlock;
  fallsTo: Case | null;
  isFallenInto: boolean;
}

/** A branch to the end of a loop's body or of a case puts the rest in an arm. From this depth on it is a jump instead. */
const DEEPEST_SKIP = 16;

class FunctionReader {
  private readonly b: Builder;
  private readonly blocks: Blocks;
  private exits: Exits = { loopMerge: null, loopContinue: null, isInContinue: false, switch: null };
  private depth = 0;

  constructor(private readonly r: Reader) {
    this.b = r.b;
    this.blocks = new Blocks(r);
  }

  read(): void {
    this.walk(this.blocks.first, null);
  }

  /** Reads from a branch to `block` until control gets to `stop` or jumps away. */
  private walk(block: BasicBlock | null, stop: BasicBlock | null): void {
    if (++this.depth > MAX_NESTING) throw this.r.error(`control flow nests more than ${MAX_NESTING} deep`);
    while (block !== null) {
      block.isReached = true;
      if (block === stop) break;
      if (this.isExit(block)) {
        this.jump(block);
        break;
      }
      block = this.isLoopHeader(block) ? this.loop(block) : this.block(block, stop);
    }
    this.depth--;
  }

  private walkList(list: CfList, block: BasicBlock | null, stop: BasicBlock | null): void {
    this.b.enter(list);
    this.walk(block, stop);
    list.mark = this.r.closed;
  }

  private isLoopHeader({ mergeAt }: BasicBlock): boolean {
    return mergeAt !== 0 && (this.r.words[mergeAt] & 0xffff) === Spv.LoopMerge;
  }

  private isExit(block: BasicBlock): boolean {
    const { exits } = this;
    return block === exits.loopMerge || block === exits.loopContinue || block === exits.switch?.merge;
  }

  private jump(target: BasicBlock): void {
    const { b, exits } = this;
    if (target === exits.loopContinue && target !== exits.switch?.merge) {
      b.continue();
      return;
    }
    if (exits.switch !== null && target !== exits.switch.merge) {
      exits.switch.leavesLoop ??= this.newFlag(exits.switch.node);
      b.store(exits.switch.leavesLoop, b.bool(true));
    }
    b.break();
  }

  private newFlag(node: Switch): Deref {
    const { deref } = this.b.fn.addLocal('leavesLoop', BOOL);
    this.r.hasEscapes = true;
    new Builder(this.b.fn).at(beforeConstruct(node)).store(deref, this.b.bool(false));
    return deref;
  }

  /** The hints of the current merge instruction, whose mask is word `index`. */
  private hints(index: number, names: readonly string[]): ControlHints | null {
    const mask = this.r.word(index);
    if (mask === 0) return null;
    if (mask >>> names.length !== 0) throw this.r.fault('these controls are not supported');
    const hints: ControlHints = {};
    names.forEach((name, bit) => {
      if (mask & (1 << bit)) hints[name] = bit < LOOP_CONTROLS.indexOf('DependencyLength') || this.r.word(++index);
    });
    return hints;
  }

  private loop(header: BasicBlock): BasicBlock | null {
    const { r, b, exits: outer } = this;
    r.seek(header.mergeAt);
    const [merge, target] = [this.blocks.at(1), this.blocks.at(2)];
    const loop = b.pushLoop();
    loop.hints = this.hints(3, LOOP_CONTROLS);
    this.exits = { loopMerge: merge, loopContinue: target, isInContinue: outer.isInContinue, switch: null };
    this.walk(this.block(header, target), target);
    loop.body.mark = r.closed;
    if (target !== header && target.isReached) {
      this.exits = { loopMerge: merge, loopContinue: null, isInContinue: true, switch: null };
      this.walkList(loop.addContinueList(), target, header);
    }
    this.exits = outer;
    b.leave(loop);
    return merge.isReached ? merge : null;
  }

  /** Reads a block and the selection that it heads, if any. Returns where control goes on in the same list. */
  private block(block: BasicBlock, stop: BasicBlock | null): BasicBlock | null {
    const { r, b, blocks } = this;
    if (block.isRead) throw r.fault(`the branch to ${block.id} is not structured`);
    block.isRead = true;
    this.instructions(block);
    const hasSelection = block.mergeAt !== 0 && !this.isLoopHeader(block);
    if (hasSelection) r.seek(block.mergeAt);
    const merge = hasSelection ? blocks.at(1) : null;
    const hints = hasSelection ? this.hints(2, SELECTION_CONTROLS) : null;
    r.seek(block.endAt);
    b.span = r.at;
    if (r.opcode === Spv.Branch) return blocks.at(1);
    if (r.opcode === Spv.BranchConditional) return this.conditional(merge, stop, hints);
    if (r.opcode !== Spv.Switch) this.leaveFunction();
    else if (merge === null) throw r.fault('it has no OpSelectionMerge');
    else return this.switch(merge, hints);
    return null;
  }

  private instructions(block: BasicBlock): void {
    const { r, b } = this;
    for (r.seek(block.start); r.at !== block.endAt; r.seek(r.at + r.count)) {
      if (r.opcode === Spv.Phi) r.define(2, loadPart(r.begin(), this.blocks.phiVariables!.get(r.at)!));
      else if (r.at !== block.mergeAt) readInstruction(r);
    }
    r.lines.end(r.at + r.count);
    b.flags = Flag.None;
    r.locals.endBlock(b, r.opcode >= Spv.Branch && r.opcode <= Spv.Switch);
    if (block.feeds === null) return;
    for (const { variable, at, index } of block.feeds) {
      r.seek(at);
      storePart(b, variable, r.operand(index, variable.type));
    }
  }

  private leaveFunction(): void {
    const { r, b } = this;
    const { returnType, params } = b.fn;
    const result = params.at(-1)?.op.kind === 'deref' && params.at(-1)!.variable!.qualifiers.parameter === 'result';
    if (this.exits.isInContinue) {
      if (r.opcode !== Spv.Unreachable) throw r.fault('a continue construct must end at its loop');
    } else if (r.opcode === Spv.Kill || r.opcode === Spv.TerminateInvocation) b.terminate();
    else if (r.opcode === Spv.Unreachable) b.return(returnType === VOID ? undefined : b.undef(returnType));
    else if ((r.opcode === Spv.ReturnValue) !== (result || returnType !== VOID)) {
      throw r.fault('it does not fit its function');
    } else if (returnType !== VOID) b.return(r.operand(1, returnType) as Value);
    else {
      if (result) storePart(b, params.at(-1)!, r.operand(1, params.at(-1)!.type));
      if (b.block.list.parent !== null) b.return();
    }
  }

  private conditional(
    merge: BasicBlock | null,
    stop: BasicBlock | null,
    hints: ControlHints | null,
  ): BasicBlock | null {
    const { r, b, blocks } = this;
    const condition = r.operand(1, BOOL) as Value;
    const targets = [blocks.at(2), blocks.at(3)];
    if (targets[0] === targets[1] && merge === null) return targets[0];
    const node = b.pushIf(targets[0] === targets[1] ? b.bool(true) : condition);
    node.hints = hints;
    // Without a merge, one side usually jumps out, and the other goes on after the if.
    const jumpsOut = (target: BasicBlock): boolean =>
      (target !== stop || this.depth > DEEPEST_SKIP) && this.isExit(target);
    const exit = merge === null ? targets.findIndex(jumpsOut) : -1;
    if (exit >= 0) this.walkList(node.lists[exit], targets[exit], null);
    else {
      this.walkList(node.thenList, targets[0], merge ?? stop);
      if (targets[0] !== targets[1]) this.walkList(node.elseList, targets[1], merge ?? stop);
    }
    b.leave(node);
    return exit >= 0 ? targets[1 - exit] : merge?.isReached ? merge : null;
  }

  private switch(merge: BasicBlock, hints: ControlHints | null): BasicBlock | null {
    const { r, b, exits: outer } = this;
    const selector = r.value(1);
    if (selector.type.components !== 1 || selector.type.bits === 1) throw r.misuse(1, 'an integer');
    const node = b.pushSwitch(selector);
    node.hints = hints;
    const own: Exits['switch'] = { node, merge, leavesLoop: null };
    this.exits = { ...outer, switch: own };
    for (const chain of this.chains(selector.type.bits)) {
      r.hasEscapes ||= chain.length > 1;
      addCaseRun(b, node, chain, (i, list) => this.walkList(list, chain[i].target, chain[i + 1]?.target ?? merge));
    }
    this.exits = outer;
    b.leave(node);
    if (own.leavesLoop !== null) b.if(b.load(own.leavesLoop), () => this.jump(outer.loopMerge!));
    return merge.isReached ? merge : null;
  }

  /** The cases of the current OpSwitch, grouped so that each falls through only to the next of its group. */
  private chains(size: number): Case[][] {
    const { r, blocks } = this;
    const cases = new Map<BasicBlock, Case>();
    const caseAt = (index: number): Case => {
      const target = blocks.at(index);
      if (!cases.has(target)) {
        cases.set(target, { values: [], isDefault: false, target, fallsTo: null, isFallenInto: false });
      }
      return cases.get(target)!;
    };
    const seen = new Set<Bits>();
    for (let i = 3, step = size === 64 ? 3 : 2; i < r.count; i += step) {
      const value = literalAt(r, i, size);
      if (seen.has(value)) throw r.fault(`the case ${value} stands twice`);
      seen.add(value);
      caseAt(i + step - 1).values.push(value);
    }
    caseAt(2).isDefault = true;
    const { at } = r;
    for (const member of cases.values()) {
      member.fallsTo = this.fallThrough(member.target, cases);
      if (member.fallsTo?.isFallenInto) throw r.error('two cases fall through to one', at);
      if (member.fallsTo !== null) member.fallsTo.isFallenInto = true;
    }
    const chains = [...cases.values()].filter((member) => !member.isFallenInto).map((first) => [first]);
    for (const chain of chains) for (let next = chain[0].fallsTo; next !== null; next = next.fallsTo) chain.push(next);
    if (chains.flat().length < cases.size) throw r.error('cases fall through in a circle', at);
    return chains;
  }

  /** The other case that control gets to from `start`, stepping over nested constructs. */
  private fallThrough(start: BasicBlock, cases: Map<BasicBlock, Case>): Case | null {
    const { r, blocks } = this;
    const reached = new Set([start]);
    for (const block of reached) {
      if (this.isExit(block)) continue;
      if (block !== start && cases.has(block)) return cases.get(block)!;
      r.seek(block.mergeAt || block.endAt);
      if (block.mergeAt !== 0 || r.opcode === Spv.Branch) reached.add(blocks.at(1));
      else if (r.opcode === Spv.BranchConditional) reached.add(blocks.at(2)).add(blocks.at(3));
    }
    return null;
  }
}

export function readFunction(r: Reader, entry: FunctionEntry): void {
  r.b = new Builder(entry.fn!);
  r.calls = entry.calls;
  r.hasEscapes = false;
  defineParameters(r, entry);
  new FunctionReader(r).read();
  r.forgetLocals();
  if (r.hasEscapes) repairFunction(entry.fn!);
}
