/** Collects what a text reader finds wrong, so that one run reports several errors. */
import { CompileError, type Diagnostic, type Span } from '../../ir/diagnostics.ts';
import type { SourceSet } from './source-set.ts';

/** Past this many errors the rest are mostly echoes of the first, so reading stops. */
export const MAX_ERRORS = 20;
const MAX_WARNINGS = 100;

/** A further place that explains a diagnostic. */
export interface Note {
  span: Span;
  message: string;
}

/** Thrown by `fail` and caught by `recover`. One object serves for all, which spares a stack trace each time. */
const ABANDONED = new Error('a reader abandoned a construct outside Reporter.recover');

export class Reporter {
  readonly errors: Diagnostic[] = [];
  readonly warnings: Diagnostic[] = [];

  constructor(private readonly sources: Pick<SourceSet, 'locate'>) {}

  /** Records an error and goes on, unless there are too many. A second error at one place is dropped. */
  error(span: Span, message: string, notes?: readonly Note[]): void {
    const error = this.diagnostic('error', span, message, notes);
    const isEcho = ({ file, line, column }: Diagnostic): boolean =>
      file === error.file && line === error.line && column === error.column;
    if (!this.errors.some(isEcho)) this.errors.push(error);
    if (this.errors.length >= MAX_ERRORS) this.throwIfFailed();
  }

  /** Records an error and abandons the work of the nearest `recover`. */
  fail(span: Span, message: string, notes?: readonly Note[]): never {
    this.error(span, message, notes);
    throw ABANDONED;
  }

  /** Abandons the work of the nearest `recover` in silence, because it depends on something already reported. */
  abandon(): never {
    throw ABANDONED;
  }

  /** Records an error that nothing can follow, and throws all so far. */
  fatal(span: Span, message: string, notes?: readonly Note[]): never {
    this.error(span, message, notes);
    throw this.failure();
  }

  warn(span: Span, message: string, notes?: readonly Note[], severity: 'warning' | 'note' = 'warning'): void {
    if (this.warnings.length < MAX_WARNINGS) this.warnings.push(this.diagnostic(severity, span, message, notes));
  }

  /** Runs `work`, and says whether it got to its end without a `fail`. */
  recover(work: () => void): boolean {
    try {
      work();
      return true;
    } catch (thrown) {
      this.absorb(thrown);
      return false;
    }
  }

  /** For a `catch` of one's own, where the closure of `recover` would cost: rethrows all but what `fail` threw. */
  absorb(thrown: unknown): void {
    if (thrown !== ABANDONED) throw thrown;
  }

  /** Throws one `CompileError` with every error so far, if there is any. */
  throwIfFailed(): void {
    if (this.errors.length > 0) throw this.failure();
  }

  /** Within one file, errors stand in the order of their lines, whatever order they were found in. */
  private failure(): CompileError {
    const files = [...new Set(this.errors.map(({ file }) => file))];
    const byPlace = (a: Diagnostic, b: Diagnostic): number =>
      files.indexOf(a.file) - files.indexOf(b.file) || a.line - b.line || a.column - b.column;
    return new CompileError(this.errors.toSorted(byPlace));
  }

  private diagnostic(
    severity: Diagnostic['severity'],
    span: Span,
    message: string,
    notes?: readonly Note[],
  ): Diagnostic {
    const diagnostic: Diagnostic = { ...this.sources.locate(span), severity, message };
    if (notes?.length) diagnostic.notes = notes.map((note) => this.diagnostic('note', note.span, note.message));
    return diagnostic;
  }
}
