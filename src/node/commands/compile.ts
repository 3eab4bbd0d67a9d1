import type { Command } from 'commander';
import type { CompileOptions } from '../../compile.ts';
import { formatOfFile } from '../../formats/detect.ts';
import type { FormatName } from '../../formats/format.ts';
import { UsageError } from '../../ir/diagnostics.ts';
import { readInput, writeOutput } from '../files.ts';
import { addShaderFlags, parseFormat, type ShaderFlags, shaderOptions } from '../flags.ts';
import { loadFormat } from '../formats.ts';
import { printDiagnostics } from '../report.ts';

interface CompileFlags extends ShaderFlags {
  output?: string;
  outDir?: string;
  program?: boolean;
  link?: boolean;
  glslVersion?: string;
  minify?: boolean;
  sourceMap?: boolean;
  to?: FormatName;
  targetEnv?: string;
  strip?: boolean;
  g?: boolean;
  passes?: string;
  printAfter?: string;
}

async function debugOptions({ passes, printAfter }: CompileFlags): Promise<CompileOptions> {
  if (passes === undefined && printAfter === undefined) return {};
  const [{ splitPassList }, { printModule }] = await Promise.all([
    import('../../passes/manager.ts'),
    import('../../ir/print.ts'),
  ]);
  const shown = printAfter?.split(',') ?? [];
  return {
    passes: passes === undefined ? undefined : splitPassList(passes),
    afterPass(pass, module) {
      if (shown.includes(pass) || shown.includes('all')) console.error(`// after ${pass}\n${printModule(module)}`);
    },
  };
}

async function compileOptions(input: string, to: FormatName, flags: CompileFlags): Promise<CompileOptions> {
  const { targetEnv, strip, link, glslVersion, minify } = flags;
  const output = { to, targetEnv, strip, link, glslVersion, minify, sourceMap: flags.g || flags.sourceMap };
  return { ...shaderOptions(input, flags), ...(await debugOptions(flags)), ...output };
}

async function compileFile(input: string, flags: CompileFlags): Promise<void> {
  const { output = '-' } = flags;
  const to = flags.to ?? formatOfFile(output);
  if (to === undefined) throw new UsageError('name the output with -o FILE, or its format with --to');
  const source = readInput(input);
  const options = await compileOptions(input, to, flags);
  const { compileWith, inputFormat } = await import('../../compile.ts');
  const [reader, writer] = await Promise.all([loadFormat(inputFormat(source, options)), loadFormat(to)]);
  const { code, warnings, map } = compileWith(reader, writer, source, options);
  printDiagnostics(warnings);
  writeOutput(output, code);
  if (map !== undefined && output !== '-') writeOutput(`${output}.map`, map);
}

async function compileInputs(inputs: string[], flags: CompileFlags): Promise<void> {
  if (flags.program || flags.link) {
    const { to, outDir } = flags;
    if (to === undefined || outDir === undefined) throw new UsageError('--program and --link need --out-dir and --to');
    const { compileProgramFiles } = await import('../program.ts');
    await compileProgramFiles(inputs, outDir, await compileOptions(inputs[0], to, flags));
  } else if (inputs.length > 1 || flags.outDir !== undefined)
    throw new UsageError('several inputs and --out-dir need --program');
  else await compileFile(inputs[0], flags);
}

export function addCompile(program: Command): void {
  const command = program
    .command('compile')
    .description('read a shader, optimise it and write it')
    .argument('<inputs...>', 'shaders; - is standard input')
    .option('-o, --output <file>', 'where to write; its extension tells the format')
    .option('--out-dir <folder>', 'where to write several outputs')
    .option('--program', 'compile the inputs as the stages of one pipeline')
    .option('--link', 'as --program, and drop, propagate and pack the varyings between them')
    .option('--to <format>', 'the format of the output', parseFormat);
  addShaderFlags(command)
    .option('--target-env <env>', 'the Vulkan version that SPIR-V must suit, such as vulkan1.1')
    .option('--glsl-version <version>', "the version of GLSL output, such as '300 es' or vulkan")
    .option('--minify', 'make GLSL and WGSL output as short as it can be')
    .option('--source-map', 'write OUTPUT.map beside text output, and lines into SPIR-V')
    .option('--strip', 'leave names out of SPIR-V')
    .option('-g', 'keep line information')
    .option('--passes <list>', 'run these passes in place of the optimiser')
    .option('--print-after <pass>', 'show the IR after a pass, after read, or after all')
    .action(compileInputs);
}
