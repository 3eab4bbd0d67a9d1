/** Scalars of any size in little-endian memory. A 1-bit bool takes a word. */
import type { Bits } from '../ir/bits.ts';

export function readScalar(data: DataView, address: number, bits: number): Bits {
  if (bits === 32) return data.getUint32(address, true);
  if (bits === 1) return data.getUint32(address, true) === 0 ? 0 : 1;
  if (bits === 64) return data.getBigUint64(address, true);
  return bits === 16 ? data.getUint16(address, true) : data.getUint8(address);
}

export function writeScalar(data: DataView, address: number, bits: number, value: Bits): void {
  if (bits === 32 || bits === 1) data.setUint32(address, value as number, true);
  else if (bits === 64) data.setBigUint64(address, value as bigint, true);
  else if (bits === 16) data.setUint16(address, value as number, true);
  else data.setUint8(address, value as number);
}

/** Replaces an aligned scalar atomically, and returns the old one. */
export function updateScalar({ buffer }: DataView, address: number, bits: number, next: (old: Bits) => Bits): Bits {
  const Cell = bits === 64 ? BigUint64Array : bits === 16 ? Uint16Array : bits === 8 ? Uint8Array : Uint32Array;
  const cell = new Cell(buffer as ArrayBuffer, address, 1) as Uint32Array;
  let old: number;
  do old = Atomics.load(cell, 0);
  while (Atomics.compareExchange(cell, 0, old, next(old) as number) !== old);
  return old;
}
