/** What can stand in `layout(...)`, and on what. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { didYouMean } from '../../../source/suggest.ts';
import { lazy } from '../../lazy.ts';
import { MAX_FEEDBACK_STRIDE, MAX_PATCH_VERTICES } from '../builtins/variables.ts';
import { ENHANCED_LAYOUTS, type Feature, feature } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import { Kind } from '../tree.ts';
import { constantInteger } from './constants.ts';
import { parseAssignment } from './expressions.ts';
import type { Parser } from './parser.ts';
import type { Qualifiers } from './qualifiers.ts';

const ATTRIBUTE_LOCATIONS = '330 300es ARB_explicit_attrib_location';
const VARYING_LOCATIONS = '410 310es ARB_separate_shader_objects EXT_separate_shader_objects';
const ENHANCED = '440 ARB_enhanced_layouts';
const BLOCKS = '140 300es ARB_uniform_buffer_object ARB_shader_storage_buffer_object';
const BUFFER_PLACES = 'uniform-block uniform-default buffer-block buffer-default';
const IMAGES = 'ARB_shader_image_load_store';
const ES_FORMATS = 'rgba32f rgba16f r32f rgba8 rgba8_snorm rgba32i rgba16i rgba8i r32i rgba32ui rgba16ui rgba8ui r32ui';
const OTHER_FORMATS = `rg32f rg16f r11f_g11f_b10f r16f rgba16 rgb10_a2 rg16 rg8 r16 r8 rgba16_snorm rg16_snorm rg8_snorm \
r16_snorm r8_snorm rg32i rg16i rg8i r16i r8i rgb10_a2ui rg32ui rg16ui rg8ui r16ui r8ui`;

/**
 * Each line has ids, the places that take them, and where they exist. `id=` takes a number. Ids after `group:`
 * exclude each other. A place is a storage qualifier alone for a variable, or with `-block`, `-member` or `-default`.
 */
const TABLE = `
location= | in | @vert ${ATTRIBUTE_LOCATIONS} ARB_separate_shader_objects
location= | out | @frag ${ATTRIBUTE_LOCATIONS} ARB_separate_shader_objects
location= | in in-block | @tesc,tese,geom,frag ${VARYING_LOCATIONS}
location= | out out-block | @vert,tesc,tese,geom ${VARYING_LOCATIONS}
location= | in-member out-member | ${ENHANCED} 310es
location= | uniform | 430 310es ARB_explicit_uniform_location
component= | in out in-member out-member | ${ENHANCED}
index= | out | @frag 330 ARB_explicit_attrib_location EXT_blend_func_extended
index= | subroutine | 430 ARB_explicit_uniform_location
binding= | uniform uniform-block buffer-block | 420 310es ARB_shading_language_420pack ARB_shader_atomic_counters ARB_shader_storage_buffer_object
offset= | uniform | 420 310es ARB_shader_atomic_counters
offset= align= | uniform-member buffer-member | ${ENHANCED} 310es
align= | uniform-block buffer-block | ${ENHANCED}
set= | uniform uniform-block buffer-block | 140 310es
push_constant | uniform-block | 140 310es
input_attachment_index= | uniform | @frag 140 310es
constant_id= | const | 140 310es
packing: shared packed std140 | ${BUFFER_PLACES} | ${BLOCKS}
packing: std430 | ${BUFFER_PLACES} | 140 310es ARB_shader_storage_buffer_object
packing: scalar | ${BUFFER_PLACES} | EXT_scalar_block_layout
major: row_major column_major | ${BUFFER_PLACES} uniform-member buffer-member | ${BLOCKS}
buffer_reference buffer_reference_align= | buffer-block | EXT_buffer_reference
format: ${ES_FORMATS} | uniform | 420 310es ${IMAGES}
format: ${OTHER_FORMATS} | uniform | 420 ${IMAGES} NV_image_formats
xfb_buffer= xfb_stride= | out out-block out-member out-default | @vert,tesc,tese,geom ${ENHANCED}
xfb_offset= | out out-block out-member | @vert,tesc,tese,geom ${ENHANCED}
stream= | out out-block out-member out-default | @geom 400 ARB_gpu_shader5
num_views= | in-default | @vert OVR_multiview
vertices= | out-default | @tesc 110 310es
primitive: triangles quads isolines | in-default | @tese 110 310es
spacing: equal_spacing fractional_even_spacing fractional_odd_spacing | in-default | @tese 110 310es
winding: cw ccw | in-default | @tese 110 310es
point_mode | in-default | @tese 110 310es
primitive: points lines lines_adjacency triangles triangles_adjacency | in-default | @geom 110 310es
primitive: points line_strip triangle_strip | out-default | @geom 110 310es
max_vertices= | out-default | @geom 110 310es
invocations= | in-default | @geom 400 310es ARB_gpu_shader5
origin_upper_left pixel_center_integer | gl_FragCoord | @frag 150 ARB_fragment_coord_conventions
depth: depth_any depth_greater depth_less depth_unchanged | gl_FragDepth | @frag 420 ARB_conservative_depth EXT_conservative_depth
early_fragment_tests | in-default | @frag 420 310es ${IMAGES}
post_depth_coverage | in-default | @frag ARB_post_depth_coverage
interlock: pixel_interlock_ordered pixel_interlock_unordered sample_interlock_ordered sample_interlock_unordered | in-default | @frag ARB_fragment_shader_interlock
full_quads quad_derivatives | in-default | @frag EXT_shader_quad_control
local_size_x= local_size_y= local_size_z= local_size_x_id= local_size_y_id= local_size_z_id= | in-default | @comp 110 310es
derivatives: derivative_group_quadsnv derivative_group_linearnv derivative_group_quadskhr derivative_group_linearkhr | in-default | @comp KHR_compute_shader_derivatives`;

interface Rule {
  /** The key in `LayoutIds`. */
  key: string;
  takesValue: boolean;
  uses: { places: string[]; feature: Feature }[];
}

const rules = lazy(() => {
  const table = new Map<string, Rule>();
  for (const line of TABLE.trim().split('\n')) {
    const [list, places, versions] = line.split(' | ');
    const ids = list.split(' ');
    const group = ids[0].endsWith(':') ? ids.shift()!.slice(0, -1) : null;
    const use = { places: places.split(' '), feature: feature(versions) };
    for (const id of ids) {
      const name = id.replace('=', '');
      if (!table.has(name)) table.set(name, { key: group ?? name, takesValue: name !== id, uses: [] });
      table.get(name)!.uses.push(use);
    }
  }
  return table;
});

export interface WrittenId {
  name: string;
  span: Span;
}

const REPEATED_IDS = feature('420 310es ARB_shading_language_420pack ARB_enhanced_layouts');
/** These are about the whole stage, so the last one does not simply win. */
const STAGE_WIDE = /^(primitive|spacing|winding|depth|interlock|derivatives)$/;
const AT_LEAST_ONE = /^(local_size_.|vertices|invocations|align|buffer_reference_align|num_views)$/;
const LIMITS = new Map([
  ['component', 3],
  ['stream', 3],
  ['xfb_buffer', 3],
  ['xfb_stride', MAX_FEEDBACK_STRIDE],
  ['vertices', MAX_PATCH_VERTICES],
  ['invocations', 127],
  ['max_vertices', 1024],
]);

/** Reads the parentheses after `layout`. */
export function parseLayout(p: Parser, qualifiers: Qualifiers): void {
  qualifiers.layout ??= new Map();
  const { layout } = qualifiers;
  const inThisList = new Set<string>();
  p.expect(Tok.LeftParen);
  do {
    const { span, word } = p.token;
    if (word === null) p.failExpecting('the name of a layout qualifier');
    const name = p.dialect.es && !word.text.startsWith('derivative') ? word.text : word.text.toLowerCase();
    const rule =
      rules().get(name) ??
      p.fail(span, `there is no layout qualifier '${word.text}'${didYouMean(name, rules().keys())}`);
    p.advance();
    if (p.accept(Tok.Assign) !== rule.takesValue) {
      p.fail(span, `'${name}' ${rule.takesValue ? 'needs a' : 'takes no'} value`);
    }
    const value = rule.takesValue ? parseValue(p, name) : name;
    if (rule.takesValue && inThisList.has(name)) p.require(REPEATED_IDS, span, `a second '${name}'`);
    if (rule.key === 'primitive' && inThisList.has(name) && !p.dialect.has(REPEATED_IDS)) {
      p.tolerate(span, `'${name}' appears twice`);
    }
    if (STAGE_WIDE.test(rule.key) && (layout.get(rule.key) ?? value) !== value) {
      p.error(span, `'${name}' contradicts '${layout.get(rule.key)}'`);
    }
    inThisList.add(name);
    layout.set(rule.key, value);
    qualifiers.ids.push({ name, span });
  } while (p.accept(Tok.Comma));
  p.expect(Tok.RightParen);
}

function parseValue(p: Parser, name: string): number {
  const node = parseAssignment(p);
  const value = constantInteger(p, node, `'${name}'`);
  if (node.kind !== Kind.Literal) p.require(ENHANCED_LAYOUTS, node.span, 'an expression in a layout qualifier');
  const [least, most] = [AT_LEAST_ONE.test(name) ? 1 : 0, LIMITS.get(name) ?? 2 ** 31 - 1];
  if (value < least || value > most) p.fail(node.span, `'${name}' must be from ${least} to ${most}, not ${value}`);
  if (name.endsWith('align') && !Number.isInteger(Math.log2(value))) {
    p.fail(node.span, `'${name}' must be a power of 2`);
  }
  return value;
}

/** @param places Those that the declaration counts as; the first is named in errors. */
export function checkLayout(p: Parser, { ids }: Pick<Qualifiers, 'ids'>, ...places: string[]): void {
  for (const { name, span } of ids) {
    const uses = rules()
      .get(name)!
      .uses.filter((use) => use.places.some((place) => places.includes(place)));
    if (uses.length === 0) p.error(span, `'${name}' does not apply to this declaration`);
    else if (!uses.some((use) => p.dialect.has(use.feature))) {
      p.require((uses.find((use) => p.dialect.isForStage(use.feature)) ?? uses[0]).feature, span, `'${name}' here`);
    }
  }
}
