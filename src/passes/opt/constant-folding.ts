/**
 * Constant folding: an operation on constants becomes a constant, and so does a load from a constant table.
 *
 *     %1 = fmul 2.0, 3.0     →     6.0
 */
import type { Datum } from '../../ir/bits.ts';
import { evaluate, swizzleDatum } from '../../ir/evaluate.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import type { Initializer, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { childCount } from '../../ir/types.ts';

export function foldAlu(module: Module, instr: Instr): Value | null {
  for (let i = instr.arity - 1; i >= 0; i--) if (instr.src(i).op !== Op.constant) return null;
  if (instr.type.kind === 'pointer') return null;
  const sources: Datum[] = [];
  for (let i = 0; i < instr.arity; i++) sources.push(swizzleDatum(instr.src(i), instr.use(i).swizzle));
  return module.constant(instr.type, evaluate(instr.op, instr.type, sources, instr.imm));
}

/** The part of a variable's initialiser that a deref with constant indices names. */
export function initializerAt(module: Module, deref: Deref): Initializer | null {
  if (deref.op === Op.deref_var) return deref.variable!.initializer;
  const parent = initializerAt(module, deref.src(0));
  if (parent === null || parent === 'zero') return parent;
  if (deref.op !== Op.deref_member && !(deref.op === Op.deref_array && deref.src(1).isConstant)) return null;
  const index = deref.op === Op.deref_member ? deref.imm : deref.src(1).uintAt();
  if (index >= childCount(deref.src(0).type)) return null;
  if (!('op' in parent)) return parent[index];
  const { components } = deref.type;
  return parent.isConstant
    ? module.constant(deref.type, parent.constant.slice(index * components, (index + 1) * components))
    : null;
}

export function foldLoad(module: Module, load: Instr): Value | null {
  const part = load.src(0).mode === 'constant' ? initializerAt(module, load.src(0)) : null;
  return part === 'zero' ? module.zero(load.type) : (part as Value | null);
}
