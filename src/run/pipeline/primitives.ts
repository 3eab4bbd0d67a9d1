/** Assembles vertices into points, lines and triangles. */
import type { Topology } from './state.ts';

/** A primitive's numbers: three vertices, of which a point or a line repeats its last, and the provoking one. */
export const PRIMITIVE_SIZE = 4;

export function cornerCount(topology: Topology): number {
  return topology === 'points' ? 1 : topology.startsWith('line') ? 2 : 3;
}

/**
 * The vertices of each primitive in turn, in the order that keeps a strip's winding, and the one that gives its flat
 * inputs: the last in OpenGL, and else the first.
 */
export function assemble(topology: Topology, count: number, lastProvokes: boolean): Int32Array {
  const primitives = new Int32Array(PRIMITIVE_SIZE * count);
  let end = 0;
  const add = (a: number, b: number, c: number, provoking = lastProvokes ? c : a): void => {
    primitives[end++] = a;
    primitives[end++] = b;
    primitives[end++] = c;
    primitives[end++] = provoking;
  };
  const each = (size: number, step: number, emit: (first: number) => void): void => {
    for (let first = 0; first + size <= count; first += step) emit(first);
  };
  switch (topology) {
    case 'points':
      each(1, 1, (i) => add(i, i, i));
      break;
    case 'lines':
    case 'line-strip':
    case 'line-loop':
      each(2, topology === 'lines' ? 2 : 1, (i) => add(i, i + 1, i + 1));
      if (topology === 'line-loop' && count > 1) add(count - 1, 0, 0);
      break;
    case 'triangles':
      each(3, 3, (i) => add(i, i + 1, i + 2));
      break;
    case 'triangle-strip':
      each(3, 1, (i) => {
        const odd = i % 2;
        if (lastProvokes) add(i + odd, i + 1 - odd, i + 2);
        else add(i, i + 1 + odd, i + 2 - odd);
      });
      break;
    case 'triangle-fan':
      each(3, 1, (i) => (lastProvokes ? add(0, i + 1, i + 2) : add(i + 1, i + 2, 0)));
      break;
    case 'quads':
      each(4, 4, (i) => {
        add(i, i + 1, i + 3);
        add(i + 1, i + 2, i + 3, lastProvokes ? i + 3 : i);
      });
  }
  return primitives.subarray(0, end);
}
