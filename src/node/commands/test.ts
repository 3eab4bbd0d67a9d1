import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Command, Option } from 'commander';
import { CompileError } from '../../ir/diagnostics.ts';
import type { TestResult } from '../../run/shader-test/run.ts';
import { readInput } from '../files.ts';
import { Exit, report } from '../report.ts';
import { addEngineFlags, type EngineFlags } from '../run-flags.ts';

interface TestFlags extends EngineFlags {
  O?: string;
  verbose?: boolean;
}

async function testFiles(paths: string[], { engine, maxSteps, O, verbose }: TestFlags): Promise<void> {
  const [{ runShaderTest }, { globSync }] = await Promise.all([
    import('../../run/shader-test/run.ts'),
    import('tinyglobby'),
  ]);
  const testsIn = (folder: string): string[] =>
    globSync('**/*.shader_test', { cwd: folder })
      .sort()
      .map((name) => join(folder, name));
  const files = paths.flatMap((path) =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ? testsIn(path) : path,
  );
  const counts = { pass: 0, fail: 0, skip: 0 };
  for (const filename of files) {
    let result: TestResult;
    try {
      result = runShaderTest(readInput(filename), { filename, engine, maxSteps, optimize: O !== '0' });
    } catch (error) {
      // One file that cannot be read, or that meets a bug, does not stop the rest.
      if (!(error instanceof CompileError)) process.exitCode = report(error);
      result = { status: 'fail', reason: (error as Error).message };
    }
    const { status, reason } = result;
    counts[status]++;
    if (status !== 'pass' || verbose) console.log(`${status} ${filename}${reason === undefined ? '' : `: ${reason}`}`);
  }
  console.log(`${counts.pass} passed, ${counts.fail} failed, ${counts.skip} skipped`);
  if (counts.fail > 0 || files.length === 0) process.exitCode ??= Exit.BadInput;
}

export function addTest(program: Command): void {
  const command = program
    .command('test')
    .description("run tests in piglit's .shader_test format on the CPU")
    .argument('<tests...>', 'files, or folders of them')
    .addOption(new Option('-O <level>', '-O0 turns the optimiser off').choices(['0', '1', '2', '3', 's']))
    .option('-v, --verbose', 'list the tests that pass too');
  addEngineFlags(command).action(testFiles);
}
