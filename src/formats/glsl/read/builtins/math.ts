/** The built-in functions of arithmetic, geometry and bits. */
import type { Opcode } from '../../../../ir/ops/define.ts';
import * as Op from '../../../../ir/ops.ts';
import { type Family, opcodeFor } from '../../../source/operators.ts';
import { perComponent } from '../operations.ts';
import { Tok } from '../preprocess/tokens.ts';
import { type BuiltinFunction, type Compute, impure, pure } from './define.ts';

const V130 = '130 300es';
const V130_OR_SHADER4 = `${V130} EXT_gpu_shader4`;
const BITS = '400 310es ARB_gpu_shader5';
const BIT_ENCODING = '330 300es ARB_shader_bit_encoding ARB_gpu_shader5';
const PACKING = 'ARB_shading_language_packing';
const INT64 = 'ARB_gpu_shader_int64 EXT_shader_explicit_arithmetic_types_int64';
const INT16 = 'EXT_shader_explicit_arithmetic_types_int16';
const INT8 = 'EXT_shader_explicit_arithmetic_types_int8';
const FLOAT16 = 'EXT_shader_explicit_arithmetic_types_float16';
const DOUBLES = '400 ARB_gpu_shader_fp64';

const apply =
  (op: Opcode): Compute =>
  (m, args, { returnType }) =>
    m.emit(op, returnType, args[0], args[1], args[2], args[3]);

const single = (op: Opcode, overloads: string): BuiltinFunction => pure(overloads, apply(op));

/** The first argument's type chooses the opcode. */
const typed = (family: Family, overloads: string): BuiltinFunction =>
  pure(overloads, (m, args, { returnType, parameters }) =>
    m.emit(opcodeFor(family, parameters[0].type), returnType, args[0], args[1], args[2]),
  );

const comparison = (operator: Tok, letters: string): BuiltinFunction =>
  pure(`${letters}: bV(TV TV)`, (m, [a, b], { returnType, parameters }) =>
    perComponent(m, operator, returnType, parameters[0].type, a, b),
  );

const reinterpret = (overloads: string): BuiltinFunction =>
  pure(overloads, (m, [a], { returnType }) =>
    m.emit(a.type.bits === returnType.bits ? Op.mov : Op.bitcast, returnType, a),
  );

/** The low half of a sum, difference or product, with the rest stored to the third argument. */
const withCarry = (low: Opcode, carry: Opcode): BuiltinFunction =>
  impure(`${BITS}; ^uN(uN uN >uN)`, ({ b, args: [x, y, out], signature }) => {
    b.store(out, b.emit(carry, signature.returnType, x, y));
    return b.emit(low, signature.returnType, x, y);
  });

const extendedProduct = (letter: string, high: Opcode): BuiltinFunction =>
  impure(`${BITS}; ${letter}: ^v(TN TN >TN >TN)`, ({ b, args: [x, y, msb, lsb] }) => {
    b.store(msb, b.emit(high, msb.type, x, y));
    return b.store(lsb, b.emit(Op.imul, lsb.type, x, y));
  });

const ELEMENTARY = 'fh: TN(TN)';
const HYPERBOLIC = `${V130}; ${ELEMENTARY}`;
const SIGNED = `F: TN(TN) | ${V130_OR_SHADER4}; I: TN(TN)`;
/** GLSL 1.10 has these only for floats, but its drivers take integers, which can mean nothing else there. */
const ofNumbers = (forms: string): string => `F: ${forms} | ${V130_OR_SHADER4}; IU: ${forms} | 110-120; i: ${forms}`;
const ROUNDING = `${V130_OR_SHADER4}; F: TN(TN)`;

export const mathFunctions = (): Record<string, BuiltinFunction> => ({
  radians: single(Op.fradians, ELEMENTARY),
  degrees: single(Op.fdegrees, ELEMENTARY),
  sin: single(Op.fsin, ELEMENTARY),
  cos: single(Op.fcos, ELEMENTARY),
  tan: single(Op.ftan, ELEMENTARY),
  asin: single(Op.fasin, ELEMENTARY),
  acos: single(Op.facos, ELEMENTARY),
  atan: pure(`${ELEMENTARY} TN(TN TN)`, (m, [y, x]) => (x === undefined ? m.fatan(y) : m.fatan2(y, x))),
  sinh: single(Op.fsinh, HYPERBOLIC),
  cosh: single(Op.fcosh, HYPERBOLIC),
  tanh: single(Op.ftanh, HYPERBOLIC),
  asinh: single(Op.fasinh, HYPERBOLIC),
  acosh: single(Op.facosh, HYPERBOLIC),
  atanh: single(Op.fatanh, HYPERBOLIC),
  pow: single(Op.fpow, 'fh: TN(TN TN)'),
  exp: single(Op.fexp, ELEMENTARY),
  log: single(Op.flog, ELEMENTARY),
  exp2: single(Op.fexp2, ELEMENTARY),
  log2: single(Op.flog2, ELEMENTARY),
  sqrt: single(Op.fsqrt, 'F: TN(TN)'),
  inversesqrt: single(Op.frsq, 'F: TN(TN)'),

  abs: typed([Op.fabs, Op.iabs, Op.iabs], SIGNED),
  sign: typed([Op.fsign, Op.isign, Op.isign], SIGNED),
  floor: single(Op.ffloor, 'F: TN(TN)'),
  ceil: single(Op.fceil, 'F: TN(TN)'),
  fract: single(Op.ffract, 'F: TN(TN)'),
  trunc: single(Op.ftrunc, ROUNDING),
  truncate: single(Op.ftrunc, 'EXT_gpu_shader4; fN(fN)'),
  round: single(Op.fround_even, ROUNDING),
  roundEven: single(Op.fround_even, ROUNDING),
  mod: single(Op.fmod, 'F: TN(TN TN) TV(TV T)'),
  modf: impure(`${V130}; F: TN(TN >TN)`, ({ b, args: [x, out] }) => {
    const whole = b.ftrunc(x);
    b.store(out, whole);
    return b.fsub(x, whole);
  }),
  min: typed([Op.fmin, Op.imin, Op.umin], ofNumbers('TN(TN TN) TV(TV T)')),
  max: typed([Op.fmax, Op.imax, Op.umax], ofNumbers('TN(TN TN) TV(TV T)')),
  clamp: typed([Op.fclamp, Op.iclamp, Op.uclamp], ofNumbers('TN(TN TN TN) TV(TV T T)')),
  mix: pure(
    `F: TN(TN TN TN) TV(TV TV T) | ${V130}; F: TN(TN TN bN) |
    450 310es ARB_ES3_1_compatibility EXT_shader_integer_mix; iub: TN(TN TN bN) | ${V130}; lLsScC: TN(TN TN bN)`,
    (m, [x, y, t], { returnType }) =>
      t.type.bits === 1 ? m.emit(Op.bcsel, returnType, t, y, x) : m.emit(Op.flrp, returnType, x, y, t),
  ),
  step: single(Op.fstep, 'F: TN(TN TN) TV(T TV)'),
  smoothstep: single(Op.fsmoothstep, 'F: TN(TN TN TN) TV(T T TV)'),
  isnan: single(Op.fisnan, `${V130}; F: bN(TN)`),
  isinf: single(Op.fisinf, `${V130}; F: bN(TN)`),
  fma: single(Op.ffma, '400 320es ARB_gpu_shader5 EXT_gpu_shader5; fN(fN fN fN) | dh: TN(TN TN TN)'),
  frexp: impure(`${BITS}; ^fN(fN >iN) | dh: TN(TN >iN)`, ({ b, args: [x, out] }) => {
    b.store(out, b.frexp_exp(x));
    return b.frexp_sig(x);
  }),
  ldexp: single(Op.ldexp, `${BITS}; ^fN(fN iN) | dh: TN(TN iN)`),

  length: single(Op.length, 'F: T(TN)'),
  distance: single(Op.distance, 'F: T(TN TN)'),
  dot: pure('F: T(TN TN)', (m, [a, b], { returnType }) =>
    m.emit(a.type.components === 1 ? Op.fmul : Op.fdot, returnType, a, b),
  ),
  cross: single(Op.cross, 'F: T3(T3 T3)'),
  normalize: single(Op.normalize, 'F: TN(TN)'),
  faceforward: single(Op.faceforward, 'F: TN(TN TN TN)'),
  reflect: single(Op.reflect, 'F: TN(TN TN)'),
  refract: single(Op.refract, 'F: TN(TN TN T)'),
  matrixCompMult: pure('F: TM(TM TM)', (m, [a, b], { returnType }) =>
    perComponent(m, Tok.Times, returnType, returnType, a, b),
  ),
  outerProduct: single(Op.outer_product, '120 300es; F: TM(TR TK)'),
  transpose: single(Op.transpose, '120 300es; F: TW(TM)'),
  determinant: single(Op.determinant, '150 300es; F: T(TQ)'),
  inverse: single(Op.inverse, '140 300es; F: TQ(TQ)'),

  lessThan: comparison(Tok.Less, 'FIU'),
  lessThanEqual: comparison(Tok.LessEqual, 'FIU'),
  greaterThan: comparison(Tok.Greater, 'FIU'),
  greaterThanEqual: comparison(Tok.GreaterEqual, 'FIU'),
  equal: comparison(Tok.Equal, 'FIUb'),
  notEqual: comparison(Tok.NotEqual, 'FIUb'),
  any: single(Op.bany, 'b(bV)'),
  all: single(Op.ball, 'b(bV)'),
  not: single(Op.inot, 'bV(bV)'),

  uaddCarry: withCarry(Op.iadd, Op.uadd_carry),
  usubBorrow: withCarry(Op.isub, Op.usub_borrow),
  umulExtended: extendedProduct('u', Op.umul_high),
  imulExtended: extendedProduct('i', Op.imul_high),
  bitfieldExtract: typed([null, Op.ibitfield_extract, Op.ubitfield_extract], `${BITS}; iu: TN(TN i i)`),
  bitfieldInsert: single(Op.bitfield_insert, `${BITS}; iu: TN(TN TN i i)`),
  bitfieldReverse: single(Op.bitfield_reverse, `${BITS}; iu: ^TN(TN)`),
  bitCount: single(Op.bit_count, `${BITS}; iu: iN(TN)`),
  findLSB: single(Op.find_lsb, `${BITS}; iu: iN(TN)`),
  findMSB: typed([null, Op.ifind_msb, Op.ufind_msb], `${BITS}; iu: ^iN(TN)`),

  packUnorm2x16: single(Op.pack_unorm_2x16, `400 300es ARB_gpu_shader5 ${PACKING}; ^u(f2)`),
  packSnorm2x16: single(Op.pack_snorm_2x16, `420 300es ${PACKING}; ^u(f2)`),
  packHalf2x16: single(Op.pack_half_2x16, `420 300es ${PACKING}; ^u(f2)`),
  packUnorm4x8: single(Op.pack_unorm_4x8, `${BITS} ${PACKING}; ^u(f4)`),
  packSnorm4x8: single(Op.pack_snorm_4x8, `${BITS} ${PACKING}; ^u(f4)`),
  unpackUnorm2x16: single(Op.unpack_unorm_2x16, `400 300es ARB_gpu_shader5 ${PACKING}; ^f2(u)`),
  unpackSnorm2x16: single(Op.unpack_snorm_2x16, `420 300es ${PACKING}; ^f2(u)`),
  unpackHalf2x16: single(Op.unpack_half_2x16, `420 300es ${PACKING}; ^f2(u)`),
  unpackUnorm4x8: single(Op.unpack_unorm_4x8, `${BITS} ${PACKING}; ^f4(u)`),
  unpackSnorm4x8: single(Op.unpack_snorm_4x8, `${BITS} ${PACKING}; ^f4(u)`),

  floatBitsToInt: reinterpret(`${BIT_ENCODING}; ^iN(fN)`),
  floatBitsToUint: reinterpret(`${BIT_ENCODING}; ^uN(fN)`),
  intBitsToFloat: reinterpret(`${BIT_ENCODING}; ^fN(iN)`),
  uintBitsToFloat: reinterpret(`${BIT_ENCODING}; ^fN(uN)`),
  doubleBitsToInt64: reinterpret(`${INT64}; lN(dN)`),
  doubleBitsToUint64: reinterpret(`${INT64}; LN(dN)`),
  int64BitsToDouble: reinterpret(`${INT64}; dN(lN)`),
  uint64BitsToDouble: reinterpret(`${INT64}; dN(LN)`),
  float16BitsToInt16: reinterpret(`${INT16}; sN(hN)`),
  float16BitsToUint16: reinterpret(`${INT16}; SN(hN)`),
  halfBitsToInt16: reinterpret(`${INT16}; sN(hN)`),
  halfBitsToUint16: reinterpret(`${INT16}; SN(hN)`),
  int16BitsToFloat16: reinterpret(`${INT16}; hN(sN)`),
  uint16BitsToFloat16: reinterpret(`${INT16}; hN(SN)`),
  int16BitsToHalf: reinterpret(`${INT16}; hN(sN)`),
  uint16BitsToHalf: reinterpret(`${INT16}; hN(SN)`),
  packDouble2x32: reinterpret(`${DOUBLES}; d(u2)`),
  unpackDouble2x32: reinterpret(`${DOUBLES}; u2(d)`),
  packInt2x32: reinterpret(`${INT64}; l(i2)`),
  packUint2x32: reinterpret(`${INT64}; L(u2)`),
  unpackInt2x32: reinterpret(`${INT64}; ^i2(l)`),
  unpackUint2x32: reinterpret(`${INT64}; ^u2(L)`),
  packFloat2x16: reinterpret(`${FLOAT16}; ^u(h2)`),
  unpackFloat2x16: reinterpret(`${FLOAT16}; ^h2(u)`),
  packInt2x16: reinterpret(`${INT16}; ^i(s2)`),
  packUint2x16: reinterpret(`${INT16}; ^u(S2)`),
  packInt4x16: reinterpret(`${INT16}; l(s4)`),
  packUint4x16: reinterpret(`${INT16}; L(S4)`),
  unpackInt2x16: reinterpret(`${INT16}; s2(i)`),
  unpackUint2x16: reinterpret(`${INT16}; S2(u)`),
  unpackInt4x16: reinterpret(`${INT16}; s4(l)`),
  unpackUint4x16: reinterpret(`${INT16}; S4(L)`),
  pack16: reinterpret(`${INT8}; s(c2) S(C2)`),
  pack32: reinterpret(`${INT8} ${INT16}; ^i(c4) ^u(C4) ^i(s2) ^u(S2)`),
  pack64: reinterpret(`${INT64}; l(s4) L(S4) l(i2) L(u2)`),
  unpack8: reinterpret(`${INT8}; c2(s) C2(S) c4(i) C4(u)`),
  unpack16: reinterpret(`${INT16}; s2(i) S2(u) s4(l) S4(L)`),
  unpack32: reinterpret(`${INT64}; ^i2(l) ^u2(L)`),

  // Since GLSL 4.40 their definition is to return 0, and no driver has done more.
  ...Object.fromEntries(
    ['', '2', '3', '4'].map((width) => [
      `noise${width || 1}`,
      impure(`110; f${width}(fN)`, ({ b, signature }) => b.zero(signature.returnType)),
    ]),
  ),
});
