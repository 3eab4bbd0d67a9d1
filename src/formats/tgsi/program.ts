/** A TGSI shader as its text has it. The reader parses one, and the writer makes one and prints it. */
import type { Stage } from '../../ir/attributes.ts';
import type { Span } from '../../ir/diagnostics.ts';
import { appendChannel, componentOf, type Swizzle, widthOf } from '../../ir/swizzle.ts';

export const PROCESSORS: ReadonlyMap<string, Stage> = new Map([
  ['VERT', 'vertex'],
  ['GEOM', 'geometry'],
  ['FRAG', 'fragment'],
  ['COMP', 'compute'],
]);

export const FILES = [
  'IN',
  'SV',
  'OUT',
  'SAMP',
  'SVIEW',
  'IMAGE',
  'BUFFER',
  'MEMORY',
  'CONST',
  'TEMP',
  'ADDR',
  'IMM',
] as const;

export type File = (typeof FILES)[number];

export const XYZW: Swizzle = 4;
export const ALL_CHANNELS = 0b1111;
/** Of each register file. Mesa's own limits are lower. */
export const MAX_REGISTERS = 1 << 16;
export const STREAM_COUNT = 4;
/** TGSI does not say how much shared memory a shader has, so each gets what OpenGL guarantees. */
export const SHARED_BYTES = 32768;

/** Four channels wide, by repeating the last. */
export function padded(swizzle: Swizzle): Swizzle {
  if (widthOf(swizzle) === 4) return swizzle;
  const last = componentOf(swizzle, widthOf(swizzle) - 1);
  let wide = swizzle;
  while (widthOf(wide) < 4) wide = appendChannel(wide, last);
  return wide;
}

/** `-|CONST[1][ADDR[0].x+2].xyzz|`. A source has a swizzle and modifiers, and a destination a mask. */
export class Operand {
  /** Its first channel is added to `index`. */
  indirect: Operand | null = null;
  /** The constant buffer, or the vertex of a geometry shader's input; -1 if it has none. */
  dimension = -1;
  dimensionIndirect: Operand | null = null;
  /** The declared array that an indirect access stays in, or 0. */
  arrayId = 0;
  /** Always four channels wide. */
  swizzle: Swizzle = XYZW;
  mask = ALL_CHANNELS;
  abs = false;
  neg = false;
  span: Span = 0;

  constructor(
    public file: File,
    public index: number,
  ) {}

  clone(): Operand {
    const copy = new Operand(this.file, this.index);
    copy.indirect = this.indirect;
    copy.dimension = this.dimension;
    copy.dimensionIndirect = this.dimensionIndirect;
    copy.arrayId = this.arrayId;
    copy.swizzle = this.swizzle;
    copy.mask = this.mask;
    copy.abs = this.abs;
    copy.neg = this.neg;
    copy.span = this.span;
    return copy;
  }
}

const NO_WORDS: readonly string[] = [];

export class Instruction {
  sat = false;
  precise = false;
  /** What follows the operands: a texture target, an image format, memory qualifiers. */
  words = NO_WORDS;
  texelOffset: Operand | null = null;
  span: Span = 0;

  constructor(
    public opcode: string,
    public destination: Operand | null,
    readonly sources: Operand[],
  ) {}
}

/** `DCL IN[2..3].xy, ARRAY(1), GENERIC[4], PERSPECTIVE`. */
export interface Declaration {
  file: File;
  first: number;
  last: number;
  /** The constant buffer; -1 if it has none, as in `IN[0]` and, with `perVertex`, `IN[][0]`. */
  dimension: number;
  perVertex: boolean;
  mask: number;
  arrayId: number;
  /** For an output of a geometry shader: the vertex stream of each channel. */
  streams: readonly number[];
  /** All else, as it is written: `GENERIC[4]`, `PERSPECTIVE`. */
  words: string[];
  span: Span;
}

const FIRST_STREAM = [0, 0, 0, 0];

export function declaration(file: File, first: number, last = first, words: string[] = []): Declaration {
  return {
    file,
    first,
    last,
    dimension: -1,
    perVertex: false,
    mask: ALL_CHANNELS,
    arrayId: 0,
    streams: FIRST_STREAM,
    words,
    span: 0,
  };
}

/** Words that would be denormal or NaN as floats are more likely integers. */
export function looksLikeFloat(word: number): boolean {
  const exponent = (word >>> 23) & 0xff;
  return (exponent !== 0 && exponent !== 0xff) || (word & 0x7fffff) === 0;
}

export interface Program {
  stage: Stage;
  properties: Map<string, string>;
  /** Where each stands, in a program that was read. */
  propertySpans?: Map<string, Span>;
  /** Of its first word, in a program that was read. */
  span?: Span;
  declarations: Declaration[];
  /** Four words each. */
  immediates: number[][];
  instructions: Instruction[];
}
