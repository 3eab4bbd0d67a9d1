/**
 * Declares each uniform buffer that breaks the rules of std140 as an array of words, and adapts its loads. WGSL allows
 * such layouts, with `mat3x2f` or `array<f32, 4>`; GLSL does not, nor Vulkan without an optional feature.
 *
 *     struct { m: f32x2x2 [stride=8] }   u.m[1].x     →     struct { words: array<u32x4, 1> }   u.words[0].z
 *
 * No byte moves, and reflection goes on describing the source's members.
 */
import { alignUp, explicitSize, Layout } from '../../ir/layout.ts';
import type { Module } from '../../ir/module.ts';
import type { Type } from '../../ir/types.ts';
import { restateVariable } from '../webgpu/memory.ts';

const VEC4_BYTES = 16;

function obeysStd140(type: Type, layout: Layout): boolean {
  if (type.kind === 'array') return type.stride % VEC4_BYTES === 0 && obeysStd140(type.element, layout);
  if (type.kind !== 'struct') return true;
  let end = 0;
  return type.members.every((member) => {
    const { type: inner, offset, matrixStride, rowMajor } = member;
    const isInPlace = offset >= end && offset % layout.alignmentOf(inner, rowMajor) === 0;
    end = alignUp(offset + explicitSize(inner, member), inner.kind === 'numeric' ? 1 : VEC4_BYTES);
    return isInPlace && matrixStride % VEC4_BYTES === 0 && obeysStd140(inner, layout);
  });
}

export function lowerUniformLayout(module: Module): boolean {
  const layout = new Layout('std140');
  const buffers = module.variables.filter(
    ({ mode, type }) => mode === 'ubo' && type.kind === 'struct' && !obeysStd140(type, layout),
  );
  for (const buffer of buffers) restateVariable(buffer, true);
  return buffers.length > 0;
}
