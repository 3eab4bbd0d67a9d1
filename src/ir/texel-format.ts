/** The formats of images and attachments. */
import { UsageError } from './diagnostics.ts';

export interface TexelFormat {
  readonly kind: 'unorm' | 'snorm' | 'float' | 'uint' | 'sint';
  /** The width of each channel that it has. */
  readonly bits: readonly number[];
}

const KIND_BY_SUFFIX: Readonly<Record<string, TexelFormat['kind']>> = {
  '': 'unorm',
  snorm: 'snorm',
  f: 'float',
  ui: 'uint',
  i: 'sint',
};

/** @param name As SPIR-V names it, in any case: `Rgba8`, `rg16f`, `R32ui`, `Rgb10A2`. */
export function texelFormat(name: string): TexelFormat {
  const lowerCase = name.toLowerCase();
  if (lowerCase === 'r11fg11fb10f') return { kind: 'float', bits: [11, 11, 10] };
  if (lowerCase === 'bgra8') return texelFormat('rgba8');
  const match = /^(r|rg|rgb|rgba)(8|16|32|10a2)(|snorm|f|ui|i)$/.exec(lowerCase);
  if (match === null) throw new UsageError(`there is no texel format '${name}': try rgba8, rgba32f or r32ui`);
  const [, channels, size, suffix] = match;
  const bits = size === '10a2' ? [10, 10, 10, 2] : Array.from(channels, () => Number(size));
  return { kind: KIND_BY_SUFFIX[suffix], bits };
}

export function isIntegerFormat({ kind }: TexelFormat): boolean {
  return kind === 'uint' || kind === 'sint';
}
