/** The code of each ALU operation that has some, for one channel. */
import { Flag } from '../../ir/instr.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { fromDoubles, lowWords, toDoubles } from './conversions.ts';
import { divide, divideSigned, divideUnsigned, highProduct, modulo, remainder } from './division.ts';
import { type Node, Rate } from './graph.ts';
import * as math from './math.ts';
import { ARITHMETIC } from './operations.ts';
import { SIGN_BIT, union } from './ranges.ts';
import type { Words } from './translator.ts';
import { LANES, type Vectors } from './vectors.ts';

type Name = keyof typeof ARITHMETIC;

/** For sources of 32 bits. A bool is a mask. */
type Recipe = (v: Vectors, sources: Words, flags: Flag) => Node;

const direct =
  (name: Name): Recipe =>
  (v, sources) =>
    v.apply(ARITHMETIC[name], sources);

/**
 * The least or greatest of some values, among which a NaN gives way to any other. It is kept in two parts, so that a
 * chain of minima, as in a distance field, costs two operations a link.
 */
interface Extreme {
  /** Infinite if all are NaN. */
  readonly ordinary: Node;
  /** NaN if all are; null if that cannot be. */
  readonly witness: Node | null;
}

/** Null for a value that may be NaN and is no such chain. */
function extremeOf(name: 'min' | 'max', x: Node): Extreme | null {
  const [ordinary, unordered] = x.args;
  if (x.operation === ARITHMETIC.orNaN && ordinary.operation === ARITHMETIC[name]) {
    return { ordinary, witness: unordered.args[0] };
  }
  return x.range.mayBeNaN ? null : { ordinary: x, witness: null };
}

/** Without their signs, floats are in the order of their bits, and NaNs come last. */
function ofMagnitudes(v: Vectors, name: 'min' | 'max', [a, b]: Words): Node {
  const chosen = name === 'min' ? v.imin(a, b) : v.imin(v.max(a, b), v.max(b, a));
  chosen.range = union(a.range, b.range);
  chosen.bound = Math.max(a.bound, b.bound);
  return chosen;
}

function ignoringNaN(v: Vectors, name: 'min' | 'max', sources: Words): Node {
  if (sources.every(({ bound, range }) => bound < SIGN_BIT && range.mayBeNaN)) return ofMagnitudes(v, name, sources);
  // The first operand must not be NaN. Failing that, it is best a uniform one, whose share is computed once.
  const [one, other] = sources;
  const isReversed = extremeOf(name, one) === null && (extremeOf(name, other) !== null || other.rate < one.rate);
  const [a, b] = isReversed ? [other, one] : sources;
  const first = extremeOf(name, a) ?? { ordinary: v[name](name === 'min' ? Infinity : -Infinity, a), witness: a };
  const second = extremeOf(name, b) ?? { ordinary: b, witness: b };
  const ordinary = v[name](first.ordinary, second.ordinary);
  if (first.witness === null || second.witness === null) return ordinary;
  // Only NaNs have all the bits of the exponent and the first of the fraction in common.
  const witness = v.and(first.witness, second.witness);
  return v.orNaN(ordinary, v.fne(witness, witness));
}

/** Zeros of different signs are told apart only for an exact instruction. */
const extreme =
  (name: 'min' | 'max'): Recipe =>
  (v, sources, flags) => {
    const chosen = ignoringNaN(v, name, sources);
    if (!(flags & (Flag.Exact | Flag.NanAware)) || sources.some((source) => v.floatOf(source))) return chosen;
    const [a, b] = sources;
    return v.select(v.feq(a, b), name === 'min' ? v.or(a, b) : v.and(a, b), chosen);
  };

/** WebAssembly shifts all lanes alike, so counts that differ take a shift each. */
const shift =
  (name: 'shl' | 'ishr' | 'ushr'): Recipe =>
  (v, [x, count]) => {
    if (count.rate !== Rate.Varying) return v[name](x, count);
    if (name === 'shl') return v.imul(x, v.toUint(v.shl(v.iadd(v.and(count, 31), 127), 23)));
    const [a, b, c, d] = LANES.map((lane) => v[name](x, v.broadcast(count, lane)));
    return v.shuffle(v.shuffle(a, b, [0, 5, 2, 7]), v.shuffle(c, d, [0, 1, 2, 7]), [0, 1, 6, 7]);
  };

function highestBit(v: Vectors, x: Node): Node {
  // Without the bits that follow a set one, the conversion cannot round up to the next power of two.
  const half = v.ushr(v.andNot(x, v.ushr(x, 1)), 1);
  const ofHalf = v.isub(v.ushr(v.fromInt(half), 23), 126);
  return v.imax(ofHalf, v.ieq(x, 0));
}

export const RECIPES = new Map<Opcode, Recipe>([
  [Op.fneg, (v, [x]) => v.neg(x)],
  [Op.fabs, (v, [x]) => v.abs(x)],
  [Op.fsat, (v, [x]) => v.clamp(x, 0, 1)],
  [Op.fsign, (v, [x]) => v.and(v.feq(x, x), v.or(v.and(x, SIGN_BIT), v.and(v.fne(x, 0), v.float(1))))],
  [Op.ffloor, direct('floor')],
  [Op.fceil, direct('ceil')],
  [Op.ftrunc, direct('trunc')],
  [Op.fround_even, direct('nearest')],
  [Op.ffract, (v, [x]) => v.sub(x, v.floor(x))],
  [Op.frcp, (v, [x]) => v.div(1, x)],
  [Op.fsqrt, direct('sqrt')],
  [Op.frsq, (v, [x]) => v.div(1, v.sqrt(x))],
  [Op.fexp2, (v, [x]) => math.exp2(v, x)],
  [Op.flog2, (v, [x]) => math.log2(v, x)],
  [Op.fsin, (v, [x], flags) => math.sin(v, x, (flags & Flag.Exact) !== 0)],
  [Op.fcos, (v, [x], flags) => math.cos(v, x, (flags & Flag.Exact) !== 0)],
  [Op.fpow, (v, [x, y]) => math.pow(v, x, y)],
  [Op.fadd, direct('add')],
  [Op.fsub, direct('sub')],
  [Op.fmul, direct('mul')],
  [Op.fdiv, (v, [a, b]) => divide(v, a, b)],
  [Op.fmin, extreme('min')],
  [Op.fmax, extreme('max')],
  [Op.flt, direct('flt')],
  [Op.fge, (v, [a, b]) => v.fle(b, a)],
  [Op.feq, direct('feq')],
  [Op.fneu, direct('fne')],

  [Op.ineg, (v, [x]) => v.isub(0, x)],
  [Op.iabs, direct('iabs')],
  [Op.iadd, direct('iadd')],
  [Op.isub, direct('isub')],
  [Op.imul, direct('imul')],
  [Op.idiv, (v, [a, b]) => divideSigned(v, a, b)],
  [Op.udiv, (v, [a, b]) => divideUnsigned(v, a, b)],
  [Op.irem, (v, [a, b]) => remainder(v, a, b, divideSigned)],
  [Op.imod, (v, [a, b]) => modulo(v, a, b)],
  [Op.umod, (v, [a, b]) => remainder(v, a, b, divideUnsigned)],
  [Op.imin, direct('imin')],
  [Op.imax, direct('imax')],
  [Op.umin, direct('umin')],
  [Op.umax, direct('umax')],
  [Op.imul_high, (v, [a, b]) => highProduct(v, a, b, 'i')],
  [Op.umul_high, (v, [a, b]) => highProduct(v, a, b, 'u')],
  [Op.inot, direct('not')],
  [Op.iand, direct('and')],
  [Op.ior, direct('or')],
  [Op.ixor, direct('xor')],
  [Op.ieq, direct('ieq')],
  [Op.ine, (v, [a, b]) => v.not(v.ieq(a, b))],
  [Op.ilt, direct('ilt')],
  [Op.ige, (v, [a, b]) => v.not(v.ilt(a, b))],
  [Op.ult, (v, [a, b]) => v.not(v.uge(a, b))],
  [Op.uge, direct('uge')],
  [Op.ishl, shift('shl')],
  [Op.ishr, shift('ishr')],
  [Op.ushr, shift('ushr')],
  [Op.bit_count, (v, [x]) => v.addHalfPairs(v.addBytePairs(v.countByteBits(x)))],
  [Op.ufind_msb, (v, [x]) => highestBit(v, x)],
]);

/** Those of `RECIPES` that are also right for 1-bit bools. */
export const LOGIC: readonly Opcode[] = [Op.inot, Op.iand, Op.ior, Op.ixor, Op.ieq, Op.ine];

type DoubleRecipe = (v: Vectors, sources: readonly Words[]) => Words;

function onDoubles(v: Vectors, name: Name, sources: readonly Words[]): Node[] {
  const doubles = sources.map((source) => toDoubles(v, source));
  return [0, 1].map((half) => v[name](doubles[0][half], ...doubles.slice(1).map((source) => source[half])));
}

const directDouble =
  (name: Name): DoubleRecipe =>
  (v, sources) =>
    fromDoubles(v, onDoubles(v, name, sources));

const compareDoubles = (v: Vectors, name: Name, a: Words, b: Words): Node => lowWords(v, onDoubles(v, name, [a, b]));
const doubleOne = (v: Vectors): Words => [v.zero, v.int(0x3ff0_0000)];

const doubleExtreme =
  (isMin: boolean): DoubleRecipe =>
  (v, [a, b]) => {
    const isBetter = isMin ? compareDoubles(v, 'dlt', b, a) : compareDoubles(v, 'dlt', a, b);
    const takesSecond = v.or(isBetter, compareDoubles(v, 'dne', a, a));
    const areEqual = compareDoubles(v, 'deq', a, b);
    return a.map((word, i) =>
      v.select(areEqual, v[isMin ? 'or' : 'and'](word, b[i]), v.select(takesSecond, b[i], word)),
    );
  };

export const DOUBLE_RECIPES = new Map<Opcode, DoubleRecipe>([
  [Op.fneg, (v, [[low, high]]) => [low, v.neg(high)]],
  [Op.fabs, (v, [[low, high]]) => [low, v.abs(high)]],
  [Op.ffloor, directDouble('dfloor')],
  [Op.fceil, directDouble('dceil')],
  [Op.ftrunc, directDouble('dtrunc')],
  [Op.fround_even, directDouble('dnearest')],
  [Op.fsqrt, directDouble('dsqrt')],
  [Op.frcp, (v, [x]) => directDouble('ddiv')(v, [doubleOne(v), x])],
  [Op.frsq, (v, [x]) => directDouble('ddiv')(v, [doubleOne(v), directDouble('dsqrt')(v, [x])])],
  [Op.fadd, directDouble('dadd')],
  [Op.fsub, directDouble('dsub')],
  [Op.fmul, directDouble('dmul')],
  [Op.fdiv, directDouble('ddiv')],
  [Op.fmin, doubleExtreme(true)],
  [Op.fmax, doubleExtreme(false)],
  [Op.flt, (v, [a, b]) => [compareDoubles(v, 'dlt', a, b)]],
  [Op.fge, (v, [a, b]) => [compareDoubles(v, 'dle', b, a)]],
  [Op.feq, (v, [a, b]) => [compareDoubles(v, 'deq', a, b)]],
  [Op.fneu, (v, [a, b]) => [compareDoubles(v, 'dne', a, b)]],
]);
