/** `nir compile --program`: one output for each stage, named after the stage's first file. */
import { basename, join, resolve } from 'node:path';
import { type CompileOptions, inputFormat, write } from '../compile.ts';
import { EXTENSION_BY_FORMAT } from '../formats/detect.ts';
import { UsageError } from '../ir/diagnostics.ts';
import { prepareProgram } from '../program.ts';
import { readInput, writeOutput } from './files.ts';
import { loadFormat } from './formats.ts';
import { printDiagnostics } from './report.ts';

export async function compileProgramFiles(inputs: string[], folder: string, options: CompileOptions): Promise<void> {
  const { to = 'spirv' } = options;
  const extension = `.${EXTENSION_BY_FORMAT[to]}`;
  const units = inputs.map((filename) => ({ filename, source: readInput(filename) }));
  const [reader, writer] = await Promise.all([loadFormat(inputFormat(units[0].source, options)), loadFormat(to)]);
  const modules = prepareProgram(reader, writer, units, options);
  const outputs = modules.map((module) => {
    const name = basename(module.locate(0).file);
    return join(folder, name.endsWith(extension) ? name : name + extension);
  });
  const paths = [...new Set(inputs.map((input) => resolve(input))), ...outputs.map((output) => resolve(output))];
  const clash = paths.find((path, i) => paths.indexOf(path) !== i);
  if (clash !== undefined) throw new UsageError(`${clash} would be written over`);
  const results = modules.map((module) => write(writer, module, options));
  results.forEach(({ code, warnings }, i) => {
    printDiagnostics(warnings);
    writeOutput(outputs[i], code);
  });
}
