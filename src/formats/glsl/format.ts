import { UsageError } from '../../ir/diagnostics.ts';
import type { Format } from '../format.ts';
import { optionsForOutput } from './read/output-options.ts';
import { readGlsl } from './read/read.ts';

const format: Format = {
  read: (source, options) => readGlsl(source, optionsForOutput(options)),
  write: () => {
    throw new UsageError('GLSL cannot be written yet');
  },
  isSource: true,
};

export default format;
