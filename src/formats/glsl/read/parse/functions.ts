/** Prototypes and definitions of functions. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { holdsHandle, holdsUnsizedArray, type Type, VOID, withoutArrays } from '../../../../ir/types.ts';
import { builtinOverloads } from '../builtins/functions.ts';
import { ARRAY_VALUES } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import { Definition, Fact, Is, type Parameter, Passing, Signature } from '../tree.ts';
import { aType, equalTypes, isStorageImage } from '../types.ts';
import { checkDeclarable, functionNamed } from './names.ts';
import { isAvailable } from './overloads.ts';
import type { Parser } from './parser.ts';
import { precisionOf } from './precision.ts';
import { allowOnly, parseQualifiers, type Qualifiers } from './qualifiers.ts';
import { parseArraySizes, parseType } from './specifiers.ts';
import { parseBlock } from './statements.ts';
import { addSubroutine, declareSubroutineType } from './subroutines.ts';

const PARAMETER_QUALIFIERS = Is.Const | Is.InOut | Is.Precision | Is.Precise | Is.NonUniform;

/** Reads from the opening parenthesis on, and says whether there was a body. */
export function parseFunction(p: Parser, qualifiers: Qualifiers, returnType: Type, word: Word, span: Span): boolean {
  checkDeclarable(p, word, span);
  const isSubroutine = qualifiers.subroutineTypes.length > 0;
  allowOnly(p, qualifiers, Is.Precision | Is.Precise | Is.Subroutine | (isSubroutine ? Is.Layout : 0), 'a function');
  if (returnType.kind === 'array') p.require(ARRAY_VALUES, span, 'returning an array');
  if (returnType.shape === 0 && (holdsHandle(returnType) || holdsUnsizedArray(returnType))) {
    p.error(span, `a function cannot return ${aType(returnType)}`);
  }
  const precision = precisionOf(p, qualifiers.is, returnType, span);
  let variables: Definition[];
  try {
    variables = parseParameters(p);
  } catch (thrown) {
    word.isDoubtful = true;
    throw thrown;
  }
  const hasBody = p.at(Tok.LeftBrace);
  if (p.fn !== null && (hasBody || p.dialect.version !== 110)) {
    p.fail(span, `a function cannot be declared inside another${hasBody ? `; does '${p.fn.name}' lack a '}'?` : ''}`);
  }
  if (word.text === 'main' && (returnType !== VOID || variables.length > 0)) {
    p.error(span, "'main' takes and returns nothing");
  }

  const declared = new Signature(word.text, returnType, variables.map(parameterOf), span);
  declared.precision = precision;
  if (qualifiers.is & Is.Subroutine && !isSubroutine) {
    declareSubroutineType(p, word, declared);
    return false;
  }
  const signature = addOverload(p, word, declared, hasBody);
  if (isSubroutine) addSubroutine(p, signature, qualifiers);
  if (!hasBody) return false;
  signature.span = span;
  signature.variables = variables;
  signature.isPrecise = (qualifiers.is & Is.Precise) !== 0;
  p.fn = signature;
  p.hasReturned = false;
  p.openScope();
  for (const variable of variables) {
    if (variable.word !== null) p.declare(variable);
    else if (p.dialect.version === 110) p.tolerate(variable.span, 'in GLSL 1.10 this parameter needs a name');
  }
  // Only in GLSL ES 1.00 is the body a scope apart from the parameters.
  if (p.dialect.version === 100) p.openScope();
  const { length: errors } = p.reporter.errors;
  signature.body = parseBlock(p);
  if (returnType !== VOID && !p.hasReturned && p.reporter.errors.length === errors) {
    p.error(span, `'${word.text}' never returns a value`);
  }
  p.closeScopes(1);
  p.fn = null;
  return true;
}

function parameterOf({ type, is }: Definition): Parameter {
  return { type, is, passing: (is & Is.Out) === 0 ? Passing.In : is & Is.In ? Passing.InOut : Passing.Out };
}

function parseParameters(p: Parser): Definition[] {
  const variables: Definition[] = [];
  p.advance();
  while (!p.accept(Tok.RightParen)) {
    if (variables.length > 0) p.expect(Tok.Comma);
    const qualifiers = parseQualifiers(p);
    const { is } = qualifiers;
    if (p.at(Tok.Struct) && p.dialect.isModernEs) p.error(p.token.span, 'a struct cannot be defined in a parameter');
    const base = parseType(p);
    if (base === VOID && variables.length === 0 && is === Is.Plain && p.at(Tok.RightParen)) continue;
    const { span } = p.token;
    const word = p.at(Tok.Comma) || p.at(Tok.RightParen) ? null : p.expectName();
    const variable = new Definition('variable', word, parseArraySizes(p, base), span);
    if (word !== null) checkDeclarable(p, word, span);
    variable.is = is;
    variable.precision = precisionOf(p, is, base, span);
    if (is & Is.NonUniform) variable.facts |= Fact.NonUniform;
    if (is !== Is.Plain || variable.type.shape === 0) checkParameter(p, variable, qualifiers);
    variables.push(variable);
  }
  return variables;
}

function checkParameter(p: Parser, { type, span, is }: Definition, qualifiers: Qualifiers): void {
  allowOnly(
    p,
    qualifiers,
    PARAMETER_QUALIFIERS | (isStorageImage(withoutArrays(type)) ? Is.Memory : 0),
    'this parameter',
  );
  if (type === VOID) p.fail(span, "a parameter cannot be 'void'");
  if (holdsUnsizedArray(type)) p.fail(span, 'an array that is a parameter needs a size');
  if ((is & Is.Out) === 0) return;
  if (is & Is.Const) p.error(span, "a parameter cannot be both 'const' and 'out'");
  if (holdsHandle(type)) p.error(span, `${aType(type)} can only be passed in`);
  if (type.kind === 'array' && p.dialect.version === 110) p.require(ARRAY_VALUES, span, 'passing an array out');
}

export function sameParameters(a: Signature, b: Signature, equal = equalTypes): boolean {
  return (
    a.parameters.length === b.parameters.length &&
    a.parameters.every(({ type }, i) => equal(type, b.parameters[i].type))
  );
}

/** Returns the signature that an earlier prototype made, or else the new one. */
function addOverload(p: Parser, word: Word, declared: Signature, hasBody: boolean): Signature {
  const { span, name } = declared;
  if (p.dialect.es) checkAgainstBuiltins(p, word, declared);
  let definition = functionNamed(p, word);
  if (definition === null) {
    definition = new Definition('function', word, VOID, span);
    p.declare(definition);
  }
  const { overloads } = definition.particulars;
  // A prototype inside a function has left its scope, but not the unit.
  p.hasLocalPrototypes ||= p.fn !== null;
  const candidates = p.hasLocalPrototypes ? p.unit.functions : overloads;
  const earlier = candidates.find((other) => other.name === name && sameParameters(other, declared));
  const added = earlier ?? declared;
  if (!overloads.includes(added))
    definition.particulars.overloads = overloads.length === 0 ? [added] : [...overloads, added];
  if (earlier === undefined) {
    p.unit.functions.push(declared);
    return declared;
  }
  checkAgainstEarlier(p, declared, earlier, hasBody);
  return equalTypes(earlier.returnType, declared.returnType) ? earlier : declared;
}

function checkAgainstEarlier(p: Parser, declared: Signature, earlier: Signature, hasBody: boolean): void {
  const { span, name, parameters } = declared;
  const refuse = (fault: string): void =>
    p.error(span, `'${name}' ${fault}`, [{ span: earlier.span, message: 'it was first declared here' }]);
  const differs = ({ passing, is }: Parameter, i: number): boolean =>
    passing !== earlier.parameters[i].passing || ((is ^ earlier.parameters[i].is) & (Is.Const | Is.Memory)) !== 0;
  if (hasBody && earlier.body !== null) refuse('is already defined with these parameters');
  else if (!equalTypes(earlier.returnType, declared.returnType)) refuse('was declared with another result');
  else if (parameters.some(differs)) refuse('was declared with other qualifiers on its parameters');
  else if (!hasBody && earlier.body === null && p.dialect.version === 100) refuse('is already declared');
  else if (p.dialect.es && earlier.precision !== declared.precision) {
    p.tolerate(span, `'${name}' was declared with another precision`);
    earlier.precision = Math.max(earlier.precision, declared.precision);
  }
}

function checkAgainstBuiltins(p: Parser, word: Word, declared: Signature): void {
  const { name, parameters, span } = declared;
  // The fragment shaders of GLSL ES 1.00 lack these, and often bring their own.
  if (p.dialect.version === 100 && p.dialect.stage === 'fragment' && name.endsWith('Lod')) return;
  const clashes = (builtin: Signature): boolean =>
    isAvailable(p.dialect, builtin) && (p.dialect.version >= 300 || sameParameters(builtin, declared));
  if (builtinOverloads(word, parameters).some(clashes)) {
    p.error(span, `'${name}' is a built-in function, which ${p.dialect.name} does not let a shader define`);
  }
}
