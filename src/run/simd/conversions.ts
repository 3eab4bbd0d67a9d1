/** Conversions between the sizes and kinds of scalars. */
import type { Node } from './graph.ts';
import { ARITHMETIC, SHUFFLE } from './operations.ts';
import { magnitudeOf, SIGN_BIT } from './ranges.ts';
import { truncate, type Words } from './translator.ts';
import type { Vectors } from './vectors.ts';

/** Four doubles: those of the first two lanes, and those of the last two. */
export type Doubles = readonly Node[];

const HALF_INFINITY = 0x7c00;
const HALF_NAN = 0x7e00;
/** How many more fraction bits a float has than a half, and how much greater its exponent's bias is. */
const EXTRA_BITS = 13;
const EXTRA_BIAS = 112;

function halfToFloat(v: Vectors, half: Node): Node {
  const magnitude = v.mul(v.shl(v.and(half, 0x7fff), EXTRA_BITS), 2 ** EXTRA_BIAS);
  const special = v.and(v.fle(65536, magnitude), v.float(Infinity));
  return v.or(v.or(magnitude, special), v.and(v.shl(half, 16), SIGN_BIT));
}

export function floatToHalf(v: Vectors, x: Node): Node {
  const magnitude = v.abs(x);
  const rebiased = v.iadd(magnitude, (1 << (EXTRA_BITS - 1)) - 1 - (EXTRA_BIAS << 23));
  const toEven = v.iadd(rebiased, v.and(v.ushr(magnitude, EXTRA_BITS), 1));
  const normal = v.umin(v.ushr(toEven, EXTRA_BITS), HALF_INFINITY);
  // The last bit of 0.5 is worth as much as that of a denormal half.
  const denormal = v.isub(v.add(magnitude, 0.5), v.float(0.5));
  const signed = v.or(v.select(v.flt(magnitude, 2 ** -14), denormal, normal), v.ushr(v.and(x, SIGN_BIT), 16));
  return v.select(v.fne(x, x), v.int(HALF_NAN), signed);
}

export function signExtend(v: Vectors, word: Node, bits: number): Node {
  return bits === 1 || bits >= 32 ? word : v.ishr(v.shl(word, 32 - bits), 32 - bits);
}

export function toDoubles(v: Vectors, [low, high]: Words): Doubles {
  const areSplit =
    low.operation === SHUFFLE && low.args[0] !== low.args[1] && low.args.every((arg, i) => arg === high.args[i]);
  if (areSplit && low === lowWords(v, low.args) && high === fromDoubles(v, low.args)[1]) return low.args;
  return [v.shuffle(low, high, [0, 4, 1, 5]), v.shuffle(low, high, [2, 6, 3, 7])];
}

export function lowWords(v: Vectors, [first, last]: Doubles): Node {
  return v.shuffle(first, last, [0, 2, 4, 6]);
}

export function fromDoubles(v: Vectors, doubles: Doubles): Words {
  return [lowWords(v, doubles), v.shuffle(doubles[0], doubles[1], [1, 3, 5, 7])];
}

export function widen(v: Vectors, convert: 'dfromFloat' | 'dfromInt' | 'dfromUint', word: Node): Doubles {
  return [v[convert](word), v[convert](v.swizzle(word, [2, 3, 2, 3]))];
}

export function narrow(v: Vectors, convert: 'dtoFloat' | 'dtoInt' | 'dtoUint', [first, last]: Doubles): Node {
  return v.shuffle(v[convert](first), v[convert](last), [0, 1, 4, 5]);
}

/** A 32-bit float from one of 16 or 32 bits. */
export function toFloat(v: Vectors, word: Node, bits: number): Node {
  return bits === 16 ? halfToFloat(v, word) : word;
}

export function fromFloat(v: Vectors, x: Node, bits: number): Words {
  return bits === 64 ? fromDoubles(v, widen(v, 'dfromFloat', x)) : [bits === 16 ? floatToHalf(v, x) : x];
}

/** Yields null where it has no code for the two sizes. */
export type Conversion = (v: Vectors, source: Words, from: number, to: number) => Words | null;

export const floatToFloat: Conversion = (v, source, from, to) => {
  if (from === to) return source;
  if (from < 64) return fromFloat(v, toFloat(v, source[0], from), to);
  return to === 32 ? [narrow(v, 'dtoFloat', toDoubles(v, source))] : null;
};

/** The instructions that saturate are slow, and a small number needs none. */
function toInteger(v: Vectors, x: Node, signed: boolean): Node {
  const { range, operation } = x;
  if (range.mayBeNaN || (!signed && range.low <= -1)) return signed ? v.toInt(x) : v.toUint(x);
  if (magnitudeOf(range) < 2 ** 22) return v.roundToInt(operation === ARITHMETIC.floor ? x : v.trunc(x));
  return signed || range.high < SIGN_BIT ? v.toInt(x) : v.toUint(x);
}

export const floatToInteger =
  (signed: boolean): Conversion =>
  (v, source, from, to) => {
    if (to === 64) return null;
    const whole =
      from === 64
        ? narrow(v, signed ? 'dtoInt' : 'dtoUint', toDoubles(v, source))
        : toInteger(v, toFloat(v, source[0], from), signed);
    if (to === 32) return [whole];
    const limit = 1 << (to - 1);
    return [signed ? truncate(v, v.imax(v.imin(whole, limit - 1), -limit), to) : v.umin(whole, 2 * limit - 1)];
  };

export const integerToFloat =
  (signed: boolean): Conversion =>
  (v, [word], from, to) => {
    if (from === 64 || from === 1) return null;
    const whole = signed ? signExtend(v, word, from) : word;
    const fitsSigned = signed || from < 32 || word.bound < SIGN_BIT;
    if (to === 64) return fromDoubles(v, widen(v, fitsSigned ? 'dfromInt' : 'dfromUint', whole));
    // What a float cannot hold exactly is too large for a half, so nothing is rounded twice.
    return fromFloat(v, fitsSigned ? v.fromInt(whole) : v.fromUint(whole), to);
  };

export const integerToInteger =
  (signed: boolean): Conversion =>
  (v, source, from, to) => {
    if (from === to) return source;
    if (to === 1) return [v.ishr(v.shl(source[0], 31), 31)];
    const word = signed ? signExtend(v, source[0], from) : from === 1 ? v.and(source[0], 1) : source[0];
    return to === 64 ? [word, signed ? v.ishr(word, 31) : v.zero] : [truncate(v, word, to)];
  };
