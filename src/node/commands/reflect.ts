import type { Command } from 'commander';
import type { FormatName } from '../../formats/format.ts';
import { readInput, writeOutput } from '../files.ts';
import { addShaderFlags, parseFormat, type ShaderFlags, shaderOptions } from '../flags.ts';
import { loadFormat } from '../formats.ts';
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
  const [{ compileWith, inputFormat }, { writeTypeScript }] = await Promise.all([
    import('../../compile.ts'),
    import('../../reflect/typescript.ts'),
  ]);
  const from = inputFormat(source, options);
  const to = flags.to ?? from;
  const [reader, writer] = await Promise.all([loadFormat(from), loadFormat(to)]);
  const { reflection, warnings } = compileWith(reader, writer, source, { ...options, to });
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
