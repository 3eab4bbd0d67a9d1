import type { FormatName, WriteOptions } from '../../format.ts';
import type { GlslReadOptions } from './read.ts';

/** The two things that reading takes from where the shader is going: whether that is Vulkan, and whether OpenGL. */
export function optionsForOutput(options: GlslReadOptions & WriteOptions & { to?: FormatName }): GlslReadOptions {
  const { to = 'spirv', glslVersion } = options;
  const vulkan = to === 'spirv' || (to === 'glsl' && glslVersion === 'vulkan');
  return { ...options, vulkan, coordinates: to === 'glsl' && !vulkan ? 'gl' : options.coordinates };
}
