/** What sampling is written in. For the interpreter a value is a number, and for the SIMD engine the code of four. */
import type { Comparison } from '../resources.ts';

/** A coordinate, or the channels of a texel. */
export type Row<V> = readonly V[];

type Unary<V> = (x: V) => V;
/** A bare number is a float or an integer, as the operation takes it. */
type Binary<V> = (a: V | number, b: V | number) => V;

export interface Algebra<V>
  extends Record<'neg' | 'abs' | 'floor' | 'ceil', Unary<V>>,
    Record<'add' | 'sub' | 'mul' | 'div' | 'min' | 'max', Binary<V>>,
    Record<'iadd' | 'isub' | 'imul' | 'umin' | 'and' | 'or', Binary<V>>,
    Record<'feq' | 'fne' | 'flt' | 'fle' | 'ieq', Binary<V>> {
  /** False and true, as comparisons yield them. A value that is known to be 0 is `zero` itself. */
  readonly zero: V;
  readonly ones: V;
  float(value: number): V;
  int(value: number): V;
  /** NaN gives `low`. */
  clamp(x: V, low: V | number, high: V | number): V;
  /** The nearest integer to a small float, and some of its bits. */
  roundToInt(x: V): V;
  lowBits(x: V, mask: V): V;
  select(test: V, ifTrue: V, ifFalse: V): V;
  /** What `mend` makes of some values. It must keep them where `test` is false, and may be skipped there. */
  mended(test: V, values: Row<V>, mend: (values: Row<V>) => Row<V>): Row<V>;
}

/** The tests of a shadow sampler and of the depth buffer. */
export const COMPARISONS: Record<Comparison, <V>(v: Algebra<V>, reference: V, stored: V) => V> = {
  never: (v) => v.zero,
  less: (v, reference, stored) => v.flt(reference, stored),
  equal: (v, reference, stored) => v.feq(reference, stored),
  'less-equal': (v, reference, stored) => v.fle(reference, stored),
  greater: (v, reference, stored) => v.flt(stored, reference),
  'not-equal': (v, reference, stored) => v.fne(reference, stored),
  'greater-equal': (v, reference, stored) => v.fle(stored, reference),
  always: (v) => v.ones,
};
