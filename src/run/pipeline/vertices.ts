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

/** Indices further apart than this many times their count are not worth a table. */
const SPARSEST = 16;

/** The vertices to shade. With indices each comes once, and `order` has the place of each index among them. */
function verticesOf(
  indices: ArrayLike<number> | undefined,
  first: number,
  count: number,
): { vertices: Float64Array; order?: Int32Array } {
  const vertices = new Float64Array(count);
  let [low, high] = [Infinity, -Infinity];
  for (let i = 0; i < count; i++) {
    vertices[i] = indices === undefined ? first + i : indices[first + i];
    low = Math.min(low, vertices[i]);
    high = Math.max(high, vertices[i]);
  }
  if (indices === undefined || count === 0 || !(high - low < SPARSEST * count)) return { vertices };
  const places = new Int32Array(high - low + 1).fill(-1);
  const order = new Int32Array(count);
  let distinct = 0;
  for (let i = 0; i < count; i++) {
    const entry = (vertices[i] - low) | 0;
    if (places[entry] < 0) {
      places[entry] = distinct;
      vertices[distinct++] = vertices[i];
    }
    order[i] = places[entry];
  }
  return { vertices: vertices.subarray(0, distinct), order };
}

export class VertexStage {
  readonly inputs: readonly Input[];
  private readonly batch: VertexBatch;
  /** For each lane of the batch, the element that it takes of an attribute with that step. */
  private readonly elements = {
    vertex: new Float64Array(BATCH_LANES),
    instance: new Float64Array(BATCH_LANES),
    draw: new Float64Array(BATCH_LANES),
  };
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
    const { vertices, order } = verticesOf(indices, first, Math.max(count, 0));
    const total = vertices.length * instances;
    const tableSize = 4 * columns.rows.length * total;
    const size = tableSize + (order?.byteLength ?? 0);
    if (size > this.table.size) this.table = { address: this.heap.allocate(size), size };
    const { address } = this.table;
    for (let start = 0; start < total; start += BATCH_LANES) {
      this.batch.count = Math.min(BATCH_LANES, total - start);
      for (let lane = 0; lane < this.batch.count; lane++) {
        const instance = Math.floor((start + lane) / vertices.length);
        this.elements.vertex[lane] = vertices[start + lane - instance * vertices.length];
        this.elements.instance[lane] = instance;
      }
      this.fetch(feeds);
      shader.shadeVertices(this.batch);
      this.keep(columns, address / 4 + start * columns.rows.length);
    }
    const table = { address, columns: columns.rows.length, count: vertices.length, instances };
    if (order === undefined) return table;
    this.heap.views.ints.set(order, (address + tableSize) / 4);
    return { ...table, indices: { address: address + tableSize, count: order.length } };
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
    if (missing !== undefined) {
      throw new UsageError(`the attribute '${missing.name || missing.location}' was not given`);
    }
    return feeds;
  }

  private fetch(feeds: readonly Feed[]): void {
    const { count, inputs } = this.batch;
    const { words } = this.heap.views;
    words.set(this.elements.vertex, (inputs + 4 * Slot.VertexIndex * ROW_BYTES) / 4);
    words.set(this.elements.instance, (inputs + 4 * Slot.InstanceIndex * ROW_BYTES) / 4);
    for (const feed of feeds) {
      const { name, scalars, data, size, step } = feed;
      const elements = this.elements[step];
      for (let lane = 0; lane < count; lane++) {
        if (elements[lane] >= 0 && (elements[lane] + 1) * size <= data.length) continue;
        throw new UsageError(`'${name}' has no data for ${step} ${elements[lane]}`);
      }
      for (let i = 0; i < scalars.length; i++) this.fetchScalar(feed, i);
    }
  }

  private fetchScalar({ scalars, data, size, step }: Feed, index: number): void {
    const { count, inputs } = this.batch;
    const { words, floats } = this.heap.views;
    const { leaf, offset } = scalars[index];
    const row = (inputs + (offset / 4) * ROW_BYTES) >> 2;
    const elements = this.elements[step];
    const isFloat = leaf.type.base === 'float' && leaf.type.bits === 32;
    for (let lane = 0; lane < count; lane++) {
      const value = index < size ? data[(elements[lane] | 0) * size + index] : Number(index === 3);
      if (isFloat) floats[row + lane] = Number(value);
      else {
        const bits = encode(value, leaf.type);
        words[row + lane] = encodeInt(bits, 32) as number;
        if (typeof bits === 'bigint') words[row + BATCH_LANES + lane] = Number(bits >> 32n);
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
