/** The textures that tests ask for by name. */

import { texelFormat } from '../../ir/texel-format.ts';
import type { ImageDim } from '../../ir/types.ts';
import type { Heap } from '../heap.ts';
import { DEFAULT_SAMPLER, type Resource, type Sampler } from '../resources.ts';
import { createTexture, fillLevel, type Texel, type TextureShape } from '../texture.ts';

const RGBW = [
  [1, 0, 0, 1],
  [0, 1, 0, 1],
  [0, 0, 1, 1],
  [1, 1, 1, 1],
];

const SECOND_SLICE = [
  [1, 1, 0, 1],
  [1, 0, 1, 1],
  [0, 1, 1, 1],
  [0, 0, 0, 1],
];

/** How a depth texture's one channel is spread. */
export const DEPTH_MODES: ReadonlyMap<string, Resource['swizzle']> = new Map([
  ['luminance', [0, 0, 0, 5]],
  ['intensity', [0, 0, 0, 0]],
  ['alpha', [4, 4, 4, 0]],
  ['red', [0, 4, 4, 5]],
]);

const NEAREST: Sampler = {
  ...DEFAULT_SAMPLER,
  magFilter: 'nearest',
  minFilter: 'nearest',
  mipFilter: 'none',
  wrap: ['clamp-to-edge', 'clamp-to-edge', 'clamp-to-edge'],
};

function drawn(
  heap: Heap,
  shape: Partial<TextureShape>,
  texelAt: (x: number, y: number, z: number, level: number) => Texel,
  sampler: Partial<Sampler> = {},
): Resource {
  const texture = createTexture(heap, { dim: '2d', format: texelFormat('rgba8'), width: 1, ...shape });
  for (const [index, level] of texture.levels.entries()) {
    fillLevel(heap.views, texture, level, (x, y, z) => texelAt(x, y, z, index));
  }
  return { texture, sampler: { ...NEAREST, ...sampler } };
}

/** What a unit without a texture gives. */
export function black(heap: Heap, dim: ImageDim): Resource {
  return drawn(heap, { dim, depth: dim === 'cube' ? 6 : 1 }, () => [0, 0, 0, 1]);
}

/** Red, green, blue and white quarters. */
export function rgbw(heap: Heap, width: number, height: number): Resource {
  return drawn(heap, { width, height }, (x, y) => RGBW[Number(x >= width >> 1) + 2 * Number(y >= height >> 1)]);
}

export function rgbw1d(heap: Heap): Resource {
  return drawn(heap, { dim: '1d', width: 4 }, (x) => RGBW[x]);
}

export function rgbw3d(heap: Heap): Resource {
  return drawn(heap, { dim: '3d', width: 2, height: 2, depth: 2 }, (x, y, z) => [RGBW, SECOND_SLICE][z][x + 2 * y]);
}

/** Levels of red, green, blue and white. */
export function miptree(heap: Heap): Resource {
  return drawn(heap, { width: 8, height: 8, levels: 4 }, (_x, _y, _z, level) => RGBW[level], { mipFilter: 'nearest' });
}

/** Four squares, inside a red border. */
export function checkerboard(heap: Heap, width: number, height: number, first: Texel, second: Texel): Resource {
  const wrap = ['clamp-to-border', 'clamp-to-border', 'clamp-to-border'] as const;
  const texelAt = (x: number, y: number): Texel => (x < width >> 1 === y < height >> 1 ? first : second);
  return drawn(heap, { width, height }, texelAt, { wrap, border: [1, 0, 0, 1] });
}

/** Depths from 0 on the left to 1 on the right. */
export function depthRamp(heap: Heap, dim: ImageDim, width: number, height: number): Resource {
  const format = { kind: 'unorm', bits: [24] } as const;
  const ramp = drawn(heap, { dim, format, width, height }, (x) => [x / (width - 1)], { compare: 'greater' });
  return { ...ramp, swizzle: DEPTH_MODES.get('luminance') };
}
