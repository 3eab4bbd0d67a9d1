/** How directions map to the faces of a cube. */
import type { Algebra, Row } from './algebra.ts';

/** For each face of a cube, the axis and the sign of its s, of its t, and of its normal. */
const CUBE_FACES = ['-z -y +x', '+z -y -x', '+x +z +y', '+x -z -y', '+x -y +z', '-x -y -z'].map((face) =>
  face.split(' ').map(([sign, axis]) => ({ axis: 'xyz'.indexOf(axis), sign: sign === '+' ? 1 : -1 })),
);

const AXES = [0, 1, 2];

export class Face<V> {
  /** From 0 to 5. */
  readonly index: V;
  private readonly isZ: V;
  /** Meaningless where `isZ`. */
  private readonly isY: V;
  private readonly isNegative: V;
  /** The direction along the face's s, its t and its normal. */
  private readonly local: Row<V>;

  /** A tie goes to z, then to y. */
  constructor(
    private readonly v: Algebra<V>,
    direction: Row<V>,
  ) {
    const [x, y, z] = direction;
    this.isZ = v.and(v.fle(v.abs(x), v.abs(z)), v.fle(v.abs(y), v.abs(z)));
    this.isY = v.fle(v.abs(x), v.abs(y));
    const major = this.byAxis((normal) => direction[normal]);
    this.isNegative = v.flt(major, 0);
    const ofPositive = this.byAxis((normal) => v.int(2 * normal));
    this.index = v.or(ofPositive, v.and(this.isNegative, 1));
    this.local = this.toLocal(direction);
  }

  /** s and t, from 0 to 1. */
  get position(): Row<V> {
    const { v, local } = this;
    return [0, 1].map((axis) => v.add(v.mul(v.div(local[axis], local[2]), 0.5), 0.5));
  }

  /** How s and t change when the direction changes by `gradient`. */
  gradientOf(gradient: Row<V>): Row<V> {
    const { v, local } = this;
    const change = this.toLocal(gradient);
    const scale = v.div(0.5, v.mul(local[2], local[2]));
    return [0, 1].map((axis) => v.mul(v.sub(v.mul(local[2], change[axis]), v.mul(local[axis], change[2])), scale));
  }

  /** The face that holds the texel over one edge of this one, where a whole coordinate of `texel` is -1 or `size`. */
  across(texel: Row<V>, size: V): Face<V> {
    const { v } = this;
    const step = v.div(1, size);
    const [s, t] = texel.map((at) => v.clamp(v.sub(v.mul(v.add(v.add(at, at), 1), step), 1), -1, 1));
    // Folded over the edge, the texel's centre lies half a texel below the plane of this face.
    return new Face(v, this.fromLocal([s, t, v.sub(1, step)]));
  }

  private toLocal(direction: Row<V>): Row<V> {
    return AXES.map((local) =>
      this.byAxis((normal) => this.signed(direction[CUBE_FACES[2 * normal][local].axis], normal, local)),
    );
  }

  private fromLocal(vector: Row<V>): Row<V> {
    return AXES.map((wanted) =>
      this.byAxis((normal) => {
        const local = CUBE_FACES[2 * normal].findIndex(({ axis }) => axis === wanted);
        return this.signed(vector[local], normal, local);
      }),
    );
  }

  /** `x` times the sign of a local axis, if the face is one of the two on the `normal` axis. */
  private signed(x: V, normal: number, local: number): V {
    const ofPositive = CUBE_FACES[2 * normal][local].sign;
    const ofNegative = CUBE_FACES[2 * normal + 1][local].sign;
    const flipped = ofPositive === ofNegative ? x : this.v.select(this.isNegative, this.v.neg(x), x);
    return ofPositive > 0 ? flipped : this.v.neg(flipped);
  }

  /** What `choice` gives for the axis of the face's normal. */
  private byAxis(choice: (normal: number) => V): V {
    return this.v.select(this.isZ, choice(2), this.v.select(this.isY, choice(1), choice(0)));
  }
}
