/** What a random program of each stage takes and gives. */
import {
  arrayType,
  type Builder,
  childCount,
  childType,
  F32,
  I32,
  Layout,
  member,
  numericType,
  Op,
  type Place,
  type Qualifiers,
  Semantics,
  structType,
  type Type,
  U32,
  type Value,
  type Variable,
  VOID,
  vectorOf,
} from '../../src/ir/index.ts';
import { addBuiltinInput, addBuiltinOutput } from './built-ins.ts';
import type { Choices } from './choices.ts';
import type { Expressions, Special } from './expressions.ts';
import type { Program } from './program.ts';
import { addCounter, addDerivatives, addReferences, addStorageImage, addSubgroups } from './specials.ts';
import { type Body, forEachLeaf, rootOf } from './statements.ts';
import { contains } from './types.ts';

export interface Varying {
  readonly type: Type;
  readonly qualifiers: Qualifiers;
}

export interface GraphicsOptions {
  /** What the vertex shader passes to the fragment shader, from location 1. */
  varyings?: readonly Varying[];
}

/** Makes a word from the other pixels of the quad, given the whole coordinates of its own. */
export type QuadSpecial = (b: Builder, expressions: Expressions, pixel: Value) => Value;

const WORKGROUP_SIZE = 4;
/** Seeded runs dispatch two workgroups. */
export const SLOTS = 2 * WORKGROUP_SIZE;
const VEC4 = vectorOf(F32, 4);

function barrier(b: Builder): void {
  const semantics = Semantics.AcquireRelease | Semantics.SharedMemory;
  b.intrinsic(Op.barrier, VOID, [], { executionScope: 'Workgroup', scope: 'Workgroup', semantics });
}

export function setUpCompute(program: Program): void {
  const { choices, module, palette } = program;
  const id = program.addInterface('id', vectorOf(U32, 3), 'system_value', { builtin: 'GlobalInvocationId' });
  const ownIndex = (b: Builder): Value => b.channel(b.load(id), 0);
  program.globals.push(rootOf(id, false));
  program.entry.workgroupSize = [WORKGROUP_SIZE, 1, 1].map((size) => module.constant(U32, [size]));
  addBuffer(program, ownIndex);
  if (choices.oneIn(3)) choices.part(() => addBuiltinInput(program));
  if (choices.oneIn(3)) addSharedMemory(program, ownIndex);
  if (palette.features.resources && choices.oneIn(6)) choices.part(() => addStorageImage(program, ownIndex));
  if (palette.features.resources && palette.features.vulkan && choices.oneIn(3)) {
    choices.part(() => addReferences(program, SLOTS, ownIndex));
  }
  if (palette.features.extensions && choices.oneIn(3)) choices.part(() => addSubgroups(program));
}

function addBuffer(program: Program, ownIndex: (b: Builder) => Value): void {
  const { choices, module, palette, globals } = program;
  const isAliased = palette.features.vulkan && choices.oneIn(2);
  const storable = choices
    .several(1, 3, () => palette.any())
    .filter((type) => !contains(type, ({ bits }) => bits === 1));
  const fields = [vectorOf(U32, 2), ...storable].map((type, i) => member(`f${i}`, type));
  const slot = structType('Slot', [member('result', U32), member('data', structType('Data', fields))]);
  const members = [member('inputs', arrayType(U32, 4)), member('slots', arrayType(slot, SLOTS))];
  const hasTail = choices.oneIn(3);
  if (hasTail) members.push(member('tail', arrayType(palette.withoutFloats(), 0)));
  // WGSL reads such a buffer as words, which leaves no room for halves.
  const mayPack = palette.features.extensions && (palette.features.vulkan || !palette.floatSizes.includes(16));
  const rule = choices.pick(['std430', 'std430', 'std140', ...(mayPack ? ['scalar' as const] : [])]);
  const block = new Layout(rule).layOut(structType('Memory', members, true), choices.oneIn(3));
  const qualifiers = choices.pick([{}, {}, {}, { coherent: true }, { volatile: true }, { restrict: !isAliased }]);
  const buffers = (isAliased ? ['memory', 'alias'] : ['memory']).map((name) =>
    module.addVariable(name, block, 'ssbo', { set: 0, binding: 0, ...qualifiers, ...(isAliased && { aliased: true }) }),
  );
  const own = (b: Builder, field: number, buffer = buffers[0]): Place =>
    b.member(b.element(b.member(buffer, 1), ownIndex(b)), field);
  const type = childType(childType(childType(block, 1)), 1);
  for (const buffer of buffers) globals.push({ type, mode: 'ssbo', isWritable: true, place: (b) => own(b, 1, buffer) });
  globals.push({ type: members[0].type, mode: 'ssbo', isWritable: false, place: (b) => b.member(buffers.at(-1)!, 0) });
  if (hasTail) addTail(program, buffers, ownIndex);
  program.publish = (b) => b.copy(own(b, 0), program.hash);
  program.prologue.push(({ b, expressions }) => {
    // The floats that the buffer starts with are not whole.
    const tame = (leaf: Place): unknown => leaf.type.base === 'float' && b.store(leaf, expressions.tamed(b.load(leaf)));
    choices.part(() => forEachLeaf(b, own(b, 1), tame));
  });
}

/** An array that is sized at run time. Each invocation owns one of its first elements, and all read the last ones. */
function addTail({ choices, globals, specials }: Program, buffers: Variable[], ownIndex: (b: Builder) => Value): void {
  const type = childType(childType(buffers[0].type, 2));
  const tail = (b: Builder): Value => b.member(choices.pick(buffers), 2);
  const length = (b: Builder): Value => b.intrinsic(Op.array_length, U32, [tail(b)]);
  const late = (b: Builder): Value => b.isub(length(b), choices.between(1, SLOTS));
  globals.push({ type, mode: 'ssbo', isWritable: true, place: (b) => b.element(tail(b), ownIndex(b)) });
  globals.push({ type, mode: 'ssbo', isWritable: false, place: (b) => b.element(tail(b), late(b)) });
  specials.push(length);
}

function addSharedMemory(program: Program, ownIndex: (b: Builder) => Value): void {
  const { choices, palette } = program;
  const type = palette.any();
  const shared = program.module.addVariable('scratch', arrayType(type, WORKGROUP_SIZE), 'shared');
  const own = (b: Builder): Place => b.element(shared, b.iand(ownIndex(b), WORKGROUP_SIZE - 1));
  const exchange = (body: Body): void => {
    const { b } = body;
    const neighbour = b.fn.addLocal('neighbour', type);
    body.fill(own(b));
    barrier(b);
    b.copy(neighbour, b.element(shared, b.iand(b.iadd(ownIndex(b), 1), WORKGROUP_SIZE - 1)));
    barrier(b);
    b.copy(own(b), neighbour);
  };
  program.globals.push({ type, mode: 'shared', isWritable: true, place: own });
  program.prologue.push((body) => {
    const { b } = body;
    choices.part(() => forEachLeaf(b, own(b), (leaf) => b.store(leaf, palette.constant(b, leaf.type))));
    choices.several(0, 2, () => choices.part(() => exchange(body)));
    if (choices.oneIn(3))
      choices.part(() => repeatTogether(program, b, ownIndex, () => body.expressions.scoped(() => exchange(body))));
  });
}

/** A loop that all invocations leave together, because they read its count from shared memory. */
function repeatTogether({ module }: Program, b: Builder, ownIndex: (b: Builder) => Value, build: () => void): void {
  const count = module.addVariable('count', U32, 'shared');
  const isFirst = b.ieq(b.iand(ownIndex(b), WORKGROUP_SIZE - 1), 0);
  b.if(isFirst, () => b.store(count, b.iadd(b.iand(ownIndex(b), 1), 2)));
  b.loop(() => {
    barrier(b);
    const left = b.load(count);
    barrier(b);
    b.if(b.ieq(left, 0), () => b.break());
    b.if(isFirst, () => b.store(count, b.isub(left, 1)));
    build();
  });
}

export function setUpGraphics(program: Program, { varyings }: GraphicsOptions): void {
  const { choices, palette, entry } = program;
  const isFragment = entry.stage === 'fragment';
  if (isFragment) {
    entry.modes.push({ name: 'OriginUpperLeft', operands: [] });
    program.endings.push(Op.jump_terminate);
  }
  if (!palette.features.bits) {
    addFloatInterface(program);
    return;
  }
  program.publish = addResult(program);
  if (isFragment && varyings !== undefined) {
    addInputs(program, [{ type: U32, qualifiers: { location: 0, flat: true } }, ...varyings], true);
    return;
  }
  const type = vectorOf(U32, 4);
  addInputs(
    program,
    [0, 1].map((location) => ({ type, qualifiers: { location, ...(isFragment && { flat: true }) } })),
  );
  if (isFragment) addQuads(program);
  if (choices.oneIn(4)) choices.part(() => addBuiltinInput(program));
  if ((isFragment || palette.features.extensions) && choices.oneIn(3)) choices.part(() => addBuiltinOutput(program));
  if (!isFragment) addOutputs(program, varyings ?? randomVaryings(program));
  else if (choices.oneIn(2)) {
    addOutputs(program, [{ type: vectorOf(choices.pick([F32, I32]), 4), qualifiers: { location: 2 } }]);
  }
}

/** Returns how to store the hash. */
export function addResult(program: Program): (b: Builder) => void {
  const isFragment = program.entry.stage === 'fragment';
  const result = program.addInterface('result', U32, 'shader_out', { location: 0, ...(!isFragment && { flat: true }) });
  const position = isFragment ? null : program.addInterface('position', VEC4, 'shader_out', { builtin: 'Position' });
  return (b) => {
    b.copy(result, program.hash);
    if (position !== null) b.store(position, b.float(1, 2, 3, 4));
  };
}

/** A vector most often, or else an array, a matrix or a struct. Returns it with how many locations it takes. */
function randomVaryingType(choices: Choices, index: number): [Type, number] {
  const vector = (): Type => vectorOf(choices.pick([F32, F32, I32, U32]), choices.between(1, 4));
  return choices.weighted<[Type, number]>([
    [10, () => [vector(), 1]],
    [2, () => [arrayType(vector(), 2), 2]],
    [1, () => [numericType('float', 32, choices.between(2, 4), 2), 2]],
    [1, () => [structType(`Passed${index}`, [member('a', vector()), member('b', vector())], choices.oneIn(2)), 2]],
  ]);
}

export function randomVaryings({ choices }: Pick<Program, 'choices'>): Varying[] {
  let location = 1;
  return choices.several(1, 5, (index) => {
    const [type, locations] = randomVaryingType(choices, index);
    const isFlat = contains(type, ({ base }) => base === 'int' || base === 'uint') || choices.oneIn(3);
    const qualifiers = { location, ...(isFlat ? { flat: true } : choices.pick([{}, {}, {}, { centroid: true }])) };
    location += locations + Number(choices.oneIn(6));
    return { type, qualifiers };
  });
}

function addInputs(program: Program, inputs: readonly Varying[], areLinked = false): void {
  const { choices } = program;
  for (const { type, qualifiers } of inputs) {
    const input = program.addInterface(`input${qualifiers.location}`, type, 'shader_in', { ...qualifiers });
    program.globals.push(rootOf(input, false));
    if (!areLinked) continue;
    const part = (b: Builder): Place =>
      childCount(type) > 1 ? b.child(input, choices.below(childCount(type))) : input;
    if (!choices.oneIn(4)) program.prologue.push((body) => body.observeAll(choices.oneIn(2) ? input : part(body.b)));
  }
}

/** Some are stored only once, so that a linker knows what they hold. The others are read and written like globals. */
export function addOutput(program: Program, name: string, { type, qualifiers }: Varying): void {
  const { choices, palette } = program;
  const output = program.addInterface(name, type, 'shader_out', { ...qualifiers });
  if (choices.oneIn(2)) {
    program.prologue.push((body) => body.fill(output));
    return;
  }
  program.globals.push(rootOf(output));
  program.prologue.unshift(({ b }) => forEachLeaf(b, output, (leaf) => b.store(leaf, palette.constant(b, leaf.type))));
}

export function addOutputs(program: Program, outputs: readonly Varying[]): void {
  for (const output of outputs) addOutput(program, `output${output.qualifiers.location}`, output);
}

/** Without the bits of integers, all that goes in and out is a float. */
function addFloatInterface(program: Program): void {
  const input = program.addInterface('input', VEC4, 'shader_in', { location: 0 });
  const place = program.entry.stage === 'vertex' ? { builtin: 'Position' } : { location: 0 };
  const result = program.addInterface('result', VEC4, 'shader_out', place);
  const whole = program.module.addVariable('whole', vectorOf(I32, 4), 'shader_temp');
  program.globals.push(rootOf(whole, false));
  program.prologue.push(({ b }) => b.store(whole, b.convert(Op.f2i, b.fmul(b.load(input), 4))));
  program.publish = (b) => b.store(result, b.vec([b.convert(Op.i2f, b.load(program.hash)), b.float(0, 0, 1)]));
}

/**
 * The flat inputs are alike in a quad. Either control flow depends on nothing else, and derivatives may stand anywhere
 * but go only to an output of their own, or it does, and they stand at the start and are used anywhere.
 */
function addQuads(program: Program): void {
  const { choices, specials, prologue } = program;
  if (choices.oneIn(3)) return;
  const coordinates = program.addInterface('coordinates', VEC4, 'system_value', { builtin: 'FragCoord' });
  const pixel = (b: Builder): Value => b.ffloor(b.swizzle(b.load(coordinates), 'xy'));
  const parity = (b: Builder): Value => b.iand(b.convert(Op.f2u, b.channel(pixel(b), choices.below(2))), 1);
  if (choices.oneIn(2)) {
    const output = program.addInterface('fromQuad', U32, 'shader_out', { location: 1 });
    prologue.unshift(({ b }) => b.store(output, b.uint(0)));
    program.addQuadSpecial = (special) =>
      specials.push((b, expressions) => {
        const word = special(b, expressions, pixel(b));
        b.store(output, expressions.mixed([b.load(output), word]));
        return b.uint(1);
      });
  } else {
    specials.push(parity, parity);
    program.addQuadSpecial = (special) =>
      prologue.push(({ b, expressions }) =>
        choices.part(() => expressions.known.push([U32, special(b, expressions, pixel(b))])),
      );
  }
  addDerivatives(program);
  if (choices.oneIn(2)) return;
  if (program.palette.features.resources) addCounter(program);
  const demote: Special = (b, expressions) => {
    const isHit = b.iand(b.ieq(parity(b), 0), expressions.condition(0));
    b.if(isHit, () => b.intrinsic(Op.demote, VOID));
    return b.uint(1);
  };
  specials.push(demote, demote);
}
