/** Tokens and their kinds. */
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Type } from '../../../../ir/types.ts';
import type { Word } from './words.ts';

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
