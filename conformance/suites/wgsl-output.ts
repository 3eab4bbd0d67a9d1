/**
 * WGSL output. Tint and naga accept what the corpus becomes, SPIR-V that goes through WGSL behaves as it did, and the
 * self-checking cases give their words on Dawn. FULL=1 takes every file in all three forms and runs every module, where
 * a sample is taken otherwise, and runs the cases in all three forms, not only minified. What WGSL cannot say must be
 * refused with the message that wgsl-refusals.txt gives.
 */

import { readFileSync } from 'node:fs';
import { type CompileOptions, type CompileResult, compile } from 'nir-ts';
import { type Module, Op } from 'nir-ts/ir';
import { combineSamplers, inlineFunctions, rewriteInstrs } from 'nir-ts/passes';
import type { Reflection, ResourceInfo } from 'nir-ts/reflect';
import { outputPrograms, type WordsCase } from '../../tests/support/wgsl.ts';
import { compareFolders, sharedCases, wordsFault } from '../results.ts';
import { corpus, failureOf, listed, type Report, rows, type Suite, save, scratchFolder, spirvFault } from '../suite.ts';

const FULL = Boolean(process.env.FULL);
const SAMPLE_STEP = 12;
const FORMS: [string, CompileOptions][] = [
  ['', {}],
  [' unoptimised', { optimize: false }],
  [' minified', { minify: true }],
];

const REFUSALS = new Map(listed('wgsl-refusals') as [string, string][]);

/** It samples where derivatives are undefined, so both sides sample the first level instead. */
const SAMPLES_APART = /fxaa.frag.wgsl/;

const folder = scratchFolder();
const isSampled = (index: number): boolean => FULL || index % SAMPLE_STEP === 0;

function toWgsl(file: string, options: CompileOptions = {}): CompileResult<string> {
  return compile(readFileSync(file), { ...options, filename: file, to: 'wgsl' });
}

/** Reports whether Tint accepts each file's WGSL, and returns the optimised results that it does. */
function checkWithTint(report: Report, files: { path: string; file: string }[]): Map<string, CompileResult<string>> {
  const written = new Map<string, { name: string; result: CompileResult<string> }>();
  files.forEach(({ path, file }, index) => {
    const takesAll = isSampled(index) || REFUSALS.has(`${path} unoptimised`);
    for (const [form, options] of takesAll ? FORMS : FORMS.slice(0, 1)) {
      const name = path + form;
      const failure = failureOf(() => {
        const result = toWgsl(file, options);
        written.set(save(`${folder}/${name}.wgsl`, result.code), { name, result });
        return null;
      });
      const demanded = REFUSALS.get(name) ?? REFUSALS.get(path);
      if (demanded !== undefined) {
        report(`${name} is refused`, failure?.endsWith(`error: ${demanded}`) ? null : (failure ?? 'is accepted'));
      } else if (failure !== null) report(name, failure);
    }
  });
  const accepted = new Map<string, CompileResult<string>>();
  for (const [saved, verdict] of rows('wgsl-check', [...written.keys()])) {
    const { name, result } = written.get(saved)!;
    report(name, verdict === 'ok' ? null : verdict);
    if (verdict === 'ok') accepted.set(name, result);
  }
  return accepted;
}

function sampleFirstLevel(module: Module): void {
  rewriteInstrs(module, (b, instr) => {
    if (instr.op !== Op.tex && instr.op !== Op.txb) return false;
    instr.op = Op.txl;
    instr.setLabelled('bias', null);
    instr.setLabelled('lod', b.float(0));
    return true;
  });
}

/** Compiles to SPIR-V, with what makes the two sides of a comparison alike. */
function forComparison(
  path: string,
  source: string | Uint8Array,
  from: 'wgsl' | 'spirv',
  combines = false,
): Uint32Array {
  const afterPass = (pass: string, module: Module): void => {
    if (pass !== 'read') return;
    // Random data drives some shaders out of bounds, which the originals do not guard against.
    module.origin.needsGuards = false;
    if (SAMPLES_APART.test(path)) sampleFirstLevel(module);
    if (!combines) return;
    inlineFunctions(module);
    combineSamplers(module, {});
  };
  return compile(source, { from, optimize: false, afterPass }).code;
}

/**
 * spirv-same finds resources by their bindings, so it cannot follow one that the writer had to add. Samplers that were
 * split off are combined again, which works unless the source has separate ones too.
 */
function canBeFollowed({ resources }: Reflection): boolean {
  const used = resources.filter(({ stages }) => stages.length > 0);
  const isAdded = ({ standsFor }: ResourceInfo): boolean => standsFor !== undefined;
  return !used.some(isAdded) || used.every((resource) => isAdded(resource) === (resource.kind === 'sampler'));
}

function checkRoundTrips(report: Report): void {
  const modules = corpus('spirv');
  const accepted = checkWithTint(report, modules);
  const comparable = modules.filter(({ path }) => accepted.has(path) && canBeFollowed(accepted.get(path)!.reflection));
  comparable.forEach(({ path, file, targetEnv }, index) => {
    if (!isSampled(index) && !SAMPLES_APART.test(path)) return;
    const failure = failureOf(() => {
      const original = readFileSync(file);
      const { code: wgsl, reflection } = accepted.get(path)!;
      const combines = reflection.resources.some(({ standsFor }) => standsFor !== undefined);
      const code = forComparison(path, wgsl, 'wgsl', combines);
      save(`${folder}/before/${path}`, SAMPLES_APART.test(path) ? forComparison(path, original, 'spirv') : original);
      save(`${folder}/after/${path}`, code);
      return spirvFault(code, targetEnv === 'vulkan1.0' ? 'vulkan1.1' : targetEnv!);
    });
    report(`${path} back to SPIR-V`, failure);
  });
  for (const { path, fault } of compareFolders(`${folder}/before`, `${folder}/after`)) {
    report(`${path} behaves alike`, fault);
  }
}

/** Firefox reads WGSL with naga, which is stricter in places. */
function checkWithNaga(report: Report, sources: Map<string, string>): void {
  const names = new Map([...sources].map(([name, code]) => [save(`${folder}/naga/${name}.wgsl`, code), name]));
  for (const [saved, verdict, why] of rows('peer-time', ['--repeats', '1', 'naga-wasm', ...names.keys()])) {
    report(`${names.get(saved)} in naga`, verdict === 'fail' ? why : null);
  }
}

function checkWords(report: Report, shader: WordsCase): void {
  const { name, source } = shader;
  for (const [form, options] of FULL ? FORMS : FORMS.slice(-1)) {
    const run = (): string | null => {
      const saved = save(`${folder}/${name}.wgsl`, compile(source, { ...options, filename: name, to: 'wgsl' }).code);
      return wordsFault('wgsl-words', saved, shader);
    };
    report(name + form, failureOf(run));
  }
}

function checkCases(report: Report): void {
  checkWithTint(
    report,
    sharedCases(/^accept-/).map(({ name, file }) => ({ path: `cases/${name}`, file })),
  );
  const cases = sharedCases().map((shader) => ({ ...shader, name: `cases/${shader.name}` }));
  for (const program of [...cases, ...outputPrograms()]) checkWords(report, program);
}

const suite: Suite = (report) => {
  checkWithTint(report, corpus('wgsl'));
  const webgl = checkWithTint(
    report,
    corpus('glsl').filter(({ client }) => client.startsWith('webgl')),
  );
  const programs = outputPrograms().map(
    ({ name, source }) => [name, compile(source, { filename: name, to: 'wgsl' })] as const,
  );
  checkWithNaga(report, new Map([...webgl, ...programs].map(([name, { code }]) => [name, code])));
  checkRoundTrips(report);
  checkCases(report);
};

export default suite;
