/** Declarations of variables, and the choice among all the things that a declaration can be. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { holdsHandle, holdsUnsizedArray, type Type, VOID } from '../../../../ir/types.ts';
import { ARRAY_VALUES, feature, NONUNIFORM, PACK_420 } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import { Definition, Fact, gathering, Is, isEmptyInitializer, Kind, Node } from '../tree.ts';
import { aType, isUnsized } from '../types.ts';
import { parseInterfaceBlock } from './blocks.ts';
import { nonUniform } from './calls.ts';
import { makeConstant } from './constants.ts';
import { constructed, parseInitializer, withSizesOf } from './constructors.ts';
import { parseArguments } from './expressions.ts';
import { parseFunction } from './functions.ts';
import { declareGlobal } from './interface.ts';
import { checkDeclarable, typeOfName } from './names.ts';
import { checkWhole, convertedFor } from './operators.ts';
import type { Parser } from './parser.ts';
import { precisionOf, setDefaultPrecision } from './precision.ts';
import { allowOnly, parseQualifiers, type Qualifiers } from './qualifiers.ts';
import { parseRequalification, redeclare } from './redeclarations.ts';
import { parseArraySizes, parseType } from './specifiers.ts';
import { setDefaultLayout } from './stage-layout.ts';
import { parseSubroutineUniforms } from './subroutines.ts';

const COMPUTED_GLOBALS = feature('120 EXT_shader_non_constant_global_initializers');
const UNIFORM_INITIALIZERS = feature('120');
const LOCAL_QUALIFIERS = Is.Const | Is.Precision | Is.Precise | Is.NonUniform;

export function parseExternalDeclaration(p: Parser): null {
  if (p.at(Tok.Precision)) return parseDefaultPrecision(p);
  if (p.at(Tok.Semicolon) || parseDeclaration(p) !== FUNCTION_DEFINITION) p.expect(Tok.Semicolon);
  return null;
}

/** What `parseDeclaration` returns for the one kind that has no semicolon after it. */
const FUNCTION_DEFINITION = new Node(Kind.Sequence, VOID, 0);

export function parseDefaultPrecision(p: Parser): null {
  p.advance();
  const is = p.at(Tok.Qualifier) ? p.token.word!.qualifier : Is.Plain;
  if ((is & Is.Precision) === 0) p.failExpecting("'lowp', 'mediump' or 'highp'");
  p.advance();
  const { span } = p.token;
  setDefaultPrecision(p, is, parseType(p), span);
  p.expect(Tok.Semicolon);
  return null;
}

/**
 * Reads up to the semicolon, and returns what a function must run for it. A statement that turns out to begin with
 * a constructor leaves that in `p.pending`.
 */
export function parseDeclaration(p: Parser): Node | null {
  const { token } = p;
  const qualifiers = parseQualifiers(p);
  const { span: typeSpan, word: first } = token;
  if (qualifiers.is !== Is.Plain) {
    if (p.fn === null && p.at(Tok.Semicolon)) return setDefaultLayout(p, qualifiers);
    if (p.fn === null && qualifiers.is & Is.Subroutine && qualifiers.is & Is.Uniform) {
      return parseSubroutineUniforms(p, qualifiers);
    }
    if (p.fn !== null && p.at(Tok.LeftParen) && qualifiers.is === Is.NonUniform) {
      p.pending = nonUniform(p, typeSpan, parseArguments(p));
      return null;
    }
    if (isAtBlockOrVariable(p, qualifiers)) {
      const isBlock = qualifiers.is & Is.Storage && p.fn === null;
      return isBlock ? parseInterfaceBlock(p, qualifiers) : parseRequalification(p, qualifiers);
    }
  }
  const type = parseType(p);
  if (p.fn !== null && p.at(Tok.LeftParen) && qualifiers.is === Is.Plain) {
    p.pending = constructed(p, type, typeSpan, parseArguments(p));
    return null;
  }
  if (p.at(Tok.Semicolon) || (first!.kind === Tok.Struct && !p.at(Tok.Name))) {
    return declareNothing(p, qualifiers, type, typeSpan);
  }

  let result: Node | null = null;
  for (let isFirst = true; isFirst || p.accept(Tok.Comma); isFirst = false) {
    const { span } = token;
    const word = p.expectName();
    if (isFirst && p.at(Tok.LeftParen)) {
      if (first!.kind === Tok.Struct && p.dialect.isModernEs) {
        p.error(typeSpan, 'a struct cannot be defined in a return type');
      }
      return parseFunction(p, qualifiers, type, word, span) ? FUNCTION_DEFINITION : null;
    }
    const node = parseVariable(p, qualifiers, type, word, span);
    if (node === null) continue;
    if (result === null) result = node;
    else if (result.kind === Kind.Declare) result = gathering(Kind.Sequence, VOID, span, [result, node]);
    else result.list.push(node);
  }
  return result;
}

/** Whether what follows the qualifiers is the name of a block or of an earlier variable, and not a type. */
function isAtBlockOrVariable(p: Parser, { layout }: Qualifiers): boolean {
  if (!p.at(Tok.Name) || p.isBeforeName()) return false;
  return typeOfName(p, p.token.word!) === null || layout?.has('buffer_reference') === true;
}

/** A type with no name after it: a struct's definition, or the next offset of atomic counters. */
function declareNothing(p: Parser, qualifiers: Qualifiers, type: Type, span: Span): null {
  if (qualifiers.is & Is.Precision) precisionOf(p, qualifiers.is, type, span);
  if (isUnsized(type) && p.dialect.es) p.error(span, 'this array needs a size');
  if (qualifiers.layout === null) return null;
  const nameless = new Definition('variable', null, type, span);
  declareGlobal(p, nameless, qualifiers);
  return null;
}

function parseVariable(p: Parser, qualifiers: Qualifiers, base: Type, word: Word, span: Span): Node | null {
  const variable = new Definition('variable', word, p.at(Tok.LeftBracket) ? parseArraySizes(p, base) : base, span);
  const { is } = qualifiers;
  if (base === VOID) p.fail(span, `'${word.text}' cannot be 'void'`);
  if (!p.at(Tok.Assign) && redeclare(p, variable, qualifiers)) return null;
  checkDeclarable(p, word, span);
  variable.is = is;
  variable.precision = precisionOf(p, is, base, span);
  if (is & Is.NonUniform) variable.facts |= Fact.NonUniform;
  if (p.fn === null) declareGlobal(p, variable, qualifiers);
  else if (is & ~LOCAL_QUALIFIERS) allowOnly(p, qualifiers, LOCAL_QUALIFIERS, 'a local variable');
  if (base.shape === 0 && (is & Is.Uniform) === 0 && holdsHandle(base)) {
    p.error(span, `${aType(base)} can only be a uniform or a parameter`);
  }

  let value: Node | null = null;
  try {
    if (p.accept(Tok.Assign)) value = parseValue(p, variable);
    else if (is & Is.Const) p.fail(span, `the constant '${word.text}' needs a value`);
    else if (variable.type.kind === 'array') checkUnsized(p, variable);
  } catch (thrown) {
    // The variable is there whatever is wrong with its value; but nothing can use a constant that has none.
    if (is & Is.Const) word.isDoubtful = true;
    else p.declare(variable);
    throw thrown;
  }
  // An initialiser may be what gives an earlier array its size.
  const isEarlier = value !== null && value.type.kind === 'array' && redeclare(p, variable, qualifiers);
  if (!isEarlier) p.declare(variable);
  if (p.fn === null) {
    if (variable.facts === Fact.None) p.unit.constants.push(variable);
    else if (variable.facts & Fact.Varies && !isEarlier) p.unit.globals.push(variable);
    word.definition!.initializer = value;
    return null;
  }
  if (variable.mode === 'constant') return null;
  const node = new Node(Kind.Declare, VOID, span);
  node.data = word.definition;
  node.a = value!;
  return node;
}

function checkUnsized(p: Parser, { type, span, mode }: Definition): void {
  if (type.kind !== 'array') return;
  if (holdsUnsizedArray(type.element)) p.fail(span, 'only the first size of an array can be left out');
  const isSizedElsewhere = mode === 'shader_in' || mode === 'shader_out' || p.dialect.has(NONUNIFORM);
  if (type.length === 0 && p.dialect.es && !(isSizedElsewhere && p.dialect.version > 300)) {
    p.fail(span, 'this array needs a size');
  }
}

function parseValue(p: Parser, variable: Definition): Node {
  const given = parseInitializer(p, variable.type);
  const { span, mode, is } = variable;
  if (variable.type.shape === 0) {
    variable.type = withSizesOf(variable.type, given.type);
    if (variable.type.kind === 'array') p.require(ARRAY_VALUES, span, 'initialising an array');
    if (p.dialect.es || variable.type.kind === 'array' || holdsHandle(variable.type)) {
      checkWhole(p, variable.type, span);
    }
  }
  const value = given.type === variable.type ? given : convertedFor(p, given, variable.type, `'${variable.name}'`);
  const varies = (value.facts & Fact.Varies) !== 0;
  variable.facts |= value.facts & Fact.NonUniform;
  if (is & Is.Const) {
    if (!varies) makeConstant(p, variable, value);
    else if (p.fn === null || !p.dialect.has(PACK_420)) {
      p.fail(value.span, `the value of '${variable.name}' must be a constant expression`);
    }
  } else if (mode === 'uniform') {
    p.require(UNIFORM_INITIALIZERS, span, 'initialising a uniform');
    if (!value.isKnown) p.fail(value.span, 'the initial value of a uniform must be a constant expression');
  } else if (mode === 'shader_temp') {
    if (varies) checkComputedGlobal(p, value.span);
  } else if (mode !== 'function_temp' && !(mode === 'shared' && isEmptyInitializer(value))) {
    p.fail(span, `'${variable.name}' is not the shader's own, so it cannot be initialised`);
  }
  return value;
}

/** The oldest versions forbid it too, but WebGL and all desktop drivers take it. */
function checkComputedGlobal(p: Parser, span: Span): void {
  const what = 'initialising a global by an expression that is not constant';
  if (p.dialect.has(COMPUTED_GLOBALS) || p.preprocessor.isLenient) return;
  if (p.dialect.version >= 300) p.require(COMPUTED_GLOBALS, span, what);
  else if (p.dialect.es) p.tolerate(span, `${what} is not in ${p.dialect.name}`);
}
