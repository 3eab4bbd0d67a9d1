/** Checks statements, and finds the ways in which each can end. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { Behaviour, type Declaration, Expr, type Expression, Phase, type Statement, Stmt } from '../syntax/tree.ts';
import { ABSTRACT_INT, BOOL, commonScalar, concrete, Domain, VOID } from '../types.ts';
import { applyFilters, checkAttributes } from './attributes.ts';
import { checkCall } from './calls.ts';
import { type Checker, startOf } from './checker.ts';
import { checkLoad, checkTarget, checkValue } from './expressions.ts';
import { checkOperator } from './operators.ts';
import { checkValueDeclaration } from './values.ts';

/** What a `break` or a `continue` finds around it. */
interface Enclosing {
  readonly kind: 'loop' | 'switch' | 'continuing';
  readonly statement: Statement;
  /** For a loop: its first `continue`, or 0. */
  firstContinue: Span;
}

export class BodyChecker {
  private readonly enclosing: Enclosing[] = [];
  private hasReturned = false;

  constructor(
    private readonly c: Checker,
    private readonly fn: Declaration,
  ) {}

  /** An error abandons the statement, and checking goes on with the next. */
  check(statement: Statement): Behaviour {
    const { c } = this;
    const { filters, isConditional } = c;
    try {
      this.applyAttributes(statement);
      statement.behaviours = this.behavioursOf(statement);
    } catch (error) {
      c.reporter.absorb(error);
      c.isUnevaluated = false;
    }
    c.filters = filters;
    c.isConditional = isConditional || this.hasReturned;
    return statement.behaviours;
  }

  private applyAttributes({ attributes }: Statement): void {
    if (attributes.length === 0) return;
    checkAttributes(this.c, attributes, 'a statement', ['diagnostic']);
    applyFilters(this.c, attributes);
  }

  private behavioursOf(statement: Statement): Behaviour {
    const { c } = this;
    switch (statement.kind) {
      case Stmt.Block:
        return this.sequence(statement);
      case Stmt.If:
        return this.ifChain(statement);
      case Stmt.Switch:
        return this.switchStatement(statement);
      case Stmt.Loop:
        return this.loop(statement);
      case Stmt.Return:
        return this.returnStatement(statement);
      case Stmt.Break:
      case Stmt.BreakIf:
        return this.breakStatement(statement);
      case Stmt.Continue:
        return this.continueStatement(statement);
      case Stmt.Declare:
        c.locals.push(statement.declaration);
        checkValueDeclaration(c, statement.declaration);
        break;
      case Stmt.Assign:
        checkTarget(c, statement.target);
        checkValue(c, statement.value!);
        c.convert(statement.value!, statement.target.type, 'the assigned value');
        break;
      case Stmt.Update:
      case Stmt.Increment:
        this.update(statement);
        break;
      case Stmt.Phony:
        checkValue(c, statement.value!);
        break;
      case Stmt.Call:
        this.call(statement.value!);
        break;
      case Stmt.Discard:
        c.restrictStages(statement, "'discard'", ['fragment']);
    }
    return Behaviour.Next;
  }

  private sequence({ children }: Statement): Behaviour {
    let behaviours = Behaviour.Next;
    for (const child of children) {
      const own = this.check(child);
      if (behaviours & Behaviour.Next) behaviours = (behaviours & ~Behaviour.Next) | own;
    }
    return behaviours;
  }

  private update({ kind, target, value }: Statement): void {
    const { c } = this;
    checkTarget(c, target);
    checkLoad(c, target);
    if (kind === Stmt.Increment && (target.type.kind !== 'scalar' || !target.type.isOf(Domain.Integer))) {
      c.fail(value!, `only i32 and u32 can be incremented and decremented, not ${target.type.name}`);
    }
    checkValue(c, value!.right);
    checkOperator(c, value!);
    c.convert(value!, target.type, 'the assigned value');
  }

  private call(call: Expression): void {
    checkCall(this.c, call);
    const mustUse = call.kind === Expr.Call ? call.declaration!.attribute('must_use') : (call.builtin?.mustUse ?? true);
    if (mustUse) this.c.fail(call, `the result of '${call.word.text}' must be used; '_ =' discards it`);
  }

  /** An error in it does not keep the blocks that it guards from being checked. */
  private condition(condition: Expression): void {
    const { c } = this;
    c.reporter.recover(() => {
      checkValue(c, condition);
      c.convert(condition, BOOL, 'a condition');
    });
    c.isConditional = true;
  }

  private ifChain(first: Statement): Behaviour {
    const arms: Statement[] = [];
    let last: Statement | null = first;
    for (; last?.kind === Stmt.If; last = last.rest) {
      this.condition(last.value!);
      this.check(last.body);
      arms.push(last);
    }
    let behaviours = last === null ? Behaviour.Next : this.check(last);
    for (const arm of arms.reverse()) {
      behaviours |= arm.body.behaviours;
      arm.behaviours = behaviours;
    }
    return behaviours;
  }

  private inside(enclosing: Enclosing, check: () => Behaviour): Behaviour {
    this.enclosing.push(enclosing);
    try {
      return check();
    } finally {
      this.enclosing.pop();
    }
  }

  private switchStatement(statement: Statement): Behaviour {
    this.c.reporter.recover(() => this.selectors(statement));
    this.applyAttributes(statement.body);
    this.c.isConditional = true;
    const behaviours = this.inside({ kind: 'switch', statement, firstContinue: 0 }, () =>
      statement.body.children.reduce((all, { body }) => all | this.check(body), Behaviour.None),
    );
    return behaviours & Behaviour.Break ? (behaviours & ~Behaviour.Break) | Behaviour.Next : behaviours;
  }

  private selectors(statement: Statement): void {
    const { c } = this;
    const { children } = statement.body;
    const all = children.flatMap(({ selectors }) => selectors);
    const selectors = all.filter((selector) => selector !== null);
    if (all.length !== selectors.length + 1) c.fail(statement, "a switch needs exactly one 'default'");
    const values = [statement.value!, ...selectors];
    let common = ABSTRACT_INT;
    for (const value of values) {
      const type = checkValue(c, value);
      const scalar = type.kind === 'scalar' ? commonScalar(common, type, Domain.Integer) : null;
      common =
        scalar ?? c.fail(startOf(value), `a switch and its cases must be all i32 or all u32, but this is ${type.name}`);
    }
    for (const value of values) c.coerce(value, concrete(common));
    const seen = new Set<unknown>();
    for (const selector of selectors) {
      c.requirePhase(selector, Phase.Constant, 'a case');
      const [value] = selector.constant!;
      if (seen.has(value)) c.fail(startOf(selector), `there are two cases for ${value}`);
      seen.add(value);
    }
  }

  private loop(statement: Statement): Behaviour {
    const { c } = this;
    const { value, body, rest } = statement;
    const loop: Enclosing = { kind: 'loop', statement, firstContinue: 0 };
    const errorCount = c.reporter.errors.length;
    c.isConditional = true;
    if (value !== null) this.condition(value);
    let behaviours = this.inside(loop, () => this.check(body));
    if (value !== null) behaviours |= Behaviour.Break;
    if (rest !== null) {
      const own = this.continuing(statement, loop.firstContinue);
      if (behaviours & (Behaviour.Next | Behaviour.Continue)) behaviours |= own;
    }
    behaviours = (behaviours & Behaviour.Return) | (behaviours & Behaviour.Break ? Behaviour.Next : 0);
    if (behaviours !== Behaviour.None) return behaviours;
    return c.reporter.errors.length > errorCount ? Behaviour.Next : c.fail(statement, 'this loop never ends');
  }

  private continuing(statement: Statement, firstContinue: Span): Behaviour {
    const { c } = this;
    const rest = statement.rest!;
    if (statement.nestsRest) this.applyAttributes(statement.body);
    if (firstContinue !== 0) c.skipped.push({ from: firstContinue, to: rest.span });
    const behaviours = this.inside({ kind: 'continuing', statement: rest, firstContinue: 0 }, () => this.check(rest));
    if (firstContinue !== 0) c.skipped.pop();
    return behaviours;
  }

  private breakStatement(statement: Statement): Behaviour {
    const { c } = this;
    const around = this.enclosing.at(-1);
    if (statement.kind === Stmt.BreakIf) {
      if (around?.kind !== 'continuing' || around.statement.children.at(-1) !== statement) {
        c.fail(statement, "'break if' must be the last statement of a continuing block");
      }
      this.condition(statement.value!);
      return Behaviour.Break | Behaviour.Next;
    }
    if (around === undefined) return c.fail(statement, "'break' must be inside a loop or a switch");
    if (around.kind === 'continuing') c.fail(statement, "a continuing block can only be left by 'break if'");
    return Behaviour.Break;
  }

  private continueStatement(statement: Statement): Behaviour {
    const loop = this.enclosing.findLast(({ kind }) => kind !== 'switch');
    if (loop?.kind !== 'loop') return this.c.fail(statement, "'continue' must be inside the body of a loop");
    loop.firstContinue ||= statement.span;
    return Behaviour.Continue;
  }

  private returnStatement(statement: Statement): Behaviour {
    const { c, fn } = this;
    const { value } = statement;
    const type = fn.type!;
    this.hasReturned = true;
    statement.behaviours = Behaviour.Return;
    if (this.enclosing.some(({ kind }) => kind === 'continuing')) c.fail(statement, 'a continuing block cannot return');
    if (value === null) {
      return type === VOID ? Behaviour.Return : c.fail(statement, `'${fn.name}' must return ${type.name}`);
    }
    if (type === VOID) c.fail(statement, `'${fn.name}' returns no value`);
    if (checkValue(c, value) !== type) c.convert(value, type, `the result of '${fn.name}'`);
    return Behaviour.Return;
  }
}
