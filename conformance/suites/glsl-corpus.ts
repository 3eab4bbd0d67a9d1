/**
 * The GLSL of the corpus and of the cases. Each file gives valid SPIR-V, which behaves like glslang's module once it has
 * the same bindings; each pair links; and each case gives its words or its error. Without FULL=1, a fixed part is run.
 */

import { readFileSync } from 'node:fs';
import { compile, compileProgram } from 'nir-ts';
import { type Module, withoutArrays } from 'nir-ts/ir';
import { readSpirv } from 'nir-ts/spirv';
import { compareFolders, refusalFault, type SharedCase, sharedCases, tally, wordsFault } from '../results.ts';
import { corpus, failureOf, type Report, SHARED, type Suite, save, scratchFolder, spirvFault } from '../suite.ts';

const SAMPLE_STEP = process.env.FULL ? 1 : 6;

/** glslang takes no old built-ins, so its modules were made from sources in which `gl_` had become `ff_`. */
function ownName(name: string): string {
  return name.replace(/^ff_TexCoord0$/, 'gl_TexCoord').replace(/^ff_/, 'gl_');
}

function bindingsOf(reference: Module) {
  const entries = reference.variables.flatMap(({ name, type, qualifiers: { set, binding, location } }) => {
    const element = withoutArrays(type);
    const key = element.kind === 'struct' && element.block ? element.name : name;
    return [key, ownName(key)].map((alias) => [alias, { set, binding, location }]);
  });
  const bindings = Object.fromEntries(entries);
  return { gl_FrontColor: bindings.gl_Color, ...bindings };
}

/** Puts the built-in uniforms where the rewritten source has them. */
function orderUniformsLike(reference: Module, module: Module): void {
  const block = reference.variables
    .map(({ type }) => type)
    .find((type) => type.kind === 'struct' && type.name === 'gl_DefaultUniformBlock');
  const names = block?.kind === 'struct' ? block.members.map(({ name }) => ownName(name)) : [];
  const rank = (name: string): number =>
    name.startsWith('gl_') && names.includes(name) ? names.indexOf(name) : names.length;
  module.variables.sort((a, b) => rank(a.name) - rank(b.name));
}

function checkCorpus(report: Report): void {
  const folder = scratchFolder();
  const references = new Map(corpus('spirv').map((entry) => [entry.from, entry]));
  corpus('glsl').forEach(({ path, file, pair }, index) => {
    // glslang lacks this extension, so its module has the branch that does without.
    const source = readFileSync(file, 'utf8').replace('defined( GL_ANGLE_multi_draw )', '0');
    const entry = references.get(path);
    const failure = failureOf(() => {
      const reference = entry && readSpirv(readFileSync(entry.file));
      const { code } = compile(source, {
        filename: file,
        bindings: reference && bindingsOf(reference),
        afterPass: (pass, module) => pass === 'read' && reference && orderUniformsLike(reference, module),
      });
      if (entry !== undefined && index % SAMPLE_STEP === 0) {
        save(`${folder}/glslang/${path}.spv`, readFileSync(entry.file));
        save(`${folder}/nir/${path}.spv`, code);
      }
      return spirvFault(code, entry?.targetEnv ?? 'vulkan1.0');
    });
    report(`valid ${path}`, failure);
    if (pair === null || !path.endsWith('.frag')) return;
    const units = [file, `${SHARED}/corpus/${pair}`].map((filename) => ({ filename, source: readFileSync(filename) }));
    report(
      `links ${path}`,
      failureOf(() => void compileProgram(units, { optimize: false })),
    );
  });
  const comparisons = compareFolders(`${folder}/glslang`, `${folder}/nir`, '--jobs', '1');
  for (const { path, fault } of comparisons) report(`same ${path.replace(/^.*?glsl\//, 'glsl/')}`, fault);
  console.log(tally(comparisons));
}

function checkCase(shader: SharedCase, optimize: boolean, folder: string): string | null {
  const { name, source } = shader;
  if (name.startsWith('refuse-')) return refusalFault(shader, { optimize });
  const { code } = compile(source, { filename: name, optimize });
  const fault = spirvFault(code, 'vulkan1.0');
  if (fault !== null || name.startsWith('accept-')) return fault;
  return wordsFault('spirv-words', save(`${folder}/case.spv`, code), shader);
}

const suite: Suite = (report) => {
  const folder = scratchFolder();
  for (const shader of sharedCases(/\.(comp|frag)$/)) {
    for (const optimize of [true, false]) {
      report(
        `${shader.name}${optimize ? '' : ' -O0'}`,
        failureOf(() => checkCase(shader, optimize, folder)),
      );
    }
  }
  checkCorpus(report);
};

export default suite;
