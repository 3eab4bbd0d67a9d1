/** Keeps the structs and arrays of SPIR-V and NIR text within the limits, as they are read. */
import { MAX_TYPE_DEPTH, MAX_TYPE_MEMBERS } from './limits.ts';
import type { ArrayType, StructType, Type } from './types.ts';

/** More would not fit in the 4 GiB that offsets can address. */
const MAX_TYPE_VALUES = 2 ** 32;

interface Size {
  readonly depth: number;
  readonly members: number;
  /** Scalars, vectors and matrices. */
  readonly values: number;
}

const LEAF: Size = { depth: 0, members: 0, values: 1 };

export class TypeSizes {
  private readonly sizes = new Map<Type, Size>();

  of(type: Type): Size {
    return this.sizes.get(type) ?? LEAF;
  }

  /** Notes a type whose parts are all noted, and returns the limit that it passes, if any. */
  add(type: ArrayType | StructType): string | null {
    const size = type.kind === 'array' ? this.ofArray(type) : this.ofStruct(type);
    this.sizes.set(type, size);
    if (size.depth > MAX_TYPE_DEPTH) return `types nest more than ${MAX_TYPE_DEPTH} deep`;
    if (size.members > MAX_TYPE_MEMBERS) return `this struct has over ${MAX_TYPE_MEMBERS} members in all`;
    return size.values > MAX_TYPE_VALUES ? `this type holds more than ${MAX_TYPE_VALUES} values` : null;
  }

  private ofArray({ element, length }: ArrayType): Size {
    const { depth, members, values } = this.of(element);
    return { depth: depth + 1, members, values: values * Math.max(length, 1) };
  }

  private ofStruct(struct: StructType): Size {
    const size = { depth: 1, members: struct.members.length, values: 0 };
    for (const member of struct.members) {
      const { depth, members, values } = this.of(member.type);
      size.depth = Math.max(size.depth, depth + 1);
      size.members += members;
      size.values += values;
    }
    return size;
  }
}
