/**
 * Which type each value is produced as, and which type each source is wanted as. Values are only bits, but every
 * output format is typed: a writer calls `settleValueTypes`, and then casts a source exactly where `wantedType(use)`
 * differs from `use.def.type`. Constants and undefs need no cast, since they are written in the type of each use.
 *
 * An operation that only moves bits, or that works on either sign, follows its sources, so that a cast is put off
 * until something needs it.
 */
import type { TextureSource } from '../ir/attributes.ts';
import type { Instr, Use, Value } from '../ir/instr.ts';
import type { Func } from '../ir/module.ts';
import { type OperandType, TIED } from '../ir/ops/define.ts';
import * as Op from '../ir/ops.ts';
import { type BaseType, type ImageType, numericType, type Type, withBase } from '../ir/types.ts';

/** Whether a value is written in whatever type its use wants. */
export function isUntyped(value: Value): boolean {
  return value.op === Op.constant || value.op === Op.undef;
}

/** Corrects the hint in each `type` of a function to the type that the value is produced as. */
export function settleValueTypes(fn: Func): void {
  for (let block = fn.start; ; block = block.following!) {
    for (let instr = block.first; instr !== null; instr = instr.next) {
      if (instr.type.shape !== 0 && instr.op.kind !== 'deref') instr.type = producedType(instr);
    }
    if (block === fn.body.last) return;
  }
}

/** The whole type, before any swizzle, that a source must have. For a deref it is the deref's own. */
export function wantedType(use: Use, index: number): Type {
  const { user, def } = use;
  const { op } = user;
  if (op.kind === 'alu' && def.type.base === 'float' && op.input(index).base === 'float') return def.type;
  if (def.op.kind === 'deref') return def.type;
  if (op === Op.store_deref || op === Op.deref_atomic || op === Op.deref_atomic_store) return user.src(0).type;
  if (op === Op.call) return user.callee.params[index].type;
  if (op === Op.jump_return) return user.block!.list.fn.returnType;
  if (op === Op.deref_cast && def.type.kind === 'pointer') return def.type;
  const operand = op.input(index);
  if (operand.base === 'any' && operand.bits === TIED && user.type.kind === 'pointer') return user.type;
  return retyped(def.type, wantedBase(use, operand));
}

function retyped(type: Type, base: BaseType): Type {
  if (type.bits === 1) base = 'bool';
  return type.base === base && type.kind === 'numeric' ? type : withBase(type, base);
}

function isConcrete(base: OperandType['base']): base is BaseType {
  return base === 'float' || base === 'int' || base === 'uint' || base === 'bool';
}

/** Either sign will do, so a value keeps the one that it has. */
function asInteger(base: BaseType): BaseType {
  return base === 'int' ? 'int' : 'uint';
}

function texelBase(instr: Instr): BaseType {
  return (instr.src(0).type as ImageType).element.base;
}

function wantedBase({ user, def, label }: Use, operand: OperandType): BaseType {
  const { op } = user;
  if (op.kind === 'texture') return textureSourceBase(user, label as TextureSource, def.type.base);
  if (isConcrete(operand.base)) return operand.base;
  if (op.kind === 'branch') return asInteger(def.type.base);
  if (operand.bits !== TIED) return operand.base === 'any' ? def.type.base : asInteger(def.type.base);
  if (op.output.base === operand.base && op.output.bits === TIED) return user.type.base;
  // A comparison or a bitcast: the sources need only agree with each other.
  const base = sourcesBase(user) ?? user.src(isUntyped(user.src(0)) ? user.arity - 1 : 0).type.base;
  return operand.base === 'any' ? base : asInteger(base);
}

function textureSourceBase(instr: Instr, role: TextureSource, own: BaseType): BaseType {
  if (role === 'data' || role === 'compare') return texelBase(instr);
  if (role === 'offset') return 'int';
  const { op } = instr;
  const samples = op === Op.tex || op === Op.txb || op === Op.txl || op === Op.txd || op === Op.tg4 || op === Op.lod;
  return samples && role !== 'layer' ? 'float' : own === 'uint' ? 'uint' : 'int';
}

function producedType(instr: Instr): Type {
  const { op, type } = instr;
  const { base } = op.output;
  if (isConcrete(base)) return op === Op.deref_address ? type : retyped(type, base);
  if (op.kind === 'input') return type;
  if (op === Op.call) return instr.callee.returnType;
  if (op.kind === 'texture') {
    if (base === 'integer') return retyped(type, asInteger(type.base));
    const compares = instr.indexOfLabel('comparator') >= 0;
    return numericType(compares ? 'float' : texelBase(instr), type.bits, type.components);
  }
  if (op.inputs[0].base === 'deref') return instr.src(0).type;
  const reduces = op.kind === 'intrinsic' ? instr.attrs.reduction : undefined;
  if (reduces !== undefined) return retyped(type, reductionBase(reduces, instr.src(0).type.base));
  if (base === 'any' && type.kind === 'pointer') return type;
  const followed = op.output.bits === TIED ? (sourcesBase(instr) ?? usersBase(instr) ?? type.base) : type.base;
  return retyped(type, base === 'integer' ? asInteger(followed) : followed);
}

function reductionBase(operation: string, own: BaseType): BaseType {
  if (operation[0] === 'f') return 'float';
  if (operation[0] === 'u') return 'uint';
  return operation === 'imin' || operation === 'imax' ? 'int' : asInteger(own);
}

/** The base that all the typed sources which are tied to each other have, if there is one. */
function sourcesBase(instr: Instr): BaseType | null {
  const { op } = instr;
  let agreed: BaseType | null = null;
  for (let i = 0; i < instr.arity; i++) {
    const def = instr.src(i);
    if (op.input(i).bits !== TIED || isUntyped(def)) continue;
    // What a loop's back edge carries is not settled yet, so its opcode is a better guide than its hint.
    const made = def.op.output.base;
    const base = isConcrete(made) ? made : def.type.base;
    if (agreed !== null && base !== agreed) return null;
    agreed = base;
  }
  return agreed;
}

/** The base that the only user insists on, if it does. */
function usersBase(instr: Instr): BaseType | null {
  if (!instr.hasOneUse) return null;
  const { user } = instr.firstUse!;
  if (user.op === Op.store_deref) return user.src(0).type.base;
  if (user.op.kind !== 'alu') return null;
  let index = 0;
  while (user.use(index) !== instr.firstUse) index++;
  const { base, bits } = user.op.input(index);
  return bits === TIED && isConcrete(base) ? base : null;
}
