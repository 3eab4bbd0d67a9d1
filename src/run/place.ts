/** Where the parts of a variable lie, in bytes, whichever way its memory is laid out. */

import { isPerVertex, slotCount } from '../analysis/io-slots.ts';
import type { Qualifiers, Stage } from '../ir/attributes.ts';
import { componentSize, explicitSize } from '../ir/layout.ts';
import type { Variable } from '../ir/module.ts';
import { childCount, childType, isAggregate, type StructType, type Type, withoutArrays } from '../ir/types.ts';
import { firstRow, ROW_COUNT } from './slots.ts';

/**
 * - `explicit`: by the offsets and strides of the type.
 * - `packed`: scalar after scalar.
 * - `slots`: as slots.ts says, four bytes a row. `vertices` is an array of such, and `compact` a built-in.
 */
type Arrangement = 'explicit' | 'packed' | 'slots' | 'vertices' | 'compact';

const BUFFER_MODES = ['ubo', 'ssbo', 'push_const'];
const SLOT_BYTES = 16;
/** In stages that see several vertices, each has all the rows. */
export const VERTEX_BYTES = 4 * ROW_COUNT;

export class Place {
  /** Bytes from one column of a matrix to the next, and from one component to the next. 0 if they are adjacent. */
  private columnStride = 0;
  private componentStride = 0;
  /** How many textures, samplers or blocks of the variable come before it. */
  element = 0;

  constructor(
    readonly type: Type,
    readonly arrangement: Arrangement,
    readonly offset = 0,
    /** Those of the variable, overridden by those of the members on the way. */
    readonly qualifiers: Qualifiers = {},
  ) {}

  /** The whole of a variable. */
  static of(variable: Variable, stage: Stage): Place {
    const { type, mode, qualifiers } = variable;
    if (mode === 'shader_in' || mode === 'shader_out' || mode === 'system_value') {
      const arrangement = isPerVertex(variable, stage) ? 'vertices' : slotArrangement(qualifiers);
      return new Place(type, arrangement, 4 * (firstRow(qualifiers) ?? 0), qualifiers);
    }
    const isExplicit = BUFFER_MODES.includes(mode) || (mode === 'shared' && type.kind === 'struct' && type.block);
    return new Place(type, isExplicit ? 'explicit' : 'packed', 0, qualifiers);
  }

  /** The bytes that it takes in a buffer or in packed memory. A run-time array counts as empty. */
  get size(): number {
    return this.arrangement === 'explicit' ? explicitSize(this.type) : packedSize(this.type);
  }

  /** A member, an element, a column or a component. */
  child(index: number): Place {
    const { type } = this;
    const child = type.kind === 'struct' ? this.member(type, index) : this.item(index);
    child.element = this.element + elementsBefore(type, index);
    return child;
  }

  /** The offset of a value's component, counted column after column. */
  scalarOffset(index: number): number {
    const { components } = this.type;
    return this.offset + Math.floor(index / components) * this.columnBytes + (index % components) * this.componentBytes;
  }

  /** Visits each scalar, vector, matrix and handle, with its path as GLSL writes it. */
  forEachLeaf(path: string, visit: (leaf: Place, path: string) => void, runTimeLength = 0): void {
    const { type } = this;
    if (!isAggregate(type)) visit(this, path);
    else {
      const count = childCount(type) || (type.kind === 'array' ? runTimeLength : 0);
      for (let i = 0; i < count; i++) {
        const step = type.kind === 'array' ? `[${i}]` : `${path && '.'}${type.members[i].name}`;
        this.child(i).forEachLeaf(path + step, visit, runTimeLength);
      }
    }
  }

  private get componentBytes(): number {
    const inRows = this.arrangement === 'slots' || this.arrangement === 'compact';
    return this.componentStride || Math.max(componentSize(this.type), inRows ? 4 : 0);
  }

  private get columnBytes(): number {
    if (this.arrangement === 'slots') return (slotCount(this.type) / this.type.columns) * SLOT_BYTES;
    return this.columnStride || this.type.components * this.componentBytes;
  }

  private item(index: number): Place {
    const { type, arrangement, qualifiers } = this;
    const stride =
      type.kind === 'array' ? this.elementBytes(type) : type.columns > 1 ? this.columnBytes : this.componentBytes;
    const inner = arrangement === 'vertices' ? slotArrangement(qualifiers) : arrangement;
    const item = new Place(childType(type), inner, this.offset + index * stride, qualifiers);
    item.columnStride = this.columnStride;
    item.componentStride = this.componentStride;
    return item;
  }

  private elementBytes({ element, stride }: Type & { kind: 'array' }): number {
    switch (this.arrangement) {
      case 'explicit':
        // Each block of an array of them is a buffer of its own, and has no stride.
        return stride;
      case 'vertices':
        return VERTEX_BYTES;
      case 'slots':
        return slotCount(element) * SLOT_BYTES;
      default:
        return packedSize(element);
    }
  }

  private member(struct: StructType, index: number): Place {
    const { type, offset, matrixStride, rowMajor, qualifiers: own } = struct.members[index];
    if (this.arrangement === 'explicit') {
      const member = new Place(type, 'explicit', this.offset + offset, own);
      member.columnStride = rowMajor ? componentSize(withoutArrays(type)) : matrixStride;
      member.componentStride = rowMajor ? matrixStride : 0;
      return member;
    }
    if (this.arrangement === 'packed') {
      const before = struct.members.slice(0, index).reduce((size, member) => size + packedSize(member.type), 0);
      return new Place(type, 'packed', this.offset + before, own);
    }
    const vertexStart = this.offset - (this.offset % VERTEX_BYTES);
    let start = this.offset;
    for (let i = 0; i <= index; i++) {
      const row = firstRow(struct.members[i].qualifiers);
      if (row !== undefined) start = vertexStart + 4 * row;
      else if (i > 0) start += slotCount(struct.members[i - 1].type) * SLOT_BYTES - (start % SLOT_BYTES);
    }
    return new Place(type, slotArrangement(own), start, { ...this.qualifiers, ...own });
  }
}

function slotArrangement({ builtin }: Qualifiers): Arrangement {
  return builtin === undefined ? 'slots' : 'compact';
}

function packedSize(type: Type): number {
  if (type.kind === 'array') return type.length * packedSize(type.element);
  if (type.kind === 'struct') return type.members.reduce((size, member) => size + packedSize(member.type), 0);
  return type.components * type.columns * componentSize(type);
}

/** How many textures, samplers and blocks a variable of this type holds. */
export function elementCount(type: Type): number {
  if (type.kind === 'array') return type.length * elementCount(type.element);
  if (type.kind === 'struct') return type.block ? 1 : elementsBefore(type, type.members.length);
  return type.kind === 'image' || type.kind === 'sampler' ? 1 : 0;
}

function elementsBefore(type: Type, index: number): number {
  if (type.kind === 'array') return index * elementCount(type.element);
  if (type.kind !== 'struct' || type.block) return 0;
  return type.members.slice(0, index).reduce((count, member) => count + elementCount(member.type), 0);
}
