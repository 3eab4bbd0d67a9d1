/** The shaders that the files, folders and globs of a command line stand for. */
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { globSync, isDynamicPattern } from 'tinyglobby';
import { formatOfFile } from '../formats/detect.ts';
import { UsageError } from '../ir/diagnostics.ts';

export interface Input {
  path: string;
  /** Its path below the folder that it was found in, or else its base name. */
  name: string;
}

function expand(given: string): Input[] {
  const found = statSync(given, { throwIfNoEntry: false });
  if (found === undefined && isDynamicPattern(given)) {
    return globSync(given)
      .sort()
      .map((path) => ({ path, name: basename(path) }));
  }
  if (!found?.isDirectory()) return [{ path: given, name: basename(given) }];
  const names = globSync('**', { cwd: given }).filter((name) => formatOfFile(name) !== undefined);
  return names.sort().map((name) => ({ path: join(given, name), name }));
}

export function expandInputs(paths: readonly string[]): Input[] {
  return paths.flatMap((given) => {
    const inputs = expand(given);
    if (inputs.length === 0) throw new UsageError(`there is no shader in ${given}`);
    return inputs;
  });
}
