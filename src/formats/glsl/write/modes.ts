/** The stage and its execution modes, as `layout(…) in;` and `layout(…) out;`. */
import type { Stage } from '../../../ir/attributes.ts';
import type { EntryPoint } from '../../../ir/module.ts';
import type { Target } from './target.ts';

const STAGES: Partial<Record<Stage, string>> = {
  geometry: '150 320es EXT_geometry_shader',
  tess_control: '400 320es EXT_tessellation_shader ARB_tessellation_shader',
  tess_eval: '400 320es EXT_tessellation_shader ARB_tessellation_shader',
  compute: '430 310es ARB_compute_shader',
};

const INTERLOCK = 'ARB_fragment_shader_interlock';
const DEPTH = '420 ARB_conservative_depth EXT_conservative_depth';
const DERIVATIVES = 'KHR_compute_shader_derivatives';
const COORDINATES = '150 ARB_fragment_coord_conventions';

/** For each mode: what it qualifies, its qualifier, and what it needs. */
const MODES = new Map<string, [subject: string, qualifier: string, needs?: string]>([
  ['EarlyFragmentTests', ['in', 'early_fragment_tests', '420 310es ARB_shader_image_load_store']],
  ['PostDepthCoverage', ['in', 'post_depth_coverage', 'ARB_post_depth_coverage']],
  ['PixelInterlockOrderedEXT', ['in', 'pixel_interlock_ordered', INTERLOCK]],
  ['PixelInterlockUnorderedEXT', ['in', 'pixel_interlock_unordered', INTERLOCK]],
  ['SampleInterlockOrderedEXT', ['in', 'sample_interlock_ordered', INTERLOCK]],
  ['SampleInterlockUnorderedEXT', ['in', 'sample_interlock_unordered', INTERLOCK]],
  ['DepthGreater', ['out float gl_FragDepth', 'depth_greater', DEPTH]],
  ['DepthLess', ['out float gl_FragDepth', 'depth_less', DEPTH]],
  ['DepthUnchanged', ['out float gl_FragDepth', 'depth_unchanged', DEPTH]],
  ['PixelCenterInteger', ['in vec4 gl_FragCoord', 'pixel_center_integer', COORDINATES]],
  ['DerivativeGroupQuadsKHR', ['in', 'derivative_group_quadsKHR', DERIVATIVES]],
  ['DerivativeGroupLinearKHR', ['in', 'derivative_group_linearKHR', DERIVATIVES]],
  ['RequireFullQuadsKHR', ['in', 'full_quads', 'EXT_shader_quad_control']],
  ['QuadDerivativesKHR', ['in', 'quad_derivatives', 'EXT_shader_quad_control']],
  ['InputPoints', ['in', 'points']],
  ['InputLines', ['in', 'lines']],
  ['InputLinesAdjacency', ['in', 'lines_adjacency']],
  ['Triangles', ['in', 'triangles']],
  ['InputTrianglesAdjacency', ['in', 'triangles_adjacency']],
  ['Invocations', ['in', 'invocations', '400 310es ARB_gpu_shader5']],
  ['Quads', ['in', 'quads']],
  ['Isolines', ['in', 'isolines']],
  ['SpacingEqual', ['in', 'equal_spacing']],
  ['SpacingFractionalEven', ['in', 'fractional_even_spacing']],
  ['SpacingFractionalOdd', ['in', 'fractional_odd_spacing']],
  ['VertexOrderCw', ['in', 'cw']],
  ['VertexOrderCcw', ['in', 'ccw']],
  ['PointMode', ['in', 'point_mode']],
  ['OutputPoints', ['out', 'points']],
  ['OutputLineStrip', ['out', 'line_strip']],
  ['OutputTriangleStrip', ['out', 'triangle_strip']],
  ['OutputVertices', ['out', 'max_vertices']],
]);

/** These follow from the rest of the shader, or from the API. */
const IMPLIED = ['OriginUpperLeft', 'OriginLowerLeft', 'DepthReplacing', 'StencilRefReplacingEXT', 'Xfb'];

export function requireStage(target: Target): void {
  const needs = STAGES[target.stage];
  if (needs !== undefined) target.require(needs, `a ${target.stage.replace('tess_', 'tessellation ')} shader`);
}

/** The layout qualifiers of each subject, such as `in`. A qualifier with a value is a pair. */
export function modeQualifiers(target: Target, { modes, stage }: EntryPoint): Map<string, [string, number?][]> {
  const subjects = new Map<string, [string, number?][]>();
  for (const { name, operands } of modes) {
    const isSaidAnyway = name === 'Invocations' && operands[0] === 1;
    if (IMPLIED.includes(name) || isSaidAnyway || (stage === 'tess_eval' && name === 'OutputVertices')) continue;
    const [subject, qualifier, needs] = MODES.get(name) ?? [];
    if (subject === undefined || (stage === 'tess_control' && subject === 'in')) {
      throw target.refusal(`the execution mode ${name} in a ${stage} shader`);
    }
    // A promise about depth only allows an optimisation.
    if (needs === DEPTH && !target.has(DEPTH)) continue;
    if (needs !== undefined) target.require(needs, `'${qualifier}'`);
    subjects.set(subject, [
      ...(subjects.get(subject) ?? []),
      [stage === 'tess_control' ? 'vertices' : qualifier!, operands[0]],
    ]);
  }
  return subjects;
}
