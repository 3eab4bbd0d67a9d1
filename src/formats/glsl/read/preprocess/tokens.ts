/** Tokens, and the interned words behind names and keywords. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { type Type, VOID } from '../../../../ir/types.ts';
import { Char } from '../../../source/characters.ts';
import type { Definition, Signature } from '../tree.ts';
import type { Macro } from './macros.ts';

export const enum Tok {
  End,
  /** A `#` that begins a line. */
  Directive,
  /** Ends a directive. Elsewhere it is white space. */
  Newline,
  Invalid,
  Number,
  String,
  // From here to `Assign` and its compounds, in the order of `PUNCTUATION`.
  LeftParen,
  RightParen,
  LeftBrace,
  RightBrace,
  LeftBracket,
  RightBracket,
  Hash,
  Paste,
  Dot,
  Comma,
  Colon,
  Semicolon,
  Question,
  Not,
  Complement,
  Increment,
  Decrement,
  Times,
  Divide,
  Remainder,
  Plus,
  Minus,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitXor,
  BitOr,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Xor,
  Or,
  Assign,
  /** The first compound assignment. The others follow in the order of their operators. */
  TimesAssign,
  BitOrAssign = TimesAssign + BitOr - Times,
  // Words
  Name = BitOrAssign + 1,
  TypeName,
  Qualifier,
  Reserved,
  Struct,
  Precision,
  True,
  False,
  If,
  Else,
  For,
  While,
  Do,
  Switch,
  Case,
  Default,
  Break,
  Continue,
  Return,
  Discard,
  Demote,
}

export const PUNCTUATION = `( ) { } [ ] # ## . , : ; ? ! ~ ++ -- * / % + - << >> & ^ | < > <= >= == != && ^^ ||
= *= /= %= += -= <<= >>= &= ^= |=`.split(/\s/);

export function punctuation(kind: Tok): string {
  return PUNCTUATION[kind - Tok.LeftParen];
}

/** For the binary operators from `Times` to `Or`. */
const PRECEDENCES = [11, 11, 11, 10, 10, 9, 9, 6, 5, 4, 8, 8, 8, 8, 7, 7, 3, 2, 1];

/** How tightly a binary operator binds; 0 for any other token. */
export function precedenceOf(kind: Tok): number {
  return kind >= Tok.Times && kind <= Tok.Or ? PRECEDENCES[kind - Tok.Times] : 0;
}

/** One object for each spelling in a shader, so that what it means as a keyword, a macro or a name is a field. */
export class Word {
  kind = Tok.Name;
  /** What a `TypeName` names. */
  type: Type = VOID;
  /** The `Is` bits of a `Qualifier`. */
  qualifier = 0;
  macro: Macro | null = null;
  /** What it names in the innermost scope that declares it. */
  definition: Definition | null = null;
  /** The overloads of the built-in function of this name on numbers, once it was called. */
  builtins: readonly Signature[] | null = null;
  /** As a swizzle, once it was used as one. */
  swizzle = 0;
  /** Its declaration may have been lost to an error, so a failed look-up is not worth another. */
  isDoubtful = false;

  constructor(
    /** What a search of the table reads comes first. */
    readonly hash: number,
    readonly length: number,
    /** Where the scanner first met it. */
    readonly codes: Uint8Array,
    readonly start: number,
    /** The next in its bucket of the table of words. */
    public next: Word | null,
    readonly text: string,
  ) {}

  /** Whether it begins with `gl_`. */
  get isBuiltinName(): boolean {
    return this.codes[this.start + 2] === Char.Underscore && this.text.startsWith('gl_');
  }

  /** Whether it may be `GL_...`, `__...` or `VULKAN`, which spares most words a closer look. */
  get mayBePredefined(): boolean {
    const second = this.codes[this.start + 1];
    return second === Char.Underscore || second === Char.UpperL || second === Char.UpperU;
  }
}

/** Up to this length no two words have the same hash. */
export const EXACT_HASH_LENGTH = 4;

/** Stays within a small integer. */
export function nextHash(hash: number, code: number): number {
  return (Math.imul(hash, 131) + code) & 0x3fffffff;
}

export function hashOf(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = nextHash(hash, text.charCodeAt(i));
  return hash;
}

export class Token {
  kind = Tok.End;
  span: Span = 0;
  word: Word | null = null;
  /** The type of a plain decimal number, whose `value` the scanner has worked out. Others have only their `text`. */
  numberType: Type | null = null;
  value = 0.5;
  text = '';
  /** Whether white space comes before it. */
  isSpaced = false;
  /** It was met inside the expansion of its own macro, and so stays as it is for good. */
  isFinal = false;
  /** In the body of a macro, the index of the parameter that it names; else -1. */
  parameter = -1;

  copy(from: Token): this {
    this.kind = from.word === null ? from.kind : from.word.kind;
    this.span = from.span;
    this.word = from.word;
    this.numberType = from.numberType;
    this.value = from.value;
    this.text = from.text;
    this.isSpaced = from.isSpaced;
    this.isFinal = from.isFinal;
    return this;
  }
}
