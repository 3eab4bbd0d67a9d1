/** Rebuilds one function as statements: nested expressions, variables in place of phis, and loops as people write them. */
import { LONGEST_CHAIN } from '../../../analysis/provable-uniformity.ts';
import { settleValueTypes } from '../../../analysis/value-types.ts';
import type { Block, CfList, Construct, Loop } from '../../../ir/control-flow.ts';
import type { Span } from '../../../ir/diagnostics.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import type { Func, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { componentOf, fullMask, swizzleOfMask, widthOf } from '../../../ir/swizzle.ts';
import { BOOL, type Type, VOID, vectorOf } from '../../../ir/types.ts';
import { accessesOf } from '../../../passes/lower/derefs.ts';
import { joinParts } from './aggregates.ts';
import { cutChains } from './chains.ts';
import type { Dialect } from './dialect.ts';
import { type Copy, copiesAfter, inSafeOrder } from './edge-copies.ts';
import { countWrites, isLocal } from './effects.ts';
import { isNested, resultParameter, swizzleLetters } from './expressions.ts';
import { assignLocals, localOf } from './locals.ts';
import { shapeLoop } from './loops.ts';
import { Local, nodeOf, type Outline, Role, type Scope, type Site } from './outline.ts';
import { plan } from './plan.ts';
import {
  type Branch,
  type Declaration,
  declaration,
  fallsThrough,
  type Simple,
  type Statement,
  simple,
} from './statements.ts';
import { Expr } from './syntax.ts';
import { tidy } from './tidy.ts';

export interface RebuiltFunction {
  /** Each parameter with its name, but for the one that `returnType` stands for. */
  params: { param: Instr; name: string }[];
  returnType: Type;
  body: Statement[];
}

/** The outputs of an entry point that returns them, all in one variable. */
export interface Outputs {
  variables: Variable[];
  name: string;
  declaration: string;
}

/** Changes the function on the way. Print the result before the next one is rebuilt. */
export function rebuildFunction(fn: Func, dialect: Dialect, outputs: Outputs | null = null): RebuiltFunction {
  settleValueTypes(fn);
  const outline = plan(fn, dialect, tidy(fn, dialect));
  assignLocals(fn, outline, dialect);
  return new Emitter(fn, outline, dialect, outputs).run();
}

/** A name for a value that the source did not name. */
function nameFor({ op, type }: Instr, value: Expr | null): string {
  if (op.kind === 'texture' && op.output.base === 'any') return 'texel';
  if (op === Op.txs || op === Op.image_size) return 'size';
  if (op === Op.load_deref && value !== null) {
    const [, name = 't', index] = /([a-z_]\w*)(\[[^.]*)?(\.[xyzw]+)?$/i.exec(value.text) ?? [];
    if (name.startsWith('gl_')) return name[3].toLowerCase() + name.slice(4);
    return index === undefined ? name : (/^(\w{2,}[^su])s$/.exec(name)?.[1] ?? 'item');
  }
  return type.bits === 1 ? 'test' : 't';
}

/** Whether a variable must be mutable after its first stores. Not every browser can index an array that is not. */
function changesAfter(variable: Instr, stores: number): boolean {
  return variable.type.kind === 'array' || countWrites(variable) > stores;
}

class Emitter {
  private scope!: Scope;
  private position = 0;
  private span: Span = 0;
  private depth = 0;
  private deepest = 0;

  private readonly branches = new Map<Construct, Statement>();
  private readonly result: Instr | null;
  /** How many stores into the result or the outputs became the value of a `return`; -1 once a `return` reads them. */
  private returnedStores = 0;

  constructor(
    private readonly fn: Func,
    private readonly outline: Outline,
    private readonly dialect: Dialect,
    private readonly outputs: Outputs | null,
  ) {
    this.result = resultParameter(fn);
  }

  run(): RebuiltFunction {
    const { fn, outline, dialect, result } = this;
    const top = outline.stretches[0].scope;
    this.scope = top;
    const params: RebuiltFunction['params'] = [];
    for (const param of fn.params) {
      const local = nodeOf(param).local!;
      if (param === result) {
        local.wantedName ||= 'result';
        local.isMutable = true;
        this.name(local, null);
        continue;
      }
      const name = this.name(local, null);
      params.push({ param, name: name.text });
      if (param.op === Op.deref_var) local.expr = dialect.reference(name, param);
    }
    for (const { end } of outline.stretches) this.block(end.block);

    const body = top.statements;
    const returnType = result?.type ?? fn.returnType;
    const last = body.at(-1);
    if (returnType === VOID && this.outputs === null) {
      if (last?.kind === 'exit') body.pop();
    } else if (fallsThrough(body)) this.return(fn.returnType === VOID ? null : fn.module.undef(returnType));
    this.declareReturned(body);
    if (this.deepest > LONGEST_CHAIN) this.cutChains(body);
    this.close(top);
    dialect.names.leaveFunction();
    return { params, returnType, body };
  }

  private block(block: Block): void {
    const { outline, dialect } = this;
    const stretch = outline.of(block);
    this.scope = stretch.scope;
    if (block.prev !== null) this.finish(block.prev);
    for (let instr = block.first; instr !== null; instr = instr.next) {
      const node = nodeOf(instr);
      if (node.role === Role.Dead || node.role === Role.Nested || instr.op.kind === 'jump') continue;
      if (instr.op !== Op.phi) this.instruction(instr);
      else if (node.local!.expr === null) this.declare(node.local!, null);
    }
    this.enter(stretch.end, block.jump?.span || this.span);
    if (stretch.edge !== null || stretch.hoisted !== null) this.copies(block);
    if (block.jump !== null) this.jump(block.jump);

    const { next, list } = block;
    if (next === null) {
      this.leave(list);
      return;
    }
    this.deepest = Math.max(this.deepest, ++this.depth);
    if (next.kind === 'loop') return;
    this.enter(nodeOf(next.test), next.test.span);
    const condition = dialect.source(next.test, 0);
    const bodies = next.lists.map(({ first }) => outline.of(first).scope.statements);
    const { span } = this;
    if (next.kind === 'if') {
      const whenFalse = bodies[1] === this.scope.statements ? [] : bodies[1];
      const statement: Branch = { kind: 'if', span, newest: dialect.newest, condition, whenTrue: bodies[0], whenFalse };
      this.branches.set(next, statement);
      this.add(statement);
      return;
    }
    const cases = next.cases.map(({ values, isDefault }, i) => {
      const labels = values.map((bits): Expr | null => dialect.scalar(bits, condition.type, false));
      return { labels: isDefault ? [...labels, null] : labels, body: bodies[i] };
    });
    this.add({ kind: 'switch', span, newest: 0, selector: condition, cases });
  }

  private finish(construct: Construct): void {
    this.depth--;
    if (construct.kind === 'loop') this.finishLoop(construct);
    const statement = this.branches.get(construct);
    if (statement?.kind !== 'if' || statement.whenTrue.length > 0 || statement.whenFalse.length === 0) return;
    statement.condition = this.dialect.not(statement.condition);
    [statement.whenTrue, statement.whenFalse] = [statement.whenFalse, statement.whenTrue];
  }

  private finishLoop(loop: Loop): void {
    const { outline, dialect, scope } = this;
    const { continueList } = loop;
    const continuing = continueList === null ? [] : outline.of(continueList.first).scope.statements;
    const end = outline.endOf(loop);
    const endsWithLoop = (declaration: Statement): boolean => {
      let last = 0;
      const note = ({ position }: Site): void => {
        last = Math.max(last, position);
      };
      for (const value of (declaration as Declaration).local.values) {
        note(nodeOf(value));
        outline.forEachMention(value, note);
      }
      return last <= end;
    };
    const statement = shapeLoop(
      {
        before: scope.statements,
        body: outline.of(loop.header).scope.statements,
        continuing: outline.continued.has(loop) ? continuing : null,
        start: outline.startOf(loop),
        endsWithLoop,
        declareFlag: (name, value) => {
          const flag = this.flag(name, value);
          this.add(flag);
          return flag.local.expr!;
        },
      },
      dialect,
    );
    const restated = dialect.restateLoop(statement, (name, value) => this.flag(name, value));
    scope.statements.push(...restated);
    if (statement.start?.kind !== 'declare' || restated[0] !== statement) return;
    const { local } = statement.start;
    scope.locals.splice(scope.locals.lastIndexOf(local), 1);
    dialect.names.release(local.name);
  }

  /** A variable that is declared after the code round it has been named, so it takes a name that none of that has. */
  private flag(wanted: string, value: Expr): Declaration {
    const local = new Local(this.fn.module.undef(value.type), wanted, value.type);
    local.isMutable = true;
    local.isRelaxed = true;
    local.name = this.dialect.names.unused(wanted);
    local.expr = new Expr(local.name, value.type);
    return declaration(local, value);
  }

  private cutChains(body: Statement[]): void {
    cutChains(body, this.dialect, () => this.flag('undecided', this.dialect.literal('false', BOOL)));
  }

  /** Frees the names that end with a list. A `continuing` block stands inside the body, and may hide none of its. */
  private leave({ parent, index }: CfList): void {
    const { outline, scope } = this;
    if (parent === null || scope.owner !== parent) return;
    const following = parent.lists[index + 1];
    const body = parent.kind === 'loop' && this.dialect.features.continuing ? outline.of(parent.header).scope : null;
    if (following !== undefined && (body !== null || outline.of(following.first).scope === scope)) return;
    this.close(scope);
    if (body !== null && body !== scope) this.close(body);
  }

  private close({ locals }: Scope): void {
    for (let i = locals.length - 1; i >= 0; i--) this.dialect.names.release(locals[i].name);
  }

  private enter(site: Site, span: Span): void {
    this.position = site.position;
    this.span = span;
    if (site.declares !== null) for (const local of site.declares) this.declare(local, null);
    this.dialect.newest = 0;
  }

  private add(statement: Statement): void {
    this.scope.statements.push(statement);
    this.dialect.newest = 0;
  }

  private simple(kind: Simple['kind'], text: string): void {
    this.add({ kind, span: this.span, newest: this.dialect.newest, text });
  }

  private name(local: Local, value: Expr | null): Expr {
    local.name = this.dialect.names.local(local.wantedName || nameFor(local.values[0], value));
    local.expr = new Expr(local.name, local.type);
    local.declaredAt = this.position;
    this.scope.locals.push(local);
    return local.expr;
  }

  private declare(local: Local, value: Expr | null): void {
    this.name(local, value);
    this.add({ kind: 'declare', span: this.span, newest: this.position, local, value });
  }

  private assign(target: Expr, given: Expr): void {
    const value =
      target.type.kind === 'numeric' && given.type !== target.type ? this.dialect.cast(given, target.type) : given;
    this.add({ kind: 'assign', span: this.span, newest: this.dialect.newest, target, value, stores: 1 });
  }

  private assignLocal(local: Local, value: Expr): void {
    if (local.expr === null) this.declare(local, value);
    else this.assign(this.dialect.value(local.values[0]), value);
  }

  private instruction(instr: Instr): void {
    const { dialect } = this;
    const node = nodeOf(instr);
    this.enter(node, instr.span);
    dialect.current = instr;
    if (node.local !== null) {
      if (this.assignPart(node.local, instr)) return;
      const expr = dialect.operation(instr);
      this.assignLocal(node.local, expr.type === instr.type ? expr : dialect.cast(expr, instr.type));
    } else if (instr.op === Op.store_deref && instr.imm !== fullMask(instr.src(1).type.components)) {
      const swizzle = swizzleOfMask(instr.imm);
      const value = dialect.read(instr.src(1), swizzle, instr.src(0).type);
      const target = dialect.value(instr.src(0));
      this.assign(dialect.postfix(target, swizzleLetters(swizzle), vectorOf(target.type, widthOf(swizzle))), value);
    } else if (instr.op === Op.store_deref || instr.op === Op.copy_deref) {
      const value = dialect.source(instr, 1);
      if (this.declareWith(instr.src(0), value)) return;
      this.assign(dialect.value(instr.src(0)), value);
      const whole = instr.src(0).floats ? null : instr.src(0).src(0);
      if (whole?.op === Op.deref_var && (whole === this.result || isLocal(whole.variable))) this.joinParts(whole);
    } else if (instr.op === Op.call && resultParameter(instr.callee) !== null) {
      const destination = instr.src(instr.arity - 1);
      const value = dialect.operation(instr);
      if (!this.declareWith(destination, value)) this.assign(dialect.value(destination), value);
    } else this.simple('call', dialect.discardResult(dialect.operation(instr), instr));
  }

  /** Declares a variable of the IR with the first value that is stored in it. */
  private declareWith(deref: Instr, value: Expr): boolean {
    const local = deref.op === Op.deref_var && isLocal(deref.variable) ? nodeOf(deref).local! : null;
    if (local === null || local.expr !== null) return false;
    this.declare(local, value);
    local.isMutable = changesAfter(deref, 1);
    return true;
  }

  /** Gives a struct or an array a constructor, in its declaration if that comes just before. */
  private joinParts(variable: Instr): void {
    const { statements } = this.scope;
    const joined = joinParts(statements, this.dialect);
    const before = statements.at(-2);
    if (joined === null || before?.kind !== 'declare' || before.local.expr !== joined.target || before.value !== null) {
      return;
    }
    statements.pop();
    before.value = joined.value;
    before.local.isMutable = changesAfter(variable, joined.stores);
  }

  /** Writes a `vec` that keeps some channels of the variable that it goes to as `v.xy = …`. */
  private assignPart(local: Local, vec: Instr): boolean {
    if (vec.op !== Op.vec || local.expr === null || vec.type !== local.type) return false;
    let changed = 0;
    for (let i = 0; i < vec.arity; i++) {
      const { def, swizzle } = vec.use(i);
      if (def.op !== Op.undef && (localOf(def) !== local || componentOf(swizzle, 0) !== i)) changed |= 1 << i;
    }
    const { dialect } = this;
    const swizzle = swizzleOfMask(changed);
    if (changed === fullMask(vec.arity) || (widthOf(swizzle) > 1 && !dialect.features.swizzleStores)) return false;
    if (changed === 0) return true;
    const part = dialect.postfix(
      dialect.value(local.values[0]),
      swizzleLetters(swizzle),
      vectorOf(vec.type, widthOf(swizzle)),
    );
    this.assign(part, dialect.gather(vec, swizzle));
    return true;
  }

  private jump(jump: Instr): void {
    const { op } = jump;
    for (const local of nodeOf(jump).declares ?? []) this.declare(local, null);
    if (op === Op.jump_break) this.simple('break', 'break');
    else if (op === Op.jump_continue) this.simple('continue', 'continue');
    else if (op === Op.jump_terminate) this.simple('call', 'discard');
    else if (op === Op.jump_return) this.return(jump.arity > 0 ? jump.src(0) : null);
    else throw new Error('halt must be lowered before source is written');
  }

  private return(value: Value | null): void {
    const { dialect, result, outputs } = this;
    const { statements } = this.scope;
    let text = result === null ? outputs?.name : dialect.value(result).text;
    const last = statements.at(-1);
    if (value !== null) text = dialect.read(value, value.type.components, this.fn.returnType).text;
    else if (last?.kind === 'assign' && last.target.text === text) {
      statements.pop();
      ({ text } = last.value);
      this.span = last.span;
      if (this.returnedStores >= 0) this.returnedStores += last.stores;
    } else this.returnedStores = -1;
    this.simple('exit', text === undefined ? 'return' : `return ${text}`);
  }

  /** Declares the variable that a plain `return` hands back, unless each one had a value of its own. */
  private declareReturned(body: Statement[]): void {
    const { result, outputs } = this;
    const variables = result === null ? (outputs?.variables ?? []) : [result.variable!];
    if (variables.length === 0) return;
    if (variables.length === 1 && accessesOf(variables[0]).length === this.returnedStores) return;
    body.unshift(result === null ? simple('call', outputs!.declaration) : declaration(nodeOf(result).local!, null));
  }

  /** The assignments to the phis that a block leads to. */
  private copies(block: Block): void {
    const { dialect } = this;
    const copies = copiesAfter(block, this.outline);
    for (const { local, source } of copies) {
      if (source.op === Op.undef && local.expr === null) this.declare(local, null);
    }
    const textOf = ({ source, local }: Copy): Expr => dialect.read(source, source.type.components, local.type);
    const make = (copy: Copy): void => {
      const { local, source, saved } = copy;
      if (!source.isConstant) this.span = source.span || this.span;
      if (saved !== null) dialect.newest = this.position;
      else if (isNested(source) && this.assignPart(local, source)) return;
      this.assignLocal(local, saved ?? textOf(copy));
    };
    const putAside = (copy: Copy): Expr => {
      const { values, wantedName, type, isRelaxed } = copy.local;
      const saved = new Local(values[0], `next_${wantedName || 't'}`, type);
      saved.isRelaxed = isRelaxed;
      this.declare(saved, textOf(copy));
      return saved.expr!;
    };
    inSafeOrder(
      copies.filter(({ source }) => source.op !== Op.undef),
      make,
      putAside,
    );
  }
}
