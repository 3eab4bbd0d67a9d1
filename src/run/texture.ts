/** Making textures, and reading and writing their texels. */

import { roundFloat } from '../ir/bits.ts';
import { exponentOf, ldexp, roundEven } from '../ir/math.ts';
import type { TexelFormat } from '../ir/texel-format.ts';
import { texelFormat } from '../ir/texel-format.ts';
import type { BaseType, ImageDim } from '../ir/types.ts';
import type { Address, Heap, HeapViews } from './heap.ts';
import type { Level, Texture } from './resources.ts';

/** Red, green, blue and alpha, as floats or as integers. */
export type Texel = number[];

/** Four channels of 32 bits. */
export function widestFormat(base: BaseType): TexelFormat {
  return texelFormat(base === 'float' ? 'rgba32f' : base === 'int' ? 'rgba32i' : 'rgba32ui');
}

export interface TextureShape {
  dim: ImageDim;
  format: TexelFormat;
  width: number;
  height?: number;
  /** As in `Level`. */
  depth?: number;
  /** At most this many, and 1 by default. */
  levels?: number;
  samples?: number;
}

/** All channels start as zero. */
export function createTexture(heap: Heap, shape: TextureShape): Texture {
  const { dim, format, samples = 1 } = shape;
  const isBytes = format.kind === 'unorm' && format.bits.length === 4 && format.bits.every((bits) => bits === 8);
  const texelBytes = isBytes ? 4 : 16;
  const halve = (size: number): number => Math.max(1, size >> 1);
  const levels: Level[] = [];
  let { width, height = 1, depth = 1 } = shape;
  while (levels.length < (shape.levels ?? 1)) {
    levels.push({ address: heap.allocate(width * height * depth * samples * texelBytes), width, height, depth });
    if (Math.max(width, height, dim === '3d' ? depth : 1) === 1) break;
    [width, height, depth] = [halve(width), halve(height), dim === '3d' ? halve(depth) : depth];
  }
  const texture: Texture = { dim, format, texelBytes, samples, levels };
  if (format.bits.length < 4) for (const level of levels) clearLevel(heap.views, texture, level, [0, 0, 0, 1]);
  return texture;
}

export function texelAddress(texture: Texture, level: Level, x: number, y: number, z = 0, sample = 0): Address {
  return level.address + (((z * level.height + y) * level.width + x) * texture.samples + sample) * texture.texelBytes;
}

export function texelCount({ samples }: Texture, { width, height, depth }: Level): number {
  return width * height * depth * samples;
}

function channelsOf(views: HeapViews, { kind }: TexelFormat): Float32Array | Int32Array | Uint32Array {
  return kind === 'uint' ? views.words : kind === 'sint' ? views.ints : views.floats;
}

export function readTexel(views: HeapViews, texture: Texture, address: Address): Texel {
  if (texture.texelBytes === 4) {
    const { bytes } = views;
    return [bytes[address] / 255, bytes[address + 1] / 255, bytes[address + 2] / 255, bytes[address + 3] / 255];
  }
  const channels = channelsOf(views, texture.format);
  const first = address >> 2;
  return [channels[first], channels[first + 1], channels[first + 2], channels[first + 3]];
}

export function writeTexel(views: HeapViews, texture: Texture, address: Address, texel: ArrayLike<number>): void {
  const { format } = texture;
  if (texture.texelBytes === 4) {
    for (let i = 0; i < 4; i++) views.bytes[address + i] = toUnormByte(texel[i] ?? 0);
    return;
  }
  const channels = channelsOf(views, format);
  for (let i = 0; i < 4; i++) {
    const isMissing = i >= format.bits.length;
    channels[(address >> 2) + i] = isMissing ? Number(i === 3) : quantize(texel[i] ?? 0, format.kind, format.bits[i]);
  }
}

function toUnormByte(value: number): number {
  return value >= 1 ? 255 : value > 0 ? (value * 255 + 0.5) | 0 : 0;
}

function quantize(value: number, kind: TexelFormat['kind'], bits: number): number {
  if (kind === 'uint') return (value << (32 - bits)) >>> (32 - bits);
  if (kind === 'sint') return (value << (32 - bits)) >> (32 - bits);
  if (kind === 'float') return bits >= 16 ? roundFloat(value, bits) : toSmallFloat(value, bits - 5);
  const largest = 2 ** (kind === 'snorm' ? bits - 1 : bits) - 1;
  const clamped = Math.min(Math.max(value || 0, kind === 'snorm' ? -1 : 0), 1);
  return Math.round(clamped * largest) / largest;
}

/** The unsigned floats of 11 and 10 bits, which have the exponent of a half. */
function toSmallFloat(value: number, fractionBits: number): number {
  if (value <= 0) return 0;
  if (!Number.isFinite(value)) return value;
  const step = Math.max(exponentOf(value) - 1, -14) - fractionBits;
  return Math.min(ldexp(roundEven(ldexp(value, -step)), step), 65536 - ldexp(1, 15 - fractionBits));
}

export function clearLevel(views: HeapViews, texture: Texture, level: Level, texel: ArrayLike<number>): void {
  const { address } = level;
  const size = texelCount(texture, level) * texture.texelBytes;
  writeTexel(views, texture, address, texel);
  for (let done: number = texture.texelBytes; done < size; done *= 2) {
    views.bytes.copyWithin(address + done, address, address + Math.min(done, size - done));
  }
}

/** Sets every sample of every texel of a level. */
export function fillLevel(
  views: HeapViews,
  texture: Texture,
  level: Level,
  texelAt: (x: number, y: number, z: number, sample: number) => ArrayLike<number>,
): void {
  let address = level.address;
  for (let z = 0; z < level.depth; z++) {
    for (let y = 0; y < level.height; y++) {
      for (let x = 0; x < level.width; x++) {
        for (let sample = 0; sample < texture.samples; sample++, address += texture.texelBytes) {
          writeTexel(views, texture, address, texelAt(x, y, z, sample));
        }
      }
    }
  }
}

/** Fills each level after the first with the means of boxes of the one before. */
export function generateMipmaps(views: HeapViews, texture: Texture): void {
  const corners = texture.dim === '3d' ? 8 : 4;
  texture.levels.slice(1).forEach((level, index) => {
    const finer = texture.levels[index];
    const along = (at: number, step: number, size: number): number => Math.min(2 * at + (step & 1), size - 1);
    fillLevel(views, texture, level, (x, y, z) => {
      const mean = [0, 0, 0, 0];
      for (let corner = 0; corner < corners; corner++) {
        const slice = corners === 8 ? along(z, corner >> 2, finer.depth) : z;
        const column = along(x, corner, finer.width);
        const address = texelAddress(texture, finer, column, along(y, corner >> 1, finer.height), slice);
        const texel = readTexel(views, texture, address);
        for (let i = 0; i < 4; i++) mean[i] += texel[i] / corners;
      }
      return mean;
    });
  });
}
