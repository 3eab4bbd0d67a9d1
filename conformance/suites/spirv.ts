/** SPIR-V in and out, judged by spirv-val and by running it on lavapipe beside the original. */

import { readdirSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { type CompileOptions, compile } from 'nir-ts';
import { compareFolders, sharedCases, wordsFault } from '../results.ts';
import {
  corpus,
  failureOf,
  isEngine,
  type Report,
  rows,
  SHARED,
  save,
  scratchFolder,
  spirvFault,
  tool,
} from '../suite.ts';

/** A run on lavapipe takes a fifth of a second, so only the main variant runs in full unless FULL is set. */
const SAMPLE_STEP = process.env.FULL ? 1 : 12;
const MAX_SIZE_RATIO = 0.85;
const MAX_MODULE_RATIO = 1.1;
const OWN_INPUTS = `${import.meta.dirname}/../inputs/spirv`;

const scratch = scratchFolder();

/** Compiles a module, checks it, and keeps it under `keepAs` if that is given. */
function check(input: string, targetEnv: string, options: CompileOptions, keepAs?: string): string | null {
  return failureOf(() => {
    const { code } = compile(readFileSync(input), { filename: input, validate: true, ...options });
    if (keepAs !== undefined) save(`${scratch}/${keepAs}`, code);
    return spirvFault(code, targetEnv);
  });
}

/** Reports each verdict, and returns how many modules were the same. */
function compare(report: Report, originals: string, variant: string): number {
  const comparisons = compareFolders(originals, `${scratch}/${variant}`, '--present');
  for (const { path, fault } of comparisons) report(`${variant} runs ${path}`, fault);
  return comparisons.filter(({ verdict }) => verdict === 'same').length;
}

function engineSizes(variant: string): [name: string, size: number][] {
  const files = corpus('spirv')
    .filter(isEngine)
    .map(({ path }) => `${scratch}/${variant}/${path.replace('spirv/', '')}`);
  return rows('spirv-count', files).map(([file, count]) => [relative(`${scratch}/${variant}`, file), Number(count)]);
}

/** Returns the share of spirv-opt's instructions that the engine modules have. */
function checkSizes(report: Report): number {
  const [ours, theirs] = ['optimised', 'spirv-opt'].map(engineSizes);
  ours.forEach(([name, size], i) => {
    const [, peer] = theirs[i];
    report(`${name} size`, size <= MAX_MODULE_RATIO * peer ? null : `${size} instructions against spirv-opt's ${peer}`);
  });
  const [total, peerTotal] = [ours, theirs].map((sizes) => sizes.reduce((sum, [, size]) => sum + size, 0));
  report('size', total <= MAX_SIZE_RATIO * peerTotal ? null : `${total} instructions against spirv-opt's ${peerTotal}`);
  return total / peerTotal;
}

function checkCorpus(report: Report): void {
  corpus('spirv').forEach(({ path, file, targetEnv }, i) => {
    const name = path.replace('spirv/', '');
    const peer = save(`${scratch}/spirv-opt/${name}`, '');
    tool('spirv-opt', ['-O', `--target-env=${targetEnv}`, file, '-o', peer]);
    const variants = { optimised: file, unoptimised: file, reoptimised: peer, rewritten: peer };
    Object.entries(variants).forEach(([variant, input], place) => {
      const isRun = place === 0 || (i + place) % SAMPLE_STEP === 0;
      const optimize = variant.endsWith('optimised') && variant !== 'unoptimised';
      report(`${variant} ${name}`, check(input, targetEnv!, { optimize }, isRun ? `${variant}/${name}` : undefined));
    });
  });
  const originals = `${SHARED}/corpus/spirv`;
  const same = compare(report, originals, 'optimised');
  for (const variant of ['unoptimised', 'reoptimised', 'rewritten']) compare(report, originals, variant);
  const ratio = checkSizes(report);
  console.log(`spirv: ${same} modules run the same; ${ratio.toFixed(3)} of spirv-opt's instructions`);
  if (!process.env.FULL) return;
  const peerSame = compare(() => {}, originals, 'spirv-opt');
  console.log(`spirv: ${peerSame} of spirv-opt's modules run the same`);
  report('as many run the same', same >= 0.99 * peerSame ? null : `${same} against ${peerSame}`);
}

/** Features that the corpus has little of, through glslang for each version, with debug information and optimised. */
function checkFeatures(report: Report): void {
  const builds: Record<string, string[]> = { 'vulkan1.1': [], 'vulkan1.2': ['-gVS'], 'vulkan1.3': ['-Os'] };
  for (const source of readdirSync(OWN_INPUTS)) {
    for (const [targetEnv, flags] of Object.entries(builds)) {
      const name = `${source}.${targetEnv}`;
      const input = `${scratch}/features/${name}`;
      save(`${input}.O.spv`, '');
      const built = tool('glslang', [
        '-V',
        '--target-env',
        targetEnv,
        ...flags,
        `${OWN_INPUTS}/${source}`,
        '-o',
        `${input}.O.spv`,
      ]);
      if (!built.ok) throw new Error(built.stdout);
      // glslang's optimiser makes narrow constants in modules that may not have them.
      if (source === 'narrow-storage.comp' && flags.includes('-Os')) continue;
      save(`${input}.O0.spv`, readFileSync(`${input}.O.spv`));
      for (const level of ['O', 'O0']) {
        const keepAs = source === 'control-flow.comp' ? `featured/${name}.${level}.spv` : undefined;
        report(
          `${name} -${level}`,
          check(`${input}.O.spv`, targetEnv, { optimize: level === 'O', sourceMap: true }, keepAs),
        );
      }
    }
  }
  compare(report, `${scratch}/features`, 'featured');
}

function checkCases(report: Report): void {
  for (const shader of sharedCases(/^(?!refuse).*\.comp$/)) {
    const { name, file } = shader;
    const module = `${scratch}/${name}.spv`;
    if (!tool('glslang', ['-V', file, '-o', module]).ok) continue;
    const run = (path: string): string | null => wordsFault('spirv-words', path, shader);
    const fault = check(module, 'vulkan1.0', {}, `cases/${name}.spv`) ?? run(`${scratch}/cases/${name}.spv`);
    // glslang itself gets one case wrong; nir must then agree with it.
    report(name, fault === null || fault === run(module) ? null : fault);
  }
}

export default function spirv(report: Report): void {
  checkFeatures(report);
  checkCases(report);
  checkCorpus(report);
}
