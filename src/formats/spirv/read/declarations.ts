/** Types, constants and global variables. */
import type { Qualifiers, VariableMode } from '../../../ir/attributes.ts';
import { type Bits, encodeInt } from '../../../ir/bits.ts';
import { defaultSize } from '../../../ir/evaluate.ts';
import { Instr, type Value } from '../../../ir/instr.ts';
import { MAX_TYPE_DEPTH } from '../../../ir/limits.ts';
import * as Op from '../../../ir/ops.ts';
import {
  type ArrayType,
  arrayType,
  BOOL,
  type ImageInfo,
  imageType,
  isAggregate,
  isValueType,
  member,
  numericType,
  pointerType,
  type StructType,
  samplerType,
  structType,
  type Type,
  VOID,
  vectorOf,
  withoutArrays,
} from '../../../ir/types.ts';
import { Decoration, IMAGE_FORMATS, Spv, STORAGE_CLASSES, StorageClass } from '../grammar.generated.ts';
import { DIMS } from '../tables.ts';
import { Aggregate } from './aggregate.ts';
import { type Reader, TypeEntry } from './reader.ts';

function partType(r: Reader, index: number): Type {
  const type = r.type(index);
  if (type === VOID) throw r.fault('a member or an element cannot be void');
  return type;
}

function withinLimits(r: Reader, type: ArrayType | StructType): Type {
  const fault = r.typeSizes.add(type);
  if (fault !== null) throw r.fault(fault);
  return type;
}

function sizeAt(r: Reader, index: number, allowed: number[]): number {
  if (!allowed.includes(r.word(index))) throw r.fault(`a size of ${r.word(index)} is not supported`);
  return r.word(index);
}

function numericAt(r: Reader, index: number, isVector: boolean): Type {
  const type = r.type(index);
  if (type.kind === 'numeric' && type.columns === 1 && type.components > 1 === isVector) return type;
  throw r.misuse(index, isVector ? 'a vector type' : 'a scalar type');
}

function readImageType(r: Reader): Type {
  const element = numericAt(r, 2, false);
  const dim = DIMS[r.word(3)];
  const format = IMAGE_FORMATS.find(r.word(8));
  if (dim === undefined || format === undefined) throw r.fault('this dimension or format is not supported');
  const image: ImageInfo = {
    dim,
    usage: r.word(7) === 2 ? 'storage' : 'texture',
    arrayed: r.word(5) === 1,
    multisampled: r.word(6) === 1,
    depth: r.word(4) === 1,
    format: format.value === 0 ? undefined : format.name,
  };
  return imageType(vectorOf(element, 1), image);
}

function readArrayType(r: Reader): ArrayType {
  const element = partType(r, 2);
  const stride = r.annotations.number(r.id(1), Decoration.ArrayStride);
  if (r.opcode === Spv.TypeRuntimeArray) return arrayType(element, 0, stride);
  const length = r.value(3);
  // A default that is no length leaves it to the pipeline.
  const count = defaultSize(length) ?? (length.isConstant || length.op === Op.undef ? null : 1);
  if (count === null || length.type.base === 'float' || length.type.components > 1) {
    throw r.misuse(3, 'a positive integer');
  }
  return arrayType(element, count, stride, length.isConstant ? null : length);
}

function readStructType(r: Reader): StructType {
  const { annotations } = r;
  const id = r.id(1);
  const members = [];
  for (let i = 2; i < r.count; i++) members.push(member('', partType(r, i)));
  annotations.describe(id, members);
  const isBufferBlock = annotations.has(id, Decoration.BufferBlock);
  const type = structType(annotations.name(id), members, isBufferBlock || annotations.has(id, Decoration.Block));
  if (isBufferBlock) r.bufferBlocks.add(type);
  return type;
}

function readPointerType(r: Reader): void {
  const storage: StorageClass = r.word(2);
  if (storage !== StorageClass.PhysicalStorageBuffer) {
    r.defineType(new TypeEntry(r.type(3), storage));
    return;
  }
  if (r.peek(r.id(1)) === undefined) r.defineType(new TypeEntry(pointerType(VOID)));
  if (r.opcode === Spv.TypeForwardPointer) return;
  const type = r.type(1);
  if (type.kind !== 'pointer' || type.pointee !== VOID) throw r.fault(`the id ${r.id(1)} is defined twice`);
  const pointee = r.type(3);
  let target = withoutArrays(pointee);
  for (let depth = 1; target.kind === 'pointer'; target = withoutArrays(target.pointee)) {
    if (target === type) throw r.fault('a pointer cannot point at itself');
    if (++depth > MAX_TYPE_DEPTH) throw r.fault(`types nest more than ${MAX_TYPE_DEPTH} deep`);
  }
  type.pointee = pointee;
  r.pointerStrides.set(type, r.annotations.number(r.id(1), Decoration.ArrayStride) ?? 0);
}

function typeOf(r: Reader): Type {
  switch (r.opcode) {
    case Spv.TypeVoid:
    // A function's parameters say all that its type does.
    case Spv.TypeFunction:
      return VOID;
    case Spv.TypeBool:
      return BOOL;
    case Spv.TypeInt:
      return numericType(r.word(3) ? 'int' : 'uint', sizeAt(r, 2, [8, 16, 32, 64]));
    case Spv.TypeFloat:
      if (r.count > 3) throw r.fault('only IEEE floats are supported');
      return numericType('float', sizeAt(r, 2, [16, 32, 64]));
    case Spv.TypeVector:
      return vectorOf(numericAt(r, 2, false), sizeAt(r, 3, [2, 3, 4]));
    case Spv.TypeMatrix: {
      const column = numericAt(r, 2, true);
      if (column.base !== 'float') throw r.misuse(2, 'a vector of floats');
      return numericType('float', column.bits, column.components, sizeAt(r, 3, [2, 3, 4]));
    }
    case Spv.TypeImage:
      return readImageType(r);
    case Spv.TypeSampler:
      return samplerType();
    case Spv.TypeSampledImage: {
      const type = r.type(2);
      if (type.kind !== 'image') throw r.misuse(2, 'an image type');
      return imageType(type.element, { ...type.image, usage: 'combined' });
    }
    case Spv.TypeArray:
    case Spv.TypeRuntimeArray:
      return withinLimits(r, readArrayType(r));
    case Spv.TypeStruct:
      return withinLimits(r, readStructType(r));
    default:
      throw r.unsupported();
  }
}

export function readType(r: Reader): void {
  if (r.opcode === Spv.TypePointer || r.opcode === Spv.TypeForwardPointer) readPointerType(r);
  else r.defineType(new TypeEntry(typeOf(r)));
}

/** A literal number of `size` bits, which takes two words at 64. */
export function literalAt(r: Reader, index: number, size: number): Bits {
  return size === 64 ? (BigInt(r.word(index + 1)) << 32n) | BigInt(r.word(index)) : encodeInt(r.word(index), size);
}

export function readScalarConstant(r: Reader): void {
  const { opcode } = r;
  const type = numericAt(r, 1, false);
  const isNumber = opcode === Spv.Constant || opcode === Spv.SpecConstant;
  if (isNumber === (type === BOOL)) throw r.misuse(1, 'a type that this constant can have');
  const isTrue = opcode === Spv.ConstantTrue || opcode === Spv.SpecConstantTrue;
  let value = r.module.scalar(type, isNumber ? literalAt(r, 3, type.bits) : Number(isTrue));
  if (opcode >= Spv.SpecConstantTrue) {
    const specId = r.annotations.number(r.id(2), Decoration.SpecId);
    // Without an id nothing can change it.
    if (specId !== undefined) {
      value = r.begin().intrinsic(Op.spec_constant, type, [value], { specId });
      value.name = r.annotations.name(r.id(2));
    }
  }
  r.define(2, value);
}

/** OpConstantNull and OpUndef. An undefined struct or array may as well be zeros. */
export function readBlank(r: Reader): void {
  const type = r.type(1);
  if (isAggregate(type)) r.define(2, new Aggregate(type, 'zero'));
  else r.define(2, r.opcode === Spv.Undef ? r.module.undef(r.valueType(1)) : r.module.zero(r.valueType(1)));
}

/** The built-ins that an earlier stage writes. Other built-in inputs are system values. */
const VARYING_BUILT_INS = /^(Position|PointSize|ClipDistance|CullDistance|TessLevel)/;

export function modeOf(r: Reader, { storage, type }: TypeEntry, { builtin }: Qualifiers): VariableMode {
  const inner = withoutArrays(type);
  switch (storage) {
    case StorageClass.Function:
      return 'function_temp';
    case StorageClass.Private:
      return 'shader_temp';
    case StorageClass.Input:
      return builtin === undefined || VARYING_BUILT_INS.test(builtin) ? 'shader_in' : 'system_value';
    case StorageClass.Output:
      return 'shader_out';
    case StorageClass.UniformConstant:
      return inner.kind === 'image' && inner.image.usage === 'storage' ? 'image' : 'uniform';
    case StorageClass.Uniform:
      return r.bufferBlocks.has(inner) ? 'ssbo' : 'ubo';
    case StorageClass.StorageBuffer:
      return 'ssbo';
    case StorageClass.PushConstant:
      return 'push_const';
    case StorageClass.Workgroup:
      return 'shared';
    case -1:
      throw r.misuse(1, 'a pointer type');
    default:
      throw r.fault(`the storage class ${STORAGE_CLASSES.nameOf(storage)} is not supported`);
  }
}

/** In an output, an offset says where transform feedback puts a member, and is no memory layout. */
function moveOffsetsToXfb(type: Type): void {
  const inner = withoutArrays(type);
  if (inner.kind !== 'struct' || !inner.block) return;
  for (const part of inner.members) {
    if (part.offset >= 0) part.qualifiers.xfbOffset = part.offset;
    part.offset = -1;
  }
}

export function readGlobalVariable(r: Reader): void {
  const entry = r.typeEntry(1);
  const qualifiers = r.annotations.qualifiers(r.id(2));
  const mode = modeOf(r, entry, qualifiers);
  if (mode === 'function_temp') throw r.fault('a Function variable stands outside any function');
  if (mode === 'shader_out' || mode === 'shader_in') moveOffsetsToXfb(entry.type);
  const variable = r.module.addVariable(r.annotations.name(r.id(2)), entry.type, mode, qualifiers);
  variable.deref.span = r.at;
  if (r.count > 4) {
    const initial = r.operand(4, entry.type);
    // Shared memory can only be zeroed.
    variable.initializer =
      mode === 'shared' ? 'zero' : initial instanceof Instr ? initial : initial.initializer(r.module);
  }
  r.define(2, variable.deref);
}

/** The three sizes of a constant that is decorated WorkgroupSize. */
export function workgroupSizeOf(r: Reader, vector: Value): Value[] {
  if (!isValueType(vector.type) || vector.type.components !== 3) {
    throw r.fault('WorkgroupSize is not a vector of three');
  }
  return vector.op === Op.vec ? vector.sources().map((use) => r.b.read(use)) : r.b.channels(vector);
}
