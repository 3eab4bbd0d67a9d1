/**
 * Inserts movs until a back end can fold every register load into its users, and every store into its producer.
 *
 *     %a = load_reg %r                  %a = load_reg %r
 *     %b = load_reg %r                  %b = load_reg %r
 *     %c = iadd %a, 3             →     %c = iadd %a, 3
 *     store_deref @out, %b              store_deref @out, %b
 *     store_reg %r, %c                  %1 = mov %c
 *                                       store_reg %r, %1
 *
 * Without the mov, the addition would write the register before the output reads it. One walk finds the hazards,
 * for the pass and for its checker alike.
 */
import { Builder } from '../../ir/builder.ts';
import type { Block } from '../../ir/control-flow.ts';
import type { Instr, Value } from '../../ir/instr.ts';
import type { Func, Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { isRegisterLoad, isRegisterStore, type Register } from '../../ir/registers.ts';
import { fullMask } from '../../ir/swizzle.ts';
import { forEachBlock } from '../../ir/walk.ts';
import { eachFunction } from '../pass.ts';
import { copyOf } from './to-regs.ts';

/** Told of a load or a store that cannot fold, and of the rule that it breaks. It may insert the mov. */
export type HazardReport = (access: Instr, rule: string) => void;

/** When a register was last touched. */
class History {
  /** By a load, or by an instruction that uses one. */
  read = 0;
  stored = 0;
  readonly storedByChannel: number[];

  constructor(register: Register) {
    this.storedByChannel = new Array<number>(register.type.components).fill(0);
  }
}

/** Walks the blocks in order. An instruction's `note` is the time at which it was passed. */
class Walk {
  private time = 0;
  private readonly mark: number;
  private readonly histories = new Map<Register, History>();

  constructor(
    fn: Func,
    private readonly report: HazardReport,
  ) {
    this.mark = fn.module.newMark();
  }

  loads(block: Block): void {
    for (let instr = block.first; instr !== null; instr = instr.next) {
      this.checkLoadsUsedBy(instr);
      if (isRegisterStore(instr)) this.historyOf(instr).stored = ++this.time;
      else if (isRegisterLoad(instr)) {
        const rule = placementHazard(instr);
        if (rule === null) this.pass(instr);
        else this.report(instr, rule);
      }
    }
    if (block.next !== null && block.next.kind !== 'loop') this.checkLoadsUsedBy(block.next.test);
  }

  stores(block: Block): void {
    for (let instr = block.first; instr !== null; instr = instr.next) {
      this.pass(instr);
      if (isRegisterStore(instr)) {
        const rule = this.storeHazard(instr);
        this.noteReads(instr);
        if (rule !== null) this.report(instr, rule);
        const { storedByChannel } = this.historyOf(instr);
        for (let i = 0; i < storedByChannel.length; i++) if ((instr.imm >> i) & 1) storedByChannel[i] = this.time;
      } else this.noteReads(instr);
    }
  }

  private pass(instr: Instr): void {
    instr.mark = this.mark;
    instr.note = ++this.time;
  }

  private timeOf(instr: Instr): number {
    return instr.mark === this.mark ? (instr.note as number) : 0;
  }

  private historyOf(access: Instr): History {
    const register = access.src(0);
    let history = this.histories.get(register);
    if (history === undefined) {
      history = new History(register);
      this.histories.set(register, history);
    }
    return history;
  }

  private checkLoadsUsedBy(user: Instr): void {
    for (let i = 0; i < user.arity; i++) {
      const load = user.src(i);
      if (load.op !== Op.load_reg || load.mark !== this.mark) continue;
      if (this.historyOf(load).stored < this.timeOf(load)) continue;
      load.mark = 0;
      this.report(load, 'no store to its register lies between a load and a use');
    }
  }

  private noteReads(instr: Instr): void {
    if (isRegisterLoad(instr)) this.historyOf(instr).read = this.time;
    for (let i = 0; i < instr.arity; i++) {
      if (isRegisterLoad(instr.src(i))) this.historyOf(instr.src(i)).read = this.time;
    }
  }

  private storeHazard(store: Instr): string | null {
    const register = store.src(0);
    const producer = store.src(1);
    if (producer.floats || isRegisterLoad(producer) || producer.op === Op.phi) {
      return 'a stored value is computed by an instruction';
    }
    if (!producer.hasOneUse || producer.block !== store.block) return "a store is its value's only use, in its block";
    if (producer.op.kind !== 'alu' && store.imm !== fullMask(register.type.components)) {
      return 'only an ALU instruction writes some channels';
    }
    // This also puts the index before the producer.
    if (store.op === Op.store_reg_indirect && (producer.op !== Op.mov || producer !== store.prev)) {
      return 'an indirect store follows its own mov';
    }
    const produced = this.timeOf(producer);
    if (this.timeOf(register) > produced) return 'a register is declared before what it stores is computed';
    const { read, storedByChannel } = this.historyOf(store);
    if (read > produced) return 'a register is not read between a store and its producer';
    const isOverwritten = storedByChannel.some((time, i) => time > produced && (store.imm >> i) & 1);
    return isOverwritten ? 'the same channel is not stored between a store and its producer' : null;
  }
}

function placementHazard(load: Value): string | null {
  if (load.op === Op.load_reg_indirect && load.firstUse !== null) {
    const hasMov = load.hasOneUse && load.firstUse.user === load.next && load.next.op === Op.mov;
    return hasMov ? null : 'an indirect load is followed by its own mov';
  }
  for (let use = load.firstUse; use !== null; use = use.next) {
    if (use.user.op === Op.phi || use.block !== load.block) return 'a load is used only in its block';
  }
  return null;
}

/** Reports each load and store of a function that is not trivial. */
export function findHazards(fn: Func, report: HazardReport): void {
  // Loads come first, since their repair can only help a store.
  const loads = new Walk(fn, report);
  forEachBlock(fn.body, (block) => loads.loads(block));
  const stores = new Walk(fn, report);
  forEachBlock(fn.body, (block) => stores.stores(block));
}

export function trivializeFunction(fn: Func): boolean {
  const b = new Builder(fn);
  let progress = false;
  findHazards(fn, (access) => {
    progress = true;
    b.span = access.span;
    if (isRegisterStore(access)) access.use(1).set(copyOf(b.moveTo(access.block!, access), access.src(1)));
    else {
      const uses = access.uses();
      const copy = copyOf(b.moveTo(access.block!, access.next), access);
      for (const use of uses) use.set(copy);
    }
  });
  return progress;
}

export function trivializeRegisters(module: Module): boolean {
  return eachFunction(module, (fn) => {
    const { form } = fn;
    if (form === 'ssa' || form === 'registers') fn.form = 'trivial';
    return trivializeFunction(fn) || fn.form !== form;
  });
}
