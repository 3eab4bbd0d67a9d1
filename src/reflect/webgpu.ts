/** Bind group layouts, ready for WebGPU's `createBindGroupLayout`. */
import { operationsOn, usesSampler } from '../analysis/resource-use.ts';
import type { Stage } from '../ir/attributes.ts';
import { UsageError } from '../ir/diagnostics.ts';
import type { Instr } from '../ir/instr.ts';
import type { Variable } from '../ir/module.ts';
import { WEBGPU_FORMATS } from '../ir/texel-formats.ts';
import type { ImageType } from '../ir/types.ts';
import type {
  BindGroupLayout,
  BindGroupLayoutEntry,
  Reflection,
  ResourceInfo,
  TextureType,
  ViewDimension,
} from './reflection.ts';

/** `GPUShaderStage`. */
const VISIBILITY: Partial<Record<Stage, number>> = { vertex: 1, fragment: 2, compute: 4 };
const STORAGE_ACCESS = { read: 'read-only', write: 'write-only', 'read-write': 'read-write' } as const;
/** Far above WebGPU's limit of 4 to 8 groups. It keeps a stray number from making a huge list. */
const MOST_GROUPS = 64;

type Slot = Omit<BindGroupLayoutEntry, 'binding' | 'visibility'>;

function viewDimensionOf({ dimension, arrayed }: TextureType): ViewDimension | null {
  if (dimension === '2d' || dimension === 'cube') return arrayed ? `${dimension}-array` : dimension;
  return (dimension === '1d' || dimension === '3d') && !arrayed ? dimension : null;
}

/** WebGPU lets no filtering sampler near a depth or integer texture. */
function readsUnfilterable(instr: Instr): boolean {
  const { element, image } = instr.src(0).type as ImageType;
  return image.depth === true || element.base !== 'float';
}

function textureSlot(variable: Variable, type: TextureType, access: ResourceInfo['access']): Slot | null {
  if (type.dimension === 'external') return { externalTexture: {} };
  const viewDimension = viewDimensionOf(type);
  if (viewDimension === null) return null;
  if (type.kind === 'storage-texture') {
    const format = WEBGPU_FORMATS.get(type.format ?? '');
    return format === undefined ? null : { storageTexture: { access: STORAGE_ACCESS[access!], format, viewDimension } };
  }
  const float = operationsOn(variable.deref).some(usesSampler) ? 'float' : 'unfilterable-float';
  const sampleType = type.depth ? 'depth' : type.scalar[0] === 'i' ? 'sint' : type.scalar[0] === 'u' ? 'uint' : float;
  return { texture: { sampleType, viewDimension, multisampled: type.multisampled } };
}

function slotOf(variable: Variable, { kind, type, size, access }: ResourceInfo): Slot | null {
  if (variable.type.kind === 'array') return null;
  if (kind === 'uniform-buffer') return { buffer: { type: 'uniform', minBindingSize: size! } };
  if (kind === 'storage-buffer') {
    return { buffer: { type: access === 'read' ? 'read-only-storage' : 'storage', minBindingSize: size! } };
  }
  if (type.kind === 'texture' || type.kind === 'storage-texture') return textureSlot(variable, type, access);
  if (type.kind !== 'sampler') return null;
  if (type.comparison) return { sampler: { type: 'comparison' } };
  return { sampler: { type: operationsOn(variable.deref).some(readsUnfilterable) ? 'non-filtering' : 'filtering' } };
}

/** The one entry that serves the users of both, if there is one. */
function mergeEntries(a: BindGroupLayoutEntry, b: BindGroupLayoutEntry): BindGroupLayoutEntry | null {
  const [first, second] = structuredClone([a, b]);
  first.visibility = second.visibility = a.visibility | b.visibility;
  for (const [own, other] of [
    [first, b],
    [second, a],
  ]) {
    if (own.buffer && other.buffer) {
      own.buffer.minBindingSize = Math.max(own.buffer.minBindingSize, other.buffer.minBindingSize);
    }
    if (own.texture?.sampleType === 'unfilterable-float' && other.texture?.sampleType === 'float') {
      own.texture.sampleType = 'float';
    }
    if (own.sampler?.type === 'filtering' && other.sampler?.type === 'non-filtering') {
      own.sampler.type = 'non-filtering';
    }
  }
  return JSON.stringify(first) === JSON.stringify(second) ? first : null;
}

/** False if the binding already holds another kind of resource. */
function addEntry(layouts: BindGroupLayout[], group: number, entry: BindGroupLayoutEntry): boolean {
  while (layouts.length <= group) layouts.push({ entries: [] });
  const { entries } = layouts[group];
  const later = entries.findIndex(({ binding }) => binding >= entry.binding);
  const isShared = later >= 0 && entries[later].binding === entry.binding;
  const merged = isShared ? mergeEntries(entries[later], entry) : entry;
  if (merged !== null) entries.splice(later < 0 ? entries.length : later, isShared ? 1 : 0, merged);
  return merged !== null;
}

export function layoutsOf(resources: ReadonlyMap<Variable, ResourceInfo>): BindGroupLayout[] | null {
  const layouts: BindGroupLayout[] = [];
  for (const [variable, resource] of resources) {
    const { set = 0, binding, stages } = resource;
    if (stages.length === 0) continue;
    const slot = slotOf(variable, resource);
    if (slot === null || binding === undefined || set >= MOST_GROUPS) return null;
    if (!stages.every((stage) => stage in VISIBILITY)) return null;
    const visibility = stages.reduce((mask, stage) => mask | VISIBILITY[stage]!, 0);
    if (!addEntry(layouts, set, { binding, visibility, ...slot })) return null;
  }
  return layouts;
}

/** The layouts of a pipeline whose stages were compiled one by one. */
export function bindGroupLayouts(...stages: readonly Reflection[]): BindGroupLayout[] {
  const layouts: BindGroupLayout[] = [];
  for (const stage of stages) {
    if (stage.bindGroupLayouts === null) {
      throw new UsageError("a stage has resources that WebGPU cannot bind: reflect it after compiling it to 'wgsl'");
    }
    stage.bindGroupLayouts.forEach(({ entries }, group) => {
      for (const entry of entries) {
        if (addEntry(layouts, group, entry)) continue;
        throw new UsageError(`the stages have different resources at group ${group}, binding ${entry.binding}`);
      }
    });
  }
  return layouts;
}
