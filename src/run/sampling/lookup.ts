/** One look-up in a texture, by the equations of Vulkan's chapter on image operations. */
import { isIntegerFormat } from '../../ir/texel-format.ts';
import { coordinateCount, type ImageDim } from '../../ir/types.ts';
import type { Sampler, Texture } from '../resources.ts';
import { hasLevels } from '../texture-rules.ts';
import { type Algebra, COMPARISONS, type Row } from './algebra.ts';
import { Face } from './cube.ts';
import { type Axis, type Wrapped, wrapped, wrappedPair } from './wrap.ts';

/** The width, height and depth of a level. */
export interface Extent<V> {
  readonly size: Row<V>;
  readonly floatSize: Row<V>;
}

/** `b` may be anything where its weight is 0. */
export function mix<V>(v: Algebra<V>, a: Row<V>, b: Row<V>, weight: V): Row<V> {
  const rest = v.sub(1, weight);
  const counts = v.fne(weight, 0);
  return a.map((channel, i) => v.add(v.mul(channel, rest), v.mul(v.select(counts, b[i], v.zero), weight)));
}

/** An engine says where the levels lie, and reads their texels. */
export abstract class Lookup<V, Level extends Extent<V>> {
  /** In texels, as floats. */
  offset: Row<V> = [];
  comparator: V | null = null;
  protected readonly texture: Texture;
  protected readonly dim: ImageDim;
  protected readonly face: Face<V> | null;
  private readonly sampler: Sampler;
  /** On the face, for a cube. */
  private readonly position: Row<V>;
  /** Of a texture that is not 3D. For a cube, that of its first face. */
  private readonly layer: V;

  /** @param coord Already projected, and followed by the layer if there is one. */
  constructor(
    protected readonly v: Algebra<V>,
    { texture, sampler, dim }: { texture: Texture; sampler: Sampler; dim: ImageDim },
    coord: Row<V>,
  ) {
    const axes = coordinateCount({ dim });
    const faces = dim === 'cube' ? 6 : 1;
    this.texture = texture;
    this.sampler = sampler;
    this.dim = dim;
    this.face = dim === 'cube' ? new Face(v, coord) : null;
    this.position = this.face?.position ?? coord.slice(0, axes);
    const lastLayer = texture.levels[0].depth / faces - 1;
    this.layer = coord.length > axes ? v.imul(v.roundToInt(v.clamp(coord[axes], 0, lastLayer)), faces) : v.zero;
  }

  /** @param index In range. */
  protected abstract level(index: V): Level;
  /** A coordinate times the size, or as much less as wraps to the same. */
  protected abstract scaled(at: V, axis: Axis<V>): V;
  protected abstract load(level: Level, x: V, y: V, z: V): Row<V>;

  /** The square of the longer gradient, in texels of the first level. */
  footprintOf(gradients: readonly Row<V>[]): V {
    const { v, scale } = this;
    const [across, down] = gradients.map((gradient) =>
      (this.face?.gradientOf(gradient) ?? gradient.slice(0, this.position.length))
        .map((change, axis) => v.mul(change, scale[axis]))
        .map((step) => v.mul(step, step))
        .reduce((sum, square) => v.add(sum, square)),
    );
    return v.max(across, down);
  }

  /** The level that is read: a fraction if two are mixed. */
  levelAt(lod: V, minLod?: V): V {
    const { v, texture } = this;
    if (!hasLevels(texture, this.sampler)) return v.zero;
    const [low, high] = this.limitsOf(minLod).map((limit) => v.clamp(limit, 0, texture.levels.length - 1));
    const level = v.clamp(this.biased(lod), low, high);
    return this.mixesLevels ? level : v.sub(v.ceil(v.add(level, 0.5)), 1);
  }

  sample(lod: V, minLod?: V): Row<V> {
    const { v } = this;
    const linear = this.isLinear(lod, minLod);
    const level = this.levelAt(lod, minLod);
    if (level === v.zero) return this.filtered(this.level(v.zero), linear);
    const finer = this.mixesLevels ? v.floor(level) : level;
    const index = v.roundToInt(finer);
    const texel = this.filtered(this.level(index), linear);
    if (finer === level) return texel;
    const weight = v.sub(level, finer);
    return v.mended(v.fne(weight, 0), texel, (ofFiner) => {
      const coarser = this.level(v.umin(v.iadd(index, 1), this.texture.levels.length - 1));
      return mix(v, ofFiner, this.filtered(coarser, linear), weight);
    });
  }

  /** The four texels that a linear filter would read, counter-clockwise from the one at (0, 1). */
  gather(): Row<V>[] {
    const { v } = this;
    const level = this.level(v.zero);
    const corner = this.inTexels(level).map((at) => v.floor(v.sub(at, 0.5)));
    const inner = this.neighbours(level, corner).flat();
    const channels = this.mendEdges(level, corner, inner, (texels) => texels.flat());
    return [2, 3, 1, 0].map((texel) => channels.slice(4 * texel, 4 * texel + 4));
  }

  /** Texels of the first level for each unit of a coordinate. */
  protected get scale(): Row<V> {
    const { v } = this;
    return this.dim === 'rect' ? [v.float(1), v.float(1)] : this.level(v.zero).floatSize;
  }

  /** The mix of the `neighbours`. */
  protected mixWithin(level: Level, corner: Row<V>, weights: Row<V>): Row<V> {
    return this.mixAll(this.neighbours(level, corner), weights);
  }

  protected axisOf({ size, floatSize }: Level, axis: number): Axis<V> {
    const { width, height, depth } = this.texture.levels[0];
    const largest = [width, height, depth][axis];
    return {
      wrap: this.face === null ? this.sampler.wrap[axis] : 'clamp-to-edge',
      size: size[axis],
      floatSize: floatSize[axis],
      isPowerOfTwo: (largest & (largest - 1)) === 0,
    };
  }

  protected sliceOf(face: Face<V> | null): V {
    return face === null ? this.layer : this.v.iadd(this.layer, face.index);
  }

  private get mixesLevels(): boolean {
    return this.sampler.mipFilter === 'linear' && !isIntegerFormat(this.texture.format);
  }

  private biased(lod: V): V {
    return this.sampler.lodBias === 0 ? lod : this.v.add(lod, this.sampler.lodBias);
  }

  private limitsOf(minLod: V | undefined): Row<V> {
    const { v, sampler } = this;
    return [minLod === undefined ? v.float(sampler.minLod) : v.max(sampler.minLod, minLod), v.float(sampler.maxLod)];
  }

  private isLinear(lod: V, minLod: V | undefined): V {
    const { v, sampler } = this;
    if (isIntegerFormat(this.texture.format)) return v.zero;
    const minifying = sampler.minFilter === 'linear' ? v.ones : v.zero;
    const magnifying = sampler.magFilter === 'linear' ? v.ones : v.zero;
    if (minifying === magnifying) return minifying;
    const [low, high] = this.limitsOf(minLod);
    return v.select(v.flt(0, v.clamp(this.biased(lod), low, high)), minifying, magnifying);
  }

  private inTexels(level: Level): Row<V> {
    const { v, offset } = this;
    return this.position.map((at, axis) => {
      const along = this.axisOf(level, axis);
      const scaled = this.scaled(at, this.dim === 'rect' ? { ...along, floatSize: v.float(1) } : along);
      return axis < offset.length ? v.add(scaled, offset[axis]) : scaled;
    });
  }

  private filtered(level: Level, linear: V): Row<V> {
    const { v } = this;
    const position = this.inTexels(level);
    const nearest = position.map((at) => v.floor(at));
    if (linear === v.zero) {
      const indices = nearest.map((whole, axis) => wrapped(v, whole, this.axisOf(level, axis)));
      return this.texel(level, indices);
    }
    // A lane that does not filter stands right on its texel.
    const shifted = position.map((at, axis) => {
      const centre = this.face === null ? nearest[axis] : v.min(nearest[axis], v.sub(level.floatSize[axis], 1));
      return v.select(linear, v.sub(at, 0.5), centre);
    });
    const corner = shifted.map((at) => v.floor(at));
    const weights = shifted.map((at, axis) => v.sub(at, corner[axis]));
    const inner = this.mixWithin(level, corner, weights);
    return this.mendEdges(level, corner, inner, (texels) => this.mixAll(texels, weights));
  }

  /** Of the texels from `first` on that span the first `axes` axes. */
  private mixAll(texels: Row<V>[], weights: Row<V>, axes = weights.length, first = 0): Row<V> {
    if (axes === 0) return texels[first];
    const near = this.mixAll(texels, weights, axes - 1, first);
    const far = this.mixAll(texels, weights, axes - 1, first + (1 << (axes - 1)));
    return mix(this.v, near, far, weights[axes - 1]);
  }

  /** The texels from `corner` to one further along each axis, with x fastest. On a cube they keep to its face. */
  private neighbours(level: Level, corner: Row<V>): Row<V>[] {
    const pairs = corner.map((whole, axis) => wrappedPair(this.v, whole, this.axisOf(level, axis)));
    const texels: Row<V>[] = [];
    for (let i = 0; i < 1 << corner.length; i++) {
      const indices = pairs.map((pair, axis) => pair[(i >> axis) & 1]);
      texels.push(this.texel(level, indices));
    }
    return texels;
  }

  /** What came of the `neighbours`; or where they reach over an edge of a cube, what `redo` makes of the right ones. */
  private mendEdges(level: Level, corner: Row<V>, inner: Row<V>, redo: (texels: Row<V>[]) => Row<V>): Row<V> {
    const { v } = this;
    if (this.face === null) return inner;
    const [x, y] = corner;
    const isAtEdge = v.or(v.flt(v.min(x, y), 0), v.fle(v.sub(level.floatSize[0], 1), v.max(x, y)));
    return v.mended(isAtEdge, inner, (channels) =>
      redo(this.aroundEdges(level, corner)).map((outer, i) => v.select(isAtEdge, outer, channels[i])),
    );
  }

  /** As `neighbours`, on a cube, where some may lie on other faces. */
  private aroundEdges(level: Level, corner: Row<V>): Row<V>[] {
    const { v } = this;
    const [size] = level.floatSize;
    const axis = this.axisOf(level, 0);
    const taps = [0, 1, 2, 3].map((i) => {
      const at = corner.map((whole, k) => ((i >> k) & 1 ? v.add(whole, 1) : whole));
      const [outsideX, outsideY] = at.map((whole) => v.or(v.flt(whole, 0), v.fle(size, whole)));
      const outside = v.or(outsideX, outsideY);
      const next = this.face!.across(at, size);
      const [x, y] = next.position.map((there, k) =>
        wrapped(v, v.select(outside, v.floor(v.mul(there, size)), at[k]), axis),
      );
      const z = v.select(outside, this.sliceOf(next), this.sliceOf(this.face));
      return { texel: this.compared(this.load(level, x.index, y.index, z)), isCorner: v.and(outsideX, outsideY) };
    });
    // Only three texels meet at a corner, and their mean stands for the fourth. Integers take the opposite one.
    return taps.map(({ texel, isCorner }, i) =>
      texel.map((channel, k) => {
        const [a, b, opposite] = [1, 2, 3].map((step) => taps[i ^ step].texel[k]);
        const mean = isIntegerFormat(this.texture.format) ? opposite : v.div(v.add(v.add(a, b), opposite), 3);
        return v.select(isCorner, mean, channel);
      }),
    );
  }

  private texel(level: Level, indices: readonly Wrapped<V>[]): Row<V> {
    const { v, sampler } = this;
    const z = indices[2]?.index ?? this.sliceOf(this.face);
    const stored = this.compared(this.load(level, indices[0].index, indices[1]?.index ?? v.zero, z));
    const outside = indices.reduce((any, index) => v.or(any, index.outside), v.zero);
    if (outside === v.zero) return stored;
    const isInteger = isIntegerFormat(this.texture.format);
    const border = this.compared(sampler.border.map((channel) => (isInteger ? v.int(channel) : v.float(channel))));
    return stored.map((channel, i) => v.select(outside, border[i], channel));
  }

  private compared(texel: Row<V>): Row<V> {
    const { v, comparator } = this;
    if (comparator === null) return texel;
    const reference = this.texture.format.kind === 'unorm' ? v.clamp(comparator, 0, 1) : comparator;
    const passes = COMPARISONS[this.sampler.compare](v, reference, texel[0]);
    return [v.select(passes, v.float(1), v.zero), v.zero, v.zero, v.float(1)];
  }
}
