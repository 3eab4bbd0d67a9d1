import type { AtomicOp } from '../../ir/attributes.ts';
import { evaluate } from '../../ir/evaluate.ts';
import type { Instr } from '../../ir/instr.ts';
import { opcodeNamed } from '../../ir/ops/define.ts';
import type { Group } from './group.ts';
import { load, type Pointer, store } from './pointer.ts';
import { LaneValue } from './value.ts';

/** What an atomic leaves in memory that held `old`. */
export function atomicResult(atomic: AtomicOp, old: LaneValue, data: LaneValue, comparand?: LaneValue): LaneValue {
  if (atomic === 'xchg') return data;
  if (atomic === 'cmpxchg') {
    return (old.constant[0] === comparand!.constant[0] ? data : old).dependingOn(old, comparand!);
  }
  return new LaneValue(old.type, evaluate(opcodeNamed(atomic)!, old.type, [old, data])).dependingOn(old, data);
}

/** Applies `instr.attrs.atomic` and returns the old value. @param dataIndex The comparand, if any, is the next source. */
export function applyAtomic(group: Group, instr: Instr, lane: number, pointer: Pointer, dataIndex: number): LaneValue {
  const data = group.source(instr, dataIndex, lane);
  const comparand = instr.arity > dataIndex + 1 ? group.source(instr, dataIndex + 1, lane) : undefined;
  return group.machine.context.heap.exclusively(() => {
    const old = load(group, instr, lane, pointer);
    store(group, instr, lane, pointer, atomicResult(instr.attrs.atomic!, old, data, comparand));
    return old;
  });
}
