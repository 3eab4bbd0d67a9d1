import type { Writer } from '../format.ts';
import { writeTgsi } from './write/write.ts';

export default { write: (module, options) => ({ code: writeTgsi(module, options) }), isSource: false } satisfies Writer;
