/** What the way in which a node was made tells about its value, and the cheaper code that this allows. */
import type { Node } from './graph.ts';
import { ARITHMETIC } from './operations.ts';
import { ALL_ONES, type Vectors } from './vectors.ts';

/** Floats hold every integer up to this one. */
const EXACT_INTEGERS = 2 ** 24;
/** Numerators that can take more values are not worth trying one by one. */
const LARGEST_FIELD = 4095;

export function isNeverNaN(v: Vectors, value: Node): boolean {
  let x = value;
  while (x.operation === ARITHMETIC.min || x.operation === ARITHMETIC.max) [x] = x.args;
  if (x.word !== undefined) return !Number.isNaN(v.floatOf(x));
  return x.operation === ARITHMETIC.fromInt || x.operation === ARITHMETIC.fromUint;
}

/** No lane, read as an unsigned integer, is greater. */
export function boundOf({ operation, args, imm, word }: Node): number {
  if (operation === ARITHMETIC.ushr) return ALL_ONES >>> (imm[0] ?? 0);
  if (operation === ARITHMETIC.and) return Math.min(...args.map((arg) => arg.word ?? ALL_ONES));
  return word ?? ALL_ONES;
}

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
  const bound = a.operation === ARITHMETIC.fromInt ? boundOf(a.args[0]) : ALL_ONES;
  const factors =
    divisor >= 1 && divisor < EXACT_INTEGERS && bound > 0 && bound <= LARGEST_FIELD && factorsFor(divisor, bound);
  return factors ? v.mul(v.mul(a, factors[0]), factors[1]) : v.div(a, b);
}
