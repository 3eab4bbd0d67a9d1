/** The `[require]` section. */
import { type Line, Verdict } from './parse.ts';

/** Those that ask nothing of the pipeline that it lacks, in capitals, since some tests spell them so. */
const EXTENSIONS = new Set(
  `ARB_arrays_of_arrays ARB_conservative_depth ARB_cull_distance ARB_derivative_control ARB_draw_buffers
  ARB_enhanced_layouts ARB_explicit_attrib_location ARB_gpu_shader5 ARB_gpu_shader_fp64 ARB_gpu_shader_int64
  ARB_shader_bit_encoding ARB_shader_texture_lod ARB_shading_language_420pack ARB_shading_language_packing
  ARB_texture_gather ARB_texture_query_lod ARB_texture_rg ARB_uniform_buffer_object ARB_vertex_attrib_64bit
  OES_standard_derivatives`
    .split(/\s+/)
    .map((name) => `GL_${name}`.toUpperCase()),
);

const LIMITS: ReadonlyMap<string, number> = new Map([
  ['GL', 4.6],
  ['GL COMPAT', 4.6],
  ['GL CORE', 4.6],
  ['GL ES', 3.2],
  ['GLSL', 4.6],
  ['GLSL ES', 3.2],
  ['GL_MAX_VARYING_COMPONENTS', 128],
  ['GL_MAX_VERTEX_ATTRIBS', 16],
  ['GL_MAX_VERTEX_UNIFORM_COMPONENTS', 16384],
  ['GL_MAX_FRAGMENT_UNIFORM_COMPONENTS', 16384],
]);

export interface Requirements {
  /** For shaders that have no `#version`. */
  version: string;
  width: number;
  height: number;
}

/** Skips the test if one is not met. As in piglit, a line that is no requirement is ignored. */
export function requirementsOf(lines: readonly Line[]): Requirements {
  const requirements = { version: '110', width: 250, height: 250 };
  for (const { text } of lines) {
    const size = /^SIZE (\d+) (\d+)/.exec(text);
    const [, name, relation, digits] = /^(GL\w*(?: [A-Z]+)?) ?([<>=!]=?) ?([\d.]+)/.exec(text) ?? [];
    const wanted = Number(digits);
    if (size !== null) [requirements.width, requirements.height] = [Number(size[1]), Number(size[2])];
    else if (name !== undefined) {
      if (!LIMITS.has(name) || (relation === '>=' && wanted > LIMITS.get(name)!)) {
        throw new Verdict('skip', `needs ${text}`);
      }
      const version = Math.round(100 * wanted);
      if (name.startsWith('GLSL') && relation === '>=') {
        requirements.version = `${version}${name.endsWith('ES') && version > 100 ? ' es' : ''}`;
      }
    } else if (/^!?GL_/.test(text) && EXTENSIONS.has(text.replace('!', '').toUpperCase()) === text.startsWith('!')) {
      throw new Verdict('skip', `needs ${text}`);
    }
  }
  return requirements;
}
