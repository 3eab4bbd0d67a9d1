/** The built-in functions that order memory: barriers and atomics. */
import { type AtomicOp, type Attributes, type Scope, Semantics } from '../../../../ir/attributes.ts';
import type { Value } from '../../../../ir/instr.ts';
import * as Op from '../../../../ir/ops.ts';
import { type Type, VOID } from '../../../../ir/types.ts';
import { foldInteger } from '../fold.ts';
import { Is, Kind, Passing, qualifiersOf, rootOf } from '../tree.ts';
import { type BuiltinFunction, type Check, direct, type Emit, impure, typedName } from './define.ts';

const COMPUTE = '430 310es ARB_compute_shader';
const SUBGROUP = 'KHR_shader_subgroup_basic';
const SCOPED = 'KHR_memory_scope_semantics';
const ALL_MEMORY = Semantics.BufferMemory | Semantics.SharedMemory | Semantics.ImageMemory;
const ANY_ORDER = Semantics.Acquire | Semantics.Release | Semantics.AcquireRelease;

/** From `gl_ScopeDevice`, which is 1, to `gl_ScopeQueueFamily`, which a device includes. */
const SCOPES: Scope[] = ['Device', 'Workgroup', 'Subgroup', 'Invocation', 'Device'];

/** A scope, storage classes and semantics, as the last arguments of a function. */
const ORDERING = '!i !i !i';

/** All memory that takes part in Vulkan's memory model is coherent here, so nothing needs making available or visible. */
function orderingOf(args: Value[]): Attributes {
  const [scope, storage, semantics] = args.map((arg) => arg.intAt());
  const [order, memory] = [semantics & ANY_ORDER, storage & ALL_MEMORY];
  return {
    scope: SCOPES[scope - 1],
    semantics: order && memory && SCOPES[scope - 1] !== 'Invocation' ? order | memory : 0,
  };
}

/** The orders that make sense for a function, where not all do. */
const ORDERS = new Map([
  ['atomicLoad', [0, Semantics.Acquire]],
  ['atomicStore', [0, Semantics.Release]],
]);

const checkOrdering: Check = (p, { list, span, signature: { name, parameters } }) => {
  const values = list.filter((_, i) => parameters[i].passing & Passing.Constant).map(foldInteger);
  if (values.length === 0) return;
  const scopes = values.splice(0, name === 'controlBarrier' ? 2 : 1);
  const orders = ORDERS.get(name) ?? [0, Semantics.Acquire, Semantics.Release, Semantics.AcquireRelease];
  if (scopes.some((scope) => SCOPES[scope - 1] === undefined)) {
    p.error(span, "a scope is one of the 'gl_Scope' constants");
  }
  if (!orders.includes(values[1] & ANY_ORDER)) p.error(span, `'${name}' cannot have these semantics`);
};

// Barriers

const checkBarrier: Check = (p, { span }) => {
  if (p.dialect.stage === 'tess_control' && !p.isAtTopOfMain) {
    p.error(span, "in this stage 'barrier' must stand in main, outside all control flow and before any return");
  }
};

const barrier: Emit = ({ b, unit }) => {
  const ordersMemory = unit.dialect.stage === 'compute';
  return b.intrinsic(Op.barrier, VOID, [], {
    executionScope: 'Workgroup',
    scope: ordersMemory ? 'Workgroup' : 'Invocation',
    semantics: ordersMemory ? Semantics.AcquireRelease | Semantics.SharedMemory : 0,
  });
};

const controlBarrier: Emit = ({ b, args: [execution, ...rest] }) =>
  b.intrinsic(Op.barrier, VOID, [], { executionScope: SCOPES[execution.intAt() - 1], ...orderingOf(rest) });

const fence = (scope: Scope, memory: number): Attributes => ({ scope, semantics: Semantics.AcquireRelease | memory });

const memoryBarrier: Emit = ({ b, args }) => {
  const attrs = args.length > 0 ? orderingOf(args) : fence('Device', ALL_MEMORY);
  return attrs.semantics ? b.intrinsic(Op.barrier, VOID, [], attrs) : args[0];
};

const fenceOn = (versions: string, scope: Scope, memory: number): BuiltinFunction =>
  direct(Op.barrier, `${versions}; v()`, fence(scope, memory));

// Atomics

/** What follows `atomic`, `imageAtomic` or `atomicCounter`, and the operation without the letter of its type. */
export const ATOMICS: Record<string, string> = {
  Add: 'add',
  Min: 'min',
  Max: 'max',
  And: 'and',
  Or: 'or',
  Xor: 'xor',
  Exchange: 'xchg',
  CompSwap: 'cmpxchg',
};

/** The extension that has an atomic for floats. */
export const FLOAT_ATOMICS = new Map([
  ['add', 'EXT_shader_atomic_float'],
  ['xchg', 'EXT_shader_atomic_float'],
  ['min', 'EXT_shader_atomic_float2'],
  ['max', 'EXT_shader_atomic_float2'],
]);

export function atomicAttributes(operation: string, type: Type): Attributes {
  return { atomic: typedName(operation, type) as AtomicOp, scope: 'Device' };
}

const atomic =
  (operation: string): Emit =>
  ({ b, args: [memory, ...rest], signature: { returnType } }) => {
    // GLSL has the comparand before the data, and the IR after it.
    const operands = rest.splice(0, operation === 'cmpxchg' ? 2 : 1).reverse();
    const attrs = { ...atomicAttributes(operation, returnType), ...(rest.length > 0 && orderingOf(rest)) };
    // A swap that fails only reads.
    if (rest.length > 3 && attrs.semantics && rest[4].intAt() & Semantics.Acquire) {
      attrs.failSemantics = (attrs.semantics & ALL_MEMORY) | Semantics.Acquire;
    }
    return b.intrinsic(Op.deref_atomic, returnType, [memory, ...operands], attrs);
  };

const atomicLoad: Emit = ({ b, args: [memory, ...rest], signature }) =>
  b.intrinsic(Op.deref_atomic_load, signature.returnType, [memory], orderingOf(rest));

const atomicStore: Emit = ({ b, args: [memory, data, ...rest] }) =>
  b.intrinsic(Op.deref_atomic_store, VOID, [memory, data], orderingOf(rest));

const checkAtomic: Check = (p, call) => {
  const [memory] = call.list;
  const { name } = call.signature;
  const root = rootOf(memory);
  const mode = root.kind === Kind.Variable ? root.definition.mode : null;
  if (mode !== 'ssbo' && mode !== 'shared' && root.kind !== Kind.Dereference) {
    p.error(memory.span, `the first argument of '${name}' must be in a buffer or in shared memory`);
  } else if (qualifiersOf(memory) & Is.ReadOnly && name !== 'atomicLoad')
    p.error(memory.span, 'this memory is readonly');
  checkOrdering(p, call);
};

function atomics(): Record<string, BuiltinFunction> {
  const counters = '420 310es ARB_shader_atomic_counters; ^u(a)';
  const step =
    (by: number): Emit =>
    (site) =>
      atomic('add')({ ...site, args: [site.args[0], site.b.uint(by)] });
  const table: Record<string, BuiltinFunction> = {
    atomicCounter: direct(Op.deref_atomic_load, counters, { scope: 'Device' }),
    atomicCounterIncrement: impure(counters, step(1)),
    atomicCounterDecrement: impure(counters, (site) => site.b.isub(step(-1)(site), 1)),
    atomicLoad: impure(`${SCOPED}; uiLlfd: ^T(&T ${ORDERING})`, atomicLoad, checkAtomic),
    atomicStore: impure(`${SCOPED}; uiLlfd: v(&T T ${ORDERING})`, atomicStore, checkAtomic),
  };
  for (const [name, operation] of Object.entries({ ...ATOMICS, Subtract: 'sub' })) {
    const operands = name === 'CompSwap' ? 'T T' : 'T';
    table[`atomicCounter${name}`] = impure(`460; u: T(a ${operands})`, atomic(operation));
    table[`atomicCounter${name}ARB`] = impure(`ARB_shader_atomic_counter_ops; u: T(a ${operands})`, atomic(operation));
    if (name === 'Subtract') continue;
    const form = `^T(&T ${operands})`;
    const ofFloats = FLOAT_ATOMICS.get(operation);
    const overloads = [
      `${COMPUTE} ARB_shader_storage_buffer_object; ui: ${form}`,
      `EXT_shader_atomic_int64; Ll: ${form}`,
      `${SCOPED}; uiLl${ofFloats ? 'fd' : ''}: ^T(&T ${operands} ${ORDERING}${name === 'CompSwap' ? ' !i !i' : ''})`,
    ];
    if (ofFloats) overloads.push(`${ofFloats}; fd: ${form}`);
    table[`atomic${name}`] = impure(overloads.join('|'), atomic(operation), checkAtomic);
  }
  return table;
}

export const memoryFunctions = (): Record<string, BuiltinFunction> => ({
  barrier: impure('@tesc,comp 110 310es; v()', barrier, checkBarrier),
  controlBarrier: impure(`${SCOPED}; v(!i ${ORDERING})`, controlBarrier, checkOrdering),
  memoryBarrier: impure(
    `420 310es ARB_shader_image_load_store ARB_compute_shader; v() | ${SCOPED}; v(${ORDERING})`,
    memoryBarrier,
    checkOrdering,
  ),
  memoryBarrierAtomicCounter: fenceOn(COMPUTE, 'Device', Semantics.BufferMemory),
  memoryBarrierBuffer: fenceOn(COMPUTE, 'Device', Semantics.BufferMemory),
  memoryBarrierImage: fenceOn(COMPUTE, 'Device', Semantics.ImageMemory),
  memoryBarrierShared: fenceOn(`@comp ${COMPUTE}`, 'Device', Semantics.SharedMemory),
  groupMemoryBarrier: fenceOn(`@comp ${COMPUTE}`, 'Workgroup', ALL_MEMORY),
  subgroupBarrier: direct(Op.barrier, `${SUBGROUP}; v()`, {
    executionScope: 'Subgroup',
    ...fence('Subgroup', ALL_MEMORY),
  }),
  subgroupMemoryBarrier: fenceOn(SUBGROUP, 'Subgroup', ALL_MEMORY),
  subgroupMemoryBarrierBuffer: fenceOn(SUBGROUP, 'Subgroup', Semantics.BufferMemory),
  subgroupMemoryBarrierShared: fenceOn(`@comp ${SUBGROUP}`, 'Subgroup', Semantics.SharedMemory),
  subgroupMemoryBarrierImage: fenceOn(SUBGROUP, 'Subgroup', Semantics.ImageMemory),
  ...atomics(),
});
