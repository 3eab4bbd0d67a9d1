/** What TGSI calls the IR's built-in variables, execution modes, texture targets and image formats. */
import type { Stage } from '../../ir/attributes.ts';
import { BOOL, coordinateCount, F32, I32, type ImageInfo, type Type, U32, vectorOf } from '../../ir/types.ts';
import type { File } from './program.ts';

export interface Builtin {
  readonly file: File;
  readonly semantic: string;
  readonly builtin: string;
  readonly type: Type;
  /** The channel of the register at which it starts. */
  readonly channel: number;
  /** The only stage in which it means this. */
  readonly stage?: Stage;
}

const row = (file: File, semantic: string, builtin: string, type: Type, stage?: Stage, channel = 0): Builtin => ({
  file,
  semantic,
  builtin,
  type,
  channel,
  stage,
});

const VEC4 = vectorOf(F32, 4);
const UVEC3 = vectorOf(U32, 3);

/** The first row that fits counts. */
export const BUILTINS: readonly Builtin[] = [
  row('IN', 'POSITION', 'FragCoord', VEC4, 'fragment'),
  row('IN', 'FACE', 'FrontFacing', BOOL, 'fragment'),
  row('IN', 'PCOORD', 'PointCoord', vectorOf(F32, 2), 'fragment'),
  row('IN', 'PRIM_ID', 'PrimitiveId', I32, 'fragment'),
  row('IN', 'LAYER', 'Layer', I32, 'fragment'),
  row('IN', 'VIEWPORT_INDEX', 'ViewportIndex', I32, 'fragment'),
  row('IN', 'POSITION', 'Position', VEC4, 'geometry'),
  row('IN', 'PSIZE', 'PointSize', F32, 'geometry'),
  row('OUT', 'POSITION', 'FragDepth', F32, 'fragment', 2),
  row('OUT', 'STENCIL', 'FragStencilRefEXT', I32, 'fragment', 1),
  row('OUT', 'SAMPLEMASK', 'SampleMask', I32, 'fragment'),
  row('OUT', 'POSITION', 'Position', VEC4),
  row('OUT', 'PSIZE', 'PointSize', F32),
  row('OUT', 'PRIM_ID', 'PrimitiveId', I32),
  row('OUT', 'LAYER', 'Layer', I32),
  row('OUT', 'VIEWPORT_INDEX', 'ViewportIndex', I32),
  row('SV', 'VERTEXID', 'VertexIndex', I32),
  row('SV', 'INSTANCEID', 'InstanceIndex', I32),
  row('SV', 'BASEVERTEX', 'BaseVertex', I32),
  row('SV', 'BASEINSTANCE', 'BaseInstance', I32),
  row('SV', 'DRAWID', 'DrawIndex', I32),
  row('SV', 'PRIM_ID', 'PrimitiveId', I32),
  row('IN', 'PRIM_ID', 'PrimitiveId', I32, 'geometry'),
  row('SV', 'INVOCATIONID', 'InvocationId', I32),
  row('SV', 'POSITION', 'FragCoord', VEC4),
  row('SV', 'FACE', 'FrontFacing', BOOL),
  row('SV', 'SAMPLEID', 'SampleId', I32),
  row('SV', 'SAMPLEPOS', 'SamplePosition', vectorOf(F32, 2)),
  row('SV', 'SAMPLEMASK', 'SampleMask', I32),
  row('SV', 'HELPER_INVOCATION', 'HelperInvocation', BOOL),
  row('SV', 'THREAD_ID', 'LocalInvocationId', UVEC3),
  row('SV', 'BLOCK_ID', 'WorkgroupId', UVEC3),
  row('SV', 'GRID_SIZE', 'NumWorkgroups', UVEC3),
];

/** The varyings of fixed-function OpenGL take the last locations: from the first given here, so many. */
export const LEGACY_LOCATIONS: ReadonlyMap<string, [first: number, count: number]> = new Map([
  ['COLOR', [19, 2]],
  ['BCOLOR', [21, 2]],
  ['FOG', [23, 1]],
  ['TEXCOORD', [24, 8]],
]);

/** A geometry shader's input primitive: its execution mode, and how many vertices it has. */
export const INPUT_PRIMITIVES: ReadonlyMap<string, [mode: string, vertices: number]> = new Map([
  ['POINTS', ['InputPoints', 1]],
  ['LINES', ['InputLines', 2]],
  ['LINES_ADJACENCY', ['InputLinesAdjacency', 4]],
  ['TRIANGLES', ['Triangles', 3]],
  ['TRIANGLES_ADJACENCY', ['InputTrianglesAdjacency', 6]],
]);

export const OUTPUT_PRIMITIVES: ReadonlyMap<string, string> = new Map([
  ['POINTS', 'OutputPoints'],
  ['LINE_STRIP', 'OutputLineStrip'],
  ['TRIANGLE_STRIP', 'OutputTriangleStrip'],
]);

export const WORKGROUP_PROPERTIES = ['CS_FIXED_BLOCK_WIDTH', 'CS_FIXED_BLOCK_HEIGHT', 'CS_FIXED_BLOCK_DEPTH'];

export type Target = Pick<ImageInfo, 'dim' | 'arrayed' | 'multisampled' | 'depth'>;

/** From `2D`, `SHADOW2D_ARRAY`, `CUBEARRAY`, `2D_ARRAY_MSAA`; null for any other word. */
export function parseTarget(word: string): Target | null {
  const match = /^(SHADOW)?(1D|2D|3D|CUBE|RECT|BUFFER)(_?ARRAY)?(_MSAA)?$/.exec(word);
  if (match === null) return null;
  const [, shadow, name, array, msaa] = match;
  const isLegal =
    !(array && ['3D', 'RECT', 'BUFFER'].includes(name)) &&
    !(shadow && (msaa || ['3D', 'BUFFER'].includes(name))) &&
    !(msaa && name !== '2D');
  const dim = name.toLowerCase() as Target['dim'];
  return isLegal ? { dim, arrayed: !!array, multisampled: !!msaa, depth: !!shadow } : null;
}

export function formatTarget(target: Target, depth = target.depth): string {
  const { dim, arrayed, multisampled } = target;
  const name = dim === 'external' ? '2D' : dim.toUpperCase();
  const array = dim === 'cube' ? 'ARRAY' : '_ARRAY';
  return `${depth ? 'SHADOW' : ''}${name}${arrayed ? array : ''}${multisampled ? '_MSAA' : ''}`;
}

/** The channel of a shadow lookup's reference value. Channel 4 is the first of a second source. */
export function comparatorChannel(target: Target): number {
  return Math.max(2, coordinateCount(target));
}

export const TEXEL_TYPES: ReadonlyMap<string, Type> = new Map([
  ['FLOAT', F32],
  ['SINT', I32],
  ['UINT', U32],
  ['UNORM', F32],
  ['SNORM', F32],
]);

const FORMAT_SUFFIXES = { FLOAT: 'f', UNORM: '', SNORM: 'Snorm', SINT: 'i', UINT: 'ui' };

/** Gallium's image formats, with SPIR-V's names. */
export function imageFormats(): Map<string, string> {
  const formats = new Map([
    ['PIPE_FORMAT_R11G11B10_FLOAT', 'R11fG11fB10f'],
    ['PIPE_FORMAT_R10G10B10A2_UNORM', 'Rgb10A2'],
    ['PIPE_FORMAT_R10G10B10A2_UINT', 'Rgb10a2ui'],
  ]);
  for (const channels of ['R', 'Rg', 'Rgba']) {
    for (const bits of [8, 16, 32]) {
      for (const [kind, suffix] of Object.entries(FORMAT_SUFFIXES)) {
        if (kind === 'FLOAT' ? bits === 8 : kind.endsWith('NORM') && bits === 32) continue;
        const layout = channels.toUpperCase().replace(/./g, `$&${bits}`);
        formats.set(`PIPE_FORMAT_${layout}_${kind}`, channels + bits + suffix);
      }
    }
  }
  return formats;
}
