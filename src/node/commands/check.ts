import type { Command } from 'commander';
import { CompileError, type Diagnostic } from '../../ir/diagnostics.ts';
import { readInput } from '../files.ts';
import { addShaderFlags, type ShaderFlags, shaderOptions } from '../flags.ts';
import { loadReader } from '../parts.ts';
import { Exit, printDiagnostics } from '../report.ts';

interface CheckFlags extends ShaderFlags {
  json?: boolean;
  program?: boolean;
}

async function checkFile(input: string, flags: CheckFlags): Promise<Diagnostic[]> {
  const source = readInput(input);
  const options = shaderOptions(input, flags);
  const reader = await loadReader(source, options);
  return reader.check?.(source, options) ?? reader.read(source, options).warnings;
}

async function checkProgram(inputs: string[], flags: CheckFlags): Promise<Diagnostic[]> {
  const units = inputs.map((filename) => ({ filename, source: readInput(filename) }));
  const options = shaderOptions(inputs[0], flags);
  const { readProgram } = await import('../../program.ts');
  return readProgram(await loadReader(units[0].source, options), units, options).flatMap(({ warnings }) => warnings);
}

function diagnosticsOf(error: unknown): Diagnostic[] {
  if (error instanceof CompileError) return error.diagnostics;
  throw error;
}

async function check(inputs: string[], flags: CheckFlags): Promise<void> {
  const diagnostics: Diagnostic[] = [];
  if (flags.program) diagnostics.push(...(await checkProgram(inputs, flags).catch(diagnosticsOf)));
  else for (const input of inputs) diagnostics.push(...(await checkFile(input, flags).catch(diagnosticsOf)));
  if (flags.json) console.log(JSON.stringify(diagnostics, null, 2));
  else printDiagnostics(diagnostics);
  if (diagnostics.some(({ severity }) => severity === 'error')) process.exitCode = Exit.BadInput;
}

export function addCheck(program: Command): void {
  const command = program
    .command('check')
    .description('report what is wrong with shaders, and write nothing')
    .argument('<inputs...>', 'shaders; - is standard input');
  addShaderFlags(command)
    .option('--json', 'print the diagnostics as a JSON array on standard output')
    .option('--program', 'also link the shaders as the stages of one pipeline')
    .action(check);
}
