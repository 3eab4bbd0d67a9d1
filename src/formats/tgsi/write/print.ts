/** Prints a program as Mesa's `tgsi_dump` does, which is also what its `tgsi_text` parses. */
import { decodeFloat, formatFloat } from '../../../ir/bits.ts';
import { componentOf } from '../../../ir/swizzle.ts';
import { keyOf } from '../opcodes.ts';
import {
  ALL_CHANNELS,
  type Declaration,
  FILES,
  type Instruction,
  looksLikeFloat,
  type Operand,
  PROCESSORS,
  type Program,
  XYZW,
} from '../program.ts';

const LETTERS = 'xyzw';
const MASKS = Array.from({ length: 16 }, (_, mask) =>
  mask === ALL_CHANNELS ? '' : `.${[...LETTERS].filter((_, channel) => (mask >> channel) & 1).join('')}`,
);

/** Deeper code is not indented further, so that the text grows no faster than the program. */
const MAX_INDENT = 32;
const AFTER_NUMBER = Array.from({ length: MAX_INDENT + 1 }, (_, depth) => `: ${'  '.repeat(depth)}`);

function subscript(index: number, indirect: Operand | null): string {
  if (indirect === null) return `[${index}]`;
  return `[ADDR[${indirect.index}].x${index === 0 ? '' : `+${index}`}]`;
}

/** Most operands are one of these, and a string that is made once costs nothing to join. */
const FIRST_TEMPORARIES = Array.from({ length: 64 }, (_, index) => `TEMP[${index}]`);

function registerOf({ file, index, indirect, dimension, dimensionIndirect, arrayId }: Operand): string {
  if (dimension < 0 && indirect === null) {
    return file === 'TEMP' && index < FIRST_TEMPORARIES.length
      ? FIRST_TEMPORARIES[index]
      : file + subscript(index, null);
  }
  const text = file + (dimension < 0 ? '' : subscript(dimension, dimensionIndirect)) + subscript(index, indirect);
  return indirect !== null && arrayId > 0 ? `${text}(${arrayId})` : text;
}

/** `.xxxx` to `.wwww`, by two bits for each channel. */
const SWIZZLES = Array.from(
  { length: 256 },
  (_, bits) => `.${[0, 2, 4, 6].map((shift) => LETTERS[(bits >> shift) & 3]).join('')}`,
);

function channelsOf({ swizzle }: Operand): string {
  let bits = 0;
  for (let channel = 0; channel < 4; channel++) bits |= componentOf(swizzle, channel) << (2 * channel);
  return SWIZZLES[bits];
}

function formatSource(operand: Operand): string {
  const text = operand.swizzle === XYZW ? registerOf(operand) : registerOf(operand) + channelsOf(operand);
  const magnitude = operand.abs ? `|${text}|` : text;
  return operand.neg ? `-${magnitude}` : magnitude;
}

function formatInstruction({ opcode, sat, precise, destination, sources, words, texelOffset }: Instruction): string {
  let text = sat || precise ? opcode + (sat ? '_SAT' : '') + (precise ? '_PRECISE' : '') : opcode;
  if (destination !== null) text += ` ${registerOf(destination)}${MASKS[destination.mask]}`;
  for (let i = 0; i < sources.length; i++)
    text += (i === 0 && destination === null ? ' ' : ', ') + formatSource(sources[i]);
  for (let i = 0; i < words.length; i++) text += `, ${words[i]}`;
  return texelOffset === null ? text : `${text}, ${registerOf(texelOffset)}${channelsOf(texelOffset).slice(0, -1)}`;
}

function formatDeclaration(declared: Declaration): string {
  const { file, first, last, dimension, perVertex, mask, arrayId, streams, words } = declared;
  const outer = perVertex ? '[]' : dimension < 0 ? '' : `[${dimension}]`;
  let text = `DCL ${file}${outer}[${first === last ? first : `${first}..${last}`}]${MASKS[mask]}`;
  if (arrayId > 0) text += `, ARRAY(${arrayId})`;
  for (let i = 0; i < words.length; i++) {
    text += `, ${words[i]}`;
    if (i === 0 && streams.some((stream) => stream > 0)) text += `, STREAM(${streams.join(', ')})`;
  }
  return text;
}

const isFiniteFloat = (word: number): boolean => looksLikeFloat(word) && Number.isFinite(decodeFloat(word, 32));

function formatImmediate(words: number[], index: number): string {
  if (!words.every(isFiniteFloat)) return `IMM[${index}] UINT32 {${words.join(', ')}}`;
  const [x, y, z, w] = words.map((word) => formatFloat(decodeFloat(word, 32), 32));
  return `IMM[${index}] FLT32 {${x}, ${y}, ${z}, ${w}}`;
}

/** An IF or an ELSE is followed by the number of the instruction that ends its arm. */
function addCode(lines: string[], instructions: Instruction[]): void {
  const open: number[] = [];
  for (let i = 0; i < instructions.length; i++) {
    const { opcode } = instructions[i];
    if (opcode === 'ELSE' || opcode === 'ENDIF') lines[open.pop()!] += ` :${i}`;
    else if (opcode === 'ENDLOOP') open.pop();
    const number = i < 10 ? `  ${i}` : i < 100 ? ` ${i}` : i;
    const line = number + AFTER_NUMBER[Math.min(open.length, MAX_INDENT)] + formatInstruction(instructions[i]);
    if (opcode === 'IF' || opcode === 'UIF' || opcode === 'ELSE' || opcode === 'BGNLOOP') open.push(lines.length);
    lines.push(opcode === 'BGNLOOP' || opcode === 'ENDLOOP' ? `${line} :0` : line);
  }
}

export function printProgram({ stage, properties, declarations, immediates, instructions }: Program): string {
  const lines = [keyOf(PROCESSORS, stage)!];
  for (const [name, value] of properties) lines.push(`PROPERTY ${name} ${value}`);
  for (const file of FILES) {
    for (const declared of declarations) if (declared.file === file) lines.push(formatDeclaration(declared));
  }
  for (let i = 0; i < immediates.length; i++) lines.push(formatImmediate(immediates[i], i));
  addCode(lines, instructions);
  lines.push('');
  return lines.join('\n');
}
