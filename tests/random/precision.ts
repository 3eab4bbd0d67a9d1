/**
 * Medium precision. A random program relaxes only what 16 bits hold exactly, and computes larger numbers from it at full
 * precision. If a change relaxes one of those, the probe here makes it undefined, and the results differ.
 */
import {
  type Builder,
  decode,
  encode,
  F32,
  Flag,
  I32,
  numericType,
  Op,
  type Opcode,
  U32,
  type Value,
  vectorOf,
} from '../../src/ir/index.ts';
import type { SeededOptions } from '../../src/run/index.ts';
import type { Special } from './expressions.ts';
import type { Program } from './program.ts';

const HALF = numericType('float', 16);

/** A value is only bits, so either reading of them will do. */
function fitsMediumPrecision(bits: number): boolean {
  const float = decode(bits, F32);
  return Math.abs(bits | 0) < 2 ** 15 || decode(encode(float, HALF), HALF) === float;
}

export const MEDIUM_PRECISION: SeededOptions['probe'] = {
  after(group, instr, lanes): void {
    if (!instr.has(Flag.Relaxed) || instr.type.bits !== 32 || instr.op.kind === 'deref') return;
    // What a buffer holds at the start is not small and whole.
    if (instr.op === Op.load_deref && ['ssbo', 'ubo', 'push_const', 'uniform'].includes(instr.src(0).mode)) return;
    const results = group.valuesOf(instr);
    for (const lane of lanes) {
      const fits = results[lane].constant.map((bits) => fitsMediumPrecision(bits as number));
      results[lane] = results[lane].undefinedBy(
        instr,
        fits.reduce((mask, each, i) => (each ? mask : mask | (1 << i)), 0),
      );
    }
  },
};

export function addWidenings({ choices, specials, palette }: Program): void {
  const relaxed = (b: Builder, op: Opcode, ...sources: (Value | number)[]): Value => {
    const value = b.alu(op, ...sources);
    value.flags |= Flag.Relaxed;
    return value;
  };
  // No product has more than 24 bits, nor fewer than a half has room for.
  const ofFloats: Special = (b, expressions) => {
    const type = vectorOf(F32, choices.between(1, 2));
    const [x, y] = [0, 1].map(() => expressions.value(type, 1));
    const wide = choices.pick([
      () => b.alu(choices.pick([Op.fadd, Op.fsub, Op.fmul]), x, 4099),
      () => [y, x, x, y].reduce((product, factor) => b.fmul(product, factor), x),
      () => b.ffma(x, 1025, y),
      () => b.bcsel(expressions.condition(0), x, b.literal(type, 4099)),
      () => b.fmax(b.fneg(b.fmul(x, 683)), y),
    ])();
    return expressions.digest(wide, type);
  };
  const ofIntegers: Special = (b, expressions) => {
    const type = choices.pick([I32, U32]);
    const small = relaxed(b, choices.pick([Op.iadd, Op.imul]), expressions.bounded(expressions.value(type, 1), 8), 9);
    expressions.known.push([type, small]);
    return choices.oneIn(2) ? b.imul(small, 100003) : b.ishl(small, 14);
  };
  specials.push(ofFloats, ...(palette.features.bits ? [ofFloats, ofIntegers] : []));
}
