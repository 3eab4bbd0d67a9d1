/**
 * Removes what no side effect needs: unused instructions, cycles of phis, and the ifs, loops and switches that are
 * left with nothing in them that matters.
 *
 *     %1 = fsin %x
 *     if %c { %2 = fcos %1 }     →     (nothing)
 */
import { canEliminate } from '../../analysis/alias.ts';
import type { Block, CfList, Construct } from '../../ir/control-flow.ts';
import { endOf, endOfList } from '../../ir/cursor.ts';
import { deleteConstruct, deleteRange } from '../../ir/edit.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { eachFunction } from '../pass.ts';
import { jumpsOf } from './nest-jumps.ts';

/** Marks what is needed. A construct is needed if its first list has the mark. */
class Marker {
  readonly mark: number;
  private readonly pending: Instr[] = [];

  constructor(fn: Func) {
    this.mark = fn.module.newMark();
    for (let block: Block | null = fn.start; block !== null; block = block.following) {
      for (let instr = block.first; instr !== null; instr = instr.next) {
        // A break or a continue is needed only if what it leaves is.
        if (!canEliminate(instr) && instr.op !== Op.jump_break && instr.op !== Op.jump_continue) this.need(instr);
      }
      const { next } = block;
      if (next !== null && isEndless(next)) this.needConstruct(next);
    }
    for (let instr = this.pending.pop(); instr !== undefined; instr = this.pending.pop()) this.needSources(instr);
  }

  private need(instr: Instr): void {
    if (instr.mark === this.mark || instr.floats) return;
    instr.mark = this.mark;
    this.pending.push(instr);
  }

  private needSources(instr: Instr): void {
    for (let i = 0; i < instr.arity; i++) this.need(instr.src(i));
    if (instr.block === null) return;
    this.needConstruct(instr.block.list.parent);
    if (instr.op === Op.phi) this.needConstruct(instr.block.prev);
  }

  private needConstruct(innermost: Construct | null): void {
    for (let node = innermost; node !== null && node.lists[0].mark !== this.mark; node = node.list.parent) {
      node.lists[0].mark = this.mark;
      if (node.kind !== 'loop') this.need(node.test);
      if (node.kind === 'if') continue;
      for (const list of node.lists) {
        for (const jump of jumpsOf(list, Op.jump_break)) this.need(jump);
        if (node.kind === 'loop') for (const jump of jumpsOf(list, Op.jump_continue)) this.need(jump);
      }
    }
  }
}

/** Removing a loop with no way out would bring the code after it to life. */
function isEndless(construct: Construct): boolean {
  return construct.kind === 'loop' && construct.lists.every((list) => jumpsOf(list, Op.jump_break).length === 0);
}

export function removeDeadCode(fn: Func): boolean {
  const { mark } = new Marker(fn);
  let progress = false;
  const sweepList = (list: CfList): void => {
    for (let block = list.first, next = block.first; ; ) {
      for (let instr = next; instr !== null; instr = next) {
        next = instr.next;
        if (instr.mark === mark) continue;
        instr.remove();
        progress = true;
      }
      const construct = block.next;
      if (construct === null) return;
      if (construct.lists[0].mark === mark) {
        construct.lists.forEach(sweepList);
        block = construct.next;
        next = block.first;
      } else {
        if (block.jump === null) ({ next } = deleteConstruct(construct));
        else deleteRange(endOf(block), endOfList(list));
        progress = true;
      }
    }
  };
  sweepList(fn.body);
  if (progress) fn.invalidate('controlFlow');
  return progress;
}

export function dce(module: Module): boolean {
  return eachFunction(module, removeDeadCode);
}
