import type { Spv } from '../grammar.generated.ts';

/** A growing run of instructions. */
export class Section {
  /** Signed, so that V8 keeps them as small integers. A typed array costs as much to make as a hundred instructions. */
  private readonly words: number[] = [];

  get length(): number {
    return this.words.length;
  }

  /** An instruction of up to six operands. */
  emit(opcode: Spv, a?: number, b?: number, c?: number, d?: number, e?: number, f?: number): void {
    const { words } = this;
    const start = words.push(0) - 1;
    if (a !== undefined) words.push(a | 0);
    if (b !== undefined) words.push(b | 0);
    if (c !== undefined) words.push(c | 0);
    if (d !== undefined) words.push(d | 0);
    if (e !== undefined) words.push(e | 0);
    if (f !== undefined) words.push(f | 0);
    words[start] = ((words.length - start) << 16) | opcode;
  }

  /** Makes the instruction that starts at `start`, the last one, longer. */
  extend(start: number, operands: readonly number[]): void {
    for (let i = 0; i < operands.length; i++) this.words.push(operands[i] | 0);
    this.finish(start);
  }

  emitList(opcode: Spv, operands: readonly number[]): void {
    this.extend(this.words.push(opcode) - 1, operands);
  }

  /** An instruction of up to two numbers and then a string. */
  emitString(opcode: Spv, text: string, a?: number, b?: number): void {
    const start = this.length;
    this.emit(opcode, a, b);
    const textStart = this.length;
    if (!this.pack(text, 0x7f)) {
      this.words.length = textStart;
      this.pack(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(''), 0xff);
    }
    this.finish(start);
  }

  patch(offset: number, word: number): void {
    this.words[offset] = word;
  }

  copyTo(target: Uint32Array, offset: number): void {
    target.set(this.words, offset);
  }

  /** Adds a byte for each character and a final zero, and says whether none was over `largest`. */
  private pack(text: string, largest: number): boolean {
    let word = 0;
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > largest) return false;
      word |= code << ((i & 3) * 8);
      if ((i & 3) < 3) continue;
      this.words.push(word);
      word = 0;
    }
    this.words.push(word);
    return true;
  }

  private finish(start: number): void {
    const count = this.length - start;
    if (count > 0xffff) throw new InstructionTooLong();
    this.words[start] = (count << 16) | (this.words[start] & 0xffff);
  }
}

export class InstructionTooLong extends Error {}
