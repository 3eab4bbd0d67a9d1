/** What each property of NIR text takes, so that the passes and writers can rely on it. */
import { ATOMIC_OPS, SCOPES, TEXTURE_SOURCES } from '../../ir/attributes.ts';
import { IMAGE_DIMS } from '../../ir/types.ts';

interface Kind {
  /** For the error. */
  readonly description: string;
  accepts(value: unknown): boolean;
}

/** A property that is not listed means nothing to the compiler, and is only printed again. */
export type PropertyKinds = ReadonlyMap<string, Kind>;

function upTo(most: number, least = 0): Kind {
  return {
    description: `a number from ${least} to ${most}`,
    accepts: (value) => Number.isInteger(value) && (value as number) >= least && (value as number) <= most,
  };
}

function matching(pattern: RegExp, description: string): Kind {
  return { description, accepts: (value) => typeof value === 'string' && pattern.test(value) };
}

function oneOf(words: readonly string[]): Kind {
  return { description: `one of ${words.join(', ')}`, accepts: (value) => words.includes(value as string) };
}

function listOf(item: Kind, least = 0, most = Infinity): Kind {
  return {
    description: `a list${least === most ? ` of ${least}` : ''}, each ${item.description}`,
    accepts: (value) =>
      Array.isArray(value) && value.length >= least && value.length <= most && value.every(item.accepts),
  };
}

const FLAG: Kind = { description: 'no value', accepts: (value) => value === true };
const WORD = upTo(0xffff_ffff);
const TEXT = matching(/^/, 'a word or a string');
const NAME = matching(/^\w+$/, 'a name');
const SCALAR: Kind = { description: 'a number', accepts: (value) => ['number', 'string'].includes(typeof value) };

const XFB_RUN: Kind = {
  description: 'a component, a length, a buffer and an offset in brackets',
  accepts: (run) => ['component', 'length', 'buffer', 'offset'].every((name) => Object.hasOwn(Object(run), name)),
};

const each = (kind: Kind, names: string): [string, Kind][] => names.split(/\s+/).map((name) => [name, kind]);

/** Of variables, members, types and instructions. */
export const ATTRIBUTE_KINDS: PropertyKinds = new Map([
  ...each(
    WORD,
    `location index set binding inputAttachment xfbBuffer xfbStride xfbOffset stream driverLocation size base slots
     access align semantics failSemantics clusterSize specId length buffer offset stride matrixStride`,
  ),
  ...each(FLAG, 'block rowMajor arrayed multisampled depth sparse patch wrapped'),
  ...each(TEXT, 'standsFor format mask form'),
  ...each(oneOf(SCOPES), 'scope executionScope'),
  ['component', upTo(3)],
  ['builtin', NAME],
  ['precision', oneOf(['lowp', 'mediump', 'highp'])],
  ['parameter', oneOf(['in', 'out', 'inout', 'result'])],
  ['reduction', oneOf('iadd fadd imul fmul imin umin fmin imax umax fmax iand ior ixor'.split(' '))],
  ['dim', oneOf(IMAGE_DIMS)],
  ['extend', oneOf(['sign', 'zero'])],
  ['usage', oneOf(['texture', 'combined', 'storage'])],
  ['initialValue', listOf(SCALAR)],
  ['assigned', listOf(oneOf(['location', 'set', 'binding']))],
  ['spirvDecorations', listOf(listOf(WORD, 1))],
  ['xfb', listOf(XFB_RUN)],
  ['packed', listOf(oneOf([...TEXTURE_SOURCES, 'none']), 1, 4)],
  ['offsets', listOf(upTo(2 ** 31 - 1, -(2 ** 31)), 8, 8)],
]);

/** On a variable or a member `atomic` is a flag. */
export const INSTRUCTION_KINDS: PropertyKinds = new Map([...ATTRIBUTE_KINDS, ['atomic', oneOf(ATOMIC_OPS)]]);

export const ORIGIN_KINDS: PropertyKinds = new Map([
  ['language', oneOf(['glsl', 'wgsl', 'spirv', 'tgsi'])],
  ['version', TEXT],
  ['memoryModel', oneOf(['Simple', 'GLSL450', 'Vulkan'])],
  ['viewCount', WORD],
  ...each(listOf(NAME), 'capabilities extensions'),
  ['perVertex', listOf(matching(/^(in|out) gl_\w+(\[\d*\])?$/, 'as "out gl_ClipDistance[2]"'))],
]);

/** The versions that a module can have come from, where a writer takes its own from that. */
export const VERSIONS: ReadonlyMap<string | undefined, RegExp> = new Map([
  ['spirv', /^1\.[0-6]$/],
  ['glsl', /^(100|3[0-2]0 es|(1[1-5]0|330|4[0-6]0)( core| compatibility)?)$/],
]);
