/** Assembles vertices into points, lines and triangles. */
import type { Topology } from './state.ts';

/**
 * Visits each primitive with its vertices, in the order that keeps a strip's winding, and the one that gives its flat
 * inputs: the last in OpenGL, and else the first.
 */
export function forEachPrimitive(
  topology: Topology,
  count: number,
  lastProvokes: boolean,
  visit: (vertices: number[], provoking: number) => void,
): void {
  const each = (size: number, step: number, emit: (first: number, provoking: number) => void): void => {
    for (let first = 0; first + size <= count; first += step) emit(first, lastProvokes ? first + size - 1 : first);
  };
  switch (topology) {
    case 'points':
      each(1, 1, (i) => visit([i], i));
      break;
    case 'lines':
    case 'line-strip':
    case 'line-loop':
      each(2, topology === 'lines' ? 2 : 1, (i, provoking) => visit([i, i + 1], provoking));
      if (topology === 'line-loop' && count > 1) visit([count - 1, 0], lastProvokes ? 0 : count - 1);
      break;
    case 'triangles':
      each(3, 3, (i, provoking) => visit([i, i + 1, i + 2], provoking));
      break;
    case 'triangle-strip':
      each(3, 1, (i, provoking) => visit(i % 2 === 0 ? [i, i + 1, i + 2] : [i + 1, i, i + 2], provoking));
      break;
    case 'triangle-fan':
      each(3, 1, (i) => visit([0, i + 1, i + 2], lastProvokes ? i + 2 : i + 1));
      break;
    case 'quads':
      each(4, 4, (i, provoking) => {
        visit([i, i + 1, i + 3], provoking);
        visit([i + 1, i + 2, i + 3], provoking);
      });
  }
}
