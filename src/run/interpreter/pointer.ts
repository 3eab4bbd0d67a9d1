/** What a deref is at run time, and loads and stores through one. */
import type { Bits } from '../../ir/bits.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import { componentSize, explicitSize } from '../../ir/layout.ts';
import type { Initializer, Variable } from '../../ir/module.ts';
import { childCount, isValueType, type Type, withoutArrays } from '../../ir/types.ts';
import { Place, VERTEX_BYTES } from '../place.ts';
import type { Resource } from '../resources.ts';
import { firstRow, interpolationOf } from '../slots.ts';
import type { Group } from './group.ts';
import { InputMemory, LocalMemory, type Memory, PATCH_VERTEX } from './memory.ts';
import { LaneValue } from './value.ts';

/** Names the same place for every lane, though each may have its own copy of the memory there. */
export interface Pointer {
  readonly memory: Memory;
  readonly place: Place;
  /** What is bound to the variable that it starts at. */
  readonly resources?: readonly Resource[];
  /** An index on the way was out of range. */
  readonly isStray?: boolean;
}

const NO_MEMORY: Memory = new LocalMemory(0, 1);

/** A value of `type` whose components follow each other from a byte offset on. */
export function pointerInto(memory: Memory, offset: number, type: Type): Pointer {
  return { memory, place: new Place(type, 'explicit', offset) };
}

/** A value of `type` in the rows of `Group.inputMemory` or `Group.outputs`, from `row` on. */
export function pointerToRow(memory: Memory, row: number, type: Type): Pointer {
  return { memory, place: new Place(type, 'slots', 4 * row) };
}

export function pointerAt(group: Group, deref: Deref, lane: number): Pointer {
  const pointers = group.pointersOf(deref);
  if (pointers[lane] === undefined) pointers.fill(pointerToVariable(group, deref.variable!));
  return pointers[lane];
}

/** One step further: to a member, an element, a column or a component. */
export function childPointer(group: Group, parent: Pointer, index: number): Pointer {
  const { resources, place: outer } = parent;
  const count = childCount(outer.type);
  const place = outer.child(index);
  const isStray = parent.isStray || index < 0 || (count > 0 && index >= count);
  let { memory } = parent;
  if (resources !== undefined && isBlock(outer.type) && outer.type.kind === 'array') {
    memory = memoryOfBuffer(group, resources[place.element]);
  } else if (memory instanceof InputMemory && outer.type.kind === 'struct') memory = memoryOfInput(group, place);
  return { memory, place, resources, isStray };
}

function isBlock(type: Type): boolean {
  const inner = withoutArrays(type);
  return inner.kind === 'struct' && inner.block;
}

function memoryOfBuffer(group: Group, resource: Resource | undefined): Memory {
  return resource?.buffer === undefined ? NO_MEMORY : group.bufferMemory(resource.buffer);
}

/** All of them name the same bytes. */
function memoryOfSharedBlocks(group: Group): Memory {
  const blocks = group.machine.module.variables.filter(({ mode, type }) => mode === 'shared' && isBlock(type));
  return group.sharedMemory('blocks', Math.max(...blocks.map(({ type }) => explicitSize(type))));
}

function memoryOfInput(group: Group, { type, qualifiers }: Place): Memory {
  return group.inputMemory(interpolationOf(withoutArrays(type), qualifiers));
}

function pointerToVariable(group: Group, variable: Variable): Pointer {
  const { machine } = group;
  const { type, mode, initializer } = variable;
  const place = Place.of(variable, machine.entry.stage);
  const { size } = place;
  switch (mode) {
    case 'shader_in':
    case 'shader_out':
    case 'system_value':
      return pointerToInterface(group, variable, place);
    case 'function_temp':
    case 'shader_temp':
      return { place, memory: group.privateMemory(variable, size) };
    case 'shared':
      return { place, memory: isBlock(type) ? memoryOfSharedBlocks(group) : group.sharedMemory(variable, size) };
    case 'constant': {
      const known = machine.tables.get(variable);
      const pointer = { place, memory: known ?? new LocalMemory(size, 1) };
      if (known === undefined) initialize(group, pointer, initializer ?? 'zero', 0);
      machine.tables.set(variable, pointer.memory);
      return pointer;
    }
    default: {
      // The numbers of a loose uniform come after its textures, packed.
      const resources = machine.resourcesOf(variable);
      return { place, resources, memory: memoryOfBuffer(group, resources.at(isBlock(type) ? 0 : -1)) };
    }
  }
}

function pointerToInterface(group: Group, { name, type, mode, qualifiers }: Variable, whole: Place): Pointer {
  const { builtin } = qualifiers;
  const patch = qualifiers.patch || (type.kind === 'struct' && type.members[0].qualifiers.patch);
  if (firstRow(qualifiers) === undefined && withoutArrays(type).kind !== 'struct') {
    if (builtin === undefined || mode === 'shader_out') {
      throw group.machine.module.error(`cannot run a shader with '${name || builtin}', which has no location`);
    }
    return { place: whole, memory: new InputMemory((lane, word) => group.systemValue(builtin, lane, word)) };
  }
  const isOfPatch = patch && builtin === undefined;
  const place = isOfPatch ? new Place(type, 'slots', whole.offset + PATCH_VERTEX * VERTEX_BYTES, qualifiers) : whole;
  return { place, memory: mode === 'shader_out' ? group.outputs : memoryOfInput(group, place) };
}

export function initialize(group: Group, pointer: Pointer, initializer: Initializer, lane: number): void {
  const { machine } = group;
  const { type } = pointer.place;
  if (isValueType(type) && !Array.isArray(initializer)) {
    const value = initializer === 'zero' ? machine.module.zero(type) : (initializer as Instr);
    store(group, value, lane, pointer, machine.fixedValue(value));
    return;
  }
  for (let i = 0; i < childCount(type); i++) {
    initialize(group, childPointer(group, pointer, i), Array.isArray(initializer) ? initializer[i] : 'zero', lane);
  }
}

function reaches({ memory, place, isStray }: Pointer, offset: number): boolean {
  return !isStray && offset >= 0 && offset + componentSize(place.type) <= memory.size;
}

/** Out of bounds it gives undefined zeros. @param at The instruction to blame. */
export function load(group: Group, at: Instr, lane: number, pointer: Pointer): LaneValue {
  const { memory, place } = pointer;
  const { type } = place;
  const constant: Bits[] = [];
  let undefinedMask = 0;
  for (let i = 0; i < type.components * type.columns; i++) {
    const offset = place.scalarOffset(i);
    const isInside = reaches(pointer, offset);
    if (!isInside) group.reportOutOfBounds(at, lane);
    constant.push(isInside ? memory.read(lane, offset, type.bits) : type.bits === 64 ? 0n : 0);
    if (!isInside || !memory.isDefined(lane, offset)) undefinedMask |= 1 << i;
  }
  return new LaneValue(type, constant, undefinedMask, undefinedMask === 0 ? null : at);
}

/** Out of bounds it does nothing. @param mask The components to write, in every column. */
export function store(group: Group, at: Instr, lane: number, pointer: Pointer, value: LaneValue, mask = -1): void {
  const { memory, place } = pointer;
  const { components, bits } = place.type;
  if (memory.isExternal && group.isHelper(lane)) return;
  for (let i = 0; i < value.constant.length; i++) {
    if (((mask >> (i % components)) & 1) === 0) continue;
    const offset = place.scalarOffset(i);
    if (!reaches(pointer, offset)) {
      group.reportOutOfBounds(at, lane);
      // On a GPU it may have overwritten any other temporary.
      if (!memory.isExternal) group.astray.add(lane);
      continue;
    }
    const isDefined = value.isDefined(i);
    if (!isDefined && (memory.isExternal || memory === group.outputs)) group.reportUndefined(value, at, lane);
    memory.write(lane, offset, bits, value.constant[i], isDefined && !group.astray.has(lane));
  }
}
