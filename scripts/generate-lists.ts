/** Writes the lists of all passes and of all profiles from the files that hold them. */
import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { globSync } from 'tinyglobby';

const SOURCE = resolve(import.meta.dirname, '../src');

type Found = [file: string, names: string[]][];

function findIn(folder: string, namesIn: (source: string) => string[], ignore: string[] = []): Found {
  const cwd = `${SOURCE}/${folder}`;
  const found: Found = globSync('**/*.ts', { cwd, ignore }).map((file) => [
    file,
    namesIn(readFileSync(`${cwd}/${file}`, 'utf8')),
  ]);
  return found.filter(([, names]) => names.length > 0);
}

/** A pass takes a module, and perhaps options, and says whether it changed anything. A predicate is none. */
function passesIn(source: string): string[] {
  const functions = [
    ...source.matchAll(/^export function (\w+)\(\s*(?:module|\{[^}]*\}): Module(.*?)\): (.*?) \{$/gms),
  ];
  const passes = functions.filter(
    ([, name, rest, result]) =>
      result === 'boolean' && /^$|Options|State| = /.test(rest) && !/^(is|has|can)[A-Z]/.test(name),
  );
  const sweepSteps = source.matchAll(/^export const (\w+) = only\(/gm);
  return [...passes, ...sweepSteps].map(([, name]) => name);
}

const profilesIn = (source: string): string[] => source.match(/(?<=^export const )\w+(?=: Profile =)/gm) ?? [];

export const findPasses = (): Found => findIn('passes', passesIn, ['pass.ts', 'manager.ts', 'rules']);
export const findProfiles = (): Found => findIn('targets/profiles', profilesIn);

function writeList(folder: string, comment: string, found: Found): void {
  const lines = found.map(([file, names]) => `export { ${names.join(', ')} } from './${file}';\n`);
  writeFileSync(
    `${SOURCE}/${folder}/all.ts`,
    `/** ${comment} \`npm run generate\` writes this file. */\n\n${lines.join('')}`,
  );
}

if (process.argv[1] === import.meta.filename) {
  writeList('passes', 'Every pass. `--passes` knows each by its name in snake case.', findPasses());
  writeList('targets/profiles', 'Every built-in profile.', findProfiles());
}
