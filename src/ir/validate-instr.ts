/** The rules that one instruction can be checked against by itself: its sources and its result fit its opcode. */

import type { VariableMode } from './attributes.ts';
import { check } from './check.ts';
import type { Instr, Use } from './instr.ts';
import type { Func } from './module.ts';
import { FREE, type Opcode, type OperandType, TIED, Trait } from './ops/define.ts';
import * as Op from './ops.ts';
import { fullMask, maskOf } from './swizzle.ts';
import { childCount, childType, isValueType, numericType, sameStructure, sameType, type Type, VOID } from './types.ts';
import { validateTexture } from './validate-texture.ts';

const SCANS = [Op.reduce, Op.inclusive_scan, Op.exclusive_scan];
const WHOLE_LOADS = [
  Op.load_deref,
  Op.deref_atomic,
  Op.deref_atomic_load,
  Op.workgroup_uniform_load,
  Op.interp_at_centroid,
  Op.interp_at_sample,
  Op.interp_at_offset,
];
/** What takes booleans as well as integers. */
const LOGIC = [Op.inot, Op.iand, Op.ior, Op.ixor, Op.ieq, Op.ine, Op.ball_iequal, Op.bany_inequal, Op.vote_ieq];
const READ_ONLY_MODES = ['shader_in', 'system_value', 'uniform', 'ubo', 'push_const', 'constant'];

export function isWritable(mode: VariableMode): boolean {
  return mode === 'function_temp' || !READ_ONLY_MODES.includes(mode);
}

const isLegalWidth = (width: number): boolean => width <= 5 || width === 8 || width === 16;
const isLegalSize = (bits: number): boolean => bits === 32 || bits === 1 || bits === 16 || bits === 64 || bits === 8;
const isDeref = (instr: Instr): boolean => instr.op.kind === 'deref';

export function validateInstr(instr: Instr, fn: Func): void {
  const { op, type } = instr;
  if (op.kind !== 'deref' && type !== VOID) {
    check(isValueType(type), 'a value is a scalar, a vector, a matrix or an address');
    check(isLegalWidth(type.components) && isLegalSize(type.bits), 'a value has a legal width and bit size');
  }
  for (let i = 0; i < instr.arity; i++) {
    const use = instr.use(i);
    check(use.def.type !== VOID, 'a source has a result');
    check(op.kind === 'alu' || use.isWhole, 'only ALU sources are swizzled');
    check(maskOf(use.swizzle) <= fullMask(use.def.type.components), 'a swizzle reads components that exist');
    check(use.def.type.columns <= 1 || use.isWhole, 'a matrix is not swizzled');
  }
  if (op === Op.call) validateCall(instr);
  else if (op.kind === 'texture') validateTexture(instr);
  else if (op === Op.jump_return) {
    const shape = instr.arity === 0 ? 0 : instr.src(0).type.shape;
    check(instr.arity <= 1 && shape === fn.returnType.shape, "a return has the function's result");
  } else {
    validateSignature(instr);
    if (op.kind === 'alu') validateShapes(instr);
    else if (op.kind === 'deref') validateDeref(instr);
    else if (op.kind === 'intrinsic' && op.inputs[0]?.base === 'deref') validateAccess(instr);
    else if (op === Op.spec_constant) check(instr.arity <= 1, 'a specialisation constant has at most one default');
    else if (SCANS.includes(op)) check(instr.attrs.reduction !== undefined, 'a reduction names its operation');
  }
}

function fewestBits(op: Opcode, { base }: OperandType): number {
  if (base === 'float') return 16;
  return base === 'int' || base === 'uint' || (base === 'integer' && !LOGIC.includes(op)) ? 8 : 1;
}

/** Readers call this on every unusual instruction, so no message is made until a rule is broken. */
function validateSignature(instr: Instr): void {
  const { op, type, arity } = instr;
  const { length } = op.inputs;
  if (op.has(Trait.Variadic) ? arity < length - 1 : arity !== length) {
    check(false, `${op.name} takes ${length} sources`);
  }
  check((op.output.base === 'void') === (type === VOID), 'it has a result exactly if its opcode has one');
  let tiedBits = 0;
  let tiedWidth = 0;
  // The result goes first, as source -1.
  for (let i = op.kind === 'deref' || type === VOID ? 0 : -1; i < arity; i++) {
    const operand = i < 0 ? op.output : op.input(i);
    const value = i < 0 ? instr : instr.src(i);
    check(isDeref(value) === (operand.base === 'deref'), 'a source is a deref exactly where the opcode takes one');
    if (operand.base === 'deref') continue;
    const { bits, columns, components } = value.type;
    const width = i < 0 ? components : instr.use(i).width;
    if (operand.bits === TIED) tiedBits ||= bits;
    if (operand.width === TIED) tiedWidth ||= width;
    const fitsBits = (operand.bits === FREE || bits === (operand.bits || tiedBits)) && bits >= fewestBits(op, operand);
    const fitsWidth =
      (operand.width === FREE || width === (operand.width || tiedWidth)) && (operand.matrix || columns === 1);
    if (fitsBits && fitsWidth) continue;
    check(
      false,
      `the ${fitsBits ? 'width' : 'bit size'} of ${i < 0 ? 'the result' : `source ${i}`} fits '${op.signature}'`,
    );
  }
}

function typeRead({ def, width }: Use): Type {
  return numericType(def.type.base, def.type.bits, width, def.type.columns);
}

function everyWidthIs(instr: Instr, width: number): boolean {
  for (let i = 0; i < instr.arity; i++) {
    if (instr.op.input(i).width === FREE && instr.use(i).width !== width) return false;
  }
  return true;
}

/** The rules of whole-vector operations that their signatures cannot state. */
function validateShapes(instr: Instr): void {
  const { op, type, arity } = instr;
  if (op.has(Trait.PerComponent)) return;
  if (op === Op.vec) check(type.components === arity, 'a vec has one source a component');
  else if (op === Op.mat) {
    check(everyWidthIs(instr, type.components) && type.columns === arity && arity > 1, 'a mat has one source a column');
  } else if (op === Op.column) {
    const { columns, components } = instr.src(0).type;
    check(instr.imm < columns && columns > 1 && type.components === components, 'a column is one of its matrix');
  } else if (op === Op.bitcast) {
    check(
      type.bits * type.components === instr.src(0).type.bits * instr.use(0).width,
      'a bitcast keeps the number of bits',
    );
  } else if (op.resultType !== null) {
    const a = typeRead(instr.use(0));
    const b = typeRead(instr.use(arity - 1));
    const isSquare = a.columns === a.components && a.columns > 1;
    check(
      isSquare || (op !== Op.inverse && op !== Op.determinant),
      'only a square matrix has an inverse or a determinant',
    );
    check(op.resultType(a, b).shape === type.shape, "a matrix operation's result fits its sources");
    const isProduct = op === Op.mat_times_vec || op === Op.mat_times_mat || op === Op.vec_times_mat;
    check(
      !isProduct || (a.columns > 1 ? a.columns : a.components) === b.components,
      'the inner sizes of a product agree',
    );
  } else {
    const width = op.output.width === FREE ? type.components : instr.use(0).width;
    check(everyWidthIs(instr, width), 'the vectors of one operation have one width');
  }
}

function validateDeref(deref: Instr): void {
  if (deref.op === Op.deref_cast) return;
  const parent = deref.src(0).type;
  if (deref.op === Op.deref_member) {
    check(parent.kind === 'struct' && deref.imm < parent.members.length, 'a member deref names a member of a struct');
  } else {
    check(parent.kind === 'array' || (deref.op === Op.deref_array && parent.components > 1), 'only arrays are indexed');
  }
  check(sameType(deref.type, childType(parent, deref.imm)), "a deref's type follows from its parent's");
}

function wildcardLengths(deref: Instr): string {
  let lengths = '';
  for (let step = deref; step.op !== Op.deref_var && step.op !== Op.deref_cast; step = step.src(0)) {
    if (step.op === Op.deref_wildcard) lengths += ` ${childCount(step.src(0).type)}`;
  }
  return lengths;
}

function validateAccess(instr: Instr): void {
  const { op } = instr;
  const deref = instr.src(0);
  if (op.has(Trait.Writes)) check(isWritable(deref.mode), 'read-only memory is not written');
  check(op === Op.copy_deref || wildcardLengths(deref) === '', 'only a copy takes a wildcard');
  if (op.has(Trait.Variadic)) {
    const { atomic } = instr.attrs;
    check(atomic !== undefined, 'an atomic names its operation');
    check(instr.arity === op.inputs.length + Number(atomic === 'cmpxchg'), 'only cmpxchg has a comparand');
  }
  if (op === Op.array_length) {
    const isUnsized = deref.type.kind === 'array' && deref.type.length === 0;
    const isMember = deref.op === Op.deref_member || deref.variable?.qualifiers.parameter !== undefined;
    check(isUnsized && isMember, 'only a member without a length is asked for it');
  } else if (op === Op.deref_atomic_store) {
    check(instr.src(1).type.shape === deref.type.shape, 'a stored value has the whole shape of its deref');
  } else if (WHOLE_LOADS.includes(op)) {
    check(instr.type.shape === deref.type.shape, 'a load has the shape of its deref');
  } else if (op === Op.store_deref) {
    const all = fullMask(deref.type.components);
    check(instr.src(1).type.shape === deref.type.shape, 'a stored value has the whole shape of its deref');
    check(instr.imm > 0 && instr.imm <= all, 'a write mask names some of the components');
    check(deref.type.columns === 1 || instr.imm === all, 'a matrix is stored whole');
  } else if (op === Op.copy_deref) {
    check(sameStructure(deref.type, instr.src(1).type), 'both sides of a copy have the same structure');
    check(wildcardLengths(deref) === wildcardLengths(instr.src(1)), 'both sides of a copy have the same wildcards');
  }
}

function validateCall(call: Instr): void {
  const { params, returnType } = call.callee;
  check(call.arity === params.length, 'a call has one source a parameter');
  check(call.type.shape === returnType.shape, "a call has its callee's result");
  params.forEach((param, i) => {
    const arg = call.src(i);
    check(isDeref(arg) === isDeref(param), 'an argument is a deref exactly where the parameter is');
    check(sameStructure(arg.type, param.type), 'an argument has the type of its parameter');
  });
}
