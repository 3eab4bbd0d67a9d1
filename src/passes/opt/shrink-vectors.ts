/**
 * Narrows vector operations to the components that are read, and to one where all channels compute the same.
 *
 *     %1: f32x4 = fmul %a.wzyx, %b.xxxx          %1: f32x2 = fmul %a.wz, %b.xx
 *     %2 = fneg %1.xy                      →     %2 = fneg %1
 *
 * It works from the end, so that narrowing a user lets its sources narrow too.
 */
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import { after, beforeJump } from '../../ir/cursor.ts';
import { Flag, type Instr, type Use } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import { TIED, Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import {
  broadcast,
  componentsOf,
  compose,
  fullMask,
  isBroadcast,
  maskOf,
  swizzleOf,
  swizzleOfMask,
  widthOf,
} from '../../ir/swizzle.ts';
import { scalarOf, vectorOf } from '../../ir/types.ts';
import { eachFunction } from '../pass.ts';

/** The components that are read; negative if some user is not an ALU instruction, and so cannot follow a change. */
function neededMask(value: Instr): number {
  let mask = 0;
  let isFixed = false;
  for (let use = value.firstUse; use !== null; use = use.next) {
    const { op, imm } = use.user;
    mask |= op === Op.store_deref ? imm : maskOf(use.swizzle);
    isFixed ||= op.kind !== 'alu';
  }
  return isFixed ? ~mask : mask;
}

/** Whether reading less of a source takes a shuffle that reading all of it did not. */
function costsShuffle({ def, isWhole }: Use): boolean {
  const follows = def.op === Op.vec || (def.op.has(Trait.PerComponent) && def.hasOneUse);
  return isWhole && !follows && def.op !== Op.constant && def.op !== Op.undef;
}

function isUniformAcross({ def, swizzle }: Use): boolean {
  return isBroadcast(swizzle) || (def.isConstant && def.constant.every((bits) => bits === def.constant[0]));
}

function everyChannelSource(instr: Instr, test: (use: Use) => boolean): boolean {
  for (let i = 0; i < instr.arity; i++) if (instr.op.input(i).width === TIED && !test(instr.use(i))) return false;
  return true;
}

/** Keeps the channels of `mask`. Users must be ALU instructions. */
function narrow(b: Builder, instr: Instr, mask: number): void {
  const kept = swizzleOfMask(mask);
  for (let i = instr.arity - 1; i >= 0; i--) {
    const use = instr.use(i);
    if (instr.op === Op.phi) use.set(b.at(beforeJump(use.block)).swizzle(use.def, kept), widthOf(kept));
    else if (instr.op !== Op.vec) {
      use.swizzle = instr.op.input(i).width === TIED ? compose(use.swizzle, kept) : use.swizzle;
    } else if ((mask & (1 << i)) === 0) instr.removeSource(i);
  }
  const places = componentsOf(kept);
  instr.type = vectorOf(instr.type, places.length);
  instr.flags &= ~Flag.Settled;
  if (instr.op === Op.vec && places.length === 1) instr.op = Op.mov;
  for (let use = instr.firstUse; use !== null; use = use.next) {
    use.swizzle = swizzleOf(componentsOf(use.swizzle).map((component) => places.indexOf(component)));
  }
}

function makeScalar(b: Builder, instr: Instr): void {
  const { type } = instr;
  const splat = b.replacing(instr).at(after(instr)).create(Op.mov, type);
  instr.replaceUses(splat);
  narrow(b, instr, 1);
  splat.addSource(instr, broadcast(0, type.components));
}

function undefineUnread(b: Builder, vec: Instr, mask: number): boolean {
  const unread = vec.sources().filter(({ def }, i) => !(mask & (1 << i)) && def.op !== Op.undef);
  for (const use of unread) use.set(b.undef(scalarOf(vec.type)), 1);
  return unread.length > 0;
}

function shrink(b: Builder, instr: Instr): boolean {
  const { op, type } = instr;
  const isArithmetic = op.has(Trait.PerComponent) && op !== Op.mov;
  if (!isArithmetic && op !== Op.vec && (op !== Op.phi || type.columns > 1)) return false;
  if (isArithmetic && everyChannelSource(instr, isUniformAcross)) {
    makeScalar(b, instr);
    return true;
  }
  const needed = neededMask(instr);
  const mask = needed < 0 ? ~needed : needed;
  if (mask === 0 || mask === fullMask(type.components) || widthOf(swizzleOfMask(mask)) > 4) return false;
  if (needed < 0) return op === Op.vec && undefineUnread(b, instr, mask);
  // Its users needed one shuffle, which narrowing saves.
  if (op !== Op.vec && instr.sources().filter(costsShuffle).length > 1) return false;
  narrow(b, instr, mask);
  return true;
}

export function shrinkFunction(fn: Func): boolean {
  const b = new Builder(fn);
  let progress = false;
  for (let block: Block | null = fn.body.last; block !== null; block = block.preceding) {
    for (let instr = block.last; instr !== null; instr = instr.prev) {
      if (instr.type.components > 1 && shrink(b, instr)) progress = true;
    }
  }
  return progress;
}

export function shrinkVectors(module: Module): boolean {
  return eachFunction(module, shrinkFunction);
}
