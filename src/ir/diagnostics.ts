/** How readers, passes and writers say that the input is at fault. */

/** A position in a module's source, which `Module.locate` resolves. 0 is nowhere. */
export type Span = number;

/** Lines and columns count from 1. Binary input has `word` instead, and both are 0. */
export interface Location {
  file: string;
  line: number;
  column: number;
  /** The offset into a SPIR-V module, in words. */
  word?: number;
  /** The text of the line. */
  excerpt?: string;
}

export interface Diagnostic extends Location {
  severity: 'error' | 'warning' | 'note';
  message: string;
  /** Further places that explain it: the include and macro trail, candidate overloads. */
  notes?: Diagnostic[];
}

/** Generated and minified shaders have very long lines; only this much around the column is shown. */
const EXCERPT_REACH = 80;

/** How a message shows a character that cannot be seen, or must not reach a terminal. */
export function codePointOf(character: string): string {
  return `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`;
}

/** `file:line:column: error: text`, then the source line with a caret, then the notes. */
export function formatDiagnostic(diagnostic: Diagnostic): string {
  const { file, line, column, word, excerpt, severity, message, notes = [] } = diagnostic;
  const place = line > 0 ? `${file}:${line}:${column}` : word === undefined ? file : `${file}: word ${word}`;
  const lines = [`${place}: ${severity}: ${message.replace(/[^\P{Cc}\n]/gu, codePointOf)}`];
  if (excerpt !== undefined) {
    const start = Math.max(0, column - 1 - EXCERPT_REACH);
    const shown = excerpt.slice(start, column + EXCERPT_REACH).replace(/[^\P{Cc}\t]/gu, ' ');
    lines.push(`  ${shown}`, `  ${shown.slice(0, column - 1 - start).replace(/[^\t]/g, ' ')}^`);
  }
  return [...lines, ...notes.map(formatDiagnostic)].join('\n');
}

export class CompileError extends Error {
  override name = 'CompileError';

  constructor(readonly diagnostics: Diagnostic[]) {
    super(diagnostics.map(formatDiagnostic).join('\n'));
  }
}

export function errorAt(location: Location, message: string): CompileError {
  return new CompileError([{ ...location, severity: 'error', message }]);
}

/** The caller's options make no sense, whatever the input. */
export class UsageError extends Error {
  override name = 'UsageError';
}
