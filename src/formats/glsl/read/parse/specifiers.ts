/** Types as they are written: names, struct bodies and array sizes. */

import type { Span } from '../../../../ir/diagnostics.ts';
import type { Value } from '../../../../ir/instr.ts';
import { MAX_TYPE_DEPTH, MAX_TYPE_MEMBERS } from '../../../../ir/limits.ts';
import {
  arrayType,
  holdsUnsizedArray,
  type Member,
  member,
  structType,
  type Type,
  U32,
  VOID,
} from '../../../../ir/types.ts';
import { ARRAY_VALUES, ARRAYS_OF_ARRAYS } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import { Definition, Fact, Is, Kind, PRECISION_NAMES, Precision } from '../tree.ts';
import { constantInteger, specializedSize } from './constants.ts';
import { parseAssignment } from './expressions.ts';
import { checkDeclarable, failUndeclared, typeOfName } from './names.ts';
import type { Parser } from './parser.ts';
import { precisionOf } from './precision.ts';
import { allowOnly, parseQualifiers, type Qualifiers } from './qualifiers.ts';
import { checkLength } from './sizes.ts';

/** A type, with any array sizes after it. */
export function parseType(p: Parser): Type {
  const { kind, word, span } = p.token;
  let type: Type;
  if (kind === Tok.Struct) type = parseStruct(p);
  else {
    if (kind !== Tok.TypeName && kind !== Tok.Name) p.failExpecting('a type');
    type = kind === Tok.TypeName ? word!.type : (typeOfName(p, word!) ?? failUndeclared(p, word!, span, 'type'));
    p.advance();
    if (type === U32 && word!.text === 'unsigned') {
      if (p.token.word?.text !== 'int') p.failExpecting("'int'");
      p.advance();
    }
  }
  if (!p.at(Tok.LeftBracket)) return type;
  if (p.dialect.version === 110) p.require(ARRAY_VALUES, p.token.span, 'an array size after a type');
  return parseArraySizes(p, type);
}

/** Any sizes in brackets, which make arrays of `element`. The first is the outermost. */
export function parseArraySizes(p: Parser, element: Type): Type {
  const { span } = p.token;
  if (!p.accept(Tok.LeftBracket)) return element;
  let length = 0;
  let specLength: Value | null = null;
  if (!p.at(Tok.RightBracket)) {
    const size = parseAssignment(p);
    length = constantInteger(p, size, 'the size of an array', Fact.Specialized);
    if (size.facts & Fact.Specialized) {
      specLength = specializedSize(p, size);
      // A default of zero leaves the length to the pipeline.
      length ||= 1;
    }
    if (length <= 0) p.fail(size.span, `the size of an array must be positive, not ${length}`);
    if (size.kind === Kind.Sequence && p.dialect.since(120, 300)) {
      p.fail(size.span, 'the size of an array cannot be a sequence');
    }
  }
  p.expect(Tok.RightBracket);
  p.enter();
  const inner = parseArraySizes(p, element);
  p.nesting--;
  if (inner === VOID) p.fail(span, "there are no arrays of 'void'");
  if (inner.kind === 'array') p.require(ARRAYS_OF_ARRAYS, span, 'an array of arrays');
  checkLength(p, inner, length, span);
  return arrayType(inner, length, 0, specLength);
}

function parseStruct(p: Parser): Type {
  const { span: keywordSpan } = p.token;
  p.advance();
  const { span } = p.token;
  const word = p.at(Tok.LeftBrace) ? null : p.expectName();
  p.enter();
  const members = parseMembers(p, (qualifiers, { type, span }) => {
    allowOnly(p, qualifiers, Is.Precision | Is.Precise, 'a member of a struct');
    if (holdsUnsizedArray(type)) p.error(span, 'an array in a struct needs a size');
  });
  p.nesting--;
  const type = structOf(p, word?.text ?? '', members, false, keywordSpan);
  if (word !== null) {
    checkDeclarable(p, word, span);
    p.declare(new Definition('type', word, type, span));
  }
  return type;
}

/** The members of a struct or a block, in braces. */
export function parseMembers(
  p: Parser,
  check: (qualifiers: Qualifiers, member: Definition) => void,
  isBuiltin = false,
): Definition[] {
  const members: Definition[] = [];
  const names = new Set<Word>();
  p.expect(Tok.LeftBrace);
  do {
    const qualifiers = parseQualifiers(p);
    if (p.at(Tok.Struct) && p.dialect.version !== 110) {
      p.error(p.token.span, 'a struct cannot be defined inside another, or in a block');
    }
    const type = parseType(p);
    do {
      const { span } = p.token;
      const word = p.expectName();
      const member = new Definition('member', word, parseArraySizes(p, type), span);
      if (!isBuiltin) checkDeclarable(p, word, span);
      if (type === VOID) p.fail(span, "a member cannot be 'void'");
      if (names.has(word)) p.error(span, `there is already a member '${word.text}'`);
      names.add(word);
      member.is = qualifiers.is;
      member.layout = qualifiers.layout;
      member.precision = precisionOf(p, qualifiers.is, type, span);
      check(qualifiers, member);
      members.push(member);
    } while (p.accept(Tok.Comma));
    p.expect(Tok.Semicolon);
  } while (!p.accept(Tok.RightBrace));
  return members;
}

export function structOf(p: Parser, name: string, members: Definition[], isBlock: boolean, span: Span): Type {
  const fields = members.map(({ name, type, precision, is }): Member => {
    const field = member(name, type);
    if (precision && (p.dialect.es || precision !== Precision.High)) {
      field.qualifiers.precision = PRECISION_NAMES[precision];
    }
    if (is & Is.Precise) field.qualifiers.precise = true;
    return field;
  });
  const type = structType(name, fields, isBlock);
  let count = 0;
  const isTooBig = (part: Type, depth: number): boolean =>
    ++count > MAX_TYPE_MEMBERS ||
    depth > MAX_TYPE_DEPTH ||
    (part.kind === 'array' && isTooBig(part.element, depth + 1)) ||
    (part.kind === 'struct' && part.members.some((inner) => isTooBig(inner.type, depth + 1)));
  if (isTooBig(type, 0)) {
    p.fail(span, `this struct has over ${MAX_TYPE_MEMBERS} members in all, or nests over ${MAX_TYPE_DEPTH} deep`);
  }
  p.members.set(type, members);
  return type;
}
