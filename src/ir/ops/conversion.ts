/** Conversions. The size to convert to is that of the instruction's result. */
import { alu } from './define.ts';

/** An integer as a double, rounded to odd, so that rounding it again to a narrower float is still right. */
function toFloat(a: bigint, _size: number, resultSize: number): number {
  const magnitude = a < 0n ? -a : a;
  if (resultSize === 64 || magnitude < 1n << 53n) return Number(a);
  const sticky = magnitude & 0x7ffn ? (magnitude & ~0x7ffn) | 0x800n : magnitude;
  return a < 0n ? -Number(sticky) : Number(sticky);
}

/** Truncates, and saturates to [low, limit); NaN gives 0. */
function toInteger(a: number, low: bigint, limit: bigint): bigint {
  if (Number.isNaN(a)) return 0n;
  return a <= low ? low : a >= limit ? limit - 1n : BigInt(Math.trunc(a));
}

export const f2f = alu('f2f', 'f -> f*', (a: number) => a);

export const f2i = alu('f2i', 'f -> i*', (a: number, _size, resultSize: number) =>
  toInteger(a, -1n << BigInt(resultSize - 1), 1n << BigInt(resultSize - 1)),
);

export const f2u = alu('f2u', 'f -> u*', (a: number, _size, resultSize: number) =>
  toInteger(a, 0n, 1n << BigInt(resultSize)),
);

export const i2f = alu('i2f', 'i -> f*', toFloat);
export const u2f = alu('u2f', 'u -> f*', toFloat);
/** Sign-extends or truncates. */
export const i2i = alu('i2i', 'i -> i*', (a: bigint) => a);
/** Zero-extends or truncates. */
export const u2u = alu('u2u', 'u -> u*', (a: bigint) => a);
export const b2f = alu('b2f', 'b -> f*', (a: boolean) => (a ? 1 : 0));
export const b2i = alu('b2i', 'b -> n*', (a: boolean) => (a ? 1 : 0));
