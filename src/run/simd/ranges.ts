/**
 * What is known of a node's value. Bounds let code leave out what it does for NaNs, infinities and huge numbers, and
 * strides let it load four lanes at once.
 *
 * Rounding keeps the order of numbers, so the rounded result of the bounds is a bound of the rounded result.
 */
import type { FloatRange } from '../../analysis/ranges.ts';
import type { Node } from './graph.ts';
import { ARITHMETIC, type Operation } from './operations.ts';

export const ALL_ONES = 0xffff_ffff;
export const SIGN_BIT = 0x8000_0000;

export function between(low: number, high: number, mayBeNaN: boolean): FloatRange {
  const isKnown = low <= high;
  return isKnown ? { low: Math.fround(low), high: Math.fround(high), mayBeNaN } : ANY_FLOAT;
}

export const ANY_FLOAT: FloatRange = { low: -Infinity, high: Infinity, mayBeNaN: true };

export const magnitudeOf = ({ low, high }: FloatRange): number => Math.max(-low, high);
const isBounded = (range: FloatRange): boolean => magnitudeOf(range) < Infinity;
const hasZero = ({ low, high }: FloatRange): boolean => low <= 0 && high >= 0;
const negated = ({ low, high, mayBeNaN }: FloatRange): FloatRange => between(-high, -low, mayBeNaN);

function absolute(range: FloatRange): FloatRange {
  return between(Math.max(range.low, -range.high, 0), magnitudeOf(range), range.mayBeNaN);
}

function sum(a: FloatRange, b: FloatRange): FloatRange {
  if (a === ANY_FLOAT || b === ANY_FLOAT) return ANY_FLOAT;
  const mayCancelInfinities = Number.isNaN(a.low + b.high) || Number.isNaN(a.high + b.low);
  return between(a.low + b.low, a.high + b.high, a.mayBeNaN || b.mayBeNaN || mayCancelInfinities);
}

function atCorners(
  combine: (a: number, b: number) => number,
  a: FloatRange,
  b: FloatRange,
  makesNaN: boolean,
): FloatRange {
  // Next to a corner that is NaN lie zeros, and infinities that another corner has too.
  const at = (x: number, y: number): number => combine(x, y) || 0;
  const corners = [at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high)];
  return between(Math.min(...corners), Math.max(...corners), a.mayBeNaN || b.mayBeNaN || makesNaN);
}

function product(a: Node, b: Node): FloatRange {
  const [first, second] = a === b ? [absolute(a.range), absolute(a.range)] : [a.range, b.range];
  if (first === ANY_FLOAT || second === ANY_FLOAT) return ANY_FLOAT;
  const makesNaN = a !== b && ((hasZero(first) && !isBounded(second)) || (hasZero(second) && !isBounded(first)));
  return atCorners((x, y) => x * y, first, second, makesNaN);
}

function quotient({ range: a }: Node, { range: b }: Node): FloatRange {
  return hasZero(b) ? ANY_FLOAT : atCorners((x, y) => x / y, a, b, !isBounded(a) && !isBounded(b));
}

/** It is the first operand if either is NaN. */
const extreme =
  (choose: (a: number, b: number) => number) =>
  ({ range: a }: Node, { range: b }: Node): FloatRange => {
    const chosen = between(choose(a.low, b.low), choose(a.high, b.high), a.mayBeNaN);
    return b.mayBeNaN ? union(chosen, a) : chosen;
  };

export function union(a: FloatRange, b: FloatRange): FloatRange {
  return between(Math.min(a.low, b.low), Math.max(a.high, b.high), a.mayBeNaN || b.mayBeNaN);
}

function difference(a: Node, b: Node): FloatRange {
  const isFraction = b.operation === ARITHMETIC.floor && b.args[0] === a;
  return isFraction ? between(0, 1, a.range.mayBeNaN || !isBounded(a.range)) : sum(a.range, negated(b.range));
}

const rounded = ({ range }: Node): FloatRange => between(Math.floor(range.low), Math.ceil(range.high), range.mayBeNaN);

function root({ range: { low, high, mayBeNaN } }: Node): FloatRange {
  return between(Math.sqrt(Math.max(low, 0)), Math.sqrt(high), mayBeNaN || low < 0);
}

function ofInteger({ bound }: Node): FloatRange {
  return bound < SIGN_BIT ? between(0, bound, false) : between(-SIGN_BIT, SIGN_BIT, false);
}

const RULES = new Map<Operation, (a: Node, b: Node) => FloatRange>([
  [ARITHMETIC.add, (a, b) => sum(a.range, b.range)],
  [ARITHMETIC.sub, difference],
  [ARITHMETIC.mul, product],
  [ARITHMETIC.div, quotient],
  [ARITHMETIC.sqrt, root],
  [ARITHMETIC.min, extreme(Math.min)],
  [ARITHMETIC.max, extreme(Math.max)],
  [ARITHMETIC.floor, rounded],
  [ARITHMETIC.ceil, rounded],
  [ARITHMETIC.trunc, rounded],
  [ARITHMETIC.nearest, rounded],
  [ARITHMETIC.fromInt, ofInteger],
  [ARITHMETIC.fromUint, ({ bound }) => between(0, bound, false)],
  [ARITHMETIC.orNaN, ({ range }) => between(range.low, range.high, true)],
  [ARITHMETIC.andNot, (a, b) => (b.word === SIGN_BIT ? absolute(a.range) : ANY_FLOAT)],
  [ARITHMETIC.xor, (a, b) => (b.word === SIGN_BIT ? negated(a.range) : ANY_FLOAT)],
  // Each lane comes whole from one of the two.
  [ARITHMETIC.bitselect, (a, b) => union(a.range, b.range)],
]);

/** Of a node that is read as floats, by those of its operands. */
export function rangeOf({ operation, args }: Node): FloatRange {
  return RULES.get(operation)?.(args[0], args[1]) ?? ANY_FLOAT;
}

/** A larger stride would lose its low bits in a product. */
const small = (stride: number): number => (Math.abs(stride) <= 0xffff ? stride : Number.NaN);

export function strideOf({ operation, args, imm }: Node): number {
  const [a, b] = [args[0].stride, args[1]?.stride];
  if (operation === ARITHMETIC.iadd) return small(a + b);
  if (operation === ARITHMETIC.isub) return small(a - b);
  if (operation === ARITHMETIC.shl && args.length === 1) return small(a * 2 ** (imm[0] & 31));
  if (operation !== ARITHMETIC.imul) return Number.NaN;
  if (a === 0 && b === 0) return 0;
  return small(args[0].word === undefined ? a * (args[1].word ?? Number.NaN) : args[0].word * b);
}

/** Of a node that is read as unsigned integers. */
export function boundOf({ operation, args: [a, b], imm }: Node): number {
  if (operation === ARITHMETIC.ushr) return a.bound >>> (imm[0] ?? 0);
  if (operation === ARITHMETIC.and) return Math.min(a.bound, b.bound);
  if (operation === ARITHMETIC.andNot) return Math.min(a.bound, ~(b.word ?? 0) >>> 0);
  return operation === ARITHMETIC.or ? Math.min(a.bound + b.bound, ALL_ONES) : ALL_ONES;
}
