/** The code of one look-up, for one texture and one sampler. It follows the interpreter's `Lookup`. */

import { isIntegerFormat } from '../../../ir/texel-format.ts';
import { coordinateCount, type ImageDim } from '../../../ir/types.ts';
import type { Sampler, Texture } from '../../resources.ts';
import { hasLevels, mixesLevels } from '../../texture-rules.ts';
import { type Node, Rate } from '../graph.ts';
import { GATHER_NEXT } from '../operations.ts';
import type { Translator, Words } from '../translator.ts';
import { isPowerOfTwo, type Vectors } from '../vectors.ts';
import { Face } from './cube.ts';
import {
  COMPARISONS,
  knownLevel,
  type LevelNodes,
  levelTableBytes,
  loadTexel,
  mixBytes,
  rowOffset,
  tabledLevel,
  texelStride,
  writeLevelTable,
} from './texels.ts';
import { type Axis, type Wrapped, withinPeriod, wrapped, wrappedPair } from './wrap.ts';

/** @param index In range. */
export function levelOf(t: Translator, texture: Texture, index: Node, isQuadWide = false): LevelNodes {
  if (index.word !== undefined || texture.levels.length === 1) return knownLevel(t.v, texture, index.word ?? 0);
  const table = t.allocate(texture, levelTableBytes(texture), (at) => writeLevelTable(t.context.heap, texture, at));
  return tabledLevel(t.v, table, index, isQuadWide || index.rate !== Rate.Varying);
}

/** `b` may be anything where its weight is 0. */
function mix(v: Vectors, a: Words, b: Words, weight: Node): Words {
  return a.map((channel, i) => v.add(v.mul(channel, v.sub(1, weight)), v.mul(v.and(b[i], v.fne(weight, 0)), weight)));
}

export class Lookup {
  /** In texels, as floats. */
  offset: Words = [];
  comparator: Node | null = null;
  private readonly v: Vectors;
  private readonly face: Face | null;
  /** On the face, for a cube. */
  private readonly position: Words;
  /** Of a texture that is not 3D. For a cube, that of its first face. */
  private readonly layer: Node;

  /** @param coord Followed by the layer if there is one. */
  constructor(
    private readonly t: Translator,
    private readonly texture: Texture,
    private readonly sampler: Sampler,
    private readonly dim: ImageDim,
    private readonly coord: Words,
  ) {
    const { v } = t;
    const axes = coordinateCount({ dim });
    const faces = dim === 'cube' ? 6 : 1;
    this.v = v;
    this.face = dim === 'cube' ? new Face(v, coord) : null;
    this.position = this.face?.position ?? coord.slice(0, axes);
    const lastLayer = texture.levels[0].depth / faces - 1;
    this.layer = coord.length > axes ? v.imul(v.roundToInt(v.clamp(coord[axes], 0, lastLayer)), faces) : v.zero;
  }

  /** The square of the longer gradient, in texels of the first level. */
  footprintOf(gradients: readonly Words[]): Node {
    const { v } = this;
    const [across, down] = gradients.map((gradient) =>
      (this.face?.gradientOf(gradient) ?? gradient)
        .map((change, axis) => v.mul(change, this.scaleOf(axis)))
        .map((step) => v.mul(step, step))
        .reduce((sum, square) => v.add(sum, square)),
    );
    return v.max(across, down);
  }

  /** The same, from the coarse derivatives of the coordinate. */
  implicitFootprint(): Node {
    const { v, coord } = this;
    if (this.face !== null || this.position.length !== 2) {
      const spatial = coord.slice(0, coordinateCount({ dim: this.dim }));
      return this.footprintOf(
        [1, 2].map((lane) => spatial.map((at) => v.sub(v.broadcast(at, lane), v.broadcast(at, 0)))),
      );
    }
    // The four derivatives fit one vector.
    const [s, t] = coord;
    const changes = v.sub(v.shuffle(s, t, [1, 2, 5, 6]), v.shuffle(s, t, [0, 0, 4, 4]));
    const steps = v.mul(changes, v.shuffle(this.scaleOf(0), this.scaleOf(1), [0, 0, 4, 4]));
    const squares = v.mul(steps, steps);
    const lengths = v.add(squares, v.swizzle(squares, [2, 3, 0, 1]));
    return v.max(v.max(0, lengths), v.swizzle(lengths, [1, 0, 3, 2]));
  }

  /** The level that is read: a fraction if two are mixed. */
  levelAt(lod: Node, minLod?: Node): Node {
    const { v, texture } = this;
    if (!hasLevels(texture, this.sampler)) return v.zero;
    const level = v.clamp(this.clamped(lod, minLod), 0, texture.levels.length - 1);
    return this.mixesLevels ? level : v.ceil(v.sub(level, 0.5));
  }

  /** @param isQuadWide Whether `lod` and `minLod` are the same in the four lanes. */
  sample(lod: Node, minLod: Node | undefined, isQuadWide: boolean): Words {
    const { t, v, texture } = this;
    const linear = this.linearLanes(lod, minLod);
    const level = this.levelAt(lod, minLod);
    if (level === v.zero) return this.filtered(knownLevel(v, texture, 0), linear);
    const finer = this.mixesLevels ? v.floor(level) : level;
    const index = v.roundToInt(finer);
    const texel = this.filtered(levelOf(t, texture, index, isQuadWide), linear);
    if (!this.mixesLevels) return texel;
    const weight = v.sub(level, finer);
    const coarser = v.when(v.fne(weight, 0), () =>
      this.filtered(levelOf(t, texture, v.umin(v.iadd(index, 1), texture.levels.length - 1), isQuadWide), linear),
    );
    return mix(v, texel, coarser, weight);
  }

  /** The four texels that a linear filter would read, counter-clockwise from the one at (0, 1). */
  gather(): Words[] {
    const { v } = this;
    const level = knownLevel(v, this.texture, 0);
    const corner = this.inTexels(level).map((at) => v.floor(v.sub(at, 0.5)));
    const [upperLeft, upperRight, lowerLeft, lowerRight] = this.neighbours(level, corner);
    return [lowerLeft, lowerRight, upperRight, upperLeft];
  }

  private get mixesLevels(): boolean {
    return mixesLevels(this.texture, this.sampler);
  }

  private scaleOf(axis: number): Node {
    return this.dim === 'rect' ? this.v.float(1) : knownLevel(this.v, this.texture, 0).floatSize[axis];
  }

  private clamped(lod: Node, minLod: Node | undefined): Node {
    const { v, sampler } = this;
    const low = minLod === undefined ? sampler.minLod : v.max(sampler.minLod, minLod);
    return v.clamp(sampler.lodBias === 0 ? lod : v.add(lod, sampler.lodBias), low, sampler.maxLod);
  }

  private linearLanes(lod: Node, minLod: Node | undefined): Node {
    const { v, sampler } = this;
    if (isIntegerFormat(this.texture.format)) return v.zero;
    const [minifying, magnifying] = [sampler.minFilter, sampler.magFilter].map((is) =>
      is === 'linear' ? v.ones : v.zero,
    );
    return v.select(v.flt(0, this.clamped(lod, minLod)), minifying, magnifying);
  }

  private inTexels(level: LevelNodes): Words {
    const { v, offset } = this;
    return this.position.map((at, axis) => {
      const scaled =
        this.dim === 'rect' ? at : v.mul(withinPeriod(v, at, this.axisOf(level, axis)), level.floatSize[axis]);
      return axis < offset.length ? v.add(scaled, offset[axis]) : scaled;
    });
  }

  private axisOf({ size, floatSize }: LevelNodes, axis: number): Axis {
    const { width, height, depth } = this.texture.levels[0];
    return {
      wrap: this.face === null ? this.sampler.wrap[axis] : 'clamp-to-edge',
      size: size[axis],
      floatSize: floatSize[axis],
      isPowerOfTwo: isPowerOfTwo([width, height, depth][axis]),
    };
  }

  private filtered(level: LevelNodes, linear: Node): Words {
    const { v } = this;
    const position = this.inTexels(level);
    const nearest = position.map((at) => v.floor(at));
    if (linear === v.zero) {
      const indices = nearest.map((whole, axis) => wrapped(v, whole, this.axisOf(level, axis)));
      return this.texel(level, indices, this.face);
    }
    // A lane that does not filter stands right on its texel.
    const shifted = position.map((at, axis) => {
      const centre = this.face === null ? nearest[axis] : v.min(nearest[axis], v.sub(level.floatSize[axis], 1));
      return v.select(linear, v.sub(at, 0.5), centre);
    });
    const corner = shifted.map((at) => v.floor(at));
    const weights = shifted.map((at, axis) => v.sub(at, corner[axis]));
    const hasBorder = this.face === null && this.sampler.wrap.slice(0, corner.length).includes('clamp-to-border');
    if (this.texture.texelBytes !== 4 || this.comparator !== null || hasBorder || corner.length === 1) {
      return this.mixAll(this.neighbours(level, corner), weights);
    }
    if (this.face === null) return this.mixAsBytes(level, corner, weights);
    const inner = this.mixAsBytes(level, corner, weights);
    const isAtEdge = this.reachesOverEdge(level, corner);
    const outer = v.when(isAtEdge, () => this.mixAll(this.aroundEdges(level, corner), weights));
    return inner.map((channel, i) => v.select(isAtEdge, outer[i], channel));
  }

  private mixAll(texels: Words[], weights: Words): Words {
    const halve = (left: Words[], weight: Node): Words[] =>
      Array.from({ length: left.length / 2 }, (_, i) => mix(this.v, left[2 * i], left[2 * i + 1], weight));
    return weights.reduce(halve, texels)[0];
  }

  private mixAsBytes(level: LevelNodes, corner: Words, [across, down, deep]: Words): Words {
    const { v } = this;
    const [columns, rows, slices] = corner.map((whole, axis) => wrappedPair(v, whole, this.axisOf(level, axis)));
    // One load gets both texels of a row, except at its ends.
    const distance = v.isub(v.shl(columns[1].index, 2), v.shl(columns[0].index, 2));
    const inSlice = (z: Node): Words => {
      const words = rows.map((y) => {
        const left = this.addressOf(level, columns[0].index, y.index, z);
        const [first, next] = v.gatherPairs(left, 'fixed');
        return [first, v.pure(GATHER_NEXT, [left, distance, next, v.xor(distance, 4)])];
      });
      return mixBytes(v, words, across, down);
    };
    if (slices === undefined) return inSlice(this.sliceOf(this.face));
    return mix(v, inSlice(slices[0].index), inSlice(slices[1].index), deep);
  }

  /** The texels from `corner` to one further along each axis, with x fastest. */
  private neighbours(level: LevelNodes, corner: Words): Words[] {
    const { v, face } = this;
    const pairs = corner.map((whole, axis) => wrappedPair(v, whole, this.axisOf(level, axis)));
    const inner = Array.from({ length: 1 << corner.length }, (_, i) => {
      const indices = pairs.map((pair, axis) => pair[(i >> axis) & 1]);
      return this.texel(level, indices, face);
    });
    if (face === null) return inner;
    const isAtEdge = this.reachesOverEdge(level, corner);
    const outer = v.when(isAtEdge, () => this.aroundEdges(level, corner));
    return inner.map((texel, i) => texel.map((channel, k) => v.select(isAtEdge, outer[i][k], channel)));
  }

  private reachesOverEdge({ floatSize: [size] }: LevelNodes, [x, y]: Words): Node {
    const { v } = this;
    return v.or(v.flt(v.min(x, y), 0), v.fle(v.sub(size, 1), v.max(x, y)));
  }

  /** As `neighbours`, on a cube, where some may lie on other faces. */
  private aroundEdges(level: LevelNodes, corner: Words): Words[] {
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
      return { texel: this.stored(this.addressOf(level, x.index, y.index, z)), isCorner: v.and(outsideX, outsideY) };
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

  private sliceOf(face: Face | null): Node {
    return face === null ? this.layer : this.v.iadd(this.layer, face.index);
  }

  private addressOf(level: LevelNodes, x: Node, y: Node, z: Node): Node {
    const { v, texture } = this;
    return v.iadd(rowOffset(v, texture, level, y, z), v.iadd(v.imul(x, texelStride(texture)), level.address));
  }

  private texel(level: LevelNodes, indices: readonly Wrapped[], face: Face | null): Words {
    const { v, sampler } = this;
    const [x, y = v.zero, z = this.sliceOf(face)] = indices.map(({ index }) => index);
    const outside = indices.reduce((any, index) => v.or(any, index.outside), v.zero);
    const isInteger = isIntegerFormat(this.texture.format);
    const border = this.compared(sampler.border.map((channel) => (isInteger ? v.int(channel) : v.float(channel))));
    return this.stored(this.addressOf(level, x, y, z)).map((channel, i) => v.select(outside, border[i], channel));
  }

  private stored(addresses: Node): Words {
    return this.compared(loadTexel(this.v, this.texture, addresses, 'fixed'));
  }

  private compared(texel: Words): Words {
    const { v, comparator } = this;
    if (comparator === null) return texel;
    const reference = this.texture.format.kind === 'unorm' ? v.clamp(comparator, 0, 1) : comparator;
    return [v.and(COMPARISONS[this.sampler.compare](v, reference, texel[0]), v.float(1)), v.zero, v.zero, v.float(1)];
  }
}
