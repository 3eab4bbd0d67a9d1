/** The texture functions. Each says which parameters it has for a kind of texture, and checking and emitting follow. */
import type { Attributes } from '../../../../ir/attributes.ts';
import type { Builder, TextureSources } from '../../../../ir/builder.ts';
import type { Value } from '../../../../ir/instr.ts';
import type { Opcode } from '../../../../ir/ops/define.ts';
import * as Op from '../../../../ir/ops.ts';
import * as Ir from '../../../../ir/types.ts';
import { applyConversion } from '../arithmetic.ts';
import type { Checker } from '../check/checker.ts';
import { COMPARISON_SAMPLER, SAMPLER } from '../check/type-names.ts';
import { type Expression, Phase } from '../syntax/tree.ts';
import { converts, F32, I32, shaped, U32, VOID, type WgslType } from '../types.ts';
import { type Builtin, builtin, checkRange, refuseArguments } from './builtin.ts';

/** An `int` is i32 or u32. A final `offset` or `size_level` may be left out. */
type Role =
  | 'component'
  | 'texture'
  | 'sampler'
  | 'comparison_sampler'
  | 'coords'
  | 'int_coords'
  | 'array_index'
  | 'depth_ref'
  | 'bias'
  | 'level'
  | 'int_level'
  | 'size_level'
  | 'sample_index'
  | 'ddx'
  | 'ddy'
  | 'offset'
  | 'value';

type Arguments = { [role in Role]?: Value };

interface TextureFunction {
  /** Null if it does not take this texture. */
  roles(image: Ir.ImageInfo, texture: WgslType): Role[] | null;
  result(texture: WgslType): WgslType;
  emit(b: Builder, args: Arguments, call: Expression, texture: WgslType): Value;
}

const axesOf = ({ dim }: Ir.ImageInfo): number => Ir.coordinateCount({ dim });
const sizeAxesOf = (image: Ir.ImageInfo): number => (image.dim === 'cube' ? 2 : axesOf(image));
const hasLevels = (image: Ir.ImageInfo): boolean =>
  image.usage === 'texture' && !image.multisampled && image.dim !== 'external';
const texel = ({ image, element }: WgslType): WgslType => (image!.depth ? F32 : shaped(element, 4));
const fourChannels = ({ element }: WgslType): WgslType => shaped(element, 4);

/** The type of a parameter. For an `int` it is the signed one. */
function parameterType(role: Role, texture: WgslType): WgslType {
  const axes = axesOf(texture.image!);
  switch (role) {
    case 'texture':
      return texture;
    case 'sampler':
      return SAMPLER;
    case 'comparison_sampler':
      return COMPARISON_SAMPLER;
    case 'coords':
    case 'ddx':
    case 'ddy':
      return shaped(F32, axes);
    case 'int_coords':
    case 'offset':
      return shaped(I32, axes);
    case 'depth_ref':
    case 'bias':
    case 'level':
      return F32;
    case 'value':
      return fourChannels(texture);
    default:
      return I32;
  }
}

function checkArgument(c: Checker, arg: Expression, role: Role, texture: WgslType): boolean {
  const type = parameterType(role, texture);
  const takesUnsigned = type.scalar === I32 && role !== 'offset' && role !== 'value';
  if (converts(arg.type, type)) c.coerce(arg, type);
  else if (!takesUnsigned || arg.type !== shaped(U32, type.width)) return false;
  if (role === 'offset' || role === 'component') {
    c.requirePhase(arg, Phase.Constant, `the ${role}`);
    checkRange(c, arg, `the ${role}`, role === 'offset' ? -8 : 0, role === 'offset' ? 7 : 3);
  }
  return true;
}

function textureArgument({ args }: Expression): WgslType | undefined {
  return args.find(({ type }) => type.kind === 'texture')?.type;
}

function define({ roles: rolesFor, result, emit }: TextureFunction, traits?: Partial<Builtin>): Builtin {
  const resolve = (c: Checker, call: Expression): WgslType => {
    const { args } = call;
    const texture = textureArgument(call) ?? refuseArguments(c, call, '; it needs a texture');
    const roles =
      rolesFor(texture.image!, texture) ?? c.fail(call, `'${call.word.text}' does not work on ${texture.name}`);
    const optional = roles.at(-1) === 'offset' || roles.at(-1) === 'size_level' ? 1 : 0;
    const fits = args.length <= roles.length && args.length >= roles.length - optional;
    if (fits && args.every((arg, i) => checkArgument(c, arg, roles[i], texture))) return result(texture);
    const wanted = roles.map((role) => parameterType(role, texture).name);
    if (optional) wanted.push(`optionally ${wanted.pop()}`);
    return refuseArguments(c, call, `; it takes (${wanted.join(', ')})`);
  };
  return builtin(resolve, {
    emit(b, values, call) {
      const texture = textureArgument(call)!;
      const args: Arguments = {};
      rolesFor(texture.image!, texture)!.forEach((role, i) => {
        const becomesFloat = args.coords !== undefined && (role === 'array_index' || role === 'int_level');
        args[role] = becomesFloat ? toFloat(b, values[i], call.args[i]) : values[i];
      });
      return emit(b, args, call, texture);
    },
    ...traits,
  });
}

function toFloat(b: Builder, value: Value, { constant, type }: Expression): Value {
  return constant === null ? applyConversion(b, value, type, F32) : b.float(constant[0] as number);
}

function sourcesOf(b: Builder, args: Arguments): TextureSources {
  const coords = (args.coords ?? args.int_coords)!;
  return {
    texture: args.texture!,
    sampler: args.sampler ?? args.comparison_sampler,
    coord: args.array_index === undefined ? coords : b.vec([coords, args.array_index]),
    comparator: args.depth_ref,
    bias: args.bias,
    lod: args.level ?? args.int_level,
    ms_index: args.sample_index,
    ddx: args.ddx,
    ddy: args.ddy,
    offset: args.offset,
    data: args.value,
  };
}

/** The IR gives four channels where WGSL gives a depth. */
function read(b: Builder, op: Opcode, sources: TextureSources, { type }: Expression, attrs?: Attributes): Value {
  const isDepth = type.width === 1 && !sources.comparator;
  const value = b.texture(op, shaped(type, isDepth ? 4 : type.width).numeric!, sources, attrs);
  return isDepth ? b.channel(value, 0) : value;
}

function samplingRoles(image: Ir.ImageInfo, sampler: Role, extras: Role[]): Role[] {
  const roles: Role[] = ['texture', sampler, 'coords'];
  if (image.arrayed) roles.push('array_index');
  roles.push(...extras);
  if (image.dim === '2d' || image.dim === '3d') roles.push('offset');
  return roles;
}

function texelRoles(image: Ir.ImageInfo, ...extras: Role[]): Role[] {
  return image.arrayed ? ['texture', 'int_coords', 'array_index', ...extras] : ['texture', 'int_coords', ...extras];
}

/** @param extrasFor The parameters after the coordinates, or null if it does not take the texture. */
function sampling(op: Opcode, extrasFor: (image: Ir.ImageInfo) => Role[] | null): Builtin {
  const needsDerivatives = op === Op.tex || op === Op.txb;
  return define(
    {
      roles(image, { element }) {
        const extras = hasLevels(image) && element === F32 ? extrasFor(image) : null;
        return extras && samplingRoles(image, extras[0] === 'depth_ref' ? 'comparison_sampler' : 'sampler', extras);
      },
      result: texel,
      emit(b, args, call) {
        const sources = sourcesOf(b, args);
        if (op === Op.txl) sources.lod ??= b.float(0);
        return read(b, op, sources, call);
      },
    },
    needsDerivatives ? { stages: ['fragment'], collective: 'derivative', uniformity: 'never' } : {},
  );
}

function gather(rolesFor: (image: Ir.ImageInfo) => Role[] | null): Builtin {
  return define({
    roles: (image) => (hasLevels(image) && sizeAxesOf(image) === 2 ? rolesFor(image) : null),
    result: fourChannels,
    emit: (b, args, call) =>
      read(b, Op.tg4, sourcesOf(b, args), call, args.depth_ref ? {} : { component: args.component?.intAt() ?? 0 }),
  });
}

/** The size of a level, then the number of layers. */
function emitSize(b: Builder, texture: Value, image: Ir.ImageInfo, level?: Value): Value {
  const type = Ir.vectorOf(Ir.U32, sizeAxesOf(image) + (image.arrayed ? 1 : 0));
  if (image.usage === 'storage') return b.texture(Op.image_size, type, { texture });
  return b.texture(Op.txs, type, { texture, lod: image.multisampled ? null : (level ?? b.int(0)) });
}

function count(op: Opcode, takes: (image: Ir.ImageInfo) => boolean | undefined): Builtin {
  return define({
    roles: (image) => (takes(image) ? ['texture'] : null),
    result: () => U32,
    emit: (b, { texture }) => b.texture(op, Ir.U32, { texture: texture! }),
  });
}

const isColour = (image: Ir.ImageInfo): boolean => !image.depth && image.dim !== '1d';

export const TEXTURE_LOAD = define({
  roles(image, { access }) {
    if (image.dim === 'cube' || access === 'write') return null;
    return image.multisampled
      ? texelRoles(image, 'sample_index')
      : hasLevels(image)
        ? texelRoles(image, 'int_level')
        : texelRoles(image);
  },
  result: texel,
  emit(b, args, call, { image }) {
    const op = image!.usage === 'storage' ? Op.image_load : image!.multisampled ? Op.txf_ms : Op.txf;
    const sources = sourcesOf(b, args);
    if (op === Op.txf) sources.lod ??= b.int(0);
    return read(b, op, sources, call);
  },
});

export const TEXTURE_BUILTINS: Record<string, Builtin> = {
  textureSample: sampling(Op.tex, () => []),
  textureSampleBias: sampling(Op.txb, (image) => (isColour(image) ? ['bias'] : null)),
  textureSampleGrad: sampling(Op.txd, (image) => (isColour(image) ? ['ddx', 'ddy'] : null)),
  textureSampleLevel: sampling(Op.txl, ({ depth }) => [depth ? 'int_level' : 'level']),
  textureSampleCompare: sampling(Op.tex, ({ depth }) => (depth ? ['depth_ref'] : null)),
  textureSampleCompareLevel: sampling(Op.txl, ({ depth }) => (depth ? ['depth_ref'] : null)),
  textureSampleBaseClampToEdge: define({
    roles: (_, { name }) =>
      name === 'texture_2d<f32>' || name === 'texture_external' ? ['texture', 'sampler', 'coords'] : null,
    result: texel,
    emit(b, args, call, { image }) {
      const halfTexel = b.fdiv(0.5, b.convert(Op.u2f, emitSize(b, args.texture!, image!)));
      const coords = b.fclamp(args.coords!, halfTexel, b.fsub(1, halfTexel));
      return read(b, Op.txl, sourcesOf(b, { ...args, coords, level: b.float(0) }), call);
    },
  }),
  textureGather: gather((image) => [
    ...(image.depth ? [] : ['component' as const]),
    ...samplingRoles(image, 'sampler', []),
  ]),
  textureGatherCompare: gather((image) =>
    image.depth ? samplingRoles(image, 'comparison_sampler', ['depth_ref']) : null,
  ),
  textureLoad: TEXTURE_LOAD,
  textureStore: define(
    {
      roles: (image, { access }) => (access === 'read' ? null : texelRoles(image, 'value')),
      result: () => VOID,
      emit: (b, args) => b.texture(Op.image_store, Ir.VOID, sourcesOf(b, args)),
    },
    { mustUse: false },
  ),
  textureDimensions: define({
    roles: (image) => (hasLevels(image) ? ['texture', 'size_level'] : ['texture']),
    result: ({ image }) => shaped(U32, sizeAxesOf(image!)),
    emit: (b, args, { type }, { image }) => b.swizzle(emitSize(b, args.texture!, image!, args.size_level), type.width),
  }),
  textureNumLayers: define({
    roles: ({ arrayed }) => (arrayed ? ['texture'] : null),
    result: () => U32,
    emit: (b, args, _, { image }) => b.channel(emitSize(b, args.texture!, image!), 2),
  }),
  textureNumLevels: count(Op.query_levels, hasLevels),
  textureNumSamples: count(Op.texture_samples, ({ multisampled }) => multisampled),
};
