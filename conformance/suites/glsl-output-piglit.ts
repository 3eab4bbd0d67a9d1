/**
 * piglit's shader tests, with each shader replaced by nir's GLSL for it, on llvmpipe. Only a test that passes as it
 * stands counts. One in `STEP` runs; FULL=1 takes every test that was written by hand, and more of the generated ones.
 */
import { readFileSync } from 'node:fs';
import { CompileError } from 'nir-ts';
import { readGlsl, writeGlsl } from 'nir-ts/glsl';
import type { Module } from 'nir-ts/ir';
import { optimize } from 'nir-ts/passes';
import { globSync } from 'tinyglobby';
import { defaultVersionOf, sectionsOf } from '../piglit.ts';
import { failureOf, PIGLIT, rows, type Suite, save, scratchFolder } from '../suite.ts';

const STEP = process.env.FULL ? { tests: 1, generated_tests: 25 } : { tests: 24, generated_tests: 600 };

/** Tests that are about linking, about what the driver reports of a program, or that set subroutines. */
const BEYOND_ONE_STAGE = /^(link error|active uniform|verify program_|subuniform)/m;

/** Null if the test cannot be put through nir one stage at a time. */
function rewrite(test: string, minify: boolean): string | null {
  const defaultVersion = defaultVersionOf(test);
  const sections = sectionsOf(test);
  const stages = sections.map(({ stage }) => stage);
  if (BEYOND_ONE_STAGE.test(test) || stages.some((stage, i) => stage && stages.indexOf(stage) !== i)) return null;
  let modules: (Module | undefined)[];
  try {
    modules = sections.map(
      ({ text, stage }) =>
        stage && readGlsl(text.replace(/.*/, ''), { stage, defaultVersion, coordinates: 'gl', keepsDepthMode: true }),
    );
  } catch (error) {
    if (error instanceof CompileError) return null;
    throw error;
  }
  return sections
    .map(({ text }, i) => {
      const module = modules[i];
      if (module === undefined) return text;
      optimize(module);
      return `${text.split('\n', 1)[0]}\n${writeGlsl(module, { minify }).code}\n`;
    })
    .join('');
}

const suite: Suite = (report) => {
  const folder = scratchFolder();
  const failures = new Map<string, string>();
  for (const [group, step] of Object.entries(STEP)) {
    const names = globSync(`${group}/**/*.shader_test`, { cwd: PIGLIT }).sort();
    for (const [index, name] of names.filter((_, i) => i % step === 0).entries()) {
      const failure = failureOf(() => {
        const test = rewrite(readFileSync(`${PIGLIT}/${name}`, 'utf8'), index % 2 === 1);
        if (test !== null) save(`${folder}/${name}`, test);
        return null;
      });
      if (failure !== null) failures.set(name, failure);
    }
  }
  for (const [path, verdict, reason] of rows('piglit-run', ['--jobs', '2', folder])) {
    const name = path.replace(`${folder}/`, '');
    if (verdict === 'pass') report(name);
    else if (verdict === 'fail') failures.set(name, reason);
  }
  if (failures.size === 0) return;
  for (const [path, verdict] of rows(
    'piglit-run',
    [...failures.keys()].map((name) => `${PIGLIT}/${name}`),
  )) {
    const name = path.replace(`${PIGLIT}/`, '');
    if (verdict === 'pass') report(name, failures.get(name) || 'fails');
  }
};

export default suite;
