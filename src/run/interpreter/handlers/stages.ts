/** Intrinsics that speak to the stage around the shader. */
import { decodeFloat, decodeInt } from '../../../ir/bits.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { interpolationOf } from '../../slots.ts';
import type { Group } from '../group.ts';
import { load, pointerAt } from '../pointer.ts';
import { LaneValue } from '../value.ts';
import { acting, type Handler, type HandlerTable, yielding } from './handler.ts';

/** Lanes run in lock step and fragments in order, so there is nothing to wait for. */
const nothing: Handler = () => {};

/** The one sample of a pixel lies at its centre, and so does the centroid. */
const atCentre = yielding((group, instr, lane) => load(group, instr, lane, pointerAt(group, instr.src(0), lane)));

function atOffset(group: Group, instr: Instr, lane: number): LaneValue {
  const pointer = pointerAt(group, instr.src(0), lane);
  const offset = group.source(instr, 1, lane);
  const memory = group.inputMemory(interpolationOf(pointer.place.type, pointer.place.qualifiers), ...offset.floats);
  return load(group, instr, lane, { ...pointer, memory }).dependingOn(offset);
}

function emitVertex(group: Group, instr: Instr, lane: number): void {
  group.invocations.emitVertex?.(lane, instr.attrs.stream ?? 0, group.outputs);
  group.outputs.forget(lane);
}

/** Fills in `%d`, `%u`, `%x` and `%f` and their kin, with a vector's width (`%v3f`) or a precision (`%.2f`). */
function debugPrintf(group: Group, instr: Instr, lane: number): void {
  let next = 0;
  const fill = (specifier: string, precision: string | undefined, letter: string): string => {
    if (letter === '%' || next >= instr.arity) return letter === '%' ? '%' : specifier;
    const { type, constant } = group.source(instr, next++, lane);
    const texts = constant.map((bits) => {
      if ('di'.includes(letter)) return String(decodeInt(bits, type.bits));
      if ('uxXo'.includes(letter)) return bits.toString(letter === 'u' ? 10 : letter === 'o' ? 8 : 16);
      return decodeFloat(bits, type.bits).toFixed(Number(precision ?? 6));
    });
    return texts.join(', ');
  };
  const text = (instr.attrs.format ?? '').replace(/%\d*(?:\.(\d\d?))?(?:v\d)?l?([%a-zA-Z])/g, fill);
  if (!group.isHelper(lane)) group.machine.options.print?.(text);
}

export const STAGE_HANDLERS: HandlerTable = [
  [Op.barrier, nothing],
  [Op.begin_interlock, nothing],
  [Op.end_interlock, nothing],
  [Op.interp_at_centroid, atCentre],
  [Op.interp_at_sample, atCentre],
  [Op.interp_at_offset, yielding(atOffset)],
  [Op.demote, acting((group, _, lane) => group.discarded.add(lane))],
  [Op.is_helper_invocation, yielding((group, { type }, lane) => LaneValue.ofIntegers(type, [group.isHelper(lane)]))],
  [Op.emit_vertex, acting(emitVertex)],
  [Op.end_primitive, acting((group, { attrs }, lane) => group.invocations.endPrimitive?.(lane, attrs.stream ?? 0))],
  [Op.shader_clock, yielding((_, instr) => LaneValue.undefined(instr.type, instr))],
  [Op.debug_printf, acting(debugPrintf)],
  [Op.sparse_resident, yielding((_, { type }) => LaneValue.ofIntegers(type, [true]))],
];
