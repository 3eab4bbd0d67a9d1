/** The SIMD engine: the self-checking cases, agreement with the interpreter on the corpus, and llvmpipe's pictures. */

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { readGlsl } from 'nir-ts/glsl';
import { type Module, Op } from 'nir-ts/ir';
import { extractEntryPoint, lowerDefinedBehaviour, optimize, rewriteInstrs, splitIoBlocks } from 'nir-ts/passes';
import { differenceBetweenEngines, draw, type Pixels } from 'nir-ts/run';
import { readSpirv } from 'nir-ts/spirv';
import { lowerForTarget } from 'nir-ts/targets';
import { readWgsl } from 'nir-ts/wgsl';
import { fillShaders } from '../fill-shaders.ts';
import { dispatchFault, sharedCases } from '../results.ts';
import { type CorpusFile, corpus, failureOf, type Report, rows, scratchFolder } from '../suite.ts';

/** Without FULL=1, one file of the corpus in this many is run, and those that hash with sines or read vertices. */
const SAMPLING = process.env.FULL ? 1 : 6;
const DELICATE = /three\/(sss|standard-vsm-morph)\.frag|barycentric/;
const PIPELINE_STAGES = ['vertex', 'fragment', 'compute'];
const SIZE = 128;
/** How many other roundings may account for a difference between two pictures. */
const ROUNDINGS = 24;
/** Where a greater share of the pixels differs, the picture fails whatever the reason. */
const MOST_SENSITIVE = 0.02;

const VARIANTS = {
  '': {},
  ' -O0': { optimize: false },
  ' --target gallivm': { transform: (module: Module) => lowerForTarget(module, 'gallivm') },
};

function checkCases(report: Report): void {
  for (const shader of sharedCases()) {
    for (const [flags, options] of Object.entries(VARIANTS)) {
      report(`cases/${shader.name}${flags}`, dispatchFault(shader, { engine: 'simd', ...options }));
    }
  }
}

function read({ file, language }: CorpusFile): Module {
  if (language === 'spirv') return readSpirv(readFileSync(file), { filename: file });
  return (language === 'glsl' ? readGlsl : readWgsl)(readFileSync(file, 'utf8'), { filename: file });
}

function checkCorpus(report: Report): void {
  const isSampled = ({ path }: CorpusFile, i: number): boolean => i % SAMPLING === 0 || DELICATE.test(path);
  const files = (['spirv', 'wgsl', 'glsl'] as const).flatMap(corpus).filter(isSampled);
  for (const file of files) {
    for (const { name, stage } of read(file).entryPoints.filter(({ stage }) => PIPELINE_STAGES.includes(stage))) {
      const load = (): Module => {
        const module = read(file);
        extractEntryPoint(module, { name, stage });
        lowerDefinedBehaviour(module);
        splitIoBlocks(module);
        return module;
      };
      const failure = failureOf(() => {
        const optimized = load();
        optimize(optimized, { goal: 'target' });
        const original = load();
        const unoptimized = differenceBetweenEngines(original, load(), { seeds: [0, 2] });
        return unoptimized === null
          ? differenceBetweenEngines(original, optimized, { seeds: [1, 3] })
          : `-O0: ${unoptimized}`;
      });
      report(`${file.path} ${name}`, failure);
    }
  }
}

/** Moves each sum and product by a unit in its last place or two, up or down as the seed has it. */
function roundOtherwise(module: Module, seed: number): void {
  optimize(module, { goal: 'target' });
  let state = seed;
  rewriteInstrs(module, (b, instr) => {
    if (![Op.fadd, Op.fsub, Op.fmul, Op.fdiv].includes(instr.op)) return false;
    state = Math.imul(state, 0x2c92_77b5) + 0xac56_4b05;
    const result = b.emit(instr.op, instr.type, ...instr.sources().map((use) => b.read(use)));
    return b.fmul(result, (state | 0) < 0 ? 1 - 2 ** -23 : 1 + 2 ** -23);
  });
}

/** A pixel may differ by more than one step only if some other rounding changes it too. */
function checkPicture(file: string): string | null {
  const saved = `${scratchFolder()}/picture.rgba`;
  rows('mesa-gl', ['fill', '--size', `${SIZE}x${SIZE}`, '--frames', '1', '--out', saved, file]);
  const theirs = readFileSync(saved);
  const resources = { resolution: [SIZE, SIZE], time: 1 };
  const options = { filename: file, engine: 'simd', width: SIZE, height: SIZE, resources } as const;
  const render = (transform?: (module: Module) => void): Pixels =>
    draw({ fragment: readFileSync(file, 'utf8') }, { ...options, transform });
  const ours = render();
  // Mesa's rows go from the bottom up.
  const colourOf = (pixels: Pixels, index: number): number[] =>
    pixels.at(index % SIZE, SIZE - 1 - Math.floor(index / SIZE));
  const isNear = (index: number, colour: ArrayLike<number>): boolean =>
    colourOf(ours, index).every((channel, i) => Math.abs(channel - colour[i]) <= 1);
  let stray = [...Array(SIZE * SIZE).keys()].filter((index) => !isNear(index, theirs.subarray(4 * index)));
  if (stray.length > MOST_SENSITIVE * SIZE * SIZE) return `${stray.length} pixels differ`;
  for (let seed = 1; seed <= ROUNDINGS && stray.length > 0; seed++) {
    const other = render((module) => roundOtherwise(module, seed));
    stray = stray.filter((index) => isNear(index, colourOf(other, index)));
  }
  return stray.length > 0 ? `${stray.length} pixels differ, and rounding does not account for them` : null;
}

export default function simd(report: Report): void {
  checkCases(report);
  checkCorpus(report);
  for (const file of fillShaders()) report(`picture of ${basename(file)}`, checkPicture(file));
}
