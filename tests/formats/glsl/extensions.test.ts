import { expect, test } from 'vitest';
import { compile } from '../../../src/index.ts';

function compiled(stage, extension, text, to = 'nir') {
  const source = `#version 460\n#extension GL_${extension} : require\n${text}`;
  return compile(source, { filename: `a.${stage}`, to, glslVersion: 'vulkan', validate: true }).code;
}

test('a sparse read gives its texel and its code from one instruction', () => {
  const ir = compiled(
    'frag',
    'ARB_sparse_texture_clamp',
    `#extension GL_ARB_sparse_texture2 : require
    uniform sampler2D map; in vec2 uv; out vec4 o;
    void main() { if (!sparseTexelsResidentARB(sparseTextureClampARB(map, uv, 2.0, o, 0.5))) discard; }`,
  );
  expect(ir).toMatch(/f32x5 = txb .*min_lod: 2\.0.*bias: 0\.5.*sparse/);
  expect(ir).toContain('sparse_resident');
});

test('the ordering of an atomic becomes a barrier in GLSL, and is refused by WGSL', () => {
  const text = `layout(local_size_x = 1) in; devicecoherent buffer B { uint data, flag; };
    void main() { data = 7u; atomicStore(flag, 1u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease); }`;
  const write = (to) => compiled('comp', 'KHR_memory_scope_semantics', text, to);
  expect(write('nir')).toMatch(/deref_atomic_store .*scope=Device.*semantics=68/);
  expect(write('glsl')).toMatch(/coherent.*data = 7u;\s+memoryBarrierBuffer\(\);\s+atomicExchange/s);
  expect(() => write('wgsl')).toThrow('WGSL has no memory barrier beyond the workgroup');
});

test('a macro can quote its argument', () => {
  const text = '#define SHOW(x) debugPrintfEXT(#x)\nvoid main() { SHOW( a  +b ); }';
  expect(compiled('vert', 'EXT_debug_printf', text)).toContain('"a +b"');
});

test('gl_InstanceID does not count the base instance twice', () => {
  const text = 'out int o; void main() { o = gl_InstanceID + gl_BaseInstance * 2; }';
  expect(compiled('vert', 'EXT_multiview', text, 'glsl')).toContain('gl_InstanceIndex - gl_BaseInstance');
});
