/** The extensions that the reader has, without their `GL_`. What each one offers is said where that is, by a `Feature`. */

const ARITHMETIC_TYPES = 'EXT_shader_explicit_arithmetic_types';
const SIZED_TYPES = ['int8', 'int16', 'int32', 'int64', 'float16', 'float32', 'float64'];

const prefixed = (prefix: string, names: string): string[] => names.split(/\s+/).map((name) => prefix + name);

/** The extensions of GLSL ES that exist as both EXT and OES. The tables name only the EXT. */
const TWINS = `geometry_shader geometry_point_size tessellation_shader tessellation_point_size gpu_shader5
  shader_io_blocks texture_buffer texture_cube_map_array`;

const DESKTOP_EXTENSIONS = [
  ...prefixed(
    'ARB_',
    `arrays_of_arrays compatibility compute_shader conservative_depth cull_distance derivative_control draw_buffers
    draw_instanced enhanced_layouts ES2_compatibility ES3_compatibility ES3_1_compatibility explicit_attrib_location
    explicit_uniform_location fragment_coord_conventions fragment_layer_viewport fragment_shader_interlock gpu_shader5
    gpu_shader_fp64 gpu_shader_int64 post_depth_coverage sample_shading separate_shader_objects
    shader_atomic_counter_ops shader_atomic_counters shader_bit_encoding shader_clock shader_draw_parameters
    shader_group_vote shader_image_load_store shader_image_size shader_precision shader_stencil_export
    shader_storage_buffer_object shader_subroutine shader_texture_image_samples shader_texture_lod
    shader_viewport_layer_array shading_language_420pack shading_language_include shading_language_packing
    sparse_texture2 sparse_texture_clamp
    tessellation_shader texture_cube_map_array texture_gather texture_multisample texture_query_levels
    texture_query_lod texture_rectangle uniform_buffer_object vertex_attrib_64bit viewport_array`,
  ),
  ...prefixed('EXT_', 'gpu_shader4 texture_array'),
  ...prefixed('AMD_', 'gpu_shader_half_float gpu_shader_int16 vertex_shader_layer'),
];

const ES_EXTENSIONS = [
  ...prefixed('EXT_', TWINS),
  ...prefixed('OES_', TWINS),
  ...prefixed(
    'EXT_',
    `blend_func_extended clip_cull_distance conservative_depth draw_buffers frag_depth separate_shader_objects
    shader_implicit_conversions shader_non_constant_global_initializers shader_texture_lod shadow_samplers`,
  ),
  ...prefixed(
    'OES_',
    `EGL_image_external EGL_image_external_essl3 sample_variables shader_image_atomic shader_multisample_interpolation
    standard_derivatives texture_3D texture_storage_multisample_2d_array`,
  ),
  ...prefixed('ANGLE_', 'base_vertex_base_instance clip_cull_distance multi_draw'),
  ...prefixed('NV_', 'image_formats shader_noperspective_interpolation'),
];

const COMMON_EXTENSIONS = [
  ...prefixed(
    'EXT_',
    `buffer_reference buffer_reference2 buffer_reference_uvec2 control_flow_attributes control_flow_attributes2
    debug_printf fragment_invocation_density fragment_shading_rate shader_atomic_float2
    demote_to_helper_invocation device_group fragment_shader_barycentric multiview nonuniform_qualifier
    null_initializer samplerless_texture_functions scalar_block_layout shader_16bit_storage shader_8bit_storage
    shader_atomic_float shader_atomic_int64 shader_image_load_formatted shader_integer_mix shader_quad_control
    shader_realtime_clock terminate_invocation texture_shadow_lod`,
  ),
  ARITHMETIC_TYPES,
  ...SIZED_TYPES.map((type) => `${ARITHMETIC_TYPES}_${type}`),
  ...prefixed('EXT_shader_subgroup_extended_types_', 'int8 int16 int64 float16'),
  ...prefixed('KHR_shader_subgroup_', 'basic vote arithmetic ballot shuffle shuffle_relative clustered quad rotate'),
  ...prefixed('GOOGLE_', 'cpp_style_line_directive include_directive'),
  ...prefixed('OVR_', 'multiview multiview2'),
  ...prefixed('KHR_', 'compute_shader_derivatives memory_scope_semantics vulkan_glsl'),
  'NV_compute_shader_derivatives',
];

/** Enabling an extension that matches also enables those that the replacement names. */
const IMPLIED: [RegExp, string][] = [
  [/^OES_(geometry.*|tessellation.*|gpu_shader5|shader_io_blocks|texture_buffer|texture_cube_map_array)/, 'EXT_$1'],
  [/^EXT_(geometry|tessellation)_shader/, 'EXT_shader_io_blocks'],
  [/^KHR_shader_subgroup_(?!basic).*/, 'KHR_shader_subgroup_basic'],
  [/^(EXT_(buffer_reference|control_flow_attributes|shader_atomic_float))(2|_uvec2)/, '$1'],
  [/^AMD_gpu_shader_half_float/, `${ARITHMETIC_TYPES}_float16`],
  [/^AMD_gpu_shader_int16/, `${ARITHMETIC_TYPES}_int16`],
  [/^AMD_vertex_shader_layer/, 'ARB_shader_viewport_layer_array'],
  [/^EXT_shader_explicit_arithmetic_types$/, SIZED_TYPES.map((type) => `$&_${type}`).join(' ')],
  [/^EXT_shader_subgroup_extended_types/, ARITHMETIC_TYPES],
  [/^ANGLE_clip_cull_distance/, 'EXT_clip_cull_distance'],
  [/^NV_compute_shader_derivatives/, 'KHR_compute_shader_derivatives'],
  [/^OVR_multiview2/, 'OVR_multiview'],
  [/^OES_EGL_image_external_essl3/, 'OES_EGL_image_external'],
];

export function extensionsOf(es: boolean): string[] {
  return [...(es ? ES_EXTENSIONS : DESKTOP_EXTENSIONS), ...COMMON_EXTENSIONS];
}

export function isExtensionOf(es: boolean, name: string): boolean {
  return extensionsOf(es).includes(name);
}

export function impliedBy(extension: string): string[] {
  return IMPLIED.flatMap(([pattern, names]) =>
    pattern.test(extension) ? extension.replace(pattern, names).split(' ') : [],
  );
}
