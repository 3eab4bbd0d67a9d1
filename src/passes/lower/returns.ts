/**
 * Leaves no return but that of a function's result, at its end. What follows an early return moves to the other arm of
 * its if, or is guarded by a flag; in a loop or a switch the return becomes a break.
 *
 *     if %c { return 1.0 }          if %c { store_deref @result, 1.0 }
 *     %1 = fsin %x            →     else  { %1 = fsin %x; store_deref @result, %1 }
 *     return %1                     return (load_deref @result)
 *
 * The flag and the result are variables until `vars_to_ssa`. Halts stay.
 */
import { Builder } from '../../ir/builder.ts';
import type { Block, CfList, Construct } from '../../ir/control-flow.ts';
import { afterConstruct, endOf, endOfList, startOf } from '../../ir/cursor.ts';
import { deleteRange, extract, extractList, reinsert, removeJump } from '../../ir/edit.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { BOOL, VOID } from '../../ir/types.ts';
import { eachFunction } from '../pass.ts';
import { repairFunction } from '../repair-ssa.ts';

/** Each early return nests what follows it one deeper. With more than this, one loop that runs once holds them all. */
const MAX_NESTED_RETURNS = 16;

type Returns = 'never' | 'sometimes' | 'always';

export function earlyReturns(fn: Func): Instr[] {
  const returns: Instr[] = [];
  for (let block: Block = fn.start; block !== fn.body.last; block = block.following!) {
    if (block.last !== null && block.last.op === Op.jump_return) returns.push(block.last);
  }
  return returns;
}

class ReturnLowering {
  private readonly b: Builder;
  private readonly result: Variable | null;
  private readonly flag: Variable;
  private isFlagRead = false;

  constructor(private readonly fn: Func) {
    this.b = new Builder(fn);
    this.result =
      fn.returnType === VOID ? null : fn.addLocal('result', fn.returnType, fn.relaxed ? { precision: 'mediump' } : {});
    this.flag = fn.addLocal('returned', BOOL);
  }

  lower(count: number): void {
    const { b, fn, flag, result } = this;
    const wrapper = count > MAX_NESTED_RETURNS ? this.wrapInLoop() : null;
    this.list(wrapper ?? fn.body, wrapper !== null);
    if (result !== null && !b.enter(fn.body).hasJumped) b.return(b.load(result));
    if (this.isFlagRead) b.at(startOf(fn.start)).store(flag, b.bool(false));
    else {
      for (const { user } of flag.deref.uses()) user.remove();
      fn.locals.pop();
    }
    if (this.isFlagRead || wrapper !== null) repairFunction(fn);
  }

  private wrapInLoop(): CfList {
    const { b } = this;
    const piece = extractList(this.fn.body);
    const { body } = b.enter(this.fn.body).pushLoop();
    if (!b.at(reinsert(piece, b.cursor)).hasJumped) b.break();
    return body;
  }

  /** Works from the end, so that what moves into an arm is already lowered. */
  private list(list: CfList, canBreak: boolean): Returns {
    let returns: Returns = 'never';
    for (let block = list.last; ; ) {
      const construct = block.prev;
      if (block.last?.op === Op.jump_return) {
        this.replaceReturn(block, canBreak);
        returns = 'always';
      } else if (block.jump !== null && returns === 'always') returns = 'sometimes';
      if (construct === null) return returns;
      returns = this.construct(construct, canBreak, returns);
      block = construct.prev;
    }
  }

  private replaceReturn(block: Block, canBreak: boolean): void {
    const { b, result } = this;
    deleteRange(endOf(block), endOfList(block.list));
    const jump = block.last!;
    b.replacing(jump);
    if (result !== null) b.store(result, jump.src(0));
    b.store(this.flag, b.bool(true));
    removeJump(jump);
    if (canBreak) b.at(endOf(block)).break();
  }

  /** @param rest Whether what follows the construct in its list returns. */
  private construct(construct: Construct, canBreak: boolean, rest: Returns): Returns {
    const { b } = this;
    const arms = construct.lists.map((list) => this.list(list, canBreak || construct.kind !== 'if'));
    if (arms.every((arm) => arm === 'never')) return rest;
    const always = construct.kind === 'if' && arms.every((arm) => arm === 'always');
    if (canBreak) {
      if (construct.kind !== 'if') b.at(afterConstruct(construct)).if(this.readFlag(), () => b.break());
      return 'sometimes';
    }
    const { list } = construct;
    const other =
      construct.kind === 'if' && arms.includes('always') ? construct.lists[arms.indexOf('never')] : undefined;
    if (other !== undefined && other.last.jump === null) {
      for (const phi of construct.next.phis()) phi.replaceWith(phi.labelled(other)!);
      this.moveRest(construct, () => other);
    } else if (always) deleteRange(afterConstruct(construct), endOfList(list));
    else if (construct.next.firstAfterPhis !== null || construct.next !== list.last) {
      this.moveRest(construct, () => b.enter(list).pushIf(this.readFlag()).elseList);
    }
    return always || rest === 'always' ? 'always' : 'sometimes';
  }

  private moveRest(construct: Construct, destination: () => CfList): void {
    const piece = extract(afterConstruct(construct), endOfList(construct.list));
    reinsert(piece, endOfList(destination()));
  }

  private readFlag(): Instr {
    this.isFlagRead = true;
    return this.b.load(this.flag);
  }
}

export function lowerFunctionReturns(fn: Func): boolean {
  const { length } = earlyReturns(fn);
  if (length > 0) new ReturnLowering(fn).lower(length);
  return length > 0;
}

function dropFinalReturn(fn: Func): boolean {
  const { jump } = fn.body.last;
  if (jump?.op !== Op.jump_return || jump.arity > 0) return false;
  removeJump(jump);
  return true;
}

export function lowerReturns(module: Module): boolean {
  return eachFunction(module, (fn) => lowerFunctionReturns(fn) || dropFinalReturn(fn));
}
