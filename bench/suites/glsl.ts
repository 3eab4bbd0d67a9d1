/** From the GLSL of the engine shaders to optimised SPIR-V: time and size, beside shaderc and Mesa. FULL=1 takes all. */
import { readFileSync } from 'node:fs';
import { compile, compileProgram } from 'nir-ts';
import { readGlsl } from 'nir-ts/glsl';
import { type CorpusFile, corpus, isEngine, rows, SHARED, save, scratchFolder, tool } from '../../conformance/suite.ts';
import { printRatio, sum, timeEach, timePeer } from '../measure.ts';

const SAMPLE_STEP = process.env.FULL ? 1 : 3;

const load = (filename: string) => ({ filename, source: readFileSync(filename, 'utf8') });
const instructionsIn = (files: string[]): number => sum(rows('spirv-count', files).map(([, count]) => Number(count)));

/** shaderc -O is spirv-opt -O on glslang's module, which the corpus has. */
function printSize(shaders: CorpusFile[]): void {
  const folder = scratchFolder();
  const modules = new Map(corpus('spirv').map((entry) => [entry.from, entry.file]));
  const known = shaders.filter(({ path }) => modules.has(path));
  const ours = known.map(({ file }, i) =>
    save(`${folder}/nir${i}.spv`, compile(readFileSync(file), { filename: file }).code),
  );
  const theirs = known.map(({ path }, i) => {
    tool('spirv-opt', ['-O', modules.get(path)!, '-o', `${folder}/peer${i}.spv`]);
    return `${folder}/peer${i}.spv`;
  });
  const [nir, peer] = [ours, theirs].map(instructionsIn);
  console.log(
    `  instructions: ${(nir / peer).toFixed(3)} of shaderc -O's (${nir} against ${peer}, ${known.length} files)`,
  );
}

export default function benchmark(): void {
  const engines = corpus('glsl').filter(isEngine);
  const shaders = engines.filter((_, i) => i % SAMPLE_STEP === 0);
  const files = shaders.map(({ file }) => file);
  const inputs = files.map(load);
  const reading = timeEach(inputs, ({ source, filename }) => readGlsl(source, { filename }));
  const whole = timeEach(inputs, ({ source, filename }) => compile(source, { filename }));
  const bytes = sum(inputs.map(({ source }) => source.length));
  console.log(
    `  reading: ${(bytes / sum(reading)).toFixed(0)} MB/s, ${((100 * sum(reading)) / sum(whole)).toFixed(0)}% of the whole`,
  );
  for (const peer of ['shaderc', 'shaderc-O0']) printRatio(peer, whole, timePeer(peer, files));

  // Mesa's figure is for both stages of a program, linked.
  const programs = shaders.filter(({ stage, pair }) => stage === 'frag' && pair !== null);
  const pairs = programs.map(({ file, pair }) => [file, `${SHARED}/corpus/${pair}`].map(load));
  const linked = timeEach(pairs, (units) => compileProgram(units));
  printRatio(
    'mesa-glsl',
    linked,
    timePeer(
      'mesa-glsl',
      programs.map(({ file }) => file),
    ),
  );
  printSize(shaders);
}
