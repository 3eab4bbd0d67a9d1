/** Drops what is not needed, cuts regions into kernels, and gives a slot to each value that passes between them. */
import { type Graph, type Node, nodesOf, opens, Rate, type Region, Slot, type Step } from './graph.ts';
import { mergeInPlace } from './in-place.ts';
import { cutIntoKernels } from './kernels.ts';
import { shareBetweenNeighbours } from './neighbours.ts';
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
  /** The bytes that the slots take in all the frames together, and in the common memory. */
  readonly frameBytes: number;
  readonly commonBytes: number;
}

export const SLOT_BYTES = 16;

const LONGEST_UNIFORM_KERNEL = 1000;

function markLive(graph: Graph): void {
  const pending: Node[] = [];
  const need = (node: Node): void => {
    if (!node.isLive) pending.push(node);
    node.isLive = true;
  };
  for (const step of graph.steps) {
    for (const node of nodesOf(step)) need(node);
    if (step.kind === 'region') for (const node of step.nodes) if (node.hasEffect) need(node);
  }
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    for (const arg of node.args) need(arg);
    if (!node.isRead || node.variable!.isLive) continue;
    node.variable!.isLive = true;
    for (const write of node.variable!.writes) need(write);
  }
}

function markEscaping(steps: readonly Step[]): void {
  for (const step of steps) {
    for (const node of nodesOf(step)) node.escapes = true;
    if (step.kind !== 'region') continue;
    for (const { args, isLive } of step.nodes) if (isLive) for (const arg of args) arg.escapes ||= arg.region !== step;
  }
}

/** A loop, in the time that kernels and steps count. */
interface Span {
  readonly start: number;
  end: number;
  readonly parent: Span | null;
  /** The slots that must last until its end. */
  readonly outlasting: Set<Slot>;
}

class Scheduler {
  readonly kernels = new Map<Region, Kernel[]>();
  /** Each slot that is used, and the loop in which it is first touched. */
  readonly slots = new Map<Slot, Span | null>();
  private time = 0;
  private loop: Span | null = null;

  constructor(private readonly isSerial: boolean) {}

  visit(steps: readonly Step[]): void {
    const open: Step['kind'][] = [];
    for (const step of steps) {
      const { kind } = step;
      if (kind === 'region') this.cut(step);
      this.time++;
      for (const node of nodesOf(step)) this.touch(slotFor(node));
      if (kind === 'host') for (const { slot } of step.results) this.touch(slot);
      if (opens(step)) open.push(kind);
      if (kind === 'loop') this.loop = { start: this.time, end: Infinity, parent: this.loop, outlasting: new Set() };
      if (kind === 'end' && open.pop() === 'loop') this.endLoop(this.loop!);
    }
  }

  private endLoop(loop: Span): void {
    loop.end = this.time;
    for (const slot of loop.outlasting) slot.last = this.time;
    this.loop = loop.parent;
  }

  /** A slot that is touched both inside a loop and outside it is kept for all of that loop. */
  private touch(slot: Slot): void {
    if (!this.slots.has(slot)) {
      this.slots.set(slot, this.loop);
      slot.first = this.time;
    }
    slot.last = this.time;
    for (let left = this.slots.get(slot); left && left.end < this.time; left = left.parent) slot.first = left.start;
    let entered: Span | null = null;
    for (let loop = this.loop; loop !== null && loop.start >= slot.first; loop = loop.parent) entered = loop;
    entered?.outlasting.add(slot);
  }

  private cut(region: Region): void {
    const kernels: Kernel[] = [];
    const uniform = region.nodes.filter(
      (node) => node.isLive && node.rate !== Rate.Varying && node.operation !== GIVEN,
    );
    for (let start = 0; start < uniform.length; start += LONGEST_UNIFORM_KERNEL) {
      kernels.push(this.kernel(uniform.slice(start, start + LONGEST_UNIFORM_KERNEL), false));
    }
    for (const nodes of cutIntoKernels(region, this.isSerial)) kernels.push(this.kernel(nodes, true));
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
function placeVarying(slots: Slot[], stride: number): number {
  const byLast = slots.toSorted((a, b) => a.last - b.last);
  const free: number[] = [];
  let [end, expired] = [stride, 0];
  for (const slot of slots.sort((a, b) => a.first - b.first)) {
    while (byLast[expired].last < slot.first) free.push(byLast[expired++].offset);
    if (free.length > 0) slot.offset = free.pop()!;
    else [slot.offset, end] = [end, end + stride];
  }
  return end;
}

/**
 * Slots that have an offset already keep it: the first of the frames, and those below `commonStart`.
 * @param stride The bytes from one slot of a frame to its next. The same slot of the other frames lies between them.
 */
export function schedule(graph: Graph, stride: number, commonStart: number): Schedule {
  graph.endRegion();
  markLive(graph);
  mergeInPlace(graph);
  if (!graph.isSerial) shareBetweenNeighbours(graph);
  markEscaping(graph.steps);
  const scheduler = new Scheduler(graph.isSerial);
  scheduler.visit([graph.setup, ...graph.steps]);
  const unplaced = [...scheduler.slots.keys()].filter(({ offset }) => offset < 0);
  let commonBytes = commonStart;
  for (const slot of unplaced) if (!slot.varying) [slot.offset, commonBytes] = [commonBytes, commonBytes + SLOT_BYTES];
  const frameBytes = placeVarying(
    unplaced.filter(({ varying }) => varying),
    stride,
  );
  const constants = graph.setup.nodes.filter(({ words, slot }) => words !== null && slot !== null);
  return { kernels: scheduler.kernels, constants, frameBytes, commonBytes };
}
