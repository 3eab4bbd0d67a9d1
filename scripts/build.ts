/** Bundles each subpath that package.json exports, and the command line. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { buildCommand } from './build-command.ts';
import { buildPlayground } from './build-playground.ts';
import { shortenMembers } from './shorten-members.ts';

const { exports } = JSON.parse(readFileSync('package.json', 'utf8'));
const subpaths = Object.values<{ default: string }>(exports).filter((subpath) => subpath.default !== undefined);
const shared = { bundle: true, format: 'esm', target: 'es2022', packages: 'external', outdir: 'dist' } as const;

/** A user's bundler drops whole chunks, and chunks follow entry points: so each of these is one, and comes alone. */
const PARTS = [
  ...['glsl', 'wgsl'].flatMap((format) => [
    `src/formats/${format}/read/read.ts`,
    `src/formats/${format}/write/write.ts`,
  ]),
  'src/passes/optimize.ts',
];

// Chunks are named by their content, so stale ones would pile up.
for (const chunks of ['dist/chunks', 'dist/cli']) rmSync(chunks, { recursive: true, force: true });
const { metafile } = await build({
  ...shared,
  entryPoints: [...subpaths.map((subpath) => subpath.default.replace('dist', 'src').replace(/js$/, 'ts')), ...PARTS],
  outbase: 'src',
  splitting: true,
  chunkNames: 'chunks/[hash]',
  metafile: true,
});
// Profiles and stack traces read better with NAMES=1.
if (!process.env.NAMES) {
  const paths = Object.keys(metafile.outputs);
  const shortened = shortenMembers(paths.map((path) => readFileSync(path, 'utf8')));
  for (const [i, path] of paths.entries()) writeFileSync(path, shortened[i]);
}
await buildCommand();
await buildPlayground();
