/**
 * Turns primitives into convex shapes in the window. Weights come from the unclipped vertices in homogeneous
 * coordinates (Olano and Greer, "Triangle Scan Conversion using 2D Homogeneous Coordinates"), so they hold for any
 * part that clipping leaves, also where a vertex lies behind the eye.
 */
import type { HeapViews } from '../heap.ts';
import { assemble, cornerCount, PRIMITIVE_SIZE } from './primitives.ts';
import type { Draw } from './state.ts';
import { Place, Window } from './window.ts';

/** Outlines are snapped to this many steps a pixel. */
export const SUBPIXELS = 256;
const MAX_POINT_SIZE = 1024;
/** Each plane that cuts a triangle may add one. */
const MOST_CORNERS = 64;

/** The first pixel whose centre is not before a position in subpixels. */
export function firstCentreFrom(position: number): number {
  return Math.ceil(position / SUBPIXELS - 0.5);
}

/** One primitive of a draw at a time. A draw may have millions, so they are not kept, and nothing is allocated. */
export class Shape {
  /** x and y of each corner in turn, in subpixels, up to `outlineEnd`. */
  readonly outline = new Float64Array(2 * MOST_CORNERS);
  outlineEnd = 0;
  /** It covers no centre of a pixel but in the rows from `top` to before `bottom`. */
  top = 0;
  bottom = 0;
  /** By their numbers in the table. */
  readonly vertices: Int32Array;
  provoking = 0;
  /** For each vertex, the plane of its weight divided by the clip w: the factors of x, y and 1. */
  readonly weights = new Float64Array(9);
  isFront = true;
  primitiveId = 0;
  /** Of a point. */
  size = 0;
  readonly window: Window;
  /** Of the primitives of all instances. */
  readonly count: number;
  /** Those of one instance. */
  private readonly primitives: Int32Array;
  /** Positive if the corners turn from the window's x axis towards its y axis. */
  private determinant = 0;

  constructor(
    private readonly draw: Draw,
    private readonly views: HeapViews,
  ) {
    const { topology, coordinates, vertices } = draw;
    const { indices } = vertices;
    const primitives = assemble(topology, indices?.count ?? vertices.count, coordinates === 'gl');
    if (indices !== undefined) {
      for (let i = 0; i < primitives.length; i++) primitives[i] = views.ints[(indices.address >> 2) + primitives[i]];
    }
    this.primitives = primitives;
    this.count = (primitives.length / PRIMITIVE_SIZE) * vertices.instances;
    this.vertices = new Int32Array(cornerCount(topology));
    this.window = new Window(draw, views.floats);
  }

  /** Becomes a primitive, as far as its outline. Returns whether that may cover a pixel. */
  choose(primitive: number): boolean {
    const { draw, primitives, vertices } = this;
    const perInstance = primitives.length / PRIMITIVE_SIZE;
    const instance = (primitive / perInstance) | 0;
    const own = primitive - instance * perInstance;
    const firstVertex = instance * draw.vertices.count;
    for (let i = 0; i < vertices.length; i++) vertices[i] = firstVertex + primitives[PRIMITIVE_SIZE * own + i];
    this.provoking = firstVertex + primitives[PRIMITIVE_SIZE * own + 3];
    this.primitiveId = draw.topology === 'quads' ? own >> 1 : own;
    this.outlineEnd = 2 * this.window.outline(primitive, vertices, this.outline);
    if (this.outlineEnd === 0) return false;
    if (vertices.length === 1) this.widenPoint();
    else if (vertices.length === 2) this.widenLine();
    return this.snap();
  }

  /** Finds which way it faces. Returns false if it is culled, or has no area. */
  faces(): boolean {
    const { vertices, weights } = this;
    const { places } = this.window;
    if (vertices.length === 1) return true;
    const a = this.placeOf(0);
    cross(weights, 0, places, this.placeOf(1), this.placeOf(2));
    this.determinant = places[a] * weights[0] + places[a + 1] * weights[1] + places[a + 2] * weights[2];
    if (this.determinant === 0 || vertices.length === 2) return this.determinant !== 0;
    const { coordinates, frontFace, cull } = this.draw;
    const isCounterClockwise = this.determinant > 0 === (coordinates === 'gl');
    this.isFront = isCounterClockwise === (frontFace === 'ccw');
    return cull !== (this.isFront ? 'front' : 'back');
  }

  /** Finds the weights, after `faces`. */
  weigh(): void {
    const { weights } = this;
    const { places } = this.window;
    if (this.vertices.length === 1) {
      weights[2] = 1 / places[this.placeOf(0) + Place.W];
      return;
    }
    cross(weights, 3, places, this.placeOf(2), this.placeOf(0));
    cross(weights, 6, places, this.placeOf(0), this.placeOf(1));
    const scale = 1 / this.determinant;
    for (let i = 0; i < 9; i++) weights[i] *= scale;
  }

  /** Where a corner's numbers start in the window's places. The third of a line is the spare one. */
  placeOf(corner: number): number {
    return corner < this.vertices.length ? Place.Size * this.vertices[corner] : this.window.spare;
  }

  private widenPoint(): void {
    const { pointSizeColumn: column } = this.draw;
    const asked = column === undefined ? 1 : this.views.floats[this.window.startOf(this.vertices[0]) + column];
    this.size = Math.min(Math.max(asked || 1, 1), MAX_POINT_SIZE);
    const { 0: x, 1: y } = this.outline;
    const half = this.size / 2;
    this.sweep(x - half, y, x + half, y, 0, half);
  }

  /** A parallelogram, one pixel thick along the axis that the line follows less. */
  private widenLine(): void {
    const { places, spare } = this.window;
    const { 0: x0, 1: y0, 2: x1, 3: y1 } = this.outline;
    const isLevel = Math.abs(x1 - x0) >= Math.abs(y1 - y0);
    this.sweep(x0, y0, x1, y1, isLevel ? 0 : 0.5, isLevel ? 0.5 : 0);
    // Inputs do not change towards the third corner, which lies infinitely far to the side.
    places[spare + Place.ScaledX] = y1 - y0;
    places[spare + Place.ScaledY] = x0 - x1;
  }

  /** The outline of a segment that is moved by `dx` and `dy` to either side. */
  private sweep(x0: number, y0: number, x1: number, y1: number, dx: number, dy: number): void {
    const corners = [x0 - dx, y0 - dy, x1 - dx, y1 - dy, x1 + dx, y1 + dy, x0 + dx, y0 + dy];
    this.outline.set(corners);
    this.outlineEnd = corners.length;
  }

  private snap(): boolean {
    const { outline, outlineEnd } = this;
    let left = Infinity;
    let right = -Infinity;
    let top = Infinity;
    let bottom = -Infinity;
    for (let i = 0; i < outlineEnd; i += 2) {
      const x = Math.floor(outline[i] * SUBPIXELS + 0.5);
      const y = Math.floor(outline[i + 1] * SUBPIXELS + 0.5);
      outline[i] = x;
      outline[i + 1] = y;
      if (x < left) left = x;
      if (x > right) right = x;
      if (y < top) top = y;
      if (y > bottom) bottom = y;
    }
    const { height } = this.draw.targets;
    this.top = Math.min(Math.max(firstCentreFrom(top), 0), height) | 0;
    this.bottom = Math.min(Math.max(firstCentreFrom(bottom), 0), height) | 0;
    return this.top < this.bottom && firstCentreFrom(left) < firstCentreFrom(right);
  }
}

/** The three numbers of `product` from `at` on become the cross product of those of `factors` from `a` and `b` on. */
function cross(product: Float64Array, at: number, factors: Float64Array, a: number, b: number): void {
  product[at] = factors[a + 1] * factors[b + 2] - factors[a + 2] * factors[b + 1];
  product[at + 1] = factors[a + 2] * factors[b] - factors[a] * factors[b + 2];
  product[at + 2] = factors[a] * factors[b + 1] - factors[a + 1] * factors[b];
}
