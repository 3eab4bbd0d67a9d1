/**
 * Lays lines out, and keeps the source map. Writers spell everything with its spaces, and minifying drops them here.
 */
import type { Span } from '../../../ir/diagnostics.ts';
import type { Module } from '../../../ir/module.ts';
import { sourceMapOf } from './source-map.ts';

const INDENT = '  ';

/** Any space, or else what keeps one: a string, two words, and the operators of `a - -b`, `a / *p` and `a & &b`. */
const SPACES = /("(?:\\.|[^"\\])*"|[\w\x80-\uffff] (?=[\w\x80-\uffff])|- (?=-)|\/ (?=\*)|& (?=&))| /g;

export class Printer {
  text = '';
  protected indent = '';
  /** Whether minified text ends in a word, which the next line must not run into. */
  private endsInWord = false;
  /** Pairs of an offset into the text and the span that it came from. */
  private readonly marks: number[] | null;

  constructor(
    private readonly module: Module,
    readonly minify: boolean,
    sourceMap = false,
  ) {
    this.marks = sourceMap ? [] : null;
  }

  line(text: string, span: Span = 0): void {
    const start = !this.minify ? this.indent : this.endsInWord && /^[\w\x80-\uffff]/.test(text) ? ' ' : '';
    if (span !== 0) this.marks?.push(this.text.length + start.length, span);
    if (this.minify) {
      this.text += start + text.replace(SPACES, '$1');
      this.endsInWord = /\w$/.test(text);
    } else this.text += `${start}${text}\n`;
    this.module.checkOutputSize(this.text.length);
  }

  /** An empty line between declarations. */
  gap(): void {
    if (!this.minify && this.text !== '') this.text += '\n';
  }

  /** Prints `head {`, and indents what follows. */
  open(head: string, span: Span = 0): void {
    this.line(head === '' ? '{' : `${head} {`, span);
    this.indent += INDENT;
  }

  /** Prints `} head {`. */
  reopen(head: string, span: Span): void {
    this.outdent();
    this.open(`} ${head}`, span);
  }

  /** Prints `}` and then `tail`. */
  close(tail = ''): void {
    this.outdent();
    this.line(`}${tail}`);
  }

  /** The whole output: `prologue`, which may depend on what the functions turned out to need, and then the text. */
  finish(prologue: string): { code: string; map?: string } {
    const start = this.minify || prologue === '' ? prologue : `${prologue}\n`;
    const code = start + this.text;
    return this.marks === null ? { code } : { code, map: sourceMapOf(this.module, code, this.marks, start.length) };
  }

  protected outdent(): void {
    this.indent = this.indent.slice(INDENT.length);
  }
}
