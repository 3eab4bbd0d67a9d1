import { mkdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { nir, scratchFolder } from '../support/cli.ts';

const folder = scratchFolder();
const shader = (body) =>
  `#version 300 es\nprecision highp float; in vec3 v; uniform int n; out vec4 color; void main() { ${body} }`;
mkdirSync(`${folder}/shaders`);
writeFileSync(`${folder}/shaders/a.frag`, shader('color = vec4(sqrt(v) * v, 1);'));
writeFileSync(`${folder}/shaders/b.frag`, shader('color = vec4(0); for (int i = 0; i < n; i++) color.x += v.x;'));

const figures = (...flags) => JSON.parse(nir(folder, 'stats', 'shaders', '--json', ...flags).stdout);

test('counts instructions by class, loops and the peak of live components', () => {
  const { version, shaders } = figures();
  expect(version).toBe(1);
  expect(shaders['shaders/a.frag']).toEqual({
    instructions: 5,
    alu: 1,
    transcendental: 1,
    moves: 1,
    textures: 0,
    memory: 2,
    control: 0,
    other: 0,
    loops: 0,
    registers: 6,
  });
  expect(shaders['shaders/b.frag'].loops).toBe(1);
});

test('a scalar target counts each channel', () => {
  expect(figures('--target', 'intel').shaders['shaders/a.frag']).toMatchObject({ alu: 3, transcendental: 3 });
});

test('--against says what was helped and hurt, and a bad file does not stop the rest', () => {
  writeFileSync(`${folder}/old.json`, JSON.stringify(figures()));
  writeFileSync(`${folder}/shaders/a.frag`, shader('color = vec4(v, 1);'));
  writeFileSync(`${folder}/shaders/b.frag`, shader('nonsense'));
  const { status, stdout, stderr } = nir(folder, 'stats', 'shaders', '--against', 'old.json');
  expect([status, stderr]).toEqual([1, expect.stringContaining('shaders/b.frag:2:')]);
  expect(stdout).toContain('helped shaders/a.frag: instructions 5 -> 3 (-40.0%)');
  expect(stdout).toContain('lost shaders/b.frag');
});
