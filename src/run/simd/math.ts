/**
 * Transcendental functions of 32-bit floats, well within the errors that Vulkan allows. The coefficients are minimax
 * fits, lowest power first. Denormal arguments of `log2` and results of `exp2` count as zero.
 */
import { type Node, Rate } from './graph.ts';
import { between, magnitudeOf } from './ranges.ts';
import { ROUNDING_BIAS, type Vectors } from './vectors.ts';

/** (sin x - x) / x³ in x², up to π/2. */
const SINE = [-0.166666596, 0.00833306625, -0.000198096031, 2.60578097e-6];
/**
 * sin(πx) up to x = ½, as ax(x² + b)(x⁴ + cx² + d), whose factors need not wait for each other. Rounded as it is
 * computed, it reaches 1 and never passes it.
 */
const QUICK_SINE = [-0.554803908, -0.978314996, -3.60364819, 5.78802443];
/** 2^x from 0 to 1. */
const EXP2 = [1, 0.693151312, 0.24016445, 0.0557999142, 0.0090170292, 0.00186713047];
/** log2((1 + s) / (1 - s)) / s in s², up to 3 - 2√2. */
const LOG2 = [2.88539043, 0.961587898, 0.595797931];
/** (log2(1 + x) - x) / (x - x²) from 0 to 1. */
const ROUGH_LOG2 = [0.441916996, -0.267179059, 0.148425879, -0.0451485462];

/** The leading bits of π, so few that their product with a count of half turns is exact. */
const PI_HIGH = 3.140625;
const FRACTION_BITS = 23;
const EXPONENT_BIAS = 127;
const ONE_BITS = EXPONENT_BIAS << FRACTION_BITS;
const SQRT_HALF_BITS = 0x3f35_04f3;
const LEAST_NORMAL = 2 ** -126;
const LARGEST_WHOLE_POWER = 256;
const LARGEST = 3.4028234663852886e38;

function polynomial(v: Vectors, x: Node, coefficients: readonly number[]): Node {
  const highest = v.float(coefficients.at(-1)!);
  return coefficients.slice(0, -1).reduceRight((sum, coefficient) => v.add(v.mul(sum, x), coefficient), highest);
}

/** One more operation than `polynomial`, and little more than half the wait. It takes an even count of coefficients. */
function polynomialInPairs(v: Vectors, x: Node, coefficients: readonly number[]): Node {
  const [constant, linear, ...rest] = coefficients;
  const pair = v.add(v.mul(x, linear), constant);
  return rest.length === 0 ? pair : v.add(v.mul(polynomialInPairs(v, x, rest), v.mul(x, x)), pair);
}

/** sin(x - halfTurns × π), negated where the lowest bit of `parity` is set. */
function reducedSine(v: Vectors, x: Node, halfTurns: Node, parity: Node): Node {
  const reduced = v.sub(v.sub(x, v.mul(halfTurns, PI_HIGH)), v.mul(halfTurns, Math.PI - PI_HIGH));
  const rest = v.xor(reduced, v.shl(parity, 31));
  const square = v.mul(rest, rest);
  const sine = v.add(rest, v.mul(v.mul(rest, square), polynomial(v, square, SINE)));
  // Beyond 2^22 half turns the rest is not small, but the result must still be a possible one.
  return v.max(v.min(sine, 1), -1);
}

/** @param part At most a quarter turn. @param parts How many make half a turn. */
function quickSine(v: Vectors, part: Node, parts: number, x: Node): Node {
  const [a, b, c, d] = [-7, 2, 2, 4].map((power, i) => QUICK_SINE[i] * parts ** power);
  const square = v.mul(part, part);
  const sine = v.mul(v.mul(v.mul(part, a), v.add(square, b)), v.add(v.mul(v.add(square, c), square), d));
  sine.range = between(-1, 1, x.range.mayBeNaN || magnitudeOf(x.range) === Infinity);
  return sine;
}

/**
 * A quick sine rounds the angle once more, to a count of turns, as GPUs do. A uniform one costs nothing, so it is
 * always precise.
 */
export function sin(v: Vectors, x: Node, isPrecise: boolean): Node {
  const halfTurns = v.mul(x, 1 / Math.PI);
  if (isPrecise || x.rate !== Rate.Varying) {
    const biased = v.add(halfTurns, ROUNDING_BIAS);
    return reducedSine(v, x, v.sub(biased, ROUNDING_BIAS), biased);
  }
  const whole = v.nearest(halfTurns);
  return quickSine(v, v.xor(v.sub(halfTurns, whole), v.shl(v.add(halfTurns, ROUNDING_BIAS), 31)), 1, x);
}

export function cos(v: Vectors, x: Node, isPrecise: boolean): Node {
  if (isPrecise || x.rate !== Rate.Varying) {
    const below = v.floor(v.mul(x, 1 / Math.PI));
    return reducedSine(v, x, v.add(below, 0.5), v.add(below, ROUNDING_BIAS + 1));
  }
  const turns = v.mul(x, 0.5 / Math.PI);
  return quickSine(v, v.sub(0.25, v.abs(v.sub(turns, v.nearest(turns)))), 0.5, x);
}

/** From -127, which gives 0, to 128, which gives infinity. */
function boundedExp2(v: Vectors, x: Node): Node {
  const whole = v.floor(x);
  const scale = v.shl(v.add(whole, ROUNDING_BIAS + EXPONENT_BIAS), FRACTION_BITS);
  return v.mul(polynomialInPairs(v, v.sub(x, whole), EXP2), scale);
}

export function exp2(v: Vectors, x: Node): Node {
  return boundedExp2(v, v.min(v.max(x, -EXPONENT_BIAS), EXPONENT_BIAS + 1));
}

/** Of a normal positive number. Zero gives -127, and infinity 128. */
function ordinaryLog2(v: Vectors, x: Node): Node {
  const exponent = v.ishr(v.isub(x, SQRT_HALF_BITS), FRACTION_BITS);
  const significand = v.isub(x, v.shl(exponent, FRACTION_BITS));
  const s = v.div(v.sub(significand, 1), v.add(significand, 1));
  return v.add(v.fromInt(exponent), v.mul(s, polynomial(v, v.mul(s, s), LOG2)));
}

/** `result`, unless `x` is infinite or NaN: then that. The difference is below any logarithm or power of the rest. */
function unlessUnbounded(v: Vectors, x: Node, result: Node): Node {
  return x.range.mayBeNaN || x.range.high > LARGEST ? v.max(v.sub(x, LARGEST), result) : result;
}

export function log2(v: Vectors, x: Node): Node {
  const withInfinity = unlessUnbounded(v, x, ordinaryLog2(v, x));
  const withZero = v.sub(withInfinity, v.and(v.flt(x, LEAST_NORMAL), v.float(Infinity)));
  return v.or(withZero, v.flt(x, 0));
}

/** To within 0.00002, and exact at powers of two: enough for a level of detail. `x` has no sign, and 0 gives -127. */
export function roughLog2(v: Vectors, x: Node): Node {
  // The bits of a float, read as an integer, run straight from each power of two to the next.
  const straight = v.mul(v.fromInt(v.isub(x, ONE_BITS)), 2 ** -FRACTION_BITS);
  const fraction = v.sub(straight, v.floor(straight));
  const bulge = v.mul(v.sub(fraction, v.mul(fraction, fraction)), polynomial(v, fraction, ROUGH_LOG2));
  return v.add(straight, bulge);
}

function wholePower(v: Vectors, x: Node, exponent: number): Node {
  if (exponent === 1) return x;
  const root = wholePower(v, x, exponent >> 1);
  return exponent & 1 ? v.mul(v.mul(root, root), x) : v.mul(root, root);
}

export function pow(v: Vectors, x: Node, y: Node): Node {
  const known = v.floatOf(y) ?? 0;
  if (known === 0.5) return v.sqrt(x);
  if (Number.isInteger(known) && known > 0 && known <= LARGEST_WHOLE_POWER) {
    return v.or(wholePower(v, x, known), v.flt(x, 0));
  }
  // With an exponent such as that of a gamma curve, the power can neither overflow nor vanish.
  if (known > 0 && known < 1) {
    const power = boundedExp2(v, v.mul(ordinaryLog2(v, x), y));
    return v.or(v.andNot(unlessUnbounded(v, x, power), v.flt(x, LEAST_NORMAL)), v.flt(x, 0));
  }
  // With a greater one, the logarithms that zero and infinity get are far enough out.
  if (known > 1) return v.or(exp2(v, v.mul(ordinaryLog2(v, v.abs(x)), y)), v.not(v.fle(0, x)));
  const product = v.mul(log2(v, x), y);
  return exp2(v, known ? product : v.and(product, v.fne(y, 0)));
}
