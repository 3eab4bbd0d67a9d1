/** Inputs, outputs, system values and loose uniforms after `lowerIo`. Accesses go by their semantics, not their base. */
import { slotCount, wordsPerComponent } from '../../../analysis/io-slots.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { childCount, childType, type Type, withBase } from '../../../ir/types.ts';
import { firstRow, ROW_COUNT } from '../../slots.ts';
import type { Group } from '../group.ts';
import { InputMemory, type Memory, PATCH_VERTEX } from '../memory.ts';
import { childPointer, load, type Pointer, pointerAt, pointerInto, pointerToRow, store } from '../pointer.ts';
import { LaneValue } from '../value.ts';
import { acting, type Handler, type HandlerTable, yielding } from './handler.ts';

/** The type that memory holds, which a load for a machine without integers converts. */
export const storedType = ({ type, attrs }: Instr): Type => (attrs.asFloat ? withBase(type, 'int') : type);

export function converted({ type, attrs }: Instr, value: LaneValue): LaneValue {
  return attrs.asFloat ? LaneValue.ofFloats(type, value.ints).undefinedBy(value.origin, value.undefinedMask) : value;
}

const PER_VERTEX = [Op.load_per_vertex_input, Op.load_per_vertex_output, Op.store_per_vertex_output];

function target(group: Group, instr: Instr, lane: number, memory: Memory, type: Type): Pointer {
  const { builtin, location = 0, component = 0, slots = 1, patch, dualSource } = instr.attrs;
  const offset = group.index(instr, instr.arity - 1, lane);
  const ofPatch = patch && builtin === undefined ? PATCH_VERTEX : 0;
  const vertex = PER_VERTEX.includes(instr.op) ? group.index(instr, instr.arity - 2, lane) : ofPatch;
  const start = firstRow(builtin === undefined ? { location, index: Number(dualSource) } : { builtin });
  if (start === undefined) throw group.machine.module.error(`cannot run a shader with the built-in ${builtin}`, instr);
  const row = vertex * ROW_COUNT + start + 4 * (offset + (builtin === undefined ? 0 : location)) + component;
  return { ...pointerToRow(memory, row, type), isStray: offset >= slots };
}

function loading(memoryOf: (group: Group, instr: Instr, lane: number) => Memory): Handler {
  return yielding((group, instr, lane) => {
    const pointer = target(group, instr, lane, memoryOf(group, instr, lane), storedType(instr));
    const value = converted(instr, load(group, instr, lane, pointer));
    return instr.op === Op.load_interpolated_input ? value.dependingOn(group.source(instr, 0, lane)) : value;
  });
}

const loadFlat = loading((group) => group.inputMemory('flat'));
const loadOutput = loading(({ outputs, invocations, machine }, instr) => {
  if (!instr.attrs.framebufferFetch) return outputs;
  if (invocations.destination === undefined) throw machine.module.error('there is no framebuffer to read here', instr);
  return new InputMemory(invocations.destination);
});

/** Here barycentrics are the distance from the pixel's centre, where its one sample and its centroid lie too. */
const atCentre = yielding((_, { type }) => LaneValue.ofFloats(type, [0, 0]));

const atOffset = yielding((group, instr, lane) => {
  const offset = group.source(instr, 0, lane);
  return LaneValue.ofFloats(instr.type, offset.floats).dependingOn(offset);
});

const loadInterpolated = loading((group, instr, lane) =>
  group.inputMemory(
    instr.src(0).attrs.noPerspective ? 'linear' : 'perspective',
    ...group.source(instr, 0, lane).floats,
  ),
);

const storeOutput = acting((group, instr, lane) => {
  const pointer = target(group, instr, lane, group.outputs, instr.src(0).type);
  store(group, instr, lane, pointer, group.source(instr, 0, lane), instr.imm);
});

const BOOLEANS = ['FrontFacing', 'FullyCoveredEXT'];

function loadSystemValue(group: Group, instr: Instr, lane: number): LaneValue {
  const { type, attrs } = instr;
  const memory = new InputMemory((own, word) => group.systemValue(attrs.builtin!, own, word));
  if (!BOOLEANS.includes(attrs.builtin!)) {
    return converted(instr, load(group, instr, lane, pointerToRow(memory, 0, storedType(instr))));
  }
  const isTrue = memory.read(lane, 0, 32) !== 0;
  return attrs.asFloat ? LaneValue.ofFloats(type, [Number(isTrue)]) : LaneValue.ofIntegers(type, [isTrue]);
}

/** The vector of a loose uniform that takes up a slot, and which of its slots that is. */
function vectorInSlot(group: Group, pointer: Pointer, slot: number): [Pointer, number] {
  const { type } = pointer.place;
  if (type.columns === 1) return [pointer, slot];
  if (type.kind !== 'struct') {
    const stride = slotCount(childType(type));
    return vectorInSlot(group, childPointer(group, pointer, Math.floor(slot / stride)), slot % stride);
  }
  let [index, rest] = [0, slot];
  while (index < childCount(type) - 1 && rest >= slotCount(childType(type, index))) {
    rest -= slotCount(childType(type, index++));
  }
  return vectorInSlot(group, childPointer(group, pointer, index), rest);
}

function loadUniform(group: Group, instr: Instr, lane: number): LaneValue {
  const { base = 0, component = 0, slots = 1 } = instr.attrs;
  const offset = group.index(instr, 0, lane);
  const variable = group.machine.module.variables.findLast(({ qualifiers }) => qualifiers.driverLocation! <= base);
  if (variable === undefined) throw group.machine.module.error(`no uniform lies in slot ${base}`, instr);
  const whole = pointerAt(group, variable.deref, lane);
  const [{ memory, place, isStray }, slot] = vectorInSlot(
    group,
    whole,
    base + offset - variable.qualifiers.driverLocation!,
  );
  const bytesPerWord = place.type.bits === 1 ? 4 : place.type.bits / 8 / wordsPerComponent(place.type);
  const start = place.offset + (4 * slot + component) * bytesPerWord;
  const pointer = { ...pointerInto(memory, start, storedType(instr)), isStray: isStray || offset >= slots };
  return converted(instr, load(group, instr, lane, pointer));
}

export const SLOT_HANDLERS: HandlerTable = [
  [Op.load_input, loadFlat],
  [Op.load_per_vertex_input, loadFlat],
  [Op.load_interpolated_input, loadInterpolated],
  [Op.load_output, loadOutput],
  [Op.load_per_vertex_output, loadOutput],
  [Op.store_output, storeOutput],
  [Op.store_per_vertex_output, storeOutput],
  [Op.load_uniform, yielding(loadUniform)],
  [Op.load_system_value, yielding(loadSystemValue)],
  [Op.load_barycentric_pixel, atCentre],
  [Op.load_barycentric_centroid, atCentre],
  [Op.load_barycentric_sample, atCentre],
  [Op.load_barycentric_at_sample, atCentre],
  [Op.load_barycentric_at_offset, atOffset],
];
