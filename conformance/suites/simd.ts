/** The SIMD engine: the self-checking cases, agreement with the interpreter on the corpus, and llvmpipe's pictures. */
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { readGlsl } from 'nir-ts/glsl';
import type { Module } from 'nir-ts/ir';
import { extractEntryPoint, lowerDefinedBehaviour, optimize, splitIoBlocks } from 'nir-ts/passes';
import { differenceBetweenEngines, dispatch, draw } from 'nir-ts/run';
import { readSpirv } from 'nir-ts/spirv';
import { lowerForTarget } from 'nir-ts/targets';
import { readWgsl } from 'nir-ts/wgsl';
import { fillShaders } from '../fill-shaders.ts';
import { type CorpusFile, corpus, failureOf, type Report, rows, SHARED, scratchFolder } from '../suite.ts';

/** Without FULL=1, one file of the corpus in this many is run, and those that are known to fail. */
const SAMPLING = process.env.FULL ? 1 : 6;
const PIPELINE_STAGES = ['vertex', 'fragment', 'compute'];
const SIZE = 128;
/** The share of channels that may be off by more than one step: a rounding can move an edge by a pixel. */
const STRAY_CHANNELS = 0.002;

const VARIANTS = {
  '': {},
  ' -O0': { optimize: false },
  ' --target gallivm': { transform: (module: Module) => lowerForTarget(module, 'gallivm') },
};

function checkCases(report: Report): void {
  for (const name of readdirSync(`${SHARED}/cases`)) {
    const source = readFileSync(`${SHARED}/cases/${name}`, 'utf8');
    const [input, expected] = ['input', 'expect'].map((key) => source.match(`// ${key}: (.*)`)?.[1].trim());
    if (input === undefined || name.endsWith('.md')) continue;
    for (const [flags, options] of Object.entries(VARIANTS)) {
      const failure = failureOf(() => {
        const data = Uint32Array.from(input.split(' '), Number);
        dispatch(source, { filename: name, engine: 'simd', ...options, resources: { '0.0': data } });
        return data.join(' ') === expected ? null : `gives ${data.join(' ')}`;
      });
      report(`cases/${name}${flags}`, failure);
    }
  }
}

function read({ file, language }: CorpusFile): Module {
  if (language === 'spirv') return readSpirv(readFileSync(file), { filename: file });
  return (language === 'glsl' ? readGlsl : readWgsl)(readFileSync(file, 'utf8'), { filename: file });
}

function checkCorpus(report: Report): void {
  const known = readFileSync(`${import.meta.dirname}/../known-failures/simd.txt`, 'utf8');
  const isSampled = ({ path }: CorpusFile, i: number): boolean => i % SAMPLING === 0 || known.includes(`${path} `);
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

function checkPictures(report: Report): void {
  const picture = `${scratchFolder()}/picture.rgba`;
  for (const file of fillShaders()) {
    rows('mesa-gl', ['fill', '--size', `${SIZE}x${SIZE}`, '--frames', '1', '--out', picture, file]);
    const expected = readFileSync(picture);
    const resources = { resolution: [SIZE, SIZE], time: 1 };
    const options = { filename: file, engine: 'simd', width: SIZE, height: SIZE, resources } as const;
    const { data } = draw({ fragment: readFileSync(file, 'utf8') }, options);
    const rowBytes = 4 * SIZE;
    const flipped = (i: number): number => (SIZE - 1 - Math.floor(i / rowBytes)) * rowBytes + (i % rowBytes);
    const stray = expected.filter((channel, i) => Math.abs(channel - data[flipped(i)]) > 1).length;
    report(
      `picture of ${basename(file)}`,
      stray > STRAY_CHANNELS * expected.length ? `${stray} channels differ` : null,
    );
  }
}

export default function simd(report: Report): void {
  checkCases(report);
  checkCorpus(report);
  checkPictures(report);
}
