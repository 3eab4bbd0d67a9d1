import { UsageError } from '../../ir/diagnostics.ts';
import type { Format } from '../format.ts';
import { readSpirv, writeSpirv } from './index.ts';

const format: Format = {
  read(source, options) {
    if (typeof source === 'string') throw new UsageError('SPIR-V must be given as bytes or words, not as a string');
    return readSpirv(source, options);
  },
  write: (module, options) => ({ code: writeSpirv(module, options) }),
  isSource: false,
};

export default format;
