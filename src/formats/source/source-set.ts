/** The text files behind one module, laid end to end so that a span is a single offset. */
import { errorAt, type Location, type Span } from '../../ir/diagnostics.ts';
import { MAX_SOURCE_SIZE } from '../../ir/limits.ts';
import type { Source } from '../format.ts';

export interface SourceFile {
  readonly name: string;
  readonly text: string;
  /** The span of its first character: add an offset into `text` to get any other. */
  readonly start: Span;
}

/** The index of the last item whose key is at most `limit`. */
export function lastAtMost<Item>(items: readonly Item[], key: (item: Item) => number, limit: number): number {
  let low = 0;
  for (let high = items.length - 1; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if (key(items[middle]) <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

export class SourceSet {
  readonly files: SourceFile[] = [];
  private readonly lineStarts = new Map<SourceFile, number[]>();
  private end: Span = 1;

  add(name: string, text: string): SourceFile {
    const file = { name, text, start: this.end };
    this.files.push(file);
    this.end += text.length + 1;
    return file;
  }

  /** Span 0 gives the first file, with no line. Lines are found only here, so reading pays nothing for them. */
  locate(span: Span): Location {
    const file = this.files[lastAtMost(this.files, ({ start }) => start, span)];
    if (span === 0) return { file: file.name, line: 0, column: 0 };
    let starts = this.lineStarts.get(file);
    if (starts === undefined) {
      starts = [0, ...Array.from(file.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
      this.lineStarts.set(file, starts);
    }
    const offset = span - file.start;
    const line = lastAtMost(starts, (start) => start, offset);
    const excerpt = file.text.slice(starts[line], starts[line + 1]).replace(/\r?\n?$/, '');
    return { file: file.name, line: line + 1, column: offset - starts[line] + 1, excerpt };
  }
}

/** The text of a source, without a byte order mark. Bytes count for its size, or else characters. */
export function sourceText(source: Source, filename = '<input>', limit = MAX_SOURCE_SIZE): string {
  if ((typeof source === 'string' ? source.length : source.byteLength) > limit) {
    throw errorAt({ file: filename, line: 1, column: 1 }, `the file is larger than the limit of ${limit >> 20} MiB`);
  }
  return typeof source === 'string' ? source.replace(/^\uFEFF/, '') : new TextDecoder().decode(source);
}
