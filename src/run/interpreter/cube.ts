/** How directions map to the faces of a cube. */
import { CUBE_FACES } from '../texture-rules.ts';

/** A tie goes to z, then to y. */
export function faceOf([x, y, z]: readonly number[]): number {
  const [alongX, alongY, alongZ] = [Math.abs(x), Math.abs(y), Math.abs(z)];
  if (alongZ >= alongX && alongZ >= alongY) return z < 0 ? 5 : 4;
  if (alongY >= alongX) return y < 0 ? 3 : 2;
  return x < 0 ? 1 : 0;
}

function inFrameOf(face: number, vector: readonly number[]): number[] {
  return CUBE_FACES[face].map(({ axis, sign }) => vector[axis] * sign);
}

/** s and t, from 0 to 1. */
export function faceCoordinates(face: number, direction: readonly number[]): number[] {
  const [s, t, normal] = inFrameOf(face, direction);
  return [(s / normal + 1) / 2, (t / normal + 1) / 2];
}

/** How s and t change when the direction changes by `gradient`. */
export function faceGradient(face: number, direction: readonly number[], gradient: readonly number[]): number[] {
  const [s, t, normal] = inFrameOf(face, direction);
  const [ds, dt, dNormal] = inFrameOf(face, gradient);
  return [(normal * ds - s * dNormal) / (2 * normal * normal), (normal * dt - t * dNormal) / (2 * normal * normal)];
}

/** The x, y and face of the texel that lies over one edge of a face, where `x` or `y` is -1 or `size`. */
export function acrossEdge(face: number, x: number, y: number, size: number): number[] {
  const centre = (index: number): number => Math.min(Math.max((2 * index + 1) / size - 1, -1), 1);
  // Folded over the edge, the texel's centre lies half a texel below the plane of the first face.
  const local = [centre(x), centre(y), 1 - 1 / size];
  const direction = [0, 0, 0];
  for (const [i, { axis, sign }] of CUBE_FACES[face].entries()) direction[axis] = local[i] * sign;
  const next = faceOf(direction);
  return [...faceCoordinates(next, direction).map((at) => Math.floor(at * size)), next];
}
