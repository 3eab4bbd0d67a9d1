/** Cuts WGSL into tokens, and tells the brackets of template lists from comparisons and shifts as it goes. */
import { codePointOf } from '../../../../ir/diagnostics.ts';
import { MAX_TOKENS } from '../../../../ir/limits.ts';
import { Char, characterTable, IS_WORD, isDigit } from '../../../source/characters.ts';
import type { Reporter } from '../../../source/reporter.ts';
import type { SourceFile } from '../../../source/source-set.ts';
import { RESERVED_WORDS } from '../../reserved.ts';
import { COMPOUND, SPELLINGS, Token, Word } from './tokens.ts';

const KEYWORDS = new Map<string, Token>([
  ...RESERVED_WORDS.map((word): [string, Token] => [word, Token.Reserved]),
  ...SPELLINGS.map((word, token): [string, Token] => [word, token]).slice(Token.Underscore),
  ['true', Token.Literal],
  ['false', Token.Literal],
]);

/** The token that each ASCII character is by itself; `End` if it is none. */
const PUNCTUATION = characterTable((character) =>
  SPELLINGS.includes(character) ? SPELLINGS.indexOf(character) : Token.End,
);

const UNICODE_IDENTIFIER = /[_\p{XID_Start}]\p{XID_Continue}*/uy;
const UNICODE_BLANK = /[\u0085\u200e\u200f\u2028\u2029]/;
const REST_OF_LINE = /[^\n-\r\u0085\u2028\u2029]*/y;

const isLetter = (code: number): boolean =>
  ((code | Char.LowerCaseBit) >= Char.LowerA && (code | Char.LowerCaseBit) <= Char.LowerZ) || code === Char.Underscore;

export class Lexer {
  /** The kind and the span of each token. */
  readonly tokens: Uint8Array;
  readonly spans: Int32Array;
  /** The word of each token from `Underscore` on, in order. */
  readonly words: Word[] = [];
  private readonly text: string;
  private readonly table: (Word | null)[];
  /** The index and the bracket depth of each `<` that may yet prove to open a template list. */
  private readonly candidates: number[] = [];
  private readonly candidateDepths: number[] = [];
  private depth = 0;
  private count = 0;

  constructor(
    private readonly file: SourceFile,
    private readonly reporter: Reporter,
  ) {
    this.text = file.text;
    this.tokens = new Uint8Array(Math.min(file.text.length + 1, MAX_TOKENS));
    this.spans = new Int32Array(this.tokens.length);
    this.table = new Array(1 << Math.max(6, 27 - Math.clz32(file.text.length))).fill(null);
    this.scan();
  }

  private scan(): void {
    const { text } = this;
    for (let at = 0; at < text.length; ) {
      const code = text.charCodeAt(at);
      if (code === Char.Space || (code >= Char.Tab && code <= Char.Return)) at++;
      else if (isLetter(code)) at = this.identifier(at);
      else if (code >= Char.FirstNonAscii) at = UNICODE_BLANK.test(text[at]) ? at + 1 : this.unicodeIdentifier(at);
      else if (isDigit(code) || (code === Char.Dot && isDigit(this.codeAt(at + 1)))) at = this.number(at);
      else at = this.punctuation(at, PUNCTUATION[code]);
    }
    this.add(Token.End, text.length);
  }

  /** Reading past the end would make V8 compile every read for NaN. */
  private codeAt(at: number): number {
    return at < this.text.length ? this.text.charCodeAt(at) : 0;
  }

  private add(token: Token, at: number): void {
    if (this.count === MAX_TOKENS) {
      this.reporter.fatal(this.file.start + at, `the shader comes to more than ${MAX_TOKENS} tokens`);
    }
    this.tokens[this.count] = token;
    this.spans[this.count++] = this.file.start + at;
  }

  private identifier(start: number): number {
    const { text } = this;
    let end = start;
    let hash = 0;
    for (; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (code >= Char.FirstNonAscii) return this.unicodeIdentifier(start);
      if (IS_WORD[code] === 0) break;
      hash = (Math.imul(hash, 31) + code) | 0;
    }
    return this.word(start, end, hash, Token.Identifier);
  }

  private unicodeIdentifier(start: number): number {
    UNICODE_IDENTIFIER.lastIndex = start;
    if (!UNICODE_IDENTIFIER.test(this.text)) this.refuseCharacter(start);
    const end = UNICODE_IDENTIFIER.lastIndex;
    return this.word(start, end, this.hash(start, end), Token.Identifier);
  }

  /** Takes all that could belong to a number. The parser checks its form, once for each spelling. */
  private number(start: number): number {
    const exponent = (this.codeAt(start + 1) | Char.LowerCaseBit) === Char.LowerX ? Char.LowerP : Char.LowerE;
    let end = start;
    for (let previous = 0; ; end++) {
      const code = this.codeAt(end);
      const isSign = (code === Char.Plus || code === Char.Minus) && (previous | Char.LowerCaseBit) === exponent;
      if (!(isDigit(code) || code === Char.Dot || isLetter(code) || isSign)) break;
      previous = code;
    }
    return this.word(start, end, this.hash(start, end), Token.Literal);
  }

  private hash(start: number, end: number): number {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + this.text.charCodeAt(at)) | 0;
    return hash;
  }

  private word(start: number, end: number, hash: number, token: Token): number {
    const { text, table } = this;
    const slot = (hash ^ (hash >>> 11)) & (table.length - 1);
    let word = table[slot];
    while (word !== null && !this.spells(word.text, start, end)) word = word.next;
    if (word === null) {
      const spelling = text.slice(start, end);
      if (text.charCodeAt(start) === Char.Underscore && spelling.startsWith('__')) {
        this.reporter.error(this.file.start + start, "a name may not start with '__'");
      }
      word = new Word(spelling, KEYWORDS.get(spelling) ?? token, table[slot]);
      table[slot] = word;
    }
    this.add(word.token, start);
    this.words.push(word);
    return end;
  }

  private spells(word: string, start: number, end: number): boolean {
    if (word.length !== end - start) return false;
    for (let i = 0; i < word.length; i++) if (word.charCodeAt(i) !== this.text.charCodeAt(start + i)) return false;
    return true;
  }

  private punctuation(at: number, first: Token): number {
    const next = this.codeAt(at + 1);
    const isDoubled = next === this.text.charCodeAt(at);
    let token = first;
    switch (first) {
      case Token.End:
        return this.refuseCharacter(at);
      case Token.Slash:
        if (isDoubled) return this.lineComment(at);
        if (next === Char.Star) return this.blockComment(at);
        break;
      case Token.Less:
        if (isDoubled) token = Token.ShiftLeft;
        else if (next === Char.Equals) token = Token.LessEqual;
        else this.considerTemplate();
        break;
      case Token.Greater:
        if (this.closesTemplate()) token = Token.CloseTemplate;
        else if (isDoubled) token = Token.ShiftRight;
        else if (next === Char.Equals) token = Token.GreaterEqual;
        break;
      case Token.OpenParen:
      case Token.OpenBracket:
        this.depth++;
        break;
      case Token.CloseParen:
      case Token.CloseBracket:
        this.dropCandidates(this.depth--);
        break;
      case Token.And:
      case Token.Or:
        if (!isDoubled) break;
        token = first === Token.And ? Token.AndAnd : Token.OrOr;
        this.dropCandidates(this.depth);
        break;
      case Token.Plus:
        if (isDoubled) token = Token.Increment;
        break;
      case Token.Minus:
        if (isDoubled) token = Token.Decrement;
        else if (next === Char.Greater) token = Token.Arrow;
        break;
      case Token.Not:
        if (next === Char.Equals) token = Token.NotEqual;
        break;
      case Token.Assign:
        if (isDoubled) token = Token.Equal;
        else this.endExpression();
        break;
      case Token.Semicolon:
      case Token.OpenBrace:
      case Token.Colon:
        this.endExpression();
    }
    if (token < COMPOUND && this.codeAt(at + SPELLINGS[token].length) === Char.Equals) {
      token += COMPOUND;
      this.endExpression();
    }
    this.add(token, at);
    return at + SPELLINGS[token].length;
  }

  private considerTemplate(): void {
    const previous = this.count > 0 ? this.tokens[this.count - 1] : Token.End;
    if (previous !== Token.Identifier && previous !== Token.Var) return;
    this.candidates.push(this.count);
    this.candidateDepths.push(this.depth);
  }

  private closesTemplate(): boolean {
    if (this.candidateDepths.at(-1) !== this.depth) return false;
    this.candidateDepths.pop();
    this.tokens[this.candidates.pop()!] = Token.OpenTemplate;
    return true;
  }

  private dropCandidates(depth: number): void {
    const depths = this.candidateDepths;
    while (depths.length > 0 && depths[depths.length - 1] >= depth) {
      depths.pop();
      this.candidates.pop();
    }
  }

  private endExpression(): void {
    this.dropCandidates(0);
    this.depth = 0;
  }

  private lineComment(start: number): number {
    REST_OF_LINE.lastIndex = start;
    REST_OF_LINE.test(this.text);
    return REST_OF_LINE.lastIndex;
  }

  /** Block comments nest. */
  private blockComment(start: number): number {
    let open = 0;
    for (let at = start; at < this.text.length; at++) {
      const code = this.codeAt(at);
      const next = this.codeAt(at + 1);
      if (code === Char.Slash && next === Char.Star) open++;
      else if (code === Char.Star && next === Char.Slash) open--;
      else continue;
      at++;
      if (open === 0) return at + 1;
    }
    return this.reporter.fatal(this.file.start + start, 'this comment is never closed');
  }

  private refuseCharacter(at: number): never {
    const code = this.text.codePointAt(at)!;
    const isVisible = code > Char.Space && code < Char.FirstNonAscii - 1;
    const shown = isVisible ? `'${this.text[at]}'` : codePointOf(String.fromCodePoint(code));
    return this.reporter.fatal(this.file.start + at, `unexpected character ${shown}`);
  }
}
