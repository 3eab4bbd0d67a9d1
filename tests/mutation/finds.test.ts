/** What the long runs have found. */
import { expect, test } from 'vitest';
import { CompileError, compile } from '../../src/index.ts';
import { assemble, fragmentShader } from '../support/spirv.ts';

const nir = (body, declarations = 'var @x: shader_temp u32', origin = '') =>
  `nir 1 ${origin}\n${declarations}\nentry compute main @main() size(1u, 1u, 1u)\nfn @main() {\n${body}\n}`;

const gapped = (type, size) => `struct S { @size(${size}) a: u32, b: u32 }
  @group(0) @binding(0) var<storage> data: ${type};
  @compute @workgroup_size(1) fn main() { _ = &data; }`;

function firstError(source, options) {
  try {
    compile(source, options);
  } catch (error) {
    if (error instanceof CompileError) return error.diagnostics[0];
    throw error;
  }
}

test.each([
  ['nir', nir('', 'struct $S { a: f32 } var @s: shader_in $S [builtin=Position]'), 2, 'a built-in must hold numbers'],
  ['nir', nir('store_deref @x'), 5, 'store_deref takes 2 sources'],
  ['nir', nir('switch 1u {\ncase 1, 1, default {}\n}'), 5, 'the cases of a switch differ'],
  ['nir', nir('switch 1u {}'), 5, "expected 'case'"],
  ['nir', nir('barrier [semantics 8]'), 5, 'semantics takes a number'],
  ['nir', nir('barrier [scope=Galaxy]'), 5, 'scope takes one of CrossDevice, '],
  ['nir', nir('barrier [8]'), 5, 'expected the name of a property'],
  ['nir', nir('var @y: shared u32'), 5, 'a local is a function_temp'],
  ['nir', nir('', 'var @s: uniform sampler [set=-1]'), 2, 'set takes a number from 0'],
  ['nir', nir('', 'var @t: uniform image<f32 [dim="17" usage=texture]>'), 2, 'dim takes one of 1d, '],
  ['nir', nir('', 'var @t: uniform image<f32>'), 2, 'an image has a dim and a usage'],
  ['nir', nir('', 'var @b: ssbo f32'), 2, 'a buffer must be a struct'],
  ['nir', nir('', 'var @s: shader_in sampler'), 2, 'only a uniform can hold an image or a sampler'],
  ['nir', nir('', 'var @a: shared array<f32>'), 2, 'only a buffer can hold an array without a length'],
  ['nir', nir('', 'specializations { %1: f32 = ddx 1.0 }'), 2, 'a specialisation is arithmetic'],
  ['nir', nir('%1: u32 = load_deref @in', 'var @in: shader_in u32'), 2, 'no entry point lists it'],
  ['nir', nir('', '', '[language=glsl version="0u"]'), 1, "glsl has no version '0u'"],
  ['nir', nir('').replace(/size.*/, ''), 3, 'it needs a workgroup size'],
  ['wgsl', '@compute @workgroup_size(4294967295u) fn main() {}', 1, 'does not fit i32'],
  ['wgsl', '@group(4294967295u) @binding(0) var s: sampler;', 1, 'must be at most 2147483647'],
  [
    'glsl',
    '#version 450\nlayout(xfb_stride = 4, xfb_offset = 0) out vec4 a;\nvoid main() { gl_Position = a; }',
    2,
    'xfb_stride',
  ],
  [
    'glsl',
    '#version 450\nlayout(constant_id = 0) const int a = 1;\nlayout(constant_id = 0) const float b = 1.0;',
    3,
    'already used',
  ],
  ['nir', nir('', 'var @v: shader_in array<f32, 16385>'), 2, 'more than 16384 locations'],
  [
    'glsl',
    '#version 450\nlayout(constant_id = 0) const float b = 1.0; layout(local_size_x_id = 0) in;',
    2,
    'already used',
  ],
  ['nir', nir('', 'specializations { var @v: shader_in f32 }'), 2, 'expected an opcode'],
  [
    'glsl',
    '#version 450\nvoid f() { for (int i = { 0; i < 2; i++) {} while (false) } }\nvoid main() {}',
    2,
    'takes no list',
  ],
  [
    'glsl',
    '#version 450\nuniform texture2D t; layout(binding = 2) uniform atomic_uint n; void main() { texture(sampler2D(t, n), vec2(0)); }',
    2,
    'and a sampler',
  ],
  ['nir', nir('', 'struct $S { a: u32 } var @b: ubo $S = {1u}'), 2, 'a buffer has no initialiser'],
  ['tgsi', 'COMP\nPROPERTY TEMP 1\nEND', 2, 'the property TEMP is not supported'],
  ['tgsi', 'COMP\nPROPERTY CS_FIXED_BLOCK_WIDTH X\nEND', 2, 'takes a count'],
  ['tgsi', '\nGEOM\nEND', 2, 'needs a primitive as its GS_INPUT_PRIMITIVE'],
])('bad %s is refused at its line: %#', (from, source, line, message) => {
  expect(firstError(source, { from, stage: source.includes('local_size') ? 'compute' : 'vertex' })).toMatchObject({
    line,
    message: expect.stringContaining(message),
  });
});

test('bad SPIR-V is refused at its declaration', () => {
  const declarations = 'TypePointer %inBuffer 2 %float; Variable %inBuffer %buffer 2';
  const words = assemble(fragmentShader({ declarations }));
  const { message, word } = firstError(words, { to: 'glsl' });
  expect([message, words[word] >>> 16, words[word + 3]]).toEqual(['a buffer must be a struct with members', 4, 2]);
});

test('a bad constant of SPIR-V is refused where it is used', () => {
  const declarations = 'TypeRuntimeArray %list %float; ConstantNull %list %none; TypePointer %local Function %list';
  const words = assemble(fragmentShader({ declarations, body: 'Variable %local %copy Function %none' }));
  expect(firstError(words)).toMatchObject({
    message: expect.stringContaining('without a length'),
    word: expect.any(Number),
  });
});

const glsl = (declarations, body = '') => `#version 450\n${declarations}\nvoid main() { ${body} }`;

test.each([
  [
    'a.vert',
    glsl('layout(location = 1) in uint a; layout(location = 1) in uint b;'),
    'wgsl',
    "'a' and 'b' one location",
  ],
  ['a.frag', glsl('layout(location = 0, index = 1) out vec4 b;'), 'wgsl', 'blends two sources only if'],
  ['a.comp', glsl('layout(local_size_x = 65536, local_size_y = 65536) in;'), 'wgsl', 'has no workgroups of'],
  ['a.wgsl', gapped('S', 2 ** 31 - 1), 'glsl', "the layout 'offset = 2147483648'"],
  ['a.wgsl', gapped('S', 2 ** 31 - 1), 'wgsl', 'a member 2147483648 bytes long'],
  ['a.comp', glsl('shared float a[65535][100];', 'a[0][0] = 1.0;'), 'wgsl', 'too large for WGSL'],
  ['a.comp', glsl('uniform vec4 a[1 << 28], b;'), 'spirv', 'the loose uniforms take more than 2 GB'],
  ['a.comp', glsl('layout(binding = 0, offset = 2147483644) uniform atomic_uint a;'), 'spirv', 'more than 2 GB'],
  ['a.comp', glsl('float a[];', 'a[1 << 28] = 1.0;'), 'glsl', 'more than 268435456 values'],
  [
    'a.wgsl',
    '@group(0) @binding(0) var<storage> a: array<u32, 268435457>; @fragment fn f() {}',
    'glsl',
    'more than 268435456 values',
  ],
  ['a.wgsl', gapped('array<S, 1>', 2 ** 30), 'glsl', 'a gap of more than 16384 bytes'],
  ['a.comp', glsl('shared float a[65536];', 'a[0] = 1.0;'), 'wgsl', 'no arrays of over 65535 elements'],
  [
    'a.vert',
    glsl('layout(location = 1) in mat2 a; layout(location = 2) in vec4 b;'),
    'spirv',
    "'a' and 'b' one location",
  ],
  ['a.nir', nir('', 'var @s: uniform sampler [binding=0 set=4294967295]'), 'wgsl', 'no group, binding or location'],
  ['a.nir', nir('', 'var @v: shader_in f32 [location=0]').replace('()', '(@v)'), 'wgsl', 'only built-in inputs'],
  [
    'a.vert',
    glsl('layout(r32f) uniform image2D t;', 'imageStore(t, ivec2(0), vec4(1));'),
    'wgsl',
    'no writes to storage images',
  ],
  ['a.wgsl', 'fn add(word: ptr<private, u32>) { *word += 1; }', 'wgsl', 'only in a shader with an entry point'],
  ['a.nir', 'nir 1\nfn @f() {\nhalt\n}', 'wgsl', 'a halt needs an entry point'],
  ['a.nir', nir('', '', '[language=spirv capabilities=(Wings)]'), 'spirv', 'has no capability Wings'],
  ['a.nir', nir('', 'var @i: image image<f32 [dim="2d" usage=storage format=X]>'), 'spirv', 'has no texel format X'],
])('what the output cannot say is refused: %#', (filename, source, to, message) => {
  expect(firstError(source, { filename, to, optimize: false }).message).toContain(message);
});

test.each([
  [
    'a local that only a return mentions is declared',
    ['a.frag', glsl('layout(location = 0) out vec2 c; vec2 g() { mat2 m; return m[0]; }', 'c = g();'), 'wgsl'],
    /var m: mat2x2f;\s+return m\[0\];/,
  ],
  [
    'an array without a length is not passed by value',
    [
      'a.wgsl',
      `@group(0) @binding(0) var<storage> a: array<u32>; var<private> b: u32;
       fn count(all: ptr<storage, array<u32>>) -> u32 { return arrayLength(all); }
       @compute @workgroup_size(1) fn main() { b = count(&a); }`,
      'wgsl',
    ],
    'b = arrayLength(&a);',
  ],
  [
    'a vertex shader only reads an image',
    ['a.vert', glsl('layout(r32f) uniform image2D t;', 'gl_Position = imageLoad(t, ivec2(0));'), 'wgsl'],
    '<r32float, read>',
  ],
  [
    'a buffer reference that no variable holds is declared',
    [
      'a.nir',
      nir(
        '%1: $R = deref_cast undef(ptr<$R>)\n%2: u32 = deref_member %1, 0\nstore_deref %2, 1u [align=4]',
        'struct $R [block] { x: u32 [offset=0] }',
      ),
      'glsl',
    ],
    /buffer R \{/,
  ],
  ['a loop without a way out gets one', ['a.comp', glsl('', 'for (;;) {}'), 'wgsl'], 'while !false'],
  [
    'a library may sample',
    ['a.wgsl', 'fn f(t: texture_2d<f32>, s: sampler) -> vec4f { return textureSample(t, s, vec2f()); }', 'wgsl'],
    'return textureSample(t, s, ',
  ],
  [
    'an override without a default gives no empty workgroup',
    ['a.wgsl', 'override n: u32; @compute @workgroup_size(n) fn f() {}', 'glsl'],
    'local_size_x = 1, local_size_x_id = 0',
  ],
])('%s', (_, [filename, source, to], expected) => {
  expect(compile(source, { filename, to, optimize: false }).code).toMatch(expected);
});

test('an index that turns out negative is not written as one', () => {
  const source = glsl('layout(binding = 0) buffer Data { int data[4]; };', 'int i = -1; data[0] = data[i];');
  const { code } = compile(compile(source, { filename: 'a.comp' }).code, { to: 'nir', optimize: false });
  expect(code).toMatch(/deref_array %\w+, 2147483647/);
});

test('an array of textures without a length cannot be searched', () => {
  const declarations = 'uniform sampler2D maps[]; flat in int i; out vec4 color;';
  const source = glsl(
    `#extension GL_EXT_nonuniform_qualifier : require\n${declarations}`,
    'color = texture(maps[i], vec2(0));',
  );
  expect(firstError(source, { filename: 'a.frag', to: 'glsl', glslVersion: '300 es' }).message).toContain(
    '4096 places',
  );
});

test('gl_FragData is not indexed past its end', () => {
  const source = '@fragment fn main() -> @location(64) vec4f { return vec4f(); }';
  expect(firstError(source, { from: 'wgsl', to: 'glsl', glslVersion: '100' }).message).toContain('8 colour outputs');
});

test('a message shows no control character, and no half of a character', () => {
  expect(() => compile('nir 1 \x1b[31m', { from: 'nir' })).toThrow("found 'U+001B'");
  expect(() => compile('nir 1 😀', { from: 'nir' })).toThrow("found '😀'");
});

test('gl_SecondaryFragDataEXT is not indexed past its end', () => {
  const source = glsl('layout(location = 4, index = 1) out vec4 b;', 'b = vec4(0);');
  expect(firstError(source, { filename: 'a.frag', to: 'glsl', glslVersion: '100' }).message).toContain('second source');
});

test('a reference to a refused block can still be offset', () => {
  const declarations =
    '#extension GL_EXT_buffer_reference2 : require\nlayout(buffer_reference) buffer R { sampler2D s; };';
  expect(firstError(glsl(declarations, 'R r; r = r + 1;'), { filename: 'a.comp' }).message).toContain(
    'cannot be in a block',
  );
});

test('padding takes no name that is taken', () => {
  const blocks = `layout(binding = 0) buffer A { uint a; layout(offset = 8) uint b; };
    layout(binding = 1) buffer B { uint c; layout(offset = 8) uint d; };
    layout(binding = 2) buffer C { uint e; layout(offset = 8) uint padding_4; } named;`;
  const { code } = compile(glsl(blocks), { filename: 'a.comp', to: 'glsl', glslVersion: '310 es' });
  expect(code.match(/\w*padding\w+/g)).toEqual(['A_padding_4', 'B_padding_4', 'padding_4x', 'padding_4']);
});

test('in SPIR-V a block whose member has a location has none itself', () => {
  const source = glsl('layout(location = 1) out B { mat2 a; float b; layout(location = 7) float c; float d; } o;');
  const { code } = compile(compile(source, { filename: 'a.vert' }).code, { to: 'nir' });
  expect(code.match(/(?<=location=)\d+/g)).toEqual(['1', '3', '7', '8']);
});

test('the refusal of too many instructions has a place', () => {
  const source = glsl('uint a[65536], b[65536]; shared bool same;', `\n${'same = a == b;'.repeat(100)}`);
  expect(firstError(source, { filename: 'a.comp' })).toMatchObject({ line: source.split('\n').length });
});

test('gl_PerVertex loses an unused member that the version lacks', () => {
  const source = `#version 410
    layout(vertices = 3) out;
    in gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; } gl_in[];
    void main() { gl_out[gl_InvocationID].gl_Position = gl_in[0].gl_Position; }`;
  const written = (glslVersion) => compile(source, { filename: 'a.tesc', to: 'glsl', glslVersion }).code;
  expect(written('450')).toContain('gl_ClipDistance[2]');
  expect(written('310 es')).not.toContain('gl_ClipDistance');
});

test('between the vertex and fragment stages, a cull distance and a point size need their extensions', () => {
  const source = glsl(
    'layout(vertices = 3) out;',
    'gl_out[gl_InvocationID].gl_CullDistance[0] = gl_in[0].gl_PointSize;',
  );
  const options = { filename: 'a.tesc', to: 'glsl' };
  const { code } = compile(source, { ...options, glslVersion: '320 es' });
  expect(code.match(/GL_\w+/g).sort()).toEqual(['GL_EXT_clip_cull_distance', 'GL_EXT_tessellation_point_size']);
  expect(firstError(source, { ...options, glslVersion: '400' }).message).toContain(
    'the first version that can is GLSL 4.50',
  );
});
