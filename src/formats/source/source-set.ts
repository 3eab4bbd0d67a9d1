/** The text files behind one module, laid end to end so that a span is a single offset. */
import { errorAt, type Location, type Span } from '../../ir/diagnostics.ts';
import { MAX_FILE_SIZE } from '../../ir/limits.ts';
import type { Source } from '../format.ts';
import { Char } from './characters.ts';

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

function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === Char.LineFeed || (code === Char.Return && text[at + 1] !== '\n')) starts.push(at + 1);
  }
  return starts;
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
      starts = lineStartsOf(file.text);
      this.lineStarts.set(file, starts);
    }
    const offset = span - file.start;
    const line = lastAtMost(starts, (start) => start, offset);
    let end = starts[line + 1] ?? file.text.length;
    while (end > starts[line] && '\r\n'.includes(file.text[end - 1])) end--;
    const excerpt = file.text.slice(starts[line], end);
    return { file: file.name, line: line + 1, column: offset - starts[line] + 1, excerpt };
  }
}

/** For a format that has an instruction a line, so that too many are refused before any is read. */
export function limitLines({ name, text }: SourceFile, limit: number): void {
  if (text.length > limit && lineStartsOf(text).length > limit + 1) {
    throw errorAt({ file: name, line: limit + 1, column: 1 }, `the file has more than ${limit} lines`);
  }
}

/** The text of a source, without a byte order mark. Bytes count for its size, or else characters. */
export function sourceText(source: Source, filename = '<input>'): string {
  if ((typeof source === 'string' ? source.length : source.byteLength) > MAX_FILE_SIZE) {
    const message = `the file is larger than the limit of ${MAX_FILE_SIZE >> 20} MiB`;
    throw errorAt({ file: filename, line: 1, column: 1 }, message);
  }
  return typeof source === 'string' ? source.replace(/^\uFEFF/, '') : new TextDecoder().decode(source);
}
