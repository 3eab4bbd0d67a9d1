/**
 * Removes `halt`, which no format can say: the functions that hold one are inlined, and it becomes a return from the
 * entry point.
 */
import type { Block } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { calleesFirst, callsOf } from '../../ir/walk.ts';
import { inlineFunctions } from '../opt/inline.ts';

function haltsOf(fn: Func): Instr[] {
  const halts: Instr[] = [];
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    if (block.last?.op === Op.jump_halt) halts.push(block.last);
  }
  return halts;
}

export function lowerHalt(module: Module): boolean {
  const halting = new Set(module.functions.filter((fn) => haltsOf(fn).length > 0));
  if (halting.size === 0) return false;
  for (const fn of calleesFirst(module)) if (callsOf(fn).some(({ callee }) => halting.has(callee))) halting.add(fn);
  inlineFunctions(module, { only: (fn) => halting.has(fn) });
  for (const { fn } of module.entryPoints) for (const halt of haltsOf(fn)) halt.op = Op.jump_return;
  return true;
}
