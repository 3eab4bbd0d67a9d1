/** Types what names and selects: variables, members, swizzles, indices and lengths. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { appendChannel, broadcast, componentsOf, compose, maskOf, widthOf } from '../../../../ir/swizzle.ts';
import { type ArrayType, childCount, childType, I32, vectorOf, withoutArrays } from '../../../../ir/types.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { MAX_BUILTIN_LENGTH } from '../builtins/variables.ts';
import { ARRAY_VALUES, feature, GPU_SHADER_5, NONUNIFORM, PACK_420 } from '../dialect.ts';
import { foldInteger } from '../fold.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import {
  type Definition,
  Fact,
  gathering,
  Kind,
  literal,
  type Node,
  operation,
  Precision,
  preferringInteger,
  reference,
  rootOf,
} from '../tree.ts';
import { ATOMIC_UINT, aType, isInteger, isOpaque, isScalar, isStorageImage, isUnsized, typeName } from '../types.ts';
import { failUndeclared, lookUp, membersOf } from './names.ts';
import { binaryOperation } from './operators.ts';
import type { Parser } from './parser.ts';
import { checkLength, isPerVertex, RUN_TIME } from './sizes.ts';

const SWIZZLE_SETS = ['xyzw', 'rgba', 'stpq'];
const VECTOR_LENGTH = feature('420 310es ARB_shading_language_420pack');

export function named(p: Parser, word: Word, span: Span): Node {
  const definition = word.definition ?? lookUp(p, word) ?? failUndeclared(p, word, span, 'name');
  if (definition.kind === 'variable') return reference(definition, span);
  if (definition.shadowed?.kind === 'variable' && p.dialect.version === 110 && definition.kind === 'function') {
    return reference(definition.shadowed, span);
  }
  if (definition.kind !== 'member') p.fail(span, `'${word.text}' is a ${definition.kind}, not a value`);
  const { block, index } = definition.particulars;
  return memberOf(reference(block!, span), definition, index, span);
}

function memberOf(whole: Node, member: Definition, index: number, span: Span): Node {
  const node = operation(Kind.Member, member.type, span, index, whole);
  node.data = member;
  node.precision = member.precision;
  return node;
}

/** `base.word`. */
export function selected(p: Parser, base: Node, word: Word, span: Span): Node {
  const { type } = base;
  if (type.kind === 'numeric' && type.columns === 1) return swizzled(p, base, word, span);
  if (type.kind === 'pointer') {
    const block = operation(Kind.Dereference, p.referents.get(type)!, span, 0, base);
    block.facts |= Fact.Varies;
    return selected(p, block, word, span);
  }
  const members = membersOf(p, type);
  let index = members.length - 1;
  while (index >= 0 && members[index].word !== word) index--;
  if (index < 0) {
    const names = members.map(({ name }) => name);
    p.fail(span, `'${typeName(type)}' has no member '${word.text}'${didYouMean(word.text, names)}`);
  }
  const member = members[index];
  if (member.kind === 'member') return memberOf(base, member, index, span);
  if (base.kind !== Kind.Index) p.fail(span, 'a member of gl_PerVertex can only be reached by indexing its array');
  const element = operation(Kind.Index, childType(member.type), span, 0, reference(member, span), base.b);
  element.precision = member.precision;
  return element;
}

function swizzled(p: Parser, base: Node, word: Word, span: Span): Node {
  const { text } = word;
  const { type } = base;
  if (word.swizzle === 0) {
    const letters = SWIZZLE_SETS.find((set) => set.includes(text[0])) ?? '';
    let swizzle = 0;
    for (let i = 0; i < text.length; i++) {
      const component = letters.indexOf(text[i]);
      if (component < 0 || i > 3) {
        p.fail(span, `'${text}' is no swizzle: use up to four letters of xyzw, of rgba or of stpq`);
      }
      swizzle = appendChannel(swizzle, component);
    }
    word.swizzle = swizzle;
  }
  if (type.components === 1) p.require(PACK_420, span, 'a swizzle of a scalar');
  if (maskOf(word.swizzle) >> type.components !== 0) p.fail(span, `'${text}' reaches past the end of ${aType(type)}`);
  return swizzleOf(base, word.swizzle, span);
}

export function swizzleOf(base: Node, swizzle: number, span: Span): Node {
  const type = vectorOf(base.type, widthOf(swizzle));
  if (base.kind !== Kind.Swizzle || repeats(base.detail)) return operation(Kind.Swizzle, type, span, swizzle, base);
  return operation(Kind.Swizzle, type, span, compose(base.detail, swizzle), base.a);
}

export function repeats(swizzle: number): boolean {
  const mask = maskOf(swizzle);
  return (mask & 1) + ((mask >> 1) & 1) + ((mask >> 2) & 1) + (mask >> 3) !== widthOf(swizzle);
}

/** `base[index]`. */
export function indexed(p: Parser, base: Node, given: Node, span: Span): Node {
  const { type } = base;
  const index = preferringInteger(given);
  if (type.kind === 'pointer') return binaryOperation(p, Tok.Plus, span, base, index);
  if (type.kind !== 'array' && type.components <= 1) p.fail(span, `${aType(type)} cannot be indexed`);
  if (!isScalar(index.type) || !isInteger(index.type)) {
    p.fail(index.span, `an index must be an integer, not '${typeName(index.type)}'`);
  }
  if (index.isKnown) {
    const value = foldInteger(index);
    const isBuiltin = rootOf(base).definition?.depth === 0 && !isRootPerVertex(p, base);
    const count = childCount(type) || (isBuiltin ? MAX_BUILTIN_LENGTH : Infinity);
    const isSpecialized = type.kind === 'array' && type.specLength !== null;
    if (value < 0 || (value >= count && !isSpecialized)) {
      p.fail(index.span, `the index ${value} is out of range for '${typeName(type)}'`);
    }
    if (type.columns === 1) return swizzleOf(base, broadcast(value), span);
    if (isUnsized(type)) {
      p.unit.highestIndices.set(type, Math.max(value, p.unit.highestIndices.get(type) ?? 0));
      const root = rootOf(base);
      // In memory the array need not end at the highest index.
      const isSizedByIndex =
        root.kind === Kind.Variable && root.type.kind !== 'pointer' && root.definition.mode !== 'ssbo';
      if (isSizedByIndex) checkLength(p, childType(type), value + 1, index.span);
    }
  } else if (type.kind === 'array') checkVariableIndex(p, base, type, index);
  else if (base.kind === Kind.Swizzle && base.a.type.components > 1 && !repeats(base.detail)) {
    // v.zx[i] is v[ivec2(2, 0)[i]], which can be written.
    const components = componentsOf(base.detail).map((component) => literal(I32, component, span));
    const table = gathering(Kind.Construct, vectorOf(I32, components.length), span, components);
    return indexed(p, base.a, indexed(p, table, index, span), span);
  }
  const node = operation(Kind.Index, childType(type), span, 0, base, index);
  node.precision = base.precision;
  return node;
}

function isRootPerVertex(p: Parser, base: Node): boolean {
  return base.kind === Kind.Variable && isPerVertex(p.dialect, base.definition);
}

function checkVariableIndex(p: Parser, base: Node, type: ArrayType, index: Node): void {
  const { dialect } = p;
  const element = withoutArrays(type);
  const mode = base.kind === Kind.Variable ? base.definition.mode : null;
  const isResource = (isOpaque(element) && element !== ATOMIC_UINT) || mode === 'ubo' || mode === 'ssbo';
  if (type.length === 0 && p.unit.highestIndices.get(type) !== RUN_TIME) {
    if (isResource && dialect.has(NONUNIFORM)) p.unit.highestIndices.set(type, RUN_TIME);
    else if (!isRootPerVertex(p, base)) {
      p.fail(index.span, 'an array must have its size before it is indexed by a variable');
    }
  }
  if ((index.facts & Fact.Varies) === 0) return;
  const isOwnColor = dialect.stage === 'fragment' && mode === 'shader_out' && base.definition.depth > 0;
  if (isOwnColor && dialect.isModernEs) {
    p.error(index.span, 'in GLSL ES an array of fragment outputs takes only constant indices');
  }
  const isFree = mode === 'ssbo' || isStorageImage(element) ? !dialect.es : !dialect.since(130, 300);
  if (isResource && !isFree && !dialect.has(NONUNIFORM)) {
    p.require(GPU_SHADER_5, index.span, 'a variable index into an array of textures or blocks');
  }
}

/** `base.length()`. */
export function lengthOf(p: Parser, base: Node, span: Span): Node {
  const { type } = base;
  if (type.kind !== 'array' && type.components <= 1) p.fail(span, `${aType(type)} has no length`);
  p.require(type.kind === 'array' ? ARRAY_VALUES : VECTOR_LENGTH, span, `the length of ${aType(type)}`);
  if (type.kind === 'array' && (type.length === 0 || type.specLength !== null)) {
    const isLinked =
      (p.dialect.since(430) || p.dialect.extensions.has('ARB_shader_storage_buffer_object')) &&
      !isRootPerVertex(p, base);
    if (type.length === 0 && p.unit.highestIndices.get(type) !== RUN_TIME && !isLinked) {
      p.fail(span, 'this array has no size yet');
    }
    const node = operation(Kind.Length, I32, span, 0, base);
    node.facts |= Fact.Varies;
    node.precision = Precision.High;
    return node;
  }
  const length = literal(I32, childCount(type), span);
  return base.facts & Fact.HasEffects ? gathering(Kind.Sequence, I32, span, [base, length]) : length;
}
