/** 64-bit integer operations on 32-bit halves. The others reach these through their ordinary recipes. */
import type { Builder } from '../../../ir/builder.ts';
import { Flag, type Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { withBase } from '../../../ir/types.ts';
import { powerOfTwo } from './float.ts';
import { resize, signMask } from './helpers.ts';
import type { Recipe, Recipes } from './lacks.ts';

type Halves = [low: Value, high: Value];

function halvesOf(b: Builder, value: Value): Halves {
  if (value.op === Op.pack_64_2x32_split) return [b.read(value.use(0)), b.read(value.use(1))];
  return [b.unpack_64_2x32_split_x(value), b.unpack_64_2x32_split_y(value)];
}

const join = (b: Builder, [low, high]: Halves): Value => b.pack_64_2x32_split(low, high);

/** A recipe for an operation whose sources all have 64 bits. It gives the halves of its result, or a narrow one. */
const onHalves =
  (build: (b: Builder, x: Halves, y: Halves) => Halves | Value): Recipe =>
  (b, sources) => {
    const [x, y] = sources.map((source) => halvesOf(b, source));
    const result = build(b, x, y);
    return Array.isArray(result) ? join(b, result) : result;
  };

const bitwise = (op: Opcode): Recipe => onHalves((b, x, y) => [b.alu(op, x[0], y?.[0]), b.alu(op, x[1], y?.[1])]);

const less = (b: Builder, highLess: Opcode, [x0, x1]: Halves, [y0, y1]: Halves): Value =>
  b.ior(b.alu(highLess, x1, y1), b.iand(b.ieq(x1, y1), b.ult(x0, y0)));

/** A shift, given how to do it by less than 32 and what a further 32 does. Counts wrap at 64. */
const shift =
  (near: (b: Builder, x: Halves, count: Value) => Halves, far: (b: Builder, shifted: Halves) => Halves): Recipe =>
  (b, [value, by]) => {
    const count = resize(b, Op.u2u, by, 32);
    const shifted = near(b, halvesOf(b, value), count);
    const isFar = b.ine(b.iand(count, 32), 0);
    return join(b, far(b, shifted).map((half, i) => b.bcsel(isFar, half, shifted[i])) as Halves);
  };

// The bits that cross over move by 32 - count. That is done as 1 and then 31 - count, so that a count of 0 works.
const shiftLeft = (b: Builder, [low, high]: Halves, count: Value): Halves => [
  b.ishl(low, count),
  b.ior(b.ishl(high, count), b.ushr(b.ushr(low, 1), b.inot(count))),
];

const shiftRight =
  (op: Opcode) =>
  (b: Builder, [low, high]: Halves, count: Value): Halves => [
    b.ior(b.ushr(low, count), b.ishl(b.ishl(high, 1), b.inot(count))),
    b.alu(op, high, count),
  ];

const zeroLike = (b: Builder, half: Value): Value => b.zero(withBase(half.type, 'uint'));

const extendOrTruncate =
  (op: Opcode): Recipe =>
  (b, [x], { type }) => {
    if (x.type.bits === 64) return type.bits === 64 ? x : resize(b, Op.u2u, halvesOf(b, x)[0], type.bits);
    const low = resize(b, op, x, 32);
    return join(b, [low, op === Op.i2i ? signMask(b, low) : zeroLike(b, low)]);
  };

const WORD = 2 ** 32;

/** Rounds once. For 32 bits it keeps the top word's worth, with the bits below folded into the last. */
function unsignedToFloat(b: Builder, x: Value, bits: number): Value {
  const [low, high] = halvesOf(b, x);
  b.flags |= Flag.Exact;
  if (bits === 64) return b.fadd(b.fmul(b.convert(Op.u2f, high, 64), WORD), b.convert(Op.u2f, low, 64));
  const dropped = b.iadd(b.ufind_msb(high), 1);
  const top = b.ushr(x, dropped);
  const sticky = b.convert(Op.b2i, b.ine(b.ishl(top, dropped), x));
  const rounded = b.convert(Op.u2f, b.ior(halvesOf(b, top)[0], sticky));
  return resize(b, Op.f2f, b.fmul(rounded, powerOfTwo(b, dropped, 32)), bits);
}

function floatToUnsigned(b: Builder, x: Value): Value {
  b.flags |= Flag.Exact | Flag.NanAware;
  const positive = b.fmax(x.type.bits === 16 ? b.convert(Op.f2f, x) : x, 0);
  const words = b.ffloor(b.fmul(positive, 1 / WORD));
  const low = b.convert(Op.f2u, b.fsub(positive, b.fmul(words, WORD)));
  return join(b, [b.bcsel(b.flt(words, WORD), low, -1), b.convert(Op.f2u, words)]);
}

const signedToFloat: Recipe = (b, [x], { type }) => {
  const magnitude = unsignedToFloat(b, b.iabs(x), type.bits);
  return b.bcsel(b.ilt(x, 0), b.fneg(magnitude), magnitude);
};

const floatToSigned: Recipe = (b, [x]) => {
  const magnitude = floatToUnsigned(b, b.fabs(x));
  const atMost = (limit: bigint): Value => b.umin(magnitude, b.literal(magnitude.type, limit));
  return b.bcsel(b.flt(x, 0), b.ineg(atMost(1n << 63n)), atMost((1n << 63n) - 1n));
};

export const INT64_RECIPES: Recipes = {
  iadd: onHalves((b, [x0, x1], [y0, y1]) => [b.iadd(x0, y0), b.iadd(b.iadd(x1, y1), b.uadd_carry(x0, y0))]),
  isub: onHalves((b, [x0, x1], [y0, y1]) => [b.isub(x0, y0), b.isub(b.isub(x1, y1), b.usub_borrow(x0, y0))]),
  ineg: (b, [x]) => b.isub(0, x),
  imul: onHalves((b, [x0, x1], [y0, y1]) => [
    b.imul(x0, y0),
    b.iadd(b.umul_high(x0, y0), b.iadd(b.imul(x0, y1), b.imul(x1, y0))),
  ]),
  inot: bitwise(Op.inot),
  iand: bitwise(Op.iand),
  ior: bitwise(Op.ior),
  ixor: bitwise(Op.ixor),
  ieq: onHalves((b, [x0, x1], [y0, y1]) => b.iand(b.ieq(x0, y0), b.ieq(x1, y1))),
  ine: onHalves((b, [x0, x1], [y0, y1]) => b.ior(b.ine(x0, y0), b.ine(x1, y1))),
  ult: onHalves((b, x, y) => less(b, Op.ult, x, y)),
  ilt: onHalves((b, x, y) => less(b, Op.ilt, x, y)),
  uge: (b, [x, y]) => b.inot(b.ult(x, y)),
  ige: (b, [x, y]) => b.inot(b.ilt(x, y)),
  bcsel: (b, [condition, x, y]) => {
    const otherwise = halvesOf(b, y);
    return join(b, halvesOf(b, x).map((half, i) => b.bcsel(condition, half, otherwise[i])) as Halves);
  },
  ishl: shift(shiftLeft, (b, [low]) => [zeroLike(b, low), low]),
  ushr: shift(shiftRight(Op.ushr), (b, [, high]) => [high, zeroLike(b, high)]),
  ishr: shift(shiftRight(Op.ishr), (b, [, high]) => [high, signMask(b, high)]),
  bit_count: onHalves((b, [low, high]) => b.iadd(b.bit_count(low), b.bit_count(high))),
  bitfield_reverse: onHalves((b, [low, high]) => [b.bitfield_reverse(high), b.bitfield_reverse(low)]),
  // -1, which says that there is no bit, stays -1 under `| 32`.
  ufind_msb: onHalves((b, [low, high]) => b.imax(b.ufind_msb(low), b.ior(b.ufind_msb(high), 32))),
  find_lsb: onHalves((b, [low, high]) => b.umin(b.find_lsb(low), b.ior(b.find_lsb(high), 32))),
  i2i: extendOrTruncate(Op.i2i),
  u2u: extendOrTruncate(Op.u2u),
  b2i: (b, [x]) => b.convert(Op.u2u, b.convert(Op.b2i, x), 64),
  u2f: (b, [x], { type }) => unsignedToFloat(b, x, type.bits),
  i2f: signedToFloat,
  f2u: (b, [x]) => floatToUnsigned(b, x),
  f2i: floatToSigned,
};
