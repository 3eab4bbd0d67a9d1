/** Fetches attributes, runs the vertex shader, and keeps what later stages need of its outputs. */
import { decodeFloat, encode, encodeInt } from '../../ir/bits.ts';
import { UsageError } from '../../ir/diagnostics.ts';
import type { EntryPoint } from '../../ir/module.ts';
import { BATCH_LANES, ROW_BYTES, type Shader, type VertexBatch } from '../engine.ts';
import type { Address, Heap } from '../heap.ts';
import { scalarsOf } from '../host-values.ts';
import { Place } from '../place.ts';
import { ROW_COUNT, Slot } from '../slots.ts';
import type { VertexTable } from './state.ts';
import type { Columns } from './varyings.ts';

export interface Attribute {
  /** Numbers, whatever the type of the input. */
  data: ArrayLike<number>;
  /** How many each vertex has; as many as the input by default. The missing ones are 0, 0, 0, 1. */
  size?: number;
  /** What takes the next ones: each vertex by default. With `draw` all share the first. */
  step?: 'vertex' | 'instance' | 'draw';
}

export interface Geometry {
  /** By name or location. A list of lists has one for each vertex. */
  attributes?: Readonly<Record<string, Attribute | ArrayLike<number> | readonly (readonly number[])[]>>;
  indices?: ArrayLike<number>;
  /** The first vertex or index. */
  first?: number;
  /** By default all the indices, or else all the vertices that the attributes have, or else three. */
  count?: number;
  instances?: number;
}

interface Input {
  readonly name: string;
  readonly location: number | undefined;
  readonly isUsed: boolean;
  readonly scalars: ReturnType<typeof scalarsOf>;
}

type Feed = Input & Required<Attribute>;

export class VertexStage {
  readonly inputs: readonly Input[];
  private readonly batch: VertexBatch;
  private table = { address: 0, size: 0 };

  /** Make it before the module is lowered. */
  constructor(
    private readonly heap: Heap,
    entry: EntryPoint,
  ) {
    this.inputs = entry.interface
      .filter(({ mode, qualifiers }) => mode === 'shader_in' && qualifiers.builtin === undefined)
      .map((variable) => ({
        name: variable.name,
        location: variable.qualifiers.location,
        isUsed: variable.deref.firstUse !== null,
        scalars: scalarsOf(Place.of(variable, 'vertex')),
      }));
    const rows = (): Address => heap.allocate(ROW_COUNT * ROW_BYTES);
    this.batch = { count: 0, inputs: rows(), outputs: rows() };
  }

  run(shader: Shader, geometry: Geometry, columns: Columns): VertexTable {
    const { indices, first = 0, instances = 1 } = geometry;
    const feeds = this.feedsOf(geometry);
    const lengths = feeds
      .filter(({ step }) => step === 'vertex')
      .map(({ data, size }) => Math.floor(data.length / size));
    const count =
      geometry.count ?? (indices?.length ?? (lengths.length > 0 ? Math.min(...lengths) : first + 3)) - first;
    const size = 4 * columns.rows.length * count * instances;
    if (size > this.table.size) this.table = { address: this.heap.allocate(size), size };
    for (let start = 0; start < count * instances; start += BATCH_LANES) {
      this.batch.count = Math.min(BATCH_LANES, count * instances - start);
      for (let lane = 0; lane < this.batch.count; lane++) {
        const position = first + ((start + lane) % count);
        this.fetch(
          feeds,
          lane,
          indices === undefined ? position : indices[position],
          Math.floor((start + lane) / count),
        );
      }
      shader.shadeVertices(this.batch);
      this.keep(columns, this.table.address / 4 + start * columns.rows.length);
    }
    return { address: this.table.address, columns: columns.rows.length, count, instances };
  }

  private feedsOf({ attributes = {} }: Geometry): Feed[] {
    const feeds = Object.entries(attributes).map(([key, given]): Feed => {
      const input = this.inputs.find(({ name, location }) => name === key || String(location) === key);
      if (input === undefined) throw new UsageError(`the vertex shader has no input '${key}'`);
      const defaults = { ...input, size: input.scalars.length, step: 'vertex' as const };
      if ('data' in given) return { ...defaults, ...given };
      if (!Array.isArray(given[0])) return { ...defaults, data: given as ArrayLike<number> };
      return { ...defaults, data: (given as number[][]).flat(), size: given[0].length };
    });
    const missing = this.inputs.find(
      ({ isUsed, scalars }) => isUsed && !feeds.some((feed) => feed.scalars === scalars),
    );
    if (missing !== undefined)
      throw new UsageError(`the attribute '${missing.name || missing.location}' was not given`);
    return feeds;
  }

  private fetch(feeds: readonly Feed[], lane: number, vertex: number, instance: number): void {
    const { words } = this.heap.views;
    const first = this.batch.inputs / 4 + lane;
    words[first + 4 * Slot.VertexIndex * BATCH_LANES] = vertex;
    words[first + 4 * Slot.InstanceIndex * BATCH_LANES] = instance;
    for (const { name, scalars, data, size, step } of feeds) {
      const index = step === 'vertex' ? vertex : step === 'instance' ? instance : 0;
      if (!(index >= 0 && (index + 1) * size <= data.length))
        throw new UsageError(`'${name}' has no data for ${step} ${index}`);
      for (let i = 0; i < scalars.length; i++) {
        const { leaf, offset } = scalars[i];
        const bits = encode(i < size ? data[index * size + i] : Number(i === 3), leaf.type);
        const at = first + (offset / 4) * BATCH_LANES;
        words[at] = encodeInt(bits, 32) as number;
        if (typeof bits === 'bigint') words[at + BATCH_LANES] = Number(bits >> 32n);
      }
    }
  }

  private keep({ rows, halves, saturated }: Columns, start: number): void {
    const { words, floats } = this.heap.views;
    rows.forEach((row, column) => {
      const from = this.batch.outputs / 4 + row * BATCH_LANES;
      const [isHalf, isSaturated] = [halves.has(column), saturated.has(column)];
      for (let lane = 0, to = start + column; lane < this.batch.count; lane++, to += rows.length) {
        if (isHalf) floats[to] = decodeFloat(words[from + lane] & 0xffff, 16);
        else if (isSaturated) floats[to] = Math.min(Math.max(floats[from + lane] || 0, 0), 1);
        else words[to] = words[from + lane];
      }
    });
  }
}
