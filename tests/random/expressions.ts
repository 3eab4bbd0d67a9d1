/**
 * Random values and places. Every one is defined, and exact: indices, divisors and shifts are kept in range, and
 * floats are small whole numbers, on which a few operations in a row round nothing in any order.
 */
import {
  type Builder,
  childCount,
  childType,
  Flag,
  numericType,
  Op,
  type Opcode,
  type Place,
  scalarOf,
  swizzleOf,
  type Type,
  U32,
  type Value,
  type VariableMode,
  vectorOf,
  withBits,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import { contains, isAlike, kindOf, type Palette, SMALL } from './types.ts';

/** Memory that this invocation alone writes. */
export interface Root {
  readonly type: Type;
  readonly mode: VariableMode;
  readonly isWritable: boolean;
  place(b: Builder): Place;
}

/** Makes a word from something that not every program has, such as a texture. */
export type Special = (b: Builder, expressions: Expressions) => Value;

/** Two levels of products and sums of four stay below 2^24, with room for a few halvings. Halves get one. */
const FLOAT_LEVELS = 2;

const INTEGER_UNARY = [Op.ineg, Op.iabs, Op.isign, Op.inot];
const INTEGER_BINARY = [Op.iadd, Op.iadd, Op.isub, Op.imul, Op.iand, Op.ior, Op.ixor];
const EXTREMES = [Op.imin, Op.imax, Op.umin, Op.umax];
const DIVISIONS = [Op.idiv, Op.udiv, Op.irem, Op.imod, Op.umod];
const WORD_UNARY = [Op.bit_count, Op.bitfield_reverse, Op.find_lsb, Op.ufind_msb, Op.ifind_msb];
const WORD_BINARY = [Op.imul_high, Op.umul_high, Op.uadd_carry, Op.usub_borrow];
const FLOAT_UNARY = [Op.fneg, Op.fabs, Op.fsat, Op.fsign, Op.ffloor, Op.fceil, Op.ftrunc, Op.fround_even, Op.ffract];
const FLOAT_BINARY = [Op.fadd, Op.fadd, Op.fsub, Op.fmul, Op.fmul, Op.fmin, Op.fmax, Op.fstep];

export class Expressions {
  /** What was computed before and dominates the cursor, each with the type that it was made for. */
  readonly known: [Type, Value][] = [];

  /** Derefs that dominate the cursor, which the optimiser shares too. */
  private readonly places: [Root, Place][] = [];

  constructor(
    protected readonly choices: Choices,
    protected readonly palette: Palette,
    protected readonly b: Builder,
    readonly roots: Root[],
    private readonly specials: readonly Special[],
  ) {}

  /** Forgets afterwards what `build` computes. */
  scoped<Result>(build: () => Result): Result {
    const [values, places] = [this.known.length, this.places.length];
    const result = build();
    this.known.length = values;
    this.places.length = places;
    return result;
  }

  /** Some memory of a type, at any depth of a variable. */
  place(type: Type, depth: number, accepts: (root: Root) => boolean = () => true): Place | null {
    const { choices, b } = this;
    const holdsIt = (outer: Type): boolean => contains(outer, (part) => isAlike(part, type));
    const root = choices.pick(this.roots.filter((each) => accepts(each) && holdsIt(each.type)));
    if (root === undefined) return null;
    const earlier = choices.pick(this.places.filter(([from, part]) => from === root && holdsIt(part.type)));
    let place = earlier !== undefined && choices.oneIn(2) ? earlier[1] : root.place(b);
    while (!isAlike(place.type, type)) {
      const outer = place.type;
      this.places.push([root, place]);
      const count = childCount(outer);
      const index = choices.pick([...Array(count).keys()].filter((i) => holdsIt(childType(outer, i))));
      const isIndirect = outer.kind !== 'struct' && depth > 0 && choices.oneIn(3);
      place = isIndirect ? b.element(place, this.below(count, depth - 1)) : b.child(place, index);
    }
    return place;
  }

  /** A word from 0 to below `count`. */
  below(count: number, depth: number): Value {
    const { word } = this.palette;
    return this.choices.part(
      () => this.bounded(this.value(word, depth), count),
      () => this.b.zero(word),
    );
  }

  bounded(word: Value, count: number): Value {
    const { choices, b } = this;
    if (Number.isInteger(Math.log2(count)) && choices.oneIn(2)) return b.iand(word, count - 1);
    return choices.oneIn(3) ? b.umin(word, count - 1) : b.umod(word, count);
  }

  /** Whether one low bit is set. */
  protected bit(integer: Value, index: number): Value {
    return this.b.ine(this.b.iand(integer, 1 << index), 0);
  }

  special(): Value {
    return this.choices.pick(this.specials)?.(this.b, this) ?? this.varying();
  }

  value(type: Type, depth: number): Value {
    const { choices, b } = this;
    const leaf = choices.fork(() => this.leaf(type, depth));
    const compound = (): Value => {
      const value = this.compound(type, depth - 1);
      if (choices.oneIn(2)) this.known.push([type, value]);
      return value;
    };
    return choices.part(
      () => (depth <= 0 || choices.oneIn(4) ? leaf() : choices.part(compound, leaf)),
      () => b.literal(type, 1),
    );
  }

  condition(depth = 2): Value {
    const { choices, b } = this;
    // Most random comparisons always go one way.
    const mixed = (): Value => this.bit(b.iadd(this.value(this.palette.word, 0), this.varying()), choices.below(2));
    return choices.oneIn(2) ? choices.part(mixed, () => b.bool(true)) : this.value(numericType('bool', 1), depth);
  }

  /** An integer that the optimiser can seldom know. */
  varying(): Value {
    const isOutside = ({ mode, isWritable }: Root): boolean => !isWritable && mode !== 'constant';
    return this.b.load(this.place(this.palette.word, 0, isOutside)!);
  }

  private leaf(type: Type, depth: number): Value {
    const { choices, b } = this;
    const constant = (): Value => this.palette.constant(b, type);
    const loaded = (): Value => {
      const place = this.place(type, depth);
      if (place !== null) return this.sometimesRelaxed(b.load(place));
      return type.columns === 1 && type.components > 1 ? this.joined(type, 0) : constant();
    };
    const reused = (): Value => choices.pick(this.known.filter(([known]) => isAlike(known, type)))?.[1] ?? loaded();
    return choices.weighted([
      [type.base === 'bool' ? 1 : 3, constant],
      [6, loaded],
      [type.columns === 1 ? 2 : 0, () => this.fromOutside(type)],
      [2, reused],
    ]);
  }

  private fromOutside(type: Type): Value {
    const { choices, b, palette } = this;
    const word = b.iadd(this.varying(), b.literal(vectorOf(palette.word, type.components), 0, 1, choices.below(4), 2));
    if (type.base === 'bool') return this.bit(word, 0);
    if (type.base === 'float') return b.convert(Op.i2f, this.bounded(word, SMALL), type.bits);
    const sized = type.bits === 32 ? word : b.convert(Op.u2u, word, type.bits);
    return palette.features.bits ? b.imul(sized, palette.constant(b, type)) : sized;
  }

  private joined(type: Type, depth: number): Value {
    return this.b.vec(Array.from({ length: type.components }, () => this.value(scalarOf(type), depth)));
  }

  private compound(type: Type, depth: number): Value {
    const { choices, b } = this;
    if (type.columns > 1) return this.matrix(type, depth);
    const same = (): Value => this.value(type, depth);
    const arm = (): Value => this.scoped(same);
    const swizzled = (): Value => {
      const width = choices.between(2, 4);
      const components = Array.from({ length: type.components }, () => choices.below(width));
      return b.swizzle(this.value(vectorOf(type, width), depth), swizzleOf(components));
    };
    // As in `v.zx = w`.
    const inserted = (): Value => {
      const first = choices.below(type.components);
      const other = (first + choices.between(1, type.components - 1)) % type.components;
      const components = choices.oneIn(2) ? [first] : [first, other];
      return b.insert(same(), swizzleOf(components), this.value(vectorOf(type, components.length), depth));
    };
    const indexed = (width = choices.between(2, 4)): Value =>
      type.components === 1
        ? b.vector_extract(this.value(vectorOf(type, width), depth), this.below(width, depth))
        : b.vector_insert(same(), this.value(scalarOf(type), depth), this.below(type.components, depth));
    const selector = (): Value => this.value(numericType('bool', 1, choices.pick([1, type.components])), depth);
    const arithmetic = (): Value => {
      if (this.palette.relaxes(type)) return this.relaxedFloat(type, depth);
      if (type.base === 'float') return this.tamed(this.float(type, depth, type.bits === 16 ? 1 : FLOAT_LEVELS));
      return type.base === 'bool' ? this.boolean(type, depth) : this.integer(type, depth);
    };
    return choices.weighted([
      [14, arithmetic],
      [2, swizzled],
      [type.components > 1 ? 3 : 0, inserted],
      [1, indexed],
      [isAlike(type, U32) ? 1 : 0, () => this.special()],
      [2, () => b.bcsel(selector(), same(), same())],
      [1, () => b.conditional(this.condition(depth), arm, arm)],
      [type.components > 1 ? 3 : 0, () => this.joined(type, depth)],
    ]);
  }

  private boolean(type: Type, depth: number): Value {
    const { choices, b, palette } = this;
    const binary = (ops: Opcode[], of: Type): Value =>
      b.alu(choices.pick(ops), this.value(of, depth), this.value(of, depth));
    const unsigned = palette.features.bits ? [Op.ult, Op.uge] : [];
    const lowBit = (): Value => this.bit(this.value(palette.integer(type.components), depth), 0);
    const reduced = (): Value =>
      b.alu(choices.pick([Op.bany, Op.ball]), this.value(vectorOf(type, choices.between(2, 4)), depth));
    return choices.weighted([
      [6, () => binary([Op.ieq, Op.ine, Op.ilt, Op.ige, ...unsigned], palette.integer(type.components))],
      [3, lowBit],
      [2, () => binary([Op.flt, Op.fge, Op.feq, Op.fneu], palette.float(type.components))],
      [2, () => binary([Op.iand, Op.ior, Op.ixor, Op.ieq, Op.ine], type)],
      [1, () => b.inot(this.value(type, depth))],
      [type.components === 1 ? 1 : 0, reduced],
    ]);
  }

  protected integer(type: Type, depth: number): Value {
    const { choices, b, palette } = this;
    const { bits, components } = type;
    const same = (): Value => this.value(type, depth);
    const count = (): Value =>
      choices.oneIn(2) ? b.uint(choices.below(bits)) : b.iand(this.value(vectorOf(U32, components), depth), bits - 1);
    const divisor = (): Value =>
      choices.oneIn(2) ? b.literal(type, choices.pick([1, 2, 3, 4, 7, 16, -2, -5])) : b.iadd(b.iand(same(), 15), 1);
    const resized = (): Value => {
      const value = this.value(palette.integer(components), depth);
      return value.type.bits === bits ? value : b.convert(choices.pick([Op.i2i, Op.u2u]), value, bits);
    };
    const field = (): Value[] => [this.below(17, depth), this.below(17, depth)];
    const otherBits = choices.pick(palette.integerSizes);
    const pieces = (bits * components) / otherBits;
    // What the vectoriser looks for.
    const byChannel = (): Value => {
      const [op, left, right] = [choices.pick(INTEGER_BINARY), same(), same()];
      const channelOf = (value: Value, i: number): Value =>
        b.channel(value, choices.oneIn(4) ? choices.below(components) : i);
      return b.vec(Array.from({ length: components }, (_, i) => b.alu(op, channelOf(left, i), channelOf(right, i))));
    };
    const onWords = bits === 32 ? 1 : 0;
    return choices.weighted([
      [12, () => b.alu(choices.pick(INTEGER_BINARY), same(), same())],
      [2, () => b.alu(choices.pick(EXTREMES), same(), same())],
      [2, () => b.alu(choices.pick(INTEGER_UNARY), same())],
      [3, () => b.alu(choices.pick([Op.ishl, Op.ishr, Op.ushr]), same(), count())],
      [2, () => b.alu(choices.pick(DIVISIONS), same(), divisor())],
      [1, () => b.alu(choices.pick([Op.idiv_total, Op.udiv_total]), same(), b.iand(same(), 3))],
      [1, () => b.alu(choices.pick([Op.iclamp, Op.uclamp]), same(), b.iand(same(), 3), b.literal(type, 7))],
      [2, resized],
      [components > 1 ? 3 : 0, byChannel],
      [1, () => b.convert(Op.b2i, this.value(numericType('bool', 1, components), depth), bits)],
      [1, () => b.convert(Op.f2i, this.value(palette.float(components), depth), bits)],
      [
        [1, 2, 3, 4].includes(pieces) ? 1 : 0,
        () => b.bitcast(this.value(numericType('uint', otherBits, pieces), depth), bits),
      ],
      [onWords, () => b.alu(choices.pick(WORD_UNARY), same())],
      [onWords, () => b.alu(choices.pick(WORD_BINARY), same(), same())],
      [onWords, () => b.alu(choices.pick([Op.ubitfield_extract, Op.ibitfield_extract]), same(), ...field())],
      [onWords, () => b.bitfield_insert(same(), same(), ...field())],
    ]);
  }

  /** Small and whole again. */
  tamed(value: Value): Value {
    const { b } = this;
    if (value.type.columns > 1) return b.mat(b.columns(value).map((column) => this.tamed(column)));
    return b.fclamp(b.ftrunc(value), -SMALL, SMALL);
  }

  private sometimesRelaxed(value: Value): Value {
    if (this.palette.relaxes(value.type)) value.flags |= Flag.Relaxed;
    return value;
  }

  private relaxedFloat(type: Type, depth: number): Value {
    const { b } = this;
    const value = this.float(type, depth, 1);
    value.flags |= Flag.Relaxed;
    return this.sometimesRelaxed(b.fclamp(this.sometimesRelaxed(b.ftrunc(value)), -SMALL, SMALL));
  }

  /** At most `levels` operations deep since its operands were small and whole. */
  private float(type: Type, depth: number, levels: number): Value {
    const { choices, b, palette } = this;
    const { bits, components } = type;
    const operand = (of = type): Value =>
      levels > 1 && choices.oneIn(2) ? this.float(of, depth - 1, levels - 1) : this.value(of, depth - 1);
    const width = this.side(components);
    const vector = (): Value => operand(vectorOf(type, width));
    const matrix = (rows: number, columns: number): Value =>
      this.value(numericType('float', bits, rows, columns), depth);
    const converted = (): Value => {
      const op = palette.features.bits ? choices.pick([Op.i2f, Op.u2f]) : Op.i2f;
      return b.convert(op, this.bounded(this.value(palette.integer(components), depth), SMALL), bits);
    };
    const [onScalars, onVectors] = components === 1 ? [1, 0] : [0, 1];
    const otherBits = choices.pick(palette.floatSizes);
    const flags = choices.oneIn(8) ? Flag.Exact : Flag.None;
    const value = choices.weighted([
      [8, () => b.alu(choices.pick(FLOAT_BINARY), operand(), operand())],
      [3, () => b.alu(choices.pick(FLOAT_UNARY), operand())],
      [1, () => b.alu(choices.pick([Op.ffma, Op.flrp]), operand(), operand(), operand())],
      [1, () => b.alu(choices.pick([Op.fmul, Op.fdiv]), operand(), choices.pick([0.5, 2, -2]))],
      [2, converted],
      [otherBits === bits ? 0 : 2, () => b.convert(Op.f2f, this.value(withBits(type, otherBits), depth), bits)],
      [1, () => b.convert(Op.b2f, this.value(numericType('bool', 1, components), depth), bits)],
      [onScalars, () => b.fdot(vector(), vector())],
      [onScalars, () => b.determinant(matrix(2, 2))],
      [components === 3 ? 1 : 0, () => b.cross(operand(), operand())],
      [onVectors, () => b.mat_times_vec(matrix(components, width), vector())],
      [onVectors, () => b.vec_times_mat(vector(), matrix(width, components))],
      [onVectors, () => b.column(matrix(components, width), choices.below(width))],
    ]);
    value.flags |= flags;
    return value;
  }

  /** The other side of a matrix. GLSL ES 1.00 has only square ones. */
  private side(known: number): number {
    return this.palette.features.bits || known === 1 ? this.choices.between(2, 4) : known;
  }

  private matrix(type: Type, depth: number): Value {
    const { choices, b } = this;
    const { bits, components: rows, columns } = type;
    const shaped = (height: number, width = 1): Value => this.value(numericType('float', bits, height, width), depth);
    const arm = (): Value => this.scoped(() => shaped(rows, columns));
    const inner = this.side(rows);
    const summed = (op: Opcode, [left, right] = [shaped(rows, columns), shaped(rows, columns)]): Value =>
      b.mat(b.columns(left).map((column, i) => b.alu(op, column, b.column(right, i))));
    return choices.weighted([
      [1, () => this.tamed(summed(choices.pick([Op.fadd, Op.fsub])))],
      [3, () => b.mat(Array.from({ length: columns }, () => shaped(rows)))],
      [1, () => b.transpose(shaped(columns, rows))],
      [1, () => b.conditional(this.condition(depth), arm, arm)],
      [1, () => this.tamed(b.mat_times_mat(shaped(rows, inner), shaped(inner, columns)))],
      [1, () => this.tamed(b.mat_times_scalar(shaped(rows, columns), shaped(1)))],
      [1, () => this.tamed(b.outer_product(shaped(rows), shaped(columns)))],
    ]);
  }

  /** One word that depends on every component of a value. The sign of a zero does not count. */
  digest(value: Value, type: Type): Value {
    const { b } = this;
    if (type.columns > 1) return this.mixed(b.columns(value).map((column) => this.digest(column, childType(type))));
    if (kindOf(type) !== 'integer') return this.mixed(b.channels(b.convert(type.bits === 1 ? Op.b2i : Op.f2i, value)));
    const halves = type.bits === 64 ? [value, b.ushr(value, 32)] : [value];
    return this.mixed(halves.flatMap((half) => b.channels(type.bits === 32 ? half : b.convert(Op.u2u, half))));
  }

  mixed(words: Value[]): Value {
    return words.reduce((hash, word) => this.b.iadd(this.b.imul(hash, 33), word));
  }
}
