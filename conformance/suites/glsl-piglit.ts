/** piglit's compiler and linker tests: what is valid is accepted and gives valid IR, and what is not is refused. */
import { readFileSync } from 'node:fs';
import { CompileError } from 'nir-ts';
import { checkGlsl, readGlsl, readGlslProgram } from 'nir-ts/glsl';
import { type Module, validate } from 'nir-ts/ir';
import { globSync } from 'tinyglobby';
import { defaultVersionOf, STAGE_BY_EXTENSION, STAGE_BY_TITLE } from '../piglit.ts';
import { PIGLIT, type Suite } from '../suite.ts';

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
const ALSO = `ARB_fragment_shader_interlock ARB_gpu_shader_int64 EXT_gpu_shader4 NV_compute_shader_derivatives
OES_standard_derivatives`
  .split(/\s/)
  .map((name) => `GL_${name}`);

const PASSTHROUGH = `#if __VERSION__ < 130
#define in attribute
#endif
in vec4 piglit_vertex; void main() { gl_Position = piglit_vertex; }`;

interface Verdict {
  isValid: boolean;
  /** The first error, or null. */
  error: string | null;
}

const hasAll = (extensions: string[]): boolean =>
  extensions.every((extension) => CORE.includes(extension) || ALSO.includes(extension));

function errorOf(read: () => Module[]): string | null {
  try {
    for (const module of read()) validate(module);
    return null;
  } catch (thrown) {
    if (!(thrown instanceof CompileError)) throw thrown;
    return `${thrown.diagnostics[0].line}: ${thrown.diagnostics[0].message}`;
  }
}

/** A test that is not about linking may be only a part of a stage. */
function compilerTest(name: string, source: string): Verdict | null {
  const setting = (key: string): string => new RegExp(`${key}:[ \\t]*(.*)`).exec(source)?.[1].trim() ?? '';
  const expected = setting('expect_result');
  if (!/^(pass|fail)$/.test(expected) || !hasAll(setting('require_extensions').match(/\S+/g) ?? [])) return null;
  const links = setting('check_link') === 'true';
  const defaultVersion = /^1\.00|es/.test(setting('glsl_version')) ? '100' : '110';
  const options = { stage: STAGE_BY_EXTENSION[name.slice(-4)], defaultVersion, strict: true };
  const alone = checkGlsl(source, options).find(({ severity }) => severity === 'error');
  const linked = alone ? null : errorOf(() => [readGlsl(source, { ...options, library: !links })]);
  return { isValid: expected === 'pass', error: alone ? `${alone.line}: ${alone.message}` : links ? linked : null };
}

function linkerTest(_: string, text: string): Verdict | null {
  const sections = Array.from(text.matchAll(/^\[([a-z][\w ]*)\].*\n((?:(?!\[[a-z]).*\n)*)/gm));
  const required = sections.find(([, title]) => title === 'require')?.[2].replace(/#.*/g, '') ?? '';
  const isForApi =
    /^(SSO|SEPARABLE|SPIRV)/m.test(required) || sections.some(([, title]) => / program$|spirv/.test(title));
  if (isForApi || !hasAll(required.match(/^!?GL_[A-Z]+_\w+$/gm) ?? [])) return null;
  // In such a context GLSL 1.40, which has no profiles, keeps the old built-ins.
  const prelude = required.includes('GL COMPAT >= 3.1') ? '#extension GL_ARB_compatibility : enable\n' : '';
  const units = sections.flatMap(([, title, source]) => {
    const [, stage, isPassthrough] = /^(.*) shader( passthrough)?$/.exec(title) ?? [];
    return stage ? { stage: STAGE_BY_TITLE[stage], source: prelude + (isPassthrough ? PASSTHROUGH : source) } : [];
  });
  if (units.length === 0) return null;
  // As `nir test` reads them.
  const options = { defaultVersion: defaultVersionOf(required), strict: true, flushDenormals: true };
  return { isValid: !/^link error/m.test(text), error: errorOf(() => readGlslProgram(units, options)) };
}

const SHADERS = `**/*.{${Object.keys(STAGE_BY_EXTENSION)}}`;
const GROUPS = [
  { pattern: `tests/${SHADERS}`, judge: compilerTest },
  { pattern: `generated_tests/${SHADERS}`, judge: compilerTest },
  { pattern: `${process.env.FULL ? '*' : ''}tests/**/*.shader_test`, judge: linkerTest },
];

const suite: Suite = (report) => {
  for (const { pattern, judge } of GROUPS) {
    const verdicts: Verdict[] = [];
    for (const name of globSync(pattern, { cwd: PIGLIT }).sort()) {
      const verdict = judge(name, readFileSync(`${PIGLIT}/${name}`, 'utf8'));
      if (verdict === null) continue;
      verdicts.push(verdict);
      report(name, verdict.isValid ? verdict.error : verdict.error === null ? 'is accepted' : null);
    }
    const share = (valid: boolean): string => {
      const all = verdicts.filter(({ isValid }) => isValid === valid);
      return `${all.filter(({ error }) => (error === null) === valid).length} of ${all.length}`;
    };
    console.log(`${pattern}: accepted ${share(true)} valid, refused ${share(false)} invalid`);
    report(
      `${pattern} has tests`,
      verdicts.length > 0 ? null : 'piglit is missing: run ../shared/tools/setup --piglit',
    );
  }
};

export default suite;
