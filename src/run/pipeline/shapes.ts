/**
 * Turns primitives into convex shapes in the window. Weights come from the unclipped vertices in homogeneous
 * coordinates (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates"), so they hold for any
 * part that clipping leaves, also where a vertex lies behind the eye.
 */
import { type ClipVertex, clip, clipVertex, viewVolume } from './clip.ts';
import { forEachPrimitive } from './primitives.ts';
import type { Draw } from './state.ts';

/** Outlines are snapped to this many steps a pixel. */
export const SUBPIXELS = 256;
const MAX_POINT_SIZE = 1024;

/** `(x, y, w)` in the window, or the plane whose value at a point is its dot product with `(x, y, 1)`. */
export type Homogeneous = readonly [number, number, number];

export interface Shape {
  /** x and y of each corner in turn, in subpixels. */
  readonly outline: readonly number[];
  /** It covers the centres of pixels from row `top` to before row `bottom`. */
  readonly top: number;
  readonly bottom: number;
  /** Where each vertex starts, as an index of words in the heap. */
  readonly vertices: readonly number[];
  readonly provoking: number;
  /** For each vertex, the plane of its weight divided by the clip w. */
  readonly weights: readonly Homogeneous[];
  readonly isFront: boolean;
  readonly primitiveId: number;
  readonly point: { x: number; y: number; size: number } | null;
}

type Geometry = Pick<Shape, 'weights' | 'isFront' | 'point'> & { corners: number[] };

function cross([ax, ay, aw]: Homogeneous, [bx, by, bw]: Homogeneous): Homogeneous {
  return [ay * bw - aw * by, aw * bx - ax * bw, ax * by - ay * bx];
}

/** The determinant is positive if the corners turn from the window's x axis towards its y axis. */
function weightsOf(a: Homogeneous, b: Homogeneous, c: Homogeneous): { weights: Homogeneous[]; determinant: number } {
  const edges = [cross(b, c), cross(c, a), cross(a, b)];
  const determinant = a[0] * edges[0][0] + a[1] * edges[0][1] + a[2] * edges[0][2];
  return { determinant, weights: edges.map(([x, y, w]) => [x / determinant, y / determinant, w / determinant]) };
}

class ShapeMaker {
  constructor(
    private readonly draw: Draw,
    private readonly floats: Float32Array,
  ) {}

  point(vertex: ClipVertex, first: number): Geometry {
    const { pointSizeColumn } = this.draw;
    const asked = pointSizeColumn === undefined ? 1 : this.floats[first + pointSizeColumn];
    const size = Math.min(Math.max(asked || 1, 1), MAX_POINT_SIZE);
    const [x, y] = this.cornersOf([vertex]);
    const [left, right, top, bottom] = [x - size / 2, x + size / 2, y - size / 2, y + size / 2];
    const corners = [left, top, right, top, right, bottom, left, bottom];
    return { corners, weights: [[0, 0, 1 / vertex[3]]], isFront: true, point: { x, y, size } };
  }

  /** A parallelogram, one pixel thick along the axis that the line follows less. */
  line(whole: readonly ClipVertex[], visible: readonly ClipVertex[]): Geometry | null {
    const [x0, y0, x1, y1] = this.cornersOf(visible);
    const [dx, dy] = Math.abs(x1 - x0) >= Math.abs(y1 - y0) ? [0, 0.5] : [0.5, 0];
    // Inputs do not change towards the third corner, which lies infinitely far to the side.
    const { weights, determinant } = weightsOf(this.inWindow(whole[0]), this.inWindow(whole[1]), [y1 - y0, x0 - x1, 0]);
    if (determinant === 0) return null;
    const corners = [x0 - dx, y0 - dy, x1 - dx, y1 - dy, x1 + dx, y1 + dy, x0 + dx, y0 + dy];
    return { corners, weights: weights.slice(0, 2), isFront: true, point: null };
  }

  triangle([a, b, c]: readonly ClipVertex[], visible: readonly ClipVertex[]): Geometry | null {
    const { coordinates, frontFace, cull } = this.draw;
    const { weights, determinant } = weightsOf(this.inWindow(a), this.inWindow(b), this.inWindow(c));
    const isCounterClockwise = coordinates === 'gl' ? determinant > 0 : determinant < 0;
    const isFront = isCounterClockwise === (frontFace === 'ccw');
    if (determinant === 0 || cull === (isFront ? 'front' : 'back')) return null;
    return { corners: this.cornersOf(visible), weights, isFront, point: null };
  }

  private inWindow([x, y, , w]: ClipVertex): Homogeneous {
    const { coordinates, targets } = this.draw;
    return [((w + x) * targets.width) / 2, ((coordinates === 'webgpu' ? w - y : w + y) * targets.height) / 2, w];
  }

  private cornersOf(vertices: readonly ClipVertex[]): number[] {
    const corners: number[] = [];
    for (const vertex of vertices) {
      const [x, y, w] = this.inWindow(vertex);
      corners.push(x / w, y / w);
    }
    return corners;
  }
}

/** The first pixel whose centre is not before a position in subpixels. */
export function firstCentreFrom(position: number): number {
  return Math.ceil((position - SUBPIXELS / 2) / SUBPIXELS);
}

/** The visible shapes of a draw, in order. @param floats The heap. */
export function shapesOf(draw: Draw, floats: Float32Array): Shape[] {
  const { coordinates, topology, vertices: table } = draw;
  const planes = [...viewVolume(coordinates, topology !== 'points'), ...draw.clipPlanes];
  const maker = new ShapeMaker(draw, floats);
  const shapes: Shape[] = [];
  for (let instance = 0; instance < table.instances; instance++) {
    const startOf = (vertex: number): number => table.address / 4 + (instance * table.count + vertex) * table.columns;
    let primitives = 0;
    forEachPrimitive(topology, table.count, coordinates === 'gl', (indices, provoking) => {
      const primitiveId = topology === 'quads' ? primitives++ >> 1 : primitives++;
      const vertices = indices.map(startOf);
      const whole = vertices.map((first) => clipVertex(floats, first, planes));
      const visible = clip(whole, planes);
      if (visible.length === 0) return;
      const geometry =
        whole.length === 1
          ? maker.point(whole[0], vertices[0])
          : whole.length === 2
            ? maker.line(whole, visible)
            : maker.triangle(whole, visible);
      if (geometry === null) return;
      const { corners, weights, isFront, point } = geometry;
      const outline = corners.map((position) => Math.round(position * SUBPIXELS));
      const rows = outline.filter((_, i) => i % 2 === 1).map(firstCentreFrom);
      const [top, bottom] = [Math.max(Math.min(...rows), 0), Math.min(Math.max(...rows), draw.targets.height)];
      if (top >= bottom) return;
      shapes.push({
        outline,
        top,
        bottom,
        vertices,
        provoking: startOf(provoking),
        weights,
        isFront,
        primitiveId,
        point,
      });
    });
  }
  return shapes;
}
