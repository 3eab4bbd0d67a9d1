/** A look-up for one lane, in doubles. */
import { log2, roundEven } from '../../ir/math.ts';
import type { Level } from '../resources.ts';
import type { Algebra } from '../sampling/algebra.ts';
import { type Extent, Lookup } from '../sampling/lookup.ts';
import type { Axis } from '../sampling/wrap.ts';
import { readTexel, type Texel, texelAddress } from '../texture.ts';
import type { TextureAccess } from './texture-access.ts';

const NUMBERS: Algebra<number> = {
  zero: 0,
  ones: -1,
  float: Number,
  int: Number,
  neg: (x) => -x,
  abs: Math.abs,
  floor: Math.floor,
  ceil: Math.ceil,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  min: Math.min,
  max: Math.max,
  iadd: (a, b) => a + b,
  isub: (a, b) => a - b,
  imul: (a, b) => a * b,
  umin: Math.min,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  feq: (a, b) => (a === b ? -1 : 0),
  fne: (a, b) => (a !== b ? -1 : 0),
  flt: (a, b) => (a < b ? -1 : 0),
  fle: (a, b) => (a <= b ? -1 : 0),
  ieq: (a, b) => (a === b ? -1 : 0),
  clamp: (x, low, high) => Math.min(x > low ? x : low, high),
  roundToInt: roundEven,
  lowBits: (x, mask) => x & mask,
  select: (test, ifTrue, ifFalse) => (test ? ifTrue : ifFalse),
  mended: (test, values, mend) => (test ? mend(values) : values),
};

interface SizedLevel extends Extent<number> {
  readonly level: Level;
}

export class LaneLookup extends Lookup<number, SizedLevel> {
  constructor(
    private readonly access: TextureAccess,
    coord: readonly number[],
  ) {
    super(NUMBERS, access, coord);
  }

  /** The level of detail that the gradients of the coordinate give, before any bias or clamp. */
  lodOf(ddx: readonly number[], ddy: readonly number[]): number {
    return log2(this.footprintOf([ddx, ddy])) / 2;
  }

  protected level(index: number): SizedLevel {
    const level = this.texture.levels[index];
    const size = [level.width, level.height, level.depth];
    return { level, size, floatSize: size };
  }

  protected scaled(at: number, { floatSize }: Axis<number>): number {
    return NUMBERS.clamp(Math.fround(at * floatSize) || 0, -(2 ** 31), 2 ** 31);
  }

  protected load({ level }: SizedLevel, x: number, y: number, z: number): Texel {
    return readTexel(this.access.views, this.texture, texelAddress(this.texture, level, x, y, z));
  }
}
