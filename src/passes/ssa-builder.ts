/**
 * Builds SSA form for things that are assigned many times: variables, registers, values that lost their dominance.
 * Phis go at the iterated dominance frontiers of the writes (Cytron et al., 1991), and one walk of the dominator
 * tree renames all slots together, so a branch costs only what it touches.
 *
 * First tell it of every access, in program order, with `noteRead` and `noteWrite`. Then call `rename`, and from its
 * callback `read` and `write` as the block's instructions do.
 */

import { type Block, edgeTarget, fallEdge } from '../ir/control-flow.ts';
import { blockOrder, type Dominance, dominance } from '../ir/dominance.ts';
import { Flag, type Instr, type Value } from '../ir/instr.ts';
import { appended } from '../ir/list.ts';
import type { Func } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import type { Type } from '../ir/types.ts';

export class Slot {
  /** Its value where the walk is; null while it is unwritten. */
  value: Value | null = null;
  /** The last block that writes it, and those before that. Most slots have only the one. */
  lastWriter: Block | null = null;
  earlierWriters: Block[] | null = null;
  /** The block of its first write, if that dominates every access: no phi is needed outside it. */
  home: Block | null = null;
  /** The last block that reads it before writing it; null if no value crosses from one block to another. */
  lastReader: Block | null = null;

  constructor(
    readonly type: Type,
    /** The name and the flags of its phis. */
    readonly name: string,
    readonly flags: Flag,
  ) {}
}

export class SsaBuilder {
  private readonly slots: Slot[] = [];
  private readonly dominance: Dominance;
  /** By block index: the phis that were placed there. Each one's `note` is its slot. */
  private readonly phis: (Instr[] | undefined)[];
  /** What each write overwrote, to be put back when the walk leaves the blocks that it dominates. */
  private readonly undoSlots: Slot[] = [];
  private readonly undoValues: (Value | null)[] = [];

  constructor(private readonly fn: Func) {
    this.dominance = fn.analyse(dominance);
    this.phis = new Array(fn.end.index + 1);
  }

  addSlot(type: Type, name = '', flags = Flag.None): Slot {
    const slot = new Slot(type, name, flags);
    this.slots.push(slot);
    return slot;
  }

  noteRead(slot: Slot, block: Block): void {
    if (slot.lastWriter === block) return;
    slot.lastReader = block;
    if (slot.home !== null && !this.dominance.dominates(slot.home, block)) slot.home = null;
  }

  /** A write of some components only is a read and then a write. */
  noteWrite(slot: Slot, block: Block): void {
    const { lastWriter } = slot;
    if (lastWriter === block) return;
    slot.lastWriter = block;
    if (lastWriter === null) {
      if (slot.lastReader === null) slot.home = block;
      return;
    }
    if (slot.home !== null && !this.dominance.dominates(slot.home, block)) slot.home = null;
    slot.earlierWriters = appended(slot.earlierWriters, lastWriter);
  }

  read(slot: Slot): Value {
    return slot.value ?? this.fn.module.undef(slot.type);
  }

  write(slot: Slot, value: Value): void {
    if (slot.lastReader !== null) {
      this.undoSlots.push(slot);
      this.undoValues.push(slot.value);
    }
    slot.value = value;
  }

  /** Places the phis, and visits every block once: each after those that dominate it. */
  rename(visit: (block: Block) => void): void {
    this.placePhis();
    const { dominance } = this;
    const open: Block[] = [];
    const undoLengths: number[] = [];
    for (const block of dominance.treeOrder()) {
      while (open.length > 0 && open[open.length - 1] !== dominance.parents[block.index]) {
        open.pop();
        this.undo(undoLengths.pop()!);
      }
      open.push(block);
      undoLengths.push(this.undoSlots.length);
      this.renameBlock(block, visit);
    }
    for (const block of this.fn.analyse(blockOrder)) {
      if (dominance.isReachable(block)) continue;
      this.undo(0);
      this.renameBlock(block, visit);
    }
  }

  private placePhis(): void {
    const { dominance, fn } = this;
    const placedFor = new Array<Slot | undefined>(this.phis.length);
    for (const slot of this.slots) {
      const { home, lastWriter, earlierWriters } = slot;
      // A single write that dominates every read needs no phi.
      if (slot.lastReader === null || lastWriter === null || (home !== null && earlierWriters === null)) continue;
      const pending = earlierWriters ?? [];
      pending.push(lastWriter);
      const lastUseful = lastThatReaches(slot.lastReader).index;
      while (pending.length > 0) {
        for (const join of dominance.frontier(pending.pop()!)) {
          if (placedFor[join.index] === slot || join.index > lastUseful) continue;
          if (home !== null && (join === home || !dominance.dominates(home, join))) continue;
          placedFor[join.index] = slot;
          pending.push(join);
          const phi = fn.module.create(Op.phi, slot.type);
          phi.name = slot.name;
          phi.flags = slot.flags;
          phi.note = slot;
          const phis = this.phis[join.index];
          join.insert(phi, phis === undefined ? join.firstAfterPhis : phis[phis.length - 1].next);
          this.phis[join.index] = appended(phis, phi);
        }
      }
    }
  }

  private renameBlock(block: Block, visit: (block: Block) => void): void {
    if (block === this.fn.end) return;
    const own = this.phis[block.index];
    if (own !== undefined) for (const phi of own) this.write(phi.note as Slot, phi);
    visit(block);
    const edge = block.jump ?? fallEdge(block);
    const next = edge === null ? undefined : this.phis[edgeTarget(edge).index];
    if (next !== undefined) {
      for (const phi of next) phi.addSource(this.read(phi.note as Slot), phi.type.components, edge);
      // Many cases that each write one of many variables take more than all the instructions.
      if (next[0].arity > 2) this.fn.module.grow(next.length);
    }
  }

  private undo(length: number): void {
    while (this.undoSlots.length > length) this.undoSlots.pop()!.value = this.undoValues.pop()!;
  }
}

/** The last block in program order from which control may get to `block`: the end of its outermost loop. */
function lastThatReaches(block: Block): Block {
  let last = block;
  for (let { parent } = block.list; parent !== null; parent = parent.list.parent) {
    if (parent.kind === 'loop') last = parent.lists[parent.lists.length - 1].last;
  }
  return last;
}
