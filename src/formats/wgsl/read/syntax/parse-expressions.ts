/** The parser's lowest layer: tokens, expressions and attributes. A syntax error ends the run. */
import type { Span } from '../../../../ir/diagnostics.ts';
import type { Reporter } from '../../../source/reporter.ts';
import type { Lexer } from './lexer.ts';
import { parseLiteral } from './literals.ts';
import { SPELLINGS, Token, Word } from './tokens.ts';
import { type Attribute, Expr, Expression } from './tree.ts';

/** How deep brackets and blocks may nest, together. Chains of operators and of `else if` do not count. */
const MAX_NESTING = 400;

const NONE: readonly never[] = [];

/** Attributes whose arguments are bare names, which no declaration can shadow. */
const TAKES_NAMES = new Set(['builtin', 'interpolate', 'diagnostic']);

const isBitwise = (token: Token): boolean => token >= Token.And && token <= Token.Xor;
const isShift = (token: Token): boolean => token === Token.ShiftLeft || token === Token.ShiftRight;
const isMultiplicative = (token: Token): boolean => token >= Token.Star && token <= Token.Percent;
export const isComparison = (token: Token): boolean => token >= Token.Less && token <= Token.NotEqual;
export const isShortCircuit = (token: Token): boolean => token === Token.AndAnd || token === Token.OrOr;

export class ExpressionParser {
  protected token: Token;
  /** Those of the module-scope declaration that is being read. */
  protected mentions: Expression[] = [];
  private index = 0;
  private wordIndex = 0;
  private nesting = 0;

  constructor(
    private readonly lexer: Lexer,
    protected readonly reporter: Reporter,
  ) {
    this.token = lexer.tokens[0];
  }

  protected get span(): Span {
    return this.lexer.spans[this.index];
  }

  protected at(token: Token): boolean {
    return this.token === token;
  }

  protected advance(): void {
    if (this.token >= Token.Underscore) this.wordIndex++;
    this.token = this.lexer.tokens[++this.index];
  }

  protected accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.advance();
    return true;
  }

  protected expect(token: Token): void {
    if (!this.accept(token)) this.unexpected(`'${SPELLINGS[token]}'`);
  }

  protected unexpected(wanted: string): never {
    const { token } = this;
    if (token === Token.End) return this.reporter.fatal(this.span, `expected ${wanted}, but the file ends`);
    const found = token >= Token.Identifier ? this.lexer.words[this.wordIndex].text : SPELLINGS[token];
    const kind = token === Token.Reserved ? 'the reserved word ' : '';
    return this.reporter.fatal(this.span, `expected ${wanted}, but found ${kind}'${found}'`);
  }

  protected identifier(): Word {
    if (this.token !== Token.Identifier) this.unexpected('a name');
    return this.takeWord();
  }

  protected nest(): void {
    if (++this.nesting > MAX_NESTING) this.reporter.fatal(this.span, `this is nested more than ${MAX_NESTING} deep`);
  }

  protected unnest(): void {
    this.nesting--;
  }

  protected attributes(): readonly Attribute[] {
    if (this.token !== Token.At) return NONE;
    const attributes: Attribute[] = [];
    while (this.accept(Token.At)) {
      const { span } = this;
      const name = this.accept(Token.Diagnostic) ? 'diagnostic' : this.identifier().text;
      const hasArgs = this.accept(Token.OpenParen);
      if (hasArgs && this.at(Token.CloseParen)) this.unexpected('an argument');
      const args = !hasArgs
        ? NONE
        : TAKES_NAMES.has(name)
          ? this.bareNames(Token.CloseParen)
          : this.list(Token.CloseParen);
      attributes.push({ name, span, args });
    }
    return attributes;
  }

  /** Names that mean something only in their place. That of a diagnostic rule may have two parts. */
  protected bareNames(close: Token): Expression[] {
    const names: Expression[] = [];
    do {
      const name = new Expression(Expr.Name, this.span);
      name.word = this.identifier();
      if (this.accept(Token.Dot)) {
        name.word = new Word(`${name.word.text}.${this.identifier().text}`, Token.Identifier, null);
      }
      names.push(name);
    } while (this.accept(Token.Comma) && this.token !== close);
    this.expect(close);
    return names;
  }

  protected template(): readonly Expression[] {
    if (!this.accept(Token.OpenTemplate)) return NONE;
    if (this.at(Token.CloseTemplate)) this.unexpected('a template argument');
    return this.list(Token.CloseTemplate);
  }

  /** A name with its template list: a type, a value or a function. */
  protected name(): Expression {
    const node = new Expression(Expr.Name, this.span);
    const word = this.identifier();
    node.word = word;
    node.declaration = word.local;
    if (word.local === null && word.mentionedIn !== this.mentions) {
      word.mentionedIn = this.mentions;
      this.mentions.push(node);
    }
    node.template = this.template();
    return node;
  }

  /** WGSL gives no precedence between bitwise, shift and short-circuit operators: they need parentheses to mix. */
  protected expression(): Expression {
    let left = this.unary();
    let op = this.token;
    if (op >= Token.Assign && op !== Token.Decrement) return left;
    if (isBitwise(op)) {
      while (this.token === op) left = this.binary(left, this.operator(), this.unary());
    } else {
      left = this.comparison(left);
      op = this.token;
      while (isShortCircuit(op) && this.token === op) {
        left = this.binary(left, this.operator(), this.comparison(this.unary()));
      }
    }
    if (
      left.kind === Expr.Binary &&
      (this.token < Token.PlusAssign || (this.token >= Token.Less && this.token < Token.Assign))
    ) {
      this.reporter.fatal(this.span, `mixing '${SPELLINGS[left.op]}' and '${SPELLINGS[this.token]}' needs parentheses`);
    }
    return left;
  }

  protected unary(): Expression {
    const { token, span } = this;
    switch (token) {
      case Token.Minus:
      case Token.Not:
      case Token.Tilde:
      case Token.Star:
      case Token.And:
        this.advance();
        return this.prefixed(token, span);
      case Token.Decrement:
      case Token.AndAnd:
        this.token = token === Token.Decrement ? Token.Minus : Token.And;
        return this.prefixed(this.token, span);
      default:
        return this.postfix(this.primary());
    }
  }

  /** Starts a binary expression at the current token. */
  protected operator(): Expression {
    const node = new Expression(Expr.Binary, this.span);
    node.op = this.token;
    // `a--b` subtracts the negation of b.
    if (this.token === Token.Decrement) node.op = this.token = Token.Minus;
    else this.advance();
    return node;
  }

  protected binary(left: Expression, node: Expression, right: Expression): Expression {
    node.left = left;
    node.right = right;
    left.outer = node;
    return node;
  }

  private takeWord(): Word {
    const word = this.lexer.words[this.wordIndex];
    this.advance();
    return word;
  }

  private list(close: Token): Expression[] {
    const items: Expression[] = [];
    this.nest();
    while (this.token !== close) {
      items.push(this.expression());
      if (!this.accept(Token.Comma)) break;
    }
    this.unnest();
    this.expect(close);
    return items;
  }

  private comparison(first: Expression): Expression {
    const left = this.shiftOrSum(first);
    return isComparison(this.token) ? this.binary(left, this.operator(), this.shiftOrSum(this.unary())) : left;
  }

  private shiftOrSum(first: Expression): Expression {
    if (isShift(this.token)) return this.binary(first, this.operator(), this.unary());
    let left = this.product(first);
    while (this.token <= Token.Minus || this.token === Token.Decrement) {
      left = this.binary(left, this.operator(), this.product(this.unary()));
    }
    return left;
  }

  private product(first: Expression): Expression {
    let left = first;
    while (isMultiplicative(this.token)) left = this.binary(left, this.operator(), this.unary());
    return left;
  }

  private prefixed(op: Token, span: Span): Expression {
    const node = new Expression(Expr.Unary, span);
    node.op = op;
    this.nest();
    node.left = this.unary();
    this.unnest();
    return node;
  }

  private primary(): Expression {
    if (this.token === Token.Identifier) {
      const node = this.name();
      if (this.accept(Token.OpenParen)) {
        node.kind = Expr.Call;
        node.args = this.list(Token.CloseParen);
      }
      return node;
    }
    if (this.token === Token.Literal) return this.literal();
    if (!this.accept(Token.OpenParen)) this.unexpected('an expression');
    return this.enclosed(Token.CloseParen);
  }

  private enclosed(close: Token): Expression {
    this.nest();
    const inner = this.expression();
    this.unnest();
    this.expect(close);
    return inner;
  }

  private literal(): Expression {
    const node = new Expression(Expr.Literal, this.span);
    node.word = this.takeWord();
    const problem = node.word.type === null ? parseLiteral(node.word) : null;
    if (problem !== null) this.reporter.fatal(node.span, problem);
    return node;
  }

  private postfix(base: Expression): Expression {
    const { nesting } = this;
    let left = base;
    while (this.token === Token.Dot || this.token === Token.OpenBracket) {
      const isMember = this.token === Token.Dot;
      this.advance();
      this.nest();
      const node = new Expression(isMember ? Expr.Member : Expr.Index, this.span);
      node.left = left;
      if (isMember) node.word = this.identifier();
      else node.right = this.enclosed(Token.CloseBracket);
      left = node;
    }
    this.nesting = nesting;
    return left;
  }
}
