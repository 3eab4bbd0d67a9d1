/** The words of a module, and a position among them. Every read is checked, and a fault is reported at its word. */
import { type CompileError, errorAt } from '../../../ir/diagnostics.ts';
import { MAX_FILE_SIZE } from '../../../ir/limits.ts';
import { OPCODES, type Spv } from '../grammar.generated.ts';
import { MAGIC } from '../tables.ts';

export const HEADER_WORDS = 5;
/** The limit that the specification sets. */
const MAX_BOUND = 0x3fffff;

/** Of one call. */
const MAX_ARGUMENTS = 1024;

/** By opcode, 1 for a member. */
export type OpcodeSet = Uint8Array;

export function opcodeSet(...opcodes: Spv[]): OpcodeSet {
  const set = new Uint8Array(Math.max(...opcodes) + 1);
  for (const opcode of opcodes) set[opcode] = 1;
  return set;
}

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
    if (source.byteLength > MAX_FILE_SIZE) {
      throw this.error(`the file is larger than the limit of ${MAX_FILE_SIZE >> 20} MiB`);
    }
    const whole = source.byteLength >> 2;
    this.words =
      source.byteOffset % 4 === 0 ? new Uint32Array(source.buffer, source.byteOffset, whole) : copyOf(source, true);
    if (this.words[0] !== MAGIC) this.words = copyOf(source, false);
    if (this.words[0] !== MAGIC) throw this.error('this is not SPIR-V: the magic number is missing');
    if (source.byteLength % 4 !== 0) throw this.error('the module ends in the middle of a word', whole);
    if (whole < HEADER_WORDS) throw this.error('the module ends in its header', whole);
    const [major, minor] = [this.words[1] >>> 16, (this.words[1] >> 8) & 0xff];
    this.version = `${major}.${minor}`;
    this.bound = this.words[3];
    if (major !== 1 || minor > 6) throw this.error(`SPIR-V ${this.version} is not supported`, 1);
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

  /** Makes the next instruction that has one of the opcodes the current one. */
  skipTo(opcodes: OpcodeSet): void {
    const { words } = this;
    let at = this.at + this.count;
    for (let next: number; at < words.length; at = next) {
      next = at + (words[at] >>> 16);
      const opcode = words[at] & 0xffff;
      if (next === at || next > words.length || (opcode < opcodes.length && opcodes[opcode] !== 0)) break;
    }
    this.seek(at);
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
    let length = 0;
    let all = 0;
    for (let byte = this.byteAt(offset, 0); byte !== 0; byte = this.byteAt(offset, ++length)) all |= byte;
    const bytes = new Array<number>(length);
    for (let i = 0; i < length; i++) bytes[i] = this.byteAt(offset, i);
    const isPlain = all < 0x80 && length <= MAX_ARGUMENTS;
    return isPlain ? String.fromCharCode.apply(null, bytes) : new TextDecoder().decode(Uint8Array.from(bytes));
  }

  private byteAt(offset: number, index: number): number {
    return (this.words[offset + (index >> 2)] >> (index << 3)) & 0xff;
  }
}

function copyOf({ buffer, byteOffset, byteLength }: ArrayBufferView, littleEndian: boolean): Uint32Array {
  const view = new DataView(buffer, byteOffset, byteLength);
  return Uint32Array.from({ length: byteLength >> 2 }, (_, i) => view.getUint32(i * 4, littleEndian));
}
