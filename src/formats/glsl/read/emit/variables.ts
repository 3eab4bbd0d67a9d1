/** Makes the module's variables from the globals of a shader. */

import type { Qualifiers } from '../../../../ir/attributes.ts';
import type { Deref } from '../../../../ir/instr.ts';
import { MAX_BLOCK_SIZE } from '../../../../ir/limits.ts';
import type { Variable } from '../../../../ir/module.ts';
import { imageType, leafCount, member, structType, type Type, U32, withoutArrays } from '../../../../ir/types.ts';
import { fold } from '../fold.ts';
import { constantsOf } from '../parse/constants.ts';
import { sized } from '../parse/sizes.ts';
import { Definition, flagsOf, Is, isEmptyInitializer, type Node, PRECISION_NAMES } from '../tree.ts';
import { ATOMIC_UINT, isUnsized, withElement } from '../types.ts';
import { type Emitter, isRelaxed } from './emitter.ts';

/** The layout ids that the IR keeps as qualifiers. */
const KEPT_IDS = new Map<string, keyof Qualifiers>([
  ['location', 'location'],
  ['component', 'component'],
  ['index', 'index'],
  ['set', 'set'],
  ['binding', 'binding'],
  ['input_attachment_index', 'inputAttachment'],
  ['xfb_offset', 'xfbOffset'],
  ['stream', 'stream'],
]);

/** `triangle_strip` as `TriangleStrip`, which is how SPIR-V spells most of GLSL's layout ids. */
export function pascalCase(id: unknown): string {
  return String(id).replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase());
}

function qualifiersOf({ unit }: Emitter, definition: Definition): Qualifiers {
  const { is, layout, precision, more, name } = definition;
  const qualifiers = flagsOf(is);
  if (precision && !more?.builtin && (unit.dialect.es || isRelaxed(precision))) {
    qualifiers.precision = PRECISION_NAMES[precision];
  }
  if (is & Is.Smooth && name.startsWith('gl_')) qualifiers.smooth = true;
  if (more?.builtin) qualifiers.builtin = more.builtin;
  else if (definition.depth === 0 && /^gl_(Secondary)?Frag(Color|Data)/.test(name)) {
    Object.assign(qualifiers, { location: 0, assigned: ['location'] }, name.includes('Secondary') && { index: 1 });
  }
  if (isUnsized(definition.type) && definition.mode === 'uniform') qualifiers.implicitSize = true;
  if (layout === null) return qualifiers;
  for (const [id, value] of layout) if (KEPT_IDS.has(id)) (qualifiers[KEPT_IDS.get(id)!] as unknown) = value;
  if (layout.has('origin_upper_left')) qualifiers.originUpperLeft = true;
  const isCaptured = (part: Definition): boolean => part.layout?.has('xfb_offset') === true;
  if (definition.kind === 'variable' && (isCaptured(definition) || more?.members.some(isCaptured))) {
    qualifiers.xfbBuffer = Number(layout.get('xfb_buffer') ?? 0);
    const key = `xfb_stride ${qualifiers.xfbBuffer}`;
    qualifiers.xfbStride = Number(unit.layout.get(key) ?? unit.feedbackEnds.get(key) ?? 0);
    if (more?.members.length) delete qualifiers.xfbOffset;
  }
  return qualifiers;
}

function typeOf(e: Emitter, definition: Definition): Type {
  const { more, layout } = definition;
  if (more?.storedType) return more.storedType;
  const type = sized(e.unit, definition.type);
  const element = withoutArrays(type);
  if (element.kind === 'image' && layout?.has('format')) {
    const format = pascalCase(layout.get('format')).replace('A2ui', 'a2ui');
    return withElement(type, imageType(element.element, { ...element.image, format }));
  }
  if (element.kind === 'struct' && element.block) {
    element.members.forEach((field, i) => {
      field.qualifiers = qualifiersOf(e, more!.members[i]);
    });
  }
  return type;
}

export function addGlobal(e: Emitter, definition: Definition): Variable {
  const { module } = e;
  const { name, mode, initializer, folded } = definition;
  const variable = module.addVariable(name, typeOf(e, definition), mode, qualifiersOf(e, definition));
  variable.deref.span = definition.span;
  definition.ir = variable.deref;
  if (mode === 'constant') variable.initializer = constantsOf(module, folded!);
  else if (initializer === null) variable.initializer = mode === 'shader_temp' && e.zeroes ? 'zero' : null;
  else if (isEmptyInitializer(initializer)) variable.initializer = 'zero';
  else if (initializer.isKnown) variable.initializer = constantsOf(module, fold(initializer));
  return variable;
}

/** Private globals, constants and built-ins become variables only when code that is reached names them. */
export function placeOfGlobal(e: Emitter, declared: Definition, at: Node): Deref {
  const definition = declared.more?.linkedTo ?? declared;
  const { more, type } = definition;
  if (more?.block) return e.plain(at).member(more.block.ir!, more.index);
  const element = withoutArrays(type);
  if (element.kind === 'struct' && element.name === 'gl_PerVertex') {
    throw e.module.error(`'${definition.name}' can be used only member by member`, at);
  }
  declared.ir = definition.ir ?? addGlobal(e, definition).deref;
  return declared.ir;
}

/** The counters of each binding are the members of a storage buffer. */
function addCounters(e: Emitter, counters: Definition[]): void {
  const idOf = (counter: Definition, id: string): number => Number(counter.layout!.get(id));
  for (const binding of new Set(counters.map((counter) => idOf(counter, 'binding')))) {
    const own = counters
      .filter((counter) => idOf(counter, 'binding') === binding)
      .sort((a, b) => idOf(a, 'offset') - idOf(b, 'offset'));
    const block = new Definition('variable', null, U32, own[0].span);
    let end = 0;
    const members = own.map((counter, index) => {
      const type = withElement(sized(e.unit, counter.type), U32, 4);
      const offset = idOf(counter, 'offset');
      if (offset < end) throw e.module.error(`'${counter.name}' overlaps another atomic counter`, counter);
      end = offset + 4 * leafCount(type);
      if (end > MAX_BLOCK_SIZE) throw e.module.error('these atomic counters take more than 2 GB', counter);
      Object.assign(counter.particulars, { block, index });
      return { ...member(counter.name, type), offset };
    });
    const type = structType(`gl_AtomicCounterBlock_${binding}`, members, true);
    block.ir = e.module.addVariable('', type, 'ssbo', { binding, standsFor: 'atomic_uint' }).deref;
  }
}

/** Declares all that the application can see, used or not. Built-in uniforms come first. */
export function addInterface(e: Emitter): void {
  const { globals } = e.unit;
  const counters: Definition[] = [];
  for (const builtin of globals) {
    if (builtin.depth === 0 && builtin.mode === 'uniform' && builtin.isUsed) addGlobal(e, builtin);
  }
  for (const global of globals) {
    const { mode, depth, is } = global;
    if (mode === 'shader_temp' || mode === 'shared' || global.ir !== null) continue;
    if (depth === 0 && !(global.layout?.has('xfb_offset') || (is & Is.Invariant && global.isWritten))) continue;
    if (withoutArrays(global.type) === ATOMIC_UINT) counters.push(global);
    else addGlobal(e, global);
  }
  if (counters.length > 0) addCounters(e, counters);
}
