/** Blend state, in WebGPU's words. It is plain JSON, and the drawing pipeline takes the same. */
import { UsageError } from '../../../ir/diagnostics.ts';
import { type TexelFormat, texelFormat } from '../../../ir/texel-format.ts';

export type BlendColor = 'src' | 'src1' | 'dst' | 'constant';

type Operand = BlendColor | `${BlendColor}-alpha`;

export type BlendFactor = 'zero' | 'one' | 'src-alpha-saturated' | Operand | `one-minus-${Operand}`;

export const BLEND_OPERATIONS = ['add', 'subtract', 'reverse-subtract', 'min', 'max'] as const;

/** By default `add`, `one` and `zero`. */
export interface BlendComponent {
  operation?: (typeof BLEND_OPERATIONS)[number];
  srcFactor?: BlendFactor;
  dstFactor?: BlendFactor;
}

export interface Blend {
  color: BlendComponent;
  /** As `color` by default. */
  alpha?: BlendComponent;
  constant?: readonly number[];
}

/** For the bits s and d of the source and the destination, the result is bit 2s + d of an operation's place here. */
export const LOGIC_OPS =
  'clear nor and_inverted copy_inverted and_reverse invert xor nand and equiv noop or_inverted copy or_reverse or set'.split(
    ' ',
  );

export interface BlendTarget {
  /** A name such as `rgba8`, `rgba8srgb`, `rg16f` or `r32ui`, or the kind and the widths of the channels. */
  format: string | TexelFormat;
  blend?: Blend;
  /** A bit for each channel that is written, red lowest. All by default. */
  writeMask?: number;
}

export interface BlendState {
  /** By location. Where there is none, the output is left as it is. */
  targets: readonly (BlendTarget | null)[];
  /** One of `LOGIC_OPS`, or its number. It turns blending off. */
  logicOp?: string | number;
}

/** Zero is inverted one. */
export interface Factor {
  readonly of: BlendColor | 'one' | 'saturated';
  readonly isAlpha: boolean;
  readonly isInverted: boolean;
}

export function parseFactor(factor: BlendFactor): Factor {
  if (factor === 'zero' || factor === 'one') return { of: 'one', isAlpha: false, isInverted: factor === 'zero' };
  if (factor === 'src-alpha-saturated') return { of: 'saturated', isAlpha: false, isInverted: false };
  const [, inverted, color, alpha] = /^(one-minus-)?(src1?|dst|constant)(-alpha)?$/.exec(factor) ?? [];
  if (color === undefined) throw new UsageError(`there is no blend factor '${factor}'`);
  return { of: color as BlendColor, isAlpha: alpha !== undefined, isInverted: inverted !== undefined };
}

export function logicOpOf({ logicOp }: BlendState): number | undefined {
  const number = typeof logicOp === 'string' ? LOGIC_OPS.indexOf(logicOp) : logicOp;
  if (number === undefined || LOGIC_OPS[number] !== undefined) return number;
  throw new UsageError(`there is no logic operation '${logicOp}'; there are ${LOGIC_OPS.join(', ')}`);
}

/** The shader sees an sRGB attachment as linear, so only logic operations care. */
export function formatOf({ format }: BlendTarget): TexelFormat & { isSrgb: boolean } {
  if (typeof format === 'string') {
    return { ...texelFormat(format.replace(/srgb$/i, '')), isSrgb: /srgb$/i.test(format) };
  }
  const isWidth = (width: number): boolean => Number.isInteger(width) && width >= 1 && width <= 32;
  const fits =
    /^([us]norm|float|[us]int)$/.test(format?.kind) && format.bits?.length <= 4 && format.bits.every(isWidth);
  if (!fits) throw new UsageError("a blend target's format is a name, or a kind and up to four widths of 1 to 32 bits");
  return { ...format, isSrgb: false };
}
