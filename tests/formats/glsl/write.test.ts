/**
 * write.cases holds, for each case: its title, a line with a filename and the options as JSON, the source, and after
 * `---` the output or `error: <message>`. `UPDATE=1` rewrites the expectations; read the difference before you keep it.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { readGlsl, writeGlsl } from '../../../src/formats/glsl/index.ts';
import { CompileError, compile, compileProgram, UsageError } from '../../../src/index.ts';

import { differenceBetween } from '../../../src/run/index.ts';

const path = `${import.meta.dirname}/write.cases`;
const parts = readFileSync(path, 'utf8').split(/^(?==== )/m);

function written(source, options) {
  try {
    const { code, warnings, reflection } = compile(source, { to: 'glsl', ...options });
    readGlsl(code, { stage: reflection.entryPoints[0].stage });
    return [code.trim(), ...warnings.map(({ message }) => `warning: ${message}`)].join('\n');
  } catch (error) {
    if (error instanceof CompileError) return `error: ${error.diagnostics[0].message}`;
    throw error;
  }
}

parts.forEach((part, i) => {
  const [given, expected = ''] = part.split(/^---\n/m);
  const [, title, filename, options, source] = given.match(/^=== (.*)\n(\S+) ?(.*)\n([\s\S]*)/);
  test(title, () => {
    const actual = written(source, { filename, ...JSON.parse(options || '{}') });
    if (process.env.UPDATE) parts[i] = `${given.trimEnd()}\n---\n${actual}\n\n`;
    else expect(actual).toBe(expected.trim());
  });
});

if (process.env.UPDATE) afterAll(() => writeFileSync(path, `${parts.join('').trimEnd()}\n`));

test('an unknown version is wrong usage', () => {
  const module = () => readGlsl('void main() {}', { stage: 'vertex' });
  for (const glslVersion of ['300 core', '450 es', '999', 'metal']) {
    expect(() => writeGlsl(module(), { glslVersion })).toThrow(UsageError);
  }
});

const NEWER_FUNCTIONS = `bitCount(u) findLSB(u) findMSB(u) findMSB(i) bitfieldReverse(u) bitfieldExtract(u,3,9)
  bitfieldExtract(i,3,9) bitfieldInsert(u,u*3u,4,8) packUnorm4x8(v) packSnorm4x8(v) unpackUnorm4x8(u).y unpackSnorm4x8(u).z
  packUnorm2x16(v.xy) unpackSnorm2x16(u).y packHalf2x16(v.xy) unpackHalf2x16(u&0x3fff3fffu).x ldexp(v.x,i&7) frexp(v.x,i)
  (umulExtended(u,u,u,low),u) (imulExtended(i,-77777,i,other),i) uaddCarry(u,~3u,low)+low fma(v.x,v.y,v.z)
  mix(ivec2(i),ivec2(3),lessThan(v.xy,v.zw)).y`;
const FLOAT_FUNCTIONS = `trunc(v.x) roundEven(v.x) sinh(v.x) tanh(v.x) asinh(v.x) isnan(v.x) isinf(v.x) inverse(mat2(v))[1].x
  determinant(mat2(v)) outerProduct(v.xy,v.zw)[1].x transpose(mat2(v))[0].y abs(int(v.x))%3 sign(int(v.x)) min(int(v.x),1)`;

test.each([
  ['300 es', NEWER_FUNCTIONS],
  ['330', NEWER_FUNCTIONS],
  ['100', FLOAT_FUNCTIONS],
])('what %s lacks is built with the same result', (glslVersion, calls) => {
  for (const call of calls.split(/\s+/)) {
    const source = `#version 450
      layout(location = 0) in vec4 v;
      layout(location = 0) out vec4 color;
      void main() { uint u = floatBitsToUint(v.w) * 2654435761u, low; int i = int(u), other; color = vec4(${call}); }`;
    const { code } = compile(source, { filename: 'a.frag', to: 'glsl', glslVersion });
    const [before, after] = [source, code].map((text) => readGlsl(text, { stage: 'fragment' }));
    expect(differenceBetween(before, after), code).toBeNull();
  }
});

const DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';

/** Each segment of a source map, as the text that it starts at and `file:line`. */
function segments(code, map) {
  const { mappings, sources } = JSON.parse(map);
  const state = [0, 0, 0, 0];
  return mappings.split(';').flatMap((line, row) => {
    state[0] = 0;
    return (line.match(/[^,]+/g) ?? []).map((segment) => {
      (segment.match(/[g-z\d+/]*[A-Za-f]/g) ?? []).forEach((digits, field) => {
        const number = [...digits].reduceRight((sum, digit) => sum * 32 + (DIGITS.indexOf(digit) % 32), 0);
        state[field] += (number % 2 ? -1 : 1) * (number >> 1);
      });
      return [code.split('\n')[row].slice(state[0]), `${sources[state[1]]}:${state[2] + 1}`];
    });
  });
}

test.each([
  ['glsl', false],
  ['glsl', true],
  ['wgsl', false],
  ['wgsl', true],
])('a source map of %s leads through includes and macros (minified: %s)', (to, minify) => {
  const source = `#version 450
#include "wave.glsl"
#define SHADE(x) second = cos(x)
layout(location = 0) in float t;
void main() {
  wave(t);
  SHADE(t);
}`;
  const wave =
    'layout(location = 0) out float first;\nlayout(location = 1) out float second;\nvoid wave(float x) {\n  first = sin(x);\n}';
  const { code, map } = compile(source, { filename: 'a.frag', to, minify, sourceMap: true, include: () => wave });
  const originOf = (call) => segments(code, map).find(([text]) => text.split(';')[0].includes(call))[1];
  expect(originOf('sin(')).toBe('wave.glsl:4');
  expect(originOf('cos(')).toBe('a.frag:7');
});

test('stages that the source matched by location get one name where GLSL matches by name', () => {
  const vertex = '#version 450\nlayout(location = 1) out float outShade; void main() { outShade = 1.0; }';
  const fragment = `#version 450\nlayout(location = 1) in float inShade; layout(location = 0) out vec4 color;
    void main() { color = vec4(inShade); }`;
  const written = (glslVersion) => compileProgram({ vertex, fragment }, { from: 'glsl', to: 'glsl', glslVersion });
  expect(written('300 es').vertex.code).toContain('out float varying1;');
  expect(written('300 es').fragment.code).toContain('in float varying1;');
  expect(written('310 es').fragment.code).toContain('in float inShade;');
});

test('a buffer that is read is not writeonly, whatever it says', () => {
  const source = `nir 1
    struct $Data [block] {
      bits: u32 [offset=0 writeonly]
    }
    var @data: ssbo $Data [binding=0 set=0 writeonly]
    entry compute main @main() size(1u, 1u, 1u)
    fn @main() {
      %bits: u32 = deref_member @data, 0
      %1: u32 = load_deref %bits
      %2: u32 = imul %1, %1
      store_deref %bits, %2
    }`;
  expect(written(source, { from: 'nir' })).toMatch(/\) buffer Data \{\n {2}uint bits;/);
});
