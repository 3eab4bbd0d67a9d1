import type { Reader } from '../format.ts';
import { readTgsi } from './read/read.ts';

export default { read: readTgsi } satisfies Reader;
