/** What the packed dot products are made of, which readers need by itself too. */
import type { Algebra, Typed } from '../algebra.ts';
import { numericType } from '../types.ts';

/** The four bytes of a word, each widened to 32 bits. */
export function bytesOf<V extends Typed>(m: Algebra<V>, word: V, signed: boolean): V {
  const atTop = m.ishl(word, m.literal(numericType('uint', 32, 4), 24, 16, 8, 0));
  return signed ? m.ishr(atTop, 24) : m.ushr(atTop, 24);
}

export function sumOf<V extends Typed>(m: Algebra<V>, integers: V): V {
  return m.channels(integers).reduce((sum, term) => m.iadd(sum, term));
}
