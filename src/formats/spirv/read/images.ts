/** Sampling, fetching, queries and storage images. */
import type { Attributes, TextureSource } from '../../../ir/attributes.ts';
import type { TextureSources } from '../../../ir/builder.ts';
import { type Deref, Flag, Instr, type Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { coordinateCount, type ImageInfo, type Type, VOID, vectorOf } from '../../../ir/types.ts';
import { ImageOperands, Spv } from '../grammar.generated.ts';
import { Sampling, SPARSE_READS, TEXEL_ACCESS } from '../tables.ts';
import { Aggregate } from './aggregate.ts';
import { markNonUniform } from './composites.ts';
import { scopeAt } from './memory.ts';
import { type Reader, SampledImage, TexelPointer } from './reader.ts';

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

/** One instruction, as its operands are gathered. */
interface Draft {
  image: ImageInfo;
  sources: TextureSources;
  attrs: Mutable<Attributes>;
}

function handleAt(r: Reader, index: number, kind: 'image' | 'sampler'): Deref {
  const entity = r.entity(index);
  const handle = entity instanceof SampledImage && kind === 'image' ? entity.texture : entity;
  if (handle instanceof Instr && handle.op.kind === 'deref' && handle.type.kind === kind) return handle;
  throw r.misuse(index, kind === 'image' ? 'an image' : 'a sampler');
}

function draftAt(r: Reader, index: number): Draft {
  const entity = r.entity(index);
  const texture = handleAt(r, index, 'image');
  const sampler = entity instanceof SampledImage ? entity.sampler : null;
  return { image: (texture.type as Type & { kind: 'image' }).image, sources: { texture, sampler }, attrs: {} };
}

/** SPIR-V lets a coordinate have more components than are used. */
function coordinateAt(r: Reader, index: number, count: number): Value {
  const value = r.value(index);
  if (value.type.components < count || value.type.columns > 1) throw r.fault('its coordinate has too few components');
  return r.b.swizzle(value, count);
}

function texelCoordinateCount(image: ImageInfo): number {
  return image.dim === 'cube' ? 3 : coordinateCount(image);
}

function gatherOffsets(r: Reader, index: number): number[] {
  const array = r.entity(index);
  const parts =
    array instanceof Aggregate && array.type.kind === 'array' && array.type.length === 4 ? [0, 1, 2, 3] : [];
  const offsets = parts.map((i) => (array as Aggregate).part(r.b, i));
  if (
    parts.length === 0 ||
    !offsets.every((part) => part instanceof Instr && part.isConstant && part.type.components === 2)
  ) {
    throw r.misuse(index, 'an array of four constant offsets');
  }
  return (offsets as Value[]).flatMap((offset) => [offset.intAt(0), offset.intAt(1)]);
}

const VALUE_OPERANDS: readonly [ImageOperands, TextureSource][] = [
  [ImageOperands.Bias, 'bias'],
  [ImageOperands.Lod, 'lod'],
  [ImageOperands.Grad, 'ddx'],
  [ImageOperands.Grad, 'ddy'],
  [ImageOperands.ConstOffset, 'offset'],
  [ImageOperands.Offset, 'offset'],
];

function readImageOperands(r: Reader, index: number, { sources, attrs }: Draft): void {
  if (index >= r.count) return;
  const mask = r.word(index++);
  if (mask >= ImageOperands.Nontemporal << 1) throw r.fault('these image operands are not supported');
  for (const [bit, label] of VALUE_OPERANDS) if (mask & bit) sources[label] = r.value(index++);
  if (mask & ImageOperands.ConstOffsets) attrs.offsets = gatherOffsets(r, index++);
  if (mask & ImageOperands.Sample) sources.ms_index = r.value(index++);
  if (mask & ImageOperands.MinLod) sources.min_lod = r.value(index++);
  if (mask & (ImageOperands.MakeTexelAvailable | ImageOperands.MakeTexelVisible)) attrs.scope = scopeAt(r, index);
  if (mask & ImageOperands.SignExtend) attrs.extend = 'sign';
  if (mask & ImageOperands.ZeroExtend) attrs.extend = 'zero';
  for (const [bit, access] of TEXEL_ACCESS) if (mask & bit) attrs.access = (attrs.access ?? 0) | access;
}

/** Builds the instruction. A sparse one yields a struct of the residency code and the texel. */
function finish(r: Reader, op: Opcode, { sources, attrs }: Draft): void {
  const { b } = r;
  if (!attrs.sparse) {
    r.define(2, r.checked(b.texture(op, r.valueType(1), sources, attrs)));
    return;
  }
  const type = r.type(1);
  const texel = type.kind === 'struct' && type.members.length === 2 ? type.members[1].type : VOID;
  if (texel.bits !== 32 || texel.columns > 1) throw r.misuse(1, 'a struct of a residency code and a 32-bit texel');
  const result = r.checked(b.texture(op, vectorOf(texel, texel.components + 1), sources, attrs));
  r.define(2, new Aggregate(type, [b.channel(result, texel.components), b.swizzle(result, texel.components)]));
}

function readSample(r: Reader, form: Sampling, sparse: boolean): void {
  const draft = draftAt(r, 3);
  const { sources } = draft;
  const count = coordinateCount(draft.image);
  sources.coord = coordinateAt(r, 4, count);
  if (form & Sampling.Proj) sources.projector = r.b.channel(coordinateAt(r, 4, count + 1), count);
  if (form & Sampling.Dref) sources.comparator = r.value(5);
  if (sparse) draft.attrs.sparse = true;
  readImageOperands(r, form & Sampling.Dref ? 6 : 5, draft);
  finish(r, sources.ddx ? Op.txd : sources.lod ? Op.txl : sources.bias ? Op.txb : Op.tex, draft);
}

function readTexel(r: Reader, opcode: Spv, sparse: boolean): void {
  const draft = draftAt(r, 3);
  const { image, sources, attrs } = draft;
  const isGather = opcode === Spv.ImageGather || opcode === Spv.ImageDrefGather;
  sources.coord = coordinateAt(r, 4, isGather ? coordinateCount(image) : texelCoordinateCount(image));
  if (opcode === Spv.ImageGather) attrs.component = r.integer(5);
  if (opcode === Spv.ImageDrefGather) sources.comparator = r.value(5);
  if (sparse) attrs.sparse = true;
  readImageOperands(r, isGather ? 6 : 5, draft);
  const fetch = opcode === Spv.ImageRead ? Op.image_load : image.multisampled ? Op.txf_ms : Op.txf;
  finish(r, isGather ? Op.tg4 : fetch, draft);
}

function readQuery(r: Reader): void {
  const draft = draftAt(r, 3);
  const { image, sources } = draft;
  const isStorage = image.usage === 'storage';
  let op = isStorage ? Op.image_size : Op.txs;
  if (r.opcode === Spv.ImageQuerySizeLod) sources.lod = r.value(4);
  else if (r.opcode === Spv.ImageQueryLevels) op = Op.query_levels;
  else if (r.opcode === Spv.ImageQuerySamples) op = isStorage ? Op.image_samples : Op.texture_samples;
  else if (r.opcode === Spv.ImageQueryLod) {
    op = Op.lod;
    sources.coord = coordinateAt(r, 4, coordinateCount({ dim: image.dim }));
  }
  finish(r, op, draft);
}

function readImageWrite(r: Reader): void {
  const draft = draftAt(r, 1);
  draft.sources.coord = coordinateAt(r, 2, texelCoordinateCount(draft.image));
  draft.sources.data = r.value(3);
  readImageOperands(r, 4, draft);
  r.checked(r.b.texture(Op.image_store, VOID, draft.sources, draft.attrs));
}

/** OpSampledImage and OpImage only pair handles up and part them again. */
function readHandle(r: Reader): void {
  const texture = handleAt(r, 3, 'image');
  const sampler = r.opcode === Spv.SampledImage ? handleAt(r, 4, 'sampler') : null;
  if (r.b.flags & Flag.NonUniform) for (const handle of [texture, sampler ?? texture]) markNonUniform(handle);
  r.define(2, sampler === null ? texture : new SampledImage(texture, sampler));
}

/** Reads an image instruction, and says whether it was one. */
export function readImageInstruction(r: Reader): boolean {
  const { opcode } = r;
  const inRange = (low: Spv, high: Spv): boolean => opcode >= low && opcode <= high;
  const texel = SPARSE_READS.find((pair) => pair[0] === opcode || pair[1] === opcode);
  const isSparseSample = inRange(Spv.ImageSparseSampleImplicitLod, Spv.ImageSparseSampleDrefExplicitLod);
  if (opcode === Spv.ImageWrite) readImageWrite(r);
  else if (opcode === Spv.ImageTexelPointer) {
    const { image, sources } = draftAt(r, 3);
    if (r.begin().flags & Flag.NonUniform) markNonUniform(sources.texture);
    r.define(2, new TexelPointer(sources.texture, coordinateAt(r, 4, texelCoordinateCount(image)), r.value(5)));
  } else if (texel !== undefined || isSparseSample || inRange(Spv.SampledImage, Spv.ImageQuerySamples)) {
    r.begin();
    if (texel !== undefined) readTexel(r, texel[0], opcode === texel[1]);
    else if (isSparseSample) readSample(r, opcode - Spv.ImageSparseSampleImplicitLod, true);
    else if (opcode === Spv.SampledImage || opcode === Spv.Image) readHandle(r);
    else if (opcode <= Spv.ImageSampleProjDrefExplicitLod) readSample(r, opcode - Spv.ImageSampleImplicitLod, false);
    else if (opcode >= Spv.ImageQuerySizeLod) readQuery(r);
    else return false;
  } else return false;
  return true;
}
