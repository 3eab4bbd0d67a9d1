/** The functions on textures and images. Their overloads follow from their names and the type of their first argument. */
import type { Attributes, TextureSource } from '../../../../ir/attributes.ts';
import type { Datum } from '../../../../ir/bits.ts';
import type { TextureSources } from '../../../../ir/builder.ts';
import type { Deref, Value } from '../../../../ir/instr.ts';
import type { Opcode } from '../../../../ir/ops/define.ts';
import * as Op from '../../../../ir/ops.ts';
import {
  arrayType,
  coordinateCount,
  F32,
  I32,
  type ImageType,
  type Type,
  VOID,
  vectorOf,
} from '../../../../ir/types.ts';
import { GPU_SHADER_5 } from '../dialect.ts';
import { fold, foldInteger } from '../fold.ts';
import { slice } from '../operations.ts';
import type { Parser } from '../parse/parser.ts';
import { Fact, Is, Kind, type Node, Passing, Precision, rootOf, type Signature } from '../tree.ts';
import { typeName } from '../types.ts';
import { builtinSignature, type CallSite, type Check } from './define.ts';
import { ATOMICS, atomicAttributes, FLOAT_ATOMICS } from './memory.ts';

/** What an argument is: a source of the instruction, one of a gather's attributes, or where a sparse read goes. */
type Role = TextureSource | 'component' | 'offsets' | 'texel';

/** How those that are no sources are passed. */
const PASSING = new Map<Role, Passing>([
  ['component', Passing.In | Passing.Constant],
  ['offsets', Passing.In | Passing.Constant],
  ['texel', Passing.Out],
]);

type Argument = [Role, Type];

const TEXTURE_NAME =
  /^(texture|shadow|texelFetch|textureSize)((?:[123]D|Cube|Buffer)(?:Rect|Array)?)?(Proj)?(Lod|Grad|Gather)?(Offsets?)?(EXT|ARB)?$/;
const OTHER_NAME =
  /^(?:texture(?:Query(?:Lod|LOD|Levels)|Samples)|image(?:Load|Store|Size|Samples|Atomic\w{2,8})|subpassLoad)$/;
/** Another function's name, with `sparse` before it or `Clamp` after it. */
const VARIANT_NAME =
  /^(?:sparse(?:Texture|TexelFetch|ImageLoad)|texture(?=.*Clamp))(?:Lod|Grad|Gather)?(?:Offsets?)?(?:Clamp)?ARB$/;

export const isTextureFunction = (name: string): boolean =>
  TEXTURE_NAME.test(name) || OTHER_NAME.test(name) || VARIANT_NAME.test(name);

/** For suggestions. */
export const TEXTURE_FUNCTIONS = `texture textureProj textureLod textureOffset textureGrad textureGather textureSize
  textureLodOffset textureGradOffset textureGatherOffset textureQueryLod textureQueryLevels texelFetch texelFetchOffset
  texture2D texture2DProj texture2DLod textureCube imageLoad imageStore imageSize`;

const MODERN = '130 300es';
const IMAGES = '420 310es ARB_shader_image_load_store';
const WITH_DERIVATIVES = '@frag,comp 110 100es';
const GATHER_5 = '400 310es ARB_gpu_shader5';
const SHADOW_LOD = 'EXT_texture_shadow_lod';
const FLOAT_EXCHANGE = '450 320es ARB_ES3_1_compatibility OES_shader_image_atomic EXT_shader_atomic_float';
const SAMPLES = '450 ARB_shader_texture_image_samples';

const ints = (count: number): Type => vectorOf(I32, count);
const floats = (count: number): Type => vectorOf(F32, count);

/** Collects the overloads of one function for one type of texture. */
class Overloads {
  readonly signatures: Signature[] = [];
  readonly texel: Type;
  readonly coordinates: number;
  /** The coordinates without the layer. */
  readonly spatial: number;

  constructor(
    readonly name: string,
    readonly type: ImageType,
  ) {
    this.texel = vectorOf(type.element, 4);
    this.coordinates = coordinateCount(type.image);
    this.spatial = coordinateCount({ dim: type.image.dim });
  }

  get hasLevels(): boolean {
    const { dim, multisampled } = this.type.image;
    return dim !== 'rect' && dim !== 'buffer' && !multisampled;
  }

  get size(): Type {
    return ints(this.coordinates - (this.type.image.dim === 'cube' ? 1 : 0));
  }

  /** @param finish Builds the instruction from the arguments, where passing them on as they are will not do. */
  add(op: Opcode, result: Type, args: Argument[], needs: string[], finish = passOn): Signature {
    const { name } = this;
    const [isSparse, isClamped] = [name.startsWith('sparse'), name.includes('Clamp')];
    const added: Argument[] = [];
    if (isClamped) added.push(['min_lod', F32]);
    if (isSparse) added.push(['texel', result]);
    const isOptional = ([role]: Argument): boolean => role === 'bias' || role === 'component';
    const all: Argument[] = [
      ['texture', this.type],
      ...args.filter((arg) => !isOptional(arg)),
      ...added,
      ...args.filter(isOptional),
    ];
    const roles = all.map(([role]) => role);
    const parameters = all.map(([role, type]) => ({
      type,
      passing: PASSING.get(role) ?? Passing.In,
      is: allowedQualifiers(op),
    }));
    const emit = (site: CallSite): Value =>
      (isSparse ? sparsely(finish, site.args[roles.indexOf('texel')]) : finish)(
        site,
        op,
        result,
        sourcesOf(site, roles),
        attributesOf(site, roles),
      );
    const check: Check = (p, call) => checkArguments(p, call, op, roles);
    const variant = isClamped
      ? [`${op === Op.txd ? '' : '@frag '}ARB_sparse_texture_clamp`]
      : isSparse
        ? ['ARB_sparse_texture2']
        : [];
    const signature = builtinSignature(
      name,
      isSparse ? I32 : result,
      parameters,
      { compute: null, emit, check },
      ...needs,
      ...variant,
    );
    if (op.output.base === 'integer' || op === Op.image_atomic || op === Op.lod) signature.precision = Precision.High;
    if (!isClamped || op === Op.tex || op === Op.txb || op === Op.txd) this.signatures.push(signature);
    return signature;
  }
}

/** Stores the texel, and yields the code that tells whether it was resident. */
function sparsely(finish: typeof passOn, texel: Deref): typeof passOn {
  return (site, op, type, sources, attrs) => {
    const { b } = site;
    const both = finish(site, op, vectorOf(type, type.components + 1), sources, { ...attrs, sparse: true });
    b.store(texel, slice(b, both, 0, type.components));
    return b.emit(Op.mov, I32, b.channel(both, type.components));
  };
}

function allowedQualifiers(op: Opcode): Is {
  if (op === Op.image_atomic) return Is.Memory & ~(Is.ReadOnly | Is.WriteOnly);
  return Is.Memory & ~(op === Op.image_load ? Is.WriteOnly : op === Op.image_store ? Is.ReadOnly : 0);
}

function sourcesOf({ args, sampler }: CallSite, roles: Role[]): TextureSources {
  const sources: TextureSources = { texture: args[0], sampler };
  roles.forEach((role, i) => {
    if (!PASSING.has(role)) sources[role as TextureSource] = args[i];
  });
  return sources;
}

function attributesOf({ args }: CallSite, roles: Role[]): Attributes | undefined {
  const [component, offsets] = [roles.indexOf('component'), roles.indexOf('offsets')];
  if (component < 0 && offsets < 0) return undefined;
  return {
    ...(component > 0 && { component: args[component].intAt() }),
    ...(offsets > 0 && { offsets: args[offsets].constant.map((_, i) => args[offsets].intAt(i)) }),
  };
}

function passOn({ b }: CallSite, op: Opcode, type: Type, sources: TextureSources, attrs?: Attributes): Value {
  if (op !== Op.tg4 && op !== Op.lod) sources.sampler = null;
  return b.texture(op, type, sources, attrs);
}

function checkArguments(p: Parser, call: Node, op: Opcode, roles: Role[]): void {
  roles.forEach((role, i) => {
    const arg = call.list[i];
    if (role === 'component' && arg.isKnown && foldInteger(arg) >>> 0 > 3) {
      p.error(arg.span, 'a component is 0, 1, 2 or 3');
    }
    if (role !== 'offset' || (op === Op.tg4 && p.dialect.has(GPU_SHADER_5))) return;
    const limit = op === Op.tg4 ? 32 : 8;
    if (arg.facts & Fact.Varies) p.error(arg.span, 'a texel offset must be a constant expression');
    else if ((fold(arg) as Datum).constant.some((bits) => (Number(bits) + limit) >>> 0 >= 2 * limit)) {
      p.warn(arg.span, `only texel offsets from ${-limit} to ${limit - 1} work everywhere`);
    }
  });
  const image = rootOf(call.list[0]);
  if (op !== Op.image_atomic || image.kind !== Kind.Variable) return;
  const format = image.definition.layout?.get('format');
  if (format !== undefined && !/^r32/.test(String(format))) {
    p.error(image.span, 'atomics need the format r32i, r32ui or r32f');
  }
}

/** Takes the comparator and the projector out of the coordinate, which holds them in GLSL. */
function sampling(coordinates: number, isShadow: boolean, isProjective: boolean): typeof passOn {
  return ({ b, unit }, op, type, sources, attrs) => {
    const packed = sources.coord!;
    sources.coord = slice(b, packed, 0, coordinates);
    if (isProjective) sources.projector = b.channel(packed, packed.type.components - 1);
    if (isShadow) sources.comparator ??= b.channel(packed, Math.max(coordinates, 2));
    const hasDerivatives = unit.dialect.stage === 'fragment' || unit.layout.has('derivatives');
    const isBaseLevel = (op === Op.tex || op === Op.txb) && !hasDerivatives;
    if (isBaseLevel) [sources.lod, sources.bias] = [sources.bias ?? b.float(0), null];
    // The old shadow functions give four channels.
    const isLuminance = isShadow && type.components === 4 && !unit.options.keepsDepthMode;
    const result = b.texture(isBaseLevel ? Op.txl : op, isLuminance ? F32 : type, sources, attrs);
    return isLuminance ? b.vec([result, result, result, b.float(1)]) : result;
  };
}

/** Where a function exists that has the shape of its texture in its name, as `texture2DLod` has. */
function legacyNeeds({ type }: Overloads, shape: string, mode: string, offset: string, suffix: string): string[] {
  const isShadow = type.image.depth;
  if (suffix === 'EXT') return [isShadow ? 'EXT_shadow_samplers' : 'EXT_shader_texture_lod'];
  if (suffix === 'ARB') return ['ARB_shader_texture_lod'];
  const isShader4 = offset || mode === 'Grad' || type.element !== F32 || (isShadow && shape === 'Cube');
  if (isShader4) return ['EXT_gpu_shader4'];
  if (shape.endsWith('Array')) return ['EXT_texture_array EXT_gpu_shader4'];
  return [isShadow ? '110' : '110-420 100-300es'];
}

function addSampling(all: Overloads, [, family, shape, projective, mode = '', offset, suffix]: string[]): void {
  const { dim, arrayed, multisampled, depth, usage } = all.type.image;
  const { coordinates, spatial } = all;
  if (usage !== 'combined' || dim === 'buffer' || multisampled || offset === 'Offsets') return;
  if ((projective && (arrayed || dim === 'cube')) || (offset && dim === 'cube')) return;
  if ((mode === 'Lod' && dim === 'rect') || (mode === 'Grad' && depth && coordinates === 4)) return;
  if (shape ? (family === 'shadow') !== Boolean(depth) : family === 'shadow' || suffix) return;
  if (suffix && (depth && suffix === 'EXT' ? mode : !mode || (suffix === 'ARB' && mode !== 'Grad'))) return;

  const needs = shape ? legacyNeeds(all, shape, mode, offset, suffix) : [MODERN];
  if (mode === 'Lod' && depth && coordinates > 2) needs.push(SHADOW_LOD);
  const rest: Argument[] = [];
  if (depth && coordinates === 4) rest.push(['comparator', F32]);
  if (mode === 'Lod') rest.push(['lod', F32]);
  if (mode === 'Grad') rest.push(['ddx', floats(spatial)], ['ddy', floats(spatial)]);
  if (offset) rest.push(['offset', ints(spatial)]);

  const plainWidth = depth ? Math.min(Math.max(coordinates, 2) + 1, 4) : coordinates;
  const widths = !projective ? [plainWidth] : new Set([plainWidth + 1, 4]);
  const result = depth && (!shape || suffix === 'EXT') ? F32 : all.texel;
  const finish = sampling(coordinates, Boolean(depth), Boolean(projective));
  for (const width of widths) {
    const args: Argument[] = [['coord', floats(width)], ...rest];
    const op = mode === 'Lod' ? Op.txl : mode === 'Grad' ? Op.txd : Op.tex;
    const signature = all.add(op, result, args, needs, finish);
    if (mode === 'Lod' && shape && !suffix) signature.builtin!.check = checkLegacyLod;
    if (mode || dim === 'rect') continue;
    const biasNeeds = depth && arrayed && coordinates > 2 ? [SHADOW_LOD] : [];
    all.add(Op.txb, result, [...args, ['bias', F32]], [...needs, WITH_DERIVATIVES, ...biasNeeds], finish);
  }
}

const checkLegacyLod: Check = (p, { span, signature: { name } }) => {
  const { stage, es, version, extensions } = p.dialect;
  const isExtended = extensions.has('ARB_shader_texture_lod') || extensions.has('EXT_gpu_shader4');
  if (stage !== 'fragment' || version >= 130 || isExtended) return;
  const remedy = es
    ? `use ${name}EXT, of GL_EXT_shader_texture_lod`
    : 'it needs GLSL 1.30 or GL_ARB_shader_texture_lod';
  p.error(span, `'${name}' is not available in this fragment shader: ${remedy}`);
};

function addGather(all: Overloads, offset = ''): void {
  const { dim, multisampled, depth, usage } = all.type.image;
  if (usage !== 'combined' || multisampled || !(dim === '2d' || dim === 'rect' || (dim === 'cube' && !offset))) return;
  const args: Argument[] = [['coord', floats(all.coordinates)]];
  if (depth) args.push(['comparator', F32]);
  if (offset) args.push(offset === 'Offset' ? ['offset', ints(2)] : ['offsets', arrayType(ints(2), 4)]);
  const full = offset === 'Offsets' ? '400 320es ARB_gpu_shader5 EXT_gpu_shader5' : GATHER_5;
  const isBasic = !depth && dim !== 'rect' && offset !== 'Offsets';
  all.add(Op.tg4, all.texel, args, [isBasic ? `${full} ARB_texture_gather` : full]);
  if (!depth) all.add(Op.tg4, all.texel, [...args, ['component', I32]], [full]);
}

function addTextureOverloads(all: Overloads, parts: string[]): void {
  const [, family, shape, projective, mode, offset, suffix] = parts;
  const { dim, multisampled, depth, usage } = all.type.image;
  const ownShape = typeName(all.type)
    .replace(/^[iu]?sampler|Shadow$/g, '')
    .replace('ExternalOES', '2D');
  if (usage === 'storage' || (shape && shape !== ownShape)) return;
  if (family === 'texture' || family === 'shadow') {
    if (mode !== 'Gather') addSampling(all, parts);
    else if (family === 'texture' && !(shape || projective || suffix)) addGather(all, offset);
    return;
  }
  if (projective || mode || suffix || offset === 'Offsets') return;
  const needs = [shape ? 'EXT_gpu_shader4' : MODERN];
  const level: Argument[] = all.hasLevels ? [['lod', I32]] : [];
  if (family === 'textureSize') {
    if (!offset) all.add(Op.txs, all.size, level, needs);
  } else if (!depth && dim !== 'cube' && !(offset && (multisampled || dim === 'buffer'))) {
    const args: Argument[] = [['coord', ints(all.coordinates)], ...level];
    if (multisampled) args.push(['ms_index', I32]);
    if (offset) args.push(['offset', ints(all.spatial)]);
    all.add(multisampled ? Op.txf_ms : Op.txf, all.texel, args, needs);
  }
}

function addQueryOverloads(all: Overloads, name: string): void {
  const { type, hasLevels } = all;
  if (name === 'textureSamples') {
    if (type.image.multisampled) all.add(Op.texture_samples, I32, [], [SAMPLES]);
  } else if (name === 'textureQueryLevels') {
    if (hasLevels) all.add(Op.query_levels, I32, [], ['430 ARB_texture_query_levels']);
  } else if (hasLevels && type.image.usage === 'combined') {
    const versions = name.endsWith('Lod') ? '400 ARB_texture_query_lod' : 'ARB_texture_query_lod';
    all.add(Op.lod, floats(2), [['coord', floats(all.spatial)]], [versions, WITH_DERIVATIVES]);
  }
}

function addImageOverloads(all: Overloads, name: string): void {
  const { texel } = all;
  const { element, image } = all.type;
  const sample: Argument[] = image.multisampled ? [['ms_index', I32]] : [];
  if ((name === 'subpassLoad') !== (image.dim === 'subpass')) return;
  const place: Argument[] = [['coord', ints(Math.min(all.coordinates, 3))], ...sample];
  if (name === 'subpassLoad') {
    all.add(Op.image_load, texel, sample, ['@frag 140 310es'], (site, op, type, sources) =>
      passOn(site, op, type, { ...sources, coord: site.b.zero(ints(2)) }),
    );
  } else if (name === 'imageLoad') all.add(Op.image_load, texel, place, [IMAGES]);
  else if (name === 'imageStore') all.add(Op.image_store, VOID, [...place, ['data', texel]], [IMAGES]);
  else if (name === 'imageSize') all.add(Op.image_size, all.size, [], ['430 310es ARB_shader_image_size']);
  else if (name === 'imageSamples') {
    if (image.multisampled) all.add(Op.image_samples, I32, [], [SAMPLES]);
  } else {
    const [, operation] = Object.entries(ATOMICS).find(([suffix]) => name === `imageAtomic${suffix}`) ?? [];
    if (operation === undefined) return;
    const ofFloats = operation === 'xchg' ? FLOAT_EXCHANGE : FLOAT_ATOMICS.get(operation);
    const needs = element === F32 ? ofFloats : '420 320es ARB_shader_image_load_store OES_shader_image_atomic';
    if (needs === undefined) return;
    if (operation === 'cmpxchg') place.push(['compare', element]);
    all.add(Op.image_atomic, element, [...place, ['data', element]], [needs], (site, op, type, sources) =>
      passOn(site, op, type, sources, atomicAttributes(operation, element)),
    );
  }
}

/** @param name One that `isTextureFunction` knows. */
export function textureOverloads(name: string, type: ImageType): Signature[] {
  const all = new Overloads(name, type);
  const plainName = VARIANT_NAME.test(name)
    ? name.replace(/^sparse(.)|(?:Clamp)?ARB/g, (_, first = '') => first.toLowerCase())
    : name;
  const parts = TEXTURE_NAME.exec(plainName);
  const isForStorage = !plainName.startsWith('tex');
  if (parts !== null) addTextureOverloads(all, parts);
  else if (isForStorage === (type.image.usage === 'storage')) {
    (isForStorage ? addImageOverloads : addQueryOverloads)(all, plainName);
  }
  return all.signatures;
}
