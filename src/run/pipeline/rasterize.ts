/** Finds the pixels that shapes cover, one band of rows at a time. Bands are independent, so threads share them out. */
import { ALL_COVERED, packQuad } from '../engine.ts';
import type { HeapViews } from '../heap.ts';
import type { FragmentQueue } from './fragments.ts';
import { PlaneWriter } from './planes.ts';
import { firstCentreFrom, Shape, SUBPIXELS } from './shapes.ts';
import type { Draw } from './state.ts';

const BAND_ROWS = 16;
/** Fewer whole quads are sooner added one by one. */
const SHORTEST_ROW = 4;

export function bandCount({ targets }: Draw): number {
  return Math.ceil(targets.height / BAND_ROWS);
}

/** The pixels from `left` to before `right`. */
interface Span {
  left: number;
  right: number;
}

export class Rasterizer {
  private readonly shape: Shape;
  private readonly planes: PlaneWriter;
  /** The numbers of the primitives that reach into each. */
  private readonly bands: number[][];
  /** Of the two rows of a quad. */
  private readonly upper: Span = { left: 0, right: 0 };
  private readonly lower: Span = { left: 0, right: 0 };

  constructor(
    views: HeapViews,
    readonly draw: Draw,
    private readonly queue: FragmentQueue,
  ) {
    const shape = new Shape(draw, views);
    this.shape = shape;
    this.planes = new PlaneWriter(views, draw, shape);
    this.bands = Array.from({ length: bandCount(draw) }, () => []);
    for (let primitive = 0; primitive < shape.count; primitive++) {
      if (!shape.choose(primitive) || !shape.faces()) continue;
      for (let band = Math.floor(shape.top / BAND_ROWS); band * BAND_ROWS < shape.bottom; band++) {
        this.bands[band].push(primitive);
      }
    }
  }

  drawBand(band: number): void {
    const { shape, queue } = this;
    for (const primitive of this.bands[band]) {
      shape.choose(primitive);
      shape.faces();
      shape.weigh();
      this.planes.write(queue.beginPrimitive());
      const end = Math.min(shape.bottom, (band + 1) * BAND_ROWS);
      for (let y = Math.max(shape.top & ~1, band * BAND_ROWS); y < end; y += 2) {
        this.findSpan(this.upper, y);
        this.findSpan(this.lower, y + 1);
        this.addQuads(y >> 1);
      }
    }
    queue.flush();
  }

  /** A centre on an edge belongs to the shape that lies towards greater x, or on a level edge greater y. */
  private findSpan(span: Span, row: number): void {
    const { outline, outlineEnd, top, bottom } = this.shape;
    const { width } = this.draw.targets;
    const y = (row + 0.5) * SUBPIXELS;
    let left = width;
    let right = 0;
    const end = row >= top && row < bottom ? outlineEnd : 0;
    for (let i = 0, previous = end - 2; i < end; previous = i, i += 2) {
      const isReached = y >= outline[i + 1];
      if (isReached === y >= outline[previous + 1]) continue;
      const from = isReached ? i : previous;
      const to = isReached ? previous : i;
      const run = ((y - outline[from + 1]) * (outline[to] - outline[from])) / (outline[to + 1] - outline[from + 1]);
      const pixel = firstCentreFrom(outline[from] + run) | 0;
      left = Math.min(left, pixel);
      right = Math.max(right, pixel);
    }
    span.left = Math.max(left, 0);
    span.right = Math.min(right, width);
  }

  private addQuads(y: number): void {
    const { upper, lower, queue } = this;
    const firstWhole = (Math.max(upper.left, lower.left) + 1) >> 1;
    const endOfWhole = Math.min(upper.right, lower.right) >> 1;
    const end = (Math.max(upper.right, lower.right) + 1) >> 1;
    for (let x = Math.min(upper.left, lower.left) >> 1; x < end; ) {
      if (x >= firstWhole && x + SHORTEST_ROW <= endOfWhole) {
        queue.addRow(packQuad(x, y, ALL_COVERED), endOfWhole - x);
        x = endOfWhole;
      } else {
        const coverage = coverageOf(upper, x) | (coverageOf(lower, x) << 2);
        if (coverage !== 0) queue.add(packQuad(x, y, coverage));
        x++;
      }
    }
  }
}

/** A bit for each of the two pixels that a quad has in the span's row. */
function coverageOf({ left, right }: Span, quad: number): number {
  const x = 2 * quad;
  return (x >= left && x < right ? 1 : 0) | (x + 1 >= left && x + 1 < right ? 2 : 0);
}
