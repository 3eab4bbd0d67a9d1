/** TGSI does not say which inputs and outputs hold integers, but other formats must. The code tells. */
import { settleValueTypes, wantedType } from '../../../analysis/value-types.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import type { EntryPoint } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { type BaseType, withBase } from '../../../ir/types.ts';

/** How many moves and phis are looked through. */
const REACH = 3;

function addWanted(value: Value, bases: Set<BaseType>, reach: number): void {
  for (const use of value.uses()) {
    const { user } = use;
    const index = user.sources().indexOf(use);
    const { base } = user.op.input(index);
    if (user.op.kind === 'texture') bases.add(wantedType(use, index).base);
    else if (base !== 'any') bases.add(base === 'integer' ? 'int' : (base as BaseType));
    else if (user.op.kind !== 'intrinsic' && reach > 0) addWanted(user, bases, reach - 1);
  }
}

/** Floats, unless it is only ever read or written as integers. */
function baseOf(deref: Deref): BaseType {
  const bases = new Set<BaseType>();
  for (const { user } of deref.uses()) {
    if (user.op === Op.load_deref) addWanted(user, bases, REACH);
    else if (user.op !== Op.store_deref) return 'float';
    else bases.add(user.src(1).type.base);
  }
  return bases.size === 0 || bases.has('float') ? 'float' : bases.has('uint') ? 'uint' : 'int';
}

export function inferVaryingTypes({ fn, stage, interface: variables }: EntryPoint): void {
  // Inputs come first, so an output that passes one on gets its type.
  for (const mode of ['shader_in', 'shader_out']) {
    if (mode === 'shader_out') settleValueTypes(fn);
    for (const { deref, qualifiers } of variables.filter((variable) => variable.mode === mode)) {
      const isInterpolated = stage === 'fragment' && mode === 'shader_in' && !qualifiers.flat;
      if (qualifiers.builtin !== undefined || isInterpolated || deref.type.kind !== 'numeric') continue;
      deref.type = withBase(deref.type, baseOf(deref));
      for (const { user } of deref.uses()) if (user.op === Op.load_deref) user.type = deref.type;
      if (deref.type.base !== 'float' && mode === 'shader_out' && stage !== 'fragment') qualifiers.flat = true;
    }
  }
}
