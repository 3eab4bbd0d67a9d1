/** Texture instructions as calls. `legalizeTextures` has left only those that WGSL has a function for. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { type BaseType, I32, type ImageType, U32, vectorOf } from '../../../ir/types.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';
import type { Wgsl } from './dialect.ts';

/** The order of the arguments, which is the same in every function. */
const ROLES: TextureSource[] = [
  'texture',
  'sampler',
  'coord',
  'layer',
  'comparator',
  'bias',
  'lod',
  'ms_index',
  'ddx',
  'ddy',
  'offset',
  'data',
];

function functionName({ op }: Instr, compares: boolean, isExternal: boolean): string {
  if (op === Op.tg4) return compares ? 'textureGatherCompare' : 'textureGather';
  // An external texture has one level, and both OpenGL and WGSL's reader clamp its coordinates to the edge.
  if (op !== Op.txf && isExternal) return 'textureSampleBaseClampToEdge';
  if (op === Op.tex) return compares ? 'textureSampleCompare' : 'textureSample';
  if (op === Op.txl) return compares ? 'textureSampleCompareLevel' : 'textureSampleLevel';
  if (op === Op.txb) return 'textureSampleBias';
  if (op === Op.txd) return 'textureSampleGrad';
  return op === Op.image_store ? 'textureStore' : 'textureLoad';
}

function sizeQuery(wgsl: Wgsl, instr: Instr): Expr {
  const { type } = instr;
  const { arrayed, dim } = (instr.src(0).type as ImageType).image;
  const texture = wgsl.source(instr, 0);
  const level = instr.indexOfLabel('lod');
  const isFirstLevel =
    level < 0 || dim === 'external' || (instr.src(level).isConstant && instr.src(level).uintAt() === 0);
  const args = isFirstLevel ? [texture] : [texture, wgsl.source(instr, level)];
  if (!arrayed) return wgsl.builtin('textureDimensions', args, type);
  const layers = wgsl.builtin('textureNumLayers', [texture], U32);
  return wgsl.construct(type, [wgsl.builtin('textureDimensions', args, vectorOf(U32, 2)), layers]);
}

export function textureCall(wgsl: Wgsl, instr: Instr): Expr {
  const { op, type } = instr;
  if (op === Op.txs || op === Op.image_size) return sizeQuery(wgsl, instr);
  if (op === Op.query_levels || op === Op.texture_samples) {
    return wgsl.builtin(
      op === Op.query_levels ? 'textureNumLevels' : 'textureNumSamples',
      [wgsl.source(instr, 0)],
      type,
    );
  }
  const { dim, depth, usage } = (instr.src(0).type as ImageType).image;
  const compares = instr.indexOfLabel('comparator') >= 0;
  const args = op === Op.tg4 && !depth ? [wgsl.scalar(instr.attrs.component ?? 0, I32, false)] : [];
  for (const role of ROLES) {
    const index = instr.indexOfLabel(role);
    if (index < 0 || (dim === 'external' && (role === 'lod' || role === 'bias'))) continue;
    let base: BaseType | undefined;
    if (role === 'lod') {
      if (compares || usage === 'storage' || op === Op.tg4) continue;
      if (depth) base = instr.src(index).type.base === 'uint' ? 'uint' : 'int';
    }
    const arg = wgsl.source(instr, index, base);
    args.push(role === 'data' ? wgsl.padded(arg) : arg);
  }
  return wgsl.builtin(functionName(instr, compares, dim === 'external'), args, type);
}
