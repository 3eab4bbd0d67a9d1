/** Parses TGSI text, as Mesa's `tgsi_dump` prints it: one declaration or instruction a line. */
import { encodeFloat } from '../../../ir/bits.ts';
import { type CompileError, errorAt, type Span } from '../../../ir/diagnostics.ts';
import { appendChannel, maskOf, type Swizzle } from '../../../ir/swizzle.ts';
import { limitLines, type SourceFile, type SourceSet } from '../../source/source-set.ts';
import {
  type Declaration,
  declaration,
  FILES,
  type File,
  Instruction,
  MAX_REGISTERS,
  Operand,
  PROCESSORS,
  type Program,
  padded,
} from '../program.ts';

const MAX_LINES = 200_000;

const WITHOUT_DESTINATION = new Set(['IF', 'UIF', 'KILL_IF', 'EMIT', 'ENDPRIM', 'MEMBAR', 'SWITCH', 'CASE']);

const FILES_BY_NAME = new Map<string, File>(FILES.map((file) => [file, file]));

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isLowerCase = (code: number): boolean => code >= 97 && code <= 122;
const isWordPart = (code: number): boolean => isDigit(code) || isLowerCase(code | 32) || code === 95;

class Parser {
  private readonly text: string;
  private offset = 0;

  constructor(
    private readonly sources: SourceSet,
    private readonly file: SourceFile,
  ) {
    this.text = file.text;
  }

  program(): Program {
    this.match(/\s*/y);
    const { span } = this;
    const processor = this.word('VERT, GEOM, FRAG or COMP');
    const stage = PROCESSORS.get(processor);
    if (stage === undefined) throw this.error(`a shader starts with VERT, GEOM, FRAG or COMP, not ${processor}`, span);
    const program: Program = { stage, properties: new Map(), declarations: [], immediates: [], instructions: [], span };
    while (this.nextLine()) {
      if (program.instructions.at(-1)?.opcode === 'END') {
        throw this.error('nothing may follow END: a file holds one shader, without subroutines');
      }
      this.statement(program);
    }
    if (program.instructions.at(-1)?.opcode !== 'END') throw this.error('the shader has no END');
    return program;
  }

  private statement(program: Program): void {
    if (isDigit(this.code)) this.match(/\d+ *:/y);
    const { span } = this;
    const word = this.word('an instruction or a declaration');
    if (word === 'DCL') program.declarations.push(this.declaration(span));
    else if (word === 'IMM') program.immediates.push(this.immediate(program.immediates.length));
    else if (word === 'PROPERTY') this.property(program, span);
    else program.instructions.push(this.instruction(word, span));
  }

  private property(program: Program, span: Span): void {
    const name = this.word('a property');
    program.properties.set(name, this.word('its value'));
    program.propertySpans ??= new Map();
    program.propertySpans.set(name, span);
  }

  private declaration(span: Span): Declaration {
    const declared = declaration(this.registerFile(), 0);
    declared.span = span;
    this.expect('[');
    declared.perVertex = this.match(/\] *\[/y) !== null;
    declared.first = this.index();
    if (this.match(/\] *\[/y) !== null) {
      declared.dimension = declared.first;
      declared.first = this.index();
    }
    declared.last = this.match(/\.\./y) === null ? declared.first : this.index();
    if (declared.last < declared.first) throw this.error('a range ends before it starts', span);
    this.expect(']');
    if (this.accept('.')) declared.mask = maskOf(this.channels());
    while (this.accept(',')) {
      const word = this.required(/\w+(\[\d+\]|\([\d, ]*\))?/y, 'a semantic or a qualifier').toUpperCase();
      if (word.startsWith('ARRAY(')) declared.arrayId = Number.parseInt(word.slice('ARRAY('.length), 10);
      else if (/^STREAM\(([0-3], *){3}[0-3]\)$/.test(word)) declared.streams = word.match(/\d/g)!.map(Number);
      else declared.words.push(word);
    }
    return declared;
  }

  private immediate(count: number): number[] {
    const { span } = this;
    if (this.accept('[')) {
      if (this.index() !== count) throw this.error(`the next immediate is IMM[${count}]`, span);
      this.expect(']');
    }
    const type = this.required(/(FLT|U?INT)(32|64)/iy, 'the type of an immediate').toUpperCase();
    const words: number[] = [];
    this.expect('{');
    do {
      const bits = BigInt.asUintN(64, this.number(type));
      words.push(Number(bits & 0xffffffffn));
      if (type.endsWith('64')) words.push(Number(bits >> 32n));
    } while (this.accept(','));
    this.expect('}');
    if (words.length > 4) throw this.error('an immediate has four words', span);
    while (words.length < 4) words.push(0);
    return words;
  }

  private number(type: string): bigint {
    const hexadecimal = this.match(/0x[\da-f]{1,16}/iy);
    if (hexadecimal !== null) return BigInt(hexadecimal);
    const size = Number(type.slice(-2));
    const { span } = this;
    if (!type.startsWith('FLT')) {
      const value = BigInt(this.required(/-?\d{1,20}/y, 'an integer'));
      if (value === BigInt.asUintN(size, value) || value === BigInt.asIntN(size, value)) return value;
      throw this.error(`${value} does not fit ${size} bits`, span);
    }
    const text = this.required(/[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|nan)/iy, 'a number');
    return BigInt(encodeFloat(Number(text.replace(/inf/i, 'Infinity')), size));
  }

  private instruction(word: string, span: Span): Instruction {
    const precise = word.endsWith('_PRECISE');
    const rest = precise ? word.slice(0, -'_PRECISE'.length) : word;
    const sat = rest.endsWith('_SAT');
    const opcode = sat ? rest.slice(0, -'_SAT'.length) : rest;
    const instruction = new Instruction(opcode, null, []);
    instruction.sat = sat;
    instruction.precise = precise;
    instruction.span = span;
    if (isWordPart(this.code) || this.seesOperand()) {
      do {
        if (!this.seesOperand()) instruction.words = [...instruction.words, this.word('an operand')];
        else if (instruction.words.length === 0) instruction.sources.push(this.operand());
        else if (instruction.texelOffset === null) instruction.texelOffset = this.operand();
        else throw this.error('more than one texel offset is not supported');
      } while (this.accept(','));
    }
    if (this.next === ':') this.match(/: *\d+/y);
    if (!WITHOUT_DESTINATION.has(opcode)) instruction.destination = instruction.sources.shift() ?? null;
    return instruction;
  }

  private operand(isAddress = false): Operand {
    const { span } = this;
    const neg = this.accept('-');
    const abs = this.accept('|');
    const operand = new Operand(this.registerFile(), 0);
    operand.span = span;
    operand.neg = neg;
    operand.abs = abs;
    this.subscript(operand, isAddress);
    if (this.next === '[') {
      operand.dimension = operand.index;
      operand.dimensionIndirect = operand.indirect;
      this.subscript(operand, isAddress);
    }
    if (this.accept('.')) {
      const channels = this.channels();
      operand.mask = maskOf(channels);
      operand.swizzle = padded(channels);
    }
    if (abs) this.expect('|');
    return operand;
  }

  /** `[3]`, or `[ADDR[0].x-1](2)`. */
  private subscript(operand: Operand, isAddress: boolean): void {
    this.expect('[');
    operand.indirect = isAddress || isDigit(this.code) ? null : this.operand(true);
    if (operand.indirect === null || this.accept('+')) operand.index = this.index();
    else operand.index = this.accept('-') ? -this.index() : 0;
    this.expect(']');
    if (!this.accept('(')) return;
    operand.arrayId = this.index();
    this.expect(')');
  }

  private registerFile(): File {
    const { span } = this;
    const word = this.word('a register');
    const file = FILES_BY_NAME.get(word);
    if (file === undefined) throw this.error(`the register file ${word} is not supported`, span);
    return file;
  }

  private channels(): Swizzle {
    const length = this.wordLength();
    let swizzle = 0;
    for (let i = 0; i < Math.max(length, 1); i++) {
      const letter = (this.text.charCodeAt(this.offset + i) | 32) - 'w'.charCodeAt(0);
      if (!(letter >= 0 && letter <= 3) || length > 4) throw this.error('expected channels such as xyz');
      // In the alphabet w comes first.
      swizzle = appendChannel(swizzle, (letter + 3) & 3);
    }
    this.skip(length);
    return swizzle;
  }

  private index(): number {
    const { span } = this;
    if (!isDigit(this.code)) throw this.error('expected an index');
    let index = 0;
    for (; isDigit(this.code); this.offset++) index = 10 * index + this.code - 48;
    if (index >= MAX_REGISTERS) throw this.error(`an index must be below ${MAX_REGISTERS}`, span);
    this.skip(0);
    return index;
  }

  private word(what: string): string {
    const { text, offset } = this;
    const length = this.wordLength();
    if (length === 0) throw this.error(`expected ${what}`);
    let hasLowerCase = false;
    for (let i = 0; i < length; i++) hasLowerCase ||= isLowerCase(text.charCodeAt(offset + i));
    this.skip(length);
    const word = text.slice(offset, offset + length);
    return hasLowerCase ? word.toUpperCase() : word;
  }

  // Scanning. Each step skips the blanks after what it takes.

  private get span(): Span {
    return this.file.start + this.offset;
  }

  private get next(): string {
    return this.text[this.offset];
  }

  private get code(): number {
    return this.text.charCodeAt(this.offset);
  }

  private wordLength(): number {
    let end = this.offset;
    while (isWordPart(this.text.charCodeAt(end))) end++;
    return end - this.offset;
  }

  /** As opposed to a word such as `2D`. */
  private seesOperand(): boolean {
    let end = this.offset + this.wordLength();
    if (end === this.offset) return this.next === '-' || this.next === '|';
    while (this.text[end] === ' ') end++;
    return this.text[end] === '[';
  }

  private match(pattern: RegExp): string | null {
    pattern.lastIndex = this.offset;
    if (!pattern.test(this.text)) return null;
    const matched = this.text.slice(this.offset, pattern.lastIndex);
    this.skip(matched.length);
    return matched;
  }

  private accept(character: string): boolean {
    if (this.next !== character) return false;
    this.skip(1);
    return true;
  }

  private skip(count: number): void {
    this.offset += count;
    while (this.next === ' ' || this.next === '\t') this.offset++;
  }

  private required(pattern: RegExp, what: string): string {
    const matched = this.match(pattern);
    if (matched === null) throw this.error(`expected ${what}`);
    return matched;
  }

  private expect(character: string): void {
    if (!this.accept(character)) throw this.error(`expected '${character}'`);
  }

  /** Returns whether there is more. */
  private nextLine(): boolean {
    this.required(/[\r\n]\s*|$/y, 'the end of the line');
    return this.offset < this.text.length;
  }

  private error(message: string, span = this.span): CompileError {
    return errorAt(this.sources.locate(span), message);
  }
}

export function parseProgram(sources: SourceSet, file: SourceFile): Program {
  limitLines(file, MAX_LINES);
  return new Parser(sources, file).program();
}
