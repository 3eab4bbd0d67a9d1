/** Textures for random programs. Coordinates keep away from the edges of texels, where rounding would choose. */
import {
  arrayType,
  Builder,
  coordinateCount,
  F32,
  type Func,
  I32,
  type ImageInfo,
  type ImageType,
  imageType,
  type Module,
  Op,
  type Opcode,
  samplerType,
  type TextureSources,
  type Type,
  type Value,
  vectorOf,
} from '../../src/ir/index.ts';
import type { Expressions } from './expressions.ts';
import type { Program } from './program.ts';

const KINDS: Omit<ImageInfo, 'usage'>[] = [
  { dim: '2d' },
  { dim: '2d' },
  { dim: '2d', arrayed: true },
  { dim: '2d', depth: true },
  { dim: '2d', arrayed: true, depth: true },
  { dim: '1d' },
  { dim: '3d' },
  { dim: 'cube' },
];

const VEC4 = vectorOf(F32, 4);

/** A function that is given what it samples. */
function addLookUp(module: Module, image: ImageType, samplerKind: Type | null): Func {
  const fn = module.addFunction('look', VEC4);
  const coord = fn.addParam('coord', vectorOf(F32, coordinateCount(image.image)));
  const texture = fn.addDerefParam('source', image, 'uniform', 'in').deref;
  const sampler = samplerKind && fn.addDerefParam('how', samplerKind, 'uniform', 'in').deref;
  const b = new Builder(fn);
  b.return(b.texture(Op.txl, VEC4, { texture, sampler, coord, lod: b.float(0) }));
  return fn;
}

export function addTextures({ choices, module, palette, specials, addQuadSpecial }: Program): void {
  const kind = choices.pick(KINDS);
  const { dim, arrayed, depth } = kind;
  const usage = choices.pick(['combined', 'texture'] as const);
  const image = imageType(F32, { ...kind, usage });
  const isArray = palette.features.textureArrays && choices.oneIn(4);
  const map = module.addVariable('map', isArray ? arrayType(image, 2) : image, 'uniform', { set: 0, binding: 8 });
  const anyTexture = (b: Builder): Value => (isArray ? b.element(map, choices.below(2)) : map.deref);
  const sampler =
    usage === 'texture'
      ? module.addVariable('filtering', samplerType(depth), 'uniform', { set: 0, binding: 4 }).deref
      : null;
  const axes = coordinateCount({ dim });

  const fractions = (b: Builder, expressions: Expressions, count: number): Value =>
    b.fadd(
      b.fmul(expressions.value(vectorOf(F32, count), 0), 0.125),
      b.float(...[0.031, 0.047, 0.083].slice(0, count)),
    );
  const offset = (b: Builder): Value | null =>
    dim === 'cube' || choices.oneIn(2)
      ? null
      : b.literal(vectorOf(I32, axes), ...[0, 1, 2].map(() => choices.between(-2, 2)));
  const digest = (b: Builder, expressions: Expressions, texel: Value): Value => {
    const part = texel.type === VEC4 ? b.swizzle(texel, choices.pick(['x', 'w', 'zy', 'xyzw'])) : texel;
    return expressions.digest(b.fmul(part, 7), part.type);
  };
  const sample = (
    b: Builder,
    expressions: Expressions,
    op: Opcode,
    more: Partial<TextureSources>,
    shift?: Value,
  ): Value => {
    const position = fractions(b, expressions, axes);
    const moved = shift === undefined ? position : b.fadd(position, shift);
    const coord = arrayed ? b.vec([moved, expressions.value(F32, 0)]) : moved;
    const comparator = depth ? fractions(b, expressions, 1) : null;
    const type: Type = depth && op !== Op.tg4 ? F32 : VEC4;
    const attributes = op === Op.tg4 && !depth ? { component: choices.below(4) } : {};
    const sources = { texture: anyTexture(b), sampler, coord, comparator, offset: offset(b), ...more };
    return digest(b, expressions, b.texture(op, type, sources, attributes));
  };
  const level = (b: Builder, expressions: Expressions): Value => b.fmul(fractions(b, expressions, 1), 3);

  specials.push((b, expressions) =>
    sample(b, expressions, Op.txl, { lod: depth ? b.float(0) : level(b, expressions) }),
  );
  specials.push((b, expressions) => {
    const type = vectorOf(I32, (dim === 'cube' ? 2 : axes) + Number(arrayed ?? false));
    return expressions.digest(b.texture(Op.txs, type, { texture: anyTexture(b), lod: expressions.below(2, 0) }), type);
  });
  if (dim === '2d' || dim === 'cube') specials.push((b, expressions) => sample(b, expressions, Op.tg4, {}));
  if (!depth && dim !== 'cube') {
    specials.push((b, expressions) => {
      const [ddx, ddy] = [0, 1].map(() => fractions(b, expressions, axes));
      return sample(b, expressions, Op.txd, { ddx, ddy });
    });
    specials.push((b, expressions) => {
      const coord = b.vec(Array.from({ length: coordinateCount(kind) }, () => expressions.below(2, 0)));
      return digest(
        b,
        expressions,
        b.texture(Op.txf, VEC4, { texture: anyTexture(b), coord, lod: expressions.below(2, 0) }),
      );
    });
  }
  if (!depth && choices.oneIn(2)) {
    const look = addLookUp(module, image, sampler?.type ?? null);
    specials.push((b, expressions) => {
      const coord = b.vec([fractions(b, expressions, axes), ...(arrayed ? [b.float(1)] : [])]);
      return digest(b, expressions, b.call(look, [coord, anyTexture(b), ...(sampler === null ? [] : [sampler])]));
    });
  }
  if (dim === 'cube') return;
  addQuadSpecial?.((b, expressions, pixel) => {
    const shift = b.fmul(b.swizzle(pixel, 'xyx'.slice(0, axes)), choices.pick([0.125, 0.25]));
    const projector = !arrayed && choices.oneIn(3) ? b.float(2) : null;
    const bias = depth || choices.oneIn(2) ? null : level(b, expressions);
    return sample(b, expressions, bias === null ? Op.tex : Op.txb, { bias, projector }, shift);
  });
}
