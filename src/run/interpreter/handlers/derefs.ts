/** Derefs, and the intrinsics that access memory through them. */
import type { Deref, Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { type ArrayType, childCount, isAggregate } from '../../../ir/types.ts';
import { applyAtomic } from '../atomics.ts';
import type { Group, Lanes } from '../group.ts';
import type { BufferMemory } from '../memory.ts';
import { childPointer, load, type Pointer, pointerAt, pointerInto, store } from '../pointer.ts';
import { LaneValue } from '../value.ts';
import { acting, type Handler, type HandlerTable, yielding } from './handler.ts';

const target = (group: Group, instr: Instr, lane: number): Pointer => pointerAt(group, instr.src(0), lane);

/** Lanes that take the same step from the same pointer share the result. */
function stepping(indexOf: (group: Group, deref: Deref, lane: number) => number): Handler {
  return (group, deref, lanes) => {
    const results = group.pointersOf(deref);
    let last: { parent: Pointer; index: number; child: Pointer } | undefined;
    for (const lane of lanes) {
      const parent = target(group, deref, lane);
      const index = indexOf(group, deref, lane);
      if (last?.parent !== parent || last.index !== index) {
        last = { parent, index, child: childPointer(group, parent, index) };
      }
      results[lane] = last.child;
    }
  };
}

function loadDeref(group: Group, instr: Instr, lanes: Lanes): void {
  const first = target(group, instr, lanes[0]);
  const isUniform = first.memory.isCommon && lanes.every((lane) => target(group, instr, lane) === first);
  const reader = lanes.find((lane) => !group.isHelper(lane)) ?? lanes[0];
  const common = isUniform ? load(group, instr, reader, first) : undefined;
  yielding((_, __, lane) => common ?? load(group, instr, lane, target(group, instr, lane)))(group, instr, lanes);
}

/** The places that a deref names: more than one if it has wildcards. */
function expand(group: Group, deref: Deref, lane: number): Pointer[] {
  if (!hasWildcard(deref)) return [pointerAt(group, deref, lane)];
  return expand(group, deref.src(0), lane).flatMap((parent) => {
    if (deref.op === Op.deref_wildcard) return childrenOf(group, parent);
    return childPointer(group, parent, deref.op === Op.deref_member ? deref.imm : group.index(deref, 1, lane));
  });
}

function hasWildcard(deref: Deref): boolean {
  return deref.op === Op.deref_wildcard || (deref !== deref.root && hasWildcard(deref.src(0)));
}

function childrenOf(group: Group, parent: Pointer): Pointer[] {
  return Array.from({ length: childCount(parent.place.type) }, (_, i) => childPointer(group, parent, i));
}

function leavesOf(group: Group, pointer: Pointer): Pointer[] {
  return isAggregate(pointer.place.type)
    ? childrenOf(group, pointer).flatMap((child) => leavesOf(group, child))
    : [pointer];
}

function copy(group: Group, instr: Instr, lane: number): void {
  const leaves = (side: number): Pointer[] =>
    expand(group, instr.src(side), lane).flatMap((place) => leavesOf(group, place));
  const values = leaves(1).map((origin) => load(group, instr, lane, origin));
  for (const [i, destination] of leaves(0).entries()) store(group, instr, lane, destination, values[i]);
}

function arrayLength(group: Group, instr: Instr, lane: number): LaneValue {
  const { memory, place } = target(group, instr, lane);
  const length = Math.floor((memory.size - place.offset) / (place.type as ArrayType).stride);
  return LaneValue.ofIntegers(instr.type, [Math.max(length, 0)]);
}

function address(group: Group, instr: Instr, lane: number): LaneValue {
  const { memory, place } = target(group, instr, lane);
  return LaneValue.ofIntegers(instr.type, [(memory as BufferMemory).address + place.offset]);
}

function cast(group: Group, deref: Deref, lane: number): void {
  const offset = group.index(deref, 0, lane);
  group.pointersOf(deref)[lane] = { ...pointerInto(group.globalMemory(), offset, deref.type), isStray: offset === 0 };
}

function storing(maskOf: (instr: Instr) => number): Handler {
  return acting((group, instr, lane) =>
    store(group, instr, lane, target(group, instr, lane), group.source(instr, 1, lane), maskOf(instr)),
  );
}

export const DEREF_HANDLERS: HandlerTable = [
  [Op.deref_member, stepping((_, deref) => deref.imm)],
  [Op.deref_array, stepping((group, deref, lane) => group.index(deref, 1, lane))],
  // Stands for its first element until a copy expands it.
  [Op.deref_wildcard, stepping(() => 0)],
  [Op.deref_cast, acting(cast)],
  [Op.load_deref, loadDeref],
  [Op.store_deref, storing((instr) => instr.imm)],
  [Op.copy_deref, acting(copy)],
  [Op.array_length, yielding(arrayLength)],
  [Op.deref_address, yielding(address)],
  [Op.deref_atomic, yielding((group, instr, lane) => applyAtomic(group, instr, lane, target(group, instr, lane), 1))],
  [Op.deref_atomic_load, loadDeref],
  [Op.deref_atomic_store, storing(() => 1)],
];
