import { printModule } from '../../ir/print.ts';
import type { Format } from '../format.ts';
import { readNirShader } from './read.ts';

const format: Format = {
  read: readNirShader,
  write: (module) => ({ code: printModule(module) }),
  isSource: false,
};

export default format;
