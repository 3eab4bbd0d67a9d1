/**
 * Where values are live, as intervals of positions in program order.
 *
 * A value's intervals are found on demand, by walking up the control-flow tree from each use. The walk steps over
 * whole constructs, so it costs the value's uses times their depth, however far the value lives. Bit sets for each
 * block would cost values times blocks.
 */
import type { Block, CfList, Construct } from '../ir/control-flow.ts';
import { blockOrder, type Dominance, dominance, predecessors } from '../ir/dominance.ts';
import type { Instr, Use, Value } from '../ir/instr.ts';
import type { Analysis, Func } from '../ir/module.ts';

/** Live just after `start` and up to `end`. So the result of an instruction can take the place of a dying source. */
export interface Interval {
  start: number;
  end: number;
}

export class Liveness {
  /** By instruction id. They are two apart, so that an unused result still has an interval of its own. */
  private readonly positions: Int32Array;
  private readonly blockStarts: number[] = [];
  private readonly blockEnds: number[] = [];
  private readonly dominance: Dominance;
  private readonly predecessors: Block[][];

  constructor(private readonly fn: Func) {
    this.dominance = fn.analyse(dominance);
    this.predecessors = fn.analyse(predecessors);
    this.positions = new Int32Array(fn.module.idBound);
    let position = 0;
    for (const block of fn.analyse(blockOrder)) {
      this.blockStarts.push(position);
      for (let instr = block.first; instr !== null; instr = instr.next) {
        // The phis of a block all take their values at once.
        if (instr.op.kind !== 'phi') position += 2;
        this.positions[instr.id] = position;
      }
      this.blockEnds.push(position + 2);
      position += 4;
    }
  }

  positionOf(instr: Instr): number {
    return this.positions[instr.id];
  }

  /**
   * Sorted and disjoint. They cover every point from which a use can be reached, and beyond that only the parts of
   * a construct that the value outlives, such as an arm that ends in a jump. The value must stand in a block.
   */
  intervalsOf(value: Value): Interval[] {
    const defined = this.positionOf(value);
    const intervals = [{ start: defined, end: defined + 1 }];
    const mark = this.fn.module.newMark();
    const liveOut: Block[] = [];
    for (let use = value.firstUse; use !== null; use = use.next) {
      this.cover(value, use.block, this.positionOfUse(use), mark, intervals, liveOut);
    }
    for (let block = liveOut.pop(); block !== undefined; block = liveOut.pop()) {
      this.cover(value, block, this.blockEnds[block.index], mark, intervals, liveOut);
    }
    return joined(intervals);
  }

  private positionOfUse(use: Use): number {
    const { kind } = use.user.op;
    return kind === 'phi' || kind === 'branch' ? this.blockEnds[use.block.index] : this.positionOf(use.user);
  }

  private startOf(list: CfList): number {
    return this.blockStarts[list.first.index];
  }

  private contains(list: CfList, block: Block): boolean {
    return list.first.index <= block.index && block.index <= list.last.index;
  }

  /**
   * Covers the way back from position `end` in `block` to the definition. Where it leads into the construct that
   * holds the definition, the blocks that it goes on from are added to `liveOut`. A marked list has been left before.
   */
  private cover(value: Value, block: Block, end: number, mark: number, intervals: Interval[], liveOut: Block[]): void {
    if (!this.dominance.isReachable(block)) return;
    const home = value.block!;
    let { list } = block;
    while (!this.contains(list, home)) {
      intervals.push({ start: this.startOf(list), end });
      if (list.mark === mark) return;
      list.mark = mark;
      const parent = list.parent!;
      if (parent.kind === 'loop' && this.contains(parent.body, home)) {
        for (const from of this.predecessors[list.first.index]) liveOut.push(from);
        return;
      }
      end = parent.kind === 'loop' ? this.blockStarts[parent.next.index] : this.blockEnds[parent.prev.index];
      list = parent.list;
    }
    if (home.list === list) {
      intervals.push({ start: this.positionOf(value), end });
      return;
    }
    let holder: Construct = home.list.parent!;
    while (holder.list !== list) holder = holder.list.parent!;
    intervals.push({ start: this.blockStarts[holder.next.index], end });
    // No walk marks a list that holds the definition, so its mark is free to say that this step is taken.
    const entered = holder.lists.find((inner) => this.contains(inner, home))!;
    if (entered.mark === mark) return;
    entered.mark = mark;
    for (const from of this.predecessors[holder.next.index]) liveOut.push(from);
  }
}

/** Most values have two or three, and `sort` costs a kilobyte however few there are. */
function sortByStart(intervals: Interval[]): void {
  if (intervals.length > 16) intervals.sort((a, b) => a.start - b.start);
  for (let i = 1; i < intervals.length; i++) {
    const interval = intervals[i];
    let at = i;
    for (; at > 0 && intervals[at - 1].start > interval.start; at--) intervals[at] = intervals[at - 1];
    intervals[at] = interval;
  }
}

function joined(intervals: Interval[]): Interval[] {
  sortByStart(intervals);
  let count = 1;
  for (let i = 1; i < intervals.length; i++) {
    const last = intervals[count - 1];
    if (intervals[i].start <= last.end) last.end = Math.max(last.end, intervals[i].end);
    else intervals[count++] = intervals[i];
  }
  intervals.length = count;
  return intervals;
}

/** Where an interval belongs among sorted, disjoint ones; -1 if it overlaps one of them. */
export function gapFor(intervals: readonly Interval[], { start, end }: Interval): number {
  let low = 0;
  for (let high = intervals.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (intervals[middle].end <= start) low = middle + 1;
    else high = middle;
  }
  return low < intervals.length && intervals[low].start < end ? -1 : low;
}

export const liveness: Analysis<Liveness> = {
  reads: 'instructions',
  compute: (fn: Func): Liveness => new Liveness(fn),
};
