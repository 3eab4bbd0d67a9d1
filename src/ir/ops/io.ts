/**
 * Inputs, outputs and loose uniforms after `lowerIo`. The last source of each access is an offset in slots of four
 * 32-bit components, and `IoAttributes` says what it is an offset from.
 */
import { intrinsic, Trait } from './define.ts';

export const load_input = intrinsic('load_input', 'n32x1 -> t*x*', Trait.Pure);
/** Sources: barycentrics, offset. */
export const load_interpolated_input = intrinsic('load_interpolated_input', 'f32x2 n32x1 -> f*x*', Trait.Pure);
/** Sources: vertex, offset. */
export const load_per_vertex_input = intrinsic('load_per_vertex_input', 'n32x1 n32x1 -> t*x*', Trait.Pure);
export const load_output = intrinsic('load_output', 'n32x1 -> t*x*', Trait.CanEliminate);
export const load_per_vertex_output = intrinsic('load_per_vertex_output', 'n32x1 n32x1 -> t*x*', Trait.CanEliminate);
/** Sources: value, offset. Writes the components of the value that are set in `imm`. */
export const store_output = intrinsic('store_output', 't*x* n32x1 -> v');
/** Sources: value, vertex, offset. */
export const store_per_vertex_output = intrinsic('store_per_vertex_output', 't*x* n32x1 n32x1 -> v');
export const load_uniform = intrinsic('load_uniform', 'n32x1 -> t*x*', Trait.Pure);
/** The whole of `builtin`; the first word of a sample mask. */
export const load_system_value = intrinsic('load_system_value', '-> t*x*', Trait.Pure);

// Where in the primitive an input is interpolated, with perspective unless `noPerspective` is set.
export const load_barycentric_pixel = intrinsic('load_barycentric_pixel', '-> f32x2', Trait.Pure);
export const load_barycentric_centroid = intrinsic('load_barycentric_centroid', '-> f32x2', Trait.Pure);
export const load_barycentric_sample = intrinsic('load_barycentric_sample', '-> f32x2', Trait.Pure);
export const load_barycentric_at_sample = intrinsic('load_barycentric_at_sample', 'i32x1 -> f32x2', Trait.Pure);
export const load_barycentric_at_offset = intrinsic(
  'load_barycentric_at_offset',
  'f*x2 -> f32x2',
  Trait.Pure | Trait.Convergent,
);
