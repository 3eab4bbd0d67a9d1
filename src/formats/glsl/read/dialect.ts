/** Which GLSL a shader is written in, and what each version and extension offers. */
import { STAGES, type Stage } from '../../../ir/attributes.ts';

const NEVER = 1000;
/** In the order of `STAGES`. */
const STAGE_TAGS = ['vert', 'tesc', 'tese', 'geom', 'frag', 'comp'];

export function versionName(version: number, es: boolean): string {
  return `GLSL ${es ? 'ES ' : ''}${(version / 100).toFixed(2)}`;
}

/** `a, b or c`. */
export function alternatives(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : items.join('');
}

/** Where a part of the language exists. */
export class Feature {
  desktopStart = NEVER;
  /** The first version that has it only in the compatibility profile. */
  desktopEnd = NEVER;
  esStart = NEVER;
  esEnd = NEVER;
  readonly extensions: string[] = [];
  /** A bit for each of `STAGES`. */
  stages = -1;

  /**
   * @param text Words that each grant it: `130` and `300es` from that version on, `110-140` and `100-300es` until
   * the second one, or an extension without its `GL_`. `@vert,frag` restricts all of them to those stages.
   */
  constructor(text: string) {
    for (const word of text.split(' ')) {
      const versions = /^(\d+)(?:-(\d+))?(es)?$/.exec(word);
      if (versions !== null) {
        const range = [Number(versions[1]), Number(versions[2] ?? NEVER)];
        if (versions[3]) [this.esStart, this.esEnd] = range;
        else [this.desktopStart, this.desktopEnd] = range;
      } else if (word.startsWith('@')) {
        this.stages = STAGE_TAGS.reduce((mask, tag, i) => (word.includes(tag) ? mask | (1 << i) : mask), 0);
      } else this.extensions.push(word);
    }
  }
}

export const feature = (text: string): Feature => new Feature(text);

export const EVERYWHERE = feature('110 100es');
export const INTEGERS = feature('130 300es EXT_gpu_shader4');
export const DOUBLES = feature('400 ARB_gpu_shader_fp64 EXT_shader_explicit_arithmetic_types_float64');
export const INT64 = feature('ARB_gpu_shader_int64 EXT_shader_explicit_arithmetic_types_int64');
export const INT16 = feature('EXT_shader_explicit_arithmetic_types_int16 EXT_shader_16bit_storage');
export const INT8 = feature('EXT_shader_explicit_arithmetic_types_int8 EXT_shader_8bit_storage');
export const FLOAT16 = feature('EXT_shader_explicit_arithmetic_types_float16 EXT_shader_16bit_storage');
/** What Vulkan adds to the language is open to every version that Vulkan takes. */
export const VULKAN = feature('140 310es');
export const ARRAY_VALUES = feature('120 300es');
export const ARRAYS_OF_ARRAYS = feature('430 310es ARB_arrays_of_arrays');
export const PACK_420 = feature('420 ARB_shading_language_420pack');
export const ENHANCED_LAYOUTS = feature('440 ARB_enhanced_layouts');
export const GPU_SHADER_5 = feature('400 320es ARB_gpu_shader5 EXT_gpu_shader5');
export const UNIFORM_BLOCKS = feature('140 300es ARB_uniform_buffer_object');

const RECTANGLES = 'ARB_texture_rectangle';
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

/** Whether some version of GLSL has the extension here. */
export const isKnownExtension = (name: string): boolean => [...ES_EXTENSIONS, ...DESKTOP_EXTENSIONS].includes(name);

export const DESKTOP_VERSIONS = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
export const ES_VERSIONS = [100, 300, 310, 320];

export class Dialect {
  /** Those that are enabled, without their `GL_`. */
  readonly extensions = new Set<string>();
  private readonly stageBit: number;
  /** Desktop drivers have this extension enabled until a shader disables it. */
  private hasRectangles: boolean;

  constructor(
    readonly stage: Stage,
    readonly version: number,
    readonly es: boolean,
    private readonly compatibilityProfile = false,
  ) {
    this.stageBit = 1 << STAGES.indexOf(stage);
    this.hasRectangles = !es;
  }

  get name(): string {
    return versionName(this.version, this.es);
  }

  get isCompatibility(): boolean {
    return this.compatibilityProfile || this.extensions.has('ARB_compatibility');
  }

  /** Whether it is at least that version of desktop GLSL, or of GLSL ES. */
  since(desktop: number, es = NEVER): boolean {
    return this.version >= (this.es ? es : desktop);
  }

  has(feature: Feature): boolean {
    return this.isForStage(feature) && this.hasInSomeStage(feature);
  }

  hasInSomeStage(feature: Feature): boolean {
    if (this.since(feature.desktopStart, feature.esStart) && !this.hasRemoved(feature)) return true;
    if (this.hasRectangles && feature.extensions[0] === RECTANGLES) return true;
    if (this.extensions.size === 0) return false;
    for (const extension of feature.extensions) if (this.extensions.has(extension)) return true;
    return false;
  }

  isForStage(feature: Feature): boolean {
    return (feature.stages & this.stageBit) !== 0;
  }

  /** The end of a sentence about something that this dialect lacks. */
  whyNot(feature: Feature): string {
    if (!this.isForStage(feature)) return `is not available in a ${this.stage} shader`;
    if (this.hasRemoved(feature)) {
      if (this.es) return `is gone from ${this.name}`;
      return `needs ${this.version < 150 ? 'GL_ARB_compatibility' : 'the compatibility profile'} in ${this.name}`;
    }
    const start = this.es ? feature.esStart : feature.desktopStart;
    const ways = feature.extensions.filter((name) => this.supports(name)).map((name) => `GL_${name}`);
    if (start !== NEVER) ways.unshift(versionName(start, this.es));
    return ways.length > 0 ? `needs ${alternatives(ways)}, and this is ${this.name}` : `is not in ${this.name}`;
  }

  supports(extension: string): boolean {
    return (this.es ? ES_EXTENSIONS : DESKTOP_EXTENSIONS).includes(extension) || COMMON_EXTENSIONS.includes(extension);
  }

  get supported(): string[] {
    return [...(this.es ? ES_EXTENSIONS : DESKTOP_EXTENSIONS), ...COMMON_EXTENSIONS];
  }

  setExtension(extension: string, enabled: boolean): void {
    if (extension === RECTANGLES) this.hasRectangles = enabled;
    if (enabled) this.extensions.add(extension);
    else this.extensions.delete(extension);
    for (const [pattern, replacement] of IMPLIED) {
      if (!pattern.test(extension)) continue;
      for (const implied of extension.replace(pattern, replacement).split(' ')) this.setExtension(implied, enabled);
    }
  }

  private hasRemoved(feature: Feature): boolean {
    return this.es ? this.version >= feature.esEnd : this.version >= feature.desktopEnd && !this.isCompatibility;
  }
}
