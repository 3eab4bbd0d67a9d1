/** The kinds of token, and the interned words behind identifiers and literals. */
import type { Constant } from '../constants.ts';
import type { WgslType } from '../types.ts';
import type { Declaration, Expression } from './tree.ts';

/** In the order of `SPELLINGS`. Each compound assignment lies `COMPOUND` after its operator. */
export const enum Token {
  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  PlusAssign,
  MinusAssign,
  StarAssign,
  SlashAssign,
  PercentAssign,
  AndAssign,
  OrAssign,
  XorAssign,
  ShiftLeftAssign,
  ShiftRightAssign,
  Less,
  Greater,
  LessEqual,
  GreaterEqual,
  Equal,
  NotEqual,
  AndAnd,
  OrOr,
  Assign,
  Increment,
  Decrement,
  Not,
  Tilde,
  Arrow,
  At,
  Dot,
  Comma,
  Colon,
  Semicolon,
  OpenParen,
  CloseParen,
  OpenBracket,
  CloseBracket,
  OpenBrace,
  CloseBrace,
  OpenTemplate,
  CloseTemplate,
  Underscore,
  Alias,
  Break,
  Case,
  Const,
  ConstAssert,
  Continue,
  Continuing,
  Default,
  Diagnostic,
  Discard,
  Else,
  Enable,
  Fn,
  For,
  If,
  Let,
  Loop,
  Override,
  Requires,
  Return,
  Struct,
  Switch,
  Var,
  While,
  Identifier,
  Reserved,
  Literal,
  End,
}

export const COMPOUND = Token.PlusAssign - Token.Plus;

export const SPELLINGS = `+ - * / % & | ^ << >> += -= *= /= %= &= |= ^= <<= >>= < > <= >= == != && ||
  = ++ -- ! ~ -> @ . , : ; ( ) [ ] { } < >
  _ alias break case const const_assert continue continuing default diagnostic discard else enable fn for if let loop
  override requires return struct switch var while`.split(/\s+/);

/** One spelling of an identifier, a keyword or a literal. Each source has its own, so names compare by identity. */
export class Word {
  /** The innermost declaration in scope, while the parser is inside a function. */
  local: Declaration | null = null;
  global: Declaration | null = null;
  /** The last list of mentions that it was put on. */
  mentionedIn: Expression[] | null = null;
  /** The type and value of a literal, once it is parsed. */
  type: WgslType | null = null;
  constant: Constant | null = null;

  constructor(
    readonly text: string,
    readonly token: Token,
    /** The next word in the same slot of the lexer's table. */
    readonly next: Word | null,
  ) {}
}
