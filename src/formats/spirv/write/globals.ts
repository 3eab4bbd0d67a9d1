/** What stands outside functions: types, constants and variables, each written when it is first needed. */

import type { VariableMode } from '../../../ir/attributes.ts';
import { type Bits, decodeInt } from '../../../ir/bits.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import type { Initializer, Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import {
  type ArrayType,
  childType,
  type ImageType,
  type Member,
  type NumericType,
  type StructType,
  type Type,
  U32,
  withoutArrays,
} from '../../../ir/types.ts';
import type { WriteOptions } from '../../format.ts';
import { Decoration, IMAGE_FORMATS, Spv, StorageClass } from '../grammar.generated.ts';
import { DIMS } from '../tables.ts';
import { WHOLE, writePrecision, writeQualifiers } from './decorations.ts';
import { containsBits, Features, formatOf } from './features.ts';
import { Interned } from './interned.ts';
import { Section } from './section.ts';

/** Where a type is used decides which decorations it may have, so a struct can need several ids. */
export const enum Usage {
  Plain,
  Interface,
  Buffer,
  /** A storage buffer in the Uniform class, before SPIR-V 1.3. */
  BufferBlock,
}

const STORAGE_OF: Record<VariableMode, StorageClass> = {
  shader_in: StorageClass.Input,
  shader_out: StorageClass.Output,
  system_value: StorageClass.Input,
  uniform: StorageClass.UniformConstant,
  image: StorageClass.UniformConstant,
  ubo: StorageClass.Uniform,
  ssbo: StorageClass.StorageBuffer,
  push_const: StorageClass.PushConstant,
  constant: StorageClass.Private,
  shared: StorageClass.Workgroup,
  global: StorageClass.PhysicalStorageBuffer,
  shader_temp: StorageClass.Private,
  function_temp: StorageClass.Function,
};

export class Globals {
  readonly features: Features;
  readonly strings = new Section();
  readonly names = new Section();
  readonly annotations = new Section();
  readonly declarations = new Section();
  /** An instruction with this mark has its id in `note`. */
  readonly mark: number;
  bound = 1;
  /** By the type's index. */
  private readonly numerics: number[] = new Array(32);
  /** By type, and then by usage. */
  private readonly composites = new Map<Type, number[]>();
  private readonly images = new Map<Type, number>();
  private readonly pointers = new Map<number, number>();
  /** Everything else that must not be declared twice, by its words. */
  private readonly interned = new Interned();
  /** The structs being written, each with the id of a pointer to it that was declared ahead, or 0. */
  private readonly unfinished = new Map<Type, number>();
  private readonly usesBufferBlock: boolean;

  constructor(
    readonly module: Module,
    readonly options: WriteOptions,
  ) {
    this.mark = module.newMark();
    this.features = new Features(module, options.targetEnv);
    const { extensions, version, isGiven } = this.features;
    const needsClass = ({ mode, type }: Variable): boolean => mode === 'ssbo' && containsBits(type, 8);
    if (!isGiven && module.variables.some(needsClass)) extensions.add('SPV_KHR_storage_buffer_storage_class');
    const hasClass =
      extensions.has('SPV_KHR_storage_buffer_storage_class') || extensions.has('SPV_KHR_variable_pointers');
    this.usesBufferBlock = version < '1.3' && !hasClass;
  }

  newId(): number {
    return this.bound++;
  }

  define(instr: Instr, id: number): number {
    instr.mark = this.mark;
    instr.note = id;
    return id;
  }

  name(id: number, name: string): void {
    if (name !== '' && !this.options.strip) this.names.emitString(Spv.Name, name, id);
  }

  decorate(id: number, decoration: Decoration, operand?: number): void {
    this.annotations.emit(Spv.Decorate, id, decoration, operand);
  }

  /** The id of a declaration that may stand only once. With a type, that comes before the id. */
  intern(opcode: Spv, operands: readonly number[], type?: number): number {
    const known = this.interned.at(opcode, type ?? 0, operands);
    if (known.id === 0) {
      const start = this.declarations.length;
      known.id = this.newId();
      this.declarations.emit(opcode, type, known.id);
      this.declarations.extend(start, operands);
    }
    return known.id;
  }

  // Types

  storageOf(mode: VariableMode): StorageClass {
    return mode === 'ssbo' && this.usesBufferBlock ? StorageClass.Uniform : STORAGE_OF[mode];
  }

  usageOf(mode: VariableMode): Usage {
    if (mode === 'ssbo') return this.usesBufferBlock ? Usage.BufferBlock : Usage.Buffer;
    if (mode === 'ubo' || mode === 'push_const' || mode === 'global') return Usage.Buffer;
    return mode === 'shader_in' || mode === 'shader_out' ? Usage.Interface : Usage.Plain;
  }

  type(type: Type, usage = Usage.Plain): number {
    if (type.kind === 'numeric') {
      this.numerics[type.index] ??= this.numericType(type);
      return this.numerics[type.index];
    }
    let ids = this.composites.get(type);
    if (ids === undefined) {
      ids = [0, 0, 0, 0];
      this.composites.set(type, ids);
    }
    ids[usage] ||= this.newType(type, usage);
    return ids[usage];
  }

  pointerTo(type: Type, mode: VariableMode): number {
    const storage = this.storageOf(mode);
    if (mode === 'global' && this.unfinished.has(type)) return this.forwardPointer(type);
    const pointee = this.type(type, this.usageOf(mode));
    let id = this.pointers.get(pointerKey(pointee, storage));
    if (id === undefined) {
      id = this.newId();
      this.declarePointer(id, storage, pointee);
      if (mode === 'global') this.features.declareStorage(type, mode);
    }
    return id;
  }

  /** The image without its sampler. */
  imageType(type: ImageType): number {
    if (!this.images.has(type)) this.images.set(type, this.newImageType(type));
    return this.images.get(type)!;
  }

  private newImageType(type: ImageType): number {
    const { dim, depth, arrayed, multisampled, usage } = type.image;
    this.features.declareImage(type);
    return this.intern(Spv.TypeImage, [
      this.type(type.element),
      DIMS.indexOf(dim === 'external' ? '2d' : dim),
      depth ? 1 : 0,
      arrayed ? 1 : 0,
      multisampled ? 1 : 0,
      usage === 'storage' ? 2 : 1,
      IMAGE_FORMATS.find(formatOf(type.image))!.value,
    ]);
  }

  private newType(type: Type, usage: Usage): number {
    switch (type.kind) {
      case 'struct':
        return this.structType(type, usage);
      case 'array':
        return this.arrayType(type, usage);
      case 'pointer':
        return this.pointerTo(type.pointee, 'global');
      case 'image': {
        const isPaired =
          type.image.usage === 'combined' && (type.image.dim !== 'buffer' || this.features.version < '1.6');
        return isPaired ? this.intern(Spv.TypeSampledImage, [this.imageType(type)]) : this.imageType(type);
      }
      default:
        return this.intern(type.kind === 'void' ? Spv.TypeVoid : Spv.TypeSampler, []);
    }
  }

  private numericType(type: NumericType): number {
    const { base, bits, components, columns } = type;
    if ((base === 'bool') !== (bits === 1) || components > 4) {
      throw this.module.error('SPIR-V has no type for a lowered value');
    }
    const part = components > 1 ? this.type(childType(type)) : 0;
    const id = this.newId();
    if (part !== 0) {
      this.declarations.emit(
        columns > 1 ? Spv.TypeMatrix : Spv.TypeVector,
        id,
        part,
        columns > 1 ? columns : components,
      );
    } else if (base === 'bool') this.declarations.emit(Spv.TypeBool, id);
    else if (base === 'float') this.declarations.emit(Spv.TypeFloat, id, bits);
    else this.declarations.emit(Spv.TypeInt, id, bits, base === 'int' ? 1 : 0);
    this.features.declareScalar(type);
    return id;
  }

  private arrayType(type: ArrayType, usage: Usage): number {
    const element = this.type(type.element, usage);
    const length = type.length === 0 ? 0 : this.constant(type.specLength ?? this.module.scalar(U32, type.length));
    const stride = usage >= Usage.Buffer ? type.stride : 0;
    const opcode = length === 0 ? Spv.TypeRuntimeArray : Spv.TypeArray;
    const known = this.interned.at(opcode, element, [length, stride]);
    if (known.id === 0) {
      known.id = this.newId();
      this.declarations.emit(opcode, known.id, element, length || undefined);
      if (stride !== 0) this.decorate(known.id, Decoration.ArrayStride, stride);
    }
    return known.id;
  }

  private structType(type: StructType, usage: Usage): number {
    // Only the block itself differs between the two kinds of buffer.
    if (usage === Usage.BufferBlock && !type.block) return this.type(type, Usage.Buffer);
    if (usage === Usage.Buffer && type.members.some(mayLeadBack)) this.unfinished.set(type, 0);
    const members = type.members.map((member) =>
      this.type(member.type, usage === Usage.BufferBlock ? Usage.Buffer : usage),
    );
    const id = this.newId();
    this.declarations.emit(Spv.TypeStruct, id);
    this.declarations.extend(this.declarations.length - 2, members);
    const forward = this.unfinished.get(type);
    if (forward) this.declarePointer(forward, StorageClass.PhysicalStorageBuffer, id);
    if (forward !== undefined) this.unfinished.delete(type);
    this.name(id, type.name);
    if (type.block && usage !== Usage.Plain) {
      this.decorate(id, usage === Usage.BufferBlock ? Decoration.BufferBlock : Decoration.Block);
    }
    type.members.forEach(({ name, offset, matrixStride, rowMajor, qualifiers }, i) => {
      const { annotations } = this;
      if (name !== '' && !this.options.strip) this.names.emitString(Spv.MemberName, name, id, i);
      if (usage === Usage.Plain) writePrecision(this, id, i, qualifiers);
      else writeQualifiers(this, id, i, qualifiers);
      if (usage < Usage.Buffer) return;
      if (offset >= 0) annotations.emit(Spv.MemberDecorate, id, i, Decoration.Offset, offset);
      if (matrixStride === 0) return;
      annotations.emit(Spv.MemberDecorate, id, i, rowMajor ? Decoration.RowMajor : Decoration.ColMajor);
      annotations.emit(Spv.MemberDecorate, id, i, Decoration.MatrixStride, matrixStride);
    });
    return id;
  }

  private forwardPointer(struct: Type): number {
    let id = this.unfinished.get(struct)!;
    if (id === 0) {
      id = this.newId();
      this.unfinished.set(struct, id);
      this.declarations.emit(Spv.TypeForwardPointer, id, StorageClass.PhysicalStorageBuffer);
    }
    return id;
  }

  private declarePointer(id: number, storage: StorageClass, pointee: number): void {
    this.pointers.set(pointerKey(pointee, storage), id);
    this.declarations.emit(Spv.TypePointer, id, storage, pointee);
    if (storage === StorageClass.PhysicalStorageBuffer) this.features.need('PhysicalStorageBufferAddresses');
  }

  // Constants

  /** A constant or an undef, or a specialisation that has been written. */
  constant(value: Value): number {
    if (value.mark === this.mark) return value.note as number;
    const { type } = value;
    if (value.op === Op.undef) return this.define(value, this.intern(Spv.Undef, [], this.type(type)));
    if (!value.isConstant) {
      throw this.module.error('SPIR-V cannot compute this when it specialises: fix its inputs with --constant', value);
    }
    const typeId = this.type(type);
    if (type.components === 1) return this.define(value, this.scalar(typeId, type, value.constant[0], false));
    const partType = childType(type);
    const bits = value.constant;
    const parts = [typeId, 0];
    for (let i = 0, size = partType.components; i < bits.length; i += size) {
      const { module } = this;
      const part = size === 1 ? module.scalar(partType, bits[i]) : module.constant(partType, bits.slice(i, i + size));
      parts.push(this.constant(part));
    }
    parts[1] = this.newId();
    this.declarations.emitList(Spv.ConstantComposite, parts);
    return this.define(value, parts[1]);
  }

  uint(value: number): number {
    return this.constant(this.module.scalar(U32, value));
  }

  scalar(typeId: number, { base, bits }: Type, value: Bits, isSpecialization: boolean): number {
    const id = this.newId();
    const opcode =
      (bits > 1 ? Spv.Constant : value ? Spv.ConstantTrue : Spv.ConstantFalse) +
      (isSpecialization ? Spv.SpecConstant - Spv.Constant : 0);
    const start = this.declarations.length;
    this.declarations.emit(opcode, typeId, id, bits === 32 ? (value as number) | 0 : undefined);
    if (bits > 1 && bits !== 32) this.declarations.extend(start, literalWords(value, bits, base === 'int'));
    return id;
  }

  initializer(initializer: Initializer, type: Type, usage: Usage): number {
    if (initializer === 'zero') return this.intern(Spv.ConstantNull, [], this.type(type, usage));
    if ('op' in initializer) {
      return this.constant(initializer.isConstant ? this.module.constant(type, initializer.constant) : initializer);
    }
    const parts = initializer.map((part, i) => this.initializer(part, childType(type, i), usage));
    return this.intern(
      isFixed(initializer) ? Spv.ConstantComposite : Spv.SpecConstantComposite,
      parts,
      this.type(type, usage),
    );
  }

  // Variables

  variable(variable: Variable, section = this.declarations): number {
    const { deref, type, mode, initializer } = variable;
    if (deref.mark === this.mark) return deref.note as number;
    const pointer = this.pointerTo(type, mode);
    const initial = initializer === null ? undefined : this.initializer(initializer, type, this.usageOf(mode));
    const id = this.define(deref, this.newId());
    section.emit(Spv.Variable, pointer, id, this.storageOf(mode), initial);
    this.describe(id, variable);
    this.features.declareStorage(type, mode);
    if (type.kind === 'array' && type.length === 0) this.features.declare('RuntimeDescriptorArray');
    return id;
  }

  /** Names and decorates a variable or a parameter. */
  describe(id: number, { name, type, mode, qualifiers }: Variable): void {
    this.name(id, name);
    const isTemporary = mode === 'function_temp' || mode === 'shader_temp' || mode === 'constant';
    if (isTemporary) writePrecision(this, id, WHOLE, qualifiers);
    else writeQualifiers(this, id, WHOLE, qualifiers);
    if (withoutArrays(type).kind === 'pointer') {
      this.decorate(id, qualifiers.restrictPointer ? Decoration.RestrictPointer : Decoration.AliasedPointer);
    }
  }
}

/** A number as SPIR-V spells it: in two words at 64 bits, and with its sign extended if it is narrow. */
export function literalWords(value: Bits, bits: number, isSigned: boolean): number[] {
  if (typeof value === 'bigint') return [Number(value & 0xffffffffn), Number(value >> 32n)];
  return [isSigned ? decodeInt(value, bits) : value | 0];
}

const mayLeadBack = ({ type }: Member): boolean => type.kind !== 'numeric';

function pointerKey(pointee: number, storage: StorageClass): number {
  return pointee * 16 + Math.min(storage, 15);
}

function isFixed(initializer: Initializer): boolean {
  return initializer === 'zero' || ('op' in initializer ? initializer.isConstant : initializer.every(isFixed));
}
