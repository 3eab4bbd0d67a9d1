/** The rules that one instruction can be checked against by itself: its sources and its result fit its opcode. */
import type { VariableMode } from './attributes.ts';
import type { Instr, Use } from './instr.ts';
import type { Func } from './module.ts';
import { FREE, type OperandType, TIED, Trait } from './ops/define.ts';
import * as Op from './ops.ts';
import { fullMask, maskOf } from './swizzle.ts';
import { childType, isValueType, numericType, sameStructure, sameType, type Type, VOID } from './types.ts';

/** Reports the rule if the condition is false. */
export type Check = (condition: boolean, rule: string) => void;

const WIDTHS = [1, 2, 3, 4, 5, 8, 16];
const SIZES = [1, 8, 16, 32, 64];
const READ_ONLY_MODES = ['shader_in', 'system_value', 'uniform', 'ubo', 'push_const', 'constant'];

export function isWritable(mode: VariableMode): boolean {
  return !READ_ONLY_MODES.includes(mode);
}

const isDeref = (instr: Instr): boolean => instr.op.kind === 'deref';

export function validateInstr(instr: Instr, fn: Func, check: Check): void {
  const { op, type } = instr;
  if (op.kind !== 'deref' && type !== VOID) {
    check(isValueType(type), 'a value is a scalar, a vector, a matrix or an address');
    check(WIDTHS.includes(type.components) && SIZES.includes(type.bits), 'a value has a legal width and bit size');
  }
  for (const use of instr.sources()) {
    check(use.def.type !== VOID, 'a source has a result');
    check(op.kind === 'alu' || use.isWhole, 'only ALU sources are swizzled');
    check(maskOf(use.swizzle) <= fullMask(use.def.type.components), 'a swizzle reads components that exist');
    check(use.def.type.columns <= 1 || use.isWhole, 'a matrix is not swizzled');
  }
  if (op === Op.call) validateCall(instr, check);
  else if (op.kind === 'texture') validateTexture(instr, check);
  else if (op === Op.jump_return) {
    const shape = instr.arity === 0 ? 0 : instr.src(0).type.shape;
    check(instr.arity <= 1 && shape === fn.returnType.shape, "a return has the function's result");
  } else {
    validateSignature(instr, check);
    if (op.kind === 'alu') validateShapes(instr, check);
    else if (op.kind === 'deref') validateDeref(instr, check);
    else if (op.kind === 'intrinsic' && op.inputs[0]?.base === 'deref') validateAccess(instr, check);
  }
}

function validateSignature(instr: Instr, check: Check): void {
  const { op, type, arity } = instr;
  const { length } = op.inputs;
  check(op.has(Trait.Variadic) ? arity >= length - 1 : arity === length, `${op.name} takes ${length} sources`);
  let tiedBits = 0;
  let tiedWidth = 0;
  const fit = (operand: OperandType, { bits, columns }: Type, width: number, what: string): void => {
    if (operand.bits === TIED) tiedBits ||= bits;
    if (operand.width === TIED) tiedWidth ||= width;
    const fitsBits = operand.bits === FREE || bits === (operand.bits || tiedBits);
    check(fitsBits && (operand.base !== 'float' || bits >= 16), `the bit size of ${what} fits '${op.signature}'`);
    const fitsWidth = operand.width === FREE || width === (operand.width || tiedWidth);
    check(fitsWidth && (operand.matrix || columns === 1), `the width of ${what} fits '${op.signature}'`);
  };
  check((op.output.base === 'void') === (type === VOID), 'it has a result exactly if its opcode has one');
  if (op.kind !== 'deref' && type !== VOID) fit(op.output, type, type.components, 'the result');
  instr.sources().forEach((use, i) => {
    const operand = op.input(i);
    check(isDeref(use.def) === (operand.base === 'deref'), 'a source is a deref exactly where the opcode takes one');
    if (operand.base !== 'deref') fit(operand, use.def.type, use.width, `source ${i}`);
  });
}

function typeRead({ def, width }: Use): Type {
  return numericType(def.type.base, def.type.bits, width, def.type.columns);
}

/** The rules of whole-vector operations that their signatures cannot state. */
function validateShapes(instr: Instr, check: Check): void {
  const { op, type } = instr;
  if (op.has(Trait.PerComponent)) return;
  const types = instr.sources().map(typeRead);
  const [a, b] = types;
  if (op === Op.vec) check(type.components === instr.arity, 'a vec has one source a component');
  else if (op === Op.mat) {
    const fits = types.every(({ components }) => components === type.components);
    check(fits && type.columns === instr.arity && type.columns > 1, 'a mat has one source a column');
  } else if (op === Op.column) {
    check(instr.imm < a.columns && a.columns > 1 && type.components === a.components, 'a column is one of its matrix');
  } else if (op === Op.bitcast) {
    check(type.bits * type.components === a.bits * a.components, 'a bitcast keeps the number of bits');
  } else if (op.resultType !== null) {
    check(op.resultType(a, b ?? a).shape === type.shape, "a matrix operation's result fits its sources");
    const isProduct = op === Op.mat_times_vec || op === Op.mat_times_mat || op === Op.vec_times_mat;
    check(
      !isProduct || (a.columns > 1 ? a.columns : a.components) === b.components,
      'the inner sizes of a product agree',
    );
  } else {
    const free = [type, ...types].filter((_, i) => (i === 0 ? op.output : op.input(i - 1)).width === FREE);
    check(
      free.every(({ components }) => components === free[0].components),
      'the vectors of one operation have one width',
    );
  }
}

function validateDeref(deref: Instr, check: Check): void {
  if (deref.op === Op.deref_cast) return;
  const parent = deref.src(0).type;
  if (deref.op === Op.deref_member) {
    check(parent.kind === 'struct' && deref.imm < parent.members.length, 'a member deref names a member of a struct');
  } else {
    check(parent.kind === 'array' || (deref.op === Op.deref_array && parent.components > 1), 'only arrays are indexed');
  }
  check(sameType(deref.type, childType(parent, deref.imm)), "a deref's type follows from its parent's");
}

function validateAccess(instr: Instr, check: Check): void {
  const { op } = instr;
  const deref = instr.src(0);
  if (op.has(Trait.Writes)) check(isWritable(deref.mode), 'read-only memory is not written');
  if (op === Op.load_deref || op === Op.deref_atomic) {
    check(instr.type.shape === deref.type.shape, 'a load has the shape of its deref');
  } else if (op === Op.store_deref) {
    const all = fullMask(deref.type.components);
    check(instr.src(1).type.shape === deref.type.shape, 'a stored value has the whole shape of its deref');
    check(instr.imm > 0 && instr.imm <= all, 'a write mask names some of the components');
    check(deref.type.columns === 1 || instr.imm === all, 'a matrix is stored whole');
  } else if (op === Op.copy_deref) {
    check(sameStructure(deref.type, instr.src(1).type), 'both sides of a copy have the same structure');
  }
}

function validateCall(call: Instr, check: Check): void {
  const { params, returnType } = call.callee;
  check(call.arity === params.length, 'a call has one source a parameter');
  check(call.type.shape === returnType.shape, "a call has its callee's result");
  params.forEach((param, i) => {
    const arg = call.src(i);
    check(isDeref(arg) === isDeref(param), 'an argument is a deref exactly where the parameter is');
    check(sameStructure(arg.type, param.type), 'an argument has the type of its parameter');
  });
}

function validateTexture(instr: Instr, check: Check): void {
  const sources = instr.sources();
  check(sources[0]?.label === 'texture', 'the first source of a texture instruction is its texture');
  check(new Set(sources.map(({ label }) => label)).size === sources.length, 'no texture source stands twice');
  check(instr.attrs.dim !== undefined, 'a texture instruction has a dimension');
  check((instr.op.output.base === 'void') === (instr.type === VOID), 'it has a result exactly if its opcode has one');
  for (const { label, def } of sources) {
    check(typeof label === 'string', 'every texture source has a role');
    check(isDeref(def) === (label === 'texture' || label === 'sampler'), 'only textures and samplers are derefs');
  }
}
