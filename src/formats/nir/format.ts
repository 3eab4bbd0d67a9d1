import { printModule } from '../../ir/print.ts';
import { validateShader } from '../../ir/validate-shader.ts';
import type { Format } from '../format.ts';
import { sourceText } from '../source/source-set.ts';
import { readNir } from './read.ts';

const format: Format = {
  read(source, options) {
    // `readNir` alone also takes a part of a shader, which is enough to try a pass on.
    const module = readNir(sourceText(source), options);
    validateShader(module);
    return module;
  },
  write: (module) => ({ code: printModule(module) }),
  isSource: false,
};

export default format;
