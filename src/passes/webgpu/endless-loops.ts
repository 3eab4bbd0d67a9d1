/**
 * WGSL refuses a loop that has no way out, even where it is never reached. Such a loop gets one that is never taken.
 *
 *     loop { … }     →     loop { if false { break } … }
 */
import { Builder } from '../../ir/builder.ts';
import { incomingEdges, type Loop } from '../../ir/control-flow.ts';
import { startOf } from '../../ir/cursor.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { constructsOf, someInstr } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { repairFunction } from '../repair-ssa.ts';

function isEndless(loop: Loop): boolean {
  return incomingEdges(loop.next).length === 0 && !someInstr(loop.body, ({ op }) => op === Op.jump_return);
}

function addExits(fn: Func): boolean {
  const loops = constructsOf(fn.body).filter((node): node is Loop => node.kind === 'loop' && isEndless(node));
  if (loops.length === 0) return false;
  const b = new Builder(fn);
  for (const { header } of loops) b.at(startOf(header)).if(b.bool(false), () => b.break());
  repairFunction(fn);
  return true;
}

export function exitEndlessLoops(module: Module): boolean {
  return eachFunction(module, addExits);
}
