import type { Format } from '../format.ts';
import { optionsForOutput } from './read/output-options.ts';
import { readGlsl } from './read/read.ts';
import { writeGlsl } from './write/write.ts';

const format: Format = {
  read: (source, options) => readGlsl(source, optionsForOutput(options)),
  write: writeGlsl,
  isSource: true,
};

export default format;
