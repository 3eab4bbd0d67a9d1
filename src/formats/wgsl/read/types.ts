/** WGSL's types, with their memory layout and the automatic conversions between them. */
import { alignUp } from '../../../ir/layout.ts';
import { type BaseType, type ImageInfo, type NumericType, numericType } from '../../../ir/types.ts';
import { Declaration, type Expression } from './syntax/tree.ts';

export type AddressSpace = 'function' | 'private' | 'workgroup' | 'uniform' | 'storage' | 'immediate' | 'handle';
export type AccessMode = 'read' | 'write' | 'read_write';

type TypeKind =
  'void' | 'scalar' | 'vector' | 'matrix' | 'atomic' | 'array' | 'struct' | 'pointer' | 'texture' | 'sampler';

/** Sets of scalar types. */
export const enum Domain {
  None = 0,
  AbstractInt = 1,
  I32 = 2,
  U32 = 4,
  AbstractFloat = 8,
  F32 = 16,
  F16 = 32,
  Bool = 64,
  Abstract = AbstractInt | AbstractFloat,
  ConcreteInteger = I32 | U32,
  Integer = AbstractInt | ConcreteInteger,
  Float = AbstractFloat | F32 | F16,
  Signed = AbstractInt | I32 | Float,
  Number = Integer | Float,
  Any = Number | Bool,
}

/** What holds of a type if it holds of any part of it, as a mask. */
export const enum Holds {
  None = 0,
  Bool = 1,
  Atomic = 2,
  RuntimeArray = 4,
  OverrideArray = 8,
  Abstract = 16,
  /** A pointer, a texture or a sampler; also the lack of a type. */
  Opaque = 32,
  Array = 64,
  NotConstructible = Atomic | RuntimeArray | OverrideArray | Opaque,
}

/** Scalars, vectors and matrices are interned. Compare the others with `sameType`. */
export class WgslType {
  /** The scalar at the bottom of a numeric type or of arrays of one, and its domain. */
  scalar: WgslType = this;
  domain = Domain.None;
  bits = 0;
  /** The width of a vector, or the rows of a matrix; 1 for a scalar and 0 for what is not numeric. */
  width = 0;
  columns = 0;
  /** The IR's type for a numeric one. Abstract numbers have 64 bits. */
  numeric: NumericType | null = null;
  /** What indexing gives, what a pointer or an atomic holds, or the channel type of a texture. */
  element: WgslType = null!;
  /** How many elements indexing chooses among; 0 if that is not known before the pipeline is made. */
  length = 0;
  overrideLength: Expression | null = null;
  members: readonly Declaration[] = [];
  space: AddressSpace = 'handle';
  access: AccessMode = 'read';
  image: ImageInfo | null = null;
  holds = Holds.None;
  size = 0;
  align = 1;
  /** How deep arrays and structs nest in it. */
  depth = 0;
  /** Its members, with those of the structs in it. */
  memberCount = 0;
  /** The scalars, vectors and matrices in it. */
  valueCount = 1;
  /** The most elements that an array in it has. */
  longestArray = 0;
  private memberIndices: Map<string, number> | null = null;

  constructor(
    readonly kind: TypeKind,
    readonly name: string,
  ) {}

  get isAggregate(): boolean {
    return this.kind === 'array' || this.kind === 'struct';
  }

  get isConstructible(): boolean {
    return (this.holds & Holds.NotConstructible) === 0;
  }

  get isAbstract(): boolean {
    return (this.holds & Holds.Abstract) !== 0;
  }

  /** Bytes between the elements of an array or the columns of a matrix. */
  get stride(): number {
    return alignUp(this.element.size, this.element.align);
  }

  /** -1 if there is no member of that name. */
  memberIndex(name: string): number {
    if (this.kind !== 'struct') return -1;
    this.memberIndices ??= new Map(this.members.map((member, i) => [member.name, i]));
    return this.memberIndices.get(name) ?? -1;
  }

  /** Whether it is a scalar or a vector whose components are in `domain`. */
  isOf(domain: Domain): boolean {
    return this.columns === 1 && (this.domain & domain) !== 0;
  }
}

/** For each scalar's domain, the types built on it, at `columns × 5 + width`. */
const NUMERIC_TYPES: WgslType[][] = new Array(Domain.Bool + 1).fill([]);

function defineScalar(name: string, domain: Domain, base: BaseType, bits: number): WgslType {
  const family = new Array<WgslType>(25).fill(null!);
  NUMERIC_TYPES[domain] = family;
  for (let columns = 1; columns <= (base === 'float' ? 4 : 1); columns++) {
    for (let width = columns === 1 ? 1 : 2; width <= 4; width++) {
      const type =
        columns > 1
          ? new WgslType('matrix', `mat${columns}x${width}<${name}>`)
          : width > 1
            ? new WgslType('vector', `vec${width}<${name}>`)
            : new WgslType('scalar', name);
      family[columns * 5 + width] = type;
      const bytes = base === 'bool' ? 4 : bits / 8;
      type.scalar = family[6];
      type.domain = domain;
      type.bits = bits;
      type.width = width;
      type.columns = columns;
      type.numeric = numericType(base, bits, width, columns);
      type.element = columns > 1 ? family[5 + width] : family[6];
      type.length = columns > 1 ? columns : width;
      type.holds = domain & Domain.Abstract ? Holds.Abstract : base === 'bool' ? Holds.Bool : Holds.None;
      type.align = bytes * (width === 3 ? 4 : width);
      type.size = columns > 1 ? columns * type.align : width * bytes;
    }
  }
  return family[6];
}

export const ABSTRACT_INT = defineScalar('abstract-int', Domain.AbstractInt, 'int', 64);
export const I32 = defineScalar('i32', Domain.I32, 'int', 32);
export const U32 = defineScalar('u32', Domain.U32, 'uint', 32);
export const ABSTRACT_FLOAT = defineScalar('abstract-float', Domain.AbstractFloat, 'float', 64);
export const F32 = defineScalar('f32', Domain.F32, 'float', 32);
export const F16 = defineScalar('f16', Domain.F16, 'float', 16);
export const BOOL = defineScalar('bool', Domain.Bool, 'bool', 1);

/** In the order in which an abstract number prefers them. */
const SCALARS = [ABSTRACT_INT, I32, U32, ABSTRACT_FLOAT, F32, F16, BOOL];

export function opaqueType(kind: TypeKind, name: string): WgslType {
  const type = new WgslType(kind, name);
  type.holds = Holds.Opaque;
  return type;
}

export const VOID = opaqueType('void', 'nothing');

/** The scalar, vector or matrix with the components of `like`. */
export function shaped(like: WgslType, width: number, columns = 1): WgslType {
  return NUMERIC_TYPES[like.domain][columns * 5 + width];
}

export function arrayOf(element: WgslType, length: number, overrideLength: Expression | null = null): WgslType {
  const count = overrideLength !== null ? `, ${overrideLength.word?.text ?? '…'}` : length > 0 ? `, ${length}` : '';
  const type = new WgslType('array', `array<${element.name}${count}>`);
  type.element = element;
  type.scalar = element.scalar;
  type.length = length;
  type.overrideLength = overrideLength;
  const sizing = overrideLength !== null ? Holds.OverrideArray : length === 0 ? Holds.RuntimeArray : Holds.None;
  type.holds = element.holds | Holds.Array | sizing;
  type.align = element.align;
  type.size = Math.max(length, 1) * type.stride;
  type.depth = element.depth + 1;
  type.memberCount = element.memberCount;
  type.valueCount = length * element.valueCount;
  type.longestArray = Math.max(length, element.longestArray);
  return type;
}

export function atomicOf(element: WgslType): WgslType {
  const type = new WgslType('atomic', `atomic<${element.name}>`);
  type.element = element;
  type.holds = Holds.Atomic;
  type.size = type.align = 4;
  return type;
}

export function pointerTo(element: WgslType, space: AddressSpace, access: AccessMode): WgslType {
  const type = opaqueType('pointer', `ptr<${space}, ${element.name}, ${access}>`);
  type.element = element;
  type.space = space;
  type.access = access;
  return type;
}

export type ResultKind = 'frexp' | 'modf' | 'atomic_compare_exchange';

/** The struct that a built-in function returns for an argument of type `value`. No program can spell its name. */
export function resultStruct(kind: ResultKind, value: WgslType): WgslType {
  const exponent = shaped(value.isAbstract ? ABSTRACT_INT : I32, value.width);
  const members = {
    frexp: { fract: value, exp: exponent },
    modf: { fract: value, whole: value },
    atomic_compare_exchange: { old_value: value, exchanged: BOOL },
  }[kind];
  const type = new WgslType(
    'struct',
    `__${kind}_result_${value.width > 1 ? `vec${value.width}_` : ''}${value.scalar.name}`,
  );
  type.members = Object.entries(members).map(([name, memberType]) =>
    Object.assign(new Declaration('member', name, 0), { type: memberType }),
  );
  type.element = value;
  type.scalar = value.scalar;
  type.holds = value.holds;
  type.size = type.align = 2 * value.align;
  return type;
}

function sameType(a: WgslType, b: WgslType): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.numeric !== null || a.name !== b.name) return false;
  if (a.kind !== 'array' && a.kind !== 'pointer') return true;
  // Override-sized arrays are alike only if one override's name is the size of both.
  const sameSize = a.overrideLength === null || a.overrideLength.declaration?.kind === 'override';
  return sameSize && sameType(a.element, b.element);
}

/** `type` with another scalar at its bottom. */
export function withScalar(type: WgslType, scalar: WgslType): WgslType {
  if (type.scalar === scalar) return type;
  if (type.numeric !== null) return shaped(scalar, type.width, type.columns);
  const element = withScalar(type.element, scalar);
  if (type.kind === 'array') return arrayOf(element, type.length);
  return resultStruct(type.members[1].name === 'exp' ? 'frexp' : 'modf', element);
}

/** The scalar types that `scalar` converts to by itself. */
function reach(scalar: WgslType): Domain {
  return scalar === ABSTRACT_INT ? Domain.Number : scalar === ABSTRACT_FLOAT ? Domain.Float : scalar.domain;
}

/** The best scalar type of `domain` that both convert to, if there is one. */
export function commonScalar(a: WgslType, b: WgslType, domain: Domain): WgslType | null {
  const choices = reach(a) & reach(b) & domain;
  return choices === 0 ? null : SCALARS[31 - Math.clz32(choices & -choices)];
}

export function converts(from: WgslType, to: WgslType): boolean {
  if (!from.isAbstract) return sameType(from, to);
  return (reach(from.scalar) & to.scalar.domain) !== 0 && sameType(withScalar(from, to.scalar), to);
}

/** The type that a value takes where nothing asks for another. */
export function concrete(type: WgslType): WgslType {
  return type.isAbstract ? withScalar(type, type.scalar === ABSTRACT_INT ? I32 : F32) : type;
}

/** The type of a member, or of any element. */
export function partType(type: WgslType, index: number): WgslType {
  return type.kind === 'struct' ? type.members[index].type! : type.element;
}
