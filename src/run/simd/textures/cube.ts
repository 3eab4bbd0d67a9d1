/** How directions map to the faces of a cube, lane by lane. */
import type { Node } from '../graph.ts';
import { SIGN_BIT } from '../ranges.ts';
import type { Words } from '../translator.ts';
import type { Vectors } from '../vectors.ts';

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
    this.sign = v.and(this.byAxis(x, y, z), SIGN_BIT);
    this.local = this.toLocal(direction);
  }

  /** From 0 to 5. */
  get index(): Node {
    const { v } = this;
    return v.or(this.byAxis(v.zero, v.int(2), v.int(4)), v.ushr(this.sign, 31));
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
    const { v, sign } = this;
    const step = v.div(1, size);
    const [s, t] = texel.map((at) => v.clamp(v.sub(v.mul(v.add(v.add(at, at), 1), step), 1), -1, 1));
    // Folded over the edge, the texel's centre lies half a texel below the plane of this face.
    const normal = v.xor(v.sub(1, step), sign);
    return new Face(v, [
      this.byAxis(normal, s, v.xor(s, sign)),
      this.byAxis(v.neg(t), normal, v.neg(t)),
      this.byAxis(v.neg(v.xor(s, sign)), v.xor(t, sign), normal),
    ]);
  }

  private toLocal([x, y, z]: Words): Words {
    const { v, sign } = this;
    return [
      this.byAxis(v.neg(v.xor(z, sign)), x, v.xor(x, sign)),
      v.select(v.andNot(this.isY, this.isZ), v.xor(z, sign), v.neg(y)),
      v.xor(this.byAxis(x, y, z), sign),
    ];
  }

  private byAxis(ifX: Node, ifY: Node, ifZ: Node): Node {
    return this.v.select(this.isZ, ifZ, this.v.select(this.isY, ifY, ifX));
  }
}
