/** Memory by byte offsets. */
import { EXPLICIT_ATOMICS, EXPLICIT_LOADS, EXPLICIT_STORES } from '../../../ir/explicit-access.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { Type } from '../../../ir/types.ts';
import { applyAtomic } from '../atomics.ts';
import type { Group } from '../group.ts';
import { load, type Pointer, pointerAt, pointerInto, store } from '../pointer.ts';
import { LaneValue } from '../value.ts';
import { acting, type HandlerTable, yielding } from './handler.ts';
import { converted, storedType } from './slots.ts';

function target(group: Group, instr: Instr, lane: number, type: Type): Pointer {
  const { memory, place, isStray } = pointerAt(group, instr.src(0), lane);
  return { ...pointerInto(memory, place.offset + group.index(instr, 1, lane), type), isStray };
}

const loading = yielding((group, instr, lane) =>
  converted(instr, load(group, instr, lane, target(group, instr, lane, storedType(instr)))),
);

const storing = acting((group, instr, lane) => {
  const pointer = target(group, instr, lane, instr.src(2).type);
  store(group, instr, lane, pointer, group.source(instr, 2, lane), instr.imm);
});

const atomic = yielding((group, instr, lane) =>
  applyAtomic(group, instr, lane, target(group, instr, lane, instr.type), 2),
);

const bufferSize = yielding((group, instr, lane) =>
  LaneValue.ofIntegers(instr.type, [pointerAt(group, instr.src(0), lane).memory.size]),
);

export const OFFSET_HANDLERS: HandlerTable = [
  ...Array.from(EXPLICIT_LOADS, (op) => [op, loading] as const),
  ...Array.from(EXPLICIT_STORES, (op) => [op, storing] as const),
  ...Array.from(EXPLICIT_ATOMICS, (op) => [op, atomic] as const),
  [Op.buffer_size, bufferSize],
];
