import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { nir, scratchFolder } from '../support/cli.ts';

const folder = scratchFolder();
const source = 'uniform mediump float gain; void main() { gl_FragColor = gl_FragCoord * gain; }';
writeFileSync(`${folder}/a.frag`, source);

test("prints the library's reflection of the chosen output", () => {
  const { stdout } = nir(folder, 'reflect', 'a.frag', '--to', 'wgsl', '--coordinates', 'gl');
  expect(JSON.parse(stdout)).toEqual(compile(source, { filename: 'a.frag', to: 'wgsl', coordinates: 'gl' }).reflection);
  expect(stdout).toContain('"standsFor": "coordinates"');
});

test("writes TypeScript to a .ts file, for the input's own format by default", () => {
  expect(nir(folder, 'reflect', 'a.frag', '-o', 'a.ts').status).toBe(0);
  expect(readFileSync(`${folder}/a.ts`, 'utf8')).toContain('export interface Resources {\n  gain: number;\n}');
});
