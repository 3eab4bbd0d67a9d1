import type { Format } from '../format.ts';
import { readWgsl } from './read/read.ts';
import { writeWgsl } from './write/write.ts';

const format: Format = { read: readWgsl, write: writeWgsl, isSource: true };

export default format;
