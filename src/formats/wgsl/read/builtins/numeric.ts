/** The built-in functions that constant expressions may call. */
import type { Algebra, Typed } from '../../../../ir/algebra.ts';
import { type Datum, decodeFloat } from '../../../../ir/bits.ts';
import { exp2, log2 } from '../../../../ir/math.ts';
import { bytesOf, sumOf } from '../../../../ir/ops/bytes.ts';
import type { Opcode } from '../../../../ir/ops/define.ts';
import * as Op from '../../../../ir/ops.ts';
import { type Family, opcodeFor } from '../../../source/operators.ts';
import type { Checker } from '../check/checker.ts';
import { typeArgument } from '../check/type-names.ts';
import { LARGEST_F16, type Scalar } from '../constants.ts';
import type { Expression } from '../syntax/tree.ts';
import { ABSTRACT_INT, Domain, F16, I32, shaped, U32, type WgslType, withScalar } from '../types.ts';
import { type Builtin, builtin, type Compute, checkRange, refuseArguments, signature } from './builtin.ts';

const FLOATS = Domain.Float;
const NUMBERS = Domain.Number;
const INTEGERS = Domain.ConcreteInteger;
/** For signatures in which every parameter names its own type. */
const FIXED = Domain.None;

function pure(domain: Domain, text: string, compute: Compute, traits?: Partial<Builtin>): Builtin {
  return builtin(signature(domain, text), { compute, ...traits });
}

const one =
  (op: Opcode): Compute =>
  (m, [a, b, c], { type }) =>
    m.emit(op, type.numeric!, a, b, c);

const byType =
  (...choices: Family): Compute =>
  (m, [a, b, c], { type }) =>
    choices[2] === null && type.scalar === U32 ? a : m.emit(opcodeFor(choices, type.numeric!), type.numeric!, a, b, c);

const unary = (op: Opcode): Builtin => pure(FLOATS, 'T -> T', one(op));
const binary = (op: Opcode): Builtin => pure(FLOATS, 'T T -> T', one(op));

function wordOf<V extends Typed>(m: Algebra<V>, bytes: V): V {
  const placed = m.ishl(m.iand(bytes, 0xff), m.literal(shaped(U32, 4).numeric!, 0, 8, 16, 24));
  return m.channels(placed).reduce((word, byte) => m.ior(word, byte));
}

/** The offset and the count, which end the arguments, cut down so that the field lies within 32 bits. */
function bitField<V extends Typed>(m: Algebra<V>, values: V[], { args }: Expression): [V, V] {
  const [offset, count] = values.slice(-2);
  if (args.at(-1)!.constant !== null && args.at(-2)!.constant !== null) return [offset, count];
  const start = m.umin(offset, 32);
  return [start, m.umin(count, m.isub(32, start))];
}

function checkBitField(c: Checker, call: Expression): void {
  const [offset, count] = call.args.slice(-2).map(({ constant }) => constant?.[0] as number);
  if (offset + count > 32) c.fail(call, `an offset of ${offset} and a count of ${count} reach past 32 bits`);
}

/** Fails if two arguments are constant, and a pair of their components is `wrong`. */
function checkBounds(first: number, wrong: (low: Scalar, high: Scalar) => boolean, rule: string): Builtin['validate'] {
  return (c, call) => {
    const lows = call.args[first].constant as Scalar[] | null;
    const highs = call.args[first + 1].constant as Scalar[] | null;
    if (highs !== null && lows?.some((low, i) => wrong(low, highs[i]))) c.fail(call, `the ${rule}`);
  };
}

/** A whole power is exact where the result can be, as `i32(pow(10.0, 2.0))` needs. */
function power(base: number, exponent: number): number {
  if (base <= 0 || !Number.isInteger(exponent) || Math.abs(exponent) > 64) return exp2(exponent * log2(base));
  let product = 1;
  for (let i = Math.abs(exponent); i > 0; i--) product *= base;
  return exponent < 0 ? 1 / product : product;
}

function foldPower(m: Algebra<Datum>, [bases, exponents]: Datum[]): Datum {
  const { type } = bases;
  const at = ({ constant }: Datum, i: number): number => decodeFloat(constant[i], type.bits);
  return m.literal(type, ...bases.constant.map((_, i) => power(at(bases, i), at(exponents, i))));
}

/** Constants round halves up, as the specification says. At run time the target's own instruction decides. */
function packNorm(op: Opcode, width: number, largest: number): Builtin {
  return pure(FIXED, `${width}:f32 -> 1:u32`, one(op), {
    fold: (m, [a]) => m.alu(op, m.fdiv(m.ffloor(m.fadd(m.fmul(a, largest), 0.5)), largest)),
  });
}

function resolveBitcast(c: Checker, call: Expression): WgslType {
  if (call.template.length !== 1) c.fail(call, "'bitcast' takes 1 template argument");
  const to = typeArgument(c, call.template[0]);
  const [arg] = call.args;
  if (call.args.length !== 1 || !arg.type.isOf(NUMBERS)) refuseArguments(c, call);
  if (arg.type.isAbstract && to.size === arg.type.width * F16.size) c.coerce(arg, withScalar(arg.type, F16));
  if (arg.type.scalar === ABSTRACT_INT) {
    const isUnsigned = to.scalar === U32 && (arg.constant as Scalar[]).every((value) => value >= 0);
    c.coerce(arg, withScalar(arg.type, isUnsigned ? U32 : I32));
  }
  const from = c.makeConcrete(arg);
  if (!to.isOf(NUMBERS) || from.size !== to.size) c.fail(call, `${from.name} cannot be bitcast to ${to.name}`);
  return to;
}

export const NUMERIC_BUILTINS: Record<string, Builtin> = {
  bitcast: builtin(resolveBitcast, { compute: (m, [a], { type }) => m.bitcast(a, type.bits, type.numeric!.base) }),
  all: pure(Domain.Bool, 'T -> 1', (m, [a]) => (a.type.components === 1 ? a : m.ball(a))),
  any: pure(Domain.Bool, 'T -> 1', (m, [a]) => (a.type.components === 1 ? a : m.bany(a))),
  select: pure(Domain.Any, 'T T 1:bool -> T | T T T:bool -> T', (m, [no, yes, condition], { type }) =>
    m.emit(Op.bcsel, type.numeric!, condition, yes, no),
  ),

  abs: pure(NUMBERS, 'T -> T', byType(Op.fabs, Op.iabs, null)),
  sign: pure(Domain.Signed, 'T -> T', byType(Op.fsign, Op.isign, null)),
  min: pure(NUMBERS, 'T T -> T', byType(Op.fmin, Op.imin, Op.umin)),
  max: pure(NUMBERS, 'T T -> T', byType(Op.fmax, Op.imax, Op.umax)),
  clamp: pure(NUMBERS, 'T T T -> T', byType(Op.fclamp, Op.iclamp, Op.uclamp), {
    validate: checkBounds(1, (low, high) => low > high, "low bound of 'clamp' is above its high bound"),
  }),
  acos: unary(Op.facos),
  acosh: unary(Op.facosh),
  asin: unary(Op.fasin),
  asinh: unary(Op.fasinh),
  atan: unary(Op.fatan),
  atanh: unary(Op.fatanh),
  ceil: unary(Op.fceil),
  cos: unary(Op.fcos),
  cosh: unary(Op.fcosh),
  degrees: unary(Op.fdegrees),
  exp: unary(Op.fexp),
  exp2: unary(Op.fexp2),
  floor: unary(Op.ffloor),
  fract: unary(Op.ffract),
  inverseSqrt: unary(Op.frsq),
  log: unary(Op.flog),
  log2: unary(Op.flog2),
  radians: unary(Op.fradians),
  round: unary(Op.fround_even),
  saturate: unary(Op.fsat),
  sin: unary(Op.fsin),
  sinh: unary(Op.fsinh),
  sqrt: unary(Op.fsqrt),
  tan: unary(Op.ftan),
  tanh: unary(Op.ftanh),
  trunc: unary(Op.ftrunc),
  atan2: binary(Op.fatan2),
  step: binary(Op.fstep),
  pow: pure(FLOATS, 'T T -> T', one(Op.fpow), { fold: foldPower }),
  fma: pure(FLOATS, 'T T T -> T', one(Op.ffma)),
  mix: pure(FLOATS, 'T T T -> T | V V 1 -> V', one(Op.flrp)),
  smoothstep: pure(FLOATS, 'T T T -> T', one(Op.fsmoothstep), {
    validate: checkBounds(0, (low, high) => low === high, "edges of 'smoothstep' are equal"),
  }),
  quantizeToF16: pure(Domain.F32, 'T -> T', one(Op.fquantize16)),
  modf: pure(FLOATS, 'T -> __modf', (m, [a]) => {
    const whole = m.ftrunc(a);
    return [m.fsub(a, whole), whole];
  }),
  frexp: pure(FLOATS, 'T -> __frexp', (m, [a], { type }) => [
    m.frexp_sig(a),
    type.isAbstract ? m.convert(Op.i2i, m.frexp_exp(a), 64) : m.frexp_exp(a),
  ]),
  ldexp: pure(FLOATS, 'T T:exponent -> T', one(Op.ldexp), {
    validate: (c, { args, type }) =>
      checkRange(c, args[1], 'the exponent', -Infinity, type.bits === 16 ? 16 : type.bits === 32 ? 128 : 1024),
  }),

  dot: pure(NUMBERS, 'V V -> 1', (m, [a, b], { type }) =>
    type.domain & FLOATS ? m.fdot(a, b) : sumOf(m, m.imul(a, b)),
  ),
  cross: pure(FLOATS, '3 3 -> 3', one(Op.cross)),
  length: pure(FLOATS, 'T -> 1', one(Op.length)),
  distance: pure(FLOATS, 'T T -> 1', one(Op.distance)),
  normalize: pure(FLOATS, 'V -> V', one(Op.normalize)),
  faceForward: pure(FLOATS, 'V V V -> V', one(Op.faceforward)),
  reflect: pure(FLOATS, 'V V -> V', one(Op.reflect)),
  refract: pure(FLOATS, 'V V 1 -> V', one(Op.refract)),
  determinant: pure(FLOATS, 'Q -> 1', one(Op.determinant)),
  transpose: pure(FLOATS, 'M -> transposed', one(Op.transpose)),

  countOneBits: pure(INTEGERS, 'T -> T', one(Op.bit_count)),
  countLeadingZeros: pure(INTEGERS, 'T -> T', (m, [a]) => m.isub(31, m.ufind_msb(a))),
  countTrailingZeros: pure(INTEGERS, 'T -> T', (m, [a]) => m.umin(m.find_lsb(a), 32)),
  firstLeadingBit: pure(INTEGERS, 'T -> T', byType(null, Op.ifind_msb, Op.ufind_msb)),
  firstTrailingBit: pure(INTEGERS, 'T -> T', one(Op.find_lsb)),
  reverseBits: pure(INTEGERS, 'T -> T', one(Op.bitfield_reverse)),
  extractBits: pure(
    INTEGERS,
    'T 1:u32 1:u32 -> T',
    (m, args, call) =>
      m.alu(
        opcodeFor([null, Op.ibitfield_extract, Op.ubitfield_extract], call.type.numeric!),
        args[0],
        ...bitField(m, args, call),
      ),
    { validate: checkBitField },
  ),
  insertBits: pure(
    INTEGERS,
    'T T 1:u32 1:u32 -> T',
    (m, args, call) => m.bitfield_insert(args[0], args[1], ...bitField(m, args, call)),
    { validate: checkBitField },
  ),

  dot4I8Packed: pure(FIXED, '1:u32 1:u32 -> 1:i32', one(Op.sdot_4x8)),
  dot4U8Packed: pure(FIXED, '1:u32 1:u32 -> 1:u32', one(Op.udot_4x8)),
  pack4xI8: pure(FIXED, '4:i32 -> 1:u32', (m, [a]) => wordOf(m, a)),
  pack4xU8: pure(FIXED, '4:u32 -> 1:u32', (m, [a]) => wordOf(m, a)),
  pack4xI8Clamp: pure(FIXED, '4:i32 -> 1:u32', (m, [a]) => wordOf(m, m.iclamp(a, -128, 127))),
  pack4xU8Clamp: pure(FIXED, '4:u32 -> 1:u32', (m, [a]) => wordOf(m, m.umin(a, 255))),
  unpack4xI8: pure(FIXED, '1:u32 -> 4:i32', (m, [a]) => bytesOf(m, a, true)),
  unpack4xU8: pure(FIXED, '1:u32 -> 4:u32', (m, [a]) => bytesOf(m, a, false)),
  pack4x8snorm: packNorm(Op.pack_snorm_4x8, 4, 127),
  pack4x8unorm: packNorm(Op.pack_unorm_4x8, 4, 255),
  pack2x16snorm: packNorm(Op.pack_snorm_2x16, 2, 32767),
  pack2x16unorm: packNorm(Op.pack_unorm_2x16, 2, 65535),
  pack2x16float: pure(FIXED, '2:f32 -> 1:u32', one(Op.pack_half_2x16), {
    validate: (c, { args }) => checkRange(c, args[0], 'a half float', -LARGEST_F16, LARGEST_F16),
  }),
  unpack4x8snorm: pure(FIXED, '1:u32 -> 4:f32', one(Op.unpack_snorm_4x8)),
  unpack4x8unorm: pure(FIXED, '1:u32 -> 4:f32', one(Op.unpack_unorm_4x8)),
  unpack2x16snorm: pure(FIXED, '1:u32 -> 2:f32', one(Op.unpack_snorm_2x16)),
  unpack2x16unorm: pure(FIXED, '1:u32 -> 2:f32', one(Op.unpack_unorm_2x16)),
  unpack2x16float: pure(FIXED, '1:u32 -> 2:f32', one(Op.unpack_half_2x16)),
};
