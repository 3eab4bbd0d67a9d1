/** Text in which each line knows the lines of the source that it comes from. */
import { eachMapping, TraceMap } from '@jridgewell/trace-mapping';
import type { Instr } from '../../src/ir/instr.ts';
import type { Module } from '../../src/ir/module.ts';
import { Printer } from '../../src/ir/print.ts';

export interface Line {
  text: string;
  sources: number[];
  /** In a diff. A gap stands for unchanged lines. */
  change?: 'added' | 'removed' | 'gap';
}

const plainLines = (text: string): Line[] =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => ({ text: line, sources: [] }));

export function listText(code: string, map: string | undefined, filename: string): Line[] {
  const lines = plainLines(code);
  if (map === undefined) return lines;
  const traced = new TraceMap(map);
  const file = traced.resolvedSources[traced.sources.indexOf(filename)];
  eachMapping(traced, ({ source, generatedLine, originalLine }) => {
    if (source === file && originalLine !== null) lines[generatedLine - 1].sources.push(originalLine);
  });
  return lines;
}

export function sourcesOf(instr: Instr, module: Module, filename: string): number[] {
  const { file, line } = module.locate(instr.span);
  return file === filename && line > 0 ? [line] : [];
}

/** The printer escapes control characters in names, so this can only be a separator. */
const SEPARATOR = '\0';

export function listIr(module: Module, filename: string): Line[] {
  const printer = new Printer((instr, line) => [line, ...sourcesOf(instr, module, filename)].join(SEPARATOR));
  return plainLines(printer.module(module)).map((line) => {
    const [text, ...sources] = line.text.split(SEPARATOR);
    return { text, sources: sources.map(Number) };
  });
}
