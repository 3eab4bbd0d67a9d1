import type { Format } from '../format.ts';
import { readGlslProgram } from './read/link/program.ts';
import { optionsForOutput } from './read/output-options.ts';
import { checkGlsl, readGlsl } from './read/read.ts';
import { writeGlsl } from './write/write.ts';

const format: Format = {
  read: (source, options) => readGlsl(source, optionsForOutput(options)),
  readProgram: (units, options) => readGlslProgram(units, optionsForOutput(options)),
  check: (source, options) => checkGlsl(source, optionsForOutput(options)),
  write: writeGlsl,
  isSource: true,
};

export default format;
