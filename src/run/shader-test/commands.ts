/** The commands of the `[test]` section. */
import type { ImageDim } from '../../ir/types.ts';
import type { Topology } from '../pipeline/state.ts';
import type { Comparison, Filter, Resource, Sampler, Wrap } from '../resources.ts';
import type { GlContext } from './context.ts';
import { frustum, ortho } from './matrices.ts';
import { parseNumber, Verdict } from './parse.ts';
import { checkerboard, DEPTH_MODES, depthRamp, miptree, rgbw, rgbw1d, rgbw3d } from './textures.ts';

/** @param numbers Those after what the pattern matched. @param words The pattern's groups. */
type Action = (gl: GlContext, numbers: number[], words: string[]) => void;

const TOPOLOGIES: ReadonlyMap<string, Topology> = new Map([
  ['POINTS', 'points'],
  ['LINES', 'lines'],
  ['LINE_STRIP', 'line-strip'],
  ['LINE_LOOP', 'line-loop'],
  ['TRIANGLES', 'triangles'],
  ['TRIANGLE_STRIP', 'triangle-strip'],
  ['TRIANGLE_FAN', 'triangle-fan'],
  ['QUADS', 'quads'],
]);

const COMPARISONS: ReadonlyMap<string, Comparison> = new Map([
  ['never', 'never'],
  ['less', 'less'],
  ['equal', 'equal'],
  ['lequal', 'less-equal'],
  ['greater', 'greater'],
  ['notequal', 'not-equal'],
  ['gequal', 'greater-equal'],
  ['always', 'always'],
]);

const WRAPS: ReadonlyMap<string, Wrap> = new Map([
  ['repeat', 'repeat'],
  ['mirrored_repeat', 'mirror-repeat'],
  ['clamp_to_edge', 'clamp-to-edge'],
  ['clamp_to_border', 'clamp-to-border'],
]);

function lookUp<Value>(table: ReadonlyMap<string, Value>, word: string): Value {
  if (!table.has(word)) throw new Verdict('skip', `'${word}' is not supported`);
  return table.get(word)!;
}

function withParameter(resource: Resource, name: string, value: string): Resource {
  const sampler = resource.sampler!;
  const changed = (change: Partial<Sampler>): Resource => ({ ...resource, sampler: { ...sampler, ...change } });
  const [filter, , mipFilter = 'none'] = value.split('_') as Filter[];
  const axis = ['wrap_s', 'wrap_t', 'wrap_r'].indexOf(name);
  if (axis >= 0) return changed({ wrap: sampler.wrap.with(axis, lookUp(WRAPS, value)) as [Wrap, Wrap, Wrap] });
  switch (name) {
    case 'compare_func':
      return changed({ compare: lookUp(COMPARISONS, value) });
    case 'depth_mode':
      return { ...resource, swizzle: lookUp(DEPTH_MODES, value) };
    case 'mag':
      return changed({ magFilter: filter });
    case 'min':
      return changed({ minFilter: filter, mipFilter });
    case 'lod_bias':
      return changed({ lodBias: Number(value) });
    default:
      throw new Verdict('skip', `the texture parameter '${name}' is not supported`);
  }
}

/** `rgb` ignores alpha, even where it is given. */
const channels = (color: number[], format: string): number[] => color.slice(0, format.length);

const relative = (position: number, size: number): number =>
  Math.min(Math.trunc(Math.fround(Math.fround(position) * size)), size - 1);

const inClipSpace = ({ width, height }: GlContext, [x, y, w, h]: number[]): number[] => [
  (2 * x) / width - 1,
  (2 * y) / height - 1,
  (2 * w) / width,
  (2 * h) / height,
];

/** The first that matches counts. */
const COMMANDS: [RegExp, Action][] = [
  [
    /^uniform (\S+) (\S+) (.*)/,
    (gl, _, [type, path, values]) =>
      gl.setUniform(
        path,
        values.split(' ').map((word) => parseNumber(word, type)),
      ),
  ],
  [/^draw rect ortho tex/, (gl, numbers) => gl.drawRectangle(inClipSpace(gl, numbers), numbers.slice(4))],
  [/^draw rect ortho(?! patch)/, (gl, numbers) => gl.drawRectangle(inClipSpace(gl, numbers))],
  [/^draw rect tex/, (gl, numbers) => gl.drawRectangle(numbers, numbers.slice(4))],
  [/^draw rect(?! [a-z])/, (gl, numbers) => gl.drawRectangle(numbers)],
  [
    /^draw arrays (?:instanced )?GL_(\w+)/,
    (gl, [first, count, instances], [mode]) => gl.drawArrays(lookUp(TOPOLOGIES, mode), { first, count, instances }),
  ],
  [/^probe rect (rgba?)/, (gl, numbers, [format]) => gl.probe(numbers, channels(numbers.slice(4), format))],
  [/^probe all (rgba?)/, (gl, color, [format]) => gl.probe([0, 0, gl.width, gl.height], channels(color, format))],
  [/^probe (rgba?)/, (gl, [x, y, ...color], [format]) => gl.probe([x, y, 1, 1], channels(color, format))],
  [/^probe depth/, (gl, [x, y, depth]) => gl.probe([x, y, 1, 1], [depth], gl.framebuffer.depth)],
  [
    /^relative probe (rgba?)/,
    (gl, [x, y, ...color], [format]) =>
      gl.probe([relative(x, gl.width), relative(y, gl.height), 1, 1], channels(color, format)),
  ],
  [
    /^relative probe rect (rgba?)/,
    (gl, [x, y, w, h, ...color], [format]) =>
      gl.probe([x * gl.width, y * gl.height, w * gl.width, h * gl.height], channels(color, format)),
  ],
  // A mismatch is allowed, and a hint may be ignored.
  [/^(probe warn|hint) /, () => {}],
  [/^tolerance/, (gl, tolerance) => Object.assign(gl, { tolerance })],
  [/^clear color/, (gl, clearColor) => Object.assign(gl, { clearColor })],
  [/^clear depth/, (gl, [clearDepth]) => Object.assign(gl, { clearDepth })],
  [/^clear$/, (gl) => gl.clear()],
  [/^color /, (gl, color) => Object.assign(gl, { color })],
  [/^ortho/, (gl, sides) => gl.setProjection(ortho(sides.length === 0 ? [0, gl.width, 0, gl.height] : sides))],
  [/^frustum/, (gl, sides) => gl.setProjection(frustum(sides))],
  [/^shade model (flat|smooth)/, (gl, _, [model]) => Object.assign(gl, { isFlat: model === 'flat' })],
  [/^clip plane (\d+)/, (gl, plane, [index]) => gl.setClipPlane(Number(index), plane)],
  [
    /^enable GL_(CLIP_PLANE\d|DEPTH_TEST|VERTEX_PROGRAM_TWO_SIDE|PROGRAM_POINT_SIZE)$/,
    (gl, _, [name]) => gl.enabled.add(name),
  ],
  [/^disable GL_(\w+)$/, (gl, _, [name]) => gl.enabled.delete(name)],
  [
    /^light (\d+) GL_(AMBIENT|DIFFUSE|SPECULAR|POSITION) float/,
    (gl, value, [index, name]) => gl.setBuiltin(`gl_LightSource[${index}].${name.toLowerCase()}`, value),
  ],
  [/^texture rgbw 1D (\d+)/, (gl, _, [unit]) => gl.setTexture(unit, rgbw1d(gl.heap))],
  [/^texture rgbw 3D (\d+)/, (gl, _, [unit]) => gl.setTexture(unit, rgbw3d(gl.heap))],
  [
    /^texture rgbw (\d+) (?=\([^A-Z]*$)/,
    (gl, [width, height], [unit]) => gl.setTexture(unit, rgbw(gl.heap, width, height)),
  ],
  [/^texture miptree (\d+)/, (gl, _, [unit]) => gl.setTexture(unit, miptree(gl.heap))],
  [
    /^texture checkerboard (\d+) 0 /,
    (gl, [width, height, ...colors], [unit]) =>
      gl.setTexture(unit, checkerboard(gl.heap, width, height, colors.slice(0, 4), colors.slice(4))),
  ],
  [
    /^texture shadow(1D|2D|Rect) (\d+)/,
    (gl, [width, height = 1], [dim, unit]) =>
      gl.setTexture(unit, depthRamp(gl.heap, dim.toLowerCase() as ImageDim, width, height)),
  ],
  [
    /^texparameter (\w+) (\w+) (\S+)/,
    (gl, _, [dim, name, value]) =>
      gl.changeTexture(dim.toLowerCase(), (resource) => withParameter(resource, name, value)),
  ],
  [/^link (error|success)/, (gl, _, [outcome]) => gl.expectLink(outcome === 'success')],
];

/** Throws a skip at once if the command is not supported, so that a test is not half run. */
export function parseCommand(text: string): (gl: GlContext) => void {
  for (const [pattern, action] of COMMANDS) {
    const match = pattern.exec(text);
    if (match === null) continue;
    const words = text
      .slice(match[0].length)
      .split(/[\s,();]+/)
      .filter(Boolean);
    const numbers = words.map((word) => Number(parseNumber(word)));
    return (gl) => action(gl, numbers, match.slice(1));
  }
  throw new Verdict('skip', `the command '${text}' is not supported`);
}
