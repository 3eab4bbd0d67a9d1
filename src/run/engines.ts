import { UsageError } from '../ir/diagnostics.ts';
import type { Engine, EngineName } from './engine.ts';
import { interpreter } from './interpreter/engine.ts';
import type { InterpreterOptions } from './interpreter/machine.ts';

export const DEFAULT_ENGINE: EngineName = 'interpreter';

export function engineNamed(name: EngineName, options?: InterpreterOptions): Engine {
  if (name === 'interpreter') return interpreter(options);
  throw new UsageError(`there is no engine '${name}': choose interpreter or simd`);
}
