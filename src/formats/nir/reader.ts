import type { Reader } from '../format.ts';
import { readNirShader } from './read.ts';

export default { read: readNirShader } satisfies Reader;
