/** Brings texel coordinates into their level. Whatever comes in, NaN too, the index that comes out is in range. */
import type { Wrap } from '../resources.ts';
import type { Algebra } from './algebra.ts';

export interface Axis<V> {
  readonly wrap: Wrap;
  readonly size: V;
  readonly floatSize: V;
  /** In every level. */
  readonly isPowerOfTwo: boolean;
}

export interface Wrapped<V> {
  readonly index: V;
  /** Whether the border is read instead. */
  readonly outside: V;
}

function modulo<V>(v: Algebra<V>, whole: V, { size, floatSize, isPowerOfTwo }: Axis<V>): V {
  const last = v.isub(size, 1);
  if (isPowerOfTwo) return v.lowBits(whole, last);
  const periods = v.floor(v.div(v.add(whole, 0.5), floatSize));
  return v.umin(v.roundToInt(v.sub(whole, v.mul(periods, floatSize))), last);
}

/** @param whole A float without a fraction. */
export function wrapped<V>(v: Algebra<V>, whole: V, axis: Axis<V>): Wrapped<V> {
  const { wrap, size, floatSize } = axis;
  if (wrap === 'repeat') return { index: modulo(v, whole, axis), outside: v.zero };
  if (wrap === 'mirror-repeat') {
    const twice = { ...axis, size: v.iadd(size, size), floatSize: v.add(floatSize, floatSize) };
    const folded = modulo(v, whole, twice);
    return { index: v.umin(folded, v.isub(v.isub(twice.size, 1), folded)), outside: v.zero };
  }
  const clamped = v.clamp(whole, 0, v.sub(floatSize, 1));
  // Only a buffer texture is too long for the quick conversion, and it is not sampled.
  return { index: v.roundToInt(clamped), outside: wrap === 'clamp-to-border' ? v.fne(clamped, whole) : v.zero };
}

/** The texel at `whole`, and the next one. */
export function wrappedPair<V>(v: Algebra<V>, whole: V, axis: Axis<V>): Wrapped<V>[] {
  const first = wrapped(v, whole, axis);
  if (axis.wrap !== 'repeat') return [first, wrapped(v, v.add(whole, 1), axis)];
  const next = v.iadd(first.index, 1);
  const index = axis.isPowerOfTwo ? v.and(next, v.isub(axis.size, 1)) : v.select(v.ieq(next, axis.size), v.zero, next);
  return [first, { index, outside: v.zero }];
}
