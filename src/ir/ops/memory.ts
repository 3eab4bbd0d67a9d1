/**
 * Memory by byte offsets, as `lowerExplicitIo` leaves it. The first source is a deref of the whole buffer (for global
 * memory, a cast), and the second a byte offset into it. Components lie side by side. A store writes those that are
 * set in `imm`. An atomic is as `deref_atomic`, after the offset.
 */
import { intrinsic, type Opcode, Trait } from './define.ts';

const load = (name: string, traits: Trait): Opcode => intrinsic(name, 'd u32x1 -> t*x*', traits);
const store = (name: string): Opcode => intrinsic(name, 'd u32x1 t*x* -> v', Trait.Writes);

const atomic = (name: string): Opcode =>
  intrinsic(name, 'd u32x1 tx1 -> tx1', Trait.Writes | Trait.Synchronizes | Trait.Variadic);

export const load_ubo = load('load_ubo', Trait.Pure);
export const load_push_const = load('load_push_const', Trait.Pure);
export const load_constant = load('load_constant', Trait.Pure);
export const load_ssbo = load('load_ssbo', Trait.CanEliminate);
export const load_shared = load('load_shared', Trait.CanEliminate);
export const load_global = load('load_global', Trait.CanEliminate);
/** Memory that each invocation has for itself. */
export const load_scratch = load('load_scratch', Trait.CanEliminate);
export const store_ssbo = store('store_ssbo');
export const store_shared = store('store_shared');
export const store_global = store('store_global');
export const store_scratch = store('store_scratch');
export const ssbo_atomic = atomic('ssbo_atomic');
export const shared_atomic = atomic('shared_atomic');
export const global_atomic = atomic('global_atomic');
/** The size in bytes of what is bound to a storage buffer. */
export const buffer_size = intrinsic('buffer_size', 'd -> u32x1', Trait.Pure);
