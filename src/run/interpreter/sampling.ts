/** One look-up in a texture, by the equations of Vulkan's chapter on image operations. */
import { log2, roundEven } from '../../ir/math.ts';
import { isIntegerFormat } from '../../ir/texel-format.ts';
import { coordinateCount, type ImageDim } from '../../ir/types.ts';
import { compare } from '../comparison.ts';
import type { HeapViews } from '../heap.ts';
import type { Filter, Level, Sampler, Texture, Wrap } from '../resources.ts';
import { readTexel, type Texel, texelAddress } from '../texture.ts';
import { hasLevels, mixesLevels } from '../texture-rules.ts';
import { acrossEdge, faceCoordinates, faceGradient, faceOf } from './cube.ts';

const clamp = (value: number, low: number, high: number): number => Math.min(Math.max(value, low), high);
const modulo = (value: number, divisor: number): number => ((value % divisor) + divisor) % divisor;
const sizeOf = ({ width, height, depth }: Level): number[] => [width, height, depth];

function mix(a: Texel, b: Texel, weight: number): Texel {
  return weight === 0 ? a : a.map((channel, i) => channel * (1 - weight) + b[i] * weight);
}

/** -1 stands for the border. */
function wrapped(index: number, size: number, wrap: Wrap): number {
  if (wrap === 'repeat') return modulo(index, size);
  if (wrap === 'clamp-to-edge') return clamp(index, 0, size - 1);
  if (wrap === 'clamp-to-border') return index >= 0 && index < size ? index : -1;
  const folded = modulo(index, 2 * size);
  return folded < size ? folded : 2 * size - 1 - folded;
}

export class Lookup {
  /** In texels. */
  offset: readonly number[] = [];
  comparator: number | null = null;
  private readonly face: number;
  /** On the face, for a cube. */
  private readonly position: readonly number[];
  /** Of a texture that is not 3D. */
  private readonly layer: number;

  /** @param coord Already projected, and followed by the layer if there is one. */
  constructor(
    private readonly views: HeapViews,
    private readonly texture: Texture,
    private readonly sampler: Sampler,
    private readonly dim: ImageDim,
    private readonly coord: readonly number[],
  ) {
    const axes = coordinateCount({ dim });
    const faces = dim === 'cube' ? 6 : 1;
    this.face = dim === 'cube' ? faceOf(coord) : 0;
    this.position = dim === 'cube' ? faceCoordinates(this.face, coord) : coord.slice(0, axes);
    this.layer = faces * clamp(roundEven(coord[axes] || 0), 0, texture.levels[0].depth / faces - 1);
  }

  /** The level of detail that the gradients of the coordinate give, before any bias or clamp. */
  lodOf(ddx: readonly number[], ddy: readonly number[]): number {
    const size = sizeOf(this.texture.levels[0]);
    const squaredLength = (gradient: readonly number[]): number => {
      const change = this.dim === 'cube' ? faceGradient(this.face, this.coord, gradient) : gradient;
      const inTexels = this.position.map((_, axis) => change[axis] * (this.dim === 'rect' ? 1 : size[axis]));
      return inTexels.reduce((sum, step) => sum + step * step, 0);
    };
    return log2(Math.max(squaredLength(ddx), squaredLength(ddy))) / 2;
  }

  /** The level that is read: a fraction if two are mixed. */
  levelAt(lod: number, minLod = -Infinity): number {
    const { texture, sampler } = this;
    const level = clamp(this.clamped(lod, minLod), 0, hasLevels(texture, sampler) ? texture.levels.length - 1 : 0);
    return mixesLevels(texture, sampler) ? level : Math.ceil(level + 0.5) - 1;
  }

  sample(lod: number, minLod = -Infinity): Texel {
    const { levels, format } = this.texture;
    const chosen = this.clamped(lod, minLod) > 0 ? this.sampler.minFilter : this.sampler.magFilter;
    const filter = isIntegerFormat(format) ? 'nearest' : chosen;
    const level = this.levelAt(lod, minLod);
    const finer = Math.floor(level);
    const texel = this.filtered(levels[finer], filter);
    return level === finer ? texel : mix(texel, this.filtered(levels[finer + 1], filter), level - finer);
  }

  /** The four texels that a linear filter would read, counter-clockwise from the one at (0, 1). */
  gather(): Texel[] {
    const [level] = this.texture.levels;
    const [x, y] = this.inTexels(level).map((at) => Math.floor(at - 0.5));
    return [
      this.texel(level, [x, y + 1]),
      this.texel(level, [x + 1, y + 1]),
      this.texel(level, [x + 1, y]),
      this.texel(level, [x, y]),
    ];
  }

  private clamped(lod: number, minLod: number): number {
    const { sampler } = this;
    return clamp((lod || 0) + sampler.lodBias, Math.max(sampler.minLod, minLod), sampler.maxLod);
  }

  private inTexels(level: Level): number[] {
    const size = sizeOf(level);
    return this.position.map((at, axis) => {
      const scaled = Math.fround(this.dim === 'rect' ? at : at * size[axis]);
      return clamp(scaled || 0, -(2 ** 31), 2 ** 31) + (this.offset[axis] ?? 0);
    });
  }

  private filtered(level: Level, filter: Filter): Texel {
    const position = this.inTexels(level);
    if (filter === 'nearest') {
      const index = position.map(Math.floor);
      return this.texel(level, this.dim === 'cube' ? index.map((at) => clamp(at, 0, level.width - 1)) : index);
    }
    const along = (axis: number, index: number[]): Texel => {
      if (axis === position.length) return this.texel(level, index);
      const low = Math.floor(position[axis] - 0.5);
      return mix(along(axis + 1, [...index, low]), along(axis + 1, [...index, low + 1]), position[axis] - 0.5 - low);
    };
    return along(0, []);
  }

  private texel(level: Level, index: readonly number[]): Texel {
    if (this.dim === 'cube') return this.cubeTexel(level, index[0], index[1]);
    const size = sizeOf(level);
    const [x, y = 0, z = this.layer] = index.map((at, axis) => wrapped(at, size[axis], this.sampler.wrap[axis]));
    return Math.min(x, y, z) < 0 ? this.compared([...this.sampler.border]) : this.stored(level, x, y, z);
  }

  private cubeTexel(level: Level, x: number, y: number): Texel {
    const [insideX, insideY] = [clamp(x, 0, level.width - 1), clamp(y, 0, level.width - 1)];
    if (x === insideX && y === insideY) return this.stored(level, x, y, this.layer + this.face);
    if (x === insideX || y === insideY) {
      const [nextX, nextY, face] = acrossEdge(this.face, x, y, level.width);
      return this.stored(level, nextX, nextY, this.layer + face);
    }
    // Only three texels meet at a corner, and their mean stands for the fourth.
    const own = this.cubeTexel(level, insideX, insideY);
    if (isIntegerFormat(this.texture.format)) return own;
    return mix(mix(this.cubeTexel(level, x, insideY), this.cubeTexel(level, insideX, y), 1 / 2), own, 1 / 3);
  }

  private stored(level: Level, x: number, y: number, z: number): Texel {
    return this.compared(readTexel(this.views, this.texture, texelAddress(this.texture, level, x, y, z)));
  }

  private compared(texel: Texel): Texel {
    if (this.comparator === null) return texel;
    const reference = this.texture.format.kind === 'unorm' ? clamp(this.comparator, 0, 1) : this.comparator;
    return [Number(compare(this.sampler.compare, reference, texel[0])), 0, 0, 1];
  }
}
