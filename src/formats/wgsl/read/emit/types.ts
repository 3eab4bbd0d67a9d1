/** The IR's types for WGSL's. A type in a buffer has offsets and strides; the same type elsewhere has none. */
import type { Value } from '../../../../ir/instr.ts';
import * as Ir from '../../../../ir/types.ts';
import { COMPARISON_SAMPLER } from '../check/type-names.ts';
import type { Expression } from '../syntax/tree.ts';
import type { AddressSpace, WgslType } from '../types.ts';

/** The specialisation that sizes an array, and its default. */
export type SpecializedLength = (length: Expression) => { value: Value; fallback: number };

export function isBuffer(space: AddressSpace): boolean {
  return space === 'uniform' || space === 'storage' || space === 'immediate';
}

function laidOutMember(name: string, type: Ir.Type, source: WgslType, offset: number): Ir.Member {
  let inner = source;
  while (inner.kind === 'array') inner = inner.element;
  return { ...Ir.member(name, type), offset, matrixStride: inner.kind === 'matrix' ? inner.stride : 0 };
}

export class TypeTable {
  /** By name, which tells all types apart but arrays sized by overrides. */
  private readonly plain = new Map<string, Ir.Type>();
  private readonly laidOut = new Map<string, Ir.Type>();
  private readonly blocks = new Map<WgslType, Ir.StructType>();

  constructor(private readonly specializedLength: SpecializedLength) {}

  of(type: WgslType, inBuffer = false): Ir.Type {
    if (type.numeric !== null) return type.numeric;
    if (type.overrideLength !== null) {
      const { value, fallback } = this.specializedLength(type.overrideLength);
      return Ir.arrayType(this.of(type.element), fallback, 0, value);
    }
    const known = inBuffer ? this.laidOut : this.plain;
    let result = known.get(type.name);
    if (result === undefined) {
      result = this.make(type, inBuffer);
      known.set(type.name, result);
    }
    return result;
  }

  /** The type of a buffer variable. What is not a struct becomes the only member of one. */
  block(variable: string, type: WgslType): Ir.StructType {
    if (type.kind !== 'struct') {
      return Ir.structType(`${variable}_block`, [laidOutMember(variable, this.of(type, true), type, 0)], true);
    }
    const block = this.blocks.get(type) ?? Ir.structType(type.name, this.membersOf(type, true), true);
    this.blocks.set(type, block);
    return block;
  }

  private make(type: WgslType, inBuffer: boolean): Ir.Type {
    switch (type.kind) {
      case 'atomic':
        return type.element.numeric!;
      case 'array':
        return Ir.arrayType(this.of(type.element, inBuffer), type.length, inBuffer ? type.stride : 0);
      case 'struct':
        return Ir.structType(type.name.replace(/^__/, ''), this.membersOf(type, inBuffer));
      case 'texture':
        return Ir.imageType(type.element.numeric!, type.image!);
      case 'sampler':
        return Ir.samplerType(type === COMPARISON_SAMPLER);
      default:
        return Ir.VOID;
    }
  }

  private membersOf({ members }: WgslType, inBuffer: boolean): Ir.Member[] {
    return members.map(({ name, type, number: offset }) =>
      inBuffer ? laidOutMember(name, this.of(type!, true), type!, offset) : Ir.member(name, this.of(type!)),
    );
  }
}
