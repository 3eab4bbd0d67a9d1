import type { Reader } from '../format.ts';
import { readGlslProgram } from './read/link/program.ts';
import { optionsForOutput } from './read/output-options.ts';
import { checkGlsl, readGlsl } from './read/read.ts';

export default {
  read: (source, options) => readGlsl(source, optionsForOutput(options)),
  readProgram: (units, options) => readGlslProgram(units, optionsForOutput(options)),
  check: (source, options) => checkGlsl(source, optionsForOutput(options)),
} satisfies Reader;
