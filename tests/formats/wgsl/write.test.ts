import { describe, expect, test } from 'vitest';
import { readWgsl } from '../../../src/formats/wgsl/index.ts';
import { compile, compileProgram } from '../../../src/index.ts';
import { bindGroupLayouts } from '../../../src/reflect/index.ts';
import { dispatch } from '../../../src/run/index.ts';
import { outputPrograms, programs } from '../../support/wgsl.ts';

/** The reader checks what is written, uniformity and constant expressions too. */
function toWgsl(source, options) {
  const { code } = compile(source, { to: 'wgsl', ...options });
  readWgsl(code);
  return code;
}

const fragment = (text, options = {}) =>
  toWgsl(`#version 300 es\nprecision highp float;\n${text}`, { filename: 'a.frag', ...options });
const vertex = (text) => toWgsl(`#version 300 es\n${text}`, { filename: 'a.vert' });
const wgsl = (text, options = {}) => toWgsl(text, { from: 'wgsl', ...options });

describe.each([
  ['optimised', {}],
  ['unoptimised', { optimize: false }],
  ['minified', { minify: true }],
])('%s output gives the right words', (_, options) => {
  test.each([...outputPrograms(), ...programs()])('$name', ({ name, source, input, expected }) => {
    const words = Uint32Array.from(input);
    const module = readWgsl(toWgsl(source, { filename: name, ...options }));
    dispatch(module, { resources: { '0.0': words }, engine: 'interpreter' });
    expect([...words]).toEqual(expected);
  });
});

test('a WebGL program reads as a person would write it', () => {
  expect(
    vertex(`uniform mat4 world; in vec3 position; in mat2 turn; out vec2 uv; flat out int id;
      void main() { uv = turn * position.xy; id = gl_VertexID; gl_Position = world * vec4(position, 1.0); }`),
  ).toMatchInlineSnapshot(`
    "struct Uniforms {
      world: mat4x4f,
    }

    @group(0) @binding(0) var<uniform> uniforms: Uniforms;

    struct VertexOutput {
      @location(0) uv: vec2f,
      @location(1) @interpolate(flat) id: i32,
      @builtin(position) gl_Position: vec4f,
    }

    @vertex
    fn main(
      @location(0) position: vec3f,
      @location(1) turn_0: vec2f,
      @location(2) turn_1: vec2f,
      @builtin(vertex_index) gl_VertexID: u32,
    ) -> VertexOutput {
      var output: VertexOutput;
      let turn = mat2x2f(turn_0, turn_1);
      output.uv = turn * position.xy;
      output.id = i32(gl_VertexID);
      output.gl_Position = uniforms.world * vec4f(position, 1.0);
      return output;
    }
    "
  `);
  expect(
    fragment(`uniform sampler2D albedo; uniform float weights[2]; uniform bool dims; in vec2 uv; out vec4 color;
      void main() { color = texture(albedo, uv) * (dims ? weights[1] : 1.0); }`),
  ).toMatchInlineSnapshot(`
    "struct PaddedScalar {
      @size(16) value: f32,
    }

    struct Uniforms {
      weights: array<PaddedScalar, 2>,
      dims: u32,
    }

    @group(0) @binding(0) var<uniform> uniforms: Uniforms;
    @group(0) @binding(1) var albedo: texture_2d<f32>;
    @group(0) @binding(501) var albedo_sampler: sampler;

    @fragment
    fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
      return textureSample(albedo, albedo_sampler, uv) * select(1.0, uniforms.weights[1].value, uniforms.dims != 0u);
    }
    "
  `);
});

test('minifying keeps the names of the interface', () => {
  const source = `uniform float gain; in vec2 uv; out vec4 color;
    void main() { float bright = length(uv) * 0.5; color = vec4(bright * gain, bright, 0.0, 1000000.0); }`;
  expect(fragment(source, { minify: true })).toMatchInlineSnapshot(
    `"struct B{gain:f32}@group(0)@binding(0)var<uniform>A:B;@fragment fn main(@location(0)uv:vec2f)->@location(0)vec4f{let b=length(uv)*.5;return vec4f(b*A.gain,b,0,1e6);}"`,
  );
});

describe('the check of derivative uniformity', () => {
  const isOff = (body) =>
    fragment(`uniform sampler2D map; uniform float limit; in vec2 uv; out vec4 color;
      vec4 look(float gate) { if (gate > 1.0) return vec4(0.0); return texture(map, uv); }
      void main() { color = vec4(0.0); ${body} }`).includes('diagnostic(off, derivative_uniformity)');

  test.each([
    'if (limit > 0.0) color = texture(map, uv);',
    'if (uv.x > 0.5) discard; color = texture(map, uv);',
    'if (uv.x > 0.5) color.x = 1.0; color += texture(map, uv);',
    'for (float x = 0.0; x < limit; x++) color += texture(map, uv + x);',
    'for (float x = 0.0; x < uv.x; x++) color += x; color += texture(map, uv);',
    'color = look(limit) + look(2.0 * limit);',
    'if (uv.x > 0.5) { color.x = 1.0; discard; } color += texture(map, uv);',
    'if (limit > 0.0) { if (uv.x > 0.5) return; color.x = 1.0; return; } else color = texture(map, uv);',
    'if (limit > 0.0) { if (uv.x > 0.5) return; else discard; } else color = texture(map, uv);',
  ])('stays on for %s', (body) => expect(isOff(body)).toBe(false));

  test.each([
    'if (uv.x > 0.5) color = texture(map, uv);',
    'if (uv.x > 0.5) return; color = texture(map, uv);',
    'for (float x = 0.0; x < limit; x++) { color += texture(map, uv + x); if (color.x > 1.0) break; }',
    'color = look(limit) + look(uv.x);',
    'float x = limit * 3.0; switch (int(x)) { case 0: x += uv.x; color.x = x * x; discard; case 1: x = 2.0; } if (x > 2.0) color += texture(map, uv);',
  ])('is turned off for %s', (body) => expect(isOff(body)).toBe(true));
});

describe.each([true, false])('a barrier that WGSL can prove stays so, with optimize: %s', (optimize) => {
  const compute = (body) =>
    wgsl(
      `@group(0) @binding(0) var<uniform> alike: u32; @group(0) @binding(1) var<storage, read_write> result: u32;
      @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) own: u32) { ${body} }`,
      { optimize },
    );

  test.each([
    'if alike > 0 { if own > 0 { return; } result = 1; return; } else { workgroupBarrier(); }',
    'if alike > 0 { workgroupBarrier(); } else { if own > 0 { return; } result = 1; return; }',
    'if alike > 0 { if own > 0 { result = 1; return; } else { return; } } else { workgroupBarrier(); }',
    'switch alike { case 0: {} default: { if alike > 2 { if own > 0 { break; } return; } else { workgroupBarrier(); } } }',
  ])('%s', (body) => expect(compute(body)).toContain('workgroupBarrier'));

  test('in a loop that never repeats, which Tint proves only if it is no while', () => {
    expect(compute('while alike > 0 { workgroupBarrier(); if own > 0 { break; } break; }')).not.toContain('while');
  });

  test('or is refused, at the end of a chain that must be cut after an arm that only some leave', () => {
    const arms = Array.from({ length: 50 }, (_, arm) => `if alike * ${arm} > 99 { result += ${arm}; } else `).join('');
    const chain = (first) => compute(`if alike > 70 { ${first} } else ${arms} { workgroupBarrier(); }`);
    expect(chain('if own > 0 { result = 1; }')).toContain('workgroupBarrier');
    expect(() => chain('if own > 0 { return; }')).toThrow('WGSL cannot prove');
  });
});

test('a variable that steers to a barrier takes over no varying value where it is unset', () => {
  const source = `#version 450
    layout(local_size_x = 4) in; layout(binding = 0) uniform A { int alike; }; layout(binding = 1) buffer B { int result; };
    void main() {
      { int x = int(gl_LocalInvocationIndex) * 3; result = x * x; }
      int x;
      if (alike > 0) { x = alike * 2; result += x; }
      if (x > 2) barrier();
    }`;
  expect(toWgsl(source, { filename: 'a.comp' })).toContain('workgroupBarrier');
});

test('a rectangle texture is sampled by scaled coordinates in a function that it is passed to', () => {
  const source = `#version 330
    uniform sampler2DRect map; in vec2 uv; out vec4 color;
    vec4 look(sampler2DRect given) { return texture(given, uv); }
    void main() { color = look(map); }`;
  expect(toWgsl(source, { filename: 'a.frag', optimize: false })).toContain('textureDimensions(given');
});

test('a loop that only a discard ends still ends', () => {
  const code = fragment('in float x; out vec4 color; void main() { for (float y = x; ; y++) if (y > 4.0) discard; }');
  expect(code).toMatch(/discard;\s+return color;/);
});

test('a discard still keeps an invocation from a later loop, unless a derivative needs the helper', () => {
  const shader = (term) =>
    fragment(
      `in float stride; out vec4 color; void check() { if (stride <= 0.0) discard; }
      void main() { check(); for (float t = 0.0; t < 1.0; t += stride) color += ${term}; }`,
      { optimize: false },
    );
  expect(shader('t')).toMatch(/discard;\s+return/);
  expect(shader('dFdx(t)')).not.toMatch(/discard;\s+return/);
});

test('a resource stays in use when the optimiser removes its last access', () => {
  const code = fragment(`uniform sampler2D map; uniform float gain; out vec4 color;
    void main() { vec4 unused = texture(map, vec2(gain)); color = vec4(1.0); }`);
  expect(code.match(/_ = .*/g)).toEqual(['_ = map;', '_ = &uniforms;', '_ = map_sampler;']);
});

test('added resources go where the bindings option says', () => {
  const code = fragment('uniform sampler2D map; out vec4 color; void main() { color = texture(map, vec2(0.0)); }', {
    bindings: { map: { set: 1, binding: 2 }, map_sampler: { binding: 3 } },
  });
  expect(code).toContain('@group(1) @binding(3) var map_sampler: sampler;');
});

test('entry points and overrides of WGSL keep their names, even those of built-in functions', () => {
  const code = wgsl('override step = 2u; @compute @workgroup_size(step) fn größe() {}', { minify: true });
  expect(code).toBe('override step:u32=2u;@compute@workgroup_size(step)fn größe(){}');
});

test('an expression that the source left to run time is not evaluated with the pipeline', () => {
  const code = wgsl(`override count = 0u; @group(0) @binding(0) var<storage, read_write> data: u32;
    @compute @workgroup_size(1) fn main() { let n = count; if n > 0 { data = 64 / n; } }`);
  expect(code).toMatch(/let (\w+) = count;\s+data = 64u \/ \1;/);
});

test.each([
  [
    'a.frag',
    '#version 300 es\nout highp vec2 at; void main() { at = gl_PointCoord; }',
    '2:39: error: WGSL has no built-in PointCoord',
  ],
  [
    'a.frag',
    '#version 450\nin float x; out float y; void main() { y = float(double(x) / 3.0); }',
    'WGSL has no 64-bit floats',
  ],
  [
    'a.frag',
    '#version 450\nlayout(early_fragment_tests) in; void main() {}',
    'WGSL has no execution mode EarlyFragmentTests',
  ],
  ['a.vert', '#version 450\nbuffer B { int n; }; void main() { n = 1; }', 'WGSL has no writes to storage buffers'],
])('what WGSL lacks is refused by name: %#', (filename, source, message) => {
  expect(() => compile(source, { filename, to: 'wgsl' })).toThrow(message);
});

describe("resources that share a binding, as OpenGL's may", () => {
  const frame = 'layout(binding = 0) uniform Frame { vec4 tint; };';
  const albedo = 'layout(binding = 0) uniform sampler2D albedo; out vec4 color;';
  const source = `#version 450\n${albedo} ${frame} void main() { color = tint * texture(albedo, vec2(0)); }`;
  const bindingsOf = ({ reflection }) => reflection.resources.map(({ name, binding }) => `${name} ${binding}`).sort();

  test('are moved apart, with a warning', () => {
    const result = compile(source, { filename: 'a.frag', to: 'wgsl' });
    expect(bindingsOf(result)).toEqual(['Frame 0', 'albedo 100', 'albedo_sampler 600']);
    expect(result.warnings[0].message).toContain("'albedo' moves to binding 100");
  });

  test('go where the bindings option says, if that is free', () => {
    const placedAt = (binding) =>
      compile(source, { filename: 'a.frag', to: 'wgsl', bindings: { albedo: { binding } } });
    expect(bindingsOf(placedAt(3))).toContain('albedo 3');
    expect(() => placedAt(0)).toThrow("with these bindings, 'Frame' and 'albedo' share binding 0 of group 0");
  });

  test('are moved apart across the stages of a program', () => {
    const vertex = `#version 450\n${frame} void main() { gl_Position = tint; }`;
    const fragment = `#version 450\n${albedo} void main() { color = texture(albedo, vec2(0)); }`;
    const program = compileProgram({ vertex, fragment }, { from: 'glsl', to: 'wgsl' });
    expect(bindingsOf(program.fragment)).toEqual(['albedo 100', 'albedo_sampler 600']);
  });

  test('may be a storage buffer and atomic counters', () => {
    const counting = `#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) uniform atomic_uint count;
      layout(binding = 0) buffer A { uint a; }; void main() { a = atomicCounterIncrement(count); }`;
    expect(bindingsOf(compile(counting, { filename: 'a.comp', to: 'wgsl' }))).toContain('A 0');
  });

  test('are refused if they alias memory that is written', () => {
    const aliases = `#version 450\nlayout(local_size_x = 1) in; layout(binding = 0) buffer A { int a; };
      layout(binding = 0) buffer B { float b; }; void main() { a = int(b); }`;
    expect(() => compile(aliases, { filename: 'a.comp', to: 'wgsl' })).toThrow('no aliases of writable memory');
  });
});

test('a constant index past the default size of a shared array stays as it is', () => {
  const code = wgsl(`override size = 4; var<workgroup> tile: array<u32, size>;
    @group(0) @binding(0) var<storage, read_write> data: u32;
    @compute @workgroup_size(1) fn main() { data = tile[9]; }`);
  expect(code).toContain('data = tile[9];');
});

test('an external texture of OpenGL is sampled as WGSL allows', () => {
  const source = `#version 300 es
    #extension GL_OES_EGL_image_external_essl3 : require
    precision highp float; uniform samplerExternalOES video; in vec3 at; out vec4 colour;
    void main() {
      colour = texture(video, at.xy) + textureProj(video, at, 1.0) + texelFetch(video, textureSize(video, 0) / 2, 0);
    }`;
  expect(toWgsl(source, { filename: 'a.frag' }).match(/textureSampleBaseClampToEdge/g)).toHaveLength(2);
});

describe('variables that share a location by components', () => {
  const source = (text) => `#version 450\n${text}`;

  test('meet in any element of an array', () => {
    const code = toWgsl(
      source(`layout(location = 0) out vec2 a[2]; layout(location = 1, component = 2) out vec2 b;
        void main() { a[0] = vec2(0.0); a[1] = vec2(0.5); b = vec2(1.0); }`),
      { filename: 'a.frag' },
    );
    expect(code).toContain('@location(0) a_0: vec2f');
    expect(code).toContain('@location(1) a_1: vec4f');
    expect(code).toContain('output.a_1 = vec4f(output.a_1.xy, b);');
  });

  test('are refused if their types differ', () => {
    const text = `layout(location = 0) in ivec2 a; layout(location = 0, component = 2) in float b;
      void main() { gl_Position = vec4(a, b, 1.0); }`;
    expect(() => toWgsl(source(text), { filename: 'a.vert' })).toThrow("cannot give 'a' and 'b' one location");
  });
});

test("a long array of samplers keeps clear of the other stage's bindings", () => {
  const { vertex, fragment } = compileProgram(
    {
      vertex: 'uniform vec4 place; void main() { gl_Position = place; }',
      fragment: `uniform sampler2D maps[32];
        void main() { for (int i = 0; i < 32; i++) gl_FragColor += texture2D(maps[i], vec2(0.5)); }`,
    },
    { from: 'glsl', to: 'wgsl' },
  );
  const [{ entries }] = bindGroupLayouts(vertex.reflection, fragment.reflection);
  expect(entries).toHaveLength(1 + 2 * 32);
});

test('an array of samplers is refused at once if a group cannot hold it', () => {
  const text =
    'uniform sampler2D maps[100000000]; out vec4 color; void main() { color = texture(maps[0], vec2(0.5)); }';
  expect(() => fragment(text)).toThrow('WGSL has no more bindings in group 0');
});

test('a packed dot product of WGSL stays one', () => {
  const source = `@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;
    @compute @workgroup_size(1) fn main() { data[0] = dot4U8Packed(data[0], data[1]); }`;
  expect(wgsl(source)).toContain('dot4U8Packed(data[0], data[1])');
});

test('a result that is stored and then returned needs no variable', () => {
  const code = fragment(
    `struct Hit { float d; int id; }; in float x; out vec4 color;
    Hit nearer(Hit a, float d) { if (a.d < d) return a; return Hit(d, 2); }
    void main() { if (x < 0.0) { color = vec4(0.0); return; } color = vec4(nearer(Hit(x, 1), 3.0).d); }`,
    { optimize: false },
  );
  expect(code).toContain('return Hit(d, 2);');
  expect(code).not.toMatch(/var (result|color)/);
});

describe('a barrier in a loop', () => {
  const looping = (declarations, count) =>
    toWgsl(
      `#version 450\nlayout(local_size_x = 2) in; ${declarations}
      void wait() { for (int i = 0; i < ${count}; i++) barrier(); }
      void main() { wait(); wait(); }`,
      { filename: 'a.comp', optimize: false },
    );

  test('may count to a member of a buffer that is only read', () => {
    expect(looping('buffer B { int turns; };', 'turns')).toContain('var<storage> b: B;');
  });

  test('may count to a private variable', () => {
    expect(looping('int turns = 3;', 'turns')).not.toContain('var<private>');
  });
});

test('the bits of a ballot are counted by arithmetic', () => {
  const source = `#version 450\n#extension GL_KHR_shader_subgroup_ballot : enable
    layout(local_size_x = 4) in; buffer B { uint x; };
    void main() { x = subgroupBallotExclusiveBitCount(subgroupBallot(x > 1u)); }`;
  expect(toWgsl(source, { filename: 'a.comp' })).toMatch(/subgroup_invocation_id.*countOneBits/s);
});

test('an argument after a combined sampler stays a variable if the callee writes it', () => {
  const source = `uniform sampler2D map; out vec4 color;
    void look(sampler2D from, inout vec2 at) { at += texture(from, at).xy; }
    void main() { vec2 at = vec2(0.5); look(map, at); color = at.xyxy; }`;
  expect(fragment(source, { optimize: false })).toContain('var at = vec2f(0.5);');
});

test('a continuing block takes no name that the body declares, since Tint takes that for a use past a continue', () => {
  const code = wgsl(
    `@group(0) @binding(0) var<storage, read_write> data: array<i32>;
    @compute @workgroup_size(1) fn main() {
      loop {
        if data[0] == 1 { continue; }
        let x = data[1];
        data[2] = x * x;
        continuing { let x = data[3]; data[4] = x * x; break if x > 0; }
      }
    }`,
    { optimize: false },
  );
  expect(code.match(/let \w+/g)).toEqual(['let x', 'let x2']);
});

test('a function that ends in a loop still ends in a return, which Firefox demands', () => {
  const source = `fn first(a: i32) -> i32 { for (var i = 0; ; i++) { if i > a { return i; } } }
    @compute @workgroup_size(1) fn main() { _ = first(1); }`;
  expect(wgsl(source, { optimize: false })).toContain('  }\n  return 0;\n}');
});

test('each sampler of an integer texture has its own state, though a function takes it', () => {
  const source = `#version 300 es
    precision highp float; uniform highp usampler2D ids, tiles; in vec2 uv; out uvec4 color;
    uvec4 inner(highp usampler2D map) { return textureLod(map, uv, 2.0); }
    uvec4 outer(highp usampler2D map) { return inner(map); }
    void main() { color = outer(ids) + outer(tiles) + texture(ids, uv); }`;
  const { code, reflection } = compile(source, { filename: 'a.frag', to: 'wgsl', optimize: false });
  readWgsl(code);
  const members = { addressModeU: 0, addressModeV: 0, lodMinClamp: 0, lodMaxClamp: 32 };
  expect(reflection.overrides.map((override) => [override.name, override.default])).toEqual(
    ['ids', 'tiles'].flatMap((name) =>
      Object.entries(members).map(([key, value]) => [`${name}_sampler_${key}`, value]),
    ),
  );
});
