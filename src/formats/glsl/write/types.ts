/** The names of types, and the definitions of the structs that the output uses. */
import type { Qualifiers } from '../../../ir/attributes.ts';
import type { Value } from '../../../ir/instr.ts';
import {
  arrayType,
  BOOL,
  F32,
  type ImageType,
  leafCount,
  type Member,
  member,
  type PointerType,
  type StructType,
  structType,
  type Type,
  vectorOf,
  withoutArrays,
} from '../../../ir/types.ts';
import { ARRAYS_OF_ARRAYS } from '../read/dialect.ts';
import { typeName as builtinTypeName, MAX_LEAVES, namedTypes } from '../read/types.ts';
import type { Padding } from './block-layout.ts';
import type { GlslNames } from './names.ts';
import type { Target } from './target.ts';

/** In a struct, where each word of it is a member. */
const MAX_PADDING = 16_384;

const DIMENSIONS = {
  '1d': '1D',
  '2d': '2D',
  '3d': '3D',
  cube: 'Cube',
  rect: '2DRect',
  buffer: 'Buffer',
  subpass: '',
  external: 'ExternalOES',
};

export function imageTypeName({ element, image }: ImageType, usage = image.usage, isShadow = image.depth): string {
  const prefix = element.base === 'int' ? 'i' : element.base === 'uint' ? 'u' : '';
  const kind =
    image.dim === 'subpass' ? 'subpassInput' : { combined: 'sampler', texture: 'texture', storage: 'image' }[usage];
  const shape = DIMENSIONS[image.dim] + (image.multisampled ? 'MS' : '') + (image.arrayed ? 'Array' : '');
  return prefix + kind + shape + (isShadow && usage === 'combined' ? 'Shadow' : '');
}

/** A buffer holds a bool as an integer, but the source declared a bool. */
export function declaredType({ type, qualifiers }: Pick<Member, 'type' | 'qualifiers'>): Type {
  if (!qualifiers.boolean) return type;
  if (type.kind !== 'array') return vectorOf(BOOL, type.components);
  return arrayType(declaredType({ type: type.element, qualifiers }), type.length, type.stride, type.specLength);
}

/** One struct of the output. Copies of a struct that differ only in layout share it. */
export interface Struct {
  readonly type: StructType;
  name: string;
  memberNames: string[];
}

export class Types {
  /** Each after those that it contains. */
  readonly structs: Struct[] = [];
  /** The block that each buffer reference is declared as, by what it points at. */
  readonly references = new Map<Type, Struct>();
  readonly padding: Padding = new Map();
  /** The default precision of each type that has had a `precision` statement, or needs none. */
  readonly defaults = new Map<string, Qualifiers['precision']>();
  private readonly byType = new Map<StructType, Struct>();
  private readonly byContent = new Map<string, Struct>();
  private readonly blocks = new Map<StructType, string[]>();
  private readonly builtinNames = new Map<Type, string>();

  /** @param lengthName The name of the specialisation that sizes an array. */
  constructor(
    private readonly target: Target,
    private readonly names: GlslNames,
    private readonly lengthName: (value: Value) => string,
  ) {}

  /** Names the structs in a type. Those of the interface must come first, and keep their names. */
  register(type: Type, isInterface: boolean): void {
    const inner = withoutArrays(type);
    if (inner.kind === 'pointer') this.registerReference(inner);
    if (inner.kind !== 'struct' || this.byType.has(inner)) return;
    if (
      inner.name.startsWith('gl_') &&
      !inner.block &&
      !this.target.vulkan &&
      this.target.module.origin.language === 'glsl'
    ) {
      this.byType.set(inner, { type: inner, name: inner.name, memberNames: inner.members.map(({ name }) => name) });
      return;
    }
    for (const { type: part } of inner.members) this.register(part, isInterface);
    const parts = inner.members.map(
      (part) => `${part.qualifiers.precision} ${this.contentKey(declaredType(part))} ${part.name}`,
    );
    const key = `${inner.name}{${parts}}${JSON.stringify([...(this.padding.get(inner) ?? [])])}`;
    let struct = this.byContent.get(key);
    if (struct === undefined) {
      const wanted = inner.name || 'Struct';
      const name =
        isInterface && !inner.block
          ? this.names.exact(wanted)
          : this.names.global(inner.block ? `${wanted}Data` : wanted);
      const memberNames =
        this.blocks.get(inner) ??
        this.names.members(
          inner.members.map((part) => part.name),
          isInterface,
        );
      struct = { type: inner, name, memberNames };
      this.byContent.set(key, struct);
      this.structs.push(struct);
    }
    this.byType.set(inner, struct);
  }

  /** Gives the members of an interface block their names. */
  registerBlock(block: StructType, memberNames: string[]): void {
    this.blocks.set(block, memberNames);
  }

  memberName(struct: StructType, index: number): string {
    return (this.blocks.get(struct) ?? this.byType.get(struct)!.memberNames)[index];
  }

  /** Whether one can be assigned to the other. */
  areSame(a: Type, b: Type): boolean {
    if (a.kind === 'array' && b.kind === 'array') {
      return a.specLength === b.specLength && this.areSame(a.element, b.element);
    }
    if (a.kind === 'struct' && b.kind === 'struct') {
      return this.byType.has(a) && this.byType.get(a) === this.byType.get(b);
    }
    return a.kind === 'numeric' ? a === b : a.kind !== 'pointer' || (b.kind === 'pointer' && a.pointee === b.pointee);
  }

  /** Without the sizes of an array. */
  baseName(type: Type, at?: { span: number }): string {
    const inner = withoutArrays(type);
    if (inner.kind === 'struct') return this.byType.get(inner)!.name;
    if (inner.kind === 'pointer') return this.registerReference(inner).name;
    let name = this.builtinNames.get(inner);
    if (name !== undefined) return name;
    const sampler = inner.kind === 'sampler' ? (inner.comparison ? 'samplerShadow' : 'sampler') : null;
    name = inner.kind === 'image' ? imageTypeName(inner) : (sampler ?? builtinTypeName(inner));
    const named = namedTypes().get(name);
    if (named === undefined) {
      throw this.target.refusal(
        inner.kind === 'numeric' ? `a vector of ${inner.components} components` : `the type '${name}'`,
        at,
      );
    }
    if (!named.isKeyword) this.target.requireVulkan(`the type '${name}'`, at);
    this.target.require(named.feature, `the type '${name}'`, at);
    this.builtinNames.set(inner, name);
    return name;
  }

  /** The `[4]` of an array. */
  sizes(type: Type): string {
    if (type.kind !== 'array') return '';
    if (leafCount(type) > MAX_LEAVES) throw this.target.refusal(`an array of more than ${MAX_LEAVES} values`);
    if (type.element.kind === 'array') this.target.require(ARRAYS_OF_ARRAYS, 'arrays of arrays');
    return `[${type.specLength === null ? type.length || '' : this.lengthName(type.specLength)}]${this.sizes(type.element)}`;
  }

  name(type: Type, at?: { span: number }): string {
    return type.kind === 'array' ? this.baseName(type, at) + this.sizes(type) : this.baseName(type, at);
  }

  /** `mediump `, where the type takes a precision and its default is another. */
  precision(type: Type, precision: Qualifiers['precision'] = 'highp'): string {
    const inner = withoutArrays(type);
    if (!this.target.hasPrecision) return '';
    if (inner.kind === 'numeric') {
      if (inner.bits !== 32) return '';
      return precision === this.defaults.get(inner.base === 'float' ? 'float' : 'int') ? '' : `${precision} `;
    }
    if (inner.kind !== 'image' && inner.kind !== 'sampler') return '';
    const name = this.baseName(inner);
    if (!this.defaults.has(name)) this.defaults.set(name, this.target.es ? precision : 'highp');
    return precision === this.defaults.get(name) ? '' : `${precision} `;
  }

  /** `mediump vec3`: what a declaration has before the name. */
  specifier(type: Type, precision?: Qualifiers['precision'], at?: { span: number }): string {
    return this.precision(type, precision) + this.baseName(type, at);
  }

  /** `mediump vec3 name[2]`. */
  declare(type: Type, name: string, precision?: Qualifiers['precision'], at?: { span: number }): string {
    return `${this.specifier(type, precision, at)} ${name}${this.sizes(type)}`;
  }

  /** The members that fill the gap before member `index`, or after the last. */
  fillers(struct: StructType, index: number): Member[] {
    const gap = this.padding.get(struct)?.get(index);
    if (gap !== undefined && !struct.block && gap.to - gap.from > MAX_PADDING) {
      throw this.target.refusal(`a gap of more than ${MAX_PADDING} bytes in the struct '${struct.name}'`);
    }
    const fillers: Member[] = [];
    for (let offset = gap?.from ?? 0; gap !== undefined && offset < gap.to; ) {
      // Vectors would raise the alignment of a struct, but a block has none.
      const rows = struct.block && offset % 16 === 0 ? Math.floor((gap.to - offset) / 16) : 0;
      fillers.push(member(`padding_${offset}`, rows > 0 ? arrayType(vectorOf(F32, 4), rows) : F32));
      offset += rows > 0 ? 16 * rows : 4;
    }
    return fillers;
  }

  private contentKey(type: Type): string {
    if (type.kind === 'array') return `${this.contentKey(type.element)}[${type.length} ${type.specLength?.id}]`;
    return this.baseName(type);
  }

  private registerReference({ pointee }: PointerType): Struct {
    let reference = this.references.get(pointee);
    if (reference !== undefined) return reference;
    this.target.require('EXT_buffer_reference', 'buffer references');
    const type =
      pointee.kind === 'struct' && pointee.block ? pointee : structType('Reference', [member('value', pointee)], true);
    const memberNames = this.names.members(
      type.members.map(({ name }) => name),
      false,
    );
    reference = { type, name: this.names.global(type.name || 'Reference'), memberNames };
    this.references.set(pointee, reference);
    this.registerBlock(type, memberNames);
    for (const part of type.members) this.register(part.type, false);
    return reference;
  }
}
