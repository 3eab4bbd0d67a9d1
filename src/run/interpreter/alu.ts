/** ALU instructions. Their bits come from the evaluator; this adds which components of a result are undefined. */
import { decodeFloat, decodeInt, encodeInt } from '../../ir/bits.ts';
import { evaluate } from '../../ir/evaluate.ts';
import type { Instr } from '../../ir/instr.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { fullMask } from '../../ir/swizzle.ts';
import type { Group, Lanes } from './group.ts';
import { LaneValue } from './value.ts';

/** @param unswizzled The whole value behind each source. */
export function applyAlu(instr: Instr, unswizzled: readonly LaneValue[]): LaneValue {
  return applyToSwizzled(
    instr,
    unswizzled.map((value, i) => value.swizzled(instr.use(i).swizzle)),
  );
}

function applyToSwizzled(instr: Instr, sources: readonly LaneValue[]): LaneValue {
  const result = new LaneValue(instr.type, evaluate(instr.op, instr.type, sources, instr.imm));
  for (const source of sources) {
    if (source.undefinedMask !== 0) return result.undefinedBy(source.origin, undefinedMask(instr, sources));
  }
  return result;
}

/** A lane whose sources are those of the lane before it shares that one's result. */
export function runAlu(group: Group, instr: Instr, lanes: Lanes): void {
  const uses = instr.sources();
  const values = uses.map(({ def }) => group.valuesOf(def));
  const sources = new Array<LaneValue>(uses.length);
  const results = group.valuesOf(instr);
  let previous = -1;
  for (const lane of lanes) {
    let isSame = previous >= 0;
    for (let i = 0; i < uses.length; i++) {
      if (previous >= 0 && values[i][lane] === values[i][previous]) continue;
      sources[i] = values[i][lane].swizzled(uses[i].swizzle);
      isSame = false;
    }
    const result = isSame ? results[previous] : applyToSwizzled(instr, sources);
    results[lane] = previous >= 0 && result.equals(results[previous]) ? results[previous] : result;
    previous = lane;
  }
}

function undefinedMask({ op, type, imm }: Instr, sources: readonly LaneValue[]): number {
  const [a, b, c] = sources;
  const all = fullMask(type.components * type.columns);
  const any = sources.reduce((mask, source) => mask | source.undefinedMask, 0);
  if (op === Op.vec || op === Op.mat) {
    return sources.reduce((mask, source, i) => mask | (source.undefinedMask << (i * source.constant.length)), 0);
  }
  if (op === Op.column) return (a.undefinedMask >> (imm * type.components)) & all;
  if (op === Op.bcsel || op === Op.fcsel) {
    const taken = maskWhere(a, (bits) => (op === Op.bcsel ? Boolean(bits) : decodeFloat(bits, 32) !== 0));
    return a.undefinedMask | (b.undefinedMask & taken) | (c.undefinedMask & ~taken);
  }
  if (op === Op.iand || op === Op.ior) {
    const deciding = encodeInt(op === Op.iand ? 0 : -1, type.bits);
    const decided = (source: LaneValue): number => maskWhere(source, (bits) => bits === deciding);
    return any & ~decided(a) & ~decided(b);
  }
  if (op === Op.vector_extract && b.undefinedMask === 0) return a.isDefined(indexIn(b)) ? 0 : 1;
  if (op === Op.vector_insert && c.undefinedMask === 0) {
    return ((a.undefinedMask & ~(1 << indexIn(c))) | (b.undefinedMask << indexIn(c))) & all;
  }
  const isByChannel =
    op.has(Trait.PerComponent) && sources.every(({ constant }) => constant.length === type.components);
  return isByChannel ? any : all;
}

const indexIn = ({ constant, type }: LaneValue): number => decodeInt(constant[0], type.bits);

/** A bit for each defined component that passes the test. */
function maskWhere(value: LaneValue, test: (bits: LaneValue['constant'][0]) => boolean): number {
  return value.constant.reduce<number>(
    (mask, bits, i) => (value.isDefined(i) && test(bits) ? mask | (1 << i) : mask),
    0,
  );
}
