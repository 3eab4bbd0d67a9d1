/** The corpus's vertex and fragment pairs as TGSI, beside Mesa's: instructions, temporaries and time. */
import { existsSync, readFileSync } from 'node:fs';
import { compileProgram } from 'nir-ts';
import { corpus, isEngine, SHARED } from '../../conformance/suite.ts';
import { printRatio, sum, timeEach, timePeer } from '../measure.ts';

const STAGES = ['vert', 'frag'];

const MEASURES: Record<string, (text: string) => number> = {
  instructions: (text) => text.match(/^ *\d+:/gm)!.length,
  temporaries: (text) =>
    Math.max(0, ...Array.from(text.matchAll(/DCL TEMP\[(?:\d+\.\.)?(\d+)/g), ([, last]) => Number(last) + 1)),
  loops: (text) => text.match(/BGNLOOP/g)?.length ?? 0,
};

export default function tgsi(): void {
  const programs = corpus('glsl')
    .filter((entry) => isEngine(entry) && entry.stage === 'frag' && entry.pair !== null)
    .map(({ file, path, pair }) => ({
      file,
      mesa: STAGES.map((stage) => `${SHARED}/corpus-tgsi/${path.replace(/^glsl\/(.*)frag$/, `$1${stage}`)}.tgsi`),
      units: [`${SHARED}/corpus/${pair}`, file].map((filename) => ({
        filename,
        source: readFileSync(filename, 'utf8'),
      })),
    }))
    .filter(({ mesa }) => mesa.every((file) => existsSync(file)));
  const write = ({ units }: (typeof programs)[number]): string[] =>
    Object.values(compileProgram(units, { to: 'tgsi' })).map(({ code }) => code as string);

  const ours = programs.flatMap(write);
  const theirs = programs.flatMap(({ mesa }) => mesa.map((file) => readFileSync(file, 'utf8')));
  for (const [name, measure] of Object.entries(MEASURES)) {
    const [nir, mesa] = [ours, theirs].map((texts) => sum(texts.map(measure)));
    console.log(
      `  ${name}: ${(nir / mesa).toFixed(3)} of Mesa's (${nir} against ${mesa}, ${programs.length} programs)`,
    );
  }
  const files = programs.map(({ file }) => file);
  printRatio('GLSL to TGSI against mesa-glsl', timeEach(programs, write), timePeer('mesa-glsl', files));
}
