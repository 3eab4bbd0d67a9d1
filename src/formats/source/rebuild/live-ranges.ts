/** Where values are live, as sorted pairs of first and last position. The ranges may be too large, never too small. */
import { breakTarget, type CfList, collectJumps, type Edge, edgeSource, type Loop } from '../../../ir/control-flow.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { nodeOf, type Outline, type Site } from './outline.ts';

export type Ranges = number[];

/** The index of the first range that ends at `position` or later. */
function search(ranges: Ranges, position: number): number {
  let low = 0;
  for (let high = ranges.length >> 1; low < high; ) {
    const middle = (low + high) >> 1;
    if (ranges[2 * middle + 1] < position) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

function addRange(ranges: Ranges, first: number, last: number): void {
  const from = search(ranges, first - 1);
  let to = from;
  while (to < ranges.length && ranges[to] <= last + 1) to += 2;
  if (to === from) ranges.splice(from, 0, first, last);
  else {
    ranges[from] = Math.min(first, ranges[from]);
    ranges[from + 1] = Math.max(last, ranges[to - 1]);
    if (to > from + 2) ranges.splice(from + 2, to - from - 2);
  }
}

export function addRanges(ranges: Ranges, more: Ranges): void {
  for (let i = 0; i < more.length; i += 2) addRange(ranges, more[i], more[i + 1]);
}

export function overlap(a: Ranges, b: Ranges): boolean {
  if (a.length < b.length) return overlap(b, a);
  for (let i = 0; i < b.length; i += 2) {
    const index = search(a, b[i]);
    if (index < a.length && a[index] <= b[i + 1]) return true;
  }
  return false;
}

export class Liveness {
  private readonly breaks = new Map<Loop, Edge[]>();

  constructor(private readonly outline: Outline) {}

  /** Climbs the tree from each mention to the definition, so the cost does not grow with the code between them. */
  rangesOf(value: Instr): Ranges {
    const { outline } = this;
    const definition = nodeOf(value);
    const born = definition.position + 1;
    const ranges = [born, born];
    let exited: Loop[] | null = null;

    const reach = (site: Site): void => {
      let { position } = site;
      let { list } = site.block;
      for (let start = outline.of(list.first).start; start > born && list.parent !== null; ) {
        const { parent } = list;
        if (outline.startOf(parent) <= born) break;
        const isKnown = overlap(ranges, [start, start]);
        if (parent.kind === 'loop') addRange(ranges, outline.startOf(parent), outline.endOf(parent));
        else addRange(ranges, start, position);
        if (isKnown) return;
        position = outline.startOf(parent) - 1;
        ({ list } = parent);
        start = outline.of(list.first).start;
      }
      const loop = this.outermostLoopLeft(definition, position);
      if (loop === null) {
        if (position > born) addRange(ranges, born, position);
        return;
      }
      addRange(ranges, outline.endOf(loop), position);
      if (exited?.includes(loop)) return;
      exited = [...(exited ?? []), loop];
      for (const jump of this.breaksOf(loop)) reach(outline.of(edgeSource(jump)).end);
    };
    outline.forEachMention(value, reach);
    return ranges;
  }

  /** All of a loop but the arms that leave it for good. */
  rangesRound(loop: Loop): Ranges {
    const { outline } = this;
    const ranges: Ranges = [];
    const leaves = ({ last, isOneBlock, parent }: CfList): boolean => {
      if (last.jump === null || last.jump.op === Op.jump_continue || parent === loop) return false;
      if (!isOneBlock && outline.continued.has(loop)) return false;
      return outline.of(last).loop === loop && breakTarget(last.list) === loop;
    };
    for (let block = loop.header; block !== loop.next; block = block.following!) {
      if (block.prev === null && leaves(block.list)) block = block.list.last;
      else addRange(ranges, outline.of(block).start, outline.of(block.following!).start - 1);
    }
    return ranges;
  }

  private outermostLoopLeft(definition: Site, position: number): Loop | null {
    const { outline } = this;
    let left: Loop | null = null;
    for (let { loop } = outline.of(definition.block); loop !== null; { loop } = outline.of(loop.prev)) {
      if (outline.endOf(loop) > position) break;
      left = loop;
    }
    return left;
  }

  private breaksOf(loop: Loop): Edge[] {
    let jumps = this.breaks.get(loop);
    if (jumps === undefined) {
      jumps = [];
      for (const list of loop.lists) collectJumps(list, Op.jump_break, jumps);
      this.breaks.set(loop, jumps);
    }
    return jumps;
  }
}
