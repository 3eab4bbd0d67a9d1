/** What stands before the type in the declaration of a variable: its layout, its storage and the rest. */
import { isPerVertex } from '../../../analysis/io-slots.ts';
import { operationsOn } from '../../../analysis/resource-use.ts';
import type { Qualifiers, VariableMode } from '../../../ir/attributes.ts';
import type { Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { arrayType, leafCount, type Member, type StructType, type Type, withoutArrays } from '../../../ir/types.ts';
import { ENHANCED_LAYOUTS, GPU_SHADER_5 } from '../read/dialect.ts';
import { contains } from '../read/types.ts';
import { allowsVarying } from '../read/varying-types.ts';
import type { Target } from './target.ts';

/** A layout qualifier, with its value if it takes one. */
export type LayoutPart = [name: string, value?: number];

const MEMORY_QUALIFIERS = ['coherent', 'volatile', 'restrict', 'readonly', 'writeonly'] as const;
const ES_FORMATS = /^(rgba(32|16)(f|u?i)|rgba8(_snorm|u?i)?|r32(f|u?i))$/;

export const isBuffer = ({ mode }: Variable): boolean => mode === 'ubo' || mode === 'ssbo' || mode === 'push_const';
export const isVarying = ({ mode }: Variable): boolean => mode === 'shader_in' || mode === 'shader_out';

export function blockOf(variable: Variable): StructType | null {
  const inner = withoutArrays(variable.type);
  return inner.kind === 'struct' && (isBuffer(variable) || (inner.block && isVarying(variable))) ? inner : null;
}

export function layoutText(target: Target, parts: readonly LayoutPart[]): string {
  if (parts.length === 0) return '';
  for (const [name, value] of parts)
    if (Number(value) >= 2 ** 31) throw target.refusal(`the layout '${name} = ${value}'`);
  const texts = parts.map(([name, value]) => (value === undefined ? name : `${name} = ${value}`));
  return `layout(${texts.join(', ')}) `;
}

/** `rgba8_snorm` for SPIR-V's `Rgba8Snorm`. */
function formatName(format: string): string {
  return format
    .toLowerCase()
    .replace('snorm', '_snorm')
    .replace('r11fg11fb10f', 'r11f_g11f_b10f')
    .replace('10a2', '10_a2');
}

export class Qualifying {
  /** For each kind of resource, the set that has taken each binding. OpenGL has no sets. */
  private readonly bindings = new Map<VariableMode, Map<number, number>>();

  constructor(private readonly target: Target) {}

  /** The name by which the next stage, or the program, finds a variable. */
  linkName(variable: Variable): string {
    const { name, mode, qualifiers } = variable;
    const { language } = this.target.module.origin;
    if (name.startsWith('gl_')) return name[3].toLowerCase() + name.slice(4);
    // Stages that were matched by location must now be matched by name.
    const needsCommonName =
      this.joinsStages(variable) && !this.hasLocations(variable) && (language === 'wgsl' || name === '');
    if (needsCommonName) {
      return `varying${qualifiers.location ?? 0}${qualifiers.component ? `_${qualifiers.component}` : ''}`;
    }
    if (name !== '') return name;
    return mode.startsWith('shader_')
      ? `${mode.slice(7)}put${qualifiers.location ?? 0}`
      : `resource${qualifiers.binding ?? 0}`;
  }

  /** An array over the vertices of a patch takes its size from the pipeline. */
  declaredType(variable: Variable): Type {
    const { type } = variable;
    return type.kind === 'array' && isPerVertex(variable, this.target.stage) ? arrayType(type.element, 0) : type;
  }

  head(variable: Variable, layout: LayoutPart[]): string {
    const { mode, qualifiers, type } = variable;
    const own = type.kind === 'array' && isPerVertex(variable, this.target.stage) ? type.element : type;
    if (blockOf(variable) === null) {
      if (isVarying(variable)) this.requireType(variable, own);
    } else if (this.target.es && own.kind === 'array' && own.element.kind === 'array') {
      throw this.target.refusal('an array of arrays of blocks', variable.deref);
    }
    const parts = [...layout, ...(isVarying(variable) ? this.varyingLayout(variable) : this.resourceLayout(variable))];
    const before = isVarying(variable)
      ? this.interpolation(variable, variable)
      : this.memory(mode === 'image' ? this.imageAccess(variable) : qualifiers);
    const precise = qualifiers.precise && this.target.has(GPU_SHADER_5) ? 'precise ' : '';
    return layoutText(this.target, parts) + precise + before + this.storage(variable);
  }

  varyingMemberHead(variable: Variable, member: Member): string {
    const { location, component, xfbOffset, stream } = member.qualifiers;
    const parts: LayoutPart[] = [];
    if (
      location !== undefined &&
      this.writes(variable, 'location') &&
      this.target.has('440 310es ARB_enhanced_layouts')
    ) {
      parts.push(['location', location]);
    }
    this.requireType(variable, member.type);
    if (component && parts.length > 0) parts.push(this.component(variable, component));
    parts.push(...this.capture({ xfbOffset, stream }));
    return layoutText(this.target, parts) + this.interpolation(variable, member);
  }

  storage({ mode }: Variable): string {
    const { isLegacy, stage } = this.target;
    // `layout` does not go with `attribute`.
    if (mode === 'shader_in' && stage === 'vertex' && this.target.has('ARB_explicit_attrib_location')) return 'in ';
    if (mode === 'shader_in') return !isLegacy ? 'in ' : stage === 'vertex' ? 'attribute ' : 'varying ';
    if (mode === 'shader_out') return isLegacy ? 'varying ' : 'out ';
    if (mode === 'shader_temp') return '';
    return mode === 'constant' ? 'const ' : mode === 'shared' ? 'shared ' : mode === 'ssbo' ? 'buffer ' : 'uniform ';
  }

  memory(qualifiers: Qualifiers): string {
    let text = '';
    for (const name of MEMORY_QUALIFIERS) if (qualifiers[name]) text += `${name} `;
    return text;
  }

  /** Transform feedback and streams. */
  capture({ xfbBuffer, xfbStride, xfbOffset, stream }: Qualifiers): LayoutPart[] {
    const all: LayoutPart[] = [
      ['xfb_buffer', xfbBuffer],
      ['xfb_stride', xfbStride],
      ['xfb_offset', xfbOffset],
    ];
    const parts = all.filter(([, value]) => value !== undefined);
    if (parts.length > 0) this.target.require(ENHANCED_LAYOUTS, 'transform feedback in the shader');
    if (!stream) return parts;
    this.target.require('400 ARB_gpu_shader5', 'vertex streams');
    return [...parts, ['stream', stream]];
  }

  private joinsStages({ mode }: Variable): boolean {
    const { stage } = this.target;
    return mode === 'shader_in' ? stage !== 'vertex' : mode === 'shader_out' && stage !== 'fragment';
  }

  private hasLocations(variable: Variable): boolean {
    if (variable.mode === 'uniform') return this.target.has('430 310es ARB_explicit_uniform_location');
    if (!this.joinsStages(variable)) return this.target.has('330 300es ARB_explicit_attrib_location');
    return this.target.has('410 310es ARB_separate_shader_objects EXT_separate_shader_objects');
  }

  /** What the source left to the driver is left to it again. */
  private writes({ qualifiers }: Variable, field: 'location' | 'binding'): boolean {
    return this.target.vulkan || !qualifiers.assigned?.includes(field);
  }

  /** @param type That of one vertex, or of a member of a block. */
  private requireType({ name, mode, deref }: Variable, type: Type): void {
    const { target } = this;
    const isInput = mode === 'shader_in';
    if (allowsVarying(target.language, isInput, type, (needs, what) => target.require(needs, what, deref))) return;
    throw target.refusal(`the type of '${name}' as ${isInput ? 'an input' : 'an output'}`, deref);
  }

  private component({ deref }: Variable, component: number): LayoutPart {
    this.target.require(ENHANCED_LAYOUTS, "the qualifier 'component'", deref);
    return ['component', component];
  }

  private varyingLayout(variable: Variable): LayoutPart[] {
    const { target } = this;
    const { location, component, index } = variable.qualifiers;
    const parts: LayoutPart[] = [];
    const isColour = variable.mode === 'shader_out' && target.stage === 'fragment';
    const isOtherColour = (other: Variable): boolean =>
      other !== variable && other.mode === 'shader_out' && !other.qualifiers.builtin;
    const isNeeded =
      this.writes(variable, 'location') || (isColour && target.es && target.module.entry.interface.some(isOtherColour));
    if (location !== undefined && isNeeded && this.hasLocations(variable)) parts.push(['location', location]);
    if (component && parts.length > 0) parts.push(this.component(variable, component));
    if (index) {
      target.require('330 EXT_blend_func_extended', 'a second source for blending', variable.deref);
      if (parts.length === 0) parts.push(['location', 0]);
      parts.push(['index', index]);
    }
    return [...parts, ...this.capture(variable.qualifiers)];
  }

  interpolation(variable: Variable, { type, qualifiers }: Pick<Member, 'type' | 'qualifiers'>): string {
    const { target } = this;
    // Older versions link two stages only if both sides say it.
    const saysInvariant = variable.mode === 'shader_out' || !target.since(420, 300);
    let text = qualifiers.invariant && saysInvariant ? 'invariant ' : '';
    if (!this.joinsStages(variable)) return text;
    const add = (wanted: boolean | undefined, word: string, needs: string): void => {
      if (!wanted) return;
      target.require(needs, `the qualifier '${word}'`, variable.deref);
      text += `${word} `;
    };
    const inner = withoutArrays(type);
    const isBlock = inner.kind === 'struct' && inner.block;
    const isWhole =
      !isBlock && contains(type, (part) => part.kind === 'numeric' && (part.base !== 'float' || part.bits === 64));
    const mustBeFlat =
      isWhole && (target.stage === 'fragment' || (target.stage === 'vertex' && target.es && target.version === 300));
    // glslang takes these only on the members of a block, so they inherit them.
    const { flat, noPerspective, centroid, sample }: Qualifiers = isBlock
      ? {}
      : { ...variable.qualifiers, ...qualifiers };
    add(flat || mustBeFlat, 'flat', '130 300es EXT_gpu_shader4');
    add(qualifiers.smooth && !target.vulkan, 'smooth', '130 300es');
    add(noPerspective, 'noperspective', '130 EXT_gpu_shader4 NV_shader_noperspective_interpolation');
    add(centroid, 'centroid', '120 300es');
    add(sample, 'sample', '400 320es ARB_gpu_shader5 OES_shader_multisample_interpolation');
    add(qualifiers.patch, 'patch', '150 310es');
    add(qualifiers.perVertex, 'pervertexEXT', 'EXT_fragment_shader_barycentric');
    return text;
  }

  private resourceLayout(variable: Variable): LayoutPart[] {
    const { target } = this;
    const { mode, qualifiers, type, deref } = variable;
    if (mode === 'push_const') return target.vulkan ? [['push_constant']] : [];
    const parts: LayoutPart[] = [];
    const inner = withoutArrays(type);
    if (qualifiers.inputAttachment !== undefined) parts.push(['input_attachment_index', qualifiers.inputAttachment]);
    if (type.kind === 'array' && type.length === 0) {
      target.require('EXT_nonuniform_qualifier', 'an array of resources with no size', deref);
    }
    if (
      qualifiers.binding !== undefined &&
      this.writes(variable, 'binding') &&
      (mode === 'ssbo' || target.has('420 310es ARB_shading_language_420pack'))
    ) {
      if (target.vulkan) parts.push(['set', qualifiers.set ?? 0]);
      parts.push(['binding', target.vulkan ? qualifiers.binding : this.openglBinding(variable)]);
    }
    const hasLocation = qualifiers.location !== undefined && mode === 'uniform' && !target.vulkan;
    if (hasLocation && this.writes(variable, 'location') && this.hasLocations(variable)) {
      parts.push(['location', qualifiers.location]);
    }
    if (inner.kind !== 'image' || inner.image.usage !== 'storage' || inner.image.dim === 'subpass') return parts;
    const { format } = inner.image;
    if (format !== undefined) {
      const name = formatName(format);
      if (name === 'bgra8') throw target.refusal("the texel format 'bgra8'", deref);
      if (!ES_FORMATS.test(name)) {
        target.require('420 ARB_shader_image_load_store NV_image_formats', `the texel format '${name}'`, deref);
      }
      parts.push([name]);
    } else if (target.es || !this.imageAccess(variable).writeonly) {
      if (target.es) throw target.refusal('an image with no texel format', deref);
      target.require('EXT_shader_image_load_formatted', 'reading an image with no texel format', deref);
    }
    return parts;
  }

  /** A binding stays unless one in another set has taken its number; the reflection reports the one that is written. */
  private openglBinding(variable: Variable): number {
    const { mode, type, qualifiers } = variable;
    const { set = 0 } = qualifiers;
    const count = type.kind === 'array' ? leafCount(type) / leafCount(withoutArrays(type)) || 1 : 1;
    const sets = this.bindings.get(mode) ?? new Map<number, number>();
    this.bindings.set(mode, sets);
    let binding = qualifiers.binding!;
    const someSlot = (test: (slot: number) => boolean): boolean => {
      for (let i = 0; i < count; i++) if (test(binding + i)) return true;
      return false;
    };
    const isWanted = (slot: number): boolean =>
      this.target.module.variables.some((other) => other.mode === mode && other.qualifiers.binding === slot);
    if (someSlot((slot) => (sets.get(slot) ?? set) !== set)) {
      binding = 0;
      while (someSlot((slot) => sets.has(slot) || isWanted(slot))) binding++;
    }
    for (let i = 0; i < count; i++) sets.set(binding + i, set);
    variable.qualifiers = { ...qualifiers, set: qualifiers.set === undefined ? undefined : 0, binding };
    return binding;
  }

  /** GLSL ES wants most images to be only read or only written, and an image with no format to be only written. */
  private imageAccess({ deref, qualifiers, type }: Variable): Qualifiers {
    const inner = withoutArrays(type);
    const format = inner.kind === 'image' ? inner.image.format : undefined;
    if (inner.kind !== 'image' || inner.image.dim === 'subpass') return {};
    if (
      qualifiers.readonly ||
      qualifiers.writeonly ||
      (format !== undefined && (!this.target.es || format.startsWith('R32')))
    ) {
      return qualifiers;
    }
    const operations = operationsOn(deref);
    const reads = operations.some(({ op }) => op === Op.image_load || op === Op.image_atomic);
    if (!reads) return { ...qualifiers, writeonly: true };
    if (!this.target.es) return qualifiers;
    if (operations.some(({ op }) => op === Op.image_store)) {
      throw this.target.refusal(`an image of format ${format} that is both read and written`, deref);
    }
    return { ...qualifiers, readonly: true };
  }
}
