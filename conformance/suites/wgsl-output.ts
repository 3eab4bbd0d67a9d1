/**
 * WGSL output. Tint accepts what the corpus becomes, SPIR-V that goes through WGSL behaves as it did, and the
 * self-checking cases give their words on Dawn. FULL=1 takes every file in all three forms and runs every module, where
 * a sample is taken otherwise, and runs the cases in all three forms, not only minified.
 */
import { readdirSync, readFileSync } from 'node:fs';
import { type CompileOptions, type CompileResult, compile } from 'nir-ts';
import { outputPrograms, type WordsCase, wordsCase } from '../../tests/support/wgsl.ts';
import {
  corpus,
  failureOf,
  type Report,
  rows,
  SHARED,
  type Suite,
  save,
  scratchFolder,
  spirvFault,
  tool,
} from '../suite.ts';

const FULL = Boolean(process.env.FULL);
const SAMPLE_STEP = 12;
const FORMS: [string, CompileOptions][] = [
  ['', {}],
  [' unoptimised', { optimize: false }],
  [' minified', { minify: true }],
];

/** These are in every sample, since the list must stay true. */
const KNOWN_FAILURES = readFileSync(`${import.meta.dirname}/../known-failures/wgsl-output.txt`, 'utf8');

const folder = scratchFolder();
const isSampled = (index: number, name: string): boolean =>
  FULL || index % SAMPLE_STEP === 0 || KNOWN_FAILURES.includes(name);

function toWgsl(file: string, options: CompileOptions = {}): CompileResult<string> {
  return compile(readFileSync(file), { ...options, filename: file, to: 'wgsl' });
}

/** The message alone, which is the same on every machine. */
const reason = (failure: string): string => failure.replace(/^CompileError: .*?error: /, '');

/** Reports whether Tint accepts each file's WGSL, and returns the optimised results that it does. */
function checkWithTint(report: Report, files: { path: string; file: string }[]): Map<string, CompileResult<string>> {
  const written = new Map<string, { name: string; result: CompileResult<string> }>();
  files.forEach(({ path, file }, index) => {
    for (const [form, options] of isSampled(index, `${path} unoptimised`) ? FORMS : FORMS.slice(0, 1)) {
      const failure = failureOf(() => {
        const result = toWgsl(file, options);
        written.set(save(`${folder}/${path}${form}.wgsl`, result.code), { name: path + form, result });
        return null;
      });
      if (failure === null) continue;
      report(path + form, reason(failure));
      break;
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

function checkRoundTrips(report: Report): void {
  const modules = corpus('spirv');
  const accepted = checkWithTint(report, modules);
  // spirv-same finds resources by their bindings, so it cannot follow one that the writer had to add.
  const comparable = modules.filter(({ path }) =>
    accepted.get(path)?.reflection.resources.every(({ standsFor, stages }) => !standsFor || stages.length === 0),
  );
  comparable.forEach(({ path, file, targetEnv }, index) => {
    if (!isSampled(index, `${path} behaves alike`)) return;
    const failure = failureOf(() => {
      const { code } = compile(accepted.get(path)!.code, { from: 'wgsl', optimize: false });
      save(`${folder}/before/${path}`, readFileSync(file));
      save(`${folder}/after/${path}`, code);
      return spirvFault(code, targetEnv === 'vulkan1.0' ? 'vulkan1.1' : targetEnv!);
    });
    report(`${path} back to SPIR-V`, failure);
  });
  for (const [path, verdict, ...details] of rows('spirv-same', [`${folder}/before`, `${folder}/after`])) {
    report(
      `${path} behaves alike`,
      verdict === 'differs' || verdict === 'b-fails' ? [verdict, ...details].join(' ') : null,
    );
  }
}

function checkWords(report: Report, { name, source, input, expected }: WordsCase): void {
  for (const [form, options] of FULL ? FORMS : FORMS.slice(-1)) {
    const run = (): string | null => {
      const saved = save(`${folder}/${name}.wgsl`, compile(source, { ...options, filename: name, to: 'wgsl' }).code);
      const { stdout, stderr } = tool('wgsl-words', [saved, ...input.map(String)]);
      return stdout.trim() === expected.join(' ') ? null : `gives ${(stdout + stderr).trim()}`;
    };
    report(name + form, failureOf(run));
  }
}

function checkCases(report: Report): void {
  const files = readdirSync(`${SHARED}/cases`).map((name) => ({
    path: `cases/${name}`,
    file: `${SHARED}/cases/${name}`,
  }));
  checkWithTint(
    report,
    files.filter(({ path }) => path.includes('/accept-')),
  );
  const shaders = files.filter(({ path }) => /\.(comp|wgsl)$/.test(path) && !path.includes('/refuse-'));
  const cases = shaders.map(({ path, file }) => wordsCase(path, readFileSync(file, 'utf8')));
  for (const program of [...cases, ...outputPrograms()]) checkWords(report, program);
}

const suite: Suite = (report) => {
  checkWithTint(report, [...corpus('wgsl'), ...corpus('glsl').filter(({ client }) => client.startsWith('webgl'))]);
  checkRoundTrips(report);
  checkCases(report);
};

export default suite;
