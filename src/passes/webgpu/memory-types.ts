/** Finds a type that WGSL can declare for a buffer or for shared memory, with every byte where the source had it. */
import type { VariableMode } from '../../ir/attributes.ts';
import { alignUp, componentSize, Layout } from '../../ir/layout.ts';
import {
  arrayType,
  childType,
  type Member,
  member,
  numericType,
  type StructType,
  scalarOf,
  structType,
  type Type,
  U32,
  withoutArrays,
} from '../../ir/types.ts';

/**
 * The parts of a type that atomic operations reach: by the index of a member, or at 0 for all elements or components.
 * A scalar is atomic if it has an entry at all.
 */
export type AtomicParts = Map<number, AtomicParts>;

/** What arrays and structs are aligned to in a uniform buffer. */
const UNIFORM_ALIGNMENT = 16;

/** WGSL's own alignments, which asking for leaves nothing behind in the layout. */
const NATURAL = new Layout('std430');

export const alignmentOf = (type: Type): number => NATURAL.alignmentOf(type);

/** The size that WGSL gives a type whose members stand at their offsets. A run-time array counts as empty. */
export function declaredSize(type: Type): number {
  if (type.kind === 'array') return type.length * type.stride;
  if (type.kind !== 'struct') {
    return type.columns > 1 ? type.columns * alignmentOf(type) : type.components * componentSize(type);
  }
  const last = type.members[type.members.length - 1];
  return alignUp(last.offset + (last.qualifiers.size ?? declaredSize(last.type)), alignmentOf(type));
}

/** Whether a member or a variable of this type holds nothing but atomic scalars. */
export function isAllAtomic(type: Type, atomics: AtomicParts | undefined): boolean {
  return atomics !== undefined && withoutArrays(type).kind === 'numeric';
}

function placed(name: string, type: Type, offset: number, atomic = false): Member {
  const inner = withoutArrays(type);
  const matrixStride = offset >= 0 && inner.columns > 1 ? alignmentOf(inner) : 0;
  return { ...member(name, type, atomic ? { atomic } : {}), offset, matrixStride };
}

function paddedName({ kind, components }: Type): string {
  return `Padded${kind === 'array' ? 'Array' : components === 1 ? 'Scalar' : 'Vector'}`;
}

export class Restater {
  /** Turns false where no type of WGSL has the layout. */
  fits = true;
  private readonly isLaidOut: boolean;
  private readonly isUniform: boolean;

  constructor(mode: VariableMode) {
    this.isLaidOut = mode !== 'shared';
    this.isUniform = mode === 'ubo';
  }

  /**
   * The type itself, if WGSL can declare it as it is.
   * @param holder The member that has this type, or an array of it.
   */
  restate(type: Type, atomics?: AtomicParts, holder?: Member): Type {
    if (type.kind === 'struct') return this.struct(type, atomics);
    if (type.kind === 'array') {
      const element = this.spaced(this.restate(type.element, atomics?.get(0), holder), type.stride, atomics);
      return element === type.element ? type : arrayType(element, type.length, type.stride, type.specLength);
    }
    if (type.columns > 1) return this.isLaidOut ? this.matrix(type, holder!) : type;
    if (atomics === undefined || type.components === 1) return type;
    return arrayType(scalarOf(type), type.components, this.isLaidOut ? componentSize(type) : 0);
  }

  /** A row-major matrix is declared as its transpose, and one with gaps between its vectors as an array of them. */
  private matrix(type: Type, { rowMajor, matrixStride }: Member): Type {
    const stored = rowMajor ? numericType('float', type.bits, type.columns, type.components) : type;
    if (matrixStride === alignmentOf(stored) && !rowMajor) return type;
    const vector = childType(stored);
    if (matrixStride !== alignmentOf(stored)) {
      return arrayType(this.spaced(vector, matrixStride), stored.columns, matrixStride);
    }
    return stored;
  }

  /** An element for an array of this stride: the given one, or a struct whose last member takes up the rest. */
  private spaced(element: Type, stride: number, atomics?: AtomicParts): Type {
    if (!this.isLaidOut) return element;
    const alignment = alignmentOf(element);
    const natural = alignUp(declaredSize(element), alignment);
    if (stride < natural || stride % (this.isUniform ? UNIFORM_ALIGNMENT : alignment) !== 0) this.fits = false;
    if (stride === natural) return element;
    const isStruct = element.kind === 'struct';
    const members = isStruct ? element.members : [placed('value', element, 0, isAllAtomic(element, atomics))];
    const last = members[members.length - 1];
    const widened = { ...last, qualifiers: { ...last.qualifiers, size: stride - last.offset } };
    return structType(isStruct ? element.name : paddedName(element), members.with(-1, widened));
  }

  private struct(type: StructType, atomics?: AtomicParts): StructType {
    const members = type.members.map((old, i) => {
      const restated = this.restate(old.type, atomics?.get(i), old);
      const atomic = isAllAtomic(restated, atomics?.get(i));
      if (restated === old.type && !old.rowMajor && atomic === (old.qualifiers.atomic ?? false)) return old;
      const fresh = placed(old.name, restated, old.offset, atomic);
      return { ...fresh, qualifiers: { ...old.qualifiers, ...fresh.qualifiers } };
    });
    if (this.isLaidOut && members[0].offset > 0) members.unshift(placed('padding', U32, 0));
    if (this.isLaidOut && !this.areInPlace(members)) this.fits = false;
    const isSame = members.every((kept, i) => kept === type.members[i]);
    return isSame ? type : structType(type.name, members, type.block);
  }

  private areInPlace(members: Member[]): boolean {
    let end = 0;
    return members.every(({ type, offset }) => {
      const step = this.isUniform && type.kind !== 'numeric' ? UNIFORM_ALIGNMENT : 1;
      const isInPlace = offset >= end && offset % Math.max(step, alignmentOf(type)) === 0;
      end = offset + alignUp(declaredSize(type), step);
      return isInPlace;
    });
  }
}

/** A block that is nothing but 32-bit words: four to an element in a uniform buffer, where no less is allowed. */
export function wordBlock(name: string, bytes: number, mode: VariableMode, atomic: boolean): StructType {
  const words = numericType('uint', 32, mode === 'ubo' ? 4 : 1);
  const stride = 4 * words.components;
  return structType(name, [placed('words', arrayType(words, Math.ceil(bytes / stride), stride), 0, atomic)], true);
}
