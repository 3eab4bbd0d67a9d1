import type { Writer } from '../format.ts';
import { writeSpirv } from './write/module.ts';

export default {
  write: (module, options) => ({ code: writeSpirv(module, options) }),
  isSource: false,
} satisfies Writer;
