import { describe, expect, test } from 'vitest';
import { readGlsl } from '../../../src/formats/glsl/index.ts';
import { readTgsi, writeTgsi } from '../../../src/formats/tgsi/index.ts';
import { compile } from '../../../src/index.ts';
import { validate } from '../../../src/ir/index.ts';
import { assignBindings, gatherUniforms } from '../../../src/passes/index.ts';
import { expectSameResults } from '../../support/prove.ts';
import { parse } from '../../support/text.ts';

const toTgsi = (source, filename) => compile(source, { filename, to: 'tgsi', validate: true }).code;

/** Expects the TGSI of a shader, read back, to do what the shader does. Returns its text. */
function roundTrip(filename, body) {
  const source = `#version 450\n${body}`;
  const text = toTgsi(source, filename);
  const [original, result] = [readGlsl(source, { filename }), readTgsi(text)];
  gatherUniforms(original);
  assignBindings(original);
  validate(result);
  expectSameResults(original, result);
  return text;
}

const vertex = (body, declarations = '') =>
  roundTrip('a.vert', `in vec4 a, b; out vec4 o; ${declarations} void main() { ${body} }`);

const fragment = (body, declarations = '') =>
  roundTrip('a.frag', `in vec4 a, b; out vec4 o; ${declarations} void main() { ${body} }`);

const compute = (members, body, declarations = '') =>
  roundTrip(
    'a.comp',
    `layout(local_size_x = 2, local_size_y = 2) in; layout(std430, binding = 0) buffer B { ${members} };
    ${declarations} void main() { uint i = gl_LocalInvocationIndex; ${body} }`,
  );

const opcodes = (text) => Array.from(text.matchAll(/^ *\d+: +(\w+)/gm), ([, opcode]) => opcode).join(' ');

test('a whole shader', () => {
  const text = fragment(
    'vec3 light = texture(map, a.zw).rgb * -abs(tint.bgr); o = vec4(clamp(light + 0.5, 0.0, 1.0), dot(a, b));',
    'uniform vec3 tint; uniform sampler2D map;',
  );
  expect(text).toMatchInlineSnapshot(`
    "FRAG
    DCL IN[0], GENERIC[0], PERSPECTIVE
    DCL IN[1], GENERIC[1], PERSPECTIVE
    DCL OUT[0], COLOR
    DCL SAMP[1]
    DCL SVIEW[1], 2D, FLOAT
    DCL CONST[0][0]
    DCL TEMP[0]
    IMM[0] FLT32 {0.5, 0.0, 0.0, 0.0}
      0: TEX TEMP[0].xyz, IN[0].zwzz, SAMP[1], 2D
      1: MAD_SAT OUT[0].xyz, TEMP[0].xyzz, -|CONST[0][0].zyxx|, IMM[0].xxxx
      2: DP4 OUT[0].w, IN[0], IN[1]
      3: END
    "
  `);
});

describe('no move is needed', () => {
  test.each([
    ['for the parts of a vector', 'o = vec4(dot(a, b), sqrt(a.x), a.xy + b.zw).wzyx * b;', 'DP4 SQRT ADD MUL END'],
    [
      'for a value that is also used alone',
      'float s = sin(a.x); o = vec4(s, cos(s), a.xy * s) + b;',
      'SIN COS MUL ADD END',
    ],
    [
      'for an output that each arm writes',
      'if (a.x > 0.0) o = exp2(a.yyyy) * b * b + a * a * a; else o = log2(b.xxxx) * a * b * a;',
      null,
    ],
  ])('%s', (_, body, expected) => {
    const code = opcodes(vertex(body));
    expect(code).not.toContain('MOV');
    if (expected !== null) expect(code.split(' ').sort()).toEqual(expected.split(' ').sort());
  });
});

test('scalars share a register, and immediates a vector', () => {
  const text = vertex('float p = sin(a.x * 2.0), q = cos(a.y + 3.0), r = sqrt(b.x + 4.0); o = b * p + a * q + r;');
  expect(text).toMatch(/DCL TEMP\[0(\.\.1)?\]\n/);
  expect(text.match(/^IMM/gm)).toHaveLength(1);
});

test('a plain discard is one instruction', () => {
  expect(opcodes(fragment('if (a.x < 0.0) discard; o = b;'))).toBe('KILL_IF MOV END');
  expect(opcodes(fragment('if (a.x < b.x) discard; o = b;'))).toBe('SLT KILL_IF MOV END');
});

test('precise arithmetic is not fused, and says so', () => {
  expect(opcodes(vertex('precise vec4 p = a * b + a; o = p;'))).toBe('MUL_PRECISE ADD_PRECISE END');
});

describe('results stay the same', () => {
  const N = 'layout(location = 2) in int n;';

  test.each([
    ['a scalar instruction whose channels read each other', 'o = a; for (int i = 0; i < n; i++) o.xy = cos(o.yx);'],
    [
      'a swap in a loop',
      'vec4 p = a, q = b; for (int i = 0; i < n; i++) { vec4 t = p; p = q; q = t * 0.5; } o = p - q;',
    ],
    [
      'a value that only an earlier iteration has set',
      'float last; o = a; for (int i = 0; i < n + 2; i++) { o = sin(o * b); if (i > 0) o.x += last; if (i == 0) last = o.y * 3.0; o += cos(o.wzyx); }',
    ],
    ['a value from before a loop', 'vec4 s = sin(a); o = b; for (int i = 0; i < n; i++) { o += s; o *= cos(o.yzwx); }'],
    [
      'an array of temporaries',
      'vec2 t[3] = vec2[](a.xy, a.zw, b.xy); t[n % 3].y = -b.w; t[n & 1] = t[n % 3]; o = vec4(t[0], t[2]);',
    ],
    ['a constant table', 'const float t[4] = float[](3.0, 1.0, 4.0, 1.5); o = a * t[n & 3];'],
    ['a negation that is read as an integer', 'o = vec4(floatBitsToUint(-a) >> 28u);'],
    ['an early return and a switch', 'o = a; switch (n) { case 0: return; case 1: o.x = 2.0; case 2: o.y = 3.0; }'],
    [
      'remainders and packing',
      'o = unpackUnorm4x8(packSnorm4x8(a)) + unpackHalf2x16(packHalf2x16(b.xy)).xyxy + float(-n % 3);',
    ],
    [
      'clip distances and point size',
      'gl_ClipDistance[5] = a.x; gl_ClipDistance[0] = b.y; gl_PointSize = a.z; gl_Position = b;',
    ],
  ])('with %s', (_, body) => {
    vertex(body, N);
  });

  test('with uniforms and outputs that are indexed', () => {
    const declarations = `${N} uniform mat3 m[4]; uniform float f[4]; uniform vec4 v; out vec2 many[3];`;
    const body =
      'o = vec4(m[n & 3] * a.xyz, f[n & 3] + v[n & 3]); many = vec2[](a.xy, a.zw, b.xy); many[n & 1] = b.zw;';
    expect(vertex(body, declarations)).toMatch(/ARRAY\(1\), GENERIC[\s\S]*CONST\[0\]\[ADDR\[0\].x/);
  });

  test.each([
    ['sampler2D', 'textureProj(s, a) + textureLodOffset(s, a.xy, b.x, ivec2(1, -1)) + texture(s, b.yx, 1.0)'],
    ['sampler2D', 'textureGather(s, a.xy, 2) + textureGrad(s, a.xy, b.xy, b.zw) + textureQueryLod(s, a.xy).xyxy'],
    ['sampler2DArray', 'texelFetch(s, ivec3(2, 1, 1), 1) + vec4(textureSize(s, 1), textureQueryLevels(s))'],
    ['sampler1DShadow', 'vec4(texture(s, a.xyz), textureProj(s, b), textureLod(s, b.xyz, 1.0), 0.0)'],
    ['samplerCubeShadow', 'vec4(texture(s, a, 0.5))'],
    ['samplerCubeArray', 'textureLod(s, a, b.x)'],
    ['samplerCubeArrayShadow', 'texture(s, a, b.x) + textureGather(s, a, b.y)'],
    ['isampler2DMS', 'vec4(texelFetch(s, ivec2(1), 2) + textureSamples(s))'],
  ])('with a %s: %s', (type, expression) => {
    fragment(`o = ${expression};`, `uniform ${type} s;`);
  });

  test('with fragment built-ins and interpolation', () => {
    const body = `o = (gl_FrontFacing ? gl_FragCoord : dFdx(a)) + interpolateAtOffset(b, vec2(0.25, -0.125)) + float(k);
      gl_FragDepth = flatter; bits = uvec2(k, k << 3);`;
    fragment(body, 'flat in int k; noperspective centroid in float flatter; layout(location = 1) out uvec2 bits;');
  });

  test('with doubles', () => {
    const body =
      'if (i == 0) { d = d.wzyx * d - sqrt(abs(d)); f = vec2(d.xz) + vec2(lessThan(d.xy, d.zw)); e = dvec2(f.yx) + double(i == 0); }';
    compute('dvec4 d; dvec2 e; vec2 f;', body);
  });

  test('with shared memory, atomics and a buffer of any length', () => {
    const body = `tile[i] = words[i] + gl_GlobalInvocationID.x; barrier();
      atomicAdd(total, tile[3 - i]); atomicCompSwap(flag, 0u, 5u); words[8 + 4 * gl_WorkGroupID.x + i] = words.length();`;
    compute('uint total, flag, words[];', body, 'shared uint tile[4];');
  });

  test('with a matrix that becomes a value only in the last optimisation', () => {
    const text = `var @in: shader_in f32x2 [location=0]
      var @out: shader_out f32x2 [location=0]
      entry fragment main @main(@in, @out) OriginUpperLeft
      fn @main() {
        var @a: function_temp array<u32, 2>
        var @b: function_temp array<u32, 2>
        var @m: function_temp array<f32x2x2, 2>
        %v: f32x2 = load_deref @in
        %first: u32 = deref_array @a, 0
        store_deref %first, 0u
        %to: u32 = deref_wildcard @b
        %from: u32 = deref_wildcard @a
        copy_deref %to, %from
        %copied: u32 = deref_array @b, 0
        %zero: u32 = load_deref %copied
        %one: u32 = iadd %zero, 1u
        %matrix: f32x2x2 = deref_array @m, %one
        store_deref %matrix, f32x2x2(1.0)
        loop {
          %old: f32x2x2 = load_deref %matrix
          %scaled: f32x2 = mat_times_vec %old, %v
          %enough: bool = flt -100.0, %scaled.x
          if %enough {
            store_deref @out, %scaled
            break
          }
          %new: f32x2x2 = mat %scaled, %scaled
          store_deref %matrix, %new
        }
      }`;
    expectSameResults(parse(text), readTgsi(writeTgsi(parse(text))));
  });

  test('with images', () => {
    const body =
      'ivec2 at = ivec2(i, gl_WorkGroupID.x); imageStore(picture, at, imageLoad(picture, at) + imageSize(picture).x); imageAtomicMax(picture, at, n);';
    compute('int n;', body, 'layout(r32i, binding = 1) uniform iimage2D picture;');
  });

  test('in a geometry shader, where an output is written once for each vertex', () => {
    const source = `layout(triangles) in; layout(triangle_strip, max_vertices = 3) out; in vec4 v[]; out vec4 o;
      uniform int first;
      void main() {
        vec4 next = sin(v[first % 3]);
        o = v[0]; gl_Position = gl_in[1].gl_Position; EmitVertex();
        o = next; gl_Position = v[2]; EmitVertex(); EndPrimitive();
      }`;
    roundTrip('a.geom', source);
  });
});

test('cull distances follow the clip distances', () => {
  const text = vertex('gl_ClipDistance[2] = a.x; gl_CullDistance[0] = a.y; gl_CullDistance[1] = a.z;');
  expect(text).toMatch(/NUM_CLIPDIST_ENABLED 3\nPROPERTY NUM_CULLDIST_ENABLED 2\n.*CLIPDIST\[1\]/s);
});

test('vertex streams', () => {
  const text = roundTrip(
    'a.geom',
    `layout(points) in; layout(points, max_vertices = 2) out; in vec4 a[]; out vec4 p; layout(stream = 2) out vec2 q;
    void main() { p = a[0]; EmitStreamVertex(0); q = a[0].zx; EmitStreamVertex(2); EndStreamPrimitive(2); }`,
  );
  expect(text).toContain('.xy, GENERIC[1], STREAM(2, 2, 0, 0)');
  expect(readTgsi(text).variables.find(({ name }) => name === 'out1').qualifiers.stream).toBe(2);
});

test('outputs of two streams that share a location', () => {
  const text = roundTrip(
    'a.geom',
    `layout(points) in; layout(points, max_vertices = 2) out; in vec4 a[];
    layout(location = 0) out vec2 p; layout(location = 0, component = 2, stream = 1) out vec2 q;
    void main() { p = a[0].xy; EmitStreamVertex(0); q = a[0].wz; EmitStreamVertex(1); }`,
  );
  expect(
    readTgsi(text)
      .entry.interface.slice(1)
      .map(({ qualifiers }) => qualifiers),
  ).toEqual([{ location: 0 }, { location: 0, component: 2, stream: 1 }]);
});

test('a vertex that turns out to be past the last is the last', () => {
  const source = `#version 450
    layout(lines) in; layout(points, max_vertices = 1) out; in vec4 a[]; out vec4 p;
    void main() { int i = 7; p = a[i]; EmitVertex(); }`;
  const text = toTgsi(source, 'a.geom');
  expect(text).toContain('MOV OUT[0], IN[1][0]');
  validate(readTgsi(text));
});

test('each reading of the clock stays', () => {
  const body = 'out uvec4 o; void main() { o = uvec4(clock2x32ARB(), unpackUint2x32(clockARB())); }';
  const extensions = '#extension GL_ARB_shader_clock : require\n#extension GL_ARB_gpu_shader_int64 : require\n';
  const text = toTgsi(`#version 450\n${extensions}${body}`, 'a.frag');
  expect(text.match(/CLOCK/g)).toHaveLength(2);
  expect(compile(text, { from: 'tgsi', to: 'nir' }).code.match(/shader_clock/g)).toHaveLength(2);
});

test('-O0 lowers without optimising', () => {
  const source = `#version 450
    in vec4 a; out vec4 o; vec4 twice(vec4 v) { return v + v; }
    void main() { o = vec4(0); for (int i = 0; i < 2; i++) o += twice(a * 1.0); }`;
  const plain = compile(source, { filename: 'a.frag', to: 'tgsi', optimize: false, validate: true }).code;
  expect(opcodes(plain)).toMatch(/BGNLOOP.*MUL/);
  expect(opcodes(toTgsi(source, 'a.frag'))).not.toMatch(/BGNLOOP/);
  expectSameResults(readGlsl(source, { filename: 'a.frag' }), readTgsi(plain));
});

test('an array of samplers takes consecutive units, which the reflection tells', () => {
  const source = `#version 450
    layout(binding = 0) uniform sampler2D maps[3]; layout(binding = 1) uniform sampler2D last;
    flat in int k; out vec4 o;
    void main() { o = texture(maps[k], vec2(0.5)) + texture(last, vec2(0.5)); }`;
  const { code, reflection } = compile(source, { filename: 'a.frag', to: 'tgsi' });
  expect(code).toMatch(/SAMP\[ADDR\[2\].x\], 2D[\s\S]*SAMP\[3\], 2D/);
  expect(JSON.stringify(reflection)).toMatch(/"last"[^}]*"binding":3/);
  validate(readTgsi(code));
});

test.each([
  ['a.tesc', 'layout(vertices = 3) out; void main() {}', 'tgsi has no tess_control shaders'],
  [
    'a.frag',
    'layout(input_attachment_index = 0) uniform subpassInput s; out vec4 o; void main() { o = subpassLoad(s); }',
    'no subpass',
  ],
])('what TGSI cannot say is refused: %s %s', (filename, body, message) => {
  expect(() => toTgsi(`#version 450\n${body}`, filename)).toThrow(message);
});

test('no other target can be written as TGSI', () => {
  expect(() => compile('void main() {}', { filename: 'a.vert', to: 'tgsi', target: 'vc4' })).toThrow(
    'only for the target',
  );
});
