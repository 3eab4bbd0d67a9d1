/** Looks names up, and explains those that mean nothing. */
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Type } from '../../../../ir/types.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { builtinFunctionNames } from '../builtins/functions.ts';
import { builtinVariables } from '../builtins/variables.ts';
import { keywords, whyNoKeyword } from '../preprocess/keywords.ts';
import type { Word } from '../preprocess/words.ts';
import { Definition, Precision } from '../tree.ts';
import { namedTypes } from '../types.ts';
import { builtinNamed } from './built-in-names.ts';
import type { Parser } from './parser.ts';

export function lookUp(p: Parser, word: Word): Definition | null {
  if (word.definition === null && word.isBuiltinName) word.definition = builtinNamed(p, word);
  return word.definition;
}

/** The type that a word which is no keyword names: a struct, a buffer reference, or one of Vulkan's opaque types. */
export function typeOfName(p: Parser, word: Word): Type | null {
  const definition = lookUp(p, word);
  if (definition !== null) return definition.kind === 'type' ? definition.type : null;
  const named = namedTypes().get(word.text);
  return named !== undefined && !named.isKeyword && p.dialect.has(named.feature) ? named.type : null;
}

/** GLSL 1.10 keeps the names of functions apart from those of variables. */
export function functionNamed(p: Parser, word: Word): Definition | null {
  let { definition } = word;
  if (p.dialect.version === 110) while (definition?.kind === 'variable') definition = definition.shadowed;
  return definition !== null && definition.kind === 'function' ? definition : null;
}

export function checkDeclarable(p: Parser, word: Word, span: Span): void {
  if (word.isBuiltinName) p.error(span, `'${word.text}' cannot be declared: names that begin with 'gl_' are reserved`);
}

function isDefinedLater({ preprocessor }: Parser, name: string): boolean {
  const { text, at } = preprocessor.scanner.input;
  return new RegExp(`\\s${name}\\s*\\([^(){};]*\\)\\s*\\{`).test(text.slice(at));
}

export function failUndeclared(p: Parser, word: Word, span: Span, expected: 'name' | 'type' | 'function'): never {
  if (word.isDoubtful) p.reporter.abandon();
  word.isDoubtful = true;
  const { dialect } = p;
  const { text } = word;
  const builtins = builtinVariables().get(text);
  if (builtins !== undefined && word.definition === null) {
    const { feature } = builtins.find((builtin) => dialect.isForStage(builtin.feature)) ?? builtins[0];
    p.fail(span, `'${text}' ${dialect.has(feature) ? 'was left out of gl_PerVertex' : dialect.whyNot(feature, text)}`);
  }
  if (expected === 'name' && builtinFunctionNames().includes(text)) {
    p.fail(span, `'${text}' is a function, not a value`);
  }
  if (expected === 'function' && isDefinedLater(p, text)) {
    p.fail(span, `'${text}' must be declared before it is called: move it up, or give it a prototype`);
  }
  const candidates = p.preprocessor.scanner.words.all
    .filter((known) => known.definition ?? known.macro)
    .map(({ text }) => text);
  if (text.startsWith('gl_')) candidates.push(...builtinVariables().keys());
  candidates.push(...keywords().keys(), ...(expected === 'function' ? builtinFunctionNames() : []));
  const problem = expected === 'type' ? 'is not a type' : 'is not declared';
  return p.fail(span, whyNoKeyword(word, dialect) ?? `'${text}' ${problem}${didYouMean(text, candidates)}`);
}

/** The members of a struct or a block. */
export function membersOf(p: Parser, type: Type): Definition[] {
  let members = p.members.get(type);
  if (members === undefined && type.kind === 'struct') {
    members = type.members.map(({ name, type }) => new Definition('member', p.intern(name), type, 0));
    for (const builtin of members) builtin.precision = Precision.High;
    p.members.set(type, members);
  }
  return members ?? [];
}
