/** Brings texel coordinates into their level. Whatever comes in, NaN too, the index that comes out is in range. */
import type { Wrap } from '../../resources.ts';
import type { Node } from '../graph.ts';
import { ROUNDING_BIAS, type Vectors } from '../vectors.ts';

export interface Axis {
  readonly wrap: Wrap;
  readonly size: Node;
  readonly floatSize: Node;
  /** In every level. */
  readonly isPowerOfTwo: boolean;
}

export interface Wrapped {
  readonly index: Node;
  /** The lanes that read the border instead. */
  readonly outside: Node;
}

/** Takes whole periods off a normalised coordinate where that changes no bit of the result, so that it stays small. */
export function withinPeriod(v: Vectors, at: Node, { wrap, isPowerOfTwo }: Axis): Node {
  const period = wrap === 'repeat' ? 1 : wrap === 'mirror-repeat' ? 2 : 0;
  return period === 0 || !isPowerOfTwo ? at : v.sub(at, v.mul(v.trunc(v.div(at, period)), period));
}

function modulo(v: Vectors, whole: Node, { size, floatSize, isPowerOfTwo }: Axis): Node {
  const last = v.isub(size, 1);
  if (isPowerOfTwo) return v.and(v.add(whole, ROUNDING_BIAS), last);
  const periods = v.floor(v.div(v.add(whole, 0.5), floatSize));
  return v.umin(v.roundToInt(v.sub(whole, v.mul(periods, floatSize))), last);
}

/** @param whole A float without a fraction. */
export function wrapped(v: Vectors, whole: Node, axis: Axis): Wrapped {
  const { wrap, size, floatSize } = axis;
  if (wrap === 'repeat') return { index: modulo(v, whole, axis), outside: v.zero };
  if (wrap === 'mirror-repeat') {
    const twice = { ...axis, size: v.iadd(size, size), floatSize: v.add(floatSize, floatSize) };
    const folded = modulo(v, whole, twice);
    return { index: v.imin(folded, v.isub(v.isub(twice.size, 1), folded)), outside: v.zero };
  }
  const clamped = v.clamp(whole, 0, v.sub(floatSize, 1));
  // Only a buffer texture is too long for the quick conversion, and it is not sampled.
  return { index: v.roundToInt(clamped), outside: wrap === 'clamp-to-border' ? v.fne(clamped, whole) : v.zero };
}

/** The texel at `whole`, and the next one. */
export function wrappedPair(v: Vectors, whole: Node, axis: Axis): Wrapped[] {
  const first = wrapped(v, whole, axis);
  if (axis.wrap !== 'repeat') return [first, wrapped(v, v.add(whole, 1), axis)];
  const next = v.iadd(first.index, 1);
  const index = axis.isPowerOfTwo ? v.and(next, v.isub(axis.size, 1)) : v.andNot(next, v.ieq(next, axis.size));
  return [first, { index, outside: v.zero }];
}
