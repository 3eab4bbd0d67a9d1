/** The names that every JavaScript object has are names like any other. */
import { describe, expect, test } from 'vitest';
import { compile, compileProgram } from '../src/index.ts';
import { writeTypeScript } from '../src/reflect/index.ts';
import { dispatch } from '../src/run/index.ts';

const NAMES = ['constructor', '__proto__', 'toString', 'valueOf', 'hasOwnProperty', 'prototype'];
const PLAIN = 'ordinary';

const glsl = (declarations, value) =>
  `#version 450\nlayout(binding = 0) buffer Data { uint data[2]; };\n${declarations}\nvoid main() { data[1] = ${value}; }`;
const wgsl = (declarations, value, entry = 'main') =>
  `@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;\n${declarations}
   @compute @workgroup_size(1) fn ${entry}() { data[1] = ${value}; }`;

/** With 3 in `data[0]`, each leaves 7 in `data[1]`: its source, its options and its resources. */
const ROLES = {
  glsl: {
    macro: (name) => [glsl(`#ifndef ${name}\n#define ${name} 7u\n#endif`, name)],
    'macro parameter': (name) => [glsl(`#define F(${name}) ${name} + 4u`, 'F(data[0])')],
    define: (name) => [glsl('', name), { defines: { [name]: '7u' } }],
    'absent define': (name) => [glsl(`#if defined(${name})\n#error\n#endif`, '7u'), { defines: { other: 1 } }],
    include: (name) => [glsl(`#include "${name}"`, 'SEVEN'), { include: () => '#define SEVEN 7u' }],
    function: (name) => [glsl(`uint ${name}(uint ${name}) { return ${name} + 4u; }`, `${name}(data[0])`)],
    struct: (name) => [glsl(`struct ${name} { uint ${name}; };`, `${name}(data[0] + 4u).${name}`)],
    uniform: (name) => [glsl(`uniform uint ${name};`, `${name} + data[0]`), { bindings: {} }, { [name]: 4 }],
    block: (name) => [
      glsl(`uniform Block { uint ${name}; } ${name};`, `${name}.${name} + data[0]`),
      { bindings: { [name]: { set: 1, binding: 5 } } },
      { [name]: { [name]: 4 } },
    ],
    'unplaced block': (name) => [
      glsl(`uniform ${name} { uint four; };`, 'four + data[0]'),
      { bindings: {} },
      { four: 4 },
    ],
    constant: (name) => [glsl(`layout(constant_id = 1) const uint ${name} = 1u;`, name), { constants: { [name]: 7 } }],
    'unset constant': (name) => [glsl(`layout(constant_id = 1) const uint ${name} = 7u;`, name), { constants: {} }],
  },
  wgsl: {
    'entry point': (name) => [wgsl('', '7', name), { entry: name }],
    function: (name) => [wgsl(`fn ${name}(${name}: u32) -> u32 { return ${name} + 4; }`, `${name}(data[0])`)],
    struct: (name) => [wgsl(`struct ${name} { ${name}: u32 }`, `${name}(data[0] + 4).${name}`)],
    alias: (name) => [wgsl(`alias ${name} = u32;`, `${name}(7)`)],
    uniform: (name) => [
      wgsl(`@group(0) @binding(1) var<uniform> ${name}: u32;`, `${name} + data[0]`),
      {},
      { [name]: 4 },
    ],
    override: (name) => [wgsl(`override ${name} = 1u;`, name), { constants: { [name]: 7 } }],
  },
};

/** What a user sees of a shader, with its special name replaced. */
function resultsOf(from, role, name) {
  const [source, given, resources] = role(name);
  const options = { from, stage: 'compute', ...given };
  const data = Uint32Array.of(3, 0);
  dispatch(source, { ...options, engine: 'interpreter', resources: { ...resources, '0.0': data } });
  const { code, reflection } = compile(source, { ...options, optimize: false });
  const text = compile(code, { to: 'nir', optimize: false }).code;
  for (const to of ['glsl', 'wgsl']) {
    compile(compile(text, { from: 'nir', to, optimize: false }).code, { from: to, stage: 'compute' });
  }
  const seen = [text, JSON.stringify(reflection), writeTypeScript(reflection)];
  return [data[1], ...seen.map((each) => each.replaceAll(name, PLAIN))];
}

describe.each(Object.entries(ROLES))('%s', (from, roles) => {
  // WGSL has no names that start with two underscores.
  const names = NAMES.filter((name) => from === 'glsl' || !name.startsWith('__'));
  test.each(Object.entries(roles))('%s', (_, role) => {
    const expected = resultsOf(from, role, PLAIN);
    expect(expected[0]).toBe(7);
    for (const name of names) expect(resultsOf(from, role, name), name).toEqual(expected);
  });
});

test.each(NAMES)('varyings called %s are matched and placed', (name) => {
  const { vertex, fragment } = compileProgram(
    {
      vertex: `#version 450\nin vec4 a; out vec4 other, ${name}; void main() { other = ${name} = a; }`,
      fragment: `#version 450\nin vec4 ${name}; out vec4 color; void main() { color = ${name}; }`,
    },
    { bindings: { other: { location: 0 } } },
  );
  const placed = expect.objectContaining({ name, location: 1 });
  expect(vertex.reflection.entryPoints[0].outputs).toContainEqual(placed);
  expect(fragment.reflection.entryPoints[0].inputs).toContainEqual(placed);
});

test.each(NAMES)('%s is nothing that a shader has not declared', (name) => {
  const compiling = (source, options) => () => compile(source, { from: 'glsl', stage: 'compute', ...options });
  expect(compiling(glsl('', `${name}(1u)`))).toThrow(`'${name}' is not declared`);
  expect(compiling(glsl(`layout(${name}) uniform uint u;`, '1u'))).toThrow('there is no layout qualifier');
  expect(compiling(glsl(`#extension ${name} : require`, '1u'))).toThrow(`'${name}'`);
  expect(compiling(glsl('', '1u'), { constants: { [name]: 1 } })().warnings[0].message).toContain(name);
  expect(compiling(glsl('', '1u'), { entry: name })).toThrow(`entry point ${name}`);
  for (const option of ['from', 'to', 'target', 'stage', 'glslVersion']) {
    expect(compiling(glsl('', '1u'), { to: 'glsl', [option]: name }), option).toThrow(`'${name}'`);
  }
});
