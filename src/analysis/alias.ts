/** What memory a deref names: whether it can change, and whether another deref names the same. */
import { Access } from '../ir/attributes.ts';
import type { Deref, Instr } from '../ir/instr.ts';
import { Trait } from '../ir/ops/define.ts';
import * as Op from '../ir/ops.ts';

/** Whether the variable, or a member on the way to the deref, has the qualifier. */
export function hasQualifier(deref: Deref, qualifier: 'volatile' | 'coherent' | 'readonly' | 'restrict'): boolean {
  let step = deref;
  for (; step.op !== Op.deref_var; step = step.src(0)) {
    if (step.op === Op.deref_cast) return false;
    const parent = step.src(0).type;
    if (parent.kind === 'struct' && parent.members[step.imm].qualifiers[qualifier]) return true;
  }
  return step.variable!.qualifiers[qualifier] === true;
}

/** Whether the memory holds the same for as long as the invocation runs. */
export function isReadOnly(deref: Deref): boolean {
  const { variable } = deref;
  if (variable === null) return false;
  switch (variable.mode) {
    case 'ubo':
    case 'shader_in':
    case 'uniform':
    case 'constant':
    case 'push_const':
      return true;
    case 'system_value':
      // An invocation becomes a helper when it is demoted.
      return variable.qualifiers.builtin !== 'HelperInvocation' && !variable.qualifiers.volatile;
    case 'ssbo':
      // Another binding may write the same buffer, unless this one is restrict.
      return hasQualifier(deref, 'readonly') && hasQualifier(deref, 'restrict') && !hasQualifier(deref, 'volatile');
    default:
      return false;
  }
}

/** Whether a load or a store must happen just as written, because something else watches or changes the memory. */
export function isVolatile(access: Instr, deref = access.src(0)): boolean {
  const { mode } = deref;
  if (mode === 'function_temp' || mode === 'shader_temp') return false;
  const strict = Access.Volatile | Access.MakeAvailable | Access.MakeVisible;
  if (((access.attrs.access ?? 0) & strict) !== 0 || mode === 'system_value') return true;
  return hasQualifier(deref, 'volatile') || hasQualifier(deref, 'coherent');
}

/** Whether the instruction's result depends on its sources alone. */
export function canReorder(instr: Instr): boolean {
  return instr.op === Op.load_deref ? isReadOnly(instr.src(0)) : instr.op.has(Trait.CanReorder);
}

/** Whether the instruction can go if nothing uses its result. */
export function canEliminate(instr: Instr): boolean {
  if (instr.op !== Op.load_deref) return instr.op.has(Trait.CanEliminate);
  const { mode } = instr.src(0);
  if (mode !== 'ssbo' && mode !== 'global' && mode !== 'shared') return true;
  return ((instr.attrs.access ?? 0) & Access.Volatile) === 0 && !hasQualifier(instr.src(0), 'volatile');
}
