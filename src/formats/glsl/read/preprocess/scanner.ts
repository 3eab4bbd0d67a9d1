/** Cuts text into tokens, one at a time and into one reused object. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { MAX_TOKENS } from '../../../../ir/limits.ts';
import { F32, I32 } from '../../../../ir/types.ts';
import { Char, characterTable, IS_WORD, isDigit } from '../../../source/characters.ts';
import { PUNCTUATION, punctuation, Tok, Token } from './tokens.ts';
import { PADDING, type Word, WordTable } from './words.ts';

/** The code that follows the last character. */
const END = 0;

const kindOf = (text: string): Tok => (PUNCTUATION.includes(text) ? Tok.LeftParen + PUNCTUATION.indexOf(text) : 0);

const SINGLE = characterTable((character) => kindOf(character) || Tok.Invalid);
const DOUBLED = characterTable((character) => kindOf(character + character));
const WITH_EQUALS = characterTable((character) => kindOf(`${character}=`));

/** Up to this many digits a decimal is an exact double, and so is the power of ten that scales it. */
const EXACT_DIGITS = 15;
const INT_DIGITS = 9;

const CONTINUATION = /\\(?:\r\n?|\n)/g;
const CONTINUED_RUN = /\\(?:\r\n?|\n)(?:\\(?:\r\n?|\n)|\S)*/g;

const encoder = new TextEncoder();

/** A text being read. Each character is one byte, so that offsets are those of the original. */
export class Input {
  readonly text: string;
  readonly codes: Uint8Array;
  readonly view: DataView;
  at = 0;
  private blockComment = -1;

  constructor(
    original: string,
    readonly start: Span,
  ) {
    // Joins continued lines, and makes up for the lost length at the next white space.
    this.text = original.includes('\\')
      ? original.replace(CONTINUED_RUN, (run) => run.replace(CONTINUATION, '').padEnd(run.length))
      : original;
    const { length } = original;
    this.codes = new Uint8Array(length + PADDING);
    this.view = new DataView(this.codes.buffer);
    const { read, written } = encoder.encodeInto(this.text, this.codes);
    if (read !== length || written !== length || original.includes('\0')) {
      encoder.encodeInto(this.text.replace(/[^\t-~]/g, '\x7f'), this.codes.fill(END));
    }
  }

  /** Where the next one may begin; the end if there is none. */
  nextBlockComment(): number {
    if (this.blockComment < this.at) {
      const found = this.text.indexOf('/*', this.at);
      this.blockComment = found < 0 ? this.text.length : found;
    }
    return this.blockComment;
  }
}

export interface ScannerHost {
  /** Sees each word once, when it is first met. */
  introduce(word: Word): void;
  fatal(span: Span, message: string): never;
}

export class Scanner {
  readonly token = new Token();
  readonly words: WordTable;
  /** Whether the end of a line is a token. */
  inDirective = false;
  private tokenStart = 0;
  private tokenCount = 0;

  constructor(
    public input: Input,
    private readonly host: ScannerHost,
  ) {
    this.words = new WordTable(host);
  }

  scan(): void {
    const { input, token } = this;
    const { codes } = input;
    const previousEnd = input.at;
    let at = previousEnd;
    let startsLine = at === 0;
    let code = codes[at];
    for (; ; code = codes[++at]) {
      if (code > Char.Slash) break;
      if (code === Char.Space || code === Char.Tab) continue;
      if (code === Char.LineFeed || code === Char.Return) {
        if (this.inDirective) break;
        startsLine = true;
      } else if (code === Char.Slash && (codes[at + 1] === Char.Slash || codes[at + 1] === Char.Star)) {
        at = this.endOfComment(at) - 1;
      } else if (code < Char.Tab || code > Char.Return) break;
    }
    this.tokenStart = at;
    token.span = input.start + at;
    token.isSpaced = at !== previousEnd;
    token.isFinal = false;
    this.count(1, token.span);
    if (code > Char.Nine && IS_WORD[code] === 1) {
      const word = this.words.read(input.text, input.view, at);
      token.word = word;
      token.kind = word.kind;
      input.at = at + word.length;
      return;
    }
    token.word = null;
    if (isDigit(code) || (code === Char.Dot && isDigit(codes[at + 1]))) input.at = this.scanNumber(codes, at);
    else if (code > Char.Hash) input.at = this.scanPunctuation(codes, at);
    else input.at = this.scanRarity(codes, at, startsLine);
  }

  /** The tokens that macros make count too. */
  count(tokens: number, span: Span): void {
    this.tokenCount += tokens;
    if (this.tokenCount > MAX_TOKENS) this.host.fatal(span, `the shader comes to more than ${MAX_TOKENS} tokens`);
  }

  /** The text of the token that was just scanned, or of a copy of any. */
  spelling(token: Token): string {
    if (token.word !== null) return token.word.text;
    if (token.kind >= Tok.LeftParen) return punctuation(token.kind);
    if (token.kind <= Tok.Newline) return '';
    return token.text || this.input.text.slice(this.tokenStart, this.input.at);
  }

  /** A copy of the current token that stays good. */
  capture(): Token {
    const copy = new Token().copy(this.token);
    if (copy.kind === Tok.Number) copy.text = this.spelling(copy);
    return copy;
  }

  /** Moves to the end of the line, and returns what it passed. */
  skipLine(): string {
    const { input } = this;
    const { codes, at: start } = input;
    let at = start;
    for (let code = codes[at]; !endsLine(code); code = codes[at]) {
      at = this.startsComment(at) ? this.endOfComment(at) : at + 1;
    }
    input.at = at;
    return input.text.slice(start, at);
  }

  /** From within a line, moves past the `#` of the next directive without making tokens. False at the end. */
  skipToDirective(): boolean {
    const { input } = this;
    const { codes, text } = input;
    const hash = text.indexOf('#', input.at);
    let before = hash - 1;
    while (before >= input.at && (codes[before] === Char.Space || codes[before] === Char.Tab)) before--;
    if (before < input.at || !endsLine(codes[before]) || input.nextBlockComment() < hash) return this.stepToDirective();
    input.at = hash + 1;
    return true;
  }

  /** The same, character by character, where the next `#` may be none. */
  private stepToDirective(): boolean {
    const { input } = this;
    const { codes } = input;
    let startsLine = false;
    for (let at = input.at; ; at++) {
      const code = codes[at];
      if (code > Char.Slash) startsLine = false;
      else if (code === Char.Space || code === Char.Tab) continue;
      else if (code === Char.LineFeed || code === Char.Return) startsLine = true;
      else if (code === END || (code === Char.Hash && startsLine)) {
        input.at = code === END ? at : at + 1;
        return code !== END;
      } else if (this.startsComment(at)) at = this.endOfComment(at) - 1;
      else startsLine = false;
    }
  }

  /** Makes the first token of `text` the current one, and says whether there is no other. */
  scanText(text: string, span: Span): boolean {
    const { input, token } = this;
    this.input = new Input(text, span);
    this.scan();
    token.span = span;
    token.text = text;
    const isWhole = this.input.at === text.length && this.tokenStart === 0;
    this.input = input;
    return isWhole;
  }

  /** The word with this spelling, which must be that of a name. */
  intern(text: string): Word {
    return this.words.read(text, new Input(text, 0).view, 0);
  }

  private startsComment(at: number): boolean {
    const { codes } = this.input;
    return codes[at] === Char.Slash && (codes[at + 1] === Char.Slash || codes[at + 1] === Char.Star);
  }

  private endOfComment(start: number): number {
    const { codes, text } = this.input;
    if (codes[start + 1] === Char.Star) {
      const end = text.indexOf('*/', start + 2);
      return end < 0 ? this.host.fatal(this.input.start + start, 'this comment is never closed') : end + 2;
    }
    let at = start + 2;
    while (codes[at] > Char.Return || !endsLine(codes[at])) at++;
    return at;
  }

  private scanNumber(codes: Uint8Array, start: number): number {
    const { token } = this;
    let at = start;
    let value = 0;
    let scale = 1;
    for (; isDigit(codes[at]); at++) value = value * 10 + (codes[at] - Char.Zero);
    const isFloat = codes[at] === Char.Dot;
    if (isFloat) {
      for (at++; isDigit(codes[at]); at++, scale *= 10) value = value * 10 + (codes[at] - Char.Zero);
    }
    token.kind = Tok.Number;
    const length = at - start;
    const isPlain = isFloat
      ? length <= EXACT_DIGITS
      : length <= INT_DIGITS && (length === 1 || codes[start] !== Char.Zero);
    if (isPlain && IS_WORD[codes[at]] === 0) {
      token.numberType = isFloat ? F32 : I32;
      token.value = value / scale;
      token.text = '';
      return at;
    }
    const isHex = (codes[start + 1] | Char.LowerCaseBit) === Char.LowerX;
    while (IS_WORD[codes[at]] === 1) {
      const isExponent = !isHex && (codes[at++] | Char.LowerCaseBit) === Char.LowerE;
      if (isHex || (isExponent && (codes[at] === Char.Plus || codes[at] === Char.Minus))) at++;
    }
    token.numberType = null;
    token.text = this.input.text.slice(start, at);
    return at;
  }

  private scanPunctuation(codes: Uint8Array, at: number): number {
    const { token } = this;
    const code = codes[at];
    const second = codes[at + 1];
    if (second === code && DOUBLED[code] !== 0) {
      const kind: Tok = DOUBLED[code];
      const assigns = (kind === Tok.ShiftLeft || kind === Tok.ShiftRight) && codes[at + 2] === Char.Equals;
      token.kind = assigns ? kind + Tok.TimesAssign - Tok.Times : kind;
      return at + (assigns ? 3 : 2);
    }
    if (second === Char.Equals && WITH_EQUALS[code] !== 0) {
      token.kind = WITH_EQUALS[code];
      return at + 2;
    }
    token.kind = SINGLE[code];
    if (token.kind === Tok.Invalid) token.text = this.input.text[at];
    return at + 1;
  }

  /** The end of a line or of the text, a directive, a string, and the punctuation whose codes lie among theirs. */
  private scanRarity(codes: Uint8Array, at: number, startsLine: boolean): number {
    const { token } = this;
    const code = codes[at];
    if (endsLine(code)) {
      token.kind = this.inDirective ? Tok.Newline : Tok.End;
      return at;
    }
    if (code === Char.Hash && startsLine && !this.inDirective) {
      token.kind = Tok.Directive;
      return at + 1;
    }
    if (code === Char.Quote) {
      let end = at + 1;
      while (codes[end] !== Char.Quote && !endsLine(codes[end])) {
        end += codes[end] === Char.Backslash && !endsLine(codes[end + 1]) ? 2 : 1;
      }
      if (codes[end] === Char.Quote) {
        token.kind = Tok.String;
        token.text = this.input.text.slice(at, end + 1);
        return end + 1;
      }
    }
    return this.scanPunctuation(codes, at);
  }
}

function endsLine(code: number): boolean {
  return code === Char.LineFeed || code === Char.Return || code === END;
}
