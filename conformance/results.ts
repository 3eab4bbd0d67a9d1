/** Judges of what shaders compute: the cases that state their own results, and pairs of modules on lavapipe. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { CompileError, type CompileOptions, compile } from 'nir-ts';
import { type DispatchOptions, dispatch } from 'nir-ts/run';
import { type WordsCase, wordsCase } from '../tests/support/wgsl.ts';
import { failureOf, rows, SHARED, tool } from './suite.ts';

export interface SharedCase extends WordsCase {
  file: string;
}

/** By default the compute shaders that give the words of their buffer before and after. */
export function sharedCases(pattern = /^(?!refuse).*\.(comp|wgsl)$/): SharedCase[] {
  return readdirSync(`${SHARED}/cases`)
    .filter((name) => pattern.test(name))
    .map((name) => `${SHARED}/cases/${name}`)
    .map((file) => ({ file, ...wordsCase(basename(file), readFileSync(file, 'utf8')) }));
}

/** Runs a compiled case with `spirv-words` or `wgsl-words`. */
export function wordsFault(runner: string, file: string, { input, expected }: WordsCase): string | null {
  const { stdout, stderr } = tool(runner, [file, ...input.map(String)]);
  return stdout.trim() === expected.join(' ') ? null : `gives ${stdout.trim() || stderr.trim()}`;
}

/** Runs a case on one of nir's engines. */
export function dispatchFault({ name, source, input, expected }: WordsCase, options: DispatchOptions): string | null {
  return failureOf(() => {
    const words = Uint32Array.from(input);
    dispatch(source, { ...options, filename: name, resources: { '0.0': words } });
    return words.join() === expected.join() ? null : `gives ${words.join(' ')}`;
  });
}

/** A case to refuse must get one error, at the line that it names. */
export function refusalFault({ name, source }: WordsCase, options: CompileOptions = {}): string | null {
  try {
    compile(source, { ...options, filename: name });
    return 'is accepted';
  } catch (error) {
    const lines = error instanceof CompileError ? error.diagnostics.map(({ line }) => line).join() : String(error);
    return lines === /error-line: (\d+)/.exec(source)![1] ? null : `fails at ${lines}`;
  }
}

export interface Comparison {
  path: string;
  verdict: string;
  fault: string | null;
}

/** Runs the modules of two folders against each other with `spirv-same`. */
export function compareFolders(originals: string, results: string, ...flags: string[]): Comparison[] {
  return rows('spirv-same', [...flags, originals, results]).map(([path, verdict, ...details]) => ({
    path,
    verdict,
    fault: verdict === 'differs' || verdict === 'b-fails' ? `${verdict}: ${details.join(' ')}` : null,
  }));
}

/** `120 same, 3 vacuous`. */
export function tally(comparisons: Comparison[]): string {
  const verdicts = comparisons.map(({ verdict }) => verdict);
  return [...new Set(verdicts)]
    .map((kind) => `${verdicts.filter((other) => other === kind).length} ${kind}`)
    .join(', ');
}
