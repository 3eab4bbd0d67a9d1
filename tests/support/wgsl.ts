/** The WGSL programs that the tests check by themselves, and the conformance suite checks against Tint and Dawn. */
import { readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandWgslVerdict } from './verdicts.ts';

const FOLDER = resolve(import.meta.dirname, '../formats/wgsl');

export interface Verdict {
  /** As it is written, which names the case. */
  line: string;
  source: string;
  /** `column: message`, or null for a valid program. */
  error: string | null;
}

function filesIn(folder: string): [name: string, text: string][] {
  const names = readdirSync(`${FOLDER}/${folder}`).sort();
  return names.map((name) => [name, readFileSync(`${FOLDER}/${folder}/${name}`, 'utf8')]);
}

/** verdicts/ has a program on each line. An indented line below it gives its first error. */
export function verdicts(): [file: string, Verdict[]][] {
  return filesIn('verdicts').map(([name, text]) => [
    name,
    Array.from(text.matchAll(/^(\S.*)(?:\n +(.*))?/gm), ([, line, error = null]) => ({
      line,
      source: expandWgslVerdict(line).code,
      error,
    })),
  ]);
}

export interface WordsCase {
  name: string;
  source: string;
  input: number[];
  expected: number[];
}

/** A compute shader whose comments give the words of its buffer before and after it runs. */
export function wordsCase(name: string, source: string): WordsCase {
  const words = (label: string): number[] =>
    Array.from(source.matchAll(new RegExp(`^// ${label}: (.*)`, 'gm'))).flatMap(([, list]) =>
      list.split(' ').map((word) => Number(word) >>> 0),
    );
  return { name, source, input: words('input'), expected: words('expect') };
}

export function programs(): WordsCase[] {
  return filesIn('programs').map(([name, source]) => wordsCase(name, source));
}

/** GLSL that needs what the WGSL writer has to rewrite. The expected words are those of glslang on lavapipe. */
export function outputPrograms(): WordsCase[] {
  return filesIn('output').map(([name, source]) => wordsCase(name, source));
}
