/**
 * Removes what no side effect needs: unused instructions, cycles of phis, and the ifs, loops and switches that are
 * left with nothing in them that matters.
 *
 *     %1 = fsin %x
 *     if %c { %2 = fcos %1 }     →     (nothing)
 */
import { canEliminate } from '../../analysis/alias.ts';
import type { Block, Construct } from '../../ir/control-flow.ts';
import { endOf, endOfList } from '../../ir/cursor.ts';
import { deleteConstruct, deleteRange } from '../../ir/edit.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { eachFunction } from '../pass.ts';
import { jumpsOf } from './nest-jumps.ts';

/**
 * Finds what is needed in one walk from the end, which meets users before their sources. Only what comes round a
 * loop turns out to be needed after the walk has passed it.
 */
class Needs {
  /** On what is needed; for a construct, on its first list. */
  readonly needed: number;
  /** What nothing needed when the walk passed it, from the end backwards. */
  readonly doubtful: Instr[] = [];
  private readonly passed: number;
  private readonly late: Instr[] = [];

  constructor(fn: Func) {
    this.needed = fn.module.newMark();
    this.passed = fn.module.newMark();
    for (let block: Block | null = fn.body.last; block !== null; block = block.preceding) this.visit(block);
    for (let instr = this.late.pop(); instr !== undefined; instr = this.late.pop()) {
      this.needSources(instr);
      this.needConstruct(instr.block!.list.parent);
    }
  }

  private visit(block: Block): void {
    let isNeeded = false;
    for (let instr = block.last; instr !== null; instr = instr.prev) {
      if (instr.mark !== this.needed && isOptional(instr)) {
        instr.mark = this.passed;
        this.doubtful.push(instr);
      } else {
        this.needSources(instr);
        isNeeded = true;
      }
    }
    if (isNeeded) this.needConstruct(block.list.parent);
    if (block.prev !== null && isEndless(block.prev)) this.needConstruct(block.prev);
  }

  private need(instr: Instr): void {
    if (instr.mark === this.passed) this.late.push(instr);
    instr.mark = this.needed;
  }

  private needSources(instr: Instr): void {
    for (let i = 0; i < instr.arity; i++) this.need(instr.src(i));
    if (instr.op === Op.phi) this.needConstruct(instr.block!.prev);
  }

  private needConstruct(innermost: Construct | null): void {
    for (let node = innermost; node !== null && node.lists[0].mark !== this.needed; node = node.list.parent) {
      node.lists[0].mark = this.needed;
      if (node.kind !== 'loop') this.need(node.condition);
      if (node.kind === 'if') continue;
      for (const list of node.lists) {
        for (const jump of jumpsOf(list, Op.jump_break)) this.need(jump);
        if (node.kind === 'loop') for (const jump of jumpsOf(list, Op.jump_continue)) this.need(jump);
      }
    }
  }
}

/** A break or a continue is needed only if what it leaves is. */
function isOptional(instr: Instr): boolean {
  return canEliminate(instr) || instr.op === Op.jump_break || instr.op === Op.jump_continue;
}

/** Removing a loop with no way out would bring the code after it to life. */
function isEndless(construct: Construct): boolean {
  return construct.kind === 'loop' && construct.lists.every((list) => jumpsOf(list, Op.jump_break).length === 0);
}

export function removeDeadCode(fn: Func): boolean {
  const { needed, doubtful } = new Needs(fn);
  let progress = false;
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    while (block.next !== null && block.next.lists[0].mark !== needed) {
      if (block.jump === null) deleteConstruct(block.next);
      else deleteRange(endOf(block), endOfList(block.list));
      progress = true;
    }
  }
  for (const instr of doubtful) {
    if (instr.mark === needed || instr.block === null) continue;
    instr.remove();
    progress = true;
  }
  if (progress) fn.invalidate('controlFlow');
  return progress;
}

export function dce(module: Module): boolean {
  return eachFunction(module, removeDeadCode);
}
