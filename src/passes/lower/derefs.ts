/** What the lowerings of memory accesses share. */
import type { Deref, Instr } from '../../ir/instr.ts';
import type { Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { childType, type Type } from '../../ir/types.ts';

/** The steps from a deref's variable or cast down to the deref itself. */
export function stepsOf(deref: Deref): Deref[] {
  const steps: Deref[] = [];
  for (let step = deref; step.op !== Op.deref_var && step.op !== Op.deref_cast; step = step.src(0)) steps.push(step);
  return steps.reverse();
}

export const isIndirect = (step: Deref): boolean => step.op === Op.deref_array && !step.src(1).isConstant;

/** Every instruction that reaches a variable through a deref. */
export function accessesOf(variable: Variable): Instr[] {
  const accesses: Instr[] = [];
  const collect = (deref: Deref): void => {
    for (let use = deref.firstUse; use !== null; use = use.next) {
      if (use.user.op.kind === 'deref') collect(use.user);
      else accesses.push(use.user);
    }
  };
  collect(variable.deref);
  return accesses;
}

/** Removes a deref that nothing uses any more, and so on up its chain. */
export function removeIfUnused(deref: Deref): void {
  while (deref.op.kind === 'deref' && deref.firstUse === null && deref.block !== null) {
    const parent = deref.src(0);
    deref.remove();
    deref = parent;
  }
}

/** Gives a deref another type of the same structure, and the chains that start at it the types that follow. */
export function retypeChains(deref: Deref, type: Type): void {
  deref.type = type;
  for (let use = deref.firstUse; use !== null; use = use.next) {
    if (use.user.op.kind === 'deref') retypeChains(use.user, childType(type, use.user.imm));
  }
}
