import { expect, test } from 'vitest';
import { compileProgram } from '../../../src/index.ts';
import { draw } from '../../../src/run/index.ts';

const vertex = `#version 450
layout(location = 0) in vec2 position;
out vec2 uv; out vec4 tint; out float fade; out vec2 again; out vec3 unused; flat out int id; flat out float level; out mat2 turn;
void main() {
  gl_Position = vec4(position, 0, 1);
  uv = position * 0.5 + 0.5;
  again = uv.yx;
  tint = vec4(position.x * position.y, 0.25, sqrt(uv.x), 1.0);
  fade = uv.x + uv.y;
  unused = vec3(tan(position.x));
  id = int(position.x) + 3;
  level = position.y;
  turn = mat2(position, uv);
}`;

const fragment = `#version 450
in vec2 uv; in vec4 tint; in float fade; in vec2 again; in vec3 unused; flat in int id; flat in float level; in mat2 turn;
out vec4 color;
void main() { color = vec4(turn * uv + again * fade, tint.x + tint.y * float(id), tint.w * level); }`;

const inputsOf = ({ reflection }) => reflection.entryPoints[0].inputs.map(({ name }) => name);

test('without link nothing is dropped', () => {
  expect(inputsOf(compileProgram({ vertex, fragment }).fragment)).toHaveLength(8);
});

test('dead, constant and repeated components go, and the rest share locations by interpolation', () => {
  const linked = compileProgram({ vertex, fragment }, { link: true, to: 'nir', validate: true });
  expect(linked.vertex.code).not.toMatch(/ftan|fsqrt/);
  expect(linked.fragment.code.match(/^var .* shader_in .*/gm).map((line) => line.replace(/assigned=\S+ /, ''))).toEqual(
    [
      'var @turn: shader_in f32x2x2 [location=7]',
      'var @uv_tint_fade: shader_in f32x4 [location=0]',
      'var @id: shader_in i32 [flat location=1]',
      'var @level: shader_in f32 [flat location=2]',
    ],
  );
});

test.each(['spirv', 'glsl', 'wgsl'])('linked %s draws the same picture', (to) => {
  const picture = (link) => {
    const stages = compileProgram({ vertex, fragment }, { link, to, validate: true });
    const sources = {
      vertex: { source: stages.vertex.code, from: to },
      fragment: { source: stages.fragment.code, from: to },
    };
    const attributes = { 0: { data: Float32Array.of(-1, -1, 3, -1, -1, 3), components: 2 } };
    return [...draw(sources, { width: 4, height: 4, formats: ['rgba32f'], attributes, count: 3 }).data];
  };
  const plain = picture(false);
  expect(new Set(plain).size).toBeGreaterThan(16);
  expect(picture(true)).toEqual(plain.map((value) => expect.closeTo(value, 4)));
});

const stage = (kind, variables, body) => {
  const names = [...variables.matchAll(/var (@\w+)/g)].map((match) => match[1]).join(', ');
  return `nir 1\n${variables}\nentry ${kind} main @main(${names})\nfn @main() {\n${body}\n}`;
};

const reading = (type) =>
  stage(
    'fragment',
    `var @v: shader_in ${type} [flat location=1]\nvar @o: shader_out ${type} [location=0]`,
    `%1: ${type} = load_deref @v\nstore_deref @o, %1`,
  );

const link = (sources) => compileProgram(sources, { from: 'nir', to: 'nir', link: true, validate: true });

test.each([
  ['f32x3', "the input 'v' reads f32 at location 1, component 2, which the vertex stage does not write"],
  ['i32', "the input 'v' reads i32 at location 1, component 0, where the vertex stage writes f32 in 'w'"],
])('a mismatch with %s is an error at the input', (type, message) => {
  const writing = stage('vertex', 'var @w: shader_out f32x2 [location=1]', 'store_deref @w, f32x2(1.0)');
  expect(() => link({ vertex: writing, fragment: reading(type) })).toThrow(`<fragment>:2:5: error: ${message}`);
});

test('captured outputs stay, and so do those that tessellation control reads back', () => {
  const captured = stage(
    'vertex',
    'var @w: shader_out f32 [location=3 xfbBuffer=0 xfbOffset=0]',
    'store_deref @w, 1.0',
  );
  const control = stage(
    'tess_control',
    'var @kept: shader_out f32 [location=0 patch]\nvar @lost: shader_out f32 [location=1 patch]',
    '%1: f32 = load_deref @kept\nstore_deref @lost, %1\n%2: f32 = fadd %1, 1.0\nstore_deref @kept, %2',
  );
  const stages = link({ vertex: captured, tess_control: control, tess_eval: stage('tess_eval', '', '') });
  expect(stages.vertex.code).toContain('main @main(@w)');
  expect(stages.tess_control.code).toContain('main @main(@kept)');
});
