import { describe, expect, test } from 'vitest';
import { readGlslProgram } from '../../../src/formats/glsl/index.ts';
import { readSpirv } from '../../../src/formats/spirv/index.ts';
import { compile, compileProgram } from '../../../src/index.ts';
import { dispatch } from '../../../src/run/index.ts';

const vertex = `attribute vec4 position; uniform mat4 view; uniform float time; uniform sampler2D height;
  varying vec2 uv; varying float fade;
  void main() { uv = position.xy; fade = time; gl_Position = view * texture2D(height, uv); }`;
const fragment = `precision highp float; uniform vec3 tint; uniform float time; uniform sampler2D albedo, height;
  varying float fade; varying vec3 idle; varying vec2 uv;
  void main() { gl_FragColor = texture2D(albedo, uv) * vec4(tint, fade * time) + texture2D(height, uv); }`;

/** Where each variable of a SPIR-V module is, and where each member of its block of loose uniforms. */
function placesIn({ code }) {
  const places = readSpirv(code).variables.flatMap(({ name, type, qualifiers: { set, binding, location } }) => [
    [name || type.name, location ?? `${set}.${binding}`],
    ...(type.members ?? []).map((member) => [member.name, member.offset]),
  ]);
  return Object.fromEntries(places);
}

describe('one shader', () => {
  test('gets locations and bindings in the order of its declarations', () => {
    const places = placesIn(compile(fragment, { filename: 'a.frag' }));
    expect(places).toMatchObject({ gl_DefaultUniformBlock: '0.0', albedo: '0.1', height: '0.2', tint: 0, time: 12 });
    expect(places).toMatchObject({ fade: 0, idle: 1, uv: 2, gl_FragColor: 0 });
  });

  test('takes them from the option, and fits the rest around', () => {
    const bindings = { gl_DefaultUniformBlock: { set: 1, binding: 4 }, height: { binding: 0 }, uv: { location: 0 } };
    const places = placesIn(compile(fragment, { filename: 'a.frag', bindings }));
    expect(places).toMatchObject({ gl_DefaultUniformBlock: '1.4', albedo: '0.1', height: '0.0', uv: 0, fade: 1 });
    expect(() => compile(fragment, { filename: 'a.frag', bindings: { uv: { location: -1 } } })).toThrow(
      /whole numbers/,
    );
    expect(placesIn(compile(fragment, { filename: 'a.frag', bindings: { ...bindings, uv: undefined } }))).toEqual(
      placesIn(compile(fragment, { filename: 'a.frag', bindings: { ...bindings, uv: {} } })),
    );
  });

  test.each([false, true])('reads bools and structs from the gathered block (optimised: %s)', (optimize) => {
    const source = `#version 430
      layout(local_size_x = 1) in;
      struct Layer { bool on; sampler2D map; int weight; };
      struct Flags { bool on; };
      uniform Layer layers[2]; uniform Flags flags;
      buffer Data { int data[]; };
      int weigh(Layer layer) { return layer.on ? layer.weight : -1; }
      void main() { Flags copy = flags; data[0] = weigh(layers[data[0]]); data[1] = int(copy.on); }`;
    const result = compile(source, { filename: 'a.comp', optimize, validate: true });
    const data = Int32Array.of(1, 0);
    const uniforms = Int32Array.of(0, 0, 0, 0, 2, 42, 0, 0, 3, 0, 0, 0);
    expect(placesIn(result)).toMatchObject({ 'layers.map': '0.1', Data: '0.2' });
    dispatch(result.code, { resources: { '0.0': uniforms, '0.2': data } });
    expect([...data]).toEqual([42, 1]);
  });

  test('warns of an initial value that a block cannot keep', () => {
    const { warnings, reflection } = compile(
      '#version 120\nuniform float gain = 2.0; void main() { gl_FragColor = vec4(gain); }',
      {
        filename: 'a.frag',
      },
    );
    expect(warnings[0]).toMatchObject({ line: 2, message: expect.stringContaining("'gain'") });
    expect(JSON.stringify(reflection)).toContain('"initialValue":[2]');
  });
});

describe('a program', () => {
  test('has one block, and the same bindings and locations in each stage', () => {
    const stages = compileProgram({ fragment, vertex });
    const shared = {
      gl_DefaultUniformBlock: '0.0',
      view: 0,
      time: 64,
      tint: 80,
      height: '0.1',
      uv: 0,
      fade: 1,
      idle: 2,
    };
    expect(placesIn(stages.vertex)).toMatchObject(shared);
    expect(placesIn(stages.fragment)).toMatchObject({ ...shared, albedo: '0.2' });
  });

  test('joins blocks of different names by their locations', () => {
    const source = (block) => `#version 450\nlayout(location = 3) ${block}; void main() {}`;
    const stages = { vertex: source('out A { vec2 a; } x'), fragment: source('in B { vec2 b; } y') };
    expect(placesIn(compileProgram(stages).fragment)).toMatchObject({ y: 3 });
    expect(() => compileProgram({ ...stages, fragment: source('in B { vec3 b; } y') })).toThrow('writes a different');
  });

  test('takes several units for a stage', () => {
    const header = '#version 430\nbuffer Data { int data[]; }; int total;';
    const { compute } = compileProgram([
      { filename: 'a.comp', source: `${header} void add(int); void main() { total = 1; add(4); data[0] = total; }` },
      {
        filename: 'b.comp',
        source: `${header} layout(local_size_x = 1) in; void add(int x) { total += x + data[0]; }`,
      },
    ]);
    const data = Int32Array.of(10);
    dispatch(compute.code, { resources: { '0.0': data } });
    expect(data[0]).toBe(15);
  });

  test.each([
    ['out vec2 uv;', 'in vec3 uv;', "'uv' is a 'vec3' here, but the vertex shader writes a different 'vec2'"],
    ['out vec2 coord;', 'in vec2 coords; vec2 x = coords;', "has no such output; did you mean 'coord'?"],
    ['flat out float f;', 'in float f;', "'f' must be 'flat' in both stages or in neither"],
    ['uniform int n;', 'uniform float n;', "'n' is a 'float' here, but differs in another stage"],
    ['uniform int n = 1;', 'uniform int n = 2;', "'n' has another initial value in another stage"],
    ['uniform B { int a; };', 'uniform B { int b; };', "'B' is a 'B' here, but differs in another stage"],
  ])('refuses %s with %s', (first, second, message) => {
    const units = [first, second].map((text, i) => ({
      filename: ['a.vert', 'a.frag'][i],
      source: `#version 330\n${text} void main() {}`,
    }));
    expect(() => readGlslProgram(units)).toThrow(message);
  });
});
