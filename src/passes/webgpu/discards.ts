/**
 * WGSL's `discard` goes on as a helper invocation, so a loop that only a discard ends would never end. In a loop it is
 * therefore followed by a return, and a function that discards is inlined into the loops that call it.
 *
 *     loop { if %done { terminate } }     →     loop { if %done { demote; return } }
 */
import { Builder } from '../../ir/builder.ts';
import { enclosingLoop } from '../../ir/control-flow.ts';
import { removeJump } from '../../ir/edit.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { VOID } from '../../ir/types.ts';
import { calleesFirst, callsOf, functionExits, functionsReaching } from '../../ir/walk.ts';
import { inlineFunctions } from '../opt/inline.ts';

const isInLoop = ({ block }: Instr): boolean => enclosingLoop(block!.list) !== null;

/** Inlines the functions that discard and that a loop calls, and those through which it calls them. */
function inlineIntoLoops(module: Module, discarding: Set<Func>): boolean {
  const chosen = new Set<Func>();
  for (const fn of calleesFirst(module).toReversed()) {
    for (const call of callsOf(fn)) {
      if (discarding.has(call.callee) && (chosen.has(fn) || isInLoop(call))) chosen.add(call.callee);
    }
  }
  return chosen.size > 0 && inlineFunctions(module, { only: (fn) => chosen.has(fn) });
}

/** Adds a return after each discard in a loop. */
export function returnAfterDiscardsInLoops(module: Module): boolean {
  const discarding = functionsReaching(module, Op.jump_terminate);
  if (discarding.size === 0) return false;
  const inlined = module.functions.length > 1 && inlineIntoLoops(module, discarding);
  const discards = module.functions.flatMap((fn) => functionExits(fn, Op.jump_terminate)).filter(isInLoop);
  for (const discard of discards) {
    const block = discard.block!;
    const { returnType } = block.list.fn;
    const b = new Builder(block.list.fn).replacing(discard);
    b.intrinsic(Op.demote, VOID);
    removeJump(discard);
    b.moveTo(block, null).return(returnType === VOID ? undefined : b.undef(returnType));
  }
  return inlined || discards.length > 0;
}
