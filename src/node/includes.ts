/** Finds what `#include` names: beside the file that includes it, and then in each folder of `-I`. */
import { statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import type { ReadOptions } from '../formats/format.ts';
import { sourceText } from '../formats/source/source-set.ts';
import { readInput } from './files.ts';

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function includeFrom(folders: readonly string[]): NonNullable<ReadOptions['include']> {
  return (path, from) => {
    const candidates = isAbsolute(path) ? [path] : [dirname(from), ...folders].map((folder) => join(folder, path));
    const filename = candidates.find(isFile);
    return filename === undefined ? null : { filename, source: sourceText(readInput(filename)) };
  };
}
