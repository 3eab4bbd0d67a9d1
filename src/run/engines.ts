import { UsageError } from '../ir/diagnostics.ts';
import type { Engine, EngineName } from './engine.ts';
import { interpreter } from './interpreter/engine.ts';
import type { InterpreterOptions } from './interpreter/machine.ts';
import { simd } from './simd/engine.ts';

export const DEFAULT_ENGINE: EngineName = 'simd';

export function engineNamed(name: EngineName, options?: InterpreterOptions): Engine {
  if (name === 'interpreter') return interpreter(options);
  if (name === 'simd') return simd;
  throw new UsageError(`there is no engine '${name}': choose interpreter or simd`);
}
