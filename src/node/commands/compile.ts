import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Axis, CompileFlags } from '../compile/options.ts';
import { addShaderFlags, parseFormat } from '../flags.ts';
import { parseCount } from '../run-flags.ts';

function parseAxis(text: string, earlier: Axis[] = []): Axis[] {
  const [, name, values = ',1'] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Write NAME or NAME=VALUE,VALUE.');
  if (earlier.some(([other]) => other === name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return [...earlier, [name, [...new Set(values.split(','))]]];
}

/** The parser keeps only what these files say, but outputs depend on the files. */
function noteSettingsFiles(command: Command): void {
  const files: Record<string, string> = {};
  command.setOptionValue('settingsFiles', files);
  for (const flag of ['bindings', 'blend']) {
    command.on(`option:${flag}`, (argument: string) => {
      if (!argument.trimStart().startsWith('{')) files[flag] = argument;
    });
  }
}

export function addCompileFlags(command: Command): Command {
  command
    .argument('<inputs...>', 'shaders, folders or globs; - is standard input')
    .addOption(new Option('-o, --output <file>', 'where to write; its extension tells the format').conflicts('outDir'))
    .option('--out-dir <folder>', 'where to write several outputs')
    .option('--to <format>', 'the format of the output', parseFormat)
    .option('-c', 'write SPIR-V, and without -o into the current folder')
    .option('--program', 'compile the inputs as the stages of one pipeline')
    .option('--link', 'as --program, and drop, propagate and pack the varyings between them');
  noteSettingsFiles(addShaderFlags(command));
  return command
    .option('--target-env <env>', 'the Vulkan version that SPIR-V must suit, such as vulkan1.1')
    .option('--glsl-version <version>', "the version of GLSL output, such as '300 es' or vulkan")
    .option('--minify', 'make GLSL and WGSL output as short as it can be')
    .option('--source-map', 'write OUTPUT.map beside text output, and lines into SPIR-V')
    .option('--strip', 'leave names out of SPIR-V')
    .option('-g', 'keep line information')
    .option('-w', 'show no warnings')
    .option('--warnings-as-errors', 'fail on a warning')
    .option('--passes <list>', 'run these passes in place of the optimiser')
    .option('--print-after <pass>', 'show the IR after a pass, after read, or after all')
    .option('--variant <name[=values]>', 'compile once for each value of a macro, or without and with it', parseAxis)
    .option('-j, --jobs <count>', 'at most how many threads to use; all cores by default', parseCount)
    .option('--watch', 'compile again whatever changes')
    .option('--depfile <file>', "list the files that each output depends on, in Make's syntax")
    .option('--depfiles', 'as --depfile, in OUTPUT.d for each output')
    .option('--depfile-target <name>', 'what a depfile calls the output');
}

export function addCompile(program: Command): void {
  const command = program.command('compile').description('read shaders, optimise them and write them');
  addCompileFlags(command).action(async (inputs: string[], flags: CompileFlags) => {
    process.exitCode = await (await import('../compile/run.ts')).compileInputs(inputs, flags);
  });
}
