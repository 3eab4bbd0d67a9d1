/** Which operation reads and writes each kind of memory by byte offsets. */
import type { VariableMode } from './attributes.ts';
import type { Opcode } from './ops/define.ts';
import * as Op from './ops/memory.ts';

export interface ExplicitOps {
  load: Opcode;
  store?: Opcode;
  atomic?: Opcode;
}

const SCRATCH = { load: Op.load_scratch, store: Op.store_scratch };

export const EXPLICIT_OPS: Partial<Record<VariableMode, ExplicitOps>> = {
  ubo: { load: Op.load_ubo },
  push_const: { load: Op.load_push_const },
  constant: { load: Op.load_constant },
  ssbo: { load: Op.load_ssbo, store: Op.store_ssbo, atomic: Op.ssbo_atomic },
  shared: { load: Op.load_shared, store: Op.store_shared, atomic: Op.shared_atomic },
  global: { load: Op.load_global, store: Op.store_global, atomic: Op.global_atomic },
  shader_temp: SCRATCH,
  function_temp: SCRATCH,
};

function opsOfKind(kind: keyof ExplicitOps): ReadonlySet<Opcode> {
  return new Set(Object.values(EXPLICIT_OPS).flatMap((ops) => ops[kind] ?? []));
}

export const EXPLICIT_LOADS = opsOfKind('load');
export const EXPLICIT_STORES = opsOfKind('store');
export const EXPLICIT_ATOMICS = opsOfKind('atomic');

/** A byte offset past the end of every buffer, even after a vector's size is added. */
export const OUT_OF_BOUNDS = 0x8000_0000;
