/** Expressions as text that knows how tightly it binds, and the ways to join them that GLSL and WGSL share. */
import { BOOL, type Type } from '../../../ir/types.ts';

export const enum Precedence {
  Conditional,
  Or,
  And,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relation,
  Shift,
  Sum,
  Product,
  /** Also a negative literal. */
  Unary,
  /** Names, literals, calls, members and elements. */
  Primary,
}

export class Expr {
  /** The outermost operator and its operands, so that `x = x + 1` and `!(a == b)` can be shortened. */
  operator = '';
  left: Expr | null = null;
  right: Expr | null = null;
  /** A literal, or a constructor of literals. */
  isLiteral = false;
  /** The arguments of a vector's constructor that has several, so that another constructor can take them over. */
  parts: readonly Expr[] | null = null;
  /** What a member, an element or a swizzle is picked from. */
  container: Expr | null = null;

  constructor(
    readonly text: string,
    readonly type: Type,
    readonly precedence = Precedence.Primary,
  ) {}
}

const PRECEDENCES = new Map<string, Precedence>([
  ['||', Precedence.Or],
  ['&&', Precedence.And],
  ['|', Precedence.BitOr],
  ['^', Precedence.BitXor],
  ['&', Precedence.BitAnd],
  ['==', Precedence.Equality],
  ['!=', Precedence.Equality],
  ['<', Precedence.Relation],
  ['>', Precedence.Relation],
  ['<=', Precedence.Relation],
  ['>=', Precedence.Relation],
  ['<<', Precedence.Shift],
  ['>>', Precedence.Shift],
  ['+', Precedence.Sum],
  ['-', Precedence.Sum],
  ['*', Precedence.Product],
  ['/', Precedence.Product],
  ['%', Precedence.Product],
]);

const OPPOSITES = new Map([
  ['==', '!='],
  ['!=', '=='],
  ['<', '>='],
  ['>=', '<'],
  ['>', '<='],
  ['<=', '>'],
]);

export class Syntax {
  constructor(readonly minify: boolean) {}

  /** A number or a boolean from its spelling. */
  literal(text: string, type: Type): Expr {
    const literal = new Expr(text, type, text[0] === '-' ? Precedence.Unary : Precedence.Primary);
    literal.isLiteral = true;
    return literal;
  }

  /**
   * WGSL has no order among shifts, bitwise operators and comparisons, or between `&&` and `||`, and few readers of
   * GLSL know C's.
   */
  needsBrackets(precedence: Precedence, { precedence: inner }: Expr, isRight: boolean): boolean {
    if (inner >= Precedence.Unary) return false;
    if (precedence >= Precedence.Sum) return isRight ? inner <= precedence : inner < precedence;
    if (precedence === Precedence.Shift) return true;
    if (precedence >= Precedence.Equality) return inner < Precedence.Sum;
    if (precedence <= Precedence.And && inner >= Precedence.Equality) return false;
    return isRight || inner !== precedence;
  }

  binary(operator: string, left: Expr, right: Expr, type: Type): Expr {
    const precedence = PRECEDENCES.get(operator)!;
    const isLogical = precedence <= Precedence.And;
    if (isLogical && right.operator === operator) {
      return this.binary(operator, this.binary(operator, left, right.left!, type), right.right!, type);
    }
    const first = this.needsBrackets(precedence, left, false) ? `(${left.text})` : left.text;
    const second = this.needsBrackets(precedence, right, true) ? `(${right.text})` : right.text;
    const expr = new Expr(`${first} ${operator} ${second}`, type, precedence);
    expr.operator = operator;
    expr.left = left;
    expr.right = right;
    return expr;
  }

  unary(operator: string, operand: Expr, type = operand.type): Expr {
    const isDoubled = operator === '-' && operand.precedence === Precedence.Unary;
    const text = operand.precedence < Precedence.Unary || isDoubled ? `(${operand.text})` : operand.text;
    const expr = new Expr(operator + text, type, Precedence.Unary);
    expr.operator = operator;
    expr.right = operand;
    return expr;
  }

  /** The opposite of a scalar condition. An ordering of floats keeps its `!`, because of NaN. */
  not(condition: Expr): Expr {
    const { operator, left, right } = condition;
    if (operator === '!') return right!;
    const opposite = OPPOSITES.get(operator);
    const flips =
      opposite !== undefined && (condition.precedence === Precedence.Equality || left!.type.base !== 'float');
    if (flips) return this.binary(opposite, left!, right!, condition.type);
    if (condition.precedence <= Precedence.And && left?.operator === '!' && right!.operator === '!') {
      return this.binary(operator === '&&' ? '||' : '&&', left.right!, right!.right!, BOOL);
    }
    return this.unary('!', condition);
  }

  call(callee: string, args: readonly Expr[], type: Type): Expr {
    let text = `${callee}(`;
    for (let i = 0; i < args.length; i++) text += i === 0 ? args[i].text : `, ${args[i].text}`;
    return new Expr(`${text})`, type);
  }

  /** Appends `.member`, `.xy` or `[index]`. */
  postfix(operand: Expr, suffix: string, type: Type): Expr {
    const text = operand.precedence < Precedence.Primary ? `(${operand.text})` : operand.text;
    const expr = new Expr(text + suffix, type);
    expr.container = operand;
    return expr;
  }
}
