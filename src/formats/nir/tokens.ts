/** The tokens of NIR text, and the property lists that all of its parts share. */

import { type CompileError, errorAt, type Span } from '../../ir/diagnostics.ts';
import { MAX_INSTRUCTIONS, MAX_NESTING } from '../../ir/limits.ts';
import { Char, characterTable, IS_WORD, isDigit } from '../source/characters.ts';
import { limitLines, SourceSet } from '../source/source-set.ts';
import { ATTRIBUTE_KINDS, type PropertyKinds } from './properties.ts';

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const NUMBER = String.raw`-?(?:0x[\da-f]+|\d+(?:\.\d+)?(?:e[-+]?\d+)?u?)(?!\w)`;
const TOKEN = new RegExp(String.raw`[%@$](?:\w+|${STRING})(?:#\d+)?|${STRING}|${NUMBER}|\w+|\S|$`, 'uy');
const IS_PUNCTUATION = characterTable((character) => Number('()[]{}<>,.:='.includes(character)));
const GAP = /\s+|\/\/.*/y;

// biome-ignore lint/suspicious/noExplicitAny: the place where a list stands gives it its type
export type Properties = Record<string, any>;

export class Tokens {
  readonly sources = new SourceSet();
  /** The next token, which is empty at the end of the text, and its place. */
  next = '';
  span: Span = 1;
  /** Whether the next token is on another line than the last, or there is none. */
  atLineStart = true;
  private depth = 0;

  constructor(
    private readonly text: string,
    filename: string,
  ) {
    limitLines(this.sources.add(filename, text), MAX_INSTRUCTIONS);
    this.advance();
  }

  /** Moves on, and returns the token that was next. */
  private advance(): string {
    const { text, next: taken } = this;
    const end = this.span - 1 + taken.length;
    let start = text.charCodeAt(end) === Char.Space ? end + 1 : end;
    this.atLineStart = false;
    const first = text.charCodeAt(start);
    if (first <= Char.Space || first === Char.Slash || first >= Char.FirstNonAscii) {
      for (GAP.lastIndex = start; GAP.test(text); ) start = GAP.lastIndex;
      for (let at = end; at < start; at++) this.atLineStart ||= text[at] === '\n' || text[at] === '\r';
    }
    this.next = text.slice(start, this.endOfToken(start));
    this.span = start + 1;
    this.atLineStart ||= this.next === '';
    return taken;
  }

  /** Most tokens are words or punctuation, and need no regular expression. */
  private endOfToken(start: number): number {
    const { text } = this;
    const first = text.charCodeAt(start);
    if (IS_PUNCTUATION[first] === 1) return start + 1;
    if (IS_WORD[first] === 1 && !isDigit(first)) {
      let end = start + 1;
      while (end < text.length && IS_WORD[text.charCodeAt(end)] === 1) end++;
      return end;
    }
    TOKEN.lastIndex = start;
    TOKEN.test(text);
    return TOKEN.lastIndex;
  }

  error(message: string, span = this.span): CompileError {
    return errorAt(this.sources.locate(span), message);
  }

  /** Takes the next token if it has the form `pattern`; `what` names that form in the error. */
  take(pattern: RegExp, what: string): string {
    if (!pattern.test(this.next)) throw this.unexpected(what);
    return this.advance();
  }

  accept(token: string): boolean {
    if (this.next !== token) return false;
    this.advance();
    return true;
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.unexpected(`'${token}'`);
  }

  unexpected(what: string): CompileError {
    return this.error(`expected ${what}, found ${this.next === '' ? 'the end' : `'${this.next}'`}`);
  }

  oneOf<Word extends string>(words: readonly Word[], what: string): Word {
    if (!words.includes(this.next as Word)) throw this.unexpected(what);
    return this.advance() as Word;
  }

  integer(): number {
    return Number(this.take(/^\d+$/, 'an integer'));
  }

  /** A bare word or a quoted string. */
  word(): string {
    const { span } = this;
    return this.unquote(this.take(/^(\w|".)/, 'a name'), span);
  }

  /** The name that the source gave the thing that a `%`, `@` or `$` token stands for. */
  hintOf(token: string, span: Span): string {
    const stem = token.slice(1).replace(/#\d+$/, '');
    return /^\d+$/.test(stem) ? '' : this.unquote(stem, span);
  }

  /** Items separated by commas, up to and including `close`. */
  list<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    this.nested(() => {
      while (!this.accept(close)) {
        if (items.length > 0) this.expect(',');
        items.push(item());
      }
    });
    return items;
  }

  nested<Result>(parse: () => Result): Result {
    if (++this.depth > MAX_NESTING) throw this.error(`nested more than ${MAX_NESTING} deep`);
    const result = parse();
    this.depth--;
    return result;
  }

  /** `[flat location=2]`, or nothing. */
  properties(kinds: PropertyKinds = ATTRIBUTE_KINDS): Properties {
    const entries: [string, unknown][] = [];
    if (this.accept('[')) {
      while (!this.accept(']')) {
        const { span } = this;
        const name = this.take(/^[a-z]/i, 'the name of a property');
        const value = this.accept('=') ? this.property() : true;
        const kind = kinds.get(name);
        if (kind?.accepts(value) === false) throw this.error(`${name} takes ${kind.description}`, span);
        entries.push([name, value]);
      }
    }
    return Object.fromEntries(entries);
  }

  private property(): unknown {
    if (this.accept('(')) return this.list(')', () => this.property());
    if (this.next === '[') return this.nested(() => this.properties());
    return /^-?\d+(\.|e|$)/.test(this.next) ? Number(this.take(/./, 'a number')) : this.word();
  }

  private unquote(text: string, span: Span): string {
    try {
      return text.startsWith('"') ? JSON.parse(text) : text;
    } catch {
      throw this.error('this string has a bad escape', span);
    }
  }
}
