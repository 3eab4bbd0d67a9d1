/**
 * Brings each texture instruction into the form of a WGSL function, or refuses it. Arrays of them must be split first.
 *
 * Rectangle textures become 2D ones, and so do 1D ones if the module does more with them than WGSL can.
 * The layer becomes an integer of its own, a depth texture yields one component, and sizes are unsigned. Sampling an
 * integer texture is spelt out.
 */
import { operationsOn, usesSampler } from '../../analysis/resource-use.ts';
import type { TextureSource } from '../../ir/attributes.ts';
import type { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import { EntryPoint, type Module, type Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { componentOf } from '../../ir/swizzle.ts';
import { coordinateCount, type ImageType, scalarOf, withBase } from '../../ir/types.ts';
import { defaultLod, implicitLod, offset, oneDimensional, rect, tg4Offsets, txp } from '../lower/tex/language-steps.ts';
import { lowerByPlan } from '../lower/tex/lowering.ts';
import { has } from '../lower/tex/queries.ts';
import { makeTwoDimensional } from '../lower/tex/rectangles.ts';
import { builderBefore } from '../scatter.ts';
import { handlesOf } from './depth-textures.ts';
import { extentOf, type SamplerStates, sampleIntegers, samplesIntegers } from './integer-sampling.ts';

const LEVEL_SOURCES: TextureSource[] = ['bias', 'lod', 'ddx', 'ddy'];

const isZero = (value: Value | null): boolean =>
  value === null || (value.isConstant && value.constant.every((bits) => !bits));

/** What WGSL lacks for an instruction, if anything. */
function lacking(instr: Instr, { image }: ImageType): string | null {
  const { op } = instr;
  if (op === Op.lod) return 'query for the level of detail';
  if (op === Op.image_atomic) return 'atomic operations on images';
  if (instr.attrs.sparse) return 'sparse textures';
  if (has(instr, 'min_lod')) return 'clamp of the level of detail';
  if (has(instr, 'comparator') && !LEVEL_SOURCES.every((role) => isZero(instr.labelled(role)))) {
    return 'depth comparison at a chosen level other than 0';
  }
  if (image.depth && !has(instr, 'comparator') && (op === Op.txb || op === Op.txd)) {
    return 'bias or gradients for a depth texture';
  }
  if (samplesIntegers(instr) && image.dim !== '2d') return `sampling of a ${image.dim} integer texture`;
  return null;
}

/** The integer nearest to a component of a float vector. WGSL's reader made such floats from integers. */
function nearestInteger(b: Builder, vector: Value, component: number): Value {
  const part = vector.op === Op.vec ? vector.use(component) : null;
  const [maker, channel] = part === null ? [vector, component] : [part.def, componentOf(part.swizzle, 0)];
  if (maker.op === Op.i2f || maker.op === Op.u2f) return b.channel(b.read(maker.use(0)), channel);
  return b.convert(Op.f2i, b.fround_even(b.channel(vector, component)));
}

function splitLayer(b: Builder, instr: Instr, { image }: ImageType): boolean {
  const coord = instr.labelled('coord');
  const axes = coordinateCount({ dim: image.dim });
  if (coord === null || !image.arrayed || coord.type.components === axes) return false;
  instr.setLabelled('layer', usesSampler(instr) ? nearestInteger(b, coord, axes) : b.channel(coord, axes));
  instr.setLabelled('coord', b.swizzle(coord, axes));
  return true;
}

/** WGSL takes only small constant offsets. A gather reads level 0, so any other can go into its coordinate. */
function absorbOffset(b: Builder, instr: Instr): boolean {
  const offset = instr.labelled('offset');
  const fits = (_: unknown, i: number): boolean => offset!.intAt(i) >= -8 && offset!.intAt(i) <= 7;
  if (offset === null || (offset.isConstant && offset.constant.every(fits))) return false;
  if (instr.op !== Op.tg4) throw b.module.error('WGSL has no texel offsets but constant ones from -8 to 7', instr);
  const shift = b.fdiv(b.convert(Op.i2f, offset), b.swizzle(extentOf(b, instr.src(0)), 'xy'));
  instr.setLabelled('coord', b.fadd(instr.labelled('coord')!, shift));
  instr.setLabelled('offset', null);
  return true;
}

/** Leaves a comparison that passed `lacking` with no more than an implicit level or level 0. */
function simplifyComparison(b: Builder, instr: Instr): boolean {
  if (instr.op !== Op.txb && instr.op !== Op.txd) return false;
  instr.op = instr.op === Op.txb ? Op.tex : Op.txl;
  for (const role of ['bias', 'ddx', 'ddy'] as const) instr.setLabelled(role, null);
  if (instr.op === Op.txl) instr.setLabelled('lod', b.float(0));
  return true;
}

function narrowToDepth(b: Builder, instr: Instr): boolean {
  const isRead = instr.op === Op.tex || instr.op === Op.txl || instr.op === Op.txf || instr.op === Op.txf_ms;
  if (!isRead || instr.type.components === 1) return false;
  if (instr.op === Op.txl) instr.setLabelled('lod', nearestInteger(b, instr.labelled('lod')!, 0));
  const uses = instr.uses();
  instr.type = scalarOf(instr.type);
  const texel = b.moveTo(instr.block!, instr.next).vec([instr, b.float(0, 0, 1)]);
  for (const use of uses) use.set(texel);
  return true;
}

function legalize(b: Builder, instr: Instr, states: SamplerStates): boolean {
  const type = instr.src(0).type as ImageType;
  const lack = lacking(instr, type);
  if (lack !== null) throw b.module.error(`WGSL has no ${lack}`, instr);
  if (instr.op.output.base === 'integer') {
    const wasUnsigned = instr.type.base === 'uint';
    instr.type = withBase(instr.type, 'uint');
    return !wasUnsigned;
  }
  const changed = [splitLayer(b, instr, type), absorbOffset(b, instr)].includes(true);
  if (samplesIntegers(instr)) {
    instr.replaceWith(sampleIntegers(b, instr, states));
    return true;
  }
  if (!type.image.depth) return changed;
  return (instr.labelled('comparator') === null ? narrowToDepth(b, instr) : simplifyComparison(b, instr)) || changed;
}

/** Few formats can be both read and written in WebGPU, so an image of another gets the access that it needs. */
function narrowAccess(variable: Variable): boolean {
  const { type, qualifiers } = variable;
  if (variable.mode !== 'image' || qualifiers.parameter || qualifiers.readonly || qualifiers.writeonly) return false;
  if (type.kind !== 'image' || type.image.format?.startsWith('R32')) return false;
  const ops = operationsOn(variable.deref).map(({ op }) => op);
  if (ops.includes(Op.image_load) && ops.includes(Op.image_store)) return false;
  variable.qualifiers = { ...qualifiers, [ops.includes(Op.image_load) ? 'readonly' : 'writeonly']: true };
  return true;
}

function needsTwoDimensions({ type, deref }: Variable): boolean {
  if (type.kind !== 'image' || type.image.dim !== '1d' || type.image.usage === 'storage') return false;
  const isBeyond = (instr: Instr): boolean =>
    usesSampler(instr) && (instr.op === Op.txb || instr.op === Op.txd || instr.labelled('offset') !== null);
  return type.image.arrayed || type.image.depth || type.element.base !== 'float' || operationsOn(deref).some(isBeyond);
}

const steps = { txp, offset, rect, oneDimensional, implicitLod, defaultLod, tg4Offsets };

export function legalizeTextures(module: Module): boolean {
  const handles = handlesOf(module);
  if (handles.length === 0) return false;
  const widens = handles.some(needsTwoDimensions);
  const options = { offset: ['txf', 'rect'], rect: true, oneDimensional: widens, tg4Offsets: true } as const;
  const fragment = module.entryPoints.find(({ stage }) => stage === 'fragment');
  // The functions of a library may be called from a fragment shader.
  const entry = fragment ?? module.entryPoints[0] ?? new EntryPoint('', 'fragment', module.specializations);
  const plan = { steps, options, entry };
  const states: SamplerStates = new Map();
  let progress = false;
  // Following the handles finds every texture instruction without a walk over all the others.
  const rewrite = ({ deref }: Variable, change: (b: Builder, instr: Instr) => boolean): void => {
    for (const { label, user } of deref.uses()) {
      if (label === 'texture' && change(builderBefore(user), user)) progress = true;
    }
  };
  const lower = (b: Builder, instr: Instr): boolean => lowerByPlan(b, instr, plan);
  // All of them first, since retyping a handle reaches into the functions that it is passed to.
  for (const handle of handles) rewrite(handle, lower);
  for (const handle of handles) {
    if (handle.type.kind !== 'image') continue;
    const { dim, usage } = handle.type.image;
    if (dim === 'rect' || (dim === '1d' && usage !== 'storage' && widens)) {
      makeTwoDimensional(handle.deref);
      progress = true;
      // A rectangle had no levels to choose among.
      rewrite(handle, lower);
    }
    // What was valid WGSL keeps the access that its bind group layouts were written for.
    if (module.origin.language !== 'wgsl' && narrowAccess(handle)) progress = true;
    rewrite(handle, (b, instr) => legalize(b, instr, states));
  }
  return progress;
}
