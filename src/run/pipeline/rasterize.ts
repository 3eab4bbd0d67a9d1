/** Finds the pixels that shapes cover, one band of rows at a time. Bands are independent, so threads share them out. */
import { BATCH_LANES, PLANE_BYTES, packQuad, type QuadBatch, ROW_BYTES, type Shader } from '../engine.ts';
import type { Heap, HeapViews } from '../heap.ts';
import { ROW_COUNT } from '../slots.ts';
import { FragmentStage } from './fragments.ts';
import { setUpPlanes } from './planes.ts';
import { firstCentreFrom, type Shape, SUBPIXELS, shapesOf } from './shapes.ts';
import type { Draw } from './state.ts';

const BAND_ROWS = 16;
const BATCH_QUADS = BATCH_LANES / 4;
const ALL_COVERED = 15;

export function bandCount({ targets }: Draw): number {
  return Math.ceil(targets.height / BAND_ROWS);
}

export function allocateQuadBatch(heap: Heap): QuadBatch {
  return {
    count: 0,
    quads: heap.allocate(4 * BATCH_QUADS),
    planes: heap.allocate(ROW_COUNT * PLANE_BYTES),
    originX: 0,
    originY: 0,
    outputs: heap.allocate(ROW_COUNT * ROW_BYTES),
  };
}

/** The pixels from `left` to before `right`. */
interface Span {
  left: number;
  right: number;
}

export class Rasterizer {
  private readonly fragments: FragmentStage;
  private readonly bands: Shape[][];

  constructor(
    private readonly views: HeapViews,
    shader: Shader,
    private readonly draw: Draw,
    private readonly batch: QuadBatch,
  ) {
    batch.count = 0;
    this.fragments = new FragmentStage(views, shader, draw, batch);
    this.bands = Array.from({ length: bandCount(draw) }, () => []);
    for (const shape of shapesOf(draw, views.floats)) {
      for (let band = Math.floor(shape.top / BAND_ROWS); band * BAND_ROWS < shape.bottom; band++)
        this.bands[band].push(shape);
    }
  }

  drawBand(band: number): void {
    for (const shape of this.bands[band]) {
      setUpPlanes(this.views, this.draw, shape, this.batch);
      const end = Math.min(shape.bottom, (band + 1) * BAND_ROWS);
      for (let y = Math.max(shape.top & ~1, band * BAND_ROWS); y < end; y += 2) {
        this.addQuads(y >> 1, this.spanOf(shape, y), this.spanOf(shape, y + 1));
      }
      this.flush();
    }
  }

  /** A centre on an edge belongs to the shape that lies towards greater x, or on a level edge greater y. */
  private spanOf({ outline, bottom }: Shape, row: number): Span {
    const y = (row + 0.5) * SUBPIXELS;
    let [left, right] = [this.draw.targets.width, 0];
    for (let i = 0; i < outline.length && row < bottom; i += 2) {
      const next = (i + 2) % outline.length;
      const from = outline[i + 1] < outline[next + 1] ? i : next;
      const to = i + next - from;
      if (y < outline[from + 1] || y >= outline[to + 1]) continue;
      const run = ((y - outline[from + 1]) * (outline[to] - outline[from])) / (outline[to + 1] - outline[from + 1]);
      const pixel = firstCentreFrom(outline[from] + run);
      left = Math.min(left, pixel);
      right = Math.max(right, pixel);
    }
    return { left: Math.max(left, 0), right: Math.min(right, this.draw.targets.width) };
  }

  private addQuads(y: number, upper: Span, lower: Span): void {
    const { batch } = this;
    const { ints } = this.views;
    const quads = batch.quads >> 2;
    const firstWhole = (Math.max(upper.left, lower.left) + 1) >> 1;
    const endOfWhole = Math.min(upper.right, lower.right) >> 1;
    const end = (Math.max(upper.right, lower.right) + 1) >> 1;
    for (let x = Math.min(upper.left, lower.left) >> 1; x < end; ) {
      const at = quads + batch.count;
      if (x >= firstWhole && x < endOfWhole) {
        const run = Math.min(endOfWhole - x, BATCH_QUADS - batch.count);
        const first = packQuad(x, y, ALL_COVERED);
        for (let i = 0; i < run; i++) ints[at + i] = (first + (i << 4)) | 0;
        batch.count += run;
        x += run;
      } else {
        const coverage = coverageOf(upper, x) | (coverageOf(lower, x) << 2);
        ints[at] = packQuad(x++, y, coverage);
        if (coverage !== 0) batch.count++;
      }
      if (batch.count === BATCH_QUADS) this.flush();
    }
  }

  private flush(): void {
    if (this.batch.count > 0) this.fragments.run();
    this.batch.count = 0;
  }
}

/** A bit for each of the two pixels that a quad has in the span's row. */
function coverageOf({ left, right }: Span, quad: number): number {
  const x = 2 * quad;
  return (x >= left && x < right ? 1 : 0) | (x + 1 >= left && x + 1 < right ? 2 : 0);
}
