/**
 * Damaged shaders that are still valid give valid output. spirv-val and Tint judge the output, and where they refuse
 * it, they and glslang judge the input. `SEED` and `COUNT` choose other mutants, and `KEEP` names a folder for the files.
 */
import { CompileError, compile } from 'nir-ts';
import { examplesOf } from '../../tests/mutation/examples.ts';
import { type Mutant, mutantsOf } from '../../tests/mutation/mutants.ts';
import { type Report, rows, save, scratchFolder, spirvFault, tool } from '../suite.ts';

const FIRST_SEED = Number(process.env.SEED ?? 0);
const MUTANTS = Number(process.env.COUNT ?? (process.env.FULL ? 20_000 : 400));
const TARGET_ENV = 'vulkan1.3';

const folder = process.env.KEEP ?? scratchFolder();

interface Case extends Mutant {
  name: string;
}

type Code = string | Uint32Array;

function faultsOfWgsl(codes: Code[]): (string | null)[] {
  const files = codes.map((code, i) => save(`${folder}/judged/${i}.wgsl`, code));
  const verdicts = new Map(files.length === 0 ? [] : (rows('wgsl-check', files) as [string, string][]));
  return files.map((file) => (verdicts.get(file) === 'ok' ? null : verdicts.get(file)!));
}

const faultsOfSpirv = (codes: Code[]): (string | null)[] =>
  codes.map((code) => spirvFault(code as Uint32Array, TARGET_ENV));

function isValidGlsl({ name, code, options }: Case): boolean {
  const file = save(`${folder}/${name}.${options.filename!.split('.').at(-1)}`, code);
  const forVulkan = ['-V', '--target-env', TARGET_ENV, '-o', `${file}.spv`, file];
  if (!tool('glslang', forVulkan).ok) return tool('glslang', ['-l', file]).ok;
  // glslang lets some shaders through that no device could take.
  return tool('spirv-val', ['--target-env', TARGET_ENV, `${file}.spv`]).ok;
}

function validity(from: string, cases: Case[]): boolean[] {
  if (from === 'glsl') return cases.map(isValidGlsl);
  for (const { name, code } of cases) save(`${folder}/${name}.${from}`, code);
  const codes = cases.map(({ code }) => code);
  return (from === 'wgsl' ? faultsOfWgsl(codes) : faultsOfSpirv(codes)).map((fault) => fault === null);
}

/** One case for each different output. */
function byOutput(cases: Case[], to: 'spirv' | 'wgsl'): { input: Case; output: Code }[] {
  const found = new Map<string, { input: Case; output: Code }>();
  for (const input of cases) {
    const { filename, from, optimize } = input.options;
    try {
      const output = compile(input.code, { filename, from, optimize, to, targetEnv: TARGET_ENV }).code;
      found.set(String(output), { input, output });
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
    }
  }
  return [...found.values()];
}

export default function mutants(report: Report): void {
  for (const from of ['spirv', 'glsl', 'wgsl'] as const) {
    const mutantOf = mutantsOf(from, examplesOf(from));
    const seeds = Array.from({ length: MUTANTS }, (_, i) => FIRST_SEED + i);
    const cases = seeds.map((seed): Case => ({ ...mutantOf(seed), name: `${from}-${seed}` }));
    for (const to of ['spirv', 'wgsl'] as const) {
      const compiled = byOutput(cases, to);
      const faults = (to === 'wgsl' ? faultsOfWgsl : faultsOfSpirv)(compiled.map(({ output }) => output));
      const refused = compiled.filter((_, i) => faults[i] !== null).map(({ input }) => input);
      const isValid = validity(from, refused);
      const excused = new Set(refused.filter((_, i) => !isValid[i]));
      for (const [i, { input }] of compiled.entries()) {
        if (!excused.has(input)) report(`${input.name} to ${to}`, faults[i]?.split('\n')[0]);
      }
    }
  }
}
