/**
 * Removes `halt`, which no format can say: the functions that hold one are inlined, and it becomes a return from the
 * entry point.
 */
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { functionExits, functionsReaching } from '../../ir/walk.ts';
import { inlineFunctions } from '../opt/inline.ts';

export function lowerHalt(module: Module): boolean {
  const halting = functionsReaching(module, Op.jump_halt);
  if (halting.size === 0) return false;
  if (module.entryPoints.length === 0) throw module.error('a halt needs an entry point to return from');
  inlineFunctions(module, { only: (fn) => halting.has(fn) });
  for (const { fn } of module.entryPoints) for (const halt of functionExits(fn, Op.jump_halt)) halt.op = Op.jump_return;
  return true;
}
