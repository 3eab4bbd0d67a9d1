/** Describes a module's interface. After a writer has run, that is the interface of what it wrote. */
import { functionsOf, isResource, isUsedIn, resourcesOf } from '../analysis/resource-use.ts';
import { STAGES, type Stage } from '../ir/attributes.ts';
import { decode } from '../ir/bits.ts';
import type { Value } from '../ir/instr.ts';
import { alignUp, explicitSize, Layout } from '../ir/layout.ts';
import type { EntryPoint, Module, Variable } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { type StructType, type Type, withoutArrays } from '../ir/types.ts';
import { describeType, scalarName } from './data-types.ts';
import {
  type EntryPointInfo,
  type OverrideInfo,
  REFLECTION_VERSION,
  type Reflection,
  type ResourceInfo,
  type ResourceKind,
  type VaryingInfo,
} from './reflection.ts';
import { layoutsOf } from './webgpu.ts';

/** JSON has no `undefined`, so such fields are left out. */
function defined<Info extends object>(info: Info): Info {
  return Object.fromEntries(Object.entries(info).filter(([, value]) => value !== undefined)) as Info;
}

function describeVarying(variable: Variable, used: boolean): VaryingInfo {
  const { standsFor, builtin, location, component, index, flat, noPerspective, centroid, sample } = variable.qualifiers;
  return defined({
    name: variable.name,
    standsFor,
    builtin,
    location,
    component,
    index,
    interpolation: flat ? 'flat' : noPerspective ? 'linear' : undefined,
    sampling: centroid ? 'centroid' : sample ? 'sample' : undefined,
    used,
    type: describeType(variable.type),
  });
}

function describeSize(size: Value): number | string | null {
  if (size.op === Op.spec_constant) return size.name || String(size.attrs.specId);
  return size.isConstant ? size.uintAt() : null;
}

function describeEntryPoint(entry: EntryPoint, resources: number[]): EntryPointInfo {
  const functions = functionsOf(entry);
  const varyings = (areOutputs: boolean): VaryingInfo[] =>
    entry.interface
      .filter(({ mode }) => (mode === 'shader_out') === areOutputs)
      .map((variable) => describeVarying(variable, isUsedIn(variable, functions)));
  const { name, stage } = entry;
  const workgroupSize = entry.workgroupSize?.map(describeSize);
  return defined({ name, stage, workgroupSize, inputs: varyings(false), outputs: varyings(true), resources });
}

/** With one element of a run-time array, and with the padding that the block's alignment asks for. */
function bufferSize(block: StructType): number {
  const last = block.members.at(-1);
  const openEnd = last?.type.kind === 'array' && last.type.length === 0 ? last.offset + last.type.stride : 0;
  return alignUp(Math.max(explicitSize(block), openEnd), new Layout('std430').alignmentOf(block));
}

function resourceKind({ mode }: Variable, inner: Type): ResourceKind {
  if (mode === 'ubo') return 'uniform-buffer';
  if (mode === 'ssbo') return 'storage-buffer';
  if (mode === 'push_const') return 'push-constants';
  if (inner.kind === 'image') return inner.image.usage === 'storage' ? 'storage-texture' : inner.image.usage;
  return inner.kind === 'sampler' ? 'sampler' : 'uniform';
}

function accessOf({ mode, qualifiers }: Variable, inner: Type): ResourceInfo['access'] {
  if (mode !== 'ssbo' && mode !== 'image') return undefined;
  const everywhere = (limit: 'readonly' | 'writeonly'): boolean =>
    qualifiers[limit] || (inner.kind === 'struct' && inner.members.every((member) => member.qualifiers[limit]));
  return everywhere('readonly') ? 'read' : everywhere('writeonly') ? 'write' : 'read-write';
}

function describeResource(variable: Variable, stages: Stage[]): ResourceInfo {
  const inner = withoutArrays(variable.type);
  const block = inner.kind === 'struct' && variable.mode !== 'uniform' ? inner : null;
  const { standsFor, set, binding, location } = variable.qualifiers;
  return defined({
    name: variable.name || (block?.name ?? ''),
    standsFor,
    kind: resourceKind(variable, inner),
    set: binding === undefined ? undefined : (set ?? 0),
    binding,
    location,
    size: block === null ? undefined : bufferSize(block),
    access: accessOf(variable, inner),
    stages,
    type: describeType(variable.sourceType ?? variable.type),
  });
}

function defaultOf(override: Value): OverrideInfo['default'] {
  if (override.arity === 0 || !override.src(0).isConstant) return undefined;
  const { type } = override;
  const [bits] = override.src(0).constant;
  if (type.base === 'bool') return Boolean(bits);
  if (typeof bits === 'bigint' && type.base !== 'float') {
    return String(type.base === 'int' ? BigInt.asIntN(64, bits) : bits);
  }
  const value = decode(bits, type);
  return Number.isFinite(value) ? value : undefined;
}

function describeOverride(override: Value): OverrideInfo {
  const { name, attrs, type, arity } = override;
  return defined({
    name,
    id: attrs.specId,
    scalar: scalarName(type),
    required: arity === 0,
    default: defaultOf(override),
  });
}

export function reflect(module: Module): Reflection {
  const stages = new Map(module.variables.filter(isResource).map((resource): [Variable, Stage[]] => [resource, []]));
  const indices = new Map([...stages.keys()].map((resource, index) => [resource, index]));
  const entryPoints = module.entryPoints.map((entry) => {
    const used = resourcesOf(entry);
    for (const resource of used) {
      const before = stages.get(resource)!;
      stages.set(
        resource,
        STAGES.filter((stage) => stage === entry.stage || before.includes(stage)),
      );
    }
    return describeEntryPoint(
      entry,
      used.map((resource) => indices.get(resource)!),
    );
  });
  const resources = new Map([...stages].map(([resource, users]) => [resource, describeResource(resource, users)]));
  const overrides = module.specializations.start.instructions().filter(({ op }) => op === Op.spec_constant);
  return {
    version: REFLECTION_VERSION,
    entryPoints,
    resources: [...resources.values()],
    overrides: overrides.map(describeOverride),
    bindGroupLayouts: layoutsOf(resources),
  };
}
