/** piglit's compiler tests: each valid shader is accepted and gives valid IR, and each invalid one is refused. */
import { readFileSync } from 'node:fs';
import { CompileError } from 'nir-ts';
import { checkGlsl, readGlsl } from 'nir-ts/glsl';
import { type Stage, validate } from 'nir-ts/ir';
import { globSync } from 'tinyglobby';
import type { Suite } from '../suite.ts';

const PIGLIT = '/usr/lib/x86_64-linux-gnu/piglit';

/** The extensions that became part of desktop GLSL. A test that needs any other is not run. */
const CORE =
  `arrays_of_arrays compute_shader conservative_depth cull_distance derivative_control draw_buffers draw_instanced
enhanced_layouts ES2_compatibility ES3_compatibility ES3_1_compatibility explicit_attrib_location explicit_uniform_location
fragment_coord_conventions fragment_layer_viewport gpu_shader5 gpu_shader_fp64 sample_shading separate_shader_objects
shader_atomic_counter_ops shader_atomic_counters shader_bit_encoding shader_draw_parameters shader_group_vote
shader_image_load_store shader_image_size shader_precision shader_storage_buffer_object shader_subroutine
shader_texture_image_samples shader_texture_lod shading_language_420pack shading_language_packing tessellation_shader
texture_cube_map_array texture_gather texture_multisample texture_query_levels texture_query_lod texture_rectangle
uniform_buffer_object vertex_attrib_64bit viewport_array`
    .split(/\s/)
    .map((name) => `GL_ARB_${name}`);

/** These did not, but the reader has them. */
const ALSO = ['GL_ARB_gpu_shader_int64', 'GL_ARB_fragment_shader_interlock', 'GL_OES_standard_derivatives'];

const STAGES: Record<string, Stage> = {
  vert: 'vertex',
  tesc: 'tess_control',
  tese: 'tess_eval',
  geom: 'geometry',
  frag: 'fragment',
  comp: 'compute',
};

/** The first error, or null. A test that is not about linking may be only a part of a stage. */
function refusal(source: string, stage: Stage, version: string, links: boolean): string | null {
  const options = { stage, defaultVersion: /^1\.00|es/.test(version) ? '100' : '110' };
  const error = checkGlsl(source, options).find(({ severity }) => severity === 'error');
  if (error !== undefined) return `${error.line}: ${error.message}`;
  try {
    validate(readGlsl(source, { ...options, library: !links }));
  } catch (thrown) {
    if (!(thrown instanceof CompileError)) throw thrown;
    if (links) return thrown.diagnostics[0].message;
  }
  return null;
}

const suite: Suite = (report) => {
  for (const folder of ['tests', 'generated_tests']) {
    const counts = { pass: [0, 0], fail: [0, 0] };
    for (const name of globSync(`${folder}/**/*.{${Object.keys(STAGES)}}`, { cwd: PIGLIT }).sort()) {
      const source = readFileSync(`${PIGLIT}/${name}`, 'utf8');
      const setting = (key: string): string => new RegExp(`${key}:[ \\t]*(.*)`).exec(source)?.[1].trim() ?? '';
      const expected = setting('expect_result');
      const extensions = setting('require_extensions').match(/\S+/g) ?? [];
      if (expected !== 'pass' && expected !== 'fail') continue;
      if (!extensions.every((extension) => CORE.includes(extension) || ALSO.includes(extension))) continue;
      const error = refusal(source, STAGES[name.slice(-4)], setting('glsl_version'), setting('check_link') === 'true');
      const failure = expected === 'pass' ? error : error === null ? 'is accepted' : null;
      report(name, failure);
      counts[expected][0] += failure === null ? 1 : 0;
      counts[expected][1]++;
    }
    const share = ([right, all]: number[]): string => `${right} of ${all} (${((100 * right) / all).toFixed(2)}%)`;
    console.log(`${folder}: accepted ${share(counts.pass)} valid, refused ${share(counts.fail)} invalid`);
    report(`${folder} has tests`, counts.pass[1] > 0 ? null : 'piglit is missing: run ../shared/tools/setup --piglit');
  }
};

export default suite;
