import type { Writer } from '../format.ts';
import { writeWgsl } from './write/write.ts';

export default { write: writeWgsl, isSource: true } satisfies Writer;
