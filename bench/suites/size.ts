/** The size of output for the engines' shaders beside the peers', and that of the download. */
import { existsSync, readFileSync } from 'node:fs';
import { compile, compileProgram } from 'nir-ts';
import { browserBundle, kilobytes } from '../../conformance/bundle.ts';
import { minifiedSizes } from '../../conformance/minified.ts';
import { corpus, isEngine, rows, SHARED, save, scratchFolder, tool } from '../../conformance/suite.ts';
import { engineFiles, enginePrograms, load } from '../inputs.ts';
import { sum } from '../measure.ts';
import { Table } from '../table.ts';

type Compare = (what: string, against: string, ours: number, theirs: number) => void;

const instructionsIn = (files: string[]): number => sum(rows('spirv-count', files).map(([, count]) => Number(count)));

/** shaderc -O is spirv-opt -O on glslang's module, which the corpus has. */
function compareSpirv(compare: Compare): void {
  const folder = scratchFolder();
  const modules = corpus('spirv')
    .filter(isEngine)
    .map(({ file, from = '' }, i) => {
      tool('spirv-opt', ['-O', file, '-o', `${folder}/${i}.spv`]);
      return { file, source: `${SHARED}/corpus/${from}`, optimised: `${folder}/${i}.spv` };
    });
  const compiled = (filename: string, i: number): string =>
    save(`${folder}/nir${i}.spv`, compile(readFileSync(filename), { filename }).code);
  for (const [what, against, key, chosen] of [
    ['Instructions of SPIR-V from SPIR-V', 'spirv-opt -O', 'file', modules],
    [
      'Instructions of SPIR-V from GLSL',
      'shaderc -O',
      'source',
      modules.filter(({ source }) => /\/glsl\//.test(source)),
    ],
  ] as const) {
    const ours = instructionsIn(chosen.map((module, i) => compiled(module[key], i)));
    compare(what, against, ours, instructionsIn(chosen.map(({ optimised }) => optimised)));
  }
}

const TGSI_MEASURES: Record<string, (text: string) => number> = {
  Instructions: (text) => text.match(/^ *\d+:/gm)!.length,
  Temporaries: (text) =>
    Math.max(0, ...Array.from(text.matchAll(/DCL TEMP\[(?:\d+\.\.)?(\d+)/g), ([, last]) => Number(last) + 1)),
};

function compareTgsi(compare: Compare): void {
  const mesaFile = (file: string): string => `${file.replace('/corpus/glsl/', '/corpus-tgsi/')}.tgsi`;
  const mesaFiles = ([fragment]: string[]): string[] => [fragment, fragment.replace(/frag$/, 'vert')].map(mesaFile);
  const programs = enginePrograms().filter((files) => mesaFiles(files).every(existsSync));
  const ours = programs.flatMap((files) => Object.values(compileProgram(files.map(load), { to: 'tgsi' })));
  const theirs = programs.flatMap(mesaFiles).map((file) => readFileSync(file, 'utf8'));
  for (const [what, measure] of Object.entries(TGSI_MEASURES)) {
    compare(`${what} of TGSI`, 'Mesa', sum(ours.map(({ code }) => measure(code))), sum(theirs.map(measure)));
  }
}

/** Without comments, and with spaces only between words. */
const strippedWgsl = (source: string): string =>
  source
    .replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ' ')
    .replace(/\s+/g, ' ')
    .replace(/\B | \B/g, '');

function compareMinified(compare: Compare): void {
  const { minified, stripped } = minifiedSizes().get('all')!;
  compare('Bytes of minified GLSL', 'The stripped source', minified, stripped);
  const sources = engineFiles('wgsl').map((file) => readFileSync(file, 'utf8'));
  const ours = sum(sources.map((source) => compile(source, { from: 'wgsl', to: 'wgsl', minify: true }).code.length));
  compare('Bytes of minified WGSL', 'The stripped source', ours, strippedWgsl(sources.join('')).length);
}

export default function size(): void {
  const table = new Table({ What: 34, Against: 19 }, ['nir', 'The other', 'Share']);
  const compare: Compare = (what, against, ours, theirs) =>
    table.row(what, against, ours.toLocaleString('en'), theirs.toLocaleString('en'), (ours / theirs).toFixed(2));
  for (const part of [compareSpirv, compareTgsi, compareMinified]) part(compare);
  const gzipped = kilobytes(browserBundle().gzipped).toFixed(0);
  console.log(`\nA bundle of readGlsl, optimize and writeWgsl is ${gzipped} KB gzipped.`);
}
