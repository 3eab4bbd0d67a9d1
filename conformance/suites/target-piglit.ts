/**
 * Runs piglit's execution tests on lowered shaders, so that the expected pictures come from outside the project. The
 * profiles take the tests in turn. A test counts if it passes without a target, and its target does not refuse it.
 */
import { readFileSync } from 'node:fs';
import { CompileError } from 'nir-ts';
import { type Module, validate } from 'nir-ts/ir';
import { runShaderTest } from 'nir-ts/run';
import { checkTarget, formatViolation, lowerForTarget, PROFILES, type Profile } from 'nir-ts/targets';
import { globSync } from 'tinyglobby';
import { failureOf, PIGLIT, type Report } from '../suite.ts';

/** One in this many of the hand-written tests is run, and of the far more numerous generated ones. */
const [WRITTEN_STRIDE, GENERATED_STRIDE] = process.env.FULL ? [1, 11] : [7, 101];

/** Lowered shaders run in the interpreter. A test that needs its usual window fails both ways, and so does not count. */
const SMALL_WINDOW = 'SIZE 16 16';

const every = (stride: number, pattern: string): string[] =>
  globSync(pattern, { cwd: PIGLIT })
    .sort()
    .filter((_, i) => i % stride === 0);

/** Null if the test passes, and undefined if it says nothing about the lowering. */
function faultOf(path: string, profile: Profile, flushDenormals = false): string | null | undefined {
  const source = readFileSync(`${PIGLIT}/${path}`, 'utf8').replace(/^\[require\].*/m, `$&\n${SMALL_WINDOW}`);
  let isRefused = false;
  let lowered = 0;
  const transform = (module: Module): void => {
    try {
      lowerForTarget(module, profile);
    } catch (error) {
      isRefused = error instanceof CompileError;
      throw error;
    }
    validate(module);
    const [violation] = checkTarget(module, profile);
    if (violation !== undefined) throw new Error(formatViolation(violation));
    lowered++;
  };
  const options = { filename: path, engine: 'interpreter', flushDenormals } as const;
  const fault = failureOf(() => {
    const { status, reason } = runShaderTest(source, { ...options, transform });
    return status === 'pass' ? null : `${status}: ${reason}`;
  });
  if (fault === null) return lowered > 0 ? null : undefined;
  if (isRefused) return undefined;
  if (runShaderTest(source, options).status === 'pass') return fault;
  // Flushing takes registers back to SSA, so it is only for the tests that need it.
  return flushDenormals ? undefined : faultOf(path, profile, true);
}

export default function targetPiglit(report: Report): void {
  // A test needs both a vertex and a fragment shader, or a compute shader.
  const profiles = [...PROFILES.values()].filter(({ stages }) => stages?.length !== 1);
  const paths = [
    ...every(WRITTEN_STRIDE, 'tests/**/*.shader_test'),
    ...every(GENERATED_STRIDE, 'generated_tests/**/execution/**/*.shader_test'),
  ];
  for (const [index, path] of paths.entries()) {
    const profile = profiles[index % profiles.length];
    const fault = faultOf(path, profile);
    if (fault !== undefined) report(`${profile.name} ${path}`, fault);
  }
}
