import type { Format } from '../format.ts';
import { sourceText } from '../source/source-set.ts';
import { readTgsi } from './read/read.ts';
import { writeTgsi } from './write/write.ts';

const format: Format = {
  read: (source, options) => readTgsi(sourceText(source), options),
  write: (module, options) => ({ code: writeTgsi(module, options) }),
  isSource: false,
};

export default format;
