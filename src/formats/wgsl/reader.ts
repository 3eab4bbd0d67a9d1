import type { Reader } from '../format.ts';
import { readWgsl } from './read/read.ts';

export default { read: readWgsl } satisfies Reader;
