import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { decode, encode } from 'fast-png';
import { afterAll, expect, test } from 'vitest';

const folder = mkdtempSync(join(tmpdir(), 'nir-'));
afterAll(() => rmSync(folder, { recursive: true }));

function nir(line, files = {}) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const cli = join(import.meta.dirname, '../../dist/nir.cjs');
  return spawnSync(process.execPath, [cli, ...line.split(' ')], { cwd: folder, encoding: 'utf8' });
}

const pixelsOf = (name) => [...decode(readFileSync(join(folder, name))).data];

test('nir run prints the words, and saves a buffer', () => {
  const source = `#version 450
    layout(binding = 0) buffer Data { int data[]; };
    layout(binding = 1) buffer Other { uint other; };
    uniform int step;
    void main() { data[gl_WorkGroupID.x] += step; other |= 0x20202020; }`;
  const line = 'run a.comp --words 1,-1,0x10 --workgroups 3 --uniform step=-2 --buffer other=in --save other=out -j 1';
  expect(nir(line, { 'a.comp': source, in: 'WORD' })).toMatchObject({
    status: 0,
    stdout: '4294967295 4294967293 14\n',
  });
  expect(readFileSync(join(folder, 'out'), 'utf8')).toBe('word');
  expect(nir('run a.comp --words 1 -j 1')).toMatchObject({
    status: 2,
    stderr: "nir: the shader uses 'Other', which was not given\n",
  });
});

test("nir render draws Shadertoy's picture upright, with its channels and its time", () => {
  const files = {
    'toy.glsl':
      'void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p / iResolution.xy); c.gb = vec2(p.y < 1., iTime); }',
    'in.png': encode({ width: 1, height: 2, channels: 1, data: Uint8Array.of(10, 200) }),
  };
  const line =
    'render toy.glsl -o %02d.png --size 1x2 --texture iChannel0=in.png --uniform time=0.2 --frames 2 --fps 5';
  const { status, stderr } = nir(line, files);
  expect([status, stderr]).toEqual([0, expect.stringMatching(/^[\d.e-]+ Mpixel\/s\n$/)]);
  expect(pixelsOf('00.png')).toEqual([10, 0, 51, 255, 200, 255, 51, 255]);
  expect(pixelsOf('01.png')[2]).toBe(102);
});

test('nir test counts, and fails if a test does', () => {
  const probing = (red) =>
    `[fragment shader]\nvoid main() { gl_FragColor = vec4(1.0); }\n[test]\ndraw rect -1 -1 2 2\nprobe rgb 0 0 ${red} 1 1`;
  const { status, stdout } = nir('test . absent', { 'a.shader_test': probing(1), 'b.shader_test': probing(0) });
  expect([status, ...stdout.split('\n')]).toEqual([
    1,
    'fail b.shader_test: line 5: at (0, 0), expected 0 1 1 but found 1 1 1',
    expect.stringMatching(/^fail absent: .*cannot read it/),
    '1 passed, 2 failed, 0 skipped',
    '',
  ]);
});
