/**
 * WGSL's barriers all make the workgroup wait, and must stand where WGSL can prove that all of it comes by.
 *
 * A barrier on memory alone joins the waiting one beside it, or all the waiting ones if invocations have no other way
 * to signal each other. Where the proof fails, what the branches depend on is declared so that WGSL trusts it: buffers
 * as read-only, private variables as locals, and loads of shared memory as uniform ones. What still fails is refused.
 */
import { findUniformityFaults, skipsUndefs } from '../../analysis/provable-uniformity.ts';
import { operationsOn } from '../../analysis/resource-use.ts';
import { type Qualifiers, Semantics } from '../../ir/attributes.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { withoutArrays } from '../../ir/types.ts';
import { accessesOf } from '../lower/derefs.ts';
import { inlineFunctions } from '../opt/inline.ts';
import { localizeVariables } from '../opt/localize.ts';
import { rewriteInstrs } from '../pass.ts';
import { builderBefore } from '../scatter.ts';
import { splitCopyWhile } from './copies.ts';

const OTHER_MEMORY = Semantics.BufferMemory | Semantics.ImageMemory;

const isBarrier = ({ op }: Instr): boolean => op === Op.barrier || op === Op.workgroup_uniform_load;

const waits = ({ attrs }: Instr): boolean => attrs.executionScope !== undefined;

function mergeWithNext(barrier: Instr): boolean {
  const { next, attrs } = barrier;
  if (barrier.op !== Op.barrier || next === null || next.op !== Op.barrier) return false;
  const executionScope =
    attrs.executionScope === 'Workgroup' ? 'Workgroup' : (next.attrs.executionScope ?? attrs.executionScope);
  next.attrs = { ...next.attrs, executionScope, semantics: (attrs.semantics ?? 0) | (next.attrs.semantics ?? 0) };
  barrier.remove();
  return true;
}

/** Whether invocations can tell each other, without waiting at a barrier, that their writes are done. */
function carriesSignals({ deref, qualifiers }: Variable): boolean {
  const isLive = ({ coherent, volatile }: Qualifiers): boolean => Boolean(coherent || volatile);
  const block = withoutArrays(deref.type);
  if (isLive(qualifiers)) return true;
  if (block.kind === 'struct' && block.members.some((member) => isLive(member.qualifiers))) return true;
  return operationsOn(deref).some(({ op, attrs }) => op.has(Trait.Synchronizes) || attrs.access);
}

/** Without signals, a barrier on memory alone shows only at a barrier that waits, which takes over its work. */
function deferToWaiting(barriers: Instr[]): Instr[] {
  let semantics = 0;
  for (const barrier of barriers) {
    if (waits(barrier)) continue;
    semantics |= barrier.attrs.semantics ?? 0;
    barrier.block!.list.fn.invalidate('controlFlow');
    barrier.remove();
  }
  const waiting = barriers.filter(waits);
  for (const barrier of waiting) {
    barrier.attrs = { ...barrier.attrs, semantics: semantics | (barrier.attrs.semantics ?? 0) };
  }
  return waiting;
}

function checkScope(module: Module, barrier: Instr): void {
  const { executionScope, scope, semantics = 0 } = barrier.attrs;
  if (executionScope === 'Workgroup') return;
  if (executionScope !== undefined) {
    throw module.error(`WGSL has no barrier for a ${executionScope.toLowerCase()}`, barrier);
  }
  if (scope !== 'Workgroup' && semantics & OTHER_MEMORY) {
    throw module.error('WGSL has no memory barrier beyond the workgroup, nor one that does not wait', barrier);
  }
}

/** Whether a value can reach a branch: directly, or through a variable or a call. */
function maySteer(value: Instr): boolean {
  const reached = new Set([value]);
  for (const instr of reached) {
    const { op } = instr;
    if (op === Op.branch || op === Op.call || op === Op.jump_return) return true;
    if (op === Op.store_deref && instr.src(0).mode === 'function_temp') return true;
    for (const { user } of instr.uses()) reached.add(user);
  }
  return false;
}

/** The barrier next to a load on one side, past its derefs, if the load now does all its work. */
function spareBarrier(load: Instr, side: 'prev' | 'next'): Instr | null {
  let neighbour = load[side];
  while (neighbour !== null && neighbour.op.kind === 'deref') neighbour = neighbour[side];
  return neighbour?.op === Op.barrier && ((neighbour.attrs.semantics ?? 0) & OTHER_MEMORY) === 0 ? neighbour : null;
}

function defineUndefs(module: Module): void {
  rewriteInstrs(module, (b, instr) => {
    const undefs = skipsUndefs(instr) ? instr.sources().filter(({ def }) => def.op === Op.undef) : [];
    for (const use of undefs) use.set(b.zero(use.def.type), use.swizzle);
    return undefs.length > 0;
  });
}

/** WGSL trusts a storage buffer only if it is declared read-only. */
function makeBuffersReadonly(module: Module): void {
  for (const buffer of module.variables) {
    if (buffer.mode !== 'ssbo' || carriesSignals(buffer)) continue;
    const operations = operationsOn(buffer.deref);
    const isWritten = operations.some((instr) => instr.op.has(Trait.Writes) && instr.src(0).root === buffer.deref);
    if (!isWritten && operations.some(maySteer)) buffer.qualifiers.readonly = true;
  }
}

/** It trusts no private variable. */
function makePrivatesLocal(module: Module): void {
  const steers = (variable: Variable): boolean =>
    variable.mode === 'shader_temp' && accessesOf(variable).some(maySteer);
  if (!module.variables.some(steers)) return;
  inlineFunctions(module);
  localizeVariables(module);
}

function makeLoadsUniform(module: Module): void {
  const accesses = (): Instr[] => module.variables.filter(({ mode }) => mode === 'shared').flatMap(accessesOf);
  for (const copy of accesses()) {
    if (copy.op !== Op.copy_deref || copy.block === null || copy.src(0).mode !== 'function_temp') continue;
    splitCopyWhile(builderBefore(copy), copy, () => true);
  }
  const loads = new Set(accesses().filter((load) => load.op === Op.load_deref && maySteer(load)));
  const { varyingLoads } = findUniformityFaults(module, loads);
  for (const load of loads) {
    if (varyingLoads.has(load)) continue;
    load.op = Op.workgroup_uniform_load;
    spareBarrier(load, 'prev')?.remove();
    spareBarrier(load, 'next')?.remove();
    load.block!.list.fn.invalidate('controlFlow');
  }
}

/** Fits barriers to WGSL. */
export function legalizeBarriers(module: Module): boolean {
  let barriers: Instr[] = [];
  let merged = rewriteInstrs(module, (_, instr) => {
    if (mergeWithNext(instr)) return true;
    if (instr.op === Op.barrier) barriers.push(instr);
    return false;
  });
  if (barriers.length === 0) return false;
  if (!barriers.every(waits) && !module.variables.some(carriesSignals)) {
    barriers = deferToWaiting(barriers);
    merged = true;
  }
  for (const barrier of barriers) checkScope(module, barrier);

  const findFault = (): Instr | undefined => [...findUniformityFaults(module).faults].find(isBarrier);
  let fault = findFault();
  if (fault === undefined) return merged;
  // The reader of WGSL has made the proof already, with a finer analysis.
  const isProved = module.origin.language === 'wgsl';
  const declarations = isProved ? [] : [makeBuffersReadonly, makePrivatesLocal];
  for (const help of [defineUndefs, ...declarations, makeLoadsUniform]) {
    help(module);
    fault = findFault();
    if (fault === undefined) return true;
  }
  if (isProved && !findUniformityFaults(module).isSpoiltByCut) return true;
  throw module.error(
    'WGSL cannot prove that the whole workgroup reaches this barrier: ' +
      'let the branches before it depend only on uniforms, buffers that are only read, shared memory and the workgroup id',
    fault,
  );
}
