/**
 * WGSL's `discard` goes on as a helper invocation, so a loop that a discard ends, or keeps bad values from, might never
 * end. There it is followed by a return from the entry point. A discard before a loop stays alone if a derivative
 * follows too, since such a shader counts on the helper.
 *
 *     loop { if %done { terminate } }     →     loop { if %done { demote; return } }
 */
import { Builder } from '../../ir/builder.ts';
import { enclosingLoop } from '../../ir/control-flow.ts';
import { removeJump } from '../../ir/edit.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { VOID } from '../../ir/types.ts';
import { calleesFirst, forEachInstr, functionExits, functionsReaching } from '../../ir/walk.ts';
import { inlineFunctions } from '../opt/inline.ts';

const enum Holds {
  Nothing = 0,
  Discard = 1,
  Loop = 2,
  Derivative = 4,
  DiscardInLoop = 8,
}

const isInLoop = ({ block }: Instr): boolean => enclosingLoop(block!.list) !== null;

/** What the code holds from its first discard on. */
function fromDiscards(module: Module): Holds {
  const held = new Map<Func, Holds>();
  let later = Holds.Nothing;
  for (const fn of calleesFirst(module, module.functions)) {
    let seen = Holds.Nothing;
    forEachInstr(fn.body, (instr) => {
      const { op } = instr;
      let own = op === Op.call ? held.get(instr.callee)! : op.has(Trait.Convergent) ? Holds.Derivative : Holds.Nothing;
      if (op === Op.jump_terminate) own = Holds.Discard;
      if (isInLoop(instr)) own |= own & Holds.Discard ? Holds.Loop | Holds.DiscardInLoop : Holds.Loop;
      seen |= own;
      if (seen & Holds.Discard) later |= own;
    });
    held.set(fn, seen);
  }
  return later;
}

/** Adds a return after each discard that a loop depends on. */
export function returnAfterDiscards(module: Module): boolean {
  const discarding = functionsReaching(module, Op.jump_terminate);
  const later = discarding.size > 0 ? fromDiscards(module) : Holds.Nothing;
  const needsHelpers = later & Holds.Derivative;
  if (!(later & (needsHelpers ? Holds.DiscardInLoop : Holds.Loop))) return false;
  inlineFunctions(module, { only: (fn) => discarding.has(fn) });
  for (const discard of module.functions.flatMap((fn) => functionExits(fn, Op.jump_terminate))) {
    if (needsHelpers && !isInLoop(discard)) continue;
    const block = discard.block!;
    const { returnType } = block.list.fn;
    const b = new Builder(block.list.fn).replacing(discard);
    b.intrinsic(Op.demote, VOID);
    removeJump(discard);
    b.moveTo(block, null).return(returnType === VOID ? undefined : b.undef(returnType));
  }
  return true;
}
