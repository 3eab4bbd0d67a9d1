/**
 * Undefined values: a select of one is the other, a rearrangement of nothing but them is one, and they are not stored.
 *
 *     %1 = vec %a, undef
 *     store_deref @v, %1     →     store_deref @v, %1 [mask=x]
 */
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';

export function simplifyUndefAlu(b: Builder, instr: Instr): Value | null {
  const { op } = instr;
  if (op === Op.bcsel) {
    const undefined1 = instr.src(1).op === Op.undef;
    return undefined1 || instr.src(2).op === Op.undef ? b.replacing(instr).read(instr.use(undefined1 ? 2 : 1)) : null;
  }
  if (op !== Op.mov && op !== Op.vec && op !== Op.column && op !== Op.mat) return null;
  for (let i = 0; i < instr.arity; i++) if (instr.src(i).op !== Op.undef) return null;
  return b.undef(instr.type);
}

/** The components of a store that hold something. */
export function definedMask(store: Instr, value = store.src(1)): number {
  if (value.op === Op.undef) return 0;
  let mask = store.imm;
  if (value.op === Op.vec) for (let i = 0; i < value.arity; i++) if (value.src(i).op === Op.undef) mask &= ~(1 << i);
  return mask;
}
