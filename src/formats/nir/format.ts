import { printModule } from '../../ir/print.ts';
import type { Format } from '../format.ts';
import { sourceText } from '../source/source-set.ts';
import { readNir } from './read.ts';

const format: Format = {
  read: (source, options) => readNir(sourceText(source), options),
  write: (module) => ({ code: printModule(module) }),
  isSource: false,
};

export default format;
