/**
 * Random programs of every stage and feature, which the judges of the suite `random` cannot run: spirv-val, glslang and
 * Tint must accept what is written for them. `FULL=1` takes many more.
 */
import { basename } from 'node:path';
import { type CompileOptions, compile } from 'nir-ts';
import { printModule } from '../../src/ir/index.ts';
import { Choices } from '../../tests/random/choices.ts';
import { COMMON_STAGES, type ProgramOptions, randomProgram } from '../../tests/random/program.ts';
import { randomSource } from '../../tests/random/source/program.ts';
import { randomUniformityProgram, wgslUnlessUnprovable } from '../../tests/random/uniformity.ts';
import { failureOf, type Report, rows, save, scratchFolder, tool } from '../suite.ts';

const FIRST_SEED = Number(process.env.SEED ?? 0);
const PROGRAMS = Number(process.env.COUNT ?? (process.env.FULL ? 5000 : 120));
const EXTENSIONS: Record<string, string> = {
  vertex: 'vert',
  fragment: 'frag',
  compute: 'comp',
  geometry: 'geom',
  tess_control: 'tesc',
  tess_eval: 'tese',
};

/** Gives the fault of each file, or null. */
type Judge = (paths: string[]) => (string | null)[];

const byTint: Judge = (paths) => rows('wgsl-check', paths).map(([, verdict]) => (verdict === 'ok' ? null : verdict));

const bySpirvVal: Judge = (paths) =>
  paths.map((path) => {
    const { ok, stderr } = tool('spirv-val', ['--target-env', 'vulkan1.2', '--scalar-block-layout', path]);
    return ok ? null : stderr.split('\n')[0];
  });

const byGlslangForVulkan: Judge = (paths) =>
  paths.map((path) => {
    const { ok, stdout, stderr } = tool('glslang', ['-V', '--target-env', 'vulkan1.2', path, '-o', `${path}.spv`]);
    return ok ? null : ((stdout + stderr).match(/ERROR.*/)?.[0] ?? stdout);
  });

const byGlslang: Judge = (paths) => {
  const sections = tool('glslang', paths).stdout.split(/^(?=\S+\.(?:vert|frag|comp|geom|tesc|tese)$)/m);
  const sectionOf = (path: string): string | undefined =>
    sections.find((text) => text.includes(`/${basename(path)}\n`));
  return paths.map((path) => sectionOf(path)?.match(/ERROR.*/)?.[0] ?? null);
};

const PORTABLE = { vulkan: false, extensions: false };

const OUTPUTS: [judge: Judge, program: ProgramOptions, options: CompileOptions][] = [
  [bySpirvVal, {}, { to: 'spirv', targetEnv: 'vulkan1.2' }],
  [byTint, { vulkan: false, stages: COMMON_STAGES }, { to: 'wgsl' }],
  [byGlslangForVulkan, {}, { to: 'glsl', glslVersion: 'vulkan' }],
  [byGlslang, PORTABLE, { to: 'glsl', glslVersion: '310 es' }],
  [byTint, { vulkan: false, stages: COMMON_STAGES }, { to: 'wgsl' }],
  [byGlslang, PORTABLE, { to: 'glsl', glslVersion: '450' }],
  [byGlslang, { bits: false }, { to: 'glsl', glslVersion: '100' }],
  [byGlslang, { bits: false }, { to: 'glsl', glslVersion: '300 es' }],
];

function programFor(choices: Choices, options: ProgramOptions): [source: string, CompileOptions] {
  if (options.bits === false || !choices.oneIn(3)) {
    const module = randomProgram(choices, options);
    return [printModule(module), { from: 'nir', stage: module.entry.stage }];
  }
  const language = choices.pick(['glsl', 'wgsl'] as const);
  return [randomSource(choices, { language }).source, { from: language, stage: 'compute' }];
}

export default function randomValidity(report: Report): void {
  const folder = process.env.KEEP ?? scratchFolder();
  const pathsByJudge = new Map<Judge, string[]>(OUTPUTS.map(([judge]) => [judge, []]));
  for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAMS; seed++) {
    const choices = new Choices(seed);
    const [judge, features, output] = OUTPUTS[seed % OUTPUTS.length];
    const [source, input] = programFor(choices, features);
    const name = `${seed}.${output.to === 'glsl' ? EXTENSIONS[input.stage!] : output.to}`;
    const refusal = failureOf(() => {
      const { code } = compile(source, { ...input, ...output, optimize: !choices.oneIn(3), minify: choices.oneIn(3) });
      pathsByJudge.get(judge)!.push(save(`${folder}/${name}`, code));
      return null;
    });
    if (refusal !== null) report(name, refusal);
    const [proof, language] = randomUniformityProgram(choices);
    const wgsl = wgslUnlessUnprovable(proof, { ...language, optimize: !choices.oneIn(3), minify: choices.oneIn(3) });
    if (wgsl !== null) pathsByJudge.get(byTint)!.push(save(`${folder}/${seed}.uniformity.wgsl`, wgsl));
  }
  for (const [judge, paths] of pathsByJudge) {
    if (paths.length > 0) for (const [i, fault] of judge(paths).entries()) report(basename(paths[i]), fault);
  }
}
