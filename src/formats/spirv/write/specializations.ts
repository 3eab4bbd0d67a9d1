/** Specialisation constants, and the expressions on them. */
import { settleValueTypes, wantedType } from '../../../analysis/value-types.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { Decoration } from '../grammar.generated.ts';
import { isSpecializable, writeAlu } from './arithmetic.ts';
import type { Emitter } from './emitter.ts';

function writeConstant(w: Emitter, instr: Instr): void {
  const { type, name, attrs } = instr;
  const { constant } = instr.arity > 0 ? instr.src(0) : w.module.zero(type);
  const id = w.define(instr, w.scalar(w.type(type), type, constant[0], true));
  w.name(id, name);
  w.decorate(id, Decoration.SpecId, attrs.specId);
}

/** A specialisation cannot cast between floats and integers, nor use what could not be written. */
function hasFittingSources(instr: Instr, left: Instr[]): boolean {
  return instr.sources().every((use, i) => {
    const { def } = use;
    return (
      !left.includes(def) && (def.isConstant || (wantedType(use, i).base === 'float') === (def.type.base === 'float'))
    );
  });
}

/** Writes those that SPIR-V can compute when it specialises, and returns the others. */
export function writeSpecializations(w: Emitter): Instr[] {
  const { specializations } = w.module;
  const left: Instr[] = [];
  settleValueTypes(specializations);
  w.isSpecializing = true;
  for (const instr of specializations.start.instructions()) {
    if (instr.op === Op.spec_constant) writeConstant(w, instr);
    else if (!isSpecializable(instr, w.features.version) || !hasFittingSources(instr, left)) left.push(instr);
    else if (instr.op === Op.mov || instr.op === Op.column) w.define(instr, w.whole(instr));
    else writeAlu(w, instr);
  }
  w.isSpecializing = false;
  return left;
}
