/** Texture and image instructions as calls. */
import type { TextureSource } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import { Flag, type Instr, type Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { coordinateCount, F32, I32, type ImageType, type Type, VOID, vectorOf } from '../../../ir/types.ts';
import { builderBefore } from '../../../passes/scatter.ts';
import { swizzleLetters } from '../../source/rebuild/expressions.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import { GPU_SHADER_5 } from '../read/dialect.ts';
import type { GlslDialect } from './dialect.ts';
import { atomicCall } from './intrinsics.ts';
import type { Target } from './target.ts';
import { imageTypeName } from './types.ts';

const SAMPLES = '450 ARB_shader_texture_image_samples';
const IMAGES = '420 310es ARB_shader_image_load_store';

const PACKED = ['coord', 'comparator', 'projector'] as const;

const isSampling = ({ op }: Instr): boolean => op === Op.tex || op === Op.txb || op === Op.txl || op === Op.txd;
const imageOf = (instr: Instr): ImageType => instr.src(0).type as ImageType;

/**
 * Moves the comparator and the projector into the coordinate, where GLSL has them, and leaves undefs in their places.
 * @returns What puts the instruction right again, once it is written.
 */
export function packCoordinate(instr: Instr): (() => void) | null {
  const [coord, comparator, projector] = PACKED.map((role) => instr.labelled(role));
  if (!isSampling(instr) || (comparator === null && projector === null)) return null;
  const b = builderBefore(instr);
  const count = coordinateCount(imageOf(instr).image);
  const parts: Value[] = [coord!];
  if (comparator !== null && count < 4) {
    parts.push(...(count === 1 ? [b.float(0)] : []), comparator);
    instr.setLabelled('comparator', b.undef(F32));
  }
  if (projector !== null) {
    parts.push(projector);
    instr.setLabelled('projector', b.undef(F32));
  }
  instr.setLabelled('coord', b.vec(parts));
  return () => {
    for (const [i, source] of [coord, comparator, projector].entries()) instr.setLabelled(PACKED[i], source);
  };
}

/** Some shadow samplers take no level. Gradients of zero give the first. */
export function lowerShadowLevel(b: Builder, instr: Instr, target: Target): boolean {
  const { image } = imageOf(instr);
  const level = instr.labelled('lod');
  const isLacking = instr.indexOfLabel('comparator') >= 0 && coordinateCount(image) === 3;
  if (!isLacking || !level?.isConstant || level.floatAt() !== 0 || target.has('EXT_texture_shadow_lod')) return false;
  const flat = b.zero(vectorOf(F32, coordinateCount({ dim: image.dim })));
  instr.op = Op.txd;
  instr.setLabelled('lod', null);
  instr.setLabelled('ddx', flat);
  instr.setLabelled('ddy', flat);
  return true;
}

class TextureCall {
  private readonly args: Expr[] = [];
  private readonly type: ImageType;
  private readonly target: Target;

  constructor(
    private readonly glsl: GlslDialect,
    private readonly instr: Instr,
  ) {
    this.type = imageOf(instr);
    this.target = glsl.target;
  }

  build(): Expr {
    const { instr, target, type } = this;
    const { op, attrs } = instr;
    if (attrs.sparse) throw target.refusal('sparse residency', instr);
    this.args.push(this.texture());
    if (isSampling(instr)) return this.sample();
    const hasLevels = type.image.dim !== 'rect' && type.image.dim !== 'buffer' && !type.image.multisampled;
    const size = vectorOf(I32, coordinateCount(type.image) - (type.image.dim === 'cube' ? 1 : 0));
    switch (op) {
      case Op.txf:
      case Op.txf_ms:
        this.add('coord', 'int');
        if (!this.add('ms_index', 'int') && hasLevels) this.addLevel();
        return this.finish(this.add('offset') ? 'texelFetchOffset' : 'texelFetch', '130 300es');
      case Op.tg4:
        return this.gather();
      case Op.txs:
        if (hasLevels) this.addLevel();
        return this.finish('textureSize', '130 300es', size);
      case Op.lod:
        this.add('coord');
        return this.finish(
          target.since(400) ? 'textureQueryLod' : 'textureQueryLOD',
          '400 ARB_texture_query_lod',
          instr.type,
        );
      case Op.query_levels:
        return this.finish('textureQueryLevels', '430 ARB_texture_query_levels', I32);
      case Op.texture_samples:
        return this.finish('textureSamples', SAMPLES, I32);
      case Op.image_size:
        return this.finish('imageSize', '430 310es ARB_shader_image_size', size);
      case Op.image_samples:
        return this.finish('imageSamples', SAMPLES, I32);
      default:
        return this.image();
    }
  }

  /** The first argument. Vulkan joins a texture and a sampler on the spot. */
  private texture(): Expr {
    const { glsl, instr, type } = this;
    const texture = glsl.value(instr.src(0));
    const sampler = instr.labelled('sampler');
    if (sampler === null) {
      if (type.image.usage === 'texture') {
        this.target.require('EXT_samplerless_texture_functions', 'a texture with no sampler', instr);
      }
      return texture;
    }
    if (type.image.usage !== 'texture') {
      throw this.target.refusal('a combined sampler that is read through another sampler', instr);
    }
    const name = imageTypeName(type, 'combined', instr.indexOfLabel('comparator') >= 0);
    const joined = glsl.call(name, [texture, glsl.value(sampler)], type);
    return (instr.src(0).flags | sampler.flags) & Flag.NonUniform ? glsl.nonUniform(joined) : joined;
  }

  /** Adds the source that has a role, if there is one. */
  private add(role: TextureSource, base?: Type['base']): boolean {
    const index = this.instr.indexOfLabel(role);
    if (index >= 0) this.args.push(this.glsl.source(this.instr, index, base));
    return index >= 0;
  }

  private addLevel(): void {
    if (!this.add('lod', 'int')) this.args.push(this.glsl.literal('0', I32));
  }

  private finish(name: string, needs: string | null, type: Type = vectorOf(this.type.element, 4)): Expr {
    const { glsl, instr } = this;
    if (needs !== null) this.target.require(needs, `'${name}'`, instr);
    const call = glsl.call(name, this.args, type);
    const { components, bits } = instr.type;
    if (type === VOID) return call;
    const narrowed =
      components < type.components ? glsl.postfix(call, swizzleLetters(components), vectorOf(type, components)) : call;
    return bits === type.bits ? narrowed : glsl.construct(instr.type, [narrowed]);
  }

  private sample(): Expr {
    const { instr, target } = this;
    const { op } = instr;
    const { image } = this.type;
    const isShadow = instr.indexOfLabel('comparator') >= 0;
    const count = coordinateCount(image);
    this.add('coord');
    if (count === 4) this.add('comparator');
    if (image.dim !== 'rect') this.add('lod');
    this.add('ddx');
    this.add('ddy');
    const offset = this.add('offset') ? 'Offset' : '';
    const clamp = this.add('min_lod') ? 'ClampARB' : '';
    this.add('bias');
    const projective = instr.indexOfLabel('projector') >= 0 ? 'Proj' : '';
    const mode = op === Op.txd ? 'Grad' : op === Op.txl && image.dim !== 'rect' ? 'Lod' : '';
    if (isShadow && count > 2 && (mode === 'Lod' || (op === Op.txb && image.arrayed))) {
      target.require('EXT_texture_shadow_lod', 'a level or a bias for this shadow sampler', instr);
    }
    // Only the old functions give a comparison in four channels.
    const isOld = target.isLegacy || (isShadow && instr.type.components > 1 && !target.vulkan);
    if (isOld) return this.sampleLegacy(projective, mode, offset + clamp, isShadow);
    const name = `texture${projective}${mode}${offset}${clamp}`;
    return this.finish(name, clamp ? 'ARB_sparse_texture_clamp' : null, isShadow ? F32 : undefined);
  }

  /** `texture2DProjLod` and its kin. */
  private sampleLegacy(projective: string, mode: string, offset: string, isShadow: boolean): Expr {
    const { target, type, args } = this;
    const shape = imageTypeName(type)
      .replace(/^[iu]?sampler|Shadow$/g, '')
      .replace('ExternalOES', '2D');
    const stem = (isShadow ? 'shadow' : 'texture') + shape + projective;
    if (offset !== '') return this.finish(stem + mode + offset, 'EXT_gpu_shader4');
    if (isShadow && target.es) {
      if (mode !== '') throw target.refusal('a level for a shadow sampler', this.instr);
      return this.finish(`${stem}EXT`, 'EXT_shadow_samplers', F32);
    }
    // Without derivatives, the plain function reads the first level.
    if (mode === 'Lod' && target.stage !== 'fragment' && /^0\.0?$/.test(args.at(-1)!.text)) {
      args.pop();
      return this.finish(stem, null);
    }
    if (mode === '' || (mode === 'Lod' && (target.stage !== 'fragment' || !target.isLegacy))) {
      return this.finish(stem + mode, null);
    }
    if (target.es) return this.finish(`${stem}${mode}EXT`, '@frag EXT_shader_texture_lod');
    const suffix = mode === 'Grad' && !target.has('EXT_gpu_shader4') ? 'ARB' : '';
    return this.finish(stem + mode + suffix, 'ARB_shader_texture_lod EXT_gpu_shader4');
  }

  private gather(): Expr {
    const { glsl, instr, args, target } = this;
    const { component = 0, offsets } = instr.attrs;
    this.add('coord');
    const isShadow = this.add('comparator');
    let name = this.add('offset') ? 'textureGatherOffset' : 'textureGather';
    if (offsets !== undefined) {
      const pairs = [0, 2, 4, 6].map((i) => new Expr(`ivec2(${offsets[i]}, ${offsets[i + 1]})`, VOID));
      args.push(glsl.call('ivec2[4]', pairs, VOID));
      name = 'textureGatherOffsets';
    }
    if (offsets !== undefined || instr.labelled('offset')?.isConstant === false) {
      target.require(GPU_SHADER_5, 'a gather with several offsets, or with one that varies', instr);
    }
    if (!isShadow && component !== 0) args.push(glsl.literal(String(component), I32));
    return this.finish(name, '400 310es ARB_gpu_shader5 ARB_texture_gather');
  }

  private image(): Expr {
    const { glsl, instr, args } = this;
    if (this.type.image.dim === 'subpass') {
      this.add('ms_index', 'int');
      return this.finish('subpassLoad', null);
    }
    if (instr.indexOfLabel('lod') >= 0) throw this.target.refusal('a level of a storage image', instr);
    this.add('coord', 'int');
    this.add('ms_index', 'int');
    if (instr.op === Op.image_load) return this.finish('imageLoad', IMAGES);
    const index = instr.indexOfLabel('data');
    const data = index < 0 ? null : glsl.source(instr, index);
    if (instr.op === Op.image_atomic) {
      this.target.require('420 320es ARB_shader_image_load_store OES_shader_image_atomic', 'atomics on images', instr);
      this.add('compare');
      return atomicCall(glsl, instr, 'imageAtomic', args, data, this.type.element);
    }
    args.push(glsl.padded(data!));
    return this.finish('imageStore', IMAGES, VOID);
  }
}

export function textureCall(glsl: GlslDialect, instr: Instr): Expr {
  return new TextureCall(glsl, instr).build();
}
