/** The WGSL reader against Tint, Dawn, spirv-val and lavapipe. */

import { readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import type { Module, Variable } from 'nir-ts/ir';
import { readSpirv } from 'nir-ts/spirv';
import { readWgsl } from 'nir-ts/wgsl';
import { programs, verdicts, type WordsCase } from '../../tests/support/wgsl.ts';
import { compareFolders, refusalFault, sharedCases, wordsFault } from '../results.ts';
import {
  type CorpusFile,
  corpus,
  failureOf,
  type Report,
  rows,
  SHARED,
  type Suite,
  save,
  scratchFolder,
  spirvFault,
} from '../suite.ts';

const LEVELS = [
  ['-O0', false],
  ['-O', true],
] as const;

/** The first Vulkan that takes each version of SPIR-V, by its minor number. */
const TARGET_ENVS = ['1.0', '1.1', '1.1', '1.1', '1.1spv1.4', '1.2', '1.3'];

const validityFault = (code: Uint32Array): string | null =>
  spirvFault(code, `vulkan${TARGET_ENVS[(code[1] >> 8) & 0xff]}`);

function checkVerdicts(report: Report, folder: string): void {
  const cases = verdicts().flatMap(([, list]) => list);
  const files = cases.map(({ source }, i) => save(`${folder}/verdicts/${i}.wgsl`, source));
  rows('wgsl-check', files).forEach(([, theirs], i) => {
    const { line, source } = cases[i];
    const ours = failureOf(() => void readWgsl(source)) ?? 'ok';
    report(`verdict ${line}`, (ours === 'ok') === (theirs === 'ok') ? null : `nir: ${ours}; Tint: ${theirs}`);
    // SPIR-V for Vulkan needs an entry point.
    if (ours !== 'ok' || readWgsl(source).entryPoints.length === 0) return;
    const build = (): Uint32Array => compile(source, { from: 'wgsl', optimize: false }).code;
    report(
      `valid ${line}`,
      failureOf(() => validityFault(build())),
    );
  });
}

function checkCorpus(report: Report): void {
  for (const { path, file } of corpus('wgsl')) {
    for (const [level, optimize] of LEVELS) {
      const build = (): Uint32Array => compile(readFileSync(file), { filename: path, optimize, validate: true }).code;
      report(
        `${path} ${level}`,
        failureOf(() => validityFault(build())),
      );
    }
  }
}

/** Tint leaves a wrapped buffer nameless, and calls its block after it. */
function nameInTint({ name, type }: Variable): string {
  return name || (type.kind === 'struct' ? type.name.replace(/_block.*/, '') : '');
}

/** Tint's modules have the binding numbers that Chromium gave them. */
function rebindLike(tint: Module, module: Module): void {
  const bindings = new Map(tint.variables.map((variable) => [nameInTint(variable), variable.qualifiers.binding]));
  for (const { name, qualifiers } of module.variables) {
    if (qualifiers.binding !== undefined) qualifiers.binding = bindings.get(name) ?? qualifiers.binding + 100;
  }
}

/**
 * Tint's modules were made without bounds checks, and random data drives these out of bounds. So they are compared with
 * no guards on either side, and with the same guards on both.
 */
const OUT_OF_BOUNDS = /gaussian-splatting\.vert|screen-space-reflection2\.frag|naga\/boids|prefix-sum-downsweep/;

type Variant = '-O' | '-O0' | 'unguarded' | 'guarded';

function withGuards(code: Uint8Array): Uint32Array {
  const afterPass = (pass: string, module: Module): void => {
    if (pass === 'read') module.origin.needsGuards = true;
  };
  return compile(code, { from: 'spirv', optimize: false, afterPass }).code;
}

function compareWithTint(report: Report, modules: CorpusFile[], variant: Variant): void {
  const folder = scratchFolder();
  for (const { from, file } of modules) {
    const original = readFileSync(file);
    const afterPass = (pass: string, module: Module): void => {
      if (pass !== 'read') return;
      rebindLike(readSpirv(original), module);
      if (variant === 'unguarded') module.origin.needsGuards = false;
    };
    const source = readFileSync(`${SHARED}/corpus/${from}`);
    save(`${folder}/tint/${from}.spv`, variant === 'guarded' ? withGuards(original) : original);
    save(
      `${folder}/ours/${from}.spv`,
      compile(source, { filename: from, optimize: variant !== '-O0', afterPass }).code,
    );
  }
  const faults = new Map<string, string>();
  for (const { path, fault } of compareFolders(`${folder}/tint`, `${folder}/ours`, '--runs', '4')) {
    if (fault !== null) faults.set(path, fault);
  }
  for (const { from } of modules) report(`like Tint ${from} ${variant}`, faults.get(`${from}.spv`));
}

function checkAgainstTint(report: Report): void {
  // Where Chromium added push constants, it clamps the depth by them.
  const isAdjusted = (file: string): boolean =>
    readSpirv(readFileSync(file)).variables.some(({ mode }) => mode === 'push_const');
  const modules = corpus('spirv').filter(({ producer, file }) => producer === 'tint' && !isAdjusted(file));
  const straying = modules.filter(({ from }) => OUT_OF_BOUNDS.test(from!));
  const others = modules.filter((module) => !straying.includes(module));
  compareWithTint(report, others, '-O');
  compareWithTint(report, straying, 'unguarded');
  compareWithTint(report, straying, 'guarded');
  if (process.env.FULL) compareWithTint(report, others, '-O0');
}

function checkWords(report: Report, folder: string, program: WordsCase): void {
  for (const [level, optimize] of LEVELS) {
    const run = (): string | null => {
      const { code } = compile(program.source, { filename: program.name, optimize, validate: true });
      return validityFault(code) ?? wordsFault('spirv-words', save(`${folder}/words.spv`, code), program);
    };
    report(`words ${program.name} ${level}`, failureOf(run));
  }
}

const suite: Suite = (report) => {
  const folder = scratchFolder();
  checkVerdicts(report, folder);
  checkCorpus(report);
  checkAgainstTint(report);
  for (const shader of sharedCases(/\.wgsl$/)) {
    if (shader.name.startsWith('refuse-')) report(shader.name, refusalFault(shader));
    else checkWords(report, folder, shader);
  }
  for (const program of programs()) {
    checkWords(report, folder, program);
    // This shows that the expectations of the project's own programs are right.
    report(
      `words ${program.name} on Dawn`,
      wordsFault('wgsl-words', save(`${folder}/words.wgsl`, program.source), program),
    );
  }
};

export default suite;
