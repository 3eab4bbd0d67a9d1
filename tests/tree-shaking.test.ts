import { runInNewContext } from 'node:vm';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { compile } from '../src/index.ts';

test('a bundle keeps the opcodes that are only looked up by name', () => {
  const source =
    '#version 330\nuniform sampler2D map; in vec2 at; out vec4 color;\nvoid main() { color = texelFetch(map, ivec2(at), 0); }';
  const { code } = compile(source, { filename: 'fetch.frag', to: 'nir', target: 'v3d' });
  expect(code).toContain('txf');
  const contents = "import { readNir } from 'nir-ts/nir'; result.stage = readNir(code).entry.stage;";
  const [bundle] = buildSync({
    stdin: { contents, resolveDir: import.meta.dirname },
    bundle: true,
    write: false,
    logLevel: 'error',
  }).outputFiles;
  const result = {};
  runInNewContext(bundle.text, { code, result, TextDecoder, TextEncoder });
  expect(result).toEqual({ stage: 'fragment' });
});
