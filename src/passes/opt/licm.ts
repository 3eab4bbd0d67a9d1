/**
 * Moves what is the same in every iteration out of its loop.
 *
 *     loop { %1 = fsqrt %x; … }     →     %1 = fsqrt %x
 *                                         loop { … }
 *
 * Code under a condition stays, since it may seldom run; so does whatever could do harm if the loop never got to it.
 */
import type { Loop } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import { constructsOf, forEachInstr } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { canSpeculate } from './peephole-select.ts';

function hoistFrom(loop: Loop, inside: number): boolean {
  let progress = false;
  for (const list of loop.lists) {
    forEachInstr(list, (instr) => {
      instr.mark = inside;
    });
  }
  for (const list of loop.lists) {
    for (let block = list.first; ; block = block.next.next) {
      for (let instr = block.first, next: Instr | null; instr !== null; instr = next) {
        next = instr.next;
        let isInvariant = instr.op.kind !== 'phi';
        for (let i = 0; i < instr.arity && isInvariant; i++) isInvariant = instr.src(i).mark !== inside;
        if (!isInvariant || !canSpeculate(instr)) continue;
        block.detach(instr);
        loop.prev.insert(instr, null);
        instr.mark = 0;
        progress = true;
      }
      if (block.next === null) break;
    }
  }
  return progress;
}

export function hoistInvariants(fn: Func): boolean {
  let progress = false;
  for (const loop of constructsOf(fn.body)) {
    if (loop.kind === 'loop' && loop.prev.jump === null && hoistFrom(loop, fn.module.newMark())) progress = true;
  }
  return progress;
}

export function licm(module: Module): boolean {
  return eachFunction(module, hoistInvariants);
}
