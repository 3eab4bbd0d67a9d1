/** Reading and writing files. A failure is a diagnostic on the file, and never leaves half of one. */
import { lstatSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { type CompileError, errorAt } from '../ir/diagnostics.ts';
import { report } from './report.ts';

function failureTo(verb: string, file: string, { errno = 0, message }: NodeJS.ErrnoException): CompileError {
  return errorAt({ file, line: 0, column: 0 }, `cannot ${verb} it: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
}

function attempt<Result>(verb: string, file: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw failureTo(verb, file, error as Error);
  }
}

/** `-` is standard input. */
export function readInput(path: string): Buffer {
  return attempt('read', path, () => readFileSync(path === '-' ? 0 : path));
}

export function readJson(path: string): unknown {
  const text = new TextDecoder().decode(readInput(path));
  return attempt('parse', path, () => JSON.parse(text));
}

/** Replaces a file whole, or leaves it as it was. `-` is standard output. */
export function writeOutput(path: string, content: string | Uint8Array | Uint32Array): void {
  const data =
    typeof content === 'string' ? content : new Uint8Array(content.buffer, content.byteOffset, content.byteLength);
  if (path === '-') writeStandardOutput(data);
  else attempt('write', path, () => replaceFile(path, data));
}

function writeStandardOutput(data: string | Uint8Array): void {
  process.stdout.once('error', (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave when it has seen enough.
    process.exit(error.code === 'EPIPE' ? undefined : report(failureTo('write', '<stdout>', error)));
  });
  process.stdout.write(data);
}

function replaceFile(path: string, data: string | Uint8Array): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  // Renaming over /dev/null or a pipe would destroy it.
  if (existing !== undefined && !existing.isFile()) {
    writeFileSync(path, data);
    return;
  }
  const target = existing !== undefined && lstatSync(path).isSymbolicLink() ? realpathSync(path) : path;
  const temporary = `${dirname(target)}/.nir-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(temporary, data, { mode: existing?.mode });
    renameSync(temporary, target);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** A text that changes whenever the file is changed, made or removed. */
export function stampOf(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return '';
  }
}
