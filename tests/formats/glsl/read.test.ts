import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { checkGlsl, readGlsl } from '../../../src/formats/glsl/index.ts';
import { Input } from '../../../src/formats/glsl/read/preprocess/scanner.ts';
import { WordMap, WordTable } from '../../../src/formats/glsl/read/preprocess/words.ts';
import { compile, formatDiagnostic } from '../../../src/index.ts';
import { printModule, validate } from '../../../src/ir/index.ts';
import { dispatch, functionOf } from '../../../src/run/index.ts';
import { expandGlslVerdict } from '../../support/verdicts.ts';
import { wordsCase } from '../../support/wgsl.ts';

const here = import.meta.dirname;

function errorsOf(source, options = {}) {
  try {
    validate(readGlsl(source, { filename: 'a.vert', ...options }));
    return [];
  } catch (error) {
    if (error.diagnostics === undefined) throw error;
    return error.diagnostics;
  }
}

const irOf = (source, options = {}) => printModule(readGlsl(source, { stage: 'fragment', ...options }));

describe.each(readdirSync(`${here}/programs`))('%s', (name) => {
  const { source, input, expected } = wordsCase(name, readFileSync(`${here}/programs/${name}`, 'utf8'));
  test.each([false, true])('gives its words (optimised: %s)', (optimize) => {
    const data = Uint32Array.from(input);
    dispatch(compile(source, { filename: name, optimize, validate: true }).code, {
      optimize: false,
      resources: { '0.0': data },
    });
    expect([...data]).toEqual(expected);
  });
});

// An indented line gives the first error of the shader above it.
describe('verdicts', () => {
  for (const [, line, error] of readFileSync(`${here}/verdicts.txt`, 'utf8').matchAll(/^(\S.*)(?:\n +(.*))?/gm)) {
    test(line, () => {
      const { code, filename } = expandGlslVerdict(line);
      expect(errorsOf(code, { filename })[0]?.message).toBe(error);
    });
  }
});

describe('diagnostics', () => {
  test('each fault is reported once, and what depends on it is not', () => {
    const lines = [
      '#version 330',
      'uniform vec5 tint;',
      'struct S { flaot x; } s;',
      'void main() {',
      '  float a = missing + missing;',
      '  if (a) { a = tint.x; a = true; }',
      '  for (int i = 0; i < ; i++) a += s.x',
      '}',
    ];
    expect(errorsOf(lines.join('\n')).map(({ line }) => line)).toEqual([2, 3, 5, 6, 6, 7]);
  });

  test('an error shows its macros and includes', () => {
    const files = { 'lib.glsl': '#define HALF(x) (x * nil)\nfloat f() { return HALF(1.0); }\n' };
    const [error] = errorsOf('#version 330\n#include "lib.glsl"\nvoid main() {}', { include: (path) => files[path] });
    expect(formatDiagnostic(error).split('\n')).toEqual([
      "lib.glsl:2:20: error: 'nil' is not declared",
      '  float f() { return HALF(1.0); }',
      '                     ^',
      "lib.glsl:1:22: note: in the macro 'HALF'",
      '  #define HALF(x) (x * nil)',
      '                       ^',
      'a.vert:2:1: note: included from here',
      '  #include "lib.glsl"',
      '  ^',
    ]);
  });

  test('a failed call lists the nearest overloads', () => {
    const [{ message, notes }] = errorsOf('#version 330\nvoid main() { mix(vec3(0), vec2(0), 0.5); }');
    expect(message).toBe("no overload fits 'mix(vec3, vec2, float)'");
    expect(notes.map((note) => note.message)).toContain('there is vec3 mix(vec3, vec3, float)');
  });

  test('#line renames and renumbers', () => {
    expect(errorsOf('#version 450\n#line 70 "made.glsl"\n\nbad x;')[0]).toMatchObject({ file: 'made.glsl', line: 71 });
  });

  test('a cycle of includes is named, unless a guard ends it', () => {
    const source = '#include "a"\nvoid main() {}';
    expect(errorsOf(source, { include: (path) => `#include "${path === 'a' ? 'b' : 'a'}"` })[0].message).toBe(
      'the includes form a cycle: a -> b -> a',
    );
    expect(errorsOf(source, { include: () => '#ifndef A\n#define A\n#include "a"\nfloat x;\n#endif' })).toEqual([]);
    expect(errorsOf(source, { include: () => '#pragma once\n#include "a"\nfloat x;' })).toEqual([]);
  });

  test('what another unit may supply is only a warning to checkGlsl', () => {
    expect(checkGlsl('float f() { return 1.0; }', { stage: 'vertex' }).map(({ severity }) => severity)).toEqual([
      'warning',
    ]);
  });
});

describe('sources', () => {
  const clean = '#version 300 es\n#define ONE \\\n 1.0\nout lowp vec4 o; // colour\nvoid main() { o = vec4(ONE); }\n';

  test('a file as people save it gives the same output as a clean one', () => {
    const saved = `\uFEFF\n\n/* Größe 🙂 */\n${clean.replace('colour', 'é')}`.trimEnd().replaceAll('\n', '\r\n');
    const { code } = compile(clean, { filename: 'a.frag' });
    expect(compile(saved, { filename: 'my shaders/A.FRAG' }).code).toEqual(code);
    expect(compile(new TextEncoder().encode(saved), { filename: 'a.frag' }).code).toEqual(code);
    expect(compile(Buffer.from(clean.replace('colour', 'é'), 'latin1'), { filename: 'a.frag' }).code).toEqual(code);
  });

  test('without #version it is GLSL ES 1.00, or else GLSL 1.10', () => {
    expect(readGlsl('void main() { gl_Position = vec4(0.0); }', { stage: 'vertex' }).origin.version).toBe('100');
    expect(readGlsl('void main() { gl_Position = gl_Vertex; }', { stage: 'vertex' }).origin.version).toBe('110');
  });

  test('defines are macros', () => {
    const source = 'float f() { return TWICE(SIZE) + float(ON); }';
    const module = readGlsl(source, {
      library: true,
      stage: 'vertex',
      defines: { SIZE: '1.5', ON: true, 'TWICE(x)': '2.0 * x' },
    });
    expect(functionOf(module, 'f')()).toBe(4);
  });

  test('a Shadertoy shader gets its uniforms, the channels that it uses, and y from the bottom', () => {
    const source = 'void mainImage(out vec4 o, vec2 at) { o = texture(iChannel1, at) * iTime; }';
    const names = readGlsl(source).variables.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['iResolution', 'iTime', 'iMouse', 'iChannel1']));
    expect(names).not.toContain('iChannel0');
    expect(irOf(source.replace(', at)', ', at.xyy)'))).toContain('cube');
    expect(irOf(source)).toMatch(/fsub %\d+\.y, %\d+\.y/);
    expect(irOf(source, { coordinates: 'gl' })).not.toContain('fsub');
    expect(irOf(`uniform sampler3D iChannel1;\n${source.replace(', at)', ', at.xyy)')}`)).toContain('3d');
  });

  test('an operation is relaxed only if all of its operands are', () => {
    const ir = irOf(`#version 300 es
      precision mediump float; in float m; in highp float h; out float o;
      void main() { o = m * 2.0 + h; }`);
    expect(ir).toMatch(/fmul\.relaxed .*\n.*\n.*fadd %/);
  });

  test('precise and nonuniformEXT reach the IR', () => {
    const ir = irOf(`#version 450
      #extension GL_EXT_nonuniform_qualifier : require
      uniform sampler2D maps[]; flat in int i; in vec2 uv; out vec4 o;
      void main() { precise vec2 at = uv * 3.0; o = texture(maps[nonuniformEXT(i) + 1], at); }`);
    expect(ir).toContain('fmul.exact');
    expect(ir).toContain('deref_array.non_uniform');
  });

  test('an argument that must be constant is one after its conversion too', () => {
    const ir = irOf(`#version 450
      #extension GL_KHR_shader_subgroup_clustered : require
      uniform sampler2D map; in vec2 uv; out vec4 o;
      void main() { o = textureOffset(map, uv, ivec2(1.0, 2u)) * subgroupClusteredMax(uv.x, 4); }`);
    expect(ir).toContain('offset: i32x2(1, 2)');
    expect(ir).toContain('clusterSize=4');
  });

  test('in WebGL a variable begins as zero', () => {
    const module = readGlsl('#version 300 es\nint f() { int x; int a[9]; x++; return x + a[x]; }', { library: true });
    expect(functionOf(module, 'f')()).toBe(1);
  });

  test('the number of views survives into GLSL', () => {
    const source = '#version 300 es\n#extension GL_OVR_multiview2 : require\nlayout(num_views = 2) in; void main() {}';
    expect(compile(source, { filename: 'a.vert', to: 'glsl' }).code).toMatch(/GL_OVR_multiview2.*num_views = 2/s);
  });

  test('a word ends at each character that is no part of one, whatever its length', () => {
    for (let code = 0; code < 128; code++) {
      const character = String.fromCharCode(code);
      for (let length = 1; length < 10; length++) {
        const text = `${'a'.repeat(length)}${character}`;
        const word = new WordTable({ introduce() {} }).read(text, new Input(text, 0).view, 0);
        expect(word.text).toBe(/\w+/.exec(text)[0]);
        expect(new WordMap([[word.text, length]]).get(word)).toBe(length);
      }
    }
  });

  test('inactive text hides a # in a comment or in the middle of a line', () => {
    const hidden = ['/*\n#else\n*/', 'a #else', '// /*', '// #else', '/* */ x #else'].join('\n');
    const source = `#if 0\n${hidden}\n  /* */ #else\nvoid main() { gl_Position = vec4(7.0); }\n#endif`;
    expect(compile(source, { filename: 'a.vert', to: 'nir' }).code).toContain('7.0');
  });
});

describe('limits', () => {
  const shader = (body) => `#version 450\nin float x; out float o;\nvoid main() { ${body} }`;
  const read = (source) => readGlsl(source, { stage: 'fragment' });

  test('long chains do not overflow the stack', () => {
    expect(() =>
      read(shader(`o = x${' + x'.repeat(20_000)}; const float c = 1.0${' + 1.0'.repeat(20_000)};`)),
    ).not.toThrow();
    expect(() => read(shader(`${'if (x > 1.0) o = 1.0; else '.repeat(5000)} o = 0.0;`))).not.toThrow();
    expect(() => read(shader(`o = ${'sin('.repeat(250)}x${')'.repeat(250)};`))).not.toThrow();
  });

  test.each([
    ['parentheses', shader(`o = ${'('.repeat(9000)}x;`), /nests more than/],
    ['blocks', shader('{'.repeat(9000)), /nests more than/],
    ['signs', shader(`o = ${'- '.repeat(9000)}x;`), /nests more than/],
    ['macro calls', `#define F(x) x\n${'F('.repeat(300)}${')'.repeat(300)}`, /nest more than/],
    [
      'chains of specialisations',
      `#version 450\nlayout(constant_id = 0) const int c0 = 1;
      ${Array.from({ length: 3000 }, (_, i) => `const int c${i + 1} = c${i} + 1;`).join('')} float a[c3000];`,
      /chain of over/,
    ],
    ['arrays', shader('float a[100000][100000];'), /holds more than/],
  ])('%s past the limit are refused', (_, source, message) => {
    expect(() => read(source)).toThrow(message);
  });
});
