import type { Command } from 'commander';
import { inputFormat } from '../../formats/detect.ts';
import type { FormatName } from '../../formats/format.ts';
import { readInput, writeOutput } from '../files.ts';
import { addShaderFlags, parseFormat, type ShaderFlags, shaderOptions } from '../flags.ts';
import { loadParts } from '../parts.ts';
import { printDiagnostics } from '../report.ts';

interface ReflectFlags extends ShaderFlags {
  output?: string;
  to?: FormatName;
  typescript?: boolean;
}

async function reflectFile(input: string, flags: ReflectFlags): Promise<void> {
  const { output = '-', typescript = output.endsWith('.ts') } = flags;
  const source = readInput(input);
  const options = shaderOptions(input, flags);
  options.to = flags.to ?? inputFormat(source, options);
  const [{ compileWith }, { writeTypeScript }] = await Promise.all([
    import('../../compile.ts'),
    import('../../reflect/typescript.ts'),
  ]);
  const { reflection, warnings } = compileWith(await loadParts(source, options), source, options);
  printDiagnostics(warnings);
  writeOutput(output, typescript ? writeTypeScript(reflection) : `${JSON.stringify(reflection, null, 2)}\n`);
}

export function addReflect(program: Command): void {
  const command = program
    .command('reflect')
    .description('describe the interface that a shader is compiled to, and its memory layout')
    .argument('<input>', 'a shader; - is standard input')
    .option('-o, --output <file>', 'where to write; a name that ends in .ts asks for TypeScript')
    .option('--to <format>', "the format whose interface is described; by default the input's own", parseFormat)
    .option('--typescript', 'write a TypeScript module in place of JSON');
  addShaderFlags(command).action(reflectFile);
}
