/** The browser bundle stays small, and writes what the whole package writes though a bundler has dropped most of that. */
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { readGlsl } from 'nir-ts/glsl';
import { optimize } from 'nir-ts/passes';
import { writeWgsl } from 'nir-ts/wgsl';
import { browserBundle, kilobytes } from '../bundle.ts';
import { type CorpusFile, corpus, failureOf, type Report, save, scratchFolder } from '../suite.ts';

/** In kilobytes: the goal, and a ceiling a little above today's size, to lower as the bundle shrinks. */
const LIMITS = [128, 150];
const SAMPLE_STEP = 8;

const PACKAGE = { readGlsl, optimize, writeWgsl };

/** The WGSL and its source map, or why the shader is refused. */
function outcome(compiler: typeof PACKAGE, { file }: CorpusFile): string | null {
  return failureOf(() => {
    const module = compiler.readGlsl(readFileSync(file, 'utf8'), { filename: file });
    compiler.optimize(module);
    return JSON.stringify(compiler.writeWgsl(module, { sourceMap: true }));
  });
}

export default async function suite(report: Report): Promise<void> {
  const { minified, gzipped } = browserBundle();
  const size = kilobytes(gzipped);
  for (const limit of LIMITS) report(`at most ${limit} KB gzipped`, size > limit ? `${size.toFixed(1)} KB` : null);

  const bundled = await import(pathToFileURL(save(`${scratchFolder()}/bundle.mjs`, minified)).href);
  const sample = corpus('glsl').filter((_, index) => process.env.FULL || index % SAMPLE_STEP === 0);
  for (const shader of sample) {
    const differs = outcome(bundled, shader) !== outcome(PACKAGE, shader);
    report(`${shader.path} comes out the same`, differs ? 'the bundle and the package disagree' : null);
  }
}
