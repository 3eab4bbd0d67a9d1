/** The kinds of memory that invocations read and write. All are addressed in bytes, and know what is undefined. */
import { type Bits, decodeFloat, encodeFloat, encodeInt } from '../../ir/bits.ts';
import type { Address } from '../heap.ts';
import { VERTEX_BYTES } from '../place.ts';
import type { BufferRange } from '../resources.ts';
import { readScalar, writeScalar } from '../scalars.ts';

/** Callers keep within `size`. */
export interface Memory {
  readonly size: number;
  /** Others see it, so helper invocations do not write to it. */
  readonly isExternal: boolean;
  /** Every lane sees the same bytes. */
  readonly isCommon: boolean;
  read(lane: number, offset: number, bits: number): Bits;
  isDefined(lane: number, offset: number): boolean;
  write(lane: number, offset: number, bits: number, value: Bits, defined: boolean): void;
}

const byteCount = (bits: number): number => (bits === 1 ? 4 : bits / 8);

/** Temporaries, with a copy for each lane, and shared memory, with one for all. It starts undefined. */
export class LocalMemory implements Memory {
  readonly isExternal = false;
  readonly isCommon: boolean;
  private readonly laneBytes: number;
  private readonly data: DataView;
  private readonly defined: Uint8Array;

  constructor(
    readonly size: number,
    copies: number,
  ) {
    this.isCommon = copies === 1;
    this.laneBytes = this.isCommon ? 0 : size;
    this.data = new DataView(new ArrayBuffer(size * copies));
    this.defined = new Uint8Array(size * copies);
  }

  read(lane: number, offset: number, bits: number): Bits {
    return readScalar(this.data, lane * this.laneBytes + offset, bits);
  }

  isDefined(lane: number, offset: number): boolean {
    return this.defined[lane * this.laneBytes + offset] === 1;
  }

  write(lane: number, offset: number, bits: number, value: Bits, defined: boolean): void {
    const start = lane * this.laneBytes + offset;
    writeScalar(this.data, start, bits, value);
    for (let i = byteCount(bits) - 1; i >= 0; i--) this.defined[start + i] = Number(defined);
  }

  forget(lane: number): void {
    this.defined.fill(0, lane * this.laneBytes, lane * this.laneBytes + this.size);
  }
}

/** A range of the heap. */
export class BufferMemory implements Memory {
  readonly isExternal = true;
  readonly isCommon = true;
  readonly size: number;
  readonly address: Address;

  /** @param undefinedBytes The addresses to which undefined values were written. */
  constructor(
    private readonly data: DataView,
    range: BufferRange,
    private readonly undefinedBytes: Set<Address>,
  ) {
    this.size = range.size;
    this.address = range.address;
  }

  read(_lane: number, offset: number, bits: number): Bits {
    return readScalar(this.data, this.address + offset, bits);
  }

  isDefined(_lane: number, offset: number): boolean {
    return !this.undefinedBytes.has(this.address + offset);
  }

  write(_lane: number, offset: number, bits: number, value: Bits, defined: boolean): void {
    writeScalar(this.data, this.address + offset, bits, value);
    markBytes(this.undefinedBytes, this.address + offset, byteCount(bits), defined);
  }
}

export function markBytes(undefinedBytes: Set<Address>, start: Address, count: number, defined: boolean): void {
  if (defined && undefinedBytes.size === 0) return;
  for (let address = start; address < start + count; address++) {
    if (defined) undefinedBytes.delete(address);
    else undefinedBytes.add(address);
  }
}

/** The most vertices that a patch has. Its own inputs and outputs lie after theirs, as if of one more vertex. */
export const PATCH_VERTEX = 32;
const ROW_MEMORY_BYTES = (PATCH_VERTEX + 1) * VERTEX_BYTES;

function joinWords(low: number, high: number): bigint {
  return BigInt(low) | (BigInt(high) << 32n);
}

/** Read-only words that are computed on demand: inputs and system values. A row is at four times its number. */
export class InputMemory implements Memory {
  readonly isExternal = false;
  readonly isCommon = false;
  readonly size = ROW_MEMORY_BYTES;

  constructor(
    private readonly word: (lane: number, row: number) => number,
    private readonly isInterpolated = false,
  ) {}

  read(lane: number, offset: number, bits: number): Bits {
    const word = this.word(lane, offset / 4);
    if (bits === 64) return joinWords(word, this.word(lane, offset / 4 + 1));
    if (bits === 16 && this.isInterpolated) return encodeFloat(decodeFloat(word, 32), 16);
    return bits === 1 ? Number(word !== 0) : encodeInt(word, bits);
  }

  isDefined(): boolean {
    return true;
  }

  write(): void {
    throw new Error('an input is read-only');
  }
}

/** One word of output, for each lane. */
export interface OutputRow {
  readonly words: Uint32Array;
  /** 1 where a defined value was written. */
  readonly defined: Uint8Array;
}

/** The rows that were written. A row is at four times its number. */
export class OutputMemory implements Memory {
  readonly isExternal = false;
  readonly isCommon: boolean;
  readonly size = ROW_MEMORY_BYTES;
  readonly rows = new Map<number, OutputRow>();

  /** @param copies 1 where the invocations share their outputs. */
  constructor(private readonly copies: number) {
    this.isCommon = copies === 1;
  }

  read(lane: number, offset: number, bits: number): Bits {
    const word = (row: number): number => this.rows.get(row)?.words[lane % this.copies] ?? 0;
    return bits === 64 ? joinWords(word(offset / 4), word(offset / 4 + 1)) : encodeInt(word(offset / 4), bits);
  }

  isDefined(lane: number, offset: number): boolean {
    return this.rows.get(offset / 4)?.defined[lane % this.copies] === 1;
  }

  write(lane: number, offset: number, bits: number, value: Bits, defined: boolean): void {
    if (bits === 64) {
      this.write(lane, offset, 32, encodeInt(value, 32), defined);
      this.write(lane, offset + 4, 32, Number((value as bigint) >> 32n), defined);
      return;
    }
    let row = this.rows.get(offset / 4);
    if (row === undefined) {
      row = { words: new Uint32Array(this.copies), defined: new Uint8Array(this.copies) };
      this.rows.set(offset / 4, row);
    }
    row.words[lane % this.copies] = value as number;
    row.defined[lane % this.copies] = Number(defined);
  }

  forget(lane: number): void {
    for (const { defined } of this.rows.values()) defined[lane % this.copies] = 0;
  }
}
