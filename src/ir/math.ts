/**
 * Transcendental functions from + − × ÷ and √ alone. `Math.sin` and its kin differ between JavaScript engines, and
 * folding must give the same bytes everywhere. The series are summed in doubles, far beyond what 32 bits need.
 */
import { decodeFloat, encodeFloat } from './bits.ts';

/** x × 2^exponent, in steps that do not overflow early. */
export function ldexp(x: number, exponent: number): number {
  const power = (n: number): number => decodeFloat(BigInt(n + 1023) << 52n, 64);
  const clamped = Math.max(-3000, Math.min(3000, exponent));
  const third = Math.trunc(clamped / 3);
  return x * power(third) * power(third) * power(clamped - 2 * third);
}

/** The e for which |x| ÷ 2^e lies in [0.5, 1); 0 for zero, infinity and NaN. */
export function exponentOf(x: number): number {
  if (x === 0 || !Number.isFinite(x)) return 0;
  const biased = Number((encodeFloat(x, 64) as bigint) >> 52n) & 0x7ff;
  return biased === 0 ? exponentOf(ldexp(x, 64)) - 64 : biased - 1022;
}

export function roundEven(x: number): number {
  const up = Math.round(x);
  return up - x === 0.5 && up % 2 !== 0 ? up - 1 : up;
}

/** The sum of x^(first + 2k) × sign^k ÷ (first + 2k)!: sin, cos, sinh and cosh. */
function factorialSeries(x: number, first: 0 | 1, sign: 1 | -1): number {
  let sum = 1;
  for (let n = 22 + first; n > 1; n -= 2) sum = 1 + (sum * sign * x * x) / (n * (n - 1));
  return first ? x * sum : sum;
}

/** The sum of x^(2k + 1) × sign^k ÷ (2k + 1), for |x| below 0.21: atan and atanh. */
function oddSeries(x: number, sign: 1 | -1): number {
  let sum = 0;
  for (let n = 25; n > 0; n -= 2) sum = 1 / n + sum * sign * x * x;
  return x * sum;
}

/** sin(x + quarters × π/2). */
function shiftedSin(x: number, quarters: number): number {
  if (!Number.isFinite(x)) return Number.NaN;
  const bounded = Math.abs(x) > 1e9 ? x % (2 * Math.PI) : x;
  const turns = roundEven(bounded / (Math.PI / 2));
  // π/2 in two parts, the first short enough that its product with `turns` is exact.
  const high = Math.fround(Math.PI / 2);
  const rest = turns === 0 ? x : bounded - turns * high - turns * (Math.PI / 2 - high + 6.123233995736766e-17);
  const quadrant = (turns + quarters) & 3;
  const value = factorialSeries(rest, quadrant & 1 ? 0 : 1, -1);
  return quadrant & 2 ? -value : value;
}

export const sin = (x: number): number => shiftedSin(x, 0);
export const cos = (x: number): number => shiftedSin(x, 1);
export const tan = (x: number): number => sin(x) / cos(x);

export function exp2(x: number): number {
  if (!(Math.abs(x) < 2000)) return x < 0 ? 0 : x * Infinity;
  const whole = Math.round(x);
  const rest = (x - whole) * Math.LN2;
  return ldexp(factorialSeries(rest, 0, 1) + factorialSeries(rest, 1, 1), whole);
}

export function log2(x: number): number {
  if (!(x > 0 && x < Infinity)) return x === 0 ? -Infinity : x < 0 ? Number.NaN : x;
  const exponent = exponentOf(x * Math.SQRT1_2);
  const significand = ldexp(x, -exponent);
  return exponent + 2 * Math.LOG2E * oddSeries((significand - 1) / (significand + 1), 1);
}

export const exp = (x: number): number => exp2(x * Math.LOG2E);
export const log = (x: number): number => log2(x) * Math.LN2;

/** As GPUs have it: NaN for a negative base. Anything to the power 0 is 1. */
export const pow = (x: number, y: number): number => (y === 0 ? 1 : exp2(y * log2(x)));

export function atan(x: number): number {
  if (Math.abs(x) > 1) return (Math.sign(x) * Math.PI) / 2 - atan(1 / x);
  const halve = (t: number): number => t / (1 + Math.sqrt(1 + t * t));
  return 4 * oddSeries(halve(halve(x)), -1);
}

export function atan2(y: number, x: number): number {
  const angle = y === 0 && !Number.isNaN(x) ? y : atan(y / Math.abs(x));
  if (!(x < 0)) return angle;
  return (y < 0 || Object.is(y, -0) ? -Math.PI : Math.PI) - angle;
}

export const asin = (x: number): number => atan2(x, Math.sqrt((1 - x) * (1 + x)));
export const acos = (x: number): number => atan2(Math.sqrt((1 - x) * (1 + x)), x);
export const sinh = (x: number): number => (Math.abs(x) < 1 ? factorialSeries(x, 1, 1) : (exp(x) - exp(-x)) / 2);
export const cosh = (x: number): number => (exp(x) + exp(-x)) / 2;
export const tanh = (x: number): number => (Math.abs(x) > 30 ? Math.sign(x) : sinh(x) / cosh(x));
export const atanh = (x: number): number => (Math.abs(x) < 0.2 ? oddSeries(x, 1) : log((1 + x) / (1 - x)) / 2);
export const acosh = (x: number): number => (x < 1 ? Number.NaN : log(x + Math.sqrt(x * x - 1)));

export function asinh(x: number): number {
  const root = Math.sqrt(x * x + 1);
  return Math.abs(x) < 1 ? atanh(x / root) : Math.sign(x) * log(Math.abs(x) + root);
}
