/** What the lowerings of memory accesses share. */
import type { Deref } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';

export const isIndirect = (step: Deref): boolean => step.op === Op.deref_array && !step.src(1).isConstant;

/** Removes a deref that nothing uses any more, and so on up its chain. */
export function removeIfUnused(deref: Deref): void {
  while (deref.op.kind === 'deref' && deref.firstUse === null && deref.block !== null) {
    const parent = deref.src(0);
    deref.remove();
    deref = parent;
  }
}
