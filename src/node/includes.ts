/** Finds what `#include` names: beside the file that includes it, and then in each folder of `-I`. */
import { statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { sourceText } from '../formats/source/source-set.ts';
import { readInput } from './files.ts';

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** @param onLook Is told of each path before it is tried. */
export function includeFrom(
  folders: readonly string[],
  onLook?: (path: string) => void,
): (path: string, from: string) => { filename: string; source: string } | null {
  return (path, from) => {
    const candidates = isAbsolute(path) ? [path] : [dirname(from), ...folders].map((folder) => join(folder, path));
    const filename = candidates.find((candidate) => {
      onLook?.(candidate);
      return isFile(candidate);
    });
    return filename === undefined ? null : { filename, source: sourceText(readInput(filename), filename) };
  };
}
