import { UsageError } from '../../ir/diagnostics.ts';
import type { Format } from '../format.ts';
import { readWgsl } from './read/read.ts';

const format: Format = {
  read: readWgsl,
  write: () => {
    throw new UsageError('WGSL cannot be written yet');
  },
  isSource: true,
};

export default format;
