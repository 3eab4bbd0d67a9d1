/** Instructions for the body of a function. */

import type { Deref, Value } from '../../../../ir/instr.ts';
import * as Op from '../../../../ir/ops.ts';
import { maskOf } from '../../../../ir/swizzle.ts';
import { VOID } from '../../../../ir/types.ts';
import { IfChain } from '../../../source/if-chain.ts';
import { Behaviour, type Declaration, Expr, type Expression, Phase, type Statement, Stmt } from '../syntax/tree.ts';
import { ExpressionEmitter } from './expressions.ts';

export class BodyEmitter extends ExpressionEmitter {
  body({ body }: Declaration): void {
    this.statement(body!);
  }

  /** Hands the result over and leaves the function. */
  protected return(value: Expression | null): void {
    const { b } = this;
    if (value !== null && value.type.numeric !== null) b.return(this.value(value));
    else {
      if (value !== null) this.fill(b.fn.params.at(-1)!, value);
      if (b.block.list !== b.fn.body) b.return();
    }
  }

  private statement(statement: Statement): void {
    const { b } = this;
    const { value } = statement;
    b.span = statement.span;
    switch (statement.kind) {
      case Stmt.Block:
        // What control cannot get to is left out.
        for (const child of statement.children) {
          this.statement(child);
          if (!(child.behaviours & Behaviour.Next)) break;
        }
        break;
      case Stmt.Declare:
        this.declare(statement.declaration);
        break;
      case Stmt.Assign:
      case Stmt.Update:
      case Stmt.Increment:
        this.assign(statement);
        break;
      case Stmt.Phony:
      case Stmt.Call:
        this.evaluate(value!);
        break;
      case Stmt.If:
        this.ifChain(statement);
        break;
      case Stmt.Switch:
        this.switchStatement(statement);
        break;
      case Stmt.Loop:
        this.loop(statement);
        break;
      case Stmt.Break:
        b.break();
        break;
      case Stmt.BreakIf:
        b.if(this.value(value!), () => b.break());
        break;
      case Stmt.Continue:
        b.continue();
        break;
      case Stmt.Return:
        this.return(value);
        break;
      case Stmt.Discard:
        b.intrinsic(Op.demote, VOID);
    }
  }

  private declare(declaration: Declaration): void {
    const { kind, name, initializer } = declaration;
    const type = declaration.type!;
    if (kind === 'var' || (kind === 'let' && type.isAggregate)) {
      declaration.ir = this.local(name, type);
      if (initializer === null) this.zero(declaration.ir, type);
      else this.fill(declaration.ir, initializer);
    } else if (kind === 'let') {
      const value = this.operand(initializer!);
      if (value.name === '' && !value.floats && type.numeric !== null) value.name = name;
      declaration.ir = value;
    }
  }

  /** For its effects alone. */
  private evaluate(node: Expression): void {
    if (node.phase !== Phase.Runtime) return;
    if (node.kind === Expr.Builtin && !node.builtin!.mustUse) this.builtin(node);
    else if (node.kind === Expr.Call && !node.type.isAggregate) this.value(node);
    else this.operand(node);
  }

  /** The target is found first, and only once. */
  private assign({ kind, target, value, span }: Statement): void {
    const { b } = this;
    const isSwizzled = target.kind === Expr.Swizzle && target.type.width > 1;
    const place = this.place(isSwizzled ? target.left : target);
    if (target.type.isAggregate) {
      b.copy(place, this.place(value!));
      return;
    }
    const old = (): Value => (isSwizzled ? b.swizzle(b.load(place), target.op) : b.load(place));
    const result = kind === Stmt.Assign ? this.value(value!) : this.binary(value!, old());
    b.span = span;
    if (isSwizzled) this.storeSwizzled(place, target, result);
    else b.store(place, result);
  }

  private storeSwizzled(vector: Deref, { op }: Expression, value: Value): void {
    const { b } = this;
    b.store(vector, b.insert(b.undef(vector.type), op, value), maskOf(op));
  }

  private ifChain(first: Statement): void {
    const chain = new IfChain(this.b);
    let arm: Statement | null = first;
    for (; arm?.kind === Stmt.If; arm = arm.rest) {
      const node = chain.beginArm(this.value(arm.value!));
      this.statement(arm.body);
      chain.endArm(node);
    }
    if (arm !== null) this.statement(arm);
    chain.end();
  }

  private switchStatement({ value, body }: Statement): void {
    const { b } = this;
    const node = b.pushSwitch(this.value(value!));
    for (const clause of body.children) {
      const values = clause.selectors.flatMap((selector) => (selector === null ? [] : this.value(selector).constant));
      b.pushCase(node, values, clause.selectors.includes(null));
      this.statement(clause.body);
    }
    b.leave(node);
  }

  private loop({ value, body, rest }: Statement): void {
    const { b } = this;
    const loop = b.pushLoop();
    if (value !== null) {
      b.if(
        this.value(value),
        () => {},
        () => b.break(),
      );
    }
    this.statement(body);
    if (rest !== null && body.behaviours & (Behaviour.Next | Behaviour.Continue)) {
      b.enter(loop.addContinueList());
      this.statement(rest);
    }
    b.leave(loop);
  }
}
