/**
 * Makes a combined sampler of each texture and sampler that are used together, for OpenGL. The first of a texture's
 * keeps its name and binding. Whether a combined sampler compares follows from its uses.
 *
 *     var albedo: texture_2d<f32>;                 uniform sampler2D albedo;
 *     var linear: sampler;                    →    uniform sampler2D albedo_nearest;
 *     var nearest: sampler;
 *
 * Functions that take textures or samplers must be inlined first.
 */
import { operationsOn, usesSampler } from '../../analysis/resource-use.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { arrayType, type ImageType, imageType, type Type, withoutArrays } from '../../ir/types.ts';
import { builderBefore, removeIdleSteps } from '../scatter.ts';
import { removeVariable } from '../webgpu/bindings.ts';
import { accessesOf, stepsOf } from './derefs.ts';

export interface CombineOptions {
  /** Leaves separate textures and samplers as they are, and only settles which combined samplers compare. */
  keepSeparate?: boolean;
}

const compares = (instr: Instr): boolean => instr.indexOfLabel('comparator') >= 0;

function combinedType(type: Type, depth: boolean): Type {
  if (type.kind === 'array') return arrayType(combinedType(type.element, depth), type.length, 0, type.specLength);
  const { element, image } = type as ImageType;
  return imageType(element, { ...image, usage: 'combined', depth });
}

/** Tells apart the ways in which a texture is read. Empty for a query, which any of them can answer. */
function samplerKey(module: Module, instr: Instr): string {
  const sampler = instr.labelled('sampler');
  const reads = usesSampler(instr) ? instr.op !== Op.lod : instr.op === Op.txf || instr.op === Op.txf_ms;
  if (sampler === null) return !reads ? '' : compares(instr) ? 'shadow' : 'texels';
  const indices = stepsOf(sampler).map((step) => {
    if (!step.src(1).isConstant) {
      throw module.error('OpenGL cannot choose a sampler apart from its texture at run time', instr);
    }
    return `_${step.src(1).uintAt()}`;
  });
  return (
    (sampler.variable!.name || `sampler${sampler.variable!.qualifiers.binding}`) +
    indices.join('') +
    (compares(instr) ? ' shadow' : '')
  );
}

function combine(module: Module, texture: Variable): void {
  const groups = new Map<string, Instr[]>();
  for (const access of accessesOf(texture)) {
    const key = samplerKey(module, access);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(access);
  }
  // Fetches and queries share a sampler with whatever can serve them.
  for (const key of ['texels', '']) {
    const host = [...groups.keys()].find(
      (other) => other !== key && other !== '' && (key === '' || !other.endsWith('shadow')),
    );
    if (host === undefined || !groups.has(key)) continue;
    groups.get(host)!.push(...groups.get(key)!);
    groups.delete(key);
  }
  const { type, name, qualifiers } = texture;
  texture.deref.type = combinedType(type, groups.size === 0 && (withoutArrays(type) as ImageType).image.depth === true);
  [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .forEach(([key, accesses], index) => {
      const own = combinedType(type, key.endsWith('shadow'));
      if (index === 0) texture.deref.type = own;
      const variable =
        index === 0
          ? texture
          : module.addVariable(`${name}_${key.replace(' ', '_')}`, own, texture.mode, {
              precision: qualifiers.precision,
              standsFor: name,
            });
      for (const access of accesses) {
        const b = builderBefore(access);
        access.setLabelled(
          'texture',
          stepsOf(access.src(0)).reduce((parent, step) => b.follow(parent, step), variable.deref),
        );
        access.setLabelled('sampler', null);
      }
    });
  removeIdleSteps(texture.deref);
}

/** Whether the texture is not yet declared as GLSL needs it. */
export function needsCombining({ type, deref }: Variable, keepSeparate: boolean): boolean {
  const inner = withoutArrays(type);
  if (inner.kind !== 'image' || inner.image.usage === 'storage') return false;
  if (inner.image.usage === 'texture') return !keepSeparate;
  return operationsOn(deref).some(
    (use) => use.op.output.base === 'any' && compares(use) !== Boolean(inner.image.depth),
  );
}

export function combineSamplers(module: Module, { keepSeparate = false }: CombineOptions = {}): boolean {
  const textures = module.variables.filter((variable) => needsCombining(variable, keepSeparate));
  for (const texture of textures) combine(module, texture);
  const samplers = keepSeparate ? [] : module.variables.filter(({ type }) => withoutArrays(type).kind === 'sampler');
  for (const sampler of samplers) {
    removeIdleSteps(sampler.deref);
    removeVariable(module, sampler);
  }
  return textures.length + samplers.length > 0;
}
