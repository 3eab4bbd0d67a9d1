import type { Format } from '../format.ts';
import { readTgsi } from './read/read.ts';
import { writeTgsi } from './write/write.ts';

const format: Format = {
  read: readTgsi,
  write: (module, options) => ({ code: writeTgsi(module, options) }),
  isSource: false,
};

export default format;
