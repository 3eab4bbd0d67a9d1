/** piglit's execution and linker tests of GLSL 1.10 to 1.30, ES 1.00 and ES 3.00. What llvmpipe passes must pass. */
import { readFileSync } from 'node:fs';
import { type EngineName, runShaderTest } from 'nir-ts/run';
import { globSync } from 'tinyglobby';
import { failureOf, listed, PIGLIT, rows, type Suite } from '../suite.ts';

const TESTS = '{tests,generated_tests}/spec/glsl-{1.10,1.20,1.30,es-1.00,es-3.00}/**/*.shader_test';
/** Without FULL=1, one test in this many is run on each engine. */
const SAMPLING = { simd: 8, interpreter: 64 };
const TARGET = 0.98;

function run(name: string, engine: EngineName): string | null {
  const { status, reason = '' } = runShaderTest(readFileSync(`${PIGLIT}/${name}`), { engine });
  return status === 'pass' ? null : `${status}: ${reason.split('\n')[0]}`;
}

const suite: Suite = (report) => {
  const all = globSync(TESTS, { cwd: PIGLIT }).sort();
  report('piglit has tests', all.length > 0 ? null : 'piglit is missing: run ../shared/tools/setup --piglit');
  const known = new Set(listed('known-failures/shader-tests').map(([name]) => name));
  const chosen = all.filter((name, i) => process.env.FULL || i % SAMPLING.simd === 0 || known.has(name));
  const failures = new Map(chosen.map((name) => [name, failureOf(() => run(name, 'simd'))]));

  const doubtful = chosen.filter((name) => process.env.FULL || failures.get(name) !== null);
  const files = doubtful.map((name) => `${PIGLIT}/${name}`);
  const verdicts = files.length > 0 ? rows('piglit-run', ['--jobs', '1', ...files]) : [];
  for (const [file, verdict] of verdicts) {
    const name = file.slice(PIGLIT.length + 1);
    // A test that llvmpipe does not pass is left out, unless it made the runner throw.
    if (verdict !== 'pass' && /^(fail|skip|$)/.test(failures.get(name) ?? '')) failures.delete(name);
  }
  for (const [name, failure] of failures) report(name, failure);

  const passed = [...failures.keys()].filter((name) => failures.get(name) === null);
  for (const name of passed.filter((name) => all.indexOf(name) % SAMPLING.interpreter === 0)) {
    report(
      `${name} in the interpreter`,
      failureOf(() => run(name, 'interpreter')),
    );
  }
  if (!process.env.FULL) return;
  console.log(`${passed.length} of the ${failures.size} tests that llvmpipe passes`);
  report('the share that passes', passed.length >= TARGET * failures.size ? null : `is below ${TARGET}`);
};

export default suite;
