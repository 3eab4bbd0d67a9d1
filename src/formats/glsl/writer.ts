import type { Writer } from '../format.ts';
import { writeGlsl } from './write/write.ts';

export default { write: writeGlsl, isSource: true } satisfies Writer;
