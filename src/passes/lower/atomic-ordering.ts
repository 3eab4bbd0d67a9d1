/**
 * Makes every atomic relaxed, as those of GLSL and WGSL are, and leaves its ordering to barriers: one before it for a
 * release, and one after it for an acquire.
 *
 *     deref_atomic_store %flag, 1 [semantics=release]    →    barrier [semantics=acquire and release]
 *                                                             deref_atomic_store %flag, 1
 */
import { Semantics } from '../../ir/attributes.ts';
import { after } from '../../ir/cursor.ts';
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { VOID } from '../../ir/types.ts';
import { rewriteInstrs } from '../pass.ts';

/** The bits that say which order, with SPIR-V's sequential consistency. */
const ORDER = 0x1e;

export function lowerAtomicOrdering(module: Module): boolean {
  return rewriteInstrs(module, (b, instr) => {
    const { semantics = 0, scope } = instr.attrs;
    const order = semantics & ORDER;
    if (order === 0 || instr.op === Op.barrier) return false;
    const fence = { scope, semantics: (semantics & ~ORDER) | Semantics.AcquireRelease };
    instr.attrs = { ...instr.attrs, semantics: undefined, failSemantics: undefined };
    if (order !== Semantics.Acquire) b.intrinsic(Op.barrier, VOID, [], fence);
    if (order !== Semantics.Release) b.at(after(instr)).intrinsic(Op.barrier, VOID, [], fence);
    return true;
  });
}
