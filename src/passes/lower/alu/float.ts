/** Float operations in terms of simpler ones. */
import type { Builder } from '../../../ir/builder.ts';
import { Flag, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { withBase } from '../../../ir/types.ts';
import type { Recipe, Recipes } from './lacks.ts';

/** Computes a 16-bit operation at 32 bits, where its intermediate results have room. */
export function widened(recipe: Recipe): Recipe {
  return (b, sources, instr, lacks) => {
    if (sources[0].type.bits !== 16) return recipe(b, sources, instr, lacks);
    const wide = sources.map((source, i) => (instr.op.input(i).base === 'float' ? b.convert(Op.f2f, source) : source));
    const result = recipe(b, wide, instr, lacks);
    return instr.op.output.base === 'float' ? b.convert(Op.f2f, result, 16) : result;
  };
}

/** The layout of the 32 bits of a float that hold its sign and its exponent. */
interface TopWord {
  readonly fractionBits: number;
  readonly bias: number;
}

const topWordLayout = (bits: number): TopWord =>
  bits === 64 ? { fractionBits: 20, bias: 1023 } : { fractionBits: 23, bias: 127 };

const topWord = (b: Builder, x: Value): Value => (x.type.bits === 64 ? b.unpack_64_2x32_split_y(x) : x);

/** 2 to a 32-bit integer power, which must lie among the normal exponents. */
export function powerOfTwo(b: Builder, exponent: Value, bits: number): Value {
  const { fractionBits, bias } = topWordLayout(bits);
  const top = b.ishl(b.iadd(exponent, bias), fractionBits);
  return bits === 64 ? b.pack_64_2x32_split(0, top) : top;
}

/** In three steps, since the way from the least denormal to the largest number is longer than two exponents. */
const ldexp: Recipe = (b, [x, power]) => {
  const { bits } = x.type;
  const limit = 3 * (topWordLayout(bits).bias - 1);
  const exponent = b.iclamp(power.type.bits === 32 ? power : b.convert(Op.i2i, power), -limit, limit);
  // The largest steps come last, so that a denormal result is rounded only once.
  const last = b.iclamp(exponent, -limit / 3, limit / 3);
  const rest = b.isub(exponent, last);
  const middle = b.iclamp(rest, -limit / 3, limit / 3);
  b.flags |= Flag.Exact;
  return [b.isub(rest, middle), middle, last].reduce((scaled, step) => b.fmul(scaled, powerOfTwo(b, step, bits)), x);
};

const DENORMAL_SHIFT = 64;

/** Scales a denormal into the normal range, and tells apart the numbers that have no significand to speak of. */
function normalized(b: Builder, x: Value): { scaled: Value; isTiny: Value; isOrdinary: Value } {
  b.flags |= Flag.Exact;
  const magnitude = b.fabs(x);
  const isTiny = b.flt(magnitude, 2 ** -DENORMAL_SHIFT);
  return {
    scaled: b.bcsel(isTiny, b.fmul(x, 2 ** DENORMAL_SHIFT), x),
    isTiny,
    isOrdinary: b.iand(b.flt(0, magnitude), b.flt(magnitude, Infinity)),
  };
}

const frexpSignificand: Recipe = (b, [x]) => {
  const { fractionBits, bias } = topWordLayout(x.type.bits);
  const { scaled, isOrdinary } = normalized(b, x);
  const signAndFraction = b.iand(topWord(b, scaled), 0x8000_0000 + (1 << fractionBits) - 1);
  const top = b.ior(signAndFraction, (bias - 1) << fractionBits);
  const significand = x.type.bits === 64 ? b.pack_64_2x32_split(b.unpack_64_2x32_split_x(scaled), top) : top;
  return b.emit(Op.bcsel, withBase(x.type, 'float'), isOrdinary, significand, x);
};

const frexpExponent: Recipe = (b, [x]) => {
  const { fractionBits, bias } = topWordLayout(x.type.bits);
  const { scaled, isTiny, isOrdinary } = normalized(b, x);
  const biased = b.ushr(topWord(b, b.fabs(scaled)), fractionBits);
  const excess = b.bcsel(isTiny, b.int(bias - 1 + DENORMAL_SHIFT), bias - 1);
  return b.bcsel(isOrdinary, b.isub(biased, excess), 0);
};

/** Adding the least number that has no fraction makes the hardware round. */
const roundEven: Recipe = (b, [x]) => {
  const whole = 2 ** (x.type.bits === 64 ? 52 : x.type.bits === 32 ? 23 : 10);
  b.flags |= Flag.Exact;
  const magnitude = b.fabs(x);
  const rounded = b.fsub(b.fadd(magnitude, whole), whole);
  const signed = b.bcsel(b.flt(x, 0), b.fneg(rounded), rounded);
  return b.bcsel(b.iand(b.flt(0, magnitude), b.flt(magnitude, whole)), signed, x);
};

const sign: Recipe = (b, [x], instr) => {
  const unit = (condition: Value): Value => b.convert(Op.b2f, condition, x.type.bits);
  const result = b.fsub(unit(b.flt(0, x)), unit(b.flt(x, 0)));
  return instr.has(Flag.Exact) ? b.bcsel(b.feq(x, 0), x, result) : result;
};

const saturate: Recipe = (b, [x]) => {
  b.flags |= Flag.NanAware;
  return b.fmin(b.fmax(x, 0), 1);
};

const quantize: Recipe = (b, [x]) => {
  b.flags |= Flag.Exact;
  const rounded = b.unpack_half_2x16_split_x(b.pack_half_2x16_split(x, 0));
  return b.bcsel(b.flt(b.fabs(x), 1 / 16384), b.fmul(x, 0), rounded);
};

const widthFrom =
  (alongX: typeof Op.ddx, alongY: typeof Op.ddy): Recipe =>
  (b, [x]) =>
    b.fadd(b.fabs(b.emit(alongX, x.type, x)), b.fabs(b.emit(alongY, x.type, x)));

export const FLOAT_RECIPES: Recipes = {
  fneg: (b, [x]) => b.fmul(x, -1),
  fabs: (b, [x]) => b.fmax(x, b.fneg(x)),
  fsub: (b, [x, y]) => b.fadd(x, b.fneg(y)),
  ffma: (b, [x, y, z]) => b.fadd(b.fmul(x, y), z),
  fdiv: (b, [x, y]) => b.fmul(x, b.frcp(y)),
  fmod: (b, [x, y]) => b.fsub(x, b.fmul(y, b.ffloor(b.fdiv(x, y)))),
  frem: (b, [x, y]) => b.fsub(x, b.fmul(y, b.ftrunc(b.fdiv(x, y)))),
  fsqrt: (b, [x]) => b.frcp(b.frsq(x)),
  ffract: (b, [x]) => b.fsub(x, b.ffloor(x)),
  fceil: (b, [x]) => b.fneg(b.ffloor(b.fneg(x))),
  ftrunc: (b, [x]) => b.bcsel(b.flt(x, 0), b.fceil(x), b.ffloor(x)),
  fround_even: roundEven,
  fsign: sign,
  fsat: saturate,
  fquantize16: widened(quantize),
  ldexp: widened(ldexp),
  frexp_sig: widened(frexpSignificand),
  frexp_exp: widened(frexpExponent),
  fwidth: widthFrom(Op.ddx, Op.ddy),
  fwidth_fine: widthFrom(Op.ddx_fine, Op.ddy_fine),
  fwidth_coarse: widthFrom(Op.ddx_coarse, Op.ddy_coarse),
};
