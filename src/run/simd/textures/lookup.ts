/** The code of a look-up, with the short cuts that whole quads and 8-bit channels allow. */
import { coordinateCount } from '../../../ir/types.ts';
import { Lookup, mix } from '../../sampling/lookup.ts';
import { type Axis, wrappedPair } from '../../sampling/wrap.ts';
import type { Node } from '../graph.ts';
import type { Words } from '../translator.ts';
import type { Vectors } from '../vectors.ts';
import type { Access } from './access.ts';
import { mixBytes } from './bilinear.ts';
import { type LevelNodes, levelOf, loadTexel, rowOffset, texelStride } from './texels.ts';

export class VectorLookup extends Lookup<Node, LevelNodes> {
  /** Whether the level of detail is the same in the four lanes. */
  isQuadWide = false;
  declare protected readonly v: Vectors;

  constructor(
    private readonly access: Access,
    private readonly coord: Words,
  ) {
    super(access.v, access, coord);
  }

  /** As `footprintOf` the coarse derivatives of the coordinate. */
  implicitFootprint(): Node {
    const { v, dim } = this;
    const spatial = this.coord.slice(0, coordinateCount({ dim }));
    if (spatial.length !== 2) {
      return this.footprintOf(
        [1, 2].map((lane) => spatial.map((at) => v.sub(v.broadcast(at, lane), v.broadcast(at, 0)))),
      );
    }
    // The four derivatives fit one vector.
    const [s, t] = spatial;
    const [width, height] = this.scale;
    const changes = v.sub(v.shuffle(s, t, [1, 2, 5, 6]), v.shuffle(s, t, [0, 0, 4, 4]));
    const steps = v.mul(changes, v.shuffle(width, height, [0, 0, 4, 4]));
    const squares = v.mul(steps, steps);
    const lengths = v.add(squares, v.swizzle(squares, [2, 3, 0, 1]));
    return v.max(v.max(0, lengths), v.swizzle(lengths, [1, 0, 3, 2]));
  }

  protected level(index: Node): LevelNodes {
    return levelOf(this.access.t, this.texture, index, this.isQuadWide);
  }

  /** Whole periods come off first where that changes no bit of the result, so that it stays small. */
  protected scaled(at: Node, { wrap, floatSize, isPowerOfTwo }: Axis<Node>): Node {
    const { v } = this;
    const period = wrap === 'repeat' ? 1 : wrap === 'mirror-repeat' ? 2 : 0;
    const isKept = period === 0 || !isPowerOfTwo || this.dim === 'rect';
    return v.mul(isKept ? at : v.sub(at, v.mul(v.trunc(v.div(at, period)), period)), floatSize);
  }

  protected load(level: LevelNodes, x: Node, y: Node, z: Node): Words {
    return loadTexel(this.v, this.texture, this.addressOf(level, x, y, z), 'fixed');
  }

  protected override mixWithin(level: LevelNodes, corner: Words, weights: Words): Words {
    const { v } = this;
    const axes = corner.map((_, axis) => this.axisOf(level, axis));
    const hasBorder = axes.some(({ wrap }) => wrap === 'clamp-to-border');
    if (this.texture.texelBytes !== 4 || this.comparator !== null || hasBorder || axes.length === 1) {
      return super.mixWithin(level, corner, weights);
    }
    const [[left, right], rows, slices] = corner.map((whole, axis) => wrappedPair(v, whole, axes[axis]));
    const { wrap, size } = axes[0];
    const shortfall =
      wrap === 'repeat' ? v.and(v.ieq(left.index, v.isub(size, 1)), size) : v.isub(v.iadd(left.index, 1), right.index);
    const inSlice = (z: Node): Words => {
      const addresses = rows.map((y) => this.addressOf(level, left.index, y.index, z));
      return mixBytes(v, addresses, shortfall, weights);
    };
    if (slices === undefined) return inSlice(this.sliceOf(this.face));
    return mix(v, inSlice(slices[0].index), inSlice(slices[1].index), weights[2]);
  }

  private addressOf(level: LevelNodes, x: Node, y: Node, z: Node): Node {
    const { v, texture } = this;
    return v.iadd(rowOffset(v, texture, level, y, z), v.iadd(v.imul(x, texelStride(texture)), level.address));
  }
}
