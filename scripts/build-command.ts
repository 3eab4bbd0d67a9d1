/** Bundles the command line into one script that V8 can cache, and the launcher that starts it. */
import assert from 'node:assert';
import { isAscii } from 'node:buffer';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type Plugin } from 'esbuild';

const shared = { bundle: true, format: 'cjs', platform: 'node', target: 'node20' } as const;

/** Commander loads child_process, and with it the network, for subcommands in other programs. nir has none. */
const withoutChildProcess: Plugin = {
  name: 'without-child-process',
  setup(builder): void {
    builder.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'empty' } : undefined,
    );
    builder.onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

export function licencesOf(files: string[]): string {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const sections = [...folders].sort().map((folder) => {
    const licence = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
    return `${folder.replace(/^.*node_modules\//, '')}\n\n${readFileSync(`${folder}/${licence}`, 'utf8')}`;
  });
  return sections.join('\n\n');
}

export async function buildCommand(): Promise<void> {
  // Without splitting, what `import()` names stays in the one file, and is initialised when it is first asked for.
  const { metafile } = await build({
    ...shared,
    entryPoints: ['src/node/cli.ts'],
    outdir: 'dist/cli',
    entryNames: '[hash]',
    outExtension: { '.js': '.script' },
    mainFields: ['module', 'main'],
    banner: { js: "(function (require, meta) { 'use strict';" },
    footer: { js: '})' },
    define: { 'import.meta': 'meta' },
    supported: { 'dynamic-import': false },
    minify: true,
    legalComments: 'none',
    plugins: [withoutChildProcess],
    metafile: true,
  });
  writeFileSync('dist/cli/LICENSES.txt', licencesOf(Object.keys(metafile.inputs)));
  const bundle = `cli/${basename(Object.keys(metafile.outputs)[0])}`;
  assert(isAscii(readFileSync(`dist/${bundle}`)), 'the launcher reads the bundle as ASCII');
  await build({
    ...shared,
    entryPoints: ['src/node/launcher.ts'],
    outfile: 'dist/nir.cjs',
    define: { BUNDLE: JSON.stringify(bundle) },
  });
  chmodSync('dist/nir.cjs', 0o755);
}
