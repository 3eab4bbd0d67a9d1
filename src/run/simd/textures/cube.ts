/** How directions map to the faces of a cube, lane by lane. */
import { CUBE_FACES } from '../../texture-rules.ts';
import type { Node } from '../graph.ts';
import { SIGN_BIT } from '../ranges.ts';
import type { Words } from '../translator.ts';
import type { Vectors } from '../vectors.ts';

const AXES = [0, 1, 2];

export class Face {
  private readonly isZ: Node;
  /** Meaningless where `isZ`. */
  private readonly isY: Node;
  /** The sign bit, where the face is a negative one. */
  private readonly sign: Node;
  /** The direction along the face's s, its t and its normal. */
  private readonly local: Words;

  /** A tie goes to z, then to y. */
  constructor(
    private readonly v: Vectors,
    direction: Words,
  ) {
    const [x, y, z] = direction;
    this.isZ = v.and(v.fle(v.abs(x), v.abs(z)), v.fle(v.abs(y), v.abs(z)));
    this.isY = v.fle(v.abs(x), v.abs(y));
    this.sign = v.and(
      this.byAxis((normal) => direction[normal]),
      SIGN_BIT,
    );
    this.local = this.toLocal(direction);
  }

  /** From 0 to 5. */
  get index(): Node {
    const { v } = this;
    return v.or(
      this.byAxis((normal) => v.int(2 * normal)),
      v.ushr(this.sign, 31),
    );
  }

  /** s and t, from 0 to 1. */
  get position(): Words {
    const { v, local } = this;
    return [0, 1].map((axis) => v.add(v.mul(v.div(local[axis], local[2]), 0.5), 0.5));
  }

  /** How s and t change when the direction changes by `gradient`. */
  gradientOf(gradient: Words): Words {
    const { v, local } = this;
    const change = this.toLocal(gradient);
    const scale = v.div(0.5, v.mul(local[2], local[2]));
    return [0, 1].map((axis) => v.mul(v.sub(v.mul(local[2], change[axis]), v.mul(local[axis], change[2])), scale));
  }

  /** The face that holds the texel over one edge of this one, where a whole coordinate of `texel` is -1 or `size`. */
  across(texel: Words, size: Node): Face {
    const { v } = this;
    const step = v.div(1, size);
    const [s, t] = texel.map((at) => v.clamp(v.sub(v.mul(v.add(v.add(at, at), 1), step), 1), -1, 1));
    // Folded over the edge, the texel's centre lies half a texel below the plane of this face.
    return new Face(v, this.fromLocal([s, t, v.sub(1, step)]));
  }

  private toLocal(direction: Words): Words {
    return AXES.map((local) =>
      this.byAxis((normal) => this.signed(direction[CUBE_FACES[2 * normal][local].axis], normal, local)),
    );
  }

  private fromLocal(vector: Words): Words {
    return AXES.map((wanted) =>
      this.byAxis((normal) => {
        const local = CUBE_FACES[2 * normal].findIndex(({ axis }) => axis === wanted);
        return this.signed(vector[local], normal, local);
      }),
    );
  }

  /** `x` times the sign of a local axis, in the lanes whose face is one of the two on the `normal` axis. */
  private signed(x: Node, normal: number, local: number): Node {
    const [ofPositive, ofNegative] = [0, 1].map((side) => CUBE_FACES[2 * normal + side][local].sign);
    const flipped = ofPositive === ofNegative ? x : this.v.xor(x, this.sign);
    return ofPositive > 0 ? flipped : this.v.neg(flipped);
  }

  /** In each lane, what `choice` gives for the axis of the face's normal. */
  private byAxis(choice: (normal: number) => Node): Node {
    return this.v.select(this.isZ, choice(2), this.v.select(this.isY, choice(1), choice(0)));
  }
}
