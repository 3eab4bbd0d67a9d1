/** Scalars as bit patterns, and the numbers that they stand for. */
import type { Type } from './types.ts';

/** The bits of one scalar, unsigned: a bigint at 64 bits and a number below. True is all ones. */
export type Bits = number | bigint;

/** A known value: a constant instruction, or the result of an evaluation. */
export interface Datum {
  readonly type: Type;
  /** One entry a component, column after column. */
  readonly constant: readonly Bits[];
}

/**
 * The same number, as a small integer if it is one. V8 boxes a field in all objects of a class once it has held a
 * number that came from a list of floats, or from `Number`, even a whole one.
 */
export function unboxed(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}

const view = new DataView(new ArrayBuffer(8));

/** Every finite half float is a whole number of these: eleven bits, shifted left by one less than its exponent. */
const SMALLEST_HALF = 1 / 0x100_0000;
const HALF_INFINITY = 0x7c00;
const HALF_SIGN = 0x8000;
/** From here on doubles have no fraction, so adding it rounds to nearest even. */
const WHOLE_NUMBERS = 0x10_0000_0000_0000;

function decodeHalf(bits: number): number {
  const sign = bits & HALF_SIGN ? -1 : 1;
  const magnitude = bits & ~HALF_SIGN;
  if (magnitude >= HALF_INFINITY) return magnitude === HALF_INFINITY ? sign * Infinity : Number.NaN;
  const shift = Math.max(0, (magnitude >> 10) - 1);
  return sign * (magnitude - (shift << 10)) * (1 << shift) * SMALLEST_HALF;
}

function encodeHalf(value: number): number {
  const sign = value < 0 || Object.is(value, -0) ? HALF_SIGN : 0;
  const steps = Math.min(Math.abs(value), 0x1_0000) / SMALLEST_HALF;
  const shift = 32 - Math.clz32(steps / (1 << 11));
  // Rounding up may carry into the exponent, and from the largest exponent into infinity.
  return sign | ((shift << 10) + (steps / (1 << shift) + WHOLE_NUMBERS - WHOLE_NUMBERS));
}

export function decodeFloat(bits: Bits, size: number): number {
  if (size === 64) {
    view.setBigUint64(0, bits as bigint);
    return view.getFloat64(0);
  }
  if (size === 16) return decodeHalf(bits as number);
  view.setUint32(0, bits as number);
  return view.getFloat32(0);
}

/** Rounds to nearest even. Engines differ in the NaN that they make, so every NaN becomes the same one. */
export function encodeFloat(value: number, size: number): Bits {
  if (Number.isNaN(value)) return size === 64 ? 0x7ff8_0000_0000_0000n : size === 16 ? 0x7e00 : 0x7fc0_0000;
  if (size === 64) {
    view.setFloat64(0, value);
    return view.getBigUint64(0);
  }
  if (size === 16) return encodeHalf(value);
  view.setFloat32(0, value);
  return view.getUint32(0);
}

export function roundFloat(value: number, size: number): number {
  return size === 32 ? Math.fround(value) : decodeFloat(encodeFloat(value, size), size);
}

/** The signed value. Beyond 2^53 it is rounded; `BigInt.asIntN` gives the exact one. */
export function decodeInt(bits: Bits, size: number): number {
  if (size === 64) return Number(BigInt.asIntN(64, bits as bigint));
  return ((bits as number) << (32 - size)) >> (32 - size);
}

/** Wraps to `size` bits. */
export function encodeInt(value: number | bigint, size: number): Bits {
  if (size === 64) return BigInt.asUintN(64, BigInt(value));
  if (typeof value === 'bigint') return Number(BigInt.asUintN(size, value));
  return (value << (32 - size)) >>> (32 - size);
}

/** The bits of `value` as a scalar of `type`'s base and size. */
export function encode(value: number | bigint | boolean, type: Type): Bits {
  if (type.base === 'float') return encodeFloat(Number(value), type.bits);
  if (type.base === 'bool') return encodeInt(value ? -1 : 0, type.bits);
  return encodeInt(typeof value === 'boolean' ? Number(value) : value, type.bits);
}

/** The number that `bits` stands for in `type`'s base and size; 1 or 0 for a bool. */
export function decode(bits: Bits, type: Type): number {
  if (type.base === 'float') return decodeFloat(bits, type.bits);
  if (type.base === 'int') return decodeInt(bits, type.bits);
  return type.base === 'bool' ? (bits ? 1 : 0) : Number(bits);
}

/** The number with the fewest digits that rounds to a float of 16 or 32 bits. */
function shortestDecimal(value: number, size: number): number {
  // Powers of ten are exact up to 1e22, so most numbers need no conversion to text.
  for (let scale = 1; Math.abs(value) < 2048 && scale <= 1e22; scale *= 10) {
    const rounded = Math.round(value * scale) / scale;
    if (roundFloat(rounded, size) === value) return rounded;
  }
  for (let digits = 1; ; digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (roundFloat(rounded, size) === value) return rounded;
  }
}

/** The shortest decimal that reads back as the same finite float of `size` bits. It always has a point or an exponent. */
export function formatFloat(value: number, size: number): string {
  if (Object.is(value, -0)) return '-0.0';
  const shortest = size < 64 ? shortestDecimal(value, size) : value;
  const text = Math.abs(shortest) >= 1e9 ? shortest.toExponential() : String(shortest);
  return /[.e]/.test(text) ? text.replace('e+', 'e') : `${text}.0`;
}
