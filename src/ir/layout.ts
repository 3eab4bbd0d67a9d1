/** Where the parts of a type lie in a buffer. All sizes, alignments and offsets are in bytes. */
import { arrayType, type Member, numericType, type StructType, structType, type Type, withoutArrays } from './types.ts';

/** `std430` is also the rule of WGSL's storage buffers; `scalar` aligns each value only as its components. */
export type LayoutRule = 'std140' | 'std430' | 'scalar';

/** The least alignment of arrays, matrix columns and structs under std140. */
const VEC4_BYTES = 16;

export function alignUp(offset: number, alignment: number): number {
  return Math.ceil(offset / alignment) * alignment;
}

/** A bool is stored in 32 bits. */
export function componentSize(type: Type): number {
  return type.bits === 1 ? 4 : type.bits / 8;
}

/** Lays types out by one rule. It remembers structs, so that each has one laid-out copy however often it is used. */
export class Layout {
  private readonly columnMajorCopies = new Map<StructType, StructType>();
  private readonly rowMajorCopies = new Map<StructType, StructType>();

  constructor(readonly rule: LayoutRule) {}

  alignmentOf(type: Type, rowMajor = false): number {
    if (type.kind === 'array') return this.widened(this.alignmentOf(type.element, rowMajor));
    if (type.kind === 'struct') {
      let alignment = 1;
      for (const member of type.members) {
        alignment = Math.max(alignment, this.alignmentOf(member.type, rowMajor || member.rowMajor));
      }
      return this.widened(alignment);
    }
    if (type.columns <= 1) return this.vectorAlignment(type, type.components);
    return this.widened(this.vectorAlignment(type, rowMajor ? type.columns : type.components));
  }

  /**
   * With the padding that ends an array, a matrix or a struct; under `scalar` the next member may lie in that padding,
   * as glslang has it. A run-time array counts as empty.
   */
  sizeOf(type: Type, rowMajor = false): number {
    if (type.kind === 'array')
      return this.sizeOfArray(type.length, this.sizeOf(type.element, rowMajor), this.alignmentOf(type, rowMajor));
    if (type.kind === 'struct') {
      const last = this.layOutStruct(type, rowMajor).members.at(-1);
      const end = last === undefined ? 0 : last.offset + this.sizeOf(last.type, last.rowMajor);
      return this.withTailPadding(end, this.alignmentOf(type, rowMajor));
    }
    if (type.columns <= 1) return type.components * componentSize(type);
    return this.matrixStrideOf(type, rowMajor) * (rowMajor ? type.components : type.columns);
  }

  /** The size of `length` elements of `size` bytes. */
  sizeOfArray(length: number, size: number, alignment: number): number {
    return length && this.withTailPadding((length - 1) * alignUp(size, alignment) + size, alignment);
  }

  /** The size of an array or a struct whose last part ends at `end`. */
  withTailPadding(end: number, alignment: number): number {
    return this.rule === 'scalar' ? end : alignUp(end, alignment);
  }

  /** The stride of an array of `element`. */
  strideOf(element: Type, rowMajor = false): number {
    return alignUp(this.sizeOf(element, rowMajor), this.widened(this.alignmentOf(element, rowMajor)));
  }

  /** For a matrix or an array of them; else 0. */
  matrixStrideOf(type: Type, rowMajor = false): number {
    const matrix = withoutArrays(type);
    if (matrix.columns <= 1) return 0;
    const size = (rowMajor ? matrix.columns : matrix.components) * componentSize(matrix);
    return alignUp(size, this.alignmentOf(matrix, rowMajor));
  }

  /** A copy with offsets and strides, in which bools have become 32-bit integers. `rowMajor` is inherited. */
  layOut(type: Type, rowMajor = false): Type {
    if (type.kind === 'struct') return this.layOutStruct(type, rowMajor);
    if (type.kind === 'array') {
      const stride = this.strideOf(type.element, rowMajor);
      return arrayType(this.layOut(type.element, rowMajor), type.length, stride, type.specLength);
    }
    return type.bits === 1 ? numericType('uint', 32, type.components) : type;
  }

  /** A laid-out copy of a member, at the first offset from `start` on that is aligned for it. */
  layOutMember(member: Member, start: number, rowMajor = member.rowMajor): Member {
    const { name, type } = member;
    const matrixStride = this.matrixStrideOf(type, rowMajor);
    return {
      name,
      type: this.layOut(type, rowMajor),
      offset: alignUp(start, this.alignmentOf(type, rowMajor)),
      matrixStride,
      rowMajor: rowMajor && matrixStride !== 0,
      qualifiers: Object.assign({}, member.qualifiers, withoutArrays(type).bits === 1 ? { boolean: true } : null),
    };
  }

  private layOutStruct(type: StructType, rowMajor: boolean): StructType {
    const copies = rowMajor ? this.rowMajorCopies : this.columnMajorCopies;
    let copy = copies.get(type);
    if (copy !== undefined) return copy;
    let end = 0;
    const members = type.members.map((member) => {
      const placed = this.layOutMember(member, end, rowMajor || member.rowMajor);
      end = placed.offset + this.sizeOf(member.type, rowMajor || member.rowMajor);
      return placed;
    });
    copy = structType(type.name, members, type.block);
    copies.set(type, copy).set(copy, copy);
    return copy;
  }

  private vectorAlignment(type: Type, components: number): number {
    return componentSize(type) * (this.rule === 'scalar' ? 1 : components === 3 ? 4 : components);
  }

  private widened(alignment: number): number {
    return this.rule === 'std140' ? Math.max(alignment, VEC4_BYTES) : alignment;
  }
}

/** A copy of `type` with the offsets and strides of `rule`. */
export function layOut<T extends Type>(type: T, rule: LayoutRule): T {
  return new Layout(rule).layOut(type) as T;
}

/**
 * The size of a type that already has offsets and strides: a struct ends with its last member, an array or a matrix
 * with its last stride, and a run-time array counts as empty.
 * @param member The member that holds it, which tells how a matrix lies.
 */
export function explicitSize(type: Type, member?: Pick<Member, 'matrixStride' | 'rowMajor'>): number {
  if (type.kind === 'array') return type.length * type.stride;
  if (type.kind === 'struct') {
    return type.members.reduce((end, inner) => Math.max(end, inner.offset + explicitSize(inner.type, inner)), 0);
  }
  if (type.columns <= 1 || member === undefined) return type.components * type.columns * componentSize(type);
  return member.matrixStride * (member.rowMajor ? type.components : type.columns);
}
