/**
 * Subroutines. A subroutine uniform becomes a `uint` uniform that holds a function's index, and a call through it
 * becomes a call of a function that chooses by that index.
 */
import type { Span } from '../../../../ir/diagnostics.ts';
import { BOOL, U32, VOID } from '../../../../ir/types.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import {
  Definition,
  gathering,
  Is,
  Kind,
  literal,
  Node,
  operation,
  Passing,
  reference,
  rootOf,
  Signature,
} from '../tree.ts';
import { equalTypes } from '../types.ts';
import { callOf } from './calls.ts';
import { sameParameters } from './functions.ts';
import { checkLayout } from './layout-ids.ts';
import { checkDeclarable } from './names.ts';
import { bestMatch, failToMatch } from './overloads.ts';
import type { Parser } from './parser.ts';
import { allowOnly, type Qualifiers } from './qualifiers.ts';
import { parseArraySizes } from './specifiers.ts';

const MAX_SUBROUTINES = 256;

export interface SubroutineType {
  signature: Signature;
  /** Takes the index before the arguments of `signature`. */
  dispatcher: Signature;
}

export interface Subroutine {
  signature: Signature;
  types: SubroutineType[];
  index: number | undefined;
}

export function parseSubroutineType(p: Parser): SubroutineType {
  const { span } = p.token;
  const word = p.expectName();
  return p.subroutineTypes.get(word) ?? p.fail(span, `'${word.text}' is not a subroutine type`);
}

/** `subroutine vec4 Shade(vec3);`. */
export function declareSubroutineType(p: Parser, word: Word, signature: Signature): void {
  const { name, returnType, parameters, span } = signature;
  const dispatcher = new Signature(
    name,
    returnType,
    [{ type: U32, passing: Passing.In, is: Is.Plain }, ...parameters],
    span,
  );
  p.declare(new Definition('subroutine', word, VOID, span));
  p.subroutineTypes.set(word, { signature, dispatcher });
}

/** `subroutine(Shade) vec4 matte(vec3 normal) { ... }`. */
export function addSubroutine(p: Parser, signature: Signature, qualifiers: Qualifiers): void {
  const { span, name } = signature;
  const types = qualifiers.subroutineTypes;
  const index = qualifiers.layout?.get('index') as number | undefined;
  checkLayout(p, qualifiers, 'subroutine');
  if (!p.at(Tok.LeftBrace)) p.error(span, 'a subroutine needs a body');
  if (index !== undefined && (index >= MAX_SUBROUTINES || p.subroutines.some((other) => other.index === index))) {
    p.error(span, `the index of a subroutine must be its own, and below ${MAX_SUBROUTINES}`);
  }
  for (const { signature: type } of types) {
    const fits =
      sameParameters(type, signature) &&
      type.parameters.every(({ passing }, i) => passing === signature.parameters[i].passing);
    if (!fits || !equalTypes(type.returnType, signature.returnType)) {
      p.fail(span, `'${name}' does not fit the subroutine type '${type.name}'`);
    }
  }
  p.subroutines.push({ signature, types, index });
}

/** `subroutine uniform Shade shade;`, from the type on. */
export function parseSubroutineUniforms(p: Parser, qualifiers: Qualifiers): null {
  allowOnly(p, qualifiers, Is.Subroutine | Is.Uniform | Is.Layout, 'a subroutine uniform');
  checkLayout(p, qualifiers, 'uniform');
  const { signature, dispatcher } = parseSubroutineType(p);
  const type = parseArraySizes(p, U32);
  do {
    const { span } = p.token;
    const word = p.expectName();
    const uniform = new Definition('variable', word, parseArraySizes(p, type), span);
    checkDeclarable(p, word, span);
    uniform.mode = 'uniform';
    uniform.is = qualifiers.is;
    uniform.particulars.overloads = [signature, dispatcher];
    p.declare(uniform);
    p.unit.globals.push(uniform);
  } while (p.accept(Tok.Comma));
  return null;
}

/** A call through a subroutine uniform, or an element of an array of them. */
export function callSubroutine(p: Parser, selector: Node, span: Span, args: Node[]): Node {
  const { kind, definition } = rootOf(selector);
  if (kind !== Kind.Variable || !(definition.is & Is.Subroutine) || selector.type !== U32) {
    p.fail(span, 'this is not a function');
  }
  const [signature, dispatcher] = definition.particulars.overloads;
  if (bestMatch(p, span, [signature], args) === null) failToMatch(p, definition.word!, span, [signature], args);
  return callOf(p, dispatcher, span, [selector, ...args]);
}

/** Gives each function without an index the lowest free one, and each dispatcher its body. */
export function finishSubroutines(p: Parser): void {
  const taken = new Set(p.subroutines.map(({ index }) => index));
  let free = 0;
  for (const subroutine of p.subroutines) {
    while (taken.has(free)) free++;
    subroutine.index ??= free++;
    const { name, span } = subroutine.signature;
    if (p.unit.functions.filter((other) => other.name === name).length > 1) {
      p.error(span, 'a subroutine cannot be overloaded');
    }
  }
  for (const type of p.subroutineTypes.values()) {
    const { dispatcher } = type;
    const { span } = dispatcher;
    p.fn = dispatcher;
    dispatcher.variables = dispatcher.parameters.map(({ type }) => new Definition('variable', null, type, span));
    const [selector, ...args] = dispatcher.variables.map((variable) => reference(variable, span));
    const arms = p.subroutines
      .filter(({ types }) => types.includes(type))
      .map(({ signature, index }) => {
        const arm = new Node(Kind.If, VOID, span);
        arm.a = operation(Kind.Binary, BOOL, span, Tok.Equal, selector, literal(U32, index!, span));
        arm.b = operation(Kind.Return, VOID, span, 0, callOf(p, signature, span, [...args]));
        return arm;
      });
    dispatcher.body = gathering(Kind.Sequence, VOID, span, arms);
  }
  p.fn = null;
}
