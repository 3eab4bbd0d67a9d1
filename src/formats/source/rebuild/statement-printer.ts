/** Prints statements, as far as GLSL and WGSL write them alike. */
import type { Span } from '../../../ir/diagnostics.ts';
import type { Dialect } from './dialect.ts';
import { Printer } from './printer.ts';
import type { Assignment, Branch, Repetition, Selection, Statement } from './statements.ts';
import { type Expr, Precedence } from './syntax.ts';

const COMMUTATIVE = ['+', '*', '&', '|', '^'];

export abstract class StatementPrinter extends Printer {
  constructor(
    protected readonly dialect: Dialect,
    sourceMap = false,
  ) {
    super(dialect.module, dialect.minify, sourceMap);
  }

  /** A keyword with its condition, as in `if (c)`. */
  protected abstract head(keyword: string, condition: Expr): string;

  /** One case of a switch. Its body has no final `break`. */
  protected abstract case(labels: Selection['cases'][number]['labels'], body: readonly Statement[]): void;

  /** A loop that tests at its end. */
  protected abstract testLast(loop: Repetition): void;

  /** The head of a loop with no start, test or step. */
  protected abstract readonly forever: string;

  block(head: string, body: readonly Statement[], span: Span = 0): void {
    this.open(head, span);
    this.statements(body);
    this.close();
  }

  protected statements(statements: readonly Statement[]): void {
    for (const statement of statements) this.statement(statement);
  }

  /** What an `if` with no `else`, or a loop, controls. */
  protected controlled(head: string, body: readonly Statement[], span: Span): void {
    this.block(head, body, span);
  }

  protected statement(statement: Statement): void {
    switch (statement.kind) {
      case 'if':
        if (statement.whenFalse.length > 0) this.chain(armsOf(statement));
        else this.controlled(this.head('if', statement.condition), statement.whenTrue, statement.span);
        break;
      case 'switch':
        this.open(this.head('switch', statement.selector), statement.span);
        for (const { labels, body } of statement.cases) {
          this.case(labels, body.at(-1)?.kind === 'break' ? body.slice(0, -1) : body);
        }
        this.close();
        break;
      case 'for':
        this.controlled(this.loopHead(statement), statement.body, statement.span);
        break;
      case 'do':
      case 'loop':
        this.testLast(statement);
        break;
      case 'braces':
        this.block('', statement.body);
        break;
      default:
        this.line(`${this.simple(statement)};`, statement.span);
    }
  }

  protected chain(arms: Arm[]): void {
    for (const arm of arms) {
      if (arm === arms[0]) this.open(this.armHead(arm, true), arm.span);
      else this.reopen(this.armHead(arm, false), arm.span);
      this.statements(arm.whenTrue);
    }
    this.close();
  }

  protected armHead({ condition }: Arm, isFirst: boolean): string {
    return condition === null ? 'else' : this.head(isFirst ? 'if' : 'else if', condition);
  }

  private loopHead({ start, condition, step }: Repetition): string {
    if (start === null && step.length === 0) return condition === null ? this.forever : this.head('while', condition);
    const test = condition === null ? '' : ` ${condition.text}`;
    const steps = step.map((statement) => ` ${this.simple(statement)}`);
    return `for (${start === null ? '' : this.simple(start)};${test};${steps.join(',')})`;
  }

  /** A statement that holds no others, without its semicolon. */
  protected simple(statement: Statement): string {
    if (statement.kind === 'assign') return this.assignment(statement);
    if (statement.kind !== 'declare') return 'text' in statement ? statement.text : '';
    const { local, value } = statement;
    const head = this.dialect.declaration(local, value);
    return value === null ? head : `${head} = ${value.text}`;
  }

  private assignment({ target, value }: Assignment): string {
    const { operator, left, right, precedence } = value;
    const isArithmetic =
      (precedence >= Precedence.Shift && precedence <= Precedence.Product) ||
      (precedence >= Precedence.BitOr && precedence <= Precedence.BitAnd);
    let operand: Expr | null = null;
    if (left !== null && isArithmetic) {
      const commutes = COMMUTATIVE.includes(operator) && left.type.columns === 1 && right!.type.columns === 1;
      operand = left.text === target.text ? right : commutes && right!.text === target.text ? left : null;
    }
    if (operand === null) return `${target.text} = ${value.text}`;
    const { type } = target;
    const counts =
      precedence === Precedence.Sum && type.components === 1 && (type.base !== 'float' || this.dialect.features.commas);
    if (counts && operand.isLiteral && /^1(\.0?|[ui])?$/.test(operand.text)) {
      return this.dialect.postfix(target, operator + operator, type).text;
    }
    return `${target.text} ${operator}= ${operand.text}`;
  }
}

/** One arm of `if … else if … else`. The last may have no condition. */
export type Arm = Pick<Branch, 'whenTrue' | 'span'> & { condition: Expr | null };

function armsOf(first: Branch): Arm[] {
  const arms: Arm[] = [first];
  let rest = first.whenFalse;
  for (; rest.length === 1 && rest[0].kind === 'if'; rest = rest[0].whenFalse) arms.push(rest[0]);
  if (rest.length > 0) arms.push({ condition: null, whenTrue: rest, span: 0 });
  return arms;
}
