/** Makes the IR of calls and of the functions that they reach. Arguments are copied in and out, as GLSL has it. */
import type { VariableMode } from '../../../../ir/attributes.ts';
import type { Datum } from '../../../../ir/bits.ts';
import { evaluator } from '../../../../ir/evaluate.ts';
import { type Deref, Flag, type Value } from '../../../../ir/instr.ts';
import type { Func } from '../../../../ir/module.ts';
import { holdsHandle, isAggregate, type Type, U32, VOID, withoutArrays } from '../../../../ir/types.ts';
import { copyStored } from '../../../../passes/interface/stored-booleans.ts';
import { convert } from '../../../source/operators.ts';
import { fold } from '../fold.ts';
import {
  Fact,
  flagsOf,
  Is,
  isDeadAndUndefined,
  Kind,
  type Node,
  Passing,
  PRECISION_NAMES,
  rootOf,
  type Signature,
} from '../tree.ts';
import { ATOMIC_UINT, isOpaque, isStorageImage, withElement } from '../types.ts';
import { type Emitter, isRelaxed } from './emitter.ts';
import {
  emitCopy,
  emitInto,
  emitPlace,
  emitTarget,
  emitValue,
  emitValues,
  readTarget,
  writeTarget,
} from './expressions.ts';
import { emitStatement } from './statements.ts';

/** An argument whose parameter's last value goes back to it after the call. */
interface CopyBack {
  arg: Node;
  target: Deref;
  copy: Deref;
}

/** @param result Where a struct or an array is returned. */
export function emitCall(e: Emitter, node: Node, result: Deref | null): Value {
  const { signature, list } = node;
  const { builtin, parameters } = signature;
  if (builtin !== null && builtin.emit === null) {
    const values = emitValues(e, list);
    return builtin.compute!(e.at(node), values, signature);
  }
  if (isDeadAndUndefined(node)) return e.module.undef(node.type.shape === 0 ? U32 : node.type);
  const args: Value[] = [];
  const copies: CopyBack[] = [];
  let sampler: Deref | null = null;
  for (let i = 0; i < list.length; i++) {
    const arg = list[i];
    const { type, passing } = parameters[i];
    if (passing & Passing.Out) args.push(emitOutArgument(e, node, i, copies));
    else if (passing === Passing.InPlace) args.push(emitPlace(e, arg));
    else if (type.shape !== 0) args.push(emitValue(e, arg));
    else if (passing & Passing.Constant) args.push(flattened(e, arg));
    else if (arg.kind === Kind.Construct && isOpaque(type)) {
      args.push(emitPlace(e, arg.list[0]));
      sampler = emitPlace(e, arg.list[1]);
    } else args.push(holdsHandle(type) || canShare(node, i) ? emitPlace(e, arg) : emitCopy(e, arg));
  }
  if (result !== null) args.push(result);
  const callee = builtin === null ? functionOf(e, signature, node) : null;
  const b = e.at(node);
  const value = callee === null ? builtin!.emit!({ b, args, sampler, signature, unit: e.unit }) : b.call(callee, args);
  for (const { arg, target, copy } of copies) {
    if (copy.type.shape === 0) copyStored(e.plain(node), target, copy);
    else writeTarget(e, arg, target, convert(b, b.load(copy), copy.type, arg.type));
  }
  return value;
}

/** A constant array of vectors as one long vector. */
function flattened(e: Emitter, array: Node): Value {
  const { type, constant } = evaluator.vec(fold(array) as Datum[]);
  return e.module.constant(type, constant);
}

/**
 * Whether the callee can work on the argument itself, because nothing could tell that from a copy: it is the caller's
 * own, no other argument is in the same variable or could change it, and the callee changes it only if it is `out`.
 */
function canShare({ list, signature }: Node, index: number): boolean {
  const root = rootOf(list[index]);
  if (root.kind !== Kind.Variable || root.definition.mode !== 'function_temp' || signature.builtin !== null) {
    return false;
  }
  const isWritten = (signature.linkedTo ?? signature).variables[index]?.isWritten;
  if (isWritten && !(signature.parameters[index].passing & Passing.Out)) return false;
  return list.every((other, i) => {
    if (i === index) return true;
    const isValue = other.type.shape !== 0 && signature.parameters[i].passing === Passing.In;
    return !(i > index && other.facts & Fact.HasEffects) && (isValue || rootOf(other).data !== root.data);
  });
}

function emitOutArgument(e: Emitter, call: Node, index: number, copies: CopyBack[]): Deref {
  const arg = call.list[index];
  const { type, passing } = call.signature.parameters[index];
  const target = emitTarget(e, arg);
  if (arg.kind === Kind.Variable && arg.type === type && canShare(call, index)) return target;
  const copy = e.temporary(type);
  if (passing === Passing.Out) {
    if (e.zeroes && call.signature.builtin === null) e.storeZero(copy);
  } else if (type.shape === 0) copyStored(e.plain(arg), copy, target);
  else e.b.store(copy, readTarget(e, arg, target));
  copies.push({ arg, target, copy });
  return copy;
}

function modeOfParameter(type: Type): VariableMode {
  if (!holdsHandle(type)) return 'function_temp';
  const element = withoutArrays(type);
  return element === ATOMIC_UINT ? 'ssbo' : isStorageImage(element) ? 'image' : 'uniform';
}

/** The function with its parameters. It gets its body when its turn in `e.reached` comes. */
export function functionOf(e: Emitter, declared: Signature, at: { span: number }): Func {
  const signature = declared.linkedTo ?? declared;
  if (signature.ir !== null) return signature.ir;
  const { name, returnType, variables, parameters } = signature;
  if (signature.body === null) throw e.module.error(`'${name}' is declared, but never defined`, at);
  const fn = e.module.addFunction(name, isAggregate(returnType) ? VOID : returnType);
  fn.relaxed = returnType.bits === 32 && isRelaxed(signature.precision);
  variables.forEach((variable, i) => {
    const { type, precision, is } = variable;
    const { passing } = parameters[i];
    if (passing === Passing.In && type.shape !== 0) {
      variable.ir = fn.addParam(variable.name, type);
      if (isRelaxed(precision) && type.bits === 32) variable.ir.flags |= Flag.Relaxed;
      return;
    }
    const mode = modeOfParameter(type);
    if (mode === 'uniform' && variable.isWritten) {
      throw e.module.error('writing to a parameter that holds a texture is not supported', variable);
    }
    const direction = passing === Passing.In ? 'in' : passing === Passing.Out ? 'out' : 'inout';
    const param = fn.addDerefParam(variable.name, mode === 'ssbo' ? withElement(type, U32, 4) : type, mode, direction);
    Object.assign(param.qualifiers, flagsOf(is), isRelaxed(precision) && { precision: PRECISION_NAMES[precision] });
    variable.ir = param.deref;
  });
  if (isAggregate(returnType)) fn.addDerefParam('result', returnType, 'function_temp', 'result');
  signature.ir = fn;
  e.reached.push(signature);
  return fn;
}

/** Gives each value parameter that the body assigns to a variable of its own. */
export function emitParameters(e: Emitter, { variables }: Signature): void {
  for (const variable of variables) {
    const param = variable.ir!;
    if (param.op.kind === 'deref' || !(variable.isWritten || variable.is & Is.Precise)) continue;
    variable.ir = e.local(variable, variable.type);
    e.b.store(variable.ir, param);
  }
}

export function emitReturn(e: Emitter, node: Node): void {
  const given: Node | null = node.a;
  const { flags } = e;
  if (e.signature.isPrecise) e.flags |= Flag.Exact;
  const value = given !== null && given.type.shape !== 0 ? emitValue(e, given) : undefined;
  if (e.result !== null) emitInto(e, given, e.result);
  else if (given?.type === VOID) emitStatement(e, given);
  e.flags = flags;
  e.plain(node).return(value);
}
