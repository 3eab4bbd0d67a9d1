/** Translates the accesses to storage buffers, shared memory and images, and the barriers between them. */
import { type Attributes, Semantics } from '../../../ir/attributes.ts';
import type { Builder, TextureSources } from '../../../ir/builder.ts';
import type { Deref, Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { coordinateCount, F32, I32, type ImageType, U32, VOID, vectorOf } from '../../../ir/types.ts';
import { ATOMIC_OPCODES, Membar } from '../opcodes.ts';
import type { Instruction, Operand } from '../program.ts';
import { channelsOf, FIRST_CHANNELS, type Operands } from './operands.ts';
import { sizeCount } from './textures.ts';

/** Names the words of a buffer or of shared memory, from a byte offset on. */
function wordsAt(
  operands: Operands,
  { words }: Instruction,
  resource: Operand,
  offset: Operand,
): (word: number) => Deref {
  const { b, resources } = operands;
  if (resource.file !== 'BUFFER' && resource.file !== 'MEMORY') {
    throw operands.error('expected a BUFFER, an IMAGE or MEMORY', resource);
  }
  const variable = resource.file === 'BUFFER' ? resources.buffer(resource) : resources.shared(resource);
  if (words.includes('COHERENT')) variable.qualifiers.coherent = true;
  if (words.includes('VOLATILE')) variable.qualifiers.volatile = true;
  const array = resource.file === 'BUFFER' ? b.member(variable, 0) : variable;
  const first = b.ushr(operands.read(offset, [0], 'uint'), 2);
  return (word) => b.element(array, word === 0 ? first : b.iadd(first, word));
}

function texelAt(operands: Operands, { words }: Instruction, resource: Operand, place: Operand): TextureSources {
  const variable = operands.resources.image(resource);
  const { image } = variable.type as ImageType;
  if (words.includes('COHERENT')) variable.qualifiers.coherent = true;
  if (words.includes('VOLATILE')) variable.qualifiers.volatile = true;
  return {
    texture: variable.deref,
    coord: operands.read(place, FIRST_CHANNELS[Math.min(3, coordinateCount(image))], 'int'),
    ms_index: image.multisampled ? operands.read(place, [3], 'int') : null,
  };
}

function requireWritable(operands: Operands, { texture }: TextureSources): void {
  if (texture.variable!.qualifiers.readonly) throw operands.error('this image is not declared with WR');
}

function readLoad(operands: Operands, instruction: Instruction): void {
  const { b } = operands;
  operands.expect(instruction, true, 2);
  const [resource, place] = instruction.sources;
  if (resource.file === 'IMAGE') {
    const sources = texelAt(operands, instruction, resource, place);
    const type = vectorOf((sources.texture.type as ImageType).element, 4);
    operands.write(instruction, b.texture(Op.image_load, type, sources), FIRST_CHANNELS[4]);
  } else {
    const word = wordsAt(operands, instruction, resource, place);
    operands.write(instruction, b.vec(channelsOf(instruction.destination!.mask).map((i) => b.load(word(i)))));
  }
}

function readStore(operands: Operands, instruction: Instruction): void {
  const { b } = operands;
  operands.expect(instruction, true, 2);
  const resource = instruction.destination!;
  const [place, data] = instruction.sources;
  if (resource.file === 'IMAGE') {
    const sources = texelAt(operands, instruction, resource, place);
    requireWritable(operands, sources);
    sources.data = operands.read(data, FIRST_CHANNELS[4], (sources.texture.type as ImageType).element.base);
    b.texture(Op.image_store, VOID, sources);
  } else {
    const word = wordsAt(operands, instruction, resource, place);
    for (const channel of channelsOf(resource.mask)) b.store(word(channel), operands.read(data, [channel], 'uint'));
  }
}

/** An atomic sum of floats in memory that integer atomics use too, which other formats cannot give both types. */
function addByExchange(b: Builder, word: Deref, addend: Value, { scope }: Attributes): Value {
  const loop = b.pushLoop();
  const old = b.intrinsic(Op.deref_atomic_load, U32, [word], { scope });
  const sum = b.fadd(old, addend);
  const seen = b.intrinsic(Op.deref_atomic, U32, [word, sum, old], { atomic: 'cmpxchg', scope });
  b.if(b.ieq(seen, old), () => b.break());
  b.leave(loop);
  return old;
}

function readAtomic(operands: Operands, instruction: Instruction): void {
  const { b } = operands;
  const atomic = ATOMIC_OPCODES.get(instruction.opcode)!;
  operands.expect(instruction, true, atomic === 'cmpxchg' ? 4 : 3);
  const [resource, place, ...rest] = instruction.sources;
  const [data, compare] = rest.reverse().map((source) => operands.read(source, [0], 'uint'));
  const attrs: Attributes = { atomic, scope: resource.file === 'MEMORY' ? 'Workgroup' : 'Device' };
  let old: Value;
  if (resource.file === 'IMAGE') {
    const sources = { ...texelAt(operands, instruction, resource, place), data, compare };
    requireWritable(operands, sources);
    old = b.texture(Op.image_atomic, (sources.texture.type as ImageType).element, sources, attrs);
  } else {
    const word = wordsAt(operands, instruction, resource, place)(0);
    if (atomic === 'fadd' && word.type !== F32) old = addByExchange(b, word, data, attrs);
    else old = b.intrinsic(Op.deref_atomic, word.type, compare ? [word, data, compare] : [word, data], attrs);
  }
  operands.write(instruction, old);
}

function readSize(operands: Operands, instruction: Instruction): void {
  const { b, resources } = operands;
  operands.expect(instruction, true, 1);
  const [resource] = instruction.sources;
  if (resource.file === 'BUFFER') {
    const length = b.intrinsic(Op.array_length, U32, [b.member(resources.buffer(resource), 0)]);
    operands.write(instruction, b.ishl(length, 2));
    return;
  }
  if (resource.file !== 'IMAGE') throw operands.error('expected a BUFFER or an IMAGE', resource);
  const texture = resources.image(resource).deref;
  const { image } = texture.type as ImageType;
  const count = sizeCount(image);
  const parts = [b.int(0), b.int(0), b.int(0), b.int(1)];
  parts.splice(0, count, ...b.channels(b.texture(Op.image_size, vectorOf(I32, count), { texture })));
  if (image.multisampled) parts[3] = b.texture(Op.image_samples, I32, { texture });
  operands.write(instruction, b.vec(parts), FIRST_CHANNELS[4]);
}

function readMemoryBarrier(operands: Operands, instruction: Instruction): void {
  operands.expect(instruction, false, 1);
  const flags = operands.read(instruction.sources[0], [0], 'uint');
  if (!flags.isConstant) throw operands.error('MEMBAR takes an immediate');
  const has = (bits: Membar): boolean => (flags.uintAt() & bits) !== 0;
  const outer =
    (has(Membar.Buffer | Membar.AtomicCounter) ? Semantics.BufferMemory : 0) |
    (has(Membar.Image) ? Semantics.ImageMemory : 0);
  const isCompute = operands.b.module.entry.stage === 'compute';
  const memory = outer | (has(Membar.Shared) && isCompute ? Semantics.SharedMemory : 0);
  if (memory === 0) return;
  const scope = isCompute && (outer === 0 || has(Membar.Workgroup)) ? 'Workgroup' : 'Device';
  operands.b.intrinsic(Op.barrier, VOID, [], { scope, semantics: memory | Semantics.AcquireRelease });
}

/** Returns false if the instruction is not one of these. */
export function readMemoryAccess(operands: Operands, instruction: Instruction): boolean {
  const { opcode } = instruction;
  if (opcode === 'LOAD') readLoad(operands, instruction);
  else if (opcode === 'STORE') readStore(operands, instruction);
  else if (opcode === 'RESQ') readSize(operands, instruction);
  else if (opcode === 'MEMBAR') readMemoryBarrier(operands, instruction);
  else if (ATOMIC_OPCODES.has(opcode)) readAtomic(operands, instruction);
  else return false;
  return true;
}
