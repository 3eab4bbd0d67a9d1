import { expect, test } from 'vitest';
import { checkGlsl, readGlslProgram } from '../../../src/formats/glsl/index.ts';

test.each([
  ['110', 'const float one = abs(-1.0); void main() {}', 'cannot call a function'],
  ['100', 'uniform float u; float g = u; void main() {}', 'not constant'],
  ['120', 'void main() {\n#pragma debug(on)\n}\n#pragma debug(off)', 'only outside functions'],
  ['120', 'float exp(float x, float y) { return x; } void main() { exp(1.0); }', 'hides the built-in'],
  ['130', '#define NAME(x) #x\nvoid main() {}', "no operator '#'"],
  ['450', 'writeonly buffer B { uint x; }; void main() { x |= 1u; }', 'is writeonly'],
  ['330', 'float zero() { return 0; } void main() {}', 'converting a result'],
])('version %s takes %j with a warning, unless it is strict', (version, text, message) => {
  for (const strict of [false, true]) {
    expect(checkGlsl(`#version ${version}\n${text}`, { stage: 'vertex', strict })).toMatchObject([
      { severity: strict ? 'error' : 'warning', message: expect.stringContaining(message) },
    ]);
  }
});

const program = (version, ...units) =>
  units.map(([stage, text]) => ({ filename: `a.${stage}`, source: `#version ${version}\n${text}` }));
const MAIN = 'void main() { gl_Position = vec4(0.0); }';

test.each([
  ['120', `varying vec4 v; ${MAIN}`, 'varying vec4 v; void main() { gl_FragColor = v; }', 'never writes it'],
  ['300 es', `uniform int n; ${MAIN}`, 'uniform int n; void main() {}', 'has the precision mediump here'],
])('version %s links %j and %j with a warning, unless it is strict', (version, vertex, fragment, message) => {
  const units = program(version, ['vert', vertex], ['frag', fragment]);
  expect(readGlslProgram(units)[1].warnings[0].message).toContain(message);
  expect(() => readGlslProgram(units, { strict: true })).toThrow(message);
});

test.each([
  ['100', ['vert', MAIN], ['frag', 'invariant gl_FragCoord; void main() {}'], "only if 'gl_Position' is"],
  ['110', ['vert', `const int n = 1; ${MAIN}`], ['vert', 'const int n = 2;'], 'different initialisers'],
  [
    '430',
    ['vert', `layout(std140) buffer B { float x[2]; }; ${MAIN}`],
    ['frag', 'layout(std430) buffer B { float x[2]; }; void main() {}'],
    'differs in another stage',
  ],
  [
    '420',
    ['vert', `layout(binding = 0) uniform atomic_uint n; ${MAIN}`],
    ['frag', 'layout(binding = 1) uniform atomic_uint n; void main() {}'],
    'has binding 0 and offset 0 in another stage',
  ],
  [
    '150',
    ['vert', `out gl_PerVertex { vec4 gl_Position; }; ${MAIN}`],
    ['vert', 'void grow() { gl_PointSize = 2.0; }'],
    'must declare it in the same way',
  ],
])('version %s never links %j and %j', (version, first, second, message) => {
  expect(() => readGlslProgram(program(version, first, second))).toThrow(message);
});
