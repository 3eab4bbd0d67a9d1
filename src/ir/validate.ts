/** Checks every invariant of the IR, and names the first one that is broken. */
import { BrokenRule, check } from './check.ts';
import { type Block, breakTarget, type CfList, type Construct, enclosingLoop, incomingEdges } from './control-flow.ts';
import { blockOrder, type Dominance, dominance } from './dominance.ts';
import type { Instr, Use, Value } from './instr.ts';
import type { Func, Module } from './module.ts';
import * as Op from './ops.ts';
import { Printer } from './print.ts';
import { validateInstr } from './validate-instr.ts';
import { validateRegisters } from './validate-registers.ts';
import { calleesFirst, forEachBlock } from './walk.ts';

/** The IR breaks a rule: a bug in whatever made or changed it. */
export class ValidationError extends Error {
  override name = 'ValidationError';

  constructor(
    readonly rule: string,
    readonly instr: Instr | null,
    where: string,
  ) {
    super(`invalid IR: broken rule: ${rule}\n${where}`);
  }
}

const NO_EDGES: ReadonlySet<unknown> = new Set();

class Validator {
  private fn: Func;
  private instr: Instr | null = null;
  private dominance!: Dominance;
  /** The place in program order of each instruction of the module. */
  private readonly places = new Map<Instr, number>();
  private readonly useCounts = new Map<Value, number>();
  private readonly inScope: Set<Value>;

  constructor(private readonly module: Module) {
    this.fn = module.specializations;
    this.inScope = new Set(module.variables.map(({ deref }) => deref));
  }

  validate(): void {
    try {
      this.whole();
    } catch (error) {
      throw error instanceof BrokenRule ? new ValidationError(error.message, this.instr, this.describe()) : error;
    }
  }

  private whole(): void {
    const { module } = this;
    for (const { mode, deref } of module.variables) {
      this.instr = deref;
      check(mode !== 'function_temp', 'a function_temp belongs to a function');
    }
    this.instr = null;
    const functions = new Set(module.functions);
    for (const entry of module.entryPoints) {
      check(functions.has(entry.fn), "an entry point's function is in the module");
      for (const { deref } of entry.interface) check(this.inScope.has(deref), 'an interface variable is in the module');
    }
    check(module.specializations.start.next === null, 'the specialisations are one block');
    this.func(module.specializations);
    for (const value of module.specializations.start.instructions()) this.inScope.add(value);
    for (const fn of module.functions) this.func(fn);
    const reached = calleesFirst(module, module.functions);
    check(reached.length === module.functions.length, 'a called function is in the module');
    for (const [value, count] of this.useCounts) this.useList(value, count);
    for (const value of [...this.places.keys(), ...this.inScope]) {
      if (value.firstUse !== null && !this.useCounts.has(value)) this.useList(value, 0);
    }
  }

  private func(fn: Func): void {
    this.fn = fn;
    this.instr = null;
    const own = [...fn.params, ...fn.locals.map(({ deref }) => deref)];
    for (const { mode, initializer, deref } of fn.locals) {
      this.instr = deref;
      check(mode === 'function_temp' && initializer === null, 'a local is a function_temp with no initialiser');
    }
    this.instr = null;
    for (const value of own) this.inScope.add(value);
    this.links(fn.body, null, 0);
    check(fn.end.first === null, 'the end block is empty');
    const cached = fn.analyse(blockOrder);
    fn.invalidate();
    const fresh = fn.analyse(blockOrder);
    check(fresh.length === cached.length && fresh.every((block, i) => block === cached[i]), 'no analysis is stale');
    this.dominance = fn.analyse(dominance);
    forEachBlock(fn.body, (block) => this.block(block));
    for (const value of own) {
      this.inScope.delete(value);
      this.useCounts.set(value, this.useCounts.get(value) ?? 0);
    }
  }

  /** Checks the tree itself, so that the later checks can walk it. */
  private links(list: CfList, parent: Construct | null, index: number): void {
    check(list.parent === parent && list.index === index && list.fn === this.fn, 'a list points at its parent');
    check(list.first.prev === null && list.last.next === null, 'a list begins and ends with a block');
    for (let block = list.first; ; block = block.next.next) {
      check(block.list === list, 'a block points at its list');
      let prev: Instr | null = null;
      for (let instr = block.first; instr !== null; prev = instr, instr = instr.next) {
        check(instr.block === block && instr.prev === prev, 'an instruction points at its block and its neighbours');
        check(!this.places.has(instr), 'an instruction stands once');
        this.places.set(instr, this.places.size);
      }
      check(block.last === prev, 'a block points at its last instruction');
      if (block.next === null) {
        check(block === list.last, 'a list points at its last block');
        return;
      }
      const construct = block.next;
      check(construct.prev === block && construct.next.prev === construct, 'blocks alternate with constructs');
      if (construct.kind === 'switch') {
        this.instr = construct.test;
        const values = construct.cases.flatMap(({ values }) => values);
        check(construct.cases.filter(({ isDefault }) => isDefault).length === 1, 'a switch has one default');
        check(new Set(values).size === values.length, 'the cases of a switch differ');
        this.instr = null;
      }
      if (construct.kind !== 'loop') this.places.set(construct.test, this.places.size);
      construct.lists.forEach((inner, i) => {
        this.links(inner, construct, i);
      });
    }
  }

  private block(block: Block): void {
    const edges = block.first?.op === Op.phi ? new Set<unknown>(incomingEdges(block)) : NO_EDGES;
    for (let instr = block.first; instr !== null; instr = instr.next) {
      this.instr = instr;
      check(instr.floats === (this.fn === this.module.specializations), 'only specialisations float in a block');
      check(
        !instr.floats || instr.op.kind === 'alu' || instr.op === Op.spec_constant,
        'a specialisation is arithmetic',
      );
      if (instr.op === Op.phi) this.phi(instr, edges);
      else if (instr.op.kind === 'jump') this.jump(instr);
      this.sources(instr);
    }
    if (block.next !== null && block.next.kind !== 'loop') {
      this.instr = block.next.test;
      this.sources(block.next.test);
    }
  }

  private phi(phi: Instr, edges: ReadonlySet<unknown>): void {
    const block = phi.block!;
    check(phi.prev === null || phi.prev.op === Op.phi, 'phis come first in a block');
    check(block.prev !== null || block.list.parent?.kind === 'loop', 'a phi stands where edges join');
    const sources = phi.sources();
    const labels = new Set(sources.map(({ label }) => label));
    const isComplete = labels.size === edges.size && phi.arity === edges.size;
    check(isComplete && sources.every(({ label }) => edges.has(label)), 'a phi has one source a predecessor');
    check(
      sources.every(({ def }) => def.type.shape === phi.type.shape),
      "a phi's sources have its shape",
    );
  }

  private jump(jump: Instr): void {
    const { op } = jump;
    const { list } = jump.block!;
    check(jump.next === null, 'a jump comes last in its block');
    if (op === Op.jump_break) {
      check(breakTarget(list) !== null, 'a break is in a loop or a switch');
      return;
    }
    if (op === Op.jump_continue) check(enclosingLoop(list) !== null, 'a continue is in a loop');
    for (let inner = list; inner.parent !== null; inner = inner.parent.list) {
      if (inner.parent.kind !== 'loop') continue;
      check(inner.index === 0, 'a continue list is left only by break');
      if (op === Op.jump_continue) return;
    }
  }

  private sources(instr: Instr): void {
    for (let i = 0; i < instr.arity; i++) {
      const use = instr.use(i);
      const { def } = use;
      check(use.user === instr, 'a source points at its instruction');
      this.useCounts.set(def, (this.useCounts.get(def) ?? 0) + 1);
      if (def.op === Op.constant || def.op === Op.undef) continue;
      if (def.floats && !instr.floats) check(this.inScope.has(def), 'a variable or a parameter is declared');
      else {
        check(this.places.has(def) && def.block!.list.fn === this.fn, 'a source is an instruction of this function');
        const inOrder =
          def.block !== use.block || instr.op === Op.phi || this.places.get(def)! < this.places.get(instr)!;
        check(inOrder && this.dominance.dominates(def.block!, use.block), 'a definition dominates its uses');
      }
    }
    validateInstr(instr, this.fn);
    validateRegisters(instr, this.fn);
  }

  private useList(value: Value, expected: number): void {
    this.instr = value.block === null ? null : value;
    this.fn = value.block?.list.fn ?? this.fn;
    const rule = 'a use list matches the sources exactly';
    let count = 0;
    for (let use = value.firstUse, prev: Use | null = null; use !== null; prev = use, use = use.next) {
      check(use.def === value && use.prev === prev && this.places.has(use.user), rule);
      count++;
    }
    check(count === expected, rule);
  }

  /** The offending instruction with the lines around it, named as in the module's text. */
  private describe(): string {
    const heading = `in function ${this.fn.name}`;
    if (this.instr === null) return heading;
    const marker = '  <-- here';
    const printer = new Printer((instr, line) => (instr === this.instr ? line + marker : line));
    const lines = printer.module(this.module).split('\n');
    const index = lines.findIndex((line) => line.endsWith(marker));
    return [`${heading}:`, ...lines.slice(Math.max(0, index - 3), index + 2)].join('\n');
  }
}

/** Throws a `ValidationError` if the module breaks a rule of the IR. */
export function validate(module: Module): void {
  new Validator(module).validate();
}
