import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { findPasses, findProfiles } from '../scripts/generate-lists.ts';
import { listPasses } from '../scripts/list-passes.ts';
import { readNir, writeNir } from '../src/formats/nir/index.ts';
import * as passes from '../src/passes/all.ts';
import * as profiles from '../src/targets/profiles/all.ts';

const root = resolve(import.meta.dirname, '..');
const pages = globSync(['*.md', 'docs/*.md'], { cwd: root }).map((name) => [
  name,
  readFileSync(`${root}/${name}`, 'utf8'),
]);

/** An example that says what it prints, as `// contains: text`, is a whole program. */
const examples = pages.flatMap(([name, text]) =>
  [...text.matchAll(/^```ts\n([\s\S]*?)^```/gm)]
    .filter(([, code]) => code.includes('// contains: '))
    .map(([, code], i) => [name, i + 1, code]),
);

test.each(examples)('%s, example %i, prints what it says', (_page, _number, code) => {
  const { stdout, stderr } = spawnSync(process.execPath, ['--input-type=module'], {
    cwd: root,
    input: code,
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  for (const [, expected] of code.matchAll(/\/\/ contains: (.*)/g)) expect(stdout).toContain(expected);
});

test('the IR in docs/ir.md is as the printer writes it', () => {
  const [, text] = readFileSync(`${root}/docs/ir.md`, 'utf8').match(/^```\n(nir 1[\s\S]*?)^```/m);
  expect(writeNir(readNir(text))).toBe(text);
});

test.each([
  ['passes', passes, findPasses],
  ['profiles', profiles, findProfiles],
])('the list of %s is up to date: npm run generate', (_, listed, find) => {
  expect(Object.keys(listed).sort()).toEqual(
    find()
      .flatMap(([, names]) => names)
      .sort(),
  );
});

test('docs/passes.md is up to date: npm run docs', () => {
  expect(readFileSync(`${root}/docs/passes.md`, 'utf8')).toBe(listPasses());
});

test.each(pages)('the links of %s lead somewhere', (name, text) => {
  const targets = [...text.matchAll(/\]\((?!https?:|#)([^)#\s]+\.\w+)[^)]*\)/g)].map(([, path]) =>
    resolve(root, dirname(name), path),
  );
  expect(targets.filter((path) => !existsSync(path))).toEqual([]);
});
