/** Reads one instruction of a function body that is not control flow. */
import type { Attributes } from '../../../ir/attributes.ts';
import { Flag, Instr, type Value } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import * as Op from '../../../ir/ops.ts';
import { isAggregate, isValueType, sameStructure, VOID } from '../../../ir/types.ts';
import { Spv } from '../grammar.generated.ts';
import { CLUSTERED_REDUCE, INTRINSICS, type IntrinsicForm, REDUCTIONS, SCANS } from '../tables.ts';
import { Aggregate } from './aggregate.ts';
import {
  readArithmetic,
  readBitcast,
  readGlslInstruction,
  readIntegerDot,
  readPaired,
  readTrinary,
  readVectorTimesScalar,
} from './arithmetic.ts';
import { readConstruct, readCopy, readExtract, readInsert, readShuffle } from './composites.ts';
import { readBlank } from './declarations.ts';
import { readImageInstruction } from './images.ts';
import { isLocal } from './locals.ts';
import * as memory from './memory.ts';
import type { Reader } from './reader.ts';
import { declareFunction } from './signature.ts';

const DEBUG_PRINTF = 1;

function valuesFrom(r: Reader, first: number, end = r.count): Value[] {
  const values: Value[] = [];
  for (let i = first; i < end; i++) values.push(r.value(i));
  return values;
}

function buildIntrinsic(r: Reader, op: Opcode, sources: Value[], attrs?: Attributes): void {
  if (op.output.base === 'void') r.checked(r.b.intrinsic(op, VOID, sources, attrs));
  else r.define(2, r.checked(r.begin().intrinsic(op, r.valueType(1), sources, attrs)));
}

const FORMS = new Map(INTRINSICS.map(({ opcode }) => [opcode, INTRINSICS.filter((form) => form.opcode === opcode)]));

function isForm(r: Reader, { op, scoped, group, last }: IntrinsicForm): boolean {
  if (group !== undefined) return r.word(4) === group;
  if (last !== undefined) return r.integer(r.count - 1) === last;
  if (op !== Op.vote_ieq && op !== Op.vote_feq) return true;
  return (op === Op.vote_feq) === r.isFloat(scoped ? 4 : 3);
}

function readIntrinsic(r: Reader, { op, scoped, group }: IntrinsicForm): void {
  if (scoped && memory.scopeAt(r, 3) !== 'Subgroup') throw r.fault('only the Subgroup scope is supported');
  const first = op.output.base === 'void' ? 1 : 3 + Number(scoped === true) + Number(group !== undefined);
  const end = first + op.inputs.length;
  const attrs = op === Op.rotate && end < r.count ? { clusterSize: r.integer(end) } : undefined;
  buildIntrinsic(r, op, valuesFrom(r, first, end), attrs);
}

function readReduction(r: Reader): void {
  const isClustered = r.word(4) === CLUSTERED_REDUCE;
  const op = isClustered ? Op.reduce : SCANS[r.word(4)];
  if (op === undefined) throw r.fault('this group operation is not supported');
  const reduction = REDUCTIONS[r.opcode - Spv.GroupNonUniformIAdd];
  buildIntrinsic(r, op, [r.value(5)], { reduction, clusterSize: isClustered ? r.integer(6) : undefined });
}

/** An OpExtInst, in a function or outside. All non-semantic sets but debugPrintf's are debug information. */
export function readExtended(r: Reader): void {
  const set = r.entity(3);
  if (typeof set !== 'string') throw r.misuse(3, 'an instruction set');
  const inFunction = r.b.fn !== r.module.specializations;
  if (set === 'GLSL.std.450' && inFunction) readGlslInstruction(r);
  else if (set === 'SPV_AMD_shader_trinary_minmax' && inFunction) readTrinary(r);
  else if (set === 'NonSemantic.DebugPrintf' && r.word(4) === DEBUG_PRINTF && inFunction) {
    const format = r.entity(5);
    if (typeof format !== 'string') throw r.misuse(5, 'a string');
    buildIntrinsic(r, Op.debug_printf, valuesFrom(r, 6), { format });
  } else if (/^NonSemantic\.|DebugInfo/.test(set)) r.lines.recordExtended(r, set);
  else throw r.fault(`the instruction set ${set} is not supported`);
}

function readCall(r: Reader): void {
  const callee = declareFunction(r, 3);
  const { b } = r;
  const type = r.type(1);
  const returnsAggregate = isAggregate(type);
  if (r.count - 4 + Number(returnsAggregate) !== callee.params.length) {
    throw r.fault('it has the wrong number of arguments');
  }
  const args = callee.params.map((param, i): Instr => {
    if (i + 4 === r.count) return b.fn.addLocal('', type).deref;
    const entity = r.entity(i + 4);
    if (param.op === Op.param) {
      if (isLocal(entity)) return r.locals.load(b, entity);
      const isVariable = entity instanceof Instr && entity.op.kind === 'deref' && entity.mode !== 'global';
      return isVariable && isValueType(entity.type) ? b.load(entity) : r.value(i + 4);
    }
    if (!(entity instanceof Aggregate)) return r.pointer(i + 4);
    const { deref } = b.fn.addLocal('', entity.type);
    entity.storeTo(b, deref);
    return deref;
  });
  const fits = (arg: Instr, i: number): boolean => sameStructure(arg.type, callee.params[i].type);
  if (!args.every(fits) || (!returnsAggregate && type.shape !== callee.returnType.shape)) {
    throw r.fault('its types do not fit the function');
  }
  const call = r.begin().call(callee, args);
  r.calls.push(call);
  if (returnsAggregate) r.define(2, new Aggregate(type, args[args.length - 1]));
  else if (type !== VOID) r.define(2, call);
}

/** The instructions that OpSpecConstantOp may also hold, with their operands from word `first` on. */
export function readExpression(r: Reader, opcode: Spv, first: number): boolean {
  if (opcode === Spv.CompositeExtract) readExtract(r, first);
  else if (opcode === Spv.VectorShuffle) readShuffle(r, first);
  else if (opcode === Spv.CompositeInsert) readInsert(r, first);
  else return readArithmetic(r, opcode, first);
  return true;
}

function readRare(r: Reader): void {
  const { opcode } = r;
  const form = FORMS.get(opcode)?.find((candidate) => isForm(r, candidate));
  if (form !== undefined) readIntrinsic(r, form);
  else if (memory.isAtomic(opcode)) memory.readAtomic(r);
  else if (opcode >= Spv.GroupNonUniformIAdd && opcode <= Spv.GroupNonUniformLogicalXor) readReduction(r);
  else if (opcode === Spv.EmitStreamVertex) buildIntrinsic(r, Op.emit_vertex, [], { stream: r.integer(1) });
  else if (opcode === Spv.EndStreamPrimitive) buildIntrinsic(r, Op.end_primitive, [], { stream: r.integer(1) });
  else if (opcode === Spv.ReadClockKHR) buildIntrinsic(r, Op.shader_clock, [], { scope: memory.scopeAt(r, 3) });
  else if (opcode === Spv.ControlBarrier || opcode === Spv.MemoryBarrier) memory.readBarrier(r);
  else if (opcode === Spv.CopyMemory) memory.readCopyMemory(r);
  else if (opcode === Spv.ArrayLength) memory.readArrayLength(r);
  else if (opcode >= Spv.IAddCarry && opcode <= Spv.SMulExtended) readPaired(r);
  else if (opcode >= Spv.SDot && opcode <= Spv.SUDot) readIntegerDot(r);
  else if (opcode === Spv.Undef) readBlank(r);
  else if (opcode === Spv.Line || opcode === Spv.NoLine) r.lines.record(r);
  else if (opcode !== Spv.Nop && opcode !== Spv.AssumeTrueKHR) throw r.unsupported();
}

export function readInstruction(r: Reader): void {
  r.b.span = r.at;
  r.b.flags = Flag.None;
  switch (r.opcode) {
    case Spv.Load:
      memory.readLoad(r);
      break;
    case Spv.Store:
      memory.readStore(r);
      break;
    case Spv.AccessChain:
    case Spv.InBoundsAccessChain:
    case Spv.PtrAccessChain:
      memory.readAccessChain(r);
      break;
    case Spv.Variable:
      memory.readLocalVariable(r);
      break;
    case Spv.ExtInst:
    case Spv.ExtInstWithForwardRefsKHR:
      readExtended(r);
      break;
    case Spv.CompositeConstruct:
      readConstruct(r);
      break;
    case Spv.FunctionCall:
      readCall(r);
      break;
    case Spv.VectorTimesScalar:
      readVectorTimesScalar(r);
      break;
    case Spv.Bitcast:
    case Spv.ConvertPtrToU:
    case Spv.ConvertUToPtr:
      readBitcast(r);
      break;
    case Spv.CopyObject:
    case Spv.CopyLogical:
    case Spv.ExpectKHR:
      readCopy(r);
      break;
    default:
      if (!readExpression(r, r.opcode, 3) && !readImageInstruction(r)) readRare(r);
  }
}
