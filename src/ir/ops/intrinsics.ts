/** The intrinsics that source languages have. Their constant indices are described in `Attributes`. */
import { intrinsic, Trait } from './define.ts';

const Collective = Trait.CanEliminate | Trait.Convergent;

export const load_deref = intrinsic('load_deref', 'd -> t*xm', Trait.CanEliminate);
/** Writes the components that are set in `imm`. The value has the deref's whole shape; a matrix is written whole. */
export const store_deref = intrinsic('store_deref', 'd t*xm -> v', Trait.Writes);
/** Sources: destination, origin. The two have the same structure but may differ in layout. */
export const copy_deref = intrinsic('copy_deref', 'd d -> v', Trait.Writes);
/** The length of an array that is sized at run time. */
export const array_length = intrinsic('array_length', 'd -> u32x1', Trait.Pure);
/** The address of global memory. */
export const deref_address = intrinsic('deref_address', 'd -> u64x1', Trait.Pure);

/** Applies `atomic` and yields the old value. Sources: deref, data, and for `cmpxchg` the comparand. */
export const deref_atomic = intrinsic(
  'deref_atomic',
  'd tx1 -> tx1',
  Trait.Writes | Trait.Synchronizes | Trait.Variadic,
);
export const deref_atomic_load = intrinsic('deref_atomic_load', 'd -> t*x1', Trait.Synchronizes);
export const deref_atomic_store = intrinsic('deref_atomic_store', 'd t*x1 -> v', Trait.Writes | Trait.Synchronizes);
export const barrier = intrinsic('barrier', '-> v', Trait.Synchronizes | Trait.Convergent);
/** WGSL's: a load of shared memory between two barriers. Only the lowering for WGSL makes it. */
export const workgroup_uniform_load = intrinsic(
  'workgroup_uniform_load',
  'd -> t*xm',
  Trait.Synchronizes | Trait.Convergent,
);
export const begin_interlock = intrinsic('begin_interlock', '-> v', Trait.Synchronizes | Trait.Convergent);
export const end_interlock = intrinsic('end_interlock', '-> v', Trait.Synchronizes | Trait.Convergent);

export const interp_at_centroid = intrinsic('interp_at_centroid', 'd -> f*', Trait.Pure);
export const interp_at_sample = intrinsic('interp_at_sample', 'd i32x1 -> f*', Trait.Pure);
export const interp_at_offset = intrinsic('interp_at_offset', 'd f*x2 -> f*', Trait.Pure | Trait.Convergent);

export const ddx = intrinsic('ddx', 'f -> f', Trait.Pure | Trait.Convergent);
export const ddy = intrinsic('ddy', 'f -> f', Trait.Pure | Trait.Convergent);
export const fwidth = intrinsic('fwidth', 'f -> f', Trait.Pure | Trait.Convergent);
export const ddx_fine = intrinsic('ddx_fine', 'f -> f', Trait.Pure | Trait.Convergent);
export const ddy_fine = intrinsic('ddy_fine', 'f -> f', Trait.Pure | Trait.Convergent);
export const fwidth_fine = intrinsic('fwidth_fine', 'f -> f', Trait.Pure | Trait.Convergent);
export const ddx_coarse = intrinsic('ddx_coarse', 'f -> f', Trait.Pure | Trait.Convergent);
export const ddy_coarse = intrinsic('ddy_coarse', 'f -> f', Trait.Pure | Trait.Convergent);
export const fwidth_coarse = intrinsic('fwidth_coarse', 'f -> f', Trait.Pure | Trait.Convergent);

/** Goes on as a helper invocation, whose writes have no effect: WGSL's discard. */
export const demote = intrinsic('demote', '-> v', Trait.Synchronizes);
export const is_helper_invocation = intrinsic('is_helper_invocation', '-> b*x1', Trait.CanEliminate);
/** Hands the outputs on as a vertex, and leaves them undefined. */
export const emit_vertex = intrinsic('emit_vertex', '-> v', Trait.Synchronizes);
export const end_primitive = intrinsic('end_primitive', '-> v');
export const shader_clock = intrinsic('shader_clock', '-> u*x*');
export const debug_printf = intrinsic('debug_printf', 't*x* -> v', Trait.Variadic);
export const sparse_resident = intrinsic('sparse_resident', 'i32x1 -> b*x1', Trait.Pure);

export const elect = intrinsic('elect', '-> b*x1', Collective);
export const vote_all = intrinsic('vote_all', 'b*x1 -> b*x1', Collective);
export const vote_any = intrinsic('vote_any', 'b*x1 -> b*x1', Collective);
export const vote_ieq = intrinsic('vote_ieq', 'n*x* -> b*x1', Collective);
export const vote_feq = intrinsic('vote_feq', 'f*x* -> b*x1', Collective);
export const ballot = intrinsic('ballot', 'b*x1 -> u*x*', Collective);
export const inverse_ballot = intrinsic('inverse_ballot', 'u*x* -> b*x1', Collective);
export const ballot_bit_extract = intrinsic('ballot_bit_extract', 'u*x* u32x1 -> b*x1', Trait.Pure);
export const ballot_bit_count = intrinsic('ballot_bit_count', 'u*x* -> u32x1', Trait.Pure);
export const ballot_bit_count_inclusive = intrinsic('ballot_bit_count_inclusive', 'u*x* -> u32x1', Trait.Pure);
export const ballot_bit_count_exclusive = intrinsic('ballot_bit_count_exclusive', 'u*x* -> u32x1', Trait.Pure);
export const ballot_find_lsb = intrinsic('ballot_find_lsb', 'u*x* -> u32x1', Trait.Pure);
export const ballot_find_msb = intrinsic('ballot_find_msb', 'u*x* -> u32x1', Trait.Pure);
export const read_invocation = intrinsic('read_invocation', 't u32x1 -> t', Collective);
export const read_first_invocation = intrinsic('read_first_invocation', 't -> t', Collective);
export const shuffle = intrinsic('shuffle', 't u32x1 -> t', Collective);
export const shuffle_xor = intrinsic('shuffle_xor', 't u32x1 -> t', Collective);
export const shuffle_up = intrinsic('shuffle_up', 't u32x1 -> t', Collective);
export const shuffle_down = intrinsic('shuffle_down', 't u32x1 -> t', Collective);
export const rotate = intrinsic('rotate', 't u32x1 -> t', Collective);
export const reduce = intrinsic('reduce', 't -> t', Collective);
export const inclusive_scan = intrinsic('inclusive_scan', 't -> t', Collective);
export const exclusive_scan = intrinsic('exclusive_scan', 't -> t', Collective);
export const quad_broadcast = intrinsic('quad_broadcast', 't u32x1 -> t', Collective);
export const quad_swap_horizontal = intrinsic('quad_swap_horizontal', 't -> t', Collective);
export const quad_swap_vertical = intrinsic('quad_swap_vertical', 't -> t', Collective);
export const quad_swap_diagonal = intrinsic('quad_swap_diagonal', 't -> t', Collective);
export const quad_all = intrinsic('quad_all', 'b*x1 -> b*x1', Collective);
export const quad_any = intrinsic('quad_any', 'b*x1 -> b*x1', Collective);
