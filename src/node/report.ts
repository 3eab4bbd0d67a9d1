/** Tells the user what went wrong, and chooses the exit status. */
import { inspect } from 'node:util';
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

export function describeFailure(error: unknown): { status: Exit; message: string } {
  if (error instanceof CompileError) {
    return { status: Exit.BadInput, message: error.diagnostics.map(formatDiagnostic).join('\n') };
  }
  if (error instanceof UsageError) return { status: Exit.BadUsage, message: `nir: ${error.message}` };
  return {
    status: Exit.Bug,
    message: `nir: this is a bug in nir; please report it, with the input.\n${inspect(error)}`,
  };
}

export function report(error: unknown): Exit {
  // Commander has printed its own message, or the help.
  if (error instanceof CommanderError) return error.exitCode === 0 ? Exit.Done : Exit.BadUsage;
  const { status, message } = describeFailure(error);
  console.error(message);
  return status;
}
