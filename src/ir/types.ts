/**
 * The types of variables and values.
 *
 * Numeric types are interned, so `===` compares them. Structs are nominal. Compare the others with `sameType`.
 * On an SSA value only the shape (bits, components, columns) has meaning: the base is a hint for writers.
 */
import type { Qualifiers } from './attributes.ts';
import { unboxed } from './bits.ts';
import type { Value } from './instr.ts';

export type BaseType = 'bool' | 'int' | 'uint' | 'float';

/** Every type has these, so that a value's shape can be read without narrowing. They are 0 for non-values. */
interface Shaped {
  readonly base: BaseType;
  readonly bits: number;
  /** The width of a vector, or the rows of a matrix. */
  readonly components: number;
  readonly columns: number;
  /** Equal for two types exactly when bits, components and columns are. */
  readonly shape: number;
}

export interface VoidType extends Shaped {
  readonly kind: 'void';
}

/** A scalar, a vector, or a matrix (more than one column). */
export interface NumericType extends Shaped {
  readonly kind: 'numeric';
  /** Dense, for side tables. It follows the order of first use, so it must not decide any output. */
  readonly index: number;
}

/** A buffer reference. As a value it is a 64-bit address. */
export interface PointerType extends Shaped {
  readonly kind: 'pointer';
  /** Assignable, so that a struct can point at itself. */
  pointee: Type;
}

export interface ArrayType extends Shaped {
  readonly kind: 'array';
  readonly element: Type;
  /** 0 if the array is sized at run time. With `specLength`, its default value. */
  readonly length: number;
  readonly specLength: Value | null;
  /** Bytes between elements, or 0 where the array has no explicit layout. */
  readonly stride: number;
}

export interface Member {
  name: string;
  type: Type;
  /** In bytes, or -1 where the struct has no explicit layout. */
  offset: number;
  /** For a matrix or an array of them: bytes between columns, or between rows if `rowMajor`. Else 0. */
  matrixStride: number;
  rowMajor: boolean;
  qualifiers: Qualifiers;
}

export interface StructType extends Shaped {
  readonly kind: 'struct';
  readonly name: string;
  readonly members: Member[];
  /** An interface block. Every ubo, ssbo and push_const variable is one, or an array of them. */
  readonly block: boolean;
}

export const IMAGE_DIMS = ['1d', '2d', '3d', 'cube', 'rect', 'buffer', 'subpass', 'external'] as const;

export type ImageDim = (typeof IMAGE_DIMS)[number];

export interface ImageInfo {
  dim: ImageDim;
  /** `combined` is a texture with its sampler, as GLSL's sampler2D. Subpass inputs are `storage`. */
  usage: 'texture' | 'combined' | 'storage';
  arrayed?: boolean;
  multisampled?: boolean;
  /** A depth texture, or a shadow sampler. */
  depth?: boolean;
  /** A storage image's texel format, as SPIR-V names it: `Rgba8`, `R32ui`. */
  format?: string;
}

export interface ImageType extends Shaped {
  readonly kind: 'image';
  /** The scalar type of a texel's channels. */
  readonly element: NumericType;
  readonly image: Readonly<ImageInfo>;
}

export interface SamplerType extends Shaped {
  readonly kind: 'sampler';
  readonly comparison: boolean;
}

export type Type = VoidType | NumericType | PointerType | ArrayType | StructType | ImageType | SamplerType;

/** The one class behind every kind, which keeps each access monomorphic. */
class AnyType {
  readonly shape: number;
  index = 0;
  pointee: Type | null = null;
  element: Type | null = null;
  length = 0;
  specLength: Value | null = null;
  stride = 0;
  name = '';
  members: Member[] | null = null;
  block = false;
  image: ImageInfo | null = null;
  comparison = false;

  constructor(
    readonly kind: Type['kind'],
    readonly base: BaseType = 'uint',
    readonly bits = 0,
    readonly components = 0,
    readonly columns = 0,
  ) {
    this.shape = bits === 0 ? 0 : shapeOf(bits, components, columns);
  }
}

function shapeOf(bits: number, components: number, columns: number): number {
  return 1 + (((32 - Math.clz32(bits >> 3)) * 16 + components - 1) * 4 + columns - 1);
}

const numericTypes = new Array<NumericType | undefined>((shapeOf(64, 16, 4) + 1) * 4).fill(undefined);

let numericCount = 0;

export function numericType(base: BaseType, bits: number, components = 1, columns = 1): NumericType {
  const baseIndex = base === 'float' ? 0 : base === 'int' ? 1 : base === 'uint' ? 2 : 3;
  const index = shapeOf(bits, components, columns) * 4 + baseIndex;
  numericTypes[index] ??= counted(new AnyType('numeric', base, bits, components, columns));
  return numericTypes[index];
}

function counted(type: AnyType): NumericType {
  type.index = numericCount++;
  return type as NumericType;
}

export const VOID = new AnyType('void') as VoidType;
export const BOOL = numericType('bool', 1);
export const I32 = numericType('int', 32);
export const U32 = numericType('uint', 32);
export const U64 = numericType('uint', 64);
export const F32 = numericType('float', 32);

/** The vector of `components` scalars like those of `type`; with the matrix's rows, its column type. */
export function vectorOf(type: Type, components: number): NumericType {
  return numericType(type.base, type.bits, components);
}

export function scalarOf(type: Type): NumericType {
  return numericType(type.base, type.bits);
}

export function withBase(type: Type, base: BaseType): NumericType {
  return numericType(base, type.bits, type.components, type.columns);
}

export function withBits(type: Type, bits: number): NumericType {
  return numericType(type.base, bits, type.components, type.columns);
}

export function pointerType(pointee: Type): PointerType {
  const type = new AnyType('pointer', 'uint', 64, 1, 1);
  type.pointee = pointee;
  return type as PointerType;
}

export function arrayType(element: Type, length: number, stride = 0, specLength: Value | null = null): ArrayType {
  const type = new AnyType('array');
  type.element = element;
  type.length = unboxed(length);
  type.stride = unboxed(stride);
  type.specLength = specLength;
  return type as ArrayType;
}

export function member(name: string, type: Type, qualifiers: Qualifiers = {}): Member {
  return { name, type, offset: -1, matrixStride: 0, rowMajor: false, qualifiers };
}

/** A copy with another type. A spread would give it a hidden class of its own, and slow every walk over types. */
export function retypedMember({ name, offset, matrixStride, rowMajor, qualifiers }: Member, type: Type): Member {
  return { name, type, offset, matrixStride, rowMajor, qualifiers };
}

export function structType(name: string, members: Member[], block = false): StructType {
  const type = new AnyType('struct');
  type.name = name;
  type.members = members;
  type.block = block;
  return type as StructType;
}

export function imageType(element: NumericType, image: ImageInfo): ImageType {
  const type = new AnyType('image');
  type.element = element;
  type.image = image;
  return type as ImageType;
}

export function samplerType(comparison = false): SamplerType {
  const type = new AnyType('sampler');
  type.comparison = comparison;
  return type as SamplerType;
}

/** Whether an SSA value can have this type. */
export function isValueType(type: Type): type is NumericType | PointerType {
  return type.shape !== 0;
}

export function isAggregate(type: Type): type is ArrayType | StructType {
  return type.kind === 'array' || type.kind === 'struct';
}

/** How many members, elements, columns or components one step of a deref chooses among. */
export function childCount(type: Type): number {
  if (type.kind === 'struct') return type.members.length;
  if (type.kind === 'array') return type.length;
  return type.columns > 1 ? type.columns : type.components;
}

/** The type that one step of a deref reaches. `index` matters only for a struct. */
export function childType(type: Type, index = 0): Type {
  if (type.kind === 'struct') return type.members[index].type;
  if (type.kind === 'array') return type.element;
  return type.columns > 1 ? vectorOf(type, type.components) : scalarOf(type);
}

export function withoutArrays(type: Type): Type {
  return type.kind === 'array' ? withoutArrays(type.element) : type;
}

/** Whether any part that is neither an array nor a struct passes `test`. */
export function someLeaf(type: Type, test: (leaf: Type) => boolean): boolean {
  const inner = withoutArrays(type);
  if (inner.kind !== 'struct') return test(inner);
  for (const part of inner.members)
    if (part.type.shape !== 0 ? test(part.type) : someLeaf(part.type, test)) return true;
  return false;
}

const isHandle = ({ kind }: Type): boolean => kind === 'image' || kind === 'sampler';

/** Whether it is a texture or a sampler, or has one inside. */
export function holdsHandle(type: Type): boolean {
  return someLeaf(type, isHandle);
}

export function holdsUnsizedArray(type: Type): boolean {
  if (type.kind === 'array') return type.length === 0 || holdsUnsizedArray(type.element);
  return type.kind === 'struct' && type.members.some((part) => holdsUnsizedArray(part.type));
}

/** How many scalars, vectors, matrices and handles a variable of this type holds. */
export function leafCount(type: Type): number {
  if (type.kind === 'array') return type.length * leafCount(type.element);
  if (type.kind !== 'struct') return 1;
  let count = 0;
  for (const { type: memberType } of type.members) count += leafCount(memberType);
  return count;
}

/** The members of a struct, or of an array's elements, with those of the structs in it. */
export function memberCount(type: Type): number {
  const inner = withoutArrays(type);
  if (inner.kind !== 'struct') return 0;
  let count = inner.members.length;
  for (const part of inner.members) if (part.type.shape === 0) count += memberCount(part.type);
  return count;
}

/** The coordinates that address one texel or direction, the array layer included. */
export function coordinateCount({ dim, arrayed }: Pick<ImageInfo, 'dim' | 'arrayed'>): number {
  const spatial = dim === '1d' || dim === 'buffer' ? 1 : dim === '3d' || dim === 'cube' ? 3 : 2;
  return arrayed ? spatial + 1 : spatial;
}

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === 'array' && b.kind === 'array') {
    return a.stride === b.stride && sameLength(a, b) && sameType(a.element, b.element);
  }
  if (a.kind === 'pointer' && b.kind === 'pointer') return sameType(a.pointee, b.pointee);
  if (a.kind === 'sampler' && b.kind === 'sampler') return a.comparison === b.comparison;
  if (a.kind !== 'image' || b.kind !== 'image') return false;
  const [x, y] = [a.image, b.image];
  return (
    a.element === b.element &&
    x.dim === y.dim &&
    x.usage === y.usage &&
    x.format === y.format &&
    !x.arrayed === !y.arrayed &&
    !x.multisampled === !y.multisampled &&
    !x.depth === !y.depth
  );
}

/** Whether `copy_deref` can go between the two: the same tree of shapes, whatever the layout and names. */
export function sameStructure(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind === 'array' && b.kind === 'array') return sameLength(a, b) && sameStructure(a.element, b.element);
  if (a.kind === 'struct' && b.kind === 'struct') {
    return a.members.length === b.members.length && a.members.every((m, i) => sameStructure(m.type, b.members[i].type));
  }
  return a.shape === b.shape && (a.shape !== 0 || a.kind === b.kind);
}

function sameLength(a: ArrayType, b: ArrayType): boolean {
  return a.length === b.length && a.specLength === b.specLength;
}
