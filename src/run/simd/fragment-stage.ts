/** Quads as vectors: their pixels, their interpolated inputs, and what becomes of their coverage and colours. */
import {
  ORIGIN_ROW,
  PLANE_BYTES,
  QUAD_COORDINATE_MASK,
  QUAD_X_SHIFT,
  QUAD_Y_SHIFT,
  type QuadBatch,
} from '../engine.ts';
import { type Interpolation, Slot } from '../slots.ts';
import { type Node, Rate, Variable } from './graph.ts';
import type { Machine } from './machine.ts';
import { STORE_LANE } from './operations.ts';
import { LOAD_ENTRY, PAINT } from './quad-operations.ts';
import { CAPACITY, Parameter, Stage } from './stages.ts';
import { packBytes } from './textures/texels.ts';
import type { Words } from './translator.ts';
import type { Vectors } from './vectors.ts';

const COVERAGE_BITS = [1, 2, 4, 8];

/** Returns what `Machine.run` does. */
export function runQuads(machine: Machine, batch: QuadBatch, budget: number): number {
  machine.set(Parameter.Inputs, batch.quads);
  machine.set(Parameter.Planes, batch.planes);
  machine.set(Parameter.Outputs, batch.outputs);
  machine.setUp();
  return machine.run(batch.count, budget);
}

/** Its `Inputs` are the words of the quads. */
export class FragmentStage extends Stage {
  override readonly covered = new Variable(Rate.Varying, false);
  private readonly inputs = this.inChunk(Parameter.Inputs, 1);
  private readonly planes: Node;
  private readonly fromOrigin: Words;
  /** The clip-space w at the centre. */
  private readonly depthScale: Node;
  private hasDiscarded = false;

  /** @param paints Whether its colour goes straight to the pixels of `Target`, instead of to the rows of `Outputs`. */
  constructor(
    v: Vectors,
    private readonly paints = false,
  ) {
    super(v, CAPACITY);
    this.planes = v.pure(LOAD_ENTRY, [this.inChunk(Parameter.Planes, 1), this.lanes]);
    this.fromOrigin = [0, 1].map((axis) => v.fromInt(v.isub(this.pixel(axis), this.coefficient(ORIGIN_ROW + axis, 0))));
    this.depthScale = v.div(1, this.plane(4 * Slot.FragCoord + 3, this.fromOrigin));
    v.write(this.covered, this.coverage);
  }

  /** The lanes that were covered when the quad came. */
  get coverage(): Node {
    const bits = this.v.constant(COVERAGE_BITS);
    return this.v.ieq(this.v.and(this.quad, bits), bits);
  }

  override input(row: number, interpolation: Interpolation, offset?: Words): Node {
    const { v } = this;
    if (row === 4 * Slot.SampleMask) return v.and(this.coverage, 1);
    if (interpolation === 'flat') return this.coefficient(row, 0);
    const axis = row - 4 * Slot.FragCoord;
    if (axis === 0 || axis === 1) return v.add(v.fromInt(this.pixel(axis)), 0.5);
    const isCentred = offset === undefined || offset.every((distance) => distance === v.zero);
    const at = isCentred ? this.fromOrigin : this.fromOrigin.map((distance, i) => v.add(distance, offset[i]));
    const value = this.plane(row, at);
    if (interpolation === 'linear' || row >> 2 === Slot.PointCoord) return value;
    return isCentred ? v.mul(value, this.depthScale) : v.div(value, this.plane(4 * Slot.FragCoord + 3, at));
  }

  override vertexInput(row: number, vertex: number): Node {
    return this.coefficient(row, vertex);
  }

  override discard(lanes: Node): void {
    super.discard(lanes);
    this.hasDiscarded = true;
  }

  override finish(outputs: ReadonlyMap<number, Node>): void {
    if (this.paints) this.paint(outputs);
    else {
      super.finish(outputs);
      if (this.hasDiscarded) this.writeCoverage(this.v.read(this.covered));
    }
  }

  /** Of each lane's pixel, in a picture whose texels are `texelBytes` apart. */
  pixelAddresses(start: Node, width: Node, texelBytes: number): Node {
    const { v } = this;
    return v.iadd(v.imul(v.iadd(v.imul(this.pixel(1), width), this.pixel(0)), texelBytes), start);
  }

  writeCoverage(covered: Node): void {
    const { v } = this;
    const bits = v.and(covered, v.constant(COVERAGE_BITS));
    const pairs = v.or(bits, v.swizzle(bits, [1, 0, 3, 2]));
    const word = v.or(v.andNot(this.quad, 15), v.or(pairs, v.broadcast(pairs, 2)));
    v.effect(STORE_LANE, [v.iadd(this.inputs, this.lanes), word], [0, 2]);
  }

  private paint(outputs: ReadonlyMap<number, Node>): void {
    const { v } = this;
    const colour = [0, 1, 2, 3].map((row) => outputs.get(row) ?? v.zero);
    const target = [Parameter.Target, Parameter.TargetRowBytes].map((parameter) => this.parameter(parameter));
    const survivors = this.hasDiscarded ? [v.read(this.covered)] : [];
    v.effect(PAINT, [this.inputs, this.lanes, ...target, packBytes(v, colour), ...survivors]);
  }

  /** It is loaded again where it is needed, which is cheaper than keeping what comes of it. */
  private get quad(): Node {
    return this.v.pure(LOAD_ENTRY, [this.inputs, this.lanes]);
  }

  private pixel(axis: number): Node {
    const { v } = this;
    const corner = v.and(v.ushr(this.quad, [QUAD_X_SHIFT, QUAD_Y_SHIFT][axis] - 1), QUAD_COORDINATE_MASK << 1);
    const pixel = v.or(corner, v.constant(axis === 0 ? [0, 1, 0, 1] : [0, 0, 1, 1]));
    // Quads come row by row.
    pixel.isStepped = axis === 1;
    return pixel;
  }

  private coefficient(row: number, index: number): Node {
    return this.v.loadSplat(this.planes, 'fixed', row * PLANE_BYTES + 4 * index);
  }

  private plane(row: number, [dx, dy]: Words): Node {
    const { v } = this;
    const change = v.add(v.mul(this.coefficient(row, 1), dx), v.mul(this.coefficient(row, 2), dy));
    return v.add(this.coefficient(row, 0), change);
  }
}
