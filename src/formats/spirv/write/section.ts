import type { Spv } from '../grammar.generated.ts';

/** A growing run of instructions. */
export class Section {
  length = 0;

  /** @param words Room to start with. */
  constructor(private words: Uint32Array) {}

  /** An instruction of up to six operands. */
  emit(opcode: Spv, a?: number, b?: number, c?: number, d?: number, e?: number, f?: number): void {
    const start = this.reserve(7);
    const { words } = this;
    let end = start + 1;
    if (a !== undefined) words[end++] = a;
    if (b !== undefined) words[end++] = b;
    if (c !== undefined) words[end++] = c;
    if (d !== undefined) words[end++] = d;
    if (e !== undefined) words[end++] = e;
    if (f !== undefined) words[end++] = f;
    words[start] = ((end - start) << 16) | opcode;
    this.length = end;
  }

  /** Makes the instruction that starts at `start`, the last one, longer. */
  extend(start: number, operands: readonly number[]): void {
    let end = this.reserve(operands.length);
    for (let i = 0; i < operands.length; i++) this.words[end++] = operands[i];
    this.finish(start, end);
  }

  emitList(opcode: Spv, operands: readonly number[]): void {
    const start = this.length;
    this.emit(opcode);
    this.extend(start, operands);
  }

  /** An instruction of up to two numbers and then a string. */
  emitString(opcode: Spv, text: string, a?: number, b?: number): void {
    const start = this.length;
    this.emit(opcode, a, b);
    let end = this.reserve(text.length + 1);
    let word = 0;
    let bytes: Uint8Array | null = null;
    for (let i = 0; i < text.length && bytes === null; i++) {
      if (text.charCodeAt(i) > 0x7f) bytes = new TextEncoder().encode(text);
    }
    const count = bytes === null ? text.length : bytes.length;
    for (let i = 0; i < count; i++) {
      word |= (bytes === null ? text.charCodeAt(i) : bytes[i]) << ((i & 3) * 8);
      if ((i & 3) < 3) continue;
      this.words[end++] = word;
      word = 0;
    }
    this.words[end++] = word;
    this.finish(start, end);
  }

  patch(offset: number, word: number): void {
    this.words[offset] = word;
  }

  copyTo(target: Uint32Array, offset: number): void {
    target.set(this.words.subarray(0, this.length), offset);
  }

  private finish(start: number, end: number): void {
    if (end - start > 0xffff) throw new InstructionTooLong();
    this.words[start] = ((end - start) << 16) | (this.words[start] & 0xffff);
    this.length = end;
  }

  /** Makes room for `count` more words, and returns where they go. */
  private reserve(count: number): number {
    if (this.length + count > this.words.length) {
      const larger = new Uint32Array(2 * (this.length + count));
      larger.set(this.words);
      this.words = larger;
    }
    return this.length;
  }
}

export class InstructionTooLong extends Error {}
