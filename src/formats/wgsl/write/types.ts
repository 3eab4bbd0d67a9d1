/** Spells types, and gathers the declarations of structs. */
import type { Value } from '../../../ir/instr.ts';
import { alignUp } from '../../../ir/layout.ts';
import type { Variable } from '../../../ir/module.ts';
import { WEBGPU_FORMATS } from '../../../ir/texel-formats.ts';
import type { ArrayType, ImageType, StructType, Type } from '../../../ir/types.ts';
import { DEFAULT_BLOCK } from '../../../passes/interface/gather-uniforms.ts';
import { alignmentOf, declaredSize } from '../../../passes/webgpu/memory-types.ts';
import { Names } from '../../source/rebuild/names.ts';
import { isKeyword } from './words.ts';

export interface Field {
  /** Its attributes, each with the space after it. */
  attributes: string;
  name: string;
  type: string;
}

export const fieldText = ({ attributes, name, type }: Field): string => `${attributes}${name}: ${type}`;

export interface StructDeclaration {
  name: string;
  fields: Field[];
}

export interface TypeContext {
  readonly names: Names;
  readonly minify: boolean;
  readonly extensions: Set<string>;
  value(value: Value): { text: string };
  refuse(lack: string): never;
}

const SCALAR_LETTERS = { float: 'f', int: 'i', uint: 'u', bool: 'b' } as const;

/** The `@size` that a member needs for the next to stand at its offset; 0 if it stands there anyway. */
function sizeOfMember({ members }: StructType, index: number): number {
  const { type, offset, qualifiers } = members[index];
  const next = members[index + 1];
  if (next === undefined) return qualifiers.size ?? 0;
  return alignUp(offset + declaredSize(type), alignmentOf(next.type)) === next.offset ? 0 : next.offset - offset;
}

export class Types {
  readonly structs: StructDeclaration[] = [];
  private readonly declarations = new Map<StructType, StructDeclaration>();
  /** The first struct that got each declaration, by its name. */
  private readonly namesakes = new Map<string, StructType[]>();
  private readonly numeric = new Map<Type, string>();

  constructor(private readonly context: TypeContext) {}

  /**
   * @param isLaidOut It lies in a buffer. Ask for those types first: a struct elsewhere then shares the declaration of
   * one with the same members, so that it can be assigned whole.
   */
  name(type: Type, isLaidOut = false, isAtomic = false): string {
    switch (type.kind) {
      case 'numeric':
        return isAtomic ? this.atomicName(type) : (this.numeric.get(type) ?? this.numericName(type));
      case 'array':
        if (type.specLength !== null) {
          this.context.refuse('arrays sized by overrides, but for shared ones: fix the size with --constant');
        }
        return this.arrayName(type, type.length === 0 ? '' : String(type.length), isLaidOut, isAtomic);
      case 'struct':
        return this.declaration(type, isLaidOut).name;
      case 'image':
        return this.textureName(type);
      case 'sampler':
        return type.comparison ? 'sampler_comparison' : 'sampler';
      default:
        return this.context.refuse('buffer references');
    }
  }

  ofVariable(variable: Variable): string {
    const { type, mode, qualifiers } = variable;
    if (type.kind === 'image' && type.image.usage === 'storage') return this.storageTextureName(type, variable);
    if (type.kind === 'array' && type.specLength !== null && mode === 'shared') {
      return this.arrayName(type, this.context.value(type.specLength).text, false, qualifiers.atomic === true);
    }
    if (!isBare(variable)) return this.name(type, mode === 'ubo' || mode === 'ssbo', qualifiers.atomic);
    const [content] = (type as StructType).members;
    return this.name(content.type, true, content.qualifiers.atomic);
  }

  memberName(struct: StructType, index: number): string {
    return this.declaration(struct, false).fields[index].name;
  }

  /** Makes the names of a struct's fields legal. They may be those of built-in functions. */
  nameFields(fields: Field[], areKept: boolean): void {
    const scope = new Names(isKeyword, this.context.minify && !areKept);
    for (const [i, field] of fields.entries()) field.name = scope.local(field.name || `member${i}`);
  }

  private numericName(type: Type): string {
    const { base, bits, components, columns } = type;
    const isHalf = base === 'float' && bits === 16;
    if (bits !== (base === 'bool' ? 1 : 32) && !isHalf) {
      this.context.refuse(`${bits}-bit ${base === 'float' ? 'floats' : base === 'bool' ? 'booleans' : 'integers'}`);
    }
    if (components > 4) this.context.refuse(`vectors of ${components} components`);
    if (isHalf) this.context.extensions.add('f16');
    const letter = isHalf ? 'h' : SCALAR_LETTERS[base];
    let name = base === 'bool' ? 'bool' : `${SCALAR_LETTERS[base]}${bits}`;
    if (columns > 1) name = `mat${columns}x${components}${letter}`;
    else if (components > 1) name = `vec${components}${base === 'bool' ? '<bool>' : letter}`;
    this.numeric.set(type, name);
    return name;
  }

  private atomicName(type: Type): string {
    if (type.base === 'float') this.context.refuse('atomic operations on floats');
    return `atomic<${this.name(type)}>`;
  }

  private arrayName({ element }: ArrayType, length: string, isLaidOut: boolean, isAtomic: boolean): string {
    const count = /[>&|]/.test(length) ? `(${length})` : length;
    return `array<${this.name(element, isLaidOut, isAtomic)}${count && `, ${count}`}>`;
  }

  private dimensionOf({ image: { dim, arrayed, multisampled, usage } }: ImageType): string {
    const canBeArrayed = (dim === '2d' && !multisampled) || (dim === 'cube' && usage !== 'storage');
    if (dim === 'buffer' || dim === 'subpass') {
      this.context.refuse(dim === 'buffer' ? 'texel buffers' : 'subpass inputs');
    }
    if (usage === 'storage' && (dim === 'cube' || multisampled)) {
      this.context.refuse('cube or multisampled storage images');
    }
    if (arrayed && !canBeArrayed) this.context.refuse(`arrays of ${multisampled ? 'multisampled' : dim} images`);
    return arrayed ? `${dim}_array` : multisampled ? `multisampled_${dim}` : dim;
  }

  private textureName(type: ImageType): string {
    const dimension = this.dimensionOf(type);
    if (dimension === 'external') return 'texture_external';
    if (type.element.bits !== 32) this.context.refuse(`textures of ${type.element.bits}-bit texels`);
    return type.image.depth ? `texture_depth_${dimension}` : `texture_${dimension}<${this.name(type.element)}>`;
  }

  private storageTextureName(type: ImageType, { name, qualifiers }: Variable): string {
    const dimension = this.dimensionOf(type);
    const format = WEBGPU_FORMATS.get(type.image.format ?? '');
    if (format === undefined) {
      this.context.refuse(`storage images without a format of its own, such as rgba8: give '${name}' one`);
    }
    const access = qualifiers.readonly ? 'read' : qualifiers.writeonly ? 'write' : 'read_write';
    return `texture_storage_${dimension}<${format}, ${access}>`;
  }

  private declaration(struct: StructType, isLaidOut: boolean): StructDeclaration {
    let declaration = this.declarations.get(struct);
    if (declaration !== undefined) return declaration;
    const { members, name } = struct;
    if (members.length === 0) this.context.refuse(`empty structs, as '${name}' is`);
    const fields = members.map(({ name, type, qualifiers }, i): Field => {
      const text = this.name(type, isLaidOut, qualifiers.atomic);
      const size = isLaidOut ? sizeOfMember(struct, i) : 0;
      if (size >= 2 ** 31) this.context.refuse(`gap that makes a member ${size} bytes long`);
      return { attributes: size ? `@size(${size}) ` : '', name, type: text };
    });
    const isAlike = (other: StructType): boolean =>
      other.members.length === members.length &&
      this.declarations
        .get(other)!
        .fields.every(
          ({ attributes, type }, i) =>
            type === fields[i].type &&
            other.members[i].name === members[i].name &&
            (!isLaidOut || attributes === fields[i].attributes),
        );
    const namesakes = this.namesakes.get(name) ?? [];
    declaration = this.declarations.get(namesakes.find(isAlike)!);
    if (declaration === undefined) {
      this.nameFields(fields, isLaidOut);
      declaration = { name: this.context.names.global(name === DEFAULT_BLOCK ? 'Uniforms' : name || 'Data'), fields };
      this.structs.push(declaration);
      this.namesakes.set(name, [...namesakes, struct]);
    }
    this.declarations.set(struct, declaration);
    return declaration;
  }
}

/** Whether a buffer is declared as its block's only member, as the WGSL that it came from had it. */
export function isBare({ type, qualifiers }: Variable): boolean {
  return qualifiers.wrapped === true && type.kind === 'struct' && type.members.length === 1;
}
