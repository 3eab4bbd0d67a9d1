/** The words of a module, and a position among them. Every read is checked, and a fault is reported at its word. */
import { type CompileError, errorAt } from '../../../ir/diagnostics.ts';
import { MAX_MODULE_SIZE } from '../../../ir/limits.ts';
import { OPCODES, type Spv } from '../grammar.generated.ts';
import { MAGIC } from '../tables.ts';

export const HEADER_WORDS = 5;
/** The limit that the specification sets. */
const MAX_BOUND = 0x3fffff;

export class Words {
  readonly words: Uint32Array;
  readonly version: string;
  /** One more than the largest id. */
  readonly bound: number;
  /** The current instruction: its offset, its length in words and its opcode. */
  at = 0;
  count = 0;
  opcode: Spv = 0;

  constructor(
    source: Uint8Array | Uint32Array,
    readonly filename: string,
  ) {
    if (source.byteLength > MAX_MODULE_SIZE) {
      throw this.error(`the file is larger than the limit of ${MAX_MODULE_SIZE >> 20} MiB`);
    }
    const whole = source.byteLength >> 2;
    const bytes = new Uint8Array(source.buffer, source.byteOffset, whole * 4);
    this.words =
      source.byteOffset % 4 === 0 ? new Uint32Array(source.buffer, source.byteOffset, whole) : copyOf(bytes, true);
    if (this.words[0] !== MAGIC) this.words = copyOf(bytes, false);
    if (this.words[0] !== MAGIC) throw this.error('this is not SPIR-V: the magic number is missing');
    if (source.byteLength % 4 !== 0) throw this.error('the module ends in the middle of a word', whole);
    if (whole < HEADER_WORDS) throw this.error('the module ends in its header', whole);
    this.version = `${this.words[1] >>> 16}.${(this.words[1] >> 8) & 0xff}`;
    this.bound = this.words[3];
    if (!/^1\.[0-6]$/.test(this.version)) throw this.error(`SPIR-V ${this.version} is not supported`, 1);
    if (this.bound > MAX_BOUND) throw this.error(`the id bound ${this.bound} is over the limit of ${MAX_BOUND}`, 3);
  }

  error(message: string, word = this.at): CompileError {
    return errorAt({ file: this.filename, line: 0, column: 0, word }, message);
  }

  /** An error that names the current instruction. */
  fault(message: string): CompileError {
    return this.error(`Op${OPCODES.nameOf(this.opcode)}: ${message}`);
  }

  unsupported(): CompileError {
    const known = OPCODES.find(this.opcode);
    return this.error(known ? `Op${known.name} is not supported here` : `unknown opcode ${this.opcode}`);
  }

  /** Makes the instruction at `offset` the current one. */
  seek(offset: number): void {
    if (offset >= this.words.length) throw this.error('the module ends too early', offset);
    const first = this.words[offset];
    this.at = offset;
    this.count = first >>> 16;
    this.opcode = first & 0xffff;
    if (this.count === 0) throw this.error('an instruction has a length of 0 words');
    if (offset + this.count > this.words.length) throw this.fault('it runs past the end of the module');
  }

  /** A word of the current instruction; its opcode is word 0. */
  word(index: number): number {
    if (index >= this.count) throw this.fault('it has too few operands');
    return this.words[this.at + index];
  }

  id(index: number): number {
    const id = this.word(index);
    if (id === 0 || id >= this.bound) throw this.fault(`the id ${id} is out of bounds`);
    return id;
  }

  /** The words from `index` to the end of the instruction. */
  rest(index: number): number[] {
    const rest: number[] = [];
    for (let i = index; i < this.count; i++) rest.push(this.words[this.at + i]);
    return rest;
  }

  /** The index of the word after the string that starts at `index`. */
  afterString(index: number): number {
    while (this.word(index) >>> 24 !== 0) index++;
    return index + 1;
  }

  /** Checks that a string starts at `index` and ends the instruction. */
  expectString(index: number): void {
    if (this.word(Math.max(index, this.count - 1)) >>> 24 !== 0) throw this.fault('its string has no end');
  }

  string(index: number): string {
    this.afterString(index);
    return this.stringAt(this.at + index);
  }

  /** The string at an offset, which is known to end. */
  stringAt(offset: number): string {
    const { words } = this;
    let text = '';
    let end = offset;
    let all = 0;
    for (let word = words[end]; word >>> 24 !== 0; word = words[++end]) {
      text += String.fromCharCode(word & 0xff, (word >> 8) & 0xff, (word >> 16) & 0xff, word >>> 24);
      all |= word;
    }
    for (let word = words[end]; (word & 0xff) !== 0; word >>>= 8) text += String.fromCharCode(word & 0xff);
    if (((all | words[end]) & 0x80808080) === 0) return text;
    return new TextDecoder().decode(Uint8Array.from(text, (byte) => byte.charCodeAt(0)));
  }
}

function copyOf(bytes: Uint8Array, littleEndian: boolean): Uint32Array {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  return Uint32Array.from({ length: bytes.length / 4 }, (_, i) => view.getUint32(i * 4, littleEndian));
}
