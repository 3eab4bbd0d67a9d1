/** Drops what is not needed, cuts regions into kernels, and gives a slot to each value that passes between them. */
import { type Graph, listsOf, type Node, nodesOf, Rate, type Region, Slot, type Step } from './graph.ts';
import { cutIntoKernels } from './kernels.ts';
import { GIVEN } from './operations.ts';

export interface Kernel {
  readonly id: number;
  readonly varying: boolean;
  readonly nodes: readonly Node[];
}

export interface Schedule {
  readonly kernels: ReadonlyMap<Region, readonly Kernel[]>;
  /** Each needs its words in its slot before anything runs. */
  readonly constants: readonly Node[];
  /** The bytes that the slots take in each vector's frame, and in the common memory. */
  readonly frameBytes: number;
  readonly commonBytes: number;
}

export const SLOT_BYTES = 16;

const LONGEST_UNIFORM_KERNEL = 1000;

function forEachStep(steps: readonly Step[], visit: (step: Step) => void): void {
  for (const step of steps) {
    visit(step);
    for (const list of listsOf(step)) forEachStep(list, visit);
  }
}

function markLive(graph: Graph): void {
  const pending: Node[] = [];
  const need = (node: Node, user: Region | null): void => {
    if (node.region !== user) node.escapes = true;
    if (!node.isLive) pending.push(node);
    node.isLive = true;
  };
  forEachStep(graph.steps, (step) => {
    for (const node of nodesOf(step)) need(node, null);
    if (step.kind === 'region') for (const node of step.nodes) if (node.hasEffect) need(node, step);
  });
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    for (const arg of node.args) need(arg, node.region);
    if (!node.isRead || node.variable!.isLive) continue;
    node.variable!.isLive = true;
    for (const write of node.variable!.writes) need(write, write.region);
  }
}

class Scheduler {
  readonly kernels = new Map<Region, Kernel[]>();
  readonly slots = new Set<Slot>();
  /** Counts kernels and steps in program order. */
  private time = 0;
  /** The loops around the current step, outermost first, and the slots that must outlast each. */
  private readonly loops: { start: number; spanning: Set<Slot> }[] = [];
  /** The loops that have ended, as their first and last times. */
  private readonly loopAt: { start: number; end: number; parent: number }[] = [];
  private readonly loopOfFirstTouch = new Map<Slot, number>();
  private currentLoop = -1;

  visit(steps: readonly Step[]): void {
    for (const step of steps) {
      if (step.kind === 'region') this.cut(step);
      this.time++;
      for (const node of nodesOf(step)) this.touch(slotFor(node));
      if (step.kind === 'host') for (const { slot } of step.results) this.touch(slot);
      if (step.kind === 'loop') this.visitLoop(listsOf(step));
      else for (const list of listsOf(step)) this.visit(list);
    }
  }

  private visitLoop(lists: readonly Step[][]): void {
    const loop = { start: this.time, end: Number.POSITIVE_INFINITY, parent: this.currentLoop };
    this.currentLoop = this.loopAt.push(loop) - 1;
    this.loops.push({ start: this.time, spanning: new Set() });
    for (const list of lists) this.visit(list);
    loop.end = ++this.time;
    for (const slot of this.loops.pop()!.spanning) slot.last = loop.end;
    this.currentLoop = loop.parent;
  }

  /** A slot that is touched both inside a loop and outside it is kept for all of that loop. */
  private touch(slot: Slot): void {
    if (!this.slots.has(slot)) {
      this.slots.add(slot);
      this.loopOfFirstTouch.set(slot, this.currentLoop);
      slot.first = this.time;
    }
    slot.last = this.time;
    let home = this.loopOfFirstTouch.get(slot)!;
    for (; home >= 0 && this.loopAt[home].end < this.time; home = this.loopAt[home].parent) {
      slot.first = this.loopAt[home].start;
    }
    this.loops.find(({ start }) => start >= slot.first)?.spanning.add(slot);
  }

  private cut(region: Region): void {
    const kernels: Kernel[] = [];
    const uniform = region.nodes.filter(
      (node) => node.isLive && node.rate !== Rate.Varying && node.operation !== GIVEN,
    );
    for (let start = 0; start < uniform.length; start += LONGEST_UNIFORM_KERNEL) {
      kernels.push(this.kernel(uniform.slice(start, start + LONGEST_UNIFORM_KERNEL), false));
    }
    for (const nodes of cutIntoKernels(region)) kernels.push(this.kernel(nodes, true));
    this.kernels.set(region, kernels);
  }

  private kernel(nodes: Node[], varying: boolean): Kernel {
    const id = ++this.time;
    for (const node of nodes) {
      node.kernel = id;
      if (node.variable !== null) this.touch(node.variable.slot);
      if (node.escapes) this.touch(slotFor(node));
      for (const arg of node.args) if (arg.kernel !== id) this.touch(slotFor(arg));
    }
    return { id, varying, nodes };
  }
}

function slotFor(node: Node): Slot {
  node.slot ??= node.staysInVariable ? node.variable!.slot : new Slot(node.rate === Rate.Varying);
  return node.slot;
}

/** Varying slots whose times do not overlap share their bytes, so that the frames stay in the nearest cache. */
function placeVarying(slots: Slot[], start: number): number {
  const byLast = slots.toSorted((a, b) => a.last - b.last);
  const free: number[] = [];
  let [end, expired] = [start, 0];
  for (const slot of slots.sort((a, b) => a.first - b.first)) {
    while (byLast[expired].last < slot.first) free.push(byLast[expired++].offset);
    if (free.length > 0) slot.offset = free.pop()!;
    else [slot.offset, end] = [end, end + SLOT_BYTES];
  }
  return end;
}

/** Slots that have an offset already keep it, and lie below `frameStart` and `commonStart`. */
export function schedule(graph: Graph, frameStart: number, commonStart: number): Schedule {
  graph.endRegion();
  markLive(graph);
  const scheduler = new Scheduler();
  scheduler.visit([graph.setup, ...graph.steps]);
  const unplaced = [...scheduler.slots].filter(({ offset }) => offset < 0);
  let commonBytes = commonStart;
  for (const slot of unplaced) if (!slot.varying) [slot.offset, commonBytes] = [commonBytes, commonBytes + SLOT_BYTES];
  const frameBytes = placeVarying(
    unplaced.filter(({ varying }) => varying),
    frameStart,
  );
  const constants = graph.setup.nodes.filter(({ words, slot }) => words !== null && slot !== null);
  return { kernels: scheduler.kernels, constants, frameBytes, commonBytes };
}
