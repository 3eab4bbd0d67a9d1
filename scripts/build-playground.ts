/** Bundles the playground into dist/playground, a folder that any static server can serve. */
import { rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from './build-command.ts';

const OUTPUT = 'dist/playground';

export async function buildPlayground(): Promise<void> {
  rmSync(OUTPUT, { recursive: true, force: true });
  const { metafile } = await build({
    entryPoints: [
      ...['index.html', 'icon.svg', 'style.css', 'main.ts'].map((file) => `playground/${file}`),
      { in: 'playground/worker/main.ts', out: 'worker' },
    ],
    loader: { '.html': 'copy', '.svg': 'copy', '.frag': 'text', '.comp': 'text', '.wgsl': 'text' },
    outdir: OUTPUT,
    entryNames: '[name]',
    bundle: true,
    minifyWhitespace: true,
    minifySyntax: true,
    target: 'es2022',
    metafile: true,
  });
  writeFileSync(`${OUTPUT}/LICENSES.txt`, licencesOf(Object.keys(metafile.inputs)));
}
