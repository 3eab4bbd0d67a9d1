/** Works out the planes from which an engine interpolates a shape's inputs. */
import { PLANE_BYTES, type QuadBatch } from '../engine.ts';
import type { HeapViews } from '../heap.ts';
import { Slot } from '../slots.ts';
import { firstCentreFrom, type Shape } from './shapes.ts';
import type { Draw } from './state.ts';

export function setUpPlanes({ floats, words }: HeapViews, draw: Draw, shape: Shape, batch: QuadBatch): void {
  const { vertices, weights, point } = shape;
  const isGl = draw.coordinates === 'gl';
  // Near the shape, since planes are held as 32-bit floats.
  batch.originX = Math.max(firstCentreFrom(shape.outline[0]), 0);
  batch.originY = Math.max(firstCentreFrom(shape.outline[1]), 0);
  const [x, y] = [batch.originX + 0.5, batch.originY + 0.5];
  const planeOf = (row: number): number => (batch.planes + row * PLANE_BYTES) / 4;
  const setPlane = (row: number, atOrigin: number, alongX: number, alongY: number): void => {
    floats[planeOf(row)] = atOrigin;
    floats[planeOf(row) + 1] = alongX;
    floats[planeOf(row) + 2] = alongY;
  };
  /** The plane of a value divided by the clip w. */
  const interpolate = (row: number, valueAt: (vertex: number) => number): void => {
    let [alongX, alongY, constant] = [0, 0, 0];
    for (let i = 0; i < vertices.length; i++) {
      const value = valueAt(vertices[i]);
      alongX += value * weights[i][0];
      alongY += value * weights[i][1];
      constant += value * weights[i][2];
    }
    setPlane(row, constant + alongX * x + alongY * y, alongX, alongY);
  };
  const clipW = (vertex: number): number => floats[vertex + 3];

  interpolate(4 * Slot.FragCoord + 2, (vertex) =>
    isGl ? (floats[vertex + 2] + clipW(vertex)) / 2 : floats[vertex + 2],
  );
  interpolate(4 * Slot.FragCoord + 3, () => 1);
  words[planeOf(4 * Slot.FrontFacing)] = shape.isFront ? 0xffffffff : 0;
  words[planeOf(4 * Slot.PrimitiveId)] = shape.primitiveId;
  if (point !== null) {
    const downwards = (isGl ? -1 : 1) / point.size;
    setPlane(4 * Slot.PointCoord, 0.5 + (x - point.x) / point.size, 1 / point.size, 0);
    setPlane(4 * Slot.PointCoord + 1, 0.5 + (y - point.y) * downwards, 0, downwards);
  }
  for (const varying of draw.varyings) {
    const { row, interpolation } = varying;
    const column = shape.isFront ? varying.column : varying.backColumn;
    if (interpolation === 'flat') {
      words[planeOf(row)] = words[shape.provoking + column];
    } else {
      const source = (vertex: number): number => floats[(varying.isConstant ? shape.provoking : vertex) + column];
      interpolate(row, interpolation === 'linear' ? (vertex) => source(vertex) * clipW(vertex) : source);
    }
  }
}
