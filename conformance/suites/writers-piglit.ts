/**
 * piglit's shaders, which use the corners of GLSL, through every writer: each is refused by name, or valid. spirv-val
 * and Tint judge, and nir's strict readers for GLSL and TGSI. One shader in `STEP` is taken; FULL=1 takes all.
 */
import { readFileSync } from 'node:fs';
import { CompileError, type CompileOptions, compile } from 'nir-ts';
import { globSync } from 'tinyglobby';
import { defaultVersionOf, STAGE_BY_EXTENSION, sectionsOf } from '../piglit.ts';
import { failureOf, PIGLIT, rows, type Suite, save, scratchFolder, spirvFault } from '../suite.ts';

const STEP = process.env.FULL ? 1 : 5;
const GLSL_VERSIONS = ['100', '120', '150', '300 es', '320 es', '330', '450', 'vulkan'];

interface Shader {
  name: string;
  source: string;
  options: CompileOptions;
}

function shadersIn(name: string): Shader[] {
  const file = readFileSync(`${PIGLIT}/${name}`, 'utf8');
  const stage = STAGE_BY_EXTENSION[name.slice(-4)];
  if (stage !== undefined)
    return /expect_result:\s*pass/.test(file) ? [{ name, source: file, options: { stage } }] : [];
  if (/^link error/m.test(file)) return [];
  const defaultVersion = defaultVersionOf(file);
  return sectionsOf(file).flatMap(({ text, stage }, i) =>
    stage ? { name: `${name} ${i}`, source: text.replace(/.*/, ''), options: { stage, defaultVersion } } : [],
  );
}

/** Null if nir refuses. */
function written({ source, options }: Shader, output: CompileOptions): string | Uint32Array | null {
  try {
    return compile(source, { from: 'glsl', ...options, ...output }).code;
  } catch (error) {
    if (error instanceof CompileError) return null;
    throw error;
  }
}

function faultOf(shader: Shader, output: CompileOptions): string | null {
  const code = written(shader, output);
  if (typeof code !== 'string') return code && spirvFault(code, 'vulkan1.3');
  const { stage } = shader.options;
  compile(code, {
    from: output.to,
    to: 'nir',
    stage,
    optimize: false,
    strict: true,
    vulkan: output.glslVersion === 'vulkan',
  });
  return null;
}

const suite: Suite = (report) => {
  const names = globSync(`tests/**/*.{shader_test,${Object.keys(STAGE_BY_EXTENSION)}}`, { cwd: PIGLIT }).sort();
  const shaders = names.flatMap(shadersIn).filter((_, i) => i % STEP === 0);
  const folder = scratchFolder();
  const wgslNames = new Map<string, string>();
  for (const [i, shader] of shaders.entries()) {
    const optimize = i % 3 > 0;
    const outputs: CompileOptions[] = [
      { to: 'spirv' },
      { to: 'tgsi' },
      ...GLSL_VERSIONS.map((glslVersion) => ({ to: 'glsl', glslVersion }) as const),
    ];
    for (const output of outputs) {
      const fault = failureOf(() => faultOf(shader, { ...output, optimize }));
      report(`${shader.name} as ${output.glslVersion ?? output.to}`, fault);
    }
    const wgsl = written(shader, { to: 'wgsl', optimize });
    if (wgsl !== null) wgslNames.set(save(`${folder}/${i}.wgsl`, wgsl), `${shader.name} as wgsl`);
  }
  report('most can be written', wgslNames.size > shaders.length / 2 ? null : `only ${wgslNames.size} become WGSL`);
  for (const [path, verdict] of rows('wgsl-check', [...wgslNames.keys()])) {
    report(wgslNames.get(path)!, verdict === 'ok' ? null : verdict);
  }
};

export default suite;
