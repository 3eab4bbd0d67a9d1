/** The parser's middle layer: statements, and the scopes of the names that they declare. */
import { ABSTRACT_INT } from '../types.ts';
import { ExpressionParser } from './parse-expressions.ts';
import { COMPOUND, Token, Word } from './tokens.ts';
import { type Attribute, Declaration, type DeclarationKind, Expr, Expression, Statement, Stmt } from './tree.ts';

const ONE = Object.assign(new Word('1', Token.Literal, null), { type: ABSTRACT_INT, constant: [1n] });

export class StatementParser extends ExpressionParser {
  /** The words that have a local meaning now, innermost last. */
  private readonly locals: Word[] = [];
  private depth = 0;

  /** Returns what `closeScope` needs. */
  protected openScope(): number {
    this.nest();
    this.depth++;
    return this.locals.length;
  }

  protected closeScope(outerCount: number): void {
    while (this.locals.length > outerCount) {
      const word = this.locals.pop()!;
      word.local = word.local!.shadowed;
    }
    this.depth--;
    this.unnest();
  }

  /** Brings a name into the innermost scope, or into the module's outside any. */
  protected declare(word: Word, declaration: Declaration): void {
    const earlier = this.depth === 0 ? word.global : word.local;
    if (earlier?.depth === this.depth) {
      const notes = [{ span: earlier.span, message: 'it is first declared here' }];
      this.reporter.error(declaration.span, `'${word.text}' is declared twice`, notes);
    }
    if (this.depth === 0) {
      word.global ??= declaration;
      return;
    }
    declaration.depth = this.depth;
    declaration.shadowed = word.local;
    word.local = declaration;
    this.locals.push(word);
  }

  /** What follows `var`, `let`, `const` or `override`. The name is not in scope in its own initialiser. */
  protected valueDeclaration(kind: DeclarationKind): Declaration {
    this.advance();
    const template = this.template();
    const { span } = this;
    const word = this.identifier();
    const declaration = new Declaration(kind, word.text, span);
    declaration.template = template;
    if (this.accept(Token.Colon)) declaration.typeName = this.name();
    if (this.accept(Token.Assign)) declaration.initializer = this.expression();
    else if (kind === 'let' || kind === 'const') this.unexpected("'='");
    this.declare(word, declaration);
    return declaration;
  }

  protected assertion(): Declaration {
    const declaration = new Declaration('const_assert', '', this.span);
    this.advance();
    declaration.initializer = this.expression();
    return declaration;
  }

  /** A block in the current scope. That of a `loop` may end with the loop's continuing block. */
  protected braces(attributes: readonly Attribute[], loop: Statement | null = null): Statement {
    const block = new Statement(Stmt.Block, this.span);
    const children: Statement[] = [];
    block.attributes = attributes;
    block.children = children;
    this.expect(Token.OpenBrace);
    while (this.token !== Token.CloseBrace) {
      if (loop !== null && this.accept(Token.Continuing)) {
        loop.rest = this.block();
        break;
      }
      if (!this.accept(Token.Semicolon)) children.push(this.statement());
    }
    this.expect(Token.CloseBrace);
    return block;
  }

  private block(attributes = this.attributes(), loop: Statement | null = null): Statement {
    const scope = this.openScope();
    const block = this.braces(attributes, loop);
    this.closeScope(scope);
    return block;
  }

  /** Starts a statement at its keyword. */
  private start(kind: Stmt): Statement {
    const statement = new Statement(kind, this.span);
    this.advance();
    return statement;
  }

  private statement(): Statement {
    const attributes = this.attributes();
    const compound = this.compoundStatement();
    if (compound !== null) {
      compound.attributes = attributes;
      return compound;
    }
    if (attributes.length > 0) this.reporter.error(attributes[0].span, 'this statement cannot have attributes');
    const statement = this.simpleStatement();
    this.expect(Token.Semicolon);
    return statement;
  }

  private compoundStatement(): Statement | null {
    switch (this.token) {
      case Token.OpenBrace:
        return this.block();
      case Token.If:
        return this.ifChain();
      case Token.Switch:
        return this.switchStatement();
      case Token.For:
        return this.forLoop();
      case Token.While:
        return this.guarded(Stmt.Loop);
      case Token.Loop: {
        const loop = this.start(Stmt.Loop);
        loop.nestsRest = true;
        loop.body = this.block(this.attributes(), loop);
        return loop;
      }
      default:
        return null;
    }
  }

  private simpleStatement(): Statement {
    switch (this.token) {
      case Token.Return: {
        const statement = this.start(Stmt.Return);
        if (!this.at(Token.Semicolon)) statement.value = this.expression();
        return statement;
      }
      case Token.Break: {
        const { span } = this;
        this.advance();
        const statement = new Statement(this.accept(Token.If) ? Stmt.BreakIf : Stmt.Break, span);
        if (statement.kind === Stmt.BreakIf) statement.value = this.expression();
        return statement;
      }
      case Token.Continue:
        return this.start(Stmt.Continue);
      case Token.Discard:
        return this.start(Stmt.Discard);
      case Token.ConstAssert:
        return declaring(this.assertion());
      default:
        return this.declarationOrAction();
    }
  }

  private declarationOrAction(): Statement {
    if (this.token === Token.Let) return declaring(this.valueDeclaration('let'));
    if (this.token === Token.Var) return declaring(this.valueDeclaration('var'));
    if (this.token === Token.Const) return declaring(this.valueDeclaration('const'));
    return this.action();
  }

  /** An assignment, an increment or a call. */
  private action(): Statement {
    const { span, token: first } = this;
    if (this.accept(Token.Underscore)) {
      this.expect(Token.Assign);
      return acting(Stmt.Phony, span, null!, this.expression());
    }
    if (first !== Token.Identifier && first !== Token.OpenParen && first !== Token.Star && first !== Token.And) {
      this.unexpected('a statement');
    }
    const target = this.unary();
    if (target.kind === Expr.Call && first === Token.Identifier) return acting(Stmt.Call, span, null!, target);
    if (this.accept(Token.Assign)) return acting(Stmt.Assign, span, target, this.expression());
    const { token } = this;
    if (token >= Token.PlusAssign && token <= Token.ShiftRightAssign) {
      const value = this.binary(target, this.operator(), this.expression());
      value.op -= COMPOUND;
      return acting(Stmt.Update, span, target, value);
    }
    if (token !== Token.Increment && token !== Token.Decrement) this.unexpected("'='");
    const one = new Expression(Expr.Literal, this.span);
    one.word = ONE;
    const value = this.binary(target, new Expression(Expr.Binary, this.span), one);
    value.op = token === Token.Increment ? Token.Plus : Token.Minus;
    this.advance();
    return acting(Stmt.Increment, span, target, value);
  }

  /** A keyword, a condition and a block. */
  private guarded(kind: Stmt): Statement {
    const statement = this.start(kind);
    statement.value = this.expression();
    statement.body = this.block();
    return statement;
  }

  private ifChain(): Statement {
    const first = this.guarded(Stmt.If);
    for (let last = first; last.kind === Stmt.If && this.accept(Token.Else); last = last.rest) {
      last.rest = this.token === Token.If ? this.guarded(Stmt.If) : this.block();
    }
    return first;
  }

  private switchStatement(): Statement {
    const statement = this.start(Stmt.Switch);
    const cases: Statement[] = [];
    statement.value = this.expression();
    statement.body = new Statement(Stmt.Block, this.span);
    statement.body.attributes = this.attributes();
    statement.body.children = cases;
    this.expect(Token.OpenBrace);
    while (!this.accept(Token.CloseBrace)) {
      const isDefault = this.token === Token.Default;
      if (!isDefault && this.token !== Token.Case) this.unexpected("'case' or 'default'");
      const clause = this.start(Stmt.Case);
      clause.selectors = isDefault ? [null] : this.selectors();
      this.accept(Token.Colon);
      clause.body = this.block();
      cases.push(clause);
    }
    return statement;
  }

  private selectors(): (Expression | null)[] {
    const selectors: (Expression | null)[] = [];
    do selectors.push(this.accept(Token.Default) ? null : this.expression());
    while (this.accept(Token.Comma) && !this.at(Token.Colon) && !this.at(Token.OpenBrace) && !this.at(Token.At));
    return selectors;
  }

  /** A block of the initialiser and the loop. */
  private forLoop(): Statement {
    const outer = new Statement(Stmt.Block, this.span);
    const loop = this.start(Stmt.Loop);
    const scope = this.openScope();
    this.expect(Token.OpenParen);
    outer.children = this.at(Token.Semicolon) ? [loop] : [this.declarationOrAction(), loop];
    this.expect(Token.Semicolon);
    if (!this.at(Token.Semicolon)) loop.value = this.expression();
    this.expect(Token.Semicolon);
    if (!this.at(Token.CloseParen)) {
      loop.rest = new Statement(Stmt.Block, this.span);
      loop.rest.children = [this.action()];
    }
    this.expect(Token.CloseParen);
    loop.body = this.block();
    this.closeScope(scope);
    return outer;
  }
}

function declaring(declaration: Declaration): Statement {
  const statement = new Statement(Stmt.Declare, declaration.span);
  statement.declaration = declaration;
  return statement;
}

function acting(kind: Stmt, span: number, target: Expression, value: Expression): Statement {
  const statement = new Statement(kind, span);
  statement.target = target;
  statement.value = value;
  return statement;
}
