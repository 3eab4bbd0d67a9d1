/** Works out the planes from which an engine interpolates a shape's inputs. */
import { ORIGIN_ROW, PLANE_BYTES } from '../engine.ts';
import type { Address, HeapViews } from '../heap.ts';
import { Slot } from '../slots.ts';
import { firstCentreFrom, type Shape } from './shapes.ts';
import type { Draw, Varying } from './state.ts';
import { Place } from './window.ts';

const PLANE_WORDS = PLANE_BYTES / 4;

export class PlaneWriter {
  /** The index of the first plane among the words of the heap. */
  private first = 0;
  /** For each vertex, its weight at the centre of the origin, and how that changes along x and y. */
  private readonly weights = new Float64Array(9);
  /** Where the columns of each vertex start. A point or a line repeats its last, with no weight. */
  private readonly starts = new Int32Array(3);
  /** What is being interpolated, at each vertex. */
  private readonly values = new Float64Array(3);

  constructor(
    private readonly views: HeapViews,
    private readonly draw: Draw,
    private readonly shape: Shape,
  ) {}

  /** Those of the primitive that the shape is now. */
  write(planes: Address): void {
    const { shape, draw, weights, starts } = this;
    const { ints } = this.views;
    const { vertices } = shape;
    this.first = planes >> 2;
    // Near the shape, since planes are held as 32-bit floats.
    const x = Math.max(firstCentreFrom(shape.outline[0]), 0);
    const y = Math.max(firstCentreFrom(shape.outline[1]), 0);
    ints[this.planeOf(ORIGIN_ROW)] = x;
    ints[this.planeOf(ORIGIN_ROW + 1)] = y;
    for (let i = 0; i < 3; i++) starts[i] = shape.window.startOf(vertices[Math.min(i, vertices.length - 1)]);
    for (let i = 0; i < 3 * vertices.length; i += 3) {
      weights[i] = shape.weights[i + 2] + shape.weights[i] * (x + 0.5) + shape.weights[i + 1] * (y + 0.5);
      weights[i + 1] = shape.weights[i];
      weights[i + 2] = shape.weights[i + 1];
    }
    this.writeDepth();
    ints[this.planeOf(4 * Slot.FrontFacing)] = shape.isFront ? -1 : 0;
    ints[this.planeOf(4 * Slot.PrimitiveId)] = shape.primitiveId;
    if (vertices.length === 1) this.writePointCoord(x + 0.5, y + 0.5);
    if (draw.hasBarycentrics) this.writeBarycentrics();
    for (const varying of draw.varyings) this.writeVarying(varying);
  }

  private writeDepth(): void {
    const { starts, values } = this;
    const { floats } = this.views;
    const isGl = this.draw.coordinates === 'gl';
    for (let i = 0; i < 3; i++) {
      values[i] = isGl ? (floats[starts[i] + 2] + floats[starts[i] + 3]) / 2 : floats[starts[i] + 2];
    }
    this.interpolate(4 * Slot.FragCoord + 2);
    for (let i = 0; i < 3; i++) values[i] = 1;
    this.interpolate(4 * Slot.FragCoord + 3);
  }

  private writeBarycentrics(): void {
    const { starts, values } = this;
    for (let i = 0; i < 3; i++) {
      values.fill(0)[i] = 1;
      this.interpolate(4 * Slot.BaryCoord + i);
      values[i] = this.views.floats[starts[i] + 3];
      this.interpolate(4 * Slot.BaryCoordNoPerspective + i);
    }
  }

  private writeVarying(varying: Varying): void {
    const { row, interpolation, isConstant } = varying;
    const { shape, starts, values } = this;
    const { floats, ints } = this.views;
    const column = shape.isFront ? varying.column : varying.backColumn;
    if (varying.isPerVertex) {
      for (let i = 0; i < 3; i++) ints[this.planeOf(row) + i] = ints[starts[i] + column];
      return;
    }
    if (interpolation === 'flat') {
      ints[this.planeOf(row)] = ints[shape.window.startOf(shape.provoking) + column];
      return;
    }
    for (let i = 0; i < 3; i++) {
      const value = floats[(isConstant ? shape.window.startOf(shape.provoking) : starts[i]) + column];
      values[i] = interpolation === 'linear' ? value * floats[starts[i] + 3] : value;
    }
    this.interpolate(row);
  }

  private writePointCoord(x: number, y: number): void {
    const { floats } = this.views;
    const { size, window } = this.shape;
    const place = this.shape.placeOf(0);
    const downwards = (this.draw.coordinates === 'gl' ? -1 : 1) / size;
    floats.set([0.5 + (x - window.places[place + Place.X]) / size, 1 / size, 0], this.planeOf(4 * Slot.PointCoord));
    floats.set(
      [0.5 + (y - window.places[place + Place.Y]) * downwards, 0, downwards],
      this.planeOf(4 * Slot.PointCoord + 1),
    );
  }

  /** The plane of `values` divided by the clip w. */
  private interpolate(row: number): void {
    const { weights } = this;
    const { 0: a, 1: b, 2: c } = this.values;
    const { floats } = this.views;
    const plane = this.planeOf(row);
    floats[plane] = a * weights[0] + b * weights[3] + c * weights[6];
    floats[plane + 1] = a * weights[1] + b * weights[4] + c * weights[7];
    floats[plane + 2] = a * weights[2] + b * weights[5] + c * weights[8];
  }

  private planeOf(row: number): number {
    return this.first + row * PLANE_WORDS;
  }
}
