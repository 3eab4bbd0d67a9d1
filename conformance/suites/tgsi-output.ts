/**
 * Writes the corpus's GLSL as TGSI and reads that back. The result must do what the source does: in the interpreter,
 * and as SPIR-V on lavapipe. By default lavapipe runs a sample, and the interpreter one seed; `FULL=1` runs all.
 * What TGSI cannot say must be refused with the message that tgsi-refusals.txt gives.
 */

import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { readGlsl } from 'nir-ts/glsl';
import { type Module, validate } from 'nir-ts/ir';
import {
  assignBindings,
  combineSamplers,
  gatherUniforms,
  inlineFunctions,
  optimize,
  splitResourceArrays,
} from 'nir-ts/passes';
import { differenceBetween } from 'nir-ts/run';
import { writeSpirv } from 'nir-ts/spirv';
import { readTgsi, writeTgsi } from 'nir-ts/tgsi';
import { compareFolders, sharedCases, wordsFault } from '../results.ts';
import { type CorpusFile, corpus, failureOf, listed, type Report, save, scratchFolder } from '../suite.ts';

const { FULL, ONLY = '' } = process.env;
/** By default, lavapipe runs one shader of so many. */
const SAMPLE_STRIDE = 10;

const FILES = new Map([
  ['ubo', 'const'],
  ['ssbo', 'buffer'],
  ['uniform', 'samp'],
  ['image', 'image'],
]);

/** A module with one resource for each binding, as TGSI has them. */
function original({ file }: CorpusFile): Module {
  const module = readGlsl(readFileSync(file, 'utf8'), { filename: file });
  gatherUniforms(module);
  for (const variable of module.variables) if (variable.mode === 'push_const') variable.mode = 'ubo';
  assignBindings(module);
  inlineFunctions(module);
  splitResourceArrays(module);
  combineSamplers(module);
  assignBindings(module);
  return module;
}

/** Writes a module, and reads it back with each resource at the binding that it had. */
function roundTrip(module: Module): Module {
  const before = module.variables.map((variable) => ({ variable, ...variable.qualifiers }));
  const text = writeTgsi(module);
  const bindings = before
    .filter(({ variable }) => variable.deref.firstUse !== null && FILES.has(variable.mode))
    .map(({ variable: { mode, qualifiers }, set, binding }) => [
      `${FILES.get(mode)}${qualifiers.binding}`,
      { set, binding },
    ]);
  const result = readTgsi(text, { bindings: Object.fromEntries(bindings) });
  validate(result);
  return result;
}

/** The cases that state their own results go through TGSI to lavapipe. */
function checkCases(report: Report, folder: string): void {
  for (const shader of sharedCases()) {
    const failure = failureOf(() => {
      const text = compile(shader.source, { filename: shader.name, to: 'tgsi' }).code;
      return wordsFault('spirv-words', save(`${folder}/case.spv`, compile(text, { from: 'tgsi' }).code), shader);
    });
    report(`cases/${shader.name}`, failure);
  }
}

export default function tgsiOutput(report: Report): void {
  const folder = scratchFolder();
  checkCases(report, folder);
  const files = corpus('glsl').filter(({ stage, path }) => !stage.startsWith('tes') && new RegExp(ONLY).test(path));
  const refusals = new Map(listed('tgsi-refusals') as [string, string][]);
  files.forEach((file, index) => {
    if (refusals.has(file.path)) {
      const failure = failureOf(
        () => compile(readFileSync(file.file), { filename: file.file, to: 'tgsi' }) && 'is accepted',
      );
      report(`${file.path} is refused`, failure!.endsWith(`error: ${refusals.get(file.path)}`) ? null : failure);
      return;
    }
    const failure = failureOf(() => {
      const result = roundTrip(original(file));
      const difference = differenceBetween(original(file), result, { seeds: FULL ? [0, 1, 2, 3] : [index % 4] });
      if (difference !== null || !(FULL || index % SAMPLE_STRIDE === 0)) return difference;
      save(`${folder}/a/${file.path}.spv`, writeSpirv(original(file)));
      optimize(result, { goal: 'binary' });
      save(`${folder}/b/${file.path}.spv`, writeSpirv(result));
      return null;
    });
    report(file.path, failure);
  });
  for (const { path, fault } of compareFolders(`${folder}/a`, `${folder}/b`, '--jobs', '1', '--runs', '4')) {
    report(`lavapipe ${path.replace(/^.*?glsl\//, 'glsl/')}`, fault);
  }
}
