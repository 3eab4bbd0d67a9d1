/** Where the vertices of a draw lie: in the window, and outside which planes. Each is worked out once. */
import { clip, clipVertex, distanceFrom, viewVolume } from './clip.ts';
import type { ClipPlane, Draw } from './state.ts';

/** The numbers of a vertex in `places`. The first three are its homogeneous coordinates in the window. */
export const enum Place {
  ScaledX,
  ScaledY,
  W,
  X,
  Y,
  Size,
}

/** Beside a bit for each plane, in the code of a vertex that is not finite or not in front of the eye. */
const IRREGULAR = 1 << 30;

export class Window {
  readonly places: Float64Array;
  /** Where `places` has room for one more. */
  readonly spare: number;
  private readonly planes: readonly ClipPlane[];
  /** For each vertex, a bit for each plane that it lies outside. */
  private readonly codes: Int32Array;
  /** The outlines of the primitives that a plane cuts, by their numbers. */
  private readonly clipped = new Map<number, number[]>();

  /** @param floats The heap. */
  constructor(
    private readonly draw: Draw,
    private readonly floats: Float32Array,
  ) {
    const count = draw.vertices.count * draw.vertices.instances;
    this.planes = [...viewVolume(draw.coordinates, draw.topology !== 'points'), ...draw.clipPlanes];
    this.spare = Place.Size * count;
    this.places = new Float64Array(this.spare + Place.Size);
    this.codes = new Int32Array(count);
    for (let vertex = 0; vertex < count; vertex++) this.place(vertex);
  }

  /** The index of a vertex's first column among the words of the heap. */
  startOf(vertex: number): number {
    const { address, columns } = this.draw.vertices;
    return (address >> 2) + vertex * columns;
  }

  /** Writes x and y of each corner of what is visible of a primitive, and returns how many there are. */
  outline(primitive: number, vertices: Int32Array, corners: Float64Array): number {
    const { codes, places } = this;
    let outsideAny = 0;
    let outsideAll = ~IRREGULAR;
    for (let i = 0; i < vertices.length; i++) {
      outsideAny |= codes[vertices[i]];
      outsideAll &= codes[vertices[i]];
      corners[2 * i] = places[Place.Size * vertices[i] + Place.X];
      corners[2 * i + 1] = places[Place.Size * vertices[i] + Place.Y];
    }
    if (outsideAny === 0) return vertices.length;
    if (outsideAll !== 0) return 0;
    if (!this.clipped.has(primitive)) this.clipped.set(primitive, this.clip(vertices));
    const visible = this.clipped.get(primitive)!;
    corners.set(visible);
    return visible.length / 2;
  }

  private clip(vertices: Int32Array): number[] {
    const whole = Array.from(vertices, (vertex) => clipVertex(this.floats, this.startOf(vertex), this.planes));
    return clip(whole, this.planes).flatMap(([x, y, , w]) => [this.scaledX(x, w) / w, this.scaledY(y, w) / w]);
  }

  private place(vertex: number): void {
    const { floats, places, planes } = this;
    const first = this.startOf(vertex);
    const at = Place.Size * vertex;
    const w = floats[first + 3];
    places[at + Place.ScaledX] = this.scaledX(floats[first], w);
    places[at + Place.ScaledY] = this.scaledY(floats[first + 1], w);
    places[at + Place.W] = w;
    places[at + Place.X] = places[at + Place.ScaledX] / w;
    places[at + Place.Y] = places[at + Place.ScaledY] / w;
    let code = w > 0 ? 0 : IRREGULAR;
    for (let i = 0; i < planes.length; i++) {
      const distance = distanceFrom(planes[i], floats, first);
      if (!Number.isFinite(distance)) code |= IRREGULAR;
      else if (distance < 0) code |= 1 << i;
    }
    this.codes[vertex] = code;
  }

  private scaledX(x: number, w: number): number {
    return ((w + x) * this.draw.targets.width) / 2;
  }

  private scaledY(y: number, w: number): number {
    return ((this.draw.coordinates === 'webgpu' ? w - y : w + y) * this.draw.targets.height) / 2;
  }
}
