/** Where a span lies, through macros, includes and `#line`. */
import type { Location, Span } from '../../../../ir/diagnostics.ts';
import type { Note } from '../../../source/reporter.ts';
import { lastAtMost, type SourceFile, SourceSet } from '../../../source/source-set.ts';
import type { Macro } from './macros.ts';

/** Spans from here on are those of tokens that macros made. */
const FIRST_EXPANDED = 1 << 29;
const LONGEST_TRAIL = 8;

interface Expansion {
  /** The span of the first token of the body. The others follow one by one. */
  start: Span;
  macro: Macro;
  use: Span;
}

interface LineMark {
  span: Span;
  /** What to add to the true line number. */
  shift: number;
  name: string;
}

export class Origins {
  private readonly sources = new SourceSet();
  private readonly expansions: Expansion[] = [];
  private readonly includedAt = new Map<SourceFile, Span>();
  private readonly lineMarks = new Map<SourceFile, LineMark[]>();
  private nextExpanded = FIRST_EXPANDED;

  addFile(name: string, text: string, includedAt: Span = 0): SourceFile {
    const file = this.sources.add(name, text);
    if (includedAt !== 0) this.includedAt.set(file, includedAt);
    return file;
  }

  /** Returns the span of the first token of the macro's body in this use of it. */
  addExpansion(macro: Macro, use: Span): Span {
    const start = this.nextExpanded;
    this.expansions.push({ start, macro, use });
    this.nextExpanded += macro.body.length + 1;
    return start;
  }

  /** Says that the line after the one at `span` has this number, and perhaps another file name. */
  markLine(span: Span, line: number, name?: string): void {
    const file = this.fileAt(span);
    const marks = this.lineMarks.get(file) ?? [];
    marks.push({
      span,
      shift: line - this.sources.locate(span).line - 1,
      name: name ?? marks.at(-1)?.name ?? file.name,
    });
    this.lineMarks.set(file, marks);
  }

  /** A token from a macro lies where the outermost macro was used. */
  locate(span: Span): Location {
    let written = span;
    while (written >= FIRST_EXPANDED) written = this.expansionAt(written).use;
    const location = this.sources.locate(written);
    const marks = this.lineMarks.get(this.fileAt(written));
    if (marks === undefined || written <= marks[0].span) return location;
    const { shift, name } = marks[lastAtMost(marks, (mark) => mark.span, written - 1)];
    return { ...location, line: location.line + shift, file: name };
  }

  /** The macros that made the token at `span`, outermost first, and then the includes that led to it. */
  trail(span: Span): Note[] {
    const notes: Note[] = [];
    let written = span;
    while (written >= FIRST_EXPANDED) {
      const { start, macro, use } = this.expansionAt(written);
      notes.push({ span: macro.body[written - start].span, message: `in the macro '${macro.name}'` });
      written = use;
    }
    notes.reverse().splice(LONGEST_TRAIL / 2, notes.length - LONGEST_TRAIL);
    for (let at = this.includedAt.get(this.fileAt(written)); at; at = this.includedAt.get(this.fileAt(at))) {
      notes.push({ span: at, message: 'included from here' });
    }
    return notes;
  }

  private fileAt(span: Span): SourceFile {
    const { files } = this.sources;
    return files[lastAtMost(files, ({ start }) => start, span)];
  }

  private expansionAt(span: Span): Expansion {
    return this.expansions[lastAtMost(this.expansions, ({ start }) => start, span)];
  }
}
