/**
 * A run of operations without control flow, on values that no pass can know, of every size, and at the edges of their
 * ranges. Each result goes into the hash. Floats are of any value here, so their operations are marked exact, and are
 * only those that every machine rounds alike.
 */
import {
  type Builder,
  Flag,
  numericType,
  Op,
  type Opcode,
  swizzleOf,
  type Type,
  U32,
  type Value,
  withBase,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import type { Expressions } from './expressions.ts';
import { isAlike, type Palette } from './types.ts';

const INTEGER_UNARY = [Op.ineg, Op.iabs, Op.isign, Op.inot, Op.bitfield_reverse];
const INTEGER_BINARY = [Op.iadd, Op.isub, Op.imul, Op.iand, Op.ior, Op.ixor, Op.imin, Op.imax, Op.umin, Op.umax];
const DOUBLE_WORD = [Op.imul_high, Op.umul_high, Op.uadd_carry, Op.usub_borrow, Op.uadd_sat, Op.usub_sat];
const SHIFTS = [Op.ishl, Op.ishr, Op.ushr, Op.ishl, Op.ishr, Op.ushr, Op.urol, Op.uror];
const BIT_SEARCHES = [Op.bit_count, Op.find_lsb, Op.ufind_msb, Op.ifind_msb];
const INTEGER_TESTS = [Op.ieq, Op.ine, Op.ilt, Op.ige, Op.ult, Op.uge];
const FLOAT_UNARY = [Op.fneg, Op.fabs, Op.ffloor, Op.fceil, Op.ftrunc, Op.fround_even];
const FLOAT_TESTS = [Op.flt, Op.fge, Op.feq, Op.fneu, Op.fneo];
const PACKED_DOTS = [Op.udot_4x8, Op.sudot_4x8, Op.sdot_4x8];
const PACKINGS = [
  [Op.unpack_unorm_4x8, Op.pack_unorm_4x8],
  [Op.unpack_snorm_4x8, Op.pack_snorm_4x8],
  [Op.unpack_unorm_2x16, Op.pack_unorm_2x16],
  [Op.unpack_snorm_2x16, Op.pack_snorm_2x16],
];

const FLOAT_EDGES = [
  0,
  -0,
  1,
  -1,
  0.5,
  -2.5,
  0.1,
  1e-3,
  65504,
  2 ** 23 + 1,
  -(2 ** 31),
  1e30,
  Infinity,
  -Infinity,
  NaN,
];

export class Operations {
  private readonly known: [Type, Value][] = [];

  /** @param hasFloats Whether what comes after keeps to the `exact` flag. */
  constructor(
    private readonly choices: Choices,
    private readonly palette: Palette,
    private readonly b: Builder,
    private readonly expressions: Expressions,
    private readonly hasFloats: boolean,
  ) {
    if (hasFloats) b.flags = Flag.Exact;
  }

  /** The hash of one more result. */
  next(): Value {
    const { choices, palette } = this;
    const width = choices.pick([1, 1, 2, 3, 4]);
    const isFloat = this.hasFloats && choices.oneIn(3);
    const value = isFloat ? this.bitsOf(this.value(palette.float(width), 3)) : this.value(palette.integer(width), 3);
    return this.expressions.digest(value, withBase(value.type, 'uint'));
  }

  private value(type: Type, depth: number): Value {
    const { choices } = this;
    const leaf = choices.fork(() => this.leaf(type));
    const compound = (): Value => {
      const value = this.compound(type, depth - 1);
      this.known.push([type, value]);
      return value;
    };
    return depth === 0 || choices.oneIn(depth === 3 ? 20 : 3) ? leaf() : choices.part(compound, leaf);
  }

  private constant(type: Type): Value {
    const { choices, b } = this;
    const top = 1n << BigInt(type.bits - 1);
    const power = (): bigint => 1n << BigInt(choices.below(type.bits));
    const wild = (): bigint => (BigInt(choices.word()) << 32n) | BigInt(choices.word());
    const scalar = (): number | bigint =>
      type.base === 'float'
        ? choices.pick([choices.pick(FLOAT_EDGES), (choices.word() / 2 ** 32 - 0.5) * 2 ** choices.between(-10, 30)])
        : choices.pick([0, 1, -1, 2, 255, 65535, top, top - 1n, power(), power() - 1n, -power(), wild(), wild()]);
    return b.literal(type, ...choices.several(1, type.components, scalar));
  }

  private leaf(type: Type): Value {
    const { choices, b, expressions } = this;
    const earlier = choices.pick(this.known.slice(-6).filter(([known]) => isAlike(known, type)));
    if (earlier !== undefined && choices.oneIn(2)) return earlier[1];
    if (type.base === 'bool') return b.splat(this.varyingBit(), type.components);
    if (choices.oneIn(3)) return this.constant(type);
    const spread = (): Value => {
      const word = type.bits === 32 ? expressions.varying() : b.convert(Op.u2u, expressions.varying(), type.bits);
      return b.iadd(b.imul(this.constant(type), word), this.constant(type));
    };
    const other = type.base === 'float' || choices.oneIn(2) ? this.constant(type) : spread();
    const value = b.bcsel(this.varyingBit(), this.constant(type), other);
    this.known.push([type, value]);
    return value;
  }

  private varyingBit(): Value {
    return this.b.ine(this.b.iand(this.expressions.varying(), 1), 0);
  }

  private compound(type: Type, depth: number): Value {
    const { choices, b } = this;
    const { base, bits, components } = type;
    const same = (): Value => this.value(type, depth);
    const width = choices.between(2, 4);
    const wide = (): Value => this.value(numericType(base, bits, width), depth);
    const index = (count: number): Value => b.umod(this.value(U32, depth), count);
    const arithmetic = (): Value => {
      if (base === 'bool') return this.boolean(type, depth);
      return base === 'float' ? this.float(type, depth) : this.integer(type, depth);
    };
    return choices.weighted([
      [20, arithmetic],
      [2, () => b.bcsel(this.value(numericType('bool', 1, components), Math.max(depth, 1)), same(), same())],
      [1, () => b.swizzle(wide(), swizzleOf(Array.from({ length: components }, () => choices.below(width))))],
      [components === 1 ? 1 : 0, () => b.vector_extract(wide(), index(width))],
      [
        components > 1 ? 1 : 0,
        () => b.vector_insert(same(), this.value(numericType(base, bits), depth), index(components)),
      ],
    ]);
  }

  private boolean(type: Type, depth: number): Value {
    const { choices, b, palette } = this;
    const binary = (ops: Opcode[], of: Type): Value =>
      b.alu(choices.pick(ops), this.value(of, depth), this.value(of, depth));
    const { components } = type;
    const onFloats = Number(this.hasFloats);
    const width = choices.between(2, 4);
    const isFloat = this.hasFloats && choices.oneIn(2);
    const compared = (): Value =>
      isFloat ? binary([Op.feq, Op.fneu], palette.float(width)) : binary([Op.ieq, Op.ine], palette.integer(width));
    return choices.weighted([
      [4, () => binary(INTEGER_TESTS, palette.integer(components))],
      [2 * onFloats, () => binary(FLOAT_TESTS, palette.float(components))],
      [2 * onFloats, () => b.inot(binary(FLOAT_TESTS, palette.float(components)))],
      [onFloats, () => b.alu(choices.pick([Op.fisnan, Op.fisinf]), this.value(palette.float(components), depth))],
      [2, () => binary([Op.iand, Op.ior, Op.ixor], type)],
      [components === 1 ? 2 : 0, () => b.alu(choices.pick([Op.ball, Op.bany]), compared())],
    ]);
  }

  private integer(type: Type, depth: number): Value {
    const { choices, b, palette } = this;
    const { bits, components } = type;
    const same = (): Value => this.value(type, depth);
    const other = palette.integer(components);
    const count = (): Value =>
      choices.oneIn(2)
        ? b.uint(choices.pick([choices.below(bits), 8 * choices.below(bits / 8)]))
        : b.iand(this.value(numericType('uint', 32, components), depth), bits - 1);
    // Neither 0, nor the -1 by which the lowest number cannot be divided.
    const divisor = (value = same()): Value => b.bcsel(b.ult(b.iadd(value, 1), 2), b.literal(type, 3), value);
    const field = (offset = choices.below(bits)): Value[] =>
      choices.oneIn(2)
        ? [b.uint(offset), b.uint(choices.pick([bits - offset, choices.below(bits - offset)]))]
        : [0, 1].map(() => b.umod(this.value(U32, depth), bits / 2 + 1));
    const truncated = (isSigned = choices.oneIn(2), float = palette.float(components)): Value => {
      const limit = Math.min(2 ** (bits - Number(isSigned)) * 0.75, float.bits === 16 ? 65504 : Infinity);
      const value = this.value(float, depth);
      const fits = b.iand(b.flt(value, limit), b.flt(isSigned ? -limit : -1, value));
      return b.convert(isSigned ? Op.f2i : Op.f2u, b.bcsel(fits, value, b.literal(float, 1.5)), bits);
    };
    const repacked = ([unpack, pack] = choices.pick(PACKINGS)): Value => b.alu(pack, b.alu(unpack, same()));
    const pieces = (bits * components) / other.bits;
    const [onWords, onFloats] = [Number(bits === 32), Number(this.hasFloats)];
    return choices.weighted([
      [10, () => b.alu(choices.pick(INTEGER_BINARY), same(), same())],
      [3, () => b.alu(choices.pick(INTEGER_UNARY), same())],
      [5, () => b.alu(choices.pick(SHIFTS), same(), count())],
      [4, () => b.alu(choices.pick([Op.idiv, Op.udiv, Op.irem, Op.imod, Op.umod]), same(), divisor())],
      [3, () => b.alu(choices.pick(DOUBLE_WORD), same(), same())],
      [2 * onWords, () => b.alu(choices.pick(BIT_SEARCHES), this.value(other, depth))],
      [2, () => b.alu(choices.pick([Op.ubitfield_extract, Op.ibitfield_extract]), same(), ...field())],
      [1, () => b.bitfield_insert(same(), same(), ...field())],
      [other.bits === bits ? 0 : 4, () => b.convert(choices.pick([Op.i2i, Op.u2u]), this.value(other, depth), bits)],
      [
        [1, 2, 3, 4].includes(pieces) && other.bits !== bits ? 3 : 0,
        () => b.bitcast(this.value(numericType('uint', other.bits, pieces), depth), bits),
      ],
      [2, () => b.convert(Op.b2i, this.value(numericType('bool', 1, components), Math.max(depth, 1)), bits)],
      [2 * onFloats, () => truncated()],
      [onWords * onFloats, () => b.frexp_exp(this.finite(this.value(palette.float(components), depth)))],
      [components === 1 ? onWords : 0, () => repacked()],
      [components === 1 ? onWords : 0, () => b.alu(choices.pick(PACKED_DOTS), same(), same())],
      [
        components === 1 ? onWords * onFloats : 0,
        () => b.pack_half_2x16(this.finite(this.value(numericType('float', 32, 2), depth), 65504)),
      ],
    ]);
  }

  private float(type: Type, depth: number): Value {
    const { choices, b, palette } = this;
    const { bits, components } = type;
    const same = (): Value => this.value(type, depth);
    const finite = (): Value => this.finite(same());
    const other = palette.float(components);
    const exponent = (): Value => b.isub(b.iand(this.value(numericType('int', 32, components), depth), 15), 7);
    return choices.weighted([
      [6, () => b.alu(choices.pick([Op.fadd, Op.fsub, Op.fmul]), same(), same())],
      [5, () => b.alu(choices.pick(FLOAT_UNARY), same())],
      [2, () => b.alu(choices.pick([Op.fsat, Op.fsign, Op.frexp_sig]), finite())],
      [2, () => b.alu(choices.pick([Op.fmin, Op.fmax, Op.fstep]), finite(), finite())],
      [3, () => b.convert(choices.pick([Op.i2f, Op.u2f]), this.value(palette.integer(components), depth), bits)],
      [other.bits === bits ? 0 : 4, () => b.convert(Op.f2f, this.value(other, depth), bits)],
      [1, () => b.convert(Op.b2f, this.value(numericType('bool', 1, components), depth), bits)],
      [1, () => b.ldexp(finite(), exponent())],
      [
        bits === 32 && components === 2 ? 1 : 0,
        () => b.unpack_half_2x16(b.iand(this.value(U32, depth), 0xbfffbfff | 0)),
      ],
      [bits === 32 ? 1 : 0, () => b.fquantize16(this.finite(same(), 65504))],
    ]);
  }

  /** Neither a NaN, nor too large, nor a zero of the wrong sign. */
  private finite(value: Value, limit = Infinity): Value {
    const { b } = this;
    const magnitude = b.fabs(value);
    return b.bcsel(b.iand(b.flt(0, magnitude), b.flt(magnitude, limit)), value, b.zero(withBase(value.type, 'float')));
  }

  /** All NaNs look alike, and so do both zeros. */
  private bitsOf(float: Value): Value {
    const { b } = this;
    const value = float.type.bits === 16 ? b.convert(Op.f2f, float) : float;
    const type = withBase(value.type, 'uint');
    return b.bcsel(b.flt(0, b.fabs(value)), b.iadd(b.zero(type), value), b.convert(Op.b2i, b.fisnan(value), type.bits));
  }
}
