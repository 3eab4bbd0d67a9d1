/**
 * Says the operations that WGSL lacks in terms of those that it has. The long ones become functions of their own.
 *
 *     mod(a, b)      →    a - b * floor(a / b)
 *     isnan(a)       →    (bitcast<u32>(a) & 0x7fffffff) > 0x7f800000     since WGSL may assume that a == a
 *     inverse(m)     →    inverse3x3(m)
 */
import { Builder } from '../../ir/builder.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { numericType, withBase } from '../../ir/types.ts';
import { DOUBLE_WORD_RECIPES } from '../lower/alu/double-word.ts';
import { expandComposite } from '../lower/composites.ts';
import { zeroMissingDerivative } from '../lower/missing-derivatives.ts';
import { ballotArithmetic, compareWithFirst, isEqualityVote } from '../lower/subgroups.ts';
import { type Rewrite, rewriteDeeply } from '../pass.ts';
import { FUNCTIONS } from './functions.ts';

/** The big operations that are operators in WGSL. */
const OPERATORS = /^mat_times|times_mat$|div_total|^vector_extract/;

/** WGSL has these for vectors alone. */
const FOR_VECTORS = [
  Op.fdot,
  Op.normalize,
  Op.reflect,
  Op.refract,
  Op.faceforward,
  Op.bany,
  Op.ball,
  Op.vector_extract,
];

const HELPER_NAMES = new Map([
  [Op.inverse, 'inverse'],
  [Op.imod, 'modulo'],
  [Op.umul_high, 'umulHigh'],
]);

const EXPONENT_BITS = 0x7f80_0000;

function magnitudeBits(b: Builder, value: Value): Value {
  const single = value.type.bits === 32 ? value : b.convert(Op.f2f, value);
  return b.iand(single, 0x7fff_ffff);
}

/** WGSL exchanges only numbers between invocations. */
function exchangeAsNumbers(b: Builder, instr: Instr): Value {
  const { op, attrs } = instr;
  const [value, ...rest] = instr.sources().map(({ def }) => def);
  const type = numericType('int', 32, value.type.components);
  return b.ine(b.intrinsic(op, type, [b.convert(Op.b2i, value), ...rest], attrs), 0);
}

function lowerCollective(b: Builder, instr: Instr): Value | boolean | null {
  const { op, type } = instr;
  if (isEqualityVote(instr)) return compareWithFirst(b, instr);
  if (op === Op.read_invocation && !instr.src(1).isConstant) {
    return b.intrinsic(Op.shuffle, type, [instr.src(0), instr.src(1)]);
  }
  if (op.output.base !== 'any') return ballotArithmetic(b, instr);
  return op.inputs[0].base === 'any' && type.bits === 1 && exchangeAsNumbers(b, instr);
}

function expand(b: Builder, instr: Instr): Value | null {
  const { op } = instr;
  const source = (index: number): Value => b.read(instr.use(index));
  switch (op) {
    case Op.fisnan:
      return b.ult(EXPONENT_BITS, magnitudeBits(b, source(0)));
    case Op.fisinf:
      return b.ieq(magnitudeBits(b, source(0)), EXPONENT_BITS);
    case Op.fmod:
      return b.fsub(source(0), b.fmul(source(1), b.ffloor(b.fdiv(source(0), source(1)))));
    case Op.imod: {
      const remainder = b.irem(source(0), source(1));
      const hasWrongSign = b.iand(b.ine(remainder, 0), b.ilt(b.ixor(remainder, source(1)), 0));
      return b.bcsel(hasWrongSign, b.iadd(remainder, source(1)), remainder);
    }
    case Op.uadd_carry:
    case Op.usub_borrow:
    case Op.umul_high:
    case Op.imul_high:
    case Op.urol:
    case Op.uror:
      return DOUBLE_WORD_RECIPES[op.name as 'urol']!(b, [source(0), source(1)]);
    case Op.sdot_4x8:
    case Op.udot_4x8:
      // They are an optional feature of the language, on which only WGSL input has counted.
      return b.module.origin.language === 'wgsl' ? null : expandComposite(b, instr);
    default: {
      if (op.expand === null) return null;
      const isKept =
        (FUNCTIONS.has(op) || OPERATORS.test(op.name)) && (instr.use(0).width > 1 || !FOR_VECTORS.includes(op));
      return isKept ? null : expandComposite(b, instr);
    }
  }
}

function functionFor(module: Module, name: string, instr: Instr, args: Value[]): Func {
  const fn = module.addFunction(name, instr.type);
  const params = args.map(({ type }, i) => fn.addParam('ab'[i], withBase(type, instr.type.base)));
  const b = new Builder(fn);
  const whole = b.emit(instr.op, instr.type, ...params);
  b.return(whole);
  whole.replaceWith(expand(b.replacing(whole), whole)!);
  return fn;
}

/** The rewrite behind `lowerOperationsForWgsl`, to be applied deeply. */
export function operationLowering(module: Module): Rewrite {
  const functions = new Map<string, Func>();
  const callFunction = (b: Builder, instr: Instr, op: Opcode): Value => {
    const { columns, components, bits } = instr.type;
    const name = `${HELPER_NAMES.get(op)}${columns > 1 ? `${columns}x` : ''}${components > 1 ? components : ''}${bits === 16 ? 'h' : ''}`;
    const args = instr.sources().map((use) => b.read(use));
    if (!functions.has(name)) functions.set(name, functionFor(module, name, instr, args));
    return b.call(functions.get(name)!, args);
  };
  return (b, instr) => {
    const { op } = instr;
    if (op === Op.load_deref || op === Op.store_deref) return null;
    if (op.kind === 'intrinsic') return zeroMissingDerivative(b, instr) ?? lowerCollective(b, instr);
    if (op.kind !== 'alu') return null;
    // WGSL's only 16-bit type.
    if (op === Op.bitcast && instr.type.bits === 16) instr.type = withBase(instr.type, 'float');
    return HELPER_NAMES.has(op) ? callFunction(b, instr, op) : expand(b, instr);
  };
}

export function lowerOperationsForWgsl(module: Module): boolean {
  return rewriteDeeply(module, operationLowering(module));
}
