/** What differs between the stages: where inputs come from, and where outputs go. */
import { PLANE_BYTES, ROW_BYTES } from '../engine.ts';
import type { Address } from '../heap.ts';
import type { Interpolation } from '../interpreter/invocations.ts';
import { Slot } from '../slots.ts';
import { type Node, Rate, Variable } from './graph.ts';
import { STORE_LANE, STORE_QUAD, STORE_VECTOR } from './operations.ts';
import { SLOT_BYTES } from './schedule.ts';
import { packBytes } from './textures/texels.ts';
import type { Words } from './translator.ts';
import type { Vectors } from './vectors.ts';

/** The first slots of the common memory, which the caller fills. */
export const enum Parameter {
  // These move on with each chunk of a batch.
  Inputs,
  Outputs,
  /** The lanes that are left. */
  Count,
  // These hold for all of it.
  Planes,
  OriginX,
  OriginY,
  /** The address of the pixels to paint, or 0 to write rows. */
  Target,
  TargetWidth,
  GridX,
  GridY,
  GridZ,
  End,
}

export abstract class Stage {
  /** The number of each lane in its chunk. The caller puts it in the first slot of each frame. */
  readonly lanes: Node;
  /** The lanes that hold an invocation. */
  running: Node;
  /** The lanes of a fragment shader that are no helpers. */
  covered: Variable | null = null;

  /** @param capacity The most vectors in a chunk. */
  constructor(
    protected readonly v: Vectors,
    readonly capacity: number,
  ) {
    const lanes = new Variable(Rate.Varying, true);
    lanes.slot.offset = 0;
    this.lanes = v.read(lanes);
    this.running = v.ones;
  }

  /** @param _offset From the centre of the pixel. */
  input(_row: number, _interpolation: Interpolation, _offset?: Words): Node {
    return this.v.zero;
  }

  /** The words of a built-in that the stage knows by name. */
  builtin(_name: string): Words | undefined {
    return undefined;
  }

  discard(lanes: Node): void {
    const { v, covered } = this;
    if (covered !== null) v.write(covered, v.andNot(v.read(covered), lanes));
  }

  /** Hands on the last value of each row. */
  finish(outputs: ReadonlyMap<number, Node>): void {
    const start = this.inRows(Parameter.Outputs);
    for (const [row, word] of outputs) this.v.effect(STORE_VECTOR, [start, word], [0, row * ROW_BYTES]);
  }

  protected parameter(parameter: Parameter): Node {
    return this.v.parameter(parameter * SLOT_BYTES, parameter <= Parameter.Count ? Rate.Uniform : Rate.Invariant);
  }

  protected inRows(rows: Parameter): Node {
    return this.v.iadd(this.parameter(rows), this.v.shl(this.lanes, 2));
  }
}

export class VertexStage extends Stage {
  private readonly inputs = this.inRows(Parameter.Inputs);
  override running = this.v.ilt(this.lanes, this.parameter(Parameter.Count));

  override input(row: number): Node {
    return this.v.loadVector(this.inputs, 'fixed', row * ROW_BYTES);
  }
}

const COVERAGE_BITS = [1, 2, 4, 8];

/** Its `Inputs` are the words of the quads. */
export class FragmentStage extends Stage {
  override readonly covered = new Variable(Rate.Varying, false);
  private readonly planes = this.parameter(Parameter.Planes);
  private readonly inputs = this.parameter(Parameter.Inputs);
  private readonly origin = [this.parameter(Parameter.OriginX), this.parameter(Parameter.OriginY)];
  private readonly fromOrigin: Words;
  /** The clip-space w at the centre. */
  private readonly depthScale: Node;
  private readonly pixelAddresses: Node;
  private hasDiscarded = false;

  constructor(v: Vectors, capacity: number) {
    super(v, capacity);
    this.fromOrigin = [0, 1].map((axis) => v.fromInt(v.isub(this.pixel(axis), this.origin[axis])));
    this.depthScale = v.div(1, this.plane(4 * Slot.FragCoord + 3, this.fromOrigin));
    const index = v.iadd(v.imul(this.pixel(1), this.parameter(Parameter.TargetWidth)), this.pixel(0));
    this.pixelAddresses = v.iadd(v.shl(index, 2), this.parameter(Parameter.Target));
    v.write(this.covered, this.coverage);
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

  override discard(lanes: Node): void {
    super.discard(lanes);
    this.hasDiscarded = true;
  }

  override finish(outputs: ReadonlyMap<number, Node>): void {
    const { v } = this;
    v.addStep({ kind: 'if', test: this.parameter(Parameter.Target) });
    this.paint(outputs);
    v.mark('else');
    super.finish(outputs);
    if (this.hasDiscarded) this.writeCoverage();
    v.mark('end');
  }

  private paint(outputs: ReadonlyMap<number, Node>): void {
    const { v } = this;
    const colour = [0, 1, 2, 3].map((row) => outputs.get(row) ?? v.zero);
    const covered = this.hasDiscarded ? v.read(this.covered) : this.coverage;
    v.effect(STORE_QUAD, [this.pixelAddresses, packBytes(v, colour), covered]);
  }

  private writeCoverage(): void {
    const { v } = this;
    const bits = v.and(v.read(this.covered), v.constant(COVERAGE_BITS));
    const pairs = v.or(bits, v.swizzle(bits, [1, 0, 3, 2]));
    const word = v.or(v.andNot(this.quad, 15), v.or(pairs, v.broadcast(pairs, 2)));
    v.effect(STORE_LANE, [this.quadAddress, word], [0, 2]);
  }

  private get quadAddress(): Node {
    return this.v.iadd(this.inputs, this.lanes);
  }

  /** It is loaded again where it is needed, which is cheaper than keeping what comes of it. */
  private get quad(): Node {
    return this.v.loadSplat(this.quadAddress, 'fixed');
  }

  private get coverage(): Node {
    const bits = this.v.constant(COVERAGE_BITS);
    return this.v.ieq(this.v.and(this.quad, bits), bits);
  }

  private pixel(axis: number): Node {
    const { v } = this;
    const corner = v.and(v.ushr(this.quad, axis === 0 ? 3 : 17), 0x7ffe);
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
    return v.add(
      this.coefficient(row, 0),
      v.add(v.mul(this.coefficient(row, 1), dx), v.mul(this.coefficient(row, 2), dy)),
    );
  }
}

/** The rows of the table that tells each lane of a compute shader who it is. */
export const enum Identity {
  LocalX,
  LocalY,
  LocalZ,
  LocalIndex,
  Subgroup,
  /** All ones, unless the lane only fills the last vector of its workgroup. */
  IsRunning,
  /** The address of its workgroup's id. */
  Workgroup,
  Count,
}

export interface Workgroups {
  readonly size: readonly [number, number, number];
  /** How many run together, and the vectors of each. */
  readonly together: number;
  readonly vectors: number;
  /** Rows of `Identity`, each as long as a chunk. */
  readonly identities: Address;
  /** Four words for each workgroup of a chunk, which start with its id. */
  readonly ids: Address;
}

export class ComputeStage extends Stage {
  constructor(
    v: Vectors,
    private readonly groups: Workgroups,
  ) {
    super(v, groups.together * groups.vectors);
    const [x, y, z] = groups.size;
    if ((x * y * z) % 4 !== 0) this.running = this.identity(Identity.IsRunning);
  }

  override builtin(name: string): Words | undefined {
    const { v, groups } = this;
    const localId = (): Words => [Identity.LocalX, Identity.LocalY, Identity.LocalZ].map((row) => this.identity(row));
    switch (name) {
      case 'LocalInvocationId':
        return localId();
      case 'LocalInvocationIndex':
        return [this.identity(Identity.LocalIndex)];
      case 'GlobalInvocationId':
        return localId().map((local, axis) => v.iadd(v.imul(this.groupId(axis), groups.size[axis]), local));
      case 'WorkgroupId':
        return [0, 1, 2].map((axis) => this.groupId(axis));
      case 'WorkgroupSize':
        return groups.size.map((size) => v.int(size));
      case 'NumWorkgroups':
        return [Parameter.GridX, Parameter.GridY, Parameter.GridZ].map((parameter) => this.parameter(parameter));
      case 'SubgroupId':
        return [this.identity(Identity.Subgroup)];
      case 'NumSubgroups':
        return [v.int(groups.vectors)];
      default:
        return undefined;
    }
  }

  private groupId(axis: number): Node {
    const { v, groups } = this;
    return v.loadSplat(
      groups.together > 1 ? this.identity(Identity.Workgroup) : v.int(groups.ids),
      'mutable',
      4 * axis,
    );
  }

  private identity(row: Identity): Node {
    const { v } = this;
    return v.loadVector(v.shl(this.lanes, 2), 'fixed', this.groups.identities + 16 * this.capacity * row);
  }
}
