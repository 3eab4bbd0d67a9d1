/** Gives built-ins WGSL's types. Those that it lacks are dropped if they are unused, and refused otherwise. */
import type { Stage } from '../../ir/attributes.ts';
import type { EntryPoint, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { F32, vectorOf, withBase } from '../../ir/types.ts';
import { retypeChains } from '../lower/derefs.ts';
import { usesThrough } from '../scatter.ts';
import { removeVariable } from './bindings.ts';

/** The built-ins that WGSL has, by stage: inputs, then outputs. */
const BUILTINS: Partial<Record<Stage, [inputs: string, outputs: string]>> = {
  vertex: ['VertexIndex VertexId InstanceIndex InstanceId', 'Position ClipDistance'],
  fragment: [
    'FragCoord FrontFacing SampleId SampleMask PrimitiveId SubgroupSize SubgroupLocalInvocationId',
    'FragDepth SampleMask',
  ],
  compute: [
    'LocalInvocationId LocalInvocationIndex GlobalInvocationId WorkgroupId NumWorkgroups SubgroupSize ' +
      'SubgroupLocalInvocationId SubgroupId NumSubgroups',
    '',
  ],
};

const IRREGULAR_NAMES = new Map([
  ['FragCoord', 'position'],
  ['VertexId', 'vertex_index'],
  ['InstanceId', 'instance_index'],
  ['ClipDistance', 'clip_distances'],
  ['SampleId', 'sample_index'],
  ['PrimitiveId', 'primitive_index'],
  ['SubgroupLocalInvocationId', 'subgroup_invocation_id'],
]);

/** WGSL calls most built-ins what the IR does, in its own case: `front_facing`. */
export function builtinName(builtin: string): string {
  return IRREGULAR_NAMES.get(builtin) ?? builtin.replace(/\B[A-Z]/g, '_$&').toLowerCase();
}

/** WebGPU's points are one pixel wide, so a shader that asks for just that needs nothing. */
function removeUnitPointSize({ deref }: Variable): void {
  const stores = deref.uses().map(({ user }) => user);
  if (
    !stores.every((store) => store.op === Op.store_deref && store.src(1).isConstant && store.src(1).floatAt() === 1)
  ) {
    return;
  }
  for (const store of stores) store.remove();
}

export function adaptBuiltin(module: Module, entry: EntryPoint, variable: Variable): boolean {
  const { builtin } = variable.qualifiers;
  if (builtin === undefined) return false;
  if (BUILTINS[entry.stage]![variable.mode === 'shader_out' ? 1 : 0].split(' ').includes(builtin)) {
    if (variable.type.base !== 'int') return false;
    retypeChains(variable.deref, withBase(variable.type, 'uint'));
    return true;
  }
  if (builtin === 'PointSize') removeUnitPointSize(variable);
  const [use] = usesThrough(variable.deref);
  if (use !== undefined) {
    const name = variable.name === '' ? builtin : `${builtin} (${variable.name})`;
    throw module.error(`WGSL has no built-in ${name} in a ${entry.stage} shader`, use.user);
  }
  removeVariable(module, variable);
  return true;
}

/** WGSL demands that a vertex shader have one. */
export function addPosition(module: Module, entry: EntryPoint): boolean {
  if (entry.stage !== 'vertex' || entry.interface.some(({ qualifiers }) => qualifiers.builtin === 'Position')) {
    return false;
  }
  entry.interface.push(module.addVariable('position', vectorOf(F32, 4), 'shader_out', { builtin: 'Position' }));
  return true;
}

export function checkStage(module: Module, { stage }: EntryPoint): void {
  if (!(stage in BUILTINS)) throw module.error(`WGSL has no ${stage} stage`);
}
