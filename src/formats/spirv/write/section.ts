import type { Spv } from '../grammar.generated.ts';

const FIRST_CAPACITY = 1024;
const LARGEST_SPARE = 1 << 16;

/** The buffers of sections that were written. A new one costs as much as a hundred instructions. */
const spares: Uint32Array[] = [];

/** A growing run of instructions. */
export class Section {
  length = 0;
  private words = spares.pop() ?? new Uint32Array(FIRST_CAPACITY);

  /** An instruction of up to seven operands. */
  emit(opcode: Spv, a?: number, b?: number, c?: number, d?: number, e?: number, f?: number, g?: number): void {
    const words = this.withRoomFor(8);
    const start = this.length;
    let end = start + 1;
    if (a !== undefined) words[end++] = a;
    if (b !== undefined) words[end++] = b;
    if (c !== undefined) words[end++] = c;
    if (d !== undefined) words[end++] = d;
    if (e !== undefined) words[end++] = e;
    if (f !== undefined) words[end++] = f;
    if (g !== undefined) words[end++] = g;
    words[start] = ((end - start) << 16) | opcode;
    this.length = end;
  }

  /** Makes the instruction that starts at `start`, the last one, longer. */
  extend(start: number, operands: readonly number[]): void {
    const words = this.withRoomFor(operands.length);
    const end = this.length;
    for (let i = 0; i < operands.length; i++) words[end + i] = operands[i];
    this.finish(start, end + operands.length);
  }

  emitList(opcode: Spv, operands: readonly number[]): void {
    this.emit(opcode);
    this.extend(this.length - 1, operands);
  }

  /** An instruction of up to two numbers and then a string. */
  emitString(opcode: Spv, text: string, a?: number, b?: number): void {
    const start = this.length;
    this.emit(opcode, a, b);
    this.finish(start, this.pack(text, 0x7f) || this.pack(asBytes(text), 0xff));
  }

  patch(offset: number, word: number): void {
    this.words[offset] = word;
  }

  /** The section cannot be used afterwards. */
  moveTo(target: Uint32Array, offset: number): void {
    const { words, length } = this;
    if (length > 64) target.set(words.subarray(0, length), offset);
    else for (let i = 0; i < length; i++) target[offset + i] = words[i];
    if (words.length <= LARGEST_SPARE) spares.push(words);
  }

  private withRoomFor(count: number): Uint32Array {
    return this.length + count <= this.words.length ? this.words : this.grow(count);
  }

  private grow(count: number): Uint32Array {
    const old = this.words;
    this.words = new Uint32Array(2 * old.length + count);
    this.words.set(old);
    return this.words;
  }

  /** Puts a byte for each character and a final zero at the end, and returns where they end; 0 if one is over `largest`. */
  private pack(text: string, largest: number): number {
    const { length } = text;
    const words = this.withRoomFor((length >> 2) + 1);
    let end = this.length;
    let word = 0;
    for (let i = 0; i < length; i++) {
      const code = text.charCodeAt(i);
      if (code > largest) return 0;
      word |= code << (i << 3);
      if ((i & 3) < 3) continue;
      words[end++] = word;
      word = 0;
    }
    words[end] = word;
    return end + 1;
  }

  private finish(start: number, end: number): void {
    if (end - start > 0xffff) throw new InstructionTooLong();
    this.words[start] = ((end - start) << 16) | (this.words[start] & 0xffff);
    this.length = end;
  }
}

/** A character for each byte of UTF-8. */
function asBytes(text: string): string {
  return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join('');
}

export class InstructionTooLong extends Error {}
