/** Tells the user what went wrong, and chooses the exit status. */
import { CommanderError } from 'commander';
import { CompileError, type Diagnostic, formatDiagnostic, UsageError } from '../ir/diagnostics.ts';

export const enum Exit {
  Done = 0,
  BadInput = 1,
  BadUsage = 2,
  Bug = 70,
}

export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) console.error(formatDiagnostic(diagnostic));
}

export function report(error: unknown): Exit {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.Done : Exit.BadUsage;
  if (error instanceof CompileError) {
    printDiagnostics(error.diagnostics);
    return Exit.BadInput;
  }
  if (error instanceof UsageError) {
    console.error(`nir: ${error.message}`);
    return Exit.BadUsage;
  }
  console.error('nir: this is a bug in nir; please report it, with the input.\n', error);
  return Exit.Bug;
}
