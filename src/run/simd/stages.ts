/** What differs between the stages: where inputs come from, and where outputs go. */
import { ROW_BYTES } from '../engine.ts';
import type { Address } from '../heap.ts';
import type { Interpolation } from '../slots.ts';
import { type Node, Rate, Variable } from './graph.ts';
import { STORE_VECTOR } from './operations.ts';
import { SLOT_BYTES } from './schedule.ts';
import type { Words } from './translator.ts';
import type { Vectors } from './vectors.ts';

/** The most vectors of vertices or pixels that run at a time. */
export const CAPACITY = 64;

/** The first slots of the common memory, which the caller fills. */
export const enum Parameter {
  /** How many lanes of the batch come before this chunk. The code sets it; the others hold for the whole batch. */
  First,
  Inputs,
  Planes,
  Outputs,
  /** Of lanes. */
  Count,
  /** The address of the pixels to paint. */
  Target,
  TargetRowBytes,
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

  /** The word of a per-vertex input at one of the primitive's three vertices. */
  vertexInput(_row: number, _vertex: number): Node {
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
    return this.v.parameter(parameter * SLOT_BYTES, parameter === Parameter.First ? Rate.Uniform : Rate.Invariant);
  }

  /** Where the chunk's part of an array starts. */
  protected inChunk(array: Parameter, bytesPerLane: number): Node {
    return this.v.iadd(this.parameter(array), this.v.imul(this.parameter(Parameter.First), bytesPerLane));
  }

  /** Where the vector's words lie in the first row. */
  inRows(rows: Parameter): Node {
    return this.v.iadd(this.inChunk(rows, 4), this.v.shl(this.lanes, 2));
  }
}

export class VertexStage extends Stage {
  private readonly inputs = this.inRows(Parameter.Inputs);
  override running = this.v.ilt(
    this.lanes,
    this.v.isub(this.parameter(Parameter.Count), this.parameter(Parameter.First)),
  );

  override input(row: number): Node {
    return this.v.loadVector(this.inputs, 'fixed', row * ROW_BYTES);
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
  /** For each row, the stride that all its vectors have; else NaN. */
  readonly strides: readonly number[];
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
    const words = v.loadVector(v.shl(this.lanes, 2), 'fixed', this.groups.identities + 16 * this.capacity * row);
    words.stride = this.groups.strides[row];
    return words;
  }
}
