/** The intrinsics that are not plain accesses to memory. */
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { pointerType, VOID } from '../../../ir/types.ts';
import { Spv } from '../grammar.generated.ts';
import { CLUSTERED_REDUCE, INTERPOLATIONS, INTRINSICS, type IntrinsicForm, REDUCTIONS, SCANS } from '../tables.ts';
import type { Emitter } from './emitter.ts';
import { pointer, scopeId, writeDerefAtomic } from './memory.ts';

const DEBUG_PRINTF = 1;

function sourcesOf(w: Emitter, instr: Instr): number[] {
  return instr.sources().map((_, i) => w.source(instr, i));
}

function finish(w: Emitter, instr: Instr, opcode: Spv, operands: number[]): void {
  if (instr.type === VOID) w.code.emitList(opcode, operands);
  else w.result(instr, w.opList(opcode, w.type(instr.type), operands));
}

function formOf({ features }: Emitter, instr: Instr): IntrinsicForm | undefined {
  const forms = INTRINSICS.filter(({ op }) => op === instr.op);
  const declared = forms.find(({ capability }) => features.capabilities.has(capability!));
  // Before SPIR-V 1.5 a broadcast takes only a constant.
  const isShuffle = instr.op === Op.read_invocation && !instr.src(1).isConstant && features.version < '1.5';
  if (isShuffle && (declared ?? forms[0]).scoped) return INTRINSICS.find(({ op }) => op === Op.shuffle);
  return declared ?? forms[0];
}

function writeForm(w: Emitter, instr: Instr, { opcode, capability, scoped, group, last }: IntrinsicForm): void {
  w.features.need(capability);
  const constant = last ?? instr.attrs.clusterSize;
  const operands = [scoped ? scopeId(w, 'Subgroup') : undefined, group, ...sourcesOf(w, instr)];
  if (constant !== undefined) operands.push(w.uint(constant));
  finish(
    w,
    instr,
    opcode,
    operands.filter((operand) => operand !== undefined),
  );
}

function writeScan(w: Emitter, instr: Instr): void {
  const { reduction, clusterSize } = instr.attrs;
  const place = instr.type.bits === 1 ? REDUCTIONS.lastIndexOf(reduction!) : REDUCTIONS.indexOf(reduction!);
  writeForm(w, instr, {
    opcode: Spv.GroupNonUniformIAdd + place,
    op: instr.op,
    capability: clusterSize ? 'GroupNonUniformClustered' : 'GroupNonUniformArithmetic',
    scoped: true,
    group: clusterSize ? CLUSTERED_REDUCE : SCANS.indexOf(instr.op),
  });
}

function writeBarrier(w: Emitter, { attrs }: Instr): void {
  const { executionScope, scope = executionScope ?? 'Invocation', semantics = 0 } = attrs;
  if (executionScope === 'Subgroup' || scope === 'Subgroup') w.features.declare('GroupNonUniform');
  const memory = [scopeId(w, scope), w.uint(semantics)];
  if (executionScope === undefined) w.code.emitList(Spv.MemoryBarrier, memory);
  else w.code.emitList(Spv.ControlBarrier, [scopeId(w, executionScope), ...memory]);
}

function writePrintf(w: Emitter, instr: Instr): void {
  w.printfImport ||= w.newId();
  if (w.features.version < '1.6') w.features.extensions.add('SPV_KHR_non_semantic_info');
  const operands = [w.printfImport, DEBUG_PRINTF, w.string(instr.attrs.format ?? ''), ...sourcesOf(w, instr)];
  w.opList(Spv.ExtInst, w.type(VOID), operands);
}

/** False if SPIR-V has nothing like it. */
export function writeIntrinsic(w: Emitter, instr: Instr): boolean {
  const { op, attrs } = instr;
  const interpolation = INTERPOLATIONS.find(([, which]) => which === op)?.[0];
  if (op === Op.deref_atomic || op === Op.deref_atomic_load || op === Op.deref_atomic_store) writeDerefAtomic(w, instr);
  else if (op === Op.barrier) writeBarrier(w, instr);
  else if (op === Op.debug_printf) writePrintf(w, instr);
  else if (SCANS.includes(op)) writeScan(w, instr);
  else if (op === Op.array_length) {
    finish(w, instr, Spv.ArrayLength, [pointer(w, instr.src(0).src(0)), instr.src(0).imm]);
  } else if (op === Op.deref_address) {
    instr.type = pointerType(instr.src(0).type);
    w.define(instr, pointer(w, instr.src(0)));
  } else if (op === Op.shader_clock) {
    w.features.need('ShaderClockKHR');
    finish(w, instr, Spv.ReadClockKHR, [scopeId(w, attrs.scope ?? 'Subgroup')]);
  } else if (interpolation !== undefined) {
    w.features.need('InterpolationFunction');
    const extra = instr.arity > 1 ? w.source(instr, 1) : undefined;
    w.result(instr, w.glsl(interpolation, w.type(instr.type), pointer(w, instr.src(0)), extra));
  } else if (attrs.stream !== undefined && (op === Op.emit_vertex || op === Op.end_primitive)) {
    w.features.need('GeometryStreams');
    finish(w, instr, op === Op.emit_vertex ? Spv.EmitStreamVertex : Spv.EndStreamPrimitive, [w.uint(attrs.stream)]);
  } else {
    const form = formOf(w, instr);
    if (form === undefined) return false;
    writeForm(w, instr, form);
  }
  return true;
}
