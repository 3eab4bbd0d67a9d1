import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { nir, scratchFolder } from '../support/cli.ts';

const folder = scratchFolder();
const files = {
  'lib/gain.glsl': 'uniform float gain;',
  'a.vert': '#version 330\nout vec2 uv; out float fade; void main() { uv = vec2(0); fade = 1.0; }',
  'a.frag': '#version 330\n#include <gain.glsl>\nin float fade; out float o; void main() { o = fade * gain * SCALE; }',
  'bindings.json': '{ "gl_DefaultUniformBlock": { "binding": 7 } }',
  'bad.frag': '#version 330\nvoid main() {\n  a = 1;\n  b = 2;\n}',
};
mkdirSync(`${folder}/lib`);
for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);

test('--program writes a file for each stage, with -I, -D and --bindings', () => {
  const flags = '--program --out-dir out --to wgsl -I lib -DSCALE=2.5 --bindings bindings.json'.split(' ');
  expect(nir(folder, 'compile', 'a.vert', 'a.frag', ...flags)).toMatchObject({ status: 0, stderr: '' });
  expect(readdirSync(`${folder}/out`)).toEqual(['a.frag.wgsl', 'a.vert.wgsl']);
  expect(readFileSync(`${folder}/out/a.frag.wgsl`, 'utf8')).toMatch(/@binding\(7\).*@location\(1\) fade.*2\.5/s);
});

test('check goes through all its files, and --json lists what it found', () => {
  const { status, stdout } = nir(folder, 'check', 'bad.frag', 'missing.frag', 'a.vert', '--json');
  expect(status).toBe(1);
  expect(JSON.parse(stdout).map(({ file, line }) => `${file}:${line}`)).toEqual([
    'bad.frag:3',
    'bad.frag:4',
    'missing.frag:0',
  ]);
});
