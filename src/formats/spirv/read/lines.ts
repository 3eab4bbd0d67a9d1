/** Source positions. A span is a word offset, and the line instruction before it, if any, tells the rest. */
import type { Location, Span } from '../../../ir/diagnostics.ts';
import { lastAtMost } from '../../source/source-set.ts';
import { Spv } from '../grammar.generated.ts';
import type { Reader } from './reader.ts';

/** Instructions of NonSemantic.Shader.DebugInfo.100. */
const enum DebugInfo {
  Source = 35,
  Line = 103,
  NoLine = 104,
}

export class Lines {
  private readonly marks: { offset: number; file: string; line: number; column: number }[] = [];
  private isSorted = false;

  constructor(private readonly filename: string) {}

  /** Takes in an OpLine or an OpNoLine. */
  record(r: Reader): void {
    if (r.opcode === Spv.NoLine) this.end(r.at);
    else this.add(r, r.peek(r.word(1)), r.word(2), r.word(3));
  }

  recordExtended(r: Reader, set: string): void {
    if (set !== 'NonSemantic.Shader.DebugInfo.100') return;
    const which = r.word(4);
    if (which === DebugInfo.Source) r.define(2, r.entity(5));
    else if (which === DebugInfo.Line) this.add(r, r.peek(r.word(5)), r.integer(6), r.integer(8));
    else if (which === DebugInfo.NoLine) this.end(r.at);
  }

  /** No line holds from here on. */
  end(offset: number): void {
    if (this.marks.length > 0) this.marks.push({ offset, file: this.filename, line: 0, column: 0 });
  }

  locate(span: Span): Location {
    // Blocks are not read in the order in which they stand.
    if (!this.isSorted) this.marks.sort((a, b) => a.offset - b.offset);
    this.isSorted = true;
    const mark = this.marks[lastAtMost(this.marks, ({ offset }) => offset, span)];
    const word = span === 0 ? undefined : span;
    if (mark === undefined || mark.offset > span) return { file: this.filename, line: 0, column: 0, word };
    return { file: mark.file, line: mark.line, column: mark.column, word };
  }

  private add(r: Reader, file: unknown, line: number, column: number): void {
    this.marks.push({ offset: r.at, file: typeof file === 'string' ? file : this.filename, line, column });
  }
}
