/** Source maps, version 3, from the places that the printer marked. */
import { encode, type SourceMapSegment } from '@jridgewell/sourcemap-codec';
import type { Module } from '../../../ir/module.ts';

/** @param marks Pairs of an offset and a span, in order. The offsets count from `start` in `code`. */
export function sourceMapOf(module: Module, code: string, marks: readonly number[], start: number): string {
  const sources: string[] = [];
  const lines: SourceMapSegment[][] = [[]];
  let lineStart = 0;
  let lineEnd = code.indexOf('\n');
  for (let i = 0; i < marks.length; i += 2) {
    const offset = start + marks[i];
    for (; lineEnd >= 0 && lineEnd < offset; lineEnd = code.indexOf('\n', lineStart)) {
      lines.push([]);
      lineStart = lineEnd + 1;
    }
    const { file, line, column } = module.locate(marks[i + 1]);
    if (line <= 0) continue;
    if (!sources.includes(file)) sources.push(file);
    const origin = [sources.indexOf(file), line - 1, Math.max(0, column - 1)] as const;
    const segments = lines[lines.length - 1];
    const isRepeat = origin.every((field, index) => field === segments.at(-1)?.[index + 1]);
    if (!isRepeat) segments.push([offset - lineStart, ...origin]);
  }
  return JSON.stringify({ version: 3, names: [], sources, mappings: encode(lines) });
}
