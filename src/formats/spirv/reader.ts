import { UsageError } from '../../ir/diagnostics.ts';
import type { Reader } from '../format.ts';
import { readSpirv } from './read/module.ts';

export default {
  read(source, options) {
    if (typeof source === 'string') throw new UsageError('SPIR-V must be given as bytes or words, not as a string');
    return readSpirv(source, options);
  },
} satisfies Reader;
