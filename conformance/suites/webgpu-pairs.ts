/**
 * Each WebGL program of the corpus, as WGSL, makes a WebGPU pipeline from its reflection alone, and draws what WebGL
 * draws from the original on the same seeded inputs. A third are linked first. A sample runs, or all with FULL=1.
 */
import { readFileSync } from 'node:fs';
import { compileProgram } from 'nir-ts';
import { withPage } from '../browser/chromium.ts';
import type { Comparison } from '../browser/pairs/page.ts';
import type { Stage } from '../browser/pairs/webgpu.ts';
import { corpus, SHARED, type Suite } from '../suite.ts';

const SAMPLE_STEP = 6;
/** WGSL has neither, so these are the refusals that a WebGL program may meet. */
const ALLOWED_REFUSAL = /WGSL has no built-in Point(Size|Coord)/;

const SHADERS = `${import.meta.dirname}/../browser/shaders`;
/** What no program of the corpus does. */
const OWN_PROGRAMS = [
  { path: 'integer textures', files: [`${SHADERS}/cover.vert`, `${SHADERS}/integer-textures.frag`] },
];

function translate([vertex, fragment]: string[], link: boolean): Stage[] {
  const stages = compileProgram({ vertex, fragment }, { from: 'glsl', to: 'wgsl', coordinates: 'gl', link });
  return Object.values(stages).map(({ code, reflection }) => ({ code: code as string, reflection }));
}

const suite: Suite = async (report) => {
  const programs = corpus('glsl')
    .filter(({ client, stage, pair }) => client.startsWith('webgl') && stage === 'frag' && pair !== null)
    .filter(({ path }, index) =>
      process.env.ONLY ? path.match(process.env.ONLY) : process.env.FULL || index % SAMPLE_STEP === 0,
    )
    .map(({ path, file, pair }) => ({ path, files: [`${SHARED}/corpus/${pair}`, file] }))
    .concat(OWN_PROGRAMS);
  const counts = { refused: 0, flat: 0, varied: 0 };
  await withPage({ script: `${import.meta.dirname}/../browser/pairs/page.ts` }, async (call) => {
    for (const [index, { path, files }] of programs.entries()) {
      const glsl = files.map((source) => readFileSync(source, 'utf8'));
      try {
        const stages = translate(glsl, index % 3 === 0);
        const { failure, variety, excused } = await call<Comparison>('compare', glsl, stages, index % 2 === 0);
        report(path, failure);
        counts[variety > 2 ? 'varied' : 'flat']++;
        if (excused > 0) console.log(`  ${path}: ${excused} values depend on rounding, and were not judged`);
        if (process.env.VERBOSE) console.log(`${path}: ${variety} values`);
      } catch (error) {
        if (ALLOWED_REFUSAL.test(String(error))) counts.refused++;
        else report(path, String(error).split('\n')[0]);
      }
    }
  });
  console.log(
    `  ${counts.varied} programs drew a varied picture, ${counts.flat} a flat one or none, and ${counts.refused} draw points`,
  );
};

export default suite;
