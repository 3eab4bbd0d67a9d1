/** A graph as running code: its instance, and the frames, lists and common memory that it has in the heap. */
import { type Address, type Heap, MAX_HEAP_PAGES } from '../heap.ts';
import { emit } from './emit.ts';
import type { Graph, HostCall, Slot } from './graph.ts';
import { SLOT_BYTES, schedule } from './schedule.ts';
import { Parameter } from './stages.ts';
import { LANES } from './vectors.ts';
import { assemble } from './wasm.ts';

interface Exports {
  setup(common: Address): number;
  run(common: Address, list: Address, vectors: number, budget: number): number;
}

const CACHE_LINE_BYTES = 64;

export class Machine {
  private readonly exports: Exports;
  private readonly common: Address;
  private readonly list: Address;
  /** Growing the heap replaces it. */
  private words: Uint32Array;

  /** @param capacity The most vectors that are run at a time. */
  constructor(
    private readonly heap: Heap,
    graph: Graph,
    capacity: number,
  ) {
    // With an odd number of lines from one slot to the next, those of a frame spread over the sets of the cache.
    const stride = (Math.ceil((SLOT_BYTES * capacity) / CACHE_LINE_BYTES) | 1) * CACHE_LINE_BYTES;
    const plan = schedule(graph, stride, Parameter.End * SLOT_BYTES);
    const { functions, hostCalls, listCount } = emit(graph, plan, capacity);
    this.common = heap.allocate(plan.commonBytes);
    // A kernel reads one entry past the end of its list.
    this.list = heap.allocate(4 * capacity * listCount + 4);
    const frames = heap.allocate(plan.frameBytes);
    this.words = heap.views.words;
    for (const { words, slot } of plan.constants) this.words.set(words!, (this.common + slot!.offset) / 4);
    for (let vector = 0; vector < capacity; vector++) {
      const frame = frames + vector * SLOT_BYTES;
      this.words[this.list / 4 + vector] = frame;
      for (const lane of LANES) this.words[frame / 4 + lane] = 4 * vector + lane;
    }
    const code = assemble(functions, { shared: heap.shared, maxPages: MAX_HEAP_PAGES });
    const host = (index: number, list: Address, end: Address): void => this.callHost(hostCalls[index], list, end);
    const imports = { engine: { host, memory: heap.memory } };
    this.exports = new WebAssembly.Instance(new WebAssembly.Module(code), imports).exports as unknown as Exports;
  }

  /** Call it before anything else for each batch. */
  begin(): Uint32Array {
    this.words = this.heap.views.words;
    return this.words;
  }

  set(parameter: Parameter, value: number): void {
    const at = (this.common + parameter * SLOT_BYTES) >> 2;
    const { words } = this;
    words[at] = words[at + 1] = words[at + 2] = words[at + 3] = value;
  }

  /** Computes what depends only on the resources and on the parameters that hold for a whole batch. */
  setUp(): void {
    this.exports.setup(this.common);
  }

  /** Runs them in chunks, each with the whole budget. Returns the id of the loop that used up the budget, or -1. */
  run(vectors: number, budget: number): number {
    return this.exports.run(this.common, this.list, vectors, budget) - 1;
  }

  private callHost({ run, mask, args, results, varying }: HostCall, list: Address, end: Address): void {
    const { words, common } = this;
    const [given, made] = [new Uint32Array(4 * args.length), new Uint32Array(4 * results.length)];
    for (let entry = list; entry < (varying ? end : list + 4); entry += 4) {
      const startOf = (slot: Slot): number => ((slot.varying ? words[entry / 4] : common) + slot.offset) / 4;
      const lanes = LANES.reduce(
        (bits, lane) => (varying && !words[startOf(mask.slot!) + lane] ? bits : bits | (1 << lane)),
        0,
      );
      if (lanes === 0) continue;
      for (let i = 0; i < given.length; i++) given[i] = words[startOf(args[i >> 2].slot!) + (i & 3)];
      run(given, made, lanes);
      for (let i = 0; i < made.length; i++) words[startOf(results[i >> 2].slot) + (i & 3)] = made[i];
    }
  }
}
