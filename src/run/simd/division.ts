/** Exact quotients and remainders. */
import { fromDoubles, narrow, widen } from './conversions.ts';
import type { Node } from './graph.ts';
import { ARITHMETIC } from './operations.ts';
import { ALL_ONES, SIGN_BIT } from './ranges.ts';
import { isPowerOfTwo, type Vectors } from './vectors.ts';

/** Floats hold every integer up to this one. */
const EXACT_INTEGERS = 2 ** 24;
/** Numerators that can take more values are not worth trying one by one. */
const LARGEST_FIELD = 4095;

/** A whole number and a float that, applied in turn, give each rounded quotient of the integers up to `bound`. */
function factorsFor(divisor: number, bound: number): [number, number] | null {
  const { fround } = Math;
  for (let whole = 1; whole * bound <= EXACT_INTEGERS && whole <= LARGEST_FIELD; whole += 2) {
    const rest = fround(1 / (divisor * whole));
    // Only a product that is far closer than one rounding has a chance.
    if (Math.abs(whole * rest * divisor - 1) > 2 ** -27) continue;
    let x = bound;
    while (x > 0 && fround(x * whole * rest) === fround(x / divisor)) x--;
    if (x === 0) return [whole, rest];
  }
  return null;
}

/** a ÷ b, exactly. Division is slow, and that of a bit field by a constant, as in `byte / 255.0`, can do without. */
export function divide(v: Vectors, a: Node, b: Node): Node {
  const divisor = v.floatOf(b) ?? 0;
  const bound = a.operation === ARITHMETIC.fromInt ? a.args[0].bound : ALL_ONES;
  const factors =
    divisor >= 1 && divisor < EXACT_INTEGERS && bound > 0 && bound <= LARGEST_FIELD && factorsFor(divisor, bound);
  return factors ? v.mul(v.mul(a, factors[0]), factors[1]) : v.div(a, b);
}

/** The upper half of each 64-bit product. */
export function highProduct(v: Vectors, a: Node, b: Node, sign: 'i' | 'u'): Node {
  return fromDoubles(v, [v[`${sign}mulLow`](a, b), v[`${sign}mulHigh`](a, b)])[1];
}

/** By Granlund and Montgomery, "Division by Invariant Integers using Multiplication". @param bound Of the dividend. */
function divideByConstant(v: Vectors, a: Node, divisor: number, bound: number): Node {
  const bits = 32 - Math.clz32(divisor - 1);
  if (isPowerOfTwo(divisor)) return v.ushr(a, bits);
  const reciprocal = (shift: number): Node => v.int(Number((1n << BigInt(shift)) / BigInt(divisor) + 1n));
  if (bound <= SIGN_BIT) return v.ushr(highProduct(v, a, reciprocal(31 + bits), 'u'), bits - 1);
  // The reciprocal has 33 bits, and the first adds the dividend.
  const rest = highProduct(v, a, reciprocal(32 + bits), 'u');
  return v.ushr(v.iadd(rest, v.ushr(v.isub(a, rest), 1)), bits - 1);
}

/** Doubles hold a quotient of 32-bit integers closely enough to truncate it. */
export function divideUnsigned(v: Vectors, a: Node, b: Node): Node {
  if (b.word) return divideByConstant(v, a, b.word, a.bound);
  const divisors = widen(v, 'dfromUint', b);
  const quotients = widen(v, 'dfromUint', a).map((dividend, i) => v.ddiv(dividend, divisors[i]));
  return unlessByZero(v, b, narrow(v, 'dtoUint', quotients));
}

export function divideSigned(v: Vectors, a: Node, b: Node): Node {
  if (b.word) {
    const magnitude = divideByConstant(v, v.iabs(a), Math.abs(b.word | 0), SIGN_BIT);
    const isNegative = v.ishr(b.word < SIGN_BIT ? a : v.not(a), 31);
    return v.isub(v.xor(magnitude, isNegative), isNegative);
  }
  const divisors = widen(v, 'dfromInt', b);
  const quotients = widen(v, 'dfromInt', a).map((dividend, i) => v.ddiv(dividend, divisors[i]));
  // The least integer over -1 wraps, where the conversion saturates.
  return unlessByZero(v, b, v.select(v.ieq(b, -1), v.isub(0, a), narrow(v, 'dtoInt', quotients)));
}

function unlessByZero(v: Vectors, divisor: Node, result: Node): Node {
  return divisor.word ? result : v.andNot(result, v.ieq(divisor, 0));
}

export function remainder(v: Vectors, a: Node, b: Node, quotient: typeof divideSigned): Node {
  if (quotient === divideUnsigned && isPowerOfTwo(b.word)) return v.and(a, b.word! - 1);
  return unlessByZero(v, b, v.isub(a, v.imul(quotient(v, a, b), b)));
}

/** The remainder with the sign of the divisor. */
export function modulo(v: Vectors, a: Node, b: Node): Node {
  if (isPowerOfTwo(b.word) && b.word !== SIGN_BIT) return v.and(a, b.word! - 1);
  const rest = remainder(v, a, b, divideSigned);
  return v.iadd(rest, v.and(b, v.andNot(v.ilt(v.xor(rest, b), 0), v.ieq(rest, 0))));
}
