/** Texture and image instructions. */

import { Access, type TextureSource } from '../../../ir/attributes.ts';
import { encodeInt } from '../../../ir/bits.ts';
import { type Deref, Flag, type Instr, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { broadcast, fullMask, maskOf } from '../../../ir/swizzle.ts';
import { arrayType, F32, I32, type ImageType, type Type, vectorOf } from '../../../ir/types.ts';
import { ImageOperands, Spv, StorageClass } from '../grammar.generated.ts';
import { Sampling, SPARSE_READS, TEXEL_ACCESS } from '../tables.ts';
import { Derivation, type Emitter } from './emitter.ts';
import { formatOf } from './features.ts';
import { Usage } from './globals.ts';
import { pointer, scopeId, writeAtomic } from './memory.ts';
import { buildVector, channelOf, channelsOf } from './vectors.ts';

function uniformAs(w: Emitter, id: number, ...derefs: Deref[]): number {
  if (derefs.some((deref) => deref.has(Flag.NonUniform))) w.markNonUniform(id);
  return id;
}

function handle(w: Emitter, deref: Deref): number {
  const known = w.recall(deref, Derivation.Handle);
  if (known !== 0) return known;
  const from = pointer(w, deref);
  return w.remember(deref, Derivation.Handle, 0, uniformAs(w, w.op(Spv.Load, w.type(deref.type), from), deref));
}

function image(w: Emitter, deref: Deref): number {
  const typeId = w.imageType(deref.type as ImageType);
  if (typeId === w.type(deref.type)) return handle(w, deref);
  const known = w.recall(deref, Derivation.Image);
  return (
    known || w.remember(deref, Derivation.Image, 0, uniformAs(w, w.op(Spv.Image, typeId, handle(w, deref)), deref))
  );
}

function sampledImage(w: Emitter, instr: Instr): number {
  const texture = instr.src(0);
  const sampler = instr.labelled('sampler');
  if (sampler === null) return handle(w, texture);
  // The pair must be made in the block that uses it.
  const known = w.recall(texture, w.label, sampler.id);
  if (known !== 0) return known;
  const typeId = w.intern(Spv.TypeSampledImage, [w.imageType(texture.type as ImageType)]);
  const id = w.op(Spv.SampledImage, typeId, image(w, texture), handle(w, sampler));
  return w.remember(texture, w.label, sampler.id, uniformAs(w, id, texture, sampler));
}

function labelled(w: Emitter, instr: Instr, label: TextureSource): number {
  const index = instr.indexOfLabel(label);
  return index < 0 ? 0 : w.source(instr, index);
}

function samplingCoordinate(w: Emitter, instr: Instr): number {
  const coord = instr.labelled('coord')!;
  const projector = instr.labelled('projector');
  if (projector !== null) {
    const channels = channelsOf(coord, coord.type.components);
    return buildVector(w, [...channels, channelOf(projector, 0)], projector.type.bits === 32 ? F32 : projector.type);
  }
  // Components beyond those that are needed do no harm, and leaving them saves a shuffle.
  const isPrefix = coord.op === Op.mov && coord.use(0).swizzle === coord.type.components && coord.type.components > 1;
  return w.as(isPrefix ? coord.src(0) : coord, 'float');
}

function gatherOffsets(w: Emitter, offsets: readonly number[]): number {
  const pair = vectorOf(I32, 2);
  const parts = [0, 2, 4, 6].map((i) =>
    w.module.constant(pair, [encodeInt(offsets[i], 32), encodeInt(offsets[i + 1], 32)]),
  );
  return w.initializer(parts, arrayType(pair, 4), Usage.Plain);
}

function addImageOperands(w: Emitter, instr: Instr, operands: number[]): void {
  const { offsets, access = 0, scope, extend, dim } = instr.attrs;
  const maskAt = operands.push(0) - 1;
  const add = (bit: ImageOperands, id: number, capability?: string): void => {
    if (id === 0) return;
    operands[maskAt] |= bit;
    operands.push(id);
    w.features.need(capability);
  };
  // Most have no source but the texture, the sampler and the coordinate.
  if (offsets !== undefined || instr.arity > (instr.indexOfLabel('sampler') < 0 ? 2 : 3)) {
    add(ImageOperands.Bias, labelled(w, instr, 'bias'));
    add(ImageOperands.Lod, dim === 'buffer' ? 0 : labelled(w, instr, 'lod'));
    add(ImageOperands.Grad, labelled(w, instr, 'ddx'));
    add(ImageOperands.Grad, labelled(w, instr, 'ddy'));
    if (instr.labelled('offset')?.floats) add(ImageOperands.ConstOffset, labelled(w, instr, 'offset'));
    else add(ImageOperands.Offset, labelled(w, instr, 'offset'), 'ImageGatherExtended');
    if (offsets !== undefined) add(ImageOperands.ConstOffsets, gatherOffsets(w, offsets), 'ImageGatherExtended');
    add(ImageOperands.Sample, labelled(w, instr, 'ms_index'));
    add(ImageOperands.MinLod, labelled(w, instr, 'min_lod'), 'MinLod');
  }
  if (access & (Access.MakeAvailable | Access.MakeVisible)) operands.push(scopeId(w, scope!));
  if (access !== 0) for (const [bit, flag] of TEXEL_ACCESS) if (access & flag) operands[maskAt] |= bit;
  if (extend !== undefined) operands[maskAt] |= extend === 'sign' ? ImageOperands.SignExtend : ImageOperands.ZeroExtend;
  if (operands[maskAt] === 0) operands.pop();
}

/** A sparse read yields a struct. Its users move to stand-ins for the two members. */
function splitSparse(w: Emitter, instr: Instr, opcode: Spv, operands: number[]): void {
  const last = instr.type.components - 1;
  const parts = [I32, vectorOf(instr.type, last)].map((type): Value => w.module.create(Op.param, type));
  const pair = w.opList(
    opcode,
    w.intern(
      Spv.TypeStruct,
      parts.map(({ type }) => w.type(type)),
    ),
    operands,
  );
  for (const [i, part] of parts.entries()) w.define(part, w.op(Spv.CompositeExtract, w.type(part.type), pair, i));
  w.features.need('SparseResidency');
  for (const use of instr.uses()) {
    const mask = maskOf(use.swizzle);
    if (mask <= fullMask(last)) use.set(parts[1]);
    else if (mask === 1 << last) use.set(parts[0], broadcast(0, use.width));
    else throw w.module.error('SPIR-V cannot keep a residency code in one vector with its texel', instr);
  }
}

function writeRead(w: Emitter, instr: Instr, opcode: Spv, operands: number[]): void {
  addImageOperands(w, instr, operands);
  if (!instr.attrs.sparse) w.result(instr, w.opList(opcode, w.type(instr.type), operands));
  else {
    const twin = SPARSE_READS.find(([dense]) => dense === opcode)?.[1];
    splitSparse(w, instr, twin ?? opcode - Spv.ImageSampleImplicitLod + Spv.ImageSparseSampleImplicitLod, operands);
  }
}

function writeSample(w: Emitter, instr: Instr): void {
  const { op } = instr;
  const operands = [sampledImage(w, instr), samplingCoordinate(w, instr)];
  const comparator = labelled(w, instr, 'comparator');
  if (comparator !== 0) operands.push(comparator);
  if (op === Op.tg4) {
    if (comparator === 0) operands.push(w.uint(instr.attrs.component ?? 0));
    writeRead(w, instr, comparator === 0 ? Spv.ImageGather : Spv.ImageDrefGather, operands);
    return;
  }
  const explicit = op === Op.txl || op === Op.txd ? Sampling.ExplicitLod : 0;
  const form = explicit | (comparator ? Sampling.Dref : 0) | (instr.labelled('projector') ? Sampling.Proj : 0);
  writeRead(w, instr, Spv.ImageSampleImplicitLod + form, operands);
}

function writeQuery(w: Emitter, instr: Instr): void {
  const { op } = instr;
  const texture = instr.src(0);
  const { dim, multisampled } = (texture.type as ImageType).image;
  const typeId = w.type(instr.type);
  w.features.need('ImageQuery');
  if (op === Op.lod) {
    w.result(instr, w.op(Spv.ImageQueryLod, typeId, sampledImage(w, instr), labelled(w, instr, 'coord')));
  } else if (op === Op.txs && !multisampled && dim !== 'buffer' && dim !== 'rect') {
    w.result(instr, w.op(Spv.ImageQuerySizeLod, typeId, image(w, texture), labelled(w, instr, 'lod') || w.uint(0)));
  } else {
    const isSize = op === Op.txs || op === Op.image_size;
    const opcode = isSize ? Spv.ImageQuerySize : op === Op.query_levels ? Spv.ImageQueryLevels : Spv.ImageQuerySamples;
    w.result(instr, w.op(opcode, typeId, image(w, texture)));
  }
}

function texelPointer(w: Emitter, instr: Instr, element: Type): number {
  const texture = instr.src(0);
  const coord = labelled(w, instr, 'coord');
  const sample = labelled(w, instr, 'ms_index') || w.uint(0);
  const known = w.recall(texture, Derivation.Texel - coord, sample);
  if (known !== 0) return known;
  const typeId = w.intern(Spv.TypePointer, [StorageClass.Image, w.type(element)]);
  const id = w.op(Spv.ImageTexelPointer, typeId, pointer(w, texture), coord, sample);
  return w.remember(texture, Derivation.Texel - coord, sample, uniformAs(w, id, texture));
}

function writeImageAtomic(w: Emitter, instr: Instr): void {
  const { element } = instr.src(0).type as ImageType;
  const texel = texelPointer(w, instr, element);
  writeAtomic(w, instr, texel, element, labelled(w, instr, 'data'), labelled(w, instr, 'compare'));
}

export function writeTexture(w: Emitter, instr: Instr): void {
  const { op } = instr;
  const texture = instr.src(0);
  const info = (texture.type as ImageType).image;
  if (op === Op.tex || op === Op.txb || op === Op.txl || op === Op.txd || op === Op.tg4) writeSample(w, instr);
  else if (op === Op.txf || op === Op.txf_ms || op === Op.image_load) {
    if (op === Op.image_load && formatOf(info) === 'Unknown' && info.dim !== 'subpass') {
      w.features.declare('StorageImageReadWithoutFormat');
    }
    writeRead(w, instr, op === Op.image_load ? Spv.ImageRead : Spv.ImageFetch, [
      image(w, texture),
      labelled(w, instr, 'coord'),
    ]);
  } else if (op === Op.image_store) {
    if (formatOf(info) === 'Unknown') w.features.declare('StorageImageWriteWithoutFormat');
    const operands = [image(w, texture), labelled(w, instr, 'coord'), labelled(w, instr, 'data')];
    addImageOperands(w, instr, operands);
    w.code.emitList(Spv.ImageWrite, operands);
  } else if (op === Op.image_atomic) writeImageAtomic(w, instr);
  else writeQuery(w, instr);
}
