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

function subscript(index: number, indirect: Operand | null): string {
  if (indirect === null) return `[${index}]`;
  return `[ADDR[${indirect.index}].x${index === 0 ? '' : `+${index}`}]`;
}

function registerOf({ file, index, indirect, dimension, dimensionIndirect, arrayId }: Operand): string {
  if (dimension < 0 && indirect === null) return `${file}[${index}]`;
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
  let text = opcode + (sat ? '_SAT' : '') + (precise ? '_PRECISE' : '');
  let separator = ' ';
  if (destination !== null) {
    text += ` ${registerOf(destination)}${MASKS[destination.mask]}`;
    separator = ', ';
  }
  for (const source of sources) {
    text += separator + formatSource(source);
    separator = ', ';
  }
  for (const word of words) text += `, ${word}`;
  return texelOffset === null ? text : `${text}, ${registerOf(texelOffset)}${channelsOf(texelOffset).slice(0, -1)}`;
}

function formatDeclaration(declared: Declaration): string {
  const { file, first, last, dimension, perVertex, mask, arrayId, streams, words } = declared;
  const outer = perVertex ? '[]' : dimension < 0 ? '' : `[${dimension}]`;
  const parts = [`DCL ${file}${outer}[${first === last ? first : `${first}..${last}`}]${MASKS[mask]}`, ...words];
  if (streams.some((stream) => stream > 0)) parts.splice(2, 0, `STREAM(${streams.join(', ')})`);
  if (arrayId > 0) parts.splice(1, 0, `ARRAY(${arrayId})`);
  return parts.join(', ');
}

function formatImmediate(words: number[], index: number): string {
  const floats = words.map((word) => decodeFloat(word, 32));
  if (!words.every(looksLikeFloat) || !floats.every(Number.isFinite)) {
    return `IMM[${index}] UINT32 {${words.join(', ')}}`;
  }
  return `IMM[${index}] FLT32 {${floats.map((float) => formatFloat(float, 32)).join(', ')}}`;
}

/** An IF or an ELSE is followed by the number of the instruction that ends its arm. */
function formatCode(instructions: Instruction[]): string[] {
  const lines: string[] = [];
  const open: number[] = [];
  instructions.forEach((instruction, i) => {
    const { opcode } = instruction;
    if (opcode === 'ELSE' || opcode === 'ENDIF') lines[open.pop()!] += ` :${i}`;
    else if (opcode === 'ENDLOOP') open.pop();
    const indent = '  '.repeat(Math.min(open.length, MAX_INDENT));
    const label = opcode === 'BGNLOOP' || opcode === 'ENDLOOP' ? ' :0' : '';
    lines.push(`${String(i).padStart(3)}: ${indent}${formatInstruction(instruction)}${label}`);
    if (opcode === 'IF' || opcode === 'UIF' || opcode === 'ELSE' || opcode === 'BGNLOOP') open.push(i);
  });
  return lines;
}

export function printProgram({ stage, properties, declarations, immediates, instructions }: Program): string {
  const lines = [
    keyOf(PROCESSORS, stage),
    ...[...properties].map(([name, value]) => `PROPERTY ${name} ${value}`),
    ...declarations.toSorted((a, b) => FILES.indexOf(a.file) - FILES.indexOf(b.file)).map(formatDeclaration),
    ...immediates.map(formatImmediate),
    ...formatCode(instructions),
  ];
  return `${lines.join('\n')}\n`;
}
