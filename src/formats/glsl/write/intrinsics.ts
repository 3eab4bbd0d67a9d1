/** The intrinsics whose spelling depends on their attributes: atomics, barriers, reductions and streams. */
import { Semantics } from '../../../ir/attributes.ts';
import type { Builder } from '../../../ir/builder.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Variable } from '../../../ir/module.ts';
import { Trait } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { BOOL, I32, type Type, U32, U64, VOID } from '../../../ir/types.ts';
import { Expr } from '../../source/rebuild/syntax.ts';
import type { GlslDialect } from './dialect.ts';
import type { Target } from './target.ts';

const COMPUTE = '430 310es ARB_compute_shader';
const MEMORY = Semantics.BufferMemory | Semantics.SharedMemory | Semantics.ImageMemory;

const MEMORY_NAMES = new Map([
  [Semantics.BufferMemory, 'Buffer'],
  [Semantics.SharedMemory, 'Shared'],
  [Semantics.ImageMemory, 'Image'],
]);

/** `Add` for `iadd`, as in `atomicAdd` and `subgroupAdd`. */
function operationName(operation: string): string {
  if (operation.endsWith('xchg')) return operation === 'xchg' ? 'Exchange' : 'CompSwap';
  return operation === 'isub' ? 'Add' : operation[1].toUpperCase() + operation.slice(2);
}

/** @param place The arguments before the data. Without data, the atomic only loads. */
export function atomicCall(
  glsl: GlslDialect,
  instr: Instr,
  prefix: string,
  place: Expr[],
  data: Expr | null,
  type: Type,
): Expr {
  const { target } = glsl;
  const operation = data === null ? (type.base === 'float' ? 'fadd' : 'ior') : (instr.attrs.atomic ?? 'xchg');
  const wantedBase = /^.m(in|ax)/.test(operation) ? { i: 'int', u: 'uint', f: 'float' }[operation[0]] : type.base;
  if (wantedBase !== type.base || /^fm/.test(operation)) {
    throw target.refusal(`the atomic ${operation} on '${glsl.typeName(type)}'`, instr);
  }
  const isFloatExchange = prefix === 'imageAtomic' && operation === 'xchg';
  if (type.base === 'float' && !isFloatExchange) target.require('EXT_shader_atomic_float', 'atomics on floats', instr);
  else if (type.bits === 64) target.require('EXT_shader_atomic_int64', '64-bit atomics', instr);
  const operand = data ?? glsl.scalar(type.bits === 64 ? 0n : 0, type, false);
  return glsl.call(
    prefix + operationName(operation),
    [...place, operation === 'isub' ? glsl.unary('-', operand) : operand],
    type,
  );
}

/** Whether a buffer stands for the atomic counters of one binding, which OpenGL has a type for. */
export function holdsCounters(variable: Variable | null, target: Target): boolean {
  return !target.vulkan && variable?.qualifiers.standsFor === 'atomic_uint';
}

function counterCall(glsl: GlslDialect, instr: Instr, place: Expr[], data: Expr | null): Expr {
  if (data === null) return glsl.call('atomicCounter', place, U32);
  const { atomic } = instr.attrs;
  const step = atomic === 'iadd' && instr.src(1).isConstant ? instr.src(1).intAt() : 0;
  if (step === 1) return glsl.call('atomicCounterIncrement', place, U32);
  // This one yields the new value.
  if (step === -1) {
    return glsl.binary('+', glsl.call('atomicCounterDecrement', place, U32), glsl.scalar(1, U32, false), U32);
  }
  glsl.target.require('460 ARB_shader_atomic_counter_ops', 'this operation on an atomic counter', instr);
  const name = `atomicCounter${atomic === 'isub' ? 'Subtract' : operationName(atomic!)}${glsl.target.since(460) ? '' : 'ARB'}`;
  return glsl.call(name, [...place, data], U32);
}

/** Splits a barrier into one for each function that it takes to say it. */
export function splitBarrier(b: Builder, barrier: Instr, target: Target): boolean {
  const { executionScope, scope, semantics = 0 } = barrier.attrs;
  let memory = scope === 'Invocation' || executionScope === 'Subgroup' ? 0 : semantics & MEMORY;
  if (target.stage !== 'compute' && memory !== MEMORY) memory &= ~Semantics.SharedMemory;
  // `barrier()` orders shared memory by itself.
  if (executionScope === 'Workgroup' && memory !== MEMORY) memory &= ~Semantics.SharedMemory;
  const parts = memory === MEMORY ? [MEMORY] : [...MEMORY_NAMES.keys()].filter((kind) => memory & kind);
  for (const part of parts) b.intrinsic(Op.barrier, VOID, [], { scope, semantics: Semantics.AcquireRelease | part });
  if (executionScope === undefined || executionScope === 'Invocation') barrier.remove();
  return true;
}

function barrierName(target: Target, instr: Instr): string {
  const { executionScope, scope, semantics = 0 } = instr.attrs;
  const kind = MEMORY_NAMES.get(semantics & MEMORY) ?? '';
  if ((executionScope ?? scope) === 'Subgroup') {
    target.require('KHR_shader_subgroup_basic', 'a barrier for a subgroup', instr);
    return executionScope === undefined ? `subgroupMemoryBarrier${kind}` : 'subgroupBarrier';
  }
  if (executionScope !== undefined) return 'barrier';
  target.require(kind === '' ? `420 310es ARB_shader_image_load_store ${COMPUTE}` : COMPUTE, 'a memory barrier', instr);
  return kind === '' && scope === 'Workgroup' && target.stage === 'compute'
    ? 'groupMemoryBarrier'
    : `memoryBarrier${kind}`;
}

function reduction(glsl: GlslDialect, instr: Instr): Expr {
  const { op, attrs, type } = instr;
  const args = glsl.sources(instr);
  if (attrs.clusterSize !== undefined) args.push(glsl.scalar(attrs.clusterSize, U32, false));
  const kind =
    args.length > 1 ? 'Clustered' : op === Op.reduce ? '' : op === Op.inclusive_scan ? 'Inclusive' : 'Exclusive';
  const name = `subgroup${kind}${operationName(attrs.reduction!)}`;
  glsl.target.require(`KHR_shader_subgroup_${args.length > 1 ? 'clustered' : 'arithmetic'}`, `'${name}'`, instr);
  return glsl.call(name, args, type);
}

/** What a subgroup operation needs beside its own extension. */
export function requireExtensions(target: Target, instr: Instr): void {
  const { op } = instr;
  if (op === Op.quad_all || op === Op.quad_any) target.require('KHR_shader_subgroup_vote', 'votes', instr);
  if (!op.has(Trait.Convergent) || op.has(Trait.CanReorder) || instr.arity === 0) return;
  const { base, bits } = instr.src(0).type;
  if (bits === 1 || bits === 32 || (base === 'float' && bits === 64)) return;
  const name = `${base === 'float' ? 'float' : 'int'}${bits}`;
  target.require(`EXT_shader_subgroup_extended_types_${name}`, `subgroup operations on ${name}`, instr);
}

/** Null for an intrinsic that is a plain function, or that GLSL lacks. */
export function specialIntrinsic(glsl: GlslDialect, instr: Instr): Expr | null {
  const { target } = glsl;
  const { op, attrs, type } = instr;
  switch (op) {
    case Op.deref_atomic:
    case Op.deref_atomic_load:
    case Op.deref_atomic_store: {
      const [memory, data = null, ...comparand] = glsl.sources(instr);
      if (holdsCounters(instr.src(0).variable, target)) return counterCall(glsl, instr, [memory, ...comparand], data);
      return atomicCall(glsl, instr, 'atomic', [memory, ...comparand], data, memory.type);
    }
    case Op.vote_all:
    case Op.vote_any:
    case Op.vote_ieq: {
      // OpenGL had votes on booleans before it had subgroups.
      if (instr.src(0).type !== BOOL || target.vulkan || !target.has('460 ARB_shader_group_vote')) return null;
      const name = op === Op.vote_any ? 'anyInvocation' : op === Op.vote_all ? 'allInvocations' : 'allInvocationsEqual';
      return glsl.call(name + (target.since(460) ? '' : 'ARB'), glsl.sources(instr), type);
    }
    case Op.array_length:
      return glsl.postfix(glsl.source(instr, 0), '.length()', I32);
    case Op.deref_address:
      if (instr.src(0).op !== Op.deref_cast) throw target.refusal('the address of part of a buffer', instr);
      return glsl.source(instr.src(0), 0).type === type
        ? glsl.source(instr.src(0), 0)
        : glsl.cast(glsl.source(instr.src(0), 0), type);
    case Op.barrier:
      return glsl.call(barrierName(target, instr), [], VOID);
    case Op.reduce:
    case Op.inclusive_scan:
    case Op.exclusive_scan:
      return reduction(glsl, instr);
    case Op.rotate:
      if (attrs.clusterSize === undefined) return null;
      target.require('KHR_shader_subgroup_rotate', "'subgroupClusteredRotate'", instr);
      return glsl.call(
        'subgroupClusteredRotate',
        [...glsl.sources(instr), glsl.scalar(attrs.clusterSize, U32, false)],
        type,
      );
    case Op.emit_vertex:
    case Op.end_primitive: {
      const [verb, noun] = op === Op.emit_vertex ? ['Emit', 'Vertex'] : ['End', 'Primitive'];
      if (!attrs.stream) return glsl.call(verb + noun, [], VOID);
      target.require('400 ARB_gpu_shader5', 'vertex streams', instr);
      return glsl.call(`${verb}Stream${noun}`, [glsl.scalar(attrs.stream, I32, false)], VOID);
    }
    case Op.demote:
      return new Expr(target.vulkan && target.obtain('EXT_demote_to_helper_invocation') ? 'demote' : 'discard', VOID);
    case Op.shader_clock: {
      const isRealtime = attrs.scope === 'Device';
      target.require(isRealtime ? 'EXT_shader_realtime_clock' : 'ARB_shader_clock', 'the shader clock', instr);
      return glsl.call(
        `clock${isRealtime ? 'Realtime' : ''}${type === U64 ? '' : '2x32'}${isRealtime ? 'EXT' : 'ARB'}`,
        [],
        type,
      );
    }
    case Op.debug_printf:
      target.require('EXT_debug_printf', "'debugPrintfEXT'", instr);
      return glsl.call(
        'debugPrintfEXT',
        [new Expr(JSON.stringify(attrs.format ?? ''), VOID), ...glsl.sources(instr)],
        VOID,
      );
    default:
      return null;
  }
}
