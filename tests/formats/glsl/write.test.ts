/**
 * write.cases holds, for each case: its title, a line with a filename and the options as JSON, the source, and after
 * `---` the output or `error: <message>`. `UPDATE=1` rewrites the expectations; read the difference before you keep it.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { afterAll, expect, test } from 'vitest';
import { readGlsl, writeGlsl } from '../../../src/formats/glsl/index.ts';
import { CompileError, compile, UsageError } from '../../../src/index.ts';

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
