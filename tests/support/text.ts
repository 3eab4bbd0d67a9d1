import { readNir } from '../../src/formats/nir/index.ts';
import { printModule } from '../../src/ir/index.ts';

/** NIR text without its first line, as tests write it. */
export const parse = (text) => readNir(`nir 1 ${text}`);

export const show = (module) => printModule(module).replace(/^.*\n/, '').trim();
