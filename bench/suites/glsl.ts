/** From GLSL, warm, beside shaderc and Mesa's GLSL compiler. FULL=1 takes all the engines' programs, not a third. */
import { compile, compileProgram } from 'nir-ts';
import { enginePrograms, forBothSets, load, type Program, piglitPrograms, unlessRefused } from '../inputs.ts';
import { timeEach, timePeer } from '../measure.ts';
import { PeerTable } from '../table.ts';

const SAMPLE_STEP = process.env.FULL ? 1 : 3;

function compareStages(table: PeerTable, shaders: string, files: string[]): void {
  const job = 'GLSL to optimised SPIR-V';
  const ours = timeEach(files.map(load), ({ source, filename }) => compile(source, { filename }));
  table.compare(job, shaders, 'shaderc -O', ours, timePeer('shaderc', files));
  table.compare(job, shaders, 'shaderc, not optimised', ours, timePeer('shaderc-O0', files));
}

function comparePrograms(table: PeerTable, shaders: string, all: Program[]): void {
  const programs = all.filter((files) => unlessRefused(() => compileProgram(files.map(load), { to: 'tgsi' })));
  const inputs = programs.map((files) => files.map(load));
  const fragments = programs.map(([fragment]) => fragment);
  const mesa = timePeer('mesa-glsl', fragments);
  for (const [job, to] of [
    ['Linked GLSL to optimised SPIR-V', 'spirv'],
    ['Linked GLSL to TGSI', 'tgsi'],
  ] as const) {
    const ours = timeEach(inputs, (units) => compileProgram(units, { to }));
    table.compare(job, shaders, "Mesa's GLSL compiler", ours, mesa);
  }
}

export default function glsl(): void {
  const table = new PeerTable();
  forBothSets(
    () => enginePrograms().filter((_, i) => i % SAMPLE_STEP === 0),
    piglitPrograms,
    (shaders, programs) => {
      compareStages(table, shaders, programs.flat());
      comparePrograms(table, shaders, programs);
    },
  );
}
