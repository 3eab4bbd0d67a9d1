/** The rules for global variables: inputs, outputs, uniforms and the rest. */
import type { VariableMode } from '../../../../ir/attributes.ts';
import type { Span } from '../../../../ir/diagnostics.ts';
import { holdsHandle, leafCount, type Type, withoutArrays } from '../../../../ir/types.ts';
import { feature } from '../dialect.ts';
import { type Definition, Is, type LayoutIds } from '../tree.ts';
import { ATOMIC_UINT, aType, contains, isStorageImage } from '../types.ts';
import { allowsVarying } from '../varying-types.ts';
import { checkLayout } from './layout-ids.ts';
import type { Parser } from './parser.ts';
import { allowOnly, type Qualifiers, qualifierName } from './qualifiers.ts';
import { isPerVertex, sizePerVertex } from './sizes.ts';

const IN_AND_OUT = feature('130 300es ARB_explicit_attrib_location ARB_separate_shader_objects EXT_gpu_shader4');
const FORMATLESS_LOADS = feature('EXT_shader_image_load_formatted');

export const COMMON_QUALIFIERS = Is.Precision | Is.Precise | Is.Layout;
export const VARYING_QUALIFIERS = COMMON_QUALIFIERS | Is.Interpolation | Is.Auxiliary | Is.Invariant | Is.NonUniform;

/** What the storage qualifier of a variable that is in no block makes of it. */
export function modeOf(p: Parser, is: Is, type: Type): VariableMode {
  if (is & Is.Out || (is & Is.Varying && p.dialect.stage !== 'fragment')) return 'shader_out';
  if (is & (Is.In | Is.Attribute | Is.Varying)) return 'shader_in';
  if (is & Is.Uniform) return isStorageImage(withoutArrays(type)) ? 'image' : 'uniform';
  return is & Is.Shared ? 'shared' : 'shader_temp';
}

export function declareGlobal(p: Parser, variable: Definition, qualifiers: Qualifiers): void {
  const { is } = qualifiers;
  const { type, span } = variable;
  const mode = modeOf(p, is, type);
  variable.mode = mode;
  variable.layout = qualifiers.layout;
  if (mode === 'shader_in' || mode === 'shader_out') declareVarying(p, variable, qualifiers);
  else if (is & Is.Uniform) {
    allowOnly(p, qualifiers, Is.Uniform | COMMON_QUALIFIERS | (mode === 'image' ? Is.Memory : 0), 'this uniform');
    checkLayout(p, qualifiers, 'uniform');
    if (qualifiers.layout !== null || type.shape === 0) checkUniform(p, variable, qualifiers.layout ?? new Map());
  } else {
    if (is & Is.Buffer) p.fail(span, "only a block can be 'buffer'");
    if (is & Is.Shared && p.dialect.stage !== 'compute') p.error(span, 'only a compute shader has shared variables');
    const allowed = is & Is.Shared ? Is.Shared | Is.Coherent | Is.Volatile : Is.Const | Is.NonUniform;
    allowOnly(p, qualifiers, allowed | COMMON_QUALIFIERS, 'this variable');
    checkLayout(p, qualifiers, is & Is.Const ? 'const' : '');
  }
}

function declareVarying(p: Parser, variable: Definition, qualifiers: Qualifiers): void {
  const { stage, version } = p.dialect;
  const { is } = qualifiers;
  const { span, mode } = variable;
  const storage = is & Is.Storage;
  const isOfOtherStage = (is & Is.Attribute && stage !== 'vertex') || (is & Is.Varying && stage.startsWith('tess'));
  if (stage === 'compute' || storage === Is.InOut || isOfOtherStage) {
    p.fail(span, `a global of a ${stage} shader cannot be '${qualifierName(storage)}'`);
  }
  if (is & Is.InOut && !(is & Is.Varying)) p.require(IN_AND_OUT, span, `a global '${qualifierName(storage)}'`);
  if (is & Is.Varying && is & Is.Interpolation && version >= 130 && !p.dialect.extensions.has('EXT_gpu_shader4')) {
    p.error(span, `'${qualifierName(is & Is.Interpolation)}' goes with 'in' and 'out', not with 'varying'`);
  }
  if (is & Is.Attribute && is & Is.Layout) p.tolerate(span, "'layout' goes with 'in', not with 'attribute'");
  allowOnly(p, qualifiers, Is.Storage | VARYING_QUALIFIERS, 'an input or an output');
  checkLayout(p, qualifiers, mode === 'shader_in' ? 'in' : 'out');
  if (mode === 'shader_out') variable.layout = withDefaults(p, Is.Out, qualifiers.layout);
  if (variable.word === null) return;
  sizePerVertex(p, variable);
  const { type } = variable;
  checkVarying(p, variable, mode, is, isPerVertex(p.dialect, variable) && type.kind === 'array' ? type.element : type);
  for (const id of ['component', 'index']) {
    if (variable.layout?.has(id) && !variable.layout.has('location')) p.error(span, `'${id}' needs a 'location'`);
  }
  if (Number(variable.layout?.get('index')) > 1) p.error(span, "'index' is 0 or 1");
}

/** A declaration's layout, on top of the defaults of its storage qualifier. */
export function withDefaults(p: Parser, storage: Is, layout: LayoutIds | null): LayoutIds | null {
  const defaults = p.defaultLayouts.get(storage);
  return defaults === undefined ? layout : new Map([...defaults, ...(layout ?? [])]);
}

/** Checks an input, an output, or a member of a block of them. `type` is that of one vertex. */
export function checkVarying(p: Parser, { span, layout }: Definition, mode: VariableMode, is: Is, type: Type): void {
  const { dialect } = p;
  const { stage, es } = dialect;
  const isInput = mode === 'shader_in';
  const element = withoutArrays(type);
  if (!allowsVarying(dialect, isInput, type, (needs, what) => p.require(needs, span, what))) {
    p.error(span, `${isInput ? 'an input' : 'an output'} of a ${stage} shader cannot be ${aType(type)}`);
  }
  if (stage === (isInput ? 'vertex' : 'fragment')) {
    const misplaced = is & (Is.Interpolation | Is.Auxiliary);
    if (misplaced) p.error(span, `'${qualifierName(misplaced)}' is only for what passes between stages`);
  } else {
    const needsFlat =
      stage === 'fragment' || (stage === 'vertex' && (dialect.version === 300 || dialect.version === 130));
    const isDiscrete = (part: Type): boolean => part.kind === 'numeric' && (part.base !== 'float' || part.bits === 64);
    if (needsFlat && (es || isInput) && !(is & (Is.Flat | Is.PerVertex)) && contains(type, isDiscrete)) {
      p.error(span, `${aType(type)} cannot be interpolated: declare it 'flat'`);
    }
  }
  if (is & Is.Patch && stage !== (isInput ? 'tess_eval' : 'tess_control')) {
    p.error(span, "'patch' is for the outputs of tessellation control and the inputs of tessellation evaluation");
  }
  if (is & Is.Invariant) checkInvariant(p, span, mode);
  const component = layout?.get('component');
  if (component !== undefined) {
    const width = element.components * (element.bits === 64 ? 2 : 1);
    const fits = element.columns === 1 && Number(component) + width <= 4 && (element.bits !== 64 || component !== 1);
    if (!fits) p.error(span, `${aType(type)} cannot begin at component ${component}`);
  }
}

export function checkInvariant(p: Parser, span: Span, mode: VariableMode): void {
  const { stage, version, es } = p.dialect;
  const isInput = mode === 'shader_in' || mode === 'system_value';
  const isAllowed = isInput
    ? stage !== 'vertex' && !(es && version >= 300)
    : mode === 'shader_out' && (stage !== 'fragment' || version !== 120);
  if (!isAllowed) p.error(span, 'this variable cannot be invariant');
}

function checkUniform(p: Parser, variable: Definition, layout: LayoutIds): void {
  const { type, span, is } = variable;
  const element = withoutArrays(type);
  const isSubpass = element.kind === 'image' && element.image.dim === 'subpass';
  const refuse = (id: string, unless: boolean, what: string): void => {
    if (layout.has(id) && !unless) p.error(span, `${id === 'format' ? 'a format' : `'${id}'`} is only for ${what}`);
  };
  refuse('binding', holdsHandle(type), 'blocks and opaque types');
  refuse('offset', element === ATOMIC_UINT, 'atomic counters and the members of blocks');
  refuse('format', isStorageImage(element), 'images');
  refuse('input_attachment_index', isSubpass, 'subpass inputs');
  refuse('location', element !== ATOMIC_UINT, 'uniforms that are no atomic counters');
  if (isSubpass && !layout.has('input_attachment_index')) {
    p.error(span, "a subpass input needs an 'input_attachment_index'");
  }
  if (element === ATOMIC_UINT) placeCounter(p, variable, layout);
  else if (contains(type, (part) => part === ATOMIC_UINT)) p.error(span, 'an atomic counter cannot be in a struct');
  if (element.kind !== 'image' || element.image.usage !== 'storage' || isSubpass) return;

  const format = layout.get('format')?.toString();
  if (format === undefined) {
    if (p.dialect.es) p.error(span, 'an image needs a format, as in layout(rgba8)');
    else if (!(is & Is.WriteOnly)) {
      p.require(FORMATLESS_LOADS, span, 'an image that has no format and is not writeonly');
    }
    return;
  }
  const base = format.endsWith('ui') ? 'uint' : format.endsWith('i') ? 'int' : 'float';
  if (base !== element.element.base) p.error(span, `the format '${format}' does not fit ${aType(element)}`);
  if (p.dialect.es && !format.startsWith('r32') && !(is & (Is.ReadOnly | Is.WriteOnly))) {
    p.error(span, `in GLSL ES an image of format '${format}' must be readonly or writeonly`);
  }
}

/** A counter without an offset follows the one before it in the same binding. */
function placeCounter(p: Parser, variable: Definition, layout: LayoutIds): void {
  const binding = Number(layout.get('binding') ?? p.fail(variable.span, "an atomic counter needs a 'binding'"));
  const offset = Number(layout.get('offset') ?? p.counterOffsets.get(binding) ?? 0);
  if (offset % 4 !== 0) p.error(variable.span, 'the offset of an atomic counter must be a multiple of 4');
  p.counterOffsets.set(binding, offset + (variable.word === null ? 0 : 4 * leafCount(variable.type)));
  variable.layout = new Map([...layout, ['offset', offset]]);
}
