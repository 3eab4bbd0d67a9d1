/** Gathers quads into batches, shades them, and takes what survives the tests to the attachments. */
import {
  ALL_COVERED,
  BATCH_LANES,
  PRIMITIVE_BYTES,
  packQuad,
  type QuadBatch,
  ROW_BYTES,
  type Shader,
} from '../engine.ts';
import type { Address, Heap } from '../heap.ts';
import { Merger } from '../simd/merger.ts';
import { ROW_COUNT } from '../slots.ts';
import { ALL_CHANNELS, type Draw } from './state.ts';

const BATCH_QUADS = BATCH_LANES / 4;
const BATCH_PRIMITIVES = 64;
const NEXT_QUAD = packQuad(1, 0, 0);

export function allocateQuadBatch(heap: Heap): QuadBatch {
  return {
    count: 0,
    quads: heap.allocate(4 * BATCH_QUADS),
    planes: heap.allocate(4 * BATCH_QUADS),
    outputs: heap.allocate(ROW_COUNT * ROW_BYTES),
  };
}

/** Whether the one colour only has to be turned into four bytes. */
export function isPlain({ targets, outputs }: Pick<Draw, 'targets' | 'outputs'>): boolean {
  const { attachments, depth } = targets;
  if (attachments.length !== 1 || outputs.writesSampleMask || (depth !== undefined && !outputs.hasEarlyTests)) {
    return false;
  }
  const [{ texture, blend, writeMask = ALL_CHANNELS }] = attachments;
  const [color] = outputs.colors;
  const isVec4 = color?.slot === 0 && color.base === 'float' && color.bits === 32 && color.components === 4;
  return isVec4 && texture.texelBytes === 4 && blend === undefined && writeMask === ALL_CHANNELS;
}

function writeRow(ints: Int32Array, start: number, length: number, first: number): void {
  for (let at = start, quad = first; at < start + length; at++, quad = (quad + NEXT_QUAD) | 0) ints[at] = quad;
}

export class FragmentQueue {
  private readonly batch: QuadBatch;
  private readonly merger: Merger;
  /** Room for the planes of the primitives of a batch, and those of the one that is being drawn. */
  private readonly firstPlanes: Address;
  private planes: Address;
  private ints: Int32Array;
  /** What is done with a batch. */
  private steps: ((batch: QuadBatch) => void)[] = [];
  private keepsPrimitivesApart = false;

  constructor(
    private readonly heap: Heap,
    private readonly shader: Shader,
  ) {
    this.batch = allocateQuadBatch(heap);
    this.merger = new Merger(heap);
    this.firstPlanes = this.planes = heap.allocate(BATCH_PRIMITIVES * PRIMITIVE_BYTES);
    this.ints = heap.views.ints;
  }

  /** It may allocate. */
  beginDraw(draw: Draw): void {
    const { shader, merger } = this;
    const { targets, outputs } = draw;
    const { depth, attachments } = targets;
    const isEarly = depth !== undefined && outputs.hasEarlyTests;
    this.steps = isEarly ? [merger.testing(depth), () => this.dropEmptyQuads()] : [];
    if (isPlain(draw) && shader.paintQuads !== undefined) {
      this.steps.push((batch) => shader.paintQuads!(batch, attachments[0].texture));
    } else {
      this.steps.push(
        (batch) => shader.shadeQuads(batch),
        merger.writing(attachments, outputs, isEarly ? undefined : depth),
      );
    }
    this.keepsPrimitivesApart = outputs.writesMemory;
    this.batch.count = 0;
    this.ints = this.heap.views.ints;
  }

  /** Returns where to write the planes for the quads that follow. */
  beginPrimitive(): Address {
    this.planes += PRIMITIVE_BYTES;
    if (this.keepsPrimitivesApart || this.planes === this.firstPlanes + BATCH_PRIMITIVES * PRIMITIVE_BYTES) {
      this.flush();
      this.planes = this.firstPlanes;
    }
    return this.planes;
  }

  add(quad: number): void {
    const { batch, ints } = this;
    ints[(batch.quads >> 2) + batch.count] = quad;
    ints[(batch.planes >> 2) + batch.count] = this.planes;
    if (++batch.count === BATCH_QUADS) this.flush();
  }

  /** Adds a quad, and copies of it further to the right. */
  addRow(first: number, count: number): void {
    const { batch, ints } = this;
    for (let done = 0; done < count; ) {
      const length = Math.min(count - done, BATCH_QUADS - batch.count);
      const quads = (batch.quads >> 2) + batch.count;
      const planes = (batch.planes >> 2) + batch.count;
      writeRow(ints, quads, length, (first + packQuad(done, 0, 0)) | 0);
      ints.fill(this.planes, planes, planes + length);
      done += length;
      batch.count += length;
      if (batch.count === BATCH_QUADS) this.flush();
    }
  }

  flush(): void {
    const { batch } = this;
    for (const step of this.steps) if (batch.count > 0) step(batch);
    batch.count = 0;
  }

  private dropEmptyQuads(): void {
    const { batch, ints } = this;
    const quadsAt = batch.quads >> 2;
    const planesAt = batch.planes >> 2;
    let kept = 0;
    for (let i = 0; i < batch.count; i++) {
      if ((ints[quadsAt + i] & ALL_COVERED) === 0) continue;
      ints[quadsAt + kept] = ints[quadsAt + i];
      ints[planesAt + kept++] = ints[planesAt + i];
    }
    batch.count = kept;
  }
}
