/** Declarations that add to an earlier one: of built-ins, of arrays without a size, and `invariant name;`. */
import { childType, type Type } from '../../../../ir/types.ts';
import { builtinVariables, MAX_BUILTIN_LENGTH } from '../builtins/variables.ts';
import { Tok } from '../preprocess/tokens.ts';
import { type Definition, Is } from '../tree.ts';
import { equalTypes, isUnsized, typeName } from '../types.ts';
import { perVertexMembers, vertexArray } from './built-in-names.ts';
import { checkInvariant, modeOf, VARYING_QUALIFIERS, withDefaults } from './interface.ts';
import { checkLayout } from './layout-ids.ts';
import { failUndeclared, lookUp } from './names.ts';
import type { Parser } from './parser.ts';
import { allowOnly, type Qualifiers } from './qualifiers.ts';
import { resize } from './sizes.ts';
import { setStageLayout } from './stage-layout.ts';

/** The built-ins that every version lets a shader declare again. With separate shader objects, gl_PerVertex's too. */
const REDECLARABLE =
  /^gl_(FragCoord|FragDepth|C(lip|ull)Distance|TexCoord|(Front|Back)?(Secondary)?Color|SampleMask(In)?|TessLevel.*)$/;

/** `invariant a, b;` or `precise a;`. */
export function parseRequalification(p: Parser, qualifiers: Qualifiers): null {
  do {
    const { span } = p.token;
    const word = p.expectName();
    const variable =
      lookUp(p, word) ?? failUndeclared(p, word, span, qualifiers.is & ~(Is.Invariant | Is.Precise) ? 'type' : 'name');
    allowOnly(p, qualifiers, Is.Invariant | Is.Precise, 'a variable that is already declared');
    if (variable.kind !== 'variable' && variable.kind !== 'member') p.fail(span, `'${word.text}' is not a variable`);
    if (variable.isUsed) p.error(span, `'${word.text}' must be qualified before it is used`);
    if (p.fn !== null && (qualifiers.is & Is.Invariant || variable.depth !== p.depth)) {
      p.error(span, `'${word.text}' can be qualified only in the scope that declares it`);
    }
    if (qualifiers.is & Is.Invariant) checkInvariant(p, span, (variable.more?.block ?? variable).mode);
    variable.is |= qualifiers.is;
    if (variable.depth > 0) continue;
    variable.particulars.isRedeclared = true;
    variable.span = span;
  } while (p.accept(Tok.Comma));
  return null;
}

function sizesOrMatches(old: Type, type: Type): boolean {
  return equalTypes(old, type) || (isUnsized(old) && type.kind === 'array' && equalTypes(childType(old), type.element));
}

/** Says whether the declaration is one of something that exists, and if so obeys it. */
export function redeclare(p: Parser, declared: Definition, qualifiers: Qualifiers): boolean {
  const { type, span, name } = declared;
  const old = lookUp(p, declared.word!);
  if (old === null || old.kind !== 'variable') return false;
  if (old.depth > 0) {
    const addsSize = isUnsized(old.type) && sizesOrMatches(old.type, type) && old.depth === p.depth;
    if (!addsSize || p.dialect.es || (old.is ^ qualifiers.is) & (Is.Storage | Is.Const)) return false;
    if (!isUnsized(type)) resize(p, old, type, span);
    return true;
  }
  const isSeparate =
    p.dialect.since(410) ||
    [...p.dialect.extensions].some((extension) => extension.endsWith('separate_shader_objects'));
  const isPerVertexOutput = builtinVariables().get(name)?.[0].isPerVertex && old.mode === 'shader_out';
  if (p.fn !== null || !(REDECLARABLE.test(name) || (isPerVertexOutput && isSeparate))) return false;
  if (isPerVertexOutput && p.unit.perVertex.has('shader_out')) {
    p.fail(span, `'${name}' was already declared in gl_PerVertex`);
  }
  const isLegacyInput = name === 'gl_FragCoord' && (qualifiers.is & Is.Storage) === 0;
  const mode = modeOf(p, qualifiers.is, type);
  const isOutput = old.mode === 'shader_out';
  const hasItsMode = mode === (isOutput ? 'shader_out' : 'shader_in') || isLegacyInput;
  if (!hasItsMode || !sizesOrMatches(old.type, type)) {
    p.fail(span, `'${name}' is ${isOutput ? 'an output' : 'an input'} of type '${typeName(old.type)}'`);
  }
  allowOnly(p, qualifiers, Is.Storage | VARYING_QUALIFIERS, 'a built-in');
  checkLayout(p, qualifiers, name, mode === 'shader_out' ? 'out' : name);
  if (name === 'gl_FragCoord' || name === 'gl_FragDepth') redeclareFragmentLayout(p, old, qualifiers);
  adopt(p, old, declared, qualifiers.is);
  old.layout = mode === 'shader_out' ? withDefaults(p, Is.Out, qualifiers.layout) : qualifiers.layout;
  return true;
}

function redeclareFragmentLayout(p: Parser, old: Definition, { layout, span }: Qualifiers): void {
  const ids = (of: typeof layout): string => [...(of?.values() ?? [])].sort().join();
  if (old.name === 'gl_FragCoord' && layout === null) {
    checkLayout(p, { ids: [{ name: 'origin_upper_left', span }] }, old.name);
  }
  if (!old.particulars.isRedeclared && old.isUsed) p.error(span, `'${old.name}' must be declared before it is used`);
  if (old.particulars.isRedeclared && ids(old.layout) !== ids(layout)) {
    p.error(span, `'${old.name}' was declared with another layout`);
  }
  const depth = layout?.get('depth');
  if (depth !== undefined) setStageLayout(p, 'depth', depth, span);
}

function adopt(p: Parser, builtin: Definition, { type, span }: Definition, is: Is): void {
  builtin.span = span;
  if (isUnsized(builtin.type) && type.kind === 'array' && type.length > 0) {
    if (type.length > MAX_BUILTIN_LENGTH) p.error(span, `'${builtin.name}' has at most ${MAX_BUILTIN_LENGTH} elements`);
    resize(p, builtin, type, span);
  }
  builtin.is |= is & VARYING_QUALIFIERS;
  builtin.particulars.isRedeclared = true;
}

/** `out gl_PerVertex { ... };`, which keeps only the built-ins that it lists. */
export function redeclarePerVertex(p: Parser, block: Definition): null {
  const { span, mode, type } = block;
  const { stage } = p.dialect;
  const instance = mode === 'shader_in' ? 'gl_in' : stage === 'tess_control' ? 'gl_out' : '';
  if (stage === 'fragment' || (mode !== 'shader_in' && mode !== 'shader_out')) {
    p.fail(span, 'there is no such gl_PerVertex in this stage');
  }
  if (block.name !== instance || (type.kind === 'array' && type.element.kind === 'struct') !== (instance !== '')) {
    p.fail(span, `this gl_PerVertex must ${instance ? `be declared as '${instance}[]'` : 'have no instance name'}`);
  }
  const all = perVertexMembers(p);
  const words = instance ? [block.word!] : all.map(({ word }) => word!);
  const isTouched = words.some(
    ({ definition }) => definition !== null && (definition.isUsed || definition.more?.isRedeclared),
  );
  if (isTouched || p.unit.perVertex.has(mode)) {
    p.fail(span, 'gl_PerVertex must be declared once, and before any of it is used');
  }

  const kept = block.particulars.members.map((member) => {
    const builtin = all.find(({ word }) => word === member.word);
    if (builtin === undefined || !sizesOrMatches(builtin.type, member.type)) {
      p.fail(member.span, `gl_PerVertex has no member '${member.name}' of type '${typeName(member.type)}'`);
    }
    adopt(p, builtin, member, member.is | block.is);
    builtin.layout = new Map([...[...block.layout!].filter(([id]) => id !== 'xfb_offset'), ...(member.layout ?? [])]);
    return builtin;
  });
  p.unit.perVertex.set(mode, kept);
  const listed = kept.map(
    ({ name, type }) => `${mode.slice(7)} ${name}${type.kind === 'array' ? `[${type.length || ''}]` : ''}`,
  );
  p.module.origin.perVertex = [...new Set([...(p.module.origin.perVertex ?? []), ...listed])];
  if (type.kind === 'array') {
    block.word!.definition = vertexArray(p, block.word!, block.is & Is.InOut, kept, type.length);
    block.word!.definition.particulars.isRedeclared = true;
    return null;
  }
  for (const word of words) word.definition = kept.find((builtin) => builtin.word === word) ?? null;
  p.unit.globals.push(...kept);
  return null;
}
