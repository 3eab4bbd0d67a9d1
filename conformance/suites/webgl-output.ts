/**
 * GLSL output before Chromium's WebGL. Every WebGL file compiles, readable and minified, and every program links. As
 * GLSL ES 1.00 each file compiles in WebGL 1 or is refused by name, as does the engines' WGSL in WebGL 2.
 * A sample of the programs, or all with FULL=1, draws what the original draws.
 */
import { readFileSync } from 'node:fs';
import { CompileError, type CompileOptions, type CompileResult, compile } from 'nir-ts';
import { type Call, withPage } from '../browser/chromium.ts';
import { type CorpusFile, corpus, isEngine, type Report, SHARED, type Suite } from '../suite.ts';

const SAMPLE_STEP = process.env.FULL ? 1 : 8;

function translate(file: string, options: CompileOptions): CompileResult<string> {
  return compile(readFileSync(file), { filename: file, to: 'glsl', ...options }) as CompileResult<string>;
}

function unlessRefused(file: string, options: CompileOptions): string | null {
  try {
    return translate(file, options).code;
  } catch (error) {
    if (error instanceof CompileError && /GLSL ES \S+ cannot express/.test(error.message)) return null;
    throw error;
  }
}

/** The number of channels of each colour target. */
function targetsOf({ reflection }: CompileResult): (number | null)[] {
  const targets: number[] = [];
  for (const { location, type, used } of reflection.entryPoints[0].outputs) {
    const width = type.kind === 'vector' ? type.components : type.kind === 'array' ? 4 : 1;
    if (location !== undefined && used) targets[location] = width === 3 ? 2 : width;
  }
  return Array.from(targets, (channels) => channels ?? null);
}

async function checkFiles(files: CorpusFile[], call: Call, report: Report): Promise<void> {
  let refused = 0;
  for (const [index, { path, file, stage }] of files.entries()) {
    const variants = { readable: {}, minified: { minify: true }, unoptimised: { optimize: false } };
    for (const [variant, options] of Object.entries(variants)) {
      report(`${path}, ${variant}`, await call('compileFault', translate(file, options).code, stage, 2));
    }
    const code = unlessRefused(file, { glslVersion: '100', minify: index % 2 === 1 });
    if (code === null) refused++;
    else report(`${path}, as ES 1.00`, await call('compileFault', code, stage, 1));
  }
  console.log(`  GLSL ES 1.00 refused ${refused} of ${files.length} files by name`);
}

async function checkWgsl(call: Call, report: Report): Promise<void> {
  const files = corpus('wgsl').filter((file) => isEngine(file) && (file.stage === 'vert' || file.stage === 'frag'));
  let refused = 0;
  for (const [index, { path, file, stage }] of files.entries()) {
    const code = unlessRefused(file, { glslVersion: '300 es', minify: index % 2 === 1 });
    if (code === null) refused++;
    else report(`${path}, as ES 3.00`, await call('compileFault', code, stage, 2));
  }
  console.log(`  GLSL ES 3.00 refused ${refused} of ${files.length} WGSL files by name`);
}

async function checkPrograms(files: CorpusFile[], call: Call, report: Report): Promise<void> {
  const fragments = files.filter(({ stage, pair }) => stage === 'frag' && pair !== null);
  for (const [index, { path, file, pair }] of fragments.entries()) {
    const paths = [`${SHARED}/corpus/${pair}`, file];
    const results = paths.map((source) => translate(source, { minify: index % 3 === 0 }));
    const rewritten = results.map(({ code }) => code);
    const fault = await call<string | null>('linkFault', rewritten);
    report(`${path}, linked`, fault);
    if (fault !== null || index % SAMPLE_STEP !== 0) continue;
    const original = paths.map((source) => readFileSync(source, 'utf8'));
    report(
      `${path}, drawn`,
      await call<string | null>('drawFault', original, rewritten, targetsOf(results[1])).catch(String),
    );
  }
}

const suite: Suite = (report) =>
  withPage({ script: `${import.meta.dirname}/../browser/pairs/same-page.ts` }, async (call) => {
    const files = corpus('glsl').filter(({ client }) => client.startsWith('webgl'));
    await checkFiles(files, call, report);
    await checkWgsl(call, report);
    await checkPrograms(files, call, report);
  });

export default suite;
