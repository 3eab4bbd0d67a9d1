/** A device may be able to keep 8-bit and 16-bit scalars in buffers, and not to compute with them. */
import { isUntyped, wantedType } from '../../../analysis/value-types.ts';
import type { VariableMode } from '../../../ir/attributes.ts';
import type { Instr, Use } from '../../../ir/instr.ts';
import type { Module } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { fullMask } from '../../../ir/swizzle.ts';
import { someLeaf, type Type } from '../../../ir/types.ts';
import { forEachInstr } from '../../../ir/walk.ts';

const BUFFER_MODES: VariableMode[] = ['ssbo', 'ubo', 'push_const'];
const RESIZES = [Op.f2f, Op.i2i, Op.u2u];

/** Whether a source is stored or resized as it is, with no part taken and no cast. */
function isHandedOn(use: Use, index: number): boolean {
  const { user, def } = use;
  const isStored = user.op === Op.store_deref && user.imm === fullMask(def.type.components);
  const isPlain = use.isWhole && !isUntyped(def) && wantedType(use, index) === def.type;
  return isPlain && (isStored || RESIZES.includes(user.op));
}

/** Whether a written module does more with scalars of a size than to load, store and resize them. */
export function computesWith(module: Module, bits: number): boolean {
  const holds = (type: Type): boolean => someLeaf(type, (leaf) => leaf.bits === bits);
  const computes = (instr: Instr): boolean => {
    const { op, type } = instr;
    if (op === Op.copy_deref) return holds(instr.src(0).type);
    const isMade = op.kind !== 'deref' && type.bits === bits;
    if (isMade && (type.columns > 1 || (op !== Op.load_deref && !RESIZES.includes(op)))) return true;
    const isMisused = (use: Use, i: number): boolean =>
      use.def.op.kind !== 'deref' && use.def.type.bits === bits && !isHandedOn(use, i);
    return instr.sources().some(isMisused);
  };
  let found =
    module.variables.some(({ mode, type }) => !BUFFER_MODES.includes(mode) && holds(type)) ||
    module.specializations.start.instructions().some(({ type }) => type.bits === bits);
  for (const { locals, params, returnType, body } of module.functions) {
    found ||= holds(returnType) || [...locals, ...params].some(({ type }) => holds(type));
    forEachInstr(body, (instr) => {
      found ||= computes(instr);
    });
  }
  return found;
}
