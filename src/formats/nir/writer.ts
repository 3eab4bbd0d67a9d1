import { printModule } from '../../ir/print.ts';
import type { Writer } from '../format.ts';

export default { write: (module) => ({ code: printModule(module) }), isSource: false } satisfies Writer;
