/** Joins the options of `compile` to those of the reader. */
import { type FormatName, type WriteOptions, withOptions } from '../../format.ts';
import type { GlslReadOptions } from './read.ts';

/** What reading takes from where the shader is going: whether that is Vulkan, and whether OpenGL. */
export function optionsForOutput(options: GlslReadOptions & WriteOptions & { to?: FormatName }): GlslReadOptions {
  const { to = 'spirv', glslVersion } = options;
  const vulkan = to === 'spirv' || (to === 'glsl' && glslVersion === 'vulkan');
  const opengl = to === 'glsl' && !vulkan;
  return withOptions(options, {
    vulkan,
    keepsDepthMode: opengl && glslVersion === undefined,
    coordinates: opengl ? 'gl' : options.coordinates,
  });
}
