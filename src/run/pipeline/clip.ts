/** Cuts primitives to the view volume and the user's planes. Only the outline is cut: inputs come from the whole. */
import type { ClipPlane, Coordinates } from './state.ts';

/** x, y, z and w, then the distance from each plane. */
export type ClipVertex = readonly number[];

/** Points are clipped by their centres, but not at the sides: a large one slides out of view. */
export function viewVolume(coordinates: Coordinates, hasSides: boolean): ClipPlane[] {
  const depth = [
    [0, 0, 1, coordinates === 'gl' ? 1 : 0],
    [0, 0, -1, 1],
  ];
  const sides = [
    [1, 0, 0, 1],
    [-1, 0, 0, 1],
    [0, 1, 0, 1],
    [0, -1, 0, 1],
  ];
  return (hasSides ? [...depth, ...sides] : depth).map((factors) => ({ column: 0, factors }));
}

/** @param first The index in `floats` of the vertex's first column. */
export function distanceFrom({ column, factors }: ClipPlane, floats: Float32Array, first: number): number {
  let distance = 0;
  for (let i = 0; i < factors.length; i++) distance += factors[i] * floats[first + column + i];
  return distance;
}

export function clipVertex(floats: Float32Array, first: number, planes: readonly ClipPlane[]): ClipVertex {
  return [...floats.subarray(first, first + 4), ...planes.map((plane) => distanceFrom(plane, floats, first))];
}

/** Always from the inside out, so that two primitives cut their common edge at the same point. */
function crossing(inside: ClipVertex, outside: ClipVertex, distance: number): ClipVertex {
  const share = inside[distance] / (inside[distance] - outside[distance]);
  return inside.map((value, i) => value + share * (outside[i] - value));
}

/** What is left of a point, a line or a convex polygon: nothing if it lies outside or is not finite. */
export function clip(primitive: readonly ClipVertex[], planes: readonly ClipPlane[]): readonly ClipVertex[] {
  if (!primitive.every((vertex) => vertex.every(Number.isFinite))) return [];
  if (planes.some((_, index) => primitive.every((vertex) => vertex[4 + index] < 0))) return [];
  let outline = primitive;
  planes.forEach(({ cullsOnly }, index) => {
    const distance = 4 + index;
    const isInside = (vertex: ClipVertex): boolean => vertex[distance] >= 0;
    if (cullsOnly || outline.every(isInside)) return;
    outline = outline.flatMap((vertex, i, all) => {
      const next = all[(i + 1) % all.length];
      const kept = isInside(vertex) ? [vertex] : [];
      const closesLine = primitive.length === 2 && i === 1;
      if (isInside(vertex) === isInside(next) || closesLine) return kept;
      return [...kept, isInside(vertex) ? crossing(vertex, next, distance) : crossing(next, vertex, distance)];
    });
  });
  return outline.length >= primitive.length && outline.every(([, , , w]) => w > 0) ? outline : [];
}
