/** Lays statements out as text, indented or minified, and keeps the source map. */

import type { Span } from '../../../ir/diagnostics.ts';
import type { Module } from '../../../ir/module.ts';
import type { Dialect } from './dialect.ts';
import { sourceMapOf } from './source-map.ts';
import {
  type Assignment,
  type Branch,
  fallsThrough,
  type Repetition,
  type Selection,
  type Statement,
} from './statements.ts';
import { type Expr, Precedence } from './syntax.ts';

const INDENT = '  ';
const COMMUTATIVE = ['+', '*', '&', '|', '^'];

export class Printer {
  text = '';
  private indent = '';
  private joinable = { head: '', end: -1 };
  /** Pairs of an offset into the text and the span that it came from. */
  private readonly marks: number[] | null;
  private readonly space: string;

  constructor(
    private readonly dialect: Dialect,
    sourceMap = false,
  ) {
    this.marks = sourceMap ? [] : null;
    this.space = dialect.space;
  }

  line(text: string, span: Span = 0): void {
    if (span !== 0) this.marks?.push(this.text.length + this.indent.length, span);
    this.text += this.dialect.minify ? text : `${this.indent}${text}\n`;
  }

  /** A declaration outside functions. In minified text it joins the one before it if they begin alike. */
  declare(head: string, declarator: string): void {
    const { minify, features } = this.dialect;
    const canJoin = minify && features.commas && !head.includes('(');
    if (canJoin && head === this.joinable.head && this.text.length === this.joinable.end) {
      this.text = `${this.text.slice(0, -1)},${declarator};`;
    } else this.line(`${head} ${declarator};`);
    this.joinable = { head, end: this.text.length };
  }

  /** An empty line between declarations. */
  gap(): void {
    if (!this.dialect.minify && this.text !== '') this.text += '\n';
  }

  /** Prints `head {`, and indents what follows. */
  open(head: string, span: Span = 0): void {
    this.line(head === '' ? '{' : `${head}${this.space}{`, span);
    if (!this.dialect.minify) this.indent += INDENT;
  }

  /** Prints `}` and then `tail`. */
  close(tail = ''): void {
    this.indent = this.indent.slice(INDENT.length);
    this.line(`}${tail}`);
  }

  block(head: string, body: readonly Statement[], span: Span = 0): void {
    this.open(head, span);
    this.statements(body);
    this.close();
  }

  statements(statements: readonly Statement[]): void {
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      switch (statement.kind) {
        case 'if':
          this.branch(statement);
          break;
        case 'switch':
          this.selection(statement);
          break;
        case 'for':
        case 'do':
        case 'loop':
          this.repetition(statement);
          break;
        case 'braces':
          this.block('', statement.body);
          break;
        default:
          if (statement.kind === 'declare' && this.dialect.minify && this.dialect.features.commas)
            i = this.declarations(statements, i);
          else this.line(`${this.simple(statement)};`, statement.span);
      }
    }
  }

  /** The whole output: `prologue`, which may depend on what the functions turned out to need, and then the text. */
  finish(module: Module, prologue = ''): { code: string; map?: string } {
    const code = prologue + this.text;
    return this.marks === null ? { code } : { code, map: sourceMapOf(module, code, this.marks, prologue.length) };
  }

  /** Prints a run of declarations of one type as a single one, and returns the index of its last. */
  private declarations(statements: readonly Statement[], first: number): number {
    const typeOf = (statement: Statement | undefined): string | null => {
      if (statement?.kind !== 'declare' || statement.local.type.kind === 'array') return null;
      return this.dialect.declaration(statement.local, statement.value).slice(0, -statement.local.name.length);
    };
    const type = typeOf(statements[first]);
    for (let i = first; ; i++) {
      const goesOn = type !== null && typeOf(statements[i + 1]) === type;
      const text = this.simple(statements[i]);
      this.line(`${i === first ? text : text.slice(type!.length)}${goesOn ? ',' : ';'}`, statements[i].span);
      if (!goesOn) return i;
    }
  }

  /** A statement that holds no others, without its semicolon. */
  private simple(statement: Statement): string {
    if (statement.kind === 'assign') return this.assignment(statement);
    if (statement.kind !== 'declare') return 'text' in statement ? statement.text : '';
    const { local, value } = statement;
    const head = this.dialect.declaration(local, value);
    return value === null ? head : `${head}${this.space}=${this.space}${value.text}`;
  }

  private assignment({ target, value }: Assignment): string {
    const { space } = this;
    const { operator, left, right, precedence } = value;
    const isArithmetic =
      (precedence >= Precedence.Shift && precedence <= Precedence.Product) ||
      (precedence >= Precedence.BitOr && precedence <= Precedence.BitAnd);
    let operand: Expr | null = null;
    if (left !== null && isArithmetic) {
      const commutes = COMMUTATIVE.includes(operator) && left.type.columns === 1 && right!.type.columns === 1;
      operand = left.text === target.text ? right : commutes && right!.text === target.text ? left : null;
    }
    if (operand === null) return `${target.text}${space}=${space}${value.text}`;
    const { type } = target;
    const counts =
      precedence === Precedence.Sum && type.components === 1 && (type.base !== 'float' || this.dialect.features.commas);
    if (counts && operand.isLiteral && /^1(\.0?|[ui])?$/.test(operand.text))
      return this.dialect.postfix(target, operator + operator, type).text;
    return `${target.text}${space}${operator}=${space}${operand.text}`;
  }

  private head(keyword: string, condition: Expr): string {
    if (!this.dialect.features.bracedBodies) return `${keyword}${this.space}(${condition.text})`;
    return this.dialect.minify && /^\W/.test(condition.text)
      ? keyword + condition.text
      : `${keyword} ${condition.text}`;
  }

  /** Whether a body can do without braces. An `if` inside it would take the `else` that follows. */
  private standsAlone(body: readonly Statement[], isFollowed: boolean): boolean {
    if (body.length !== 1 || this.dialect.features.bracedBodies) return false;
    const [only] = body;
    const { kind } = only;
    if (kind === 'break' || kind === 'continue' || kind === 'exit' || (kind === 'call' && only.text === 'discard'))
      return this.dialect.minify || !isFollowed;
    return this.dialect.minify && kind !== 'declare' && (!isFollowed || kind === 'assign' || kind === 'call');
  }

  private body(head: string, body: readonly Statement[], span: Span, isFollowed = false): void {
    if (!this.standsAlone(body, isFollowed)) this.block(head, body, span);
    else if (!this.dialect.minify) this.line(`${head} ${this.simple(body[0])};`, span);
    else {
      this.line(head === 'else' ? 'else ' : head, span);
      this.statements(body);
    }
  }

  private branch(first: Branch): void {
    const { minify } = this.dialect;
    if (first.whenFalse.length === 0) {
      this.body(this.head('if', first.condition), first.whenTrue, first.span);
      return;
    }
    const arm = (head: string, body: readonly Statement[], span: Span, isLast: boolean): void => {
      if (minify) {
        this.body(head, body, span, !isLast);
        return;
      }
      this.open(head.startsWith('else') ? `} ${head}` : head, span);
      this.statements(body);
      if (isLast) this.close();
      else this.indent = this.indent.slice(INDENT.length);
    };
    for (let current = first; ; ) {
      const { condition, whenTrue, whenFalse, span } = current;
      arm(this.head(current === first ? 'if' : 'else if', condition), whenTrue, span, whenFalse.length === 0);
      if (whenFalse.length === 1 && whenFalse[0].kind === 'if') current = whenFalse[0];
      else {
        if (whenFalse.length > 0) arm('else', whenFalse, 0, true);
        return;
      }
    }
  }

  private selection({ selector, cases, span }: Selection): void {
    const { comma, features, minify } = this.dialect;
    this.open(this.head('switch', selector), span);
    for (const { labels, body: all } of cases) {
      const body = all.at(-1)?.kind === 'break' ? all.slice(0, -1) : all;
      if (features.bracedBodies) {
        const list = labels.map((label) => label?.text ?? 'default').join(comma);
        this.block(`${list === 'default' ? list : `case ${list}`}${minify ? '' : ':'}`, body);
        continue;
      }
      const heads = labels.map((label) => (label === null ? 'default:' : `case ${label.text}:`));
      const last = heads.pop()!;
      for (const head of heads) this.line(head);
      const ended: Statement[] = fallsThrough(body)
        ? [...body, { kind: 'break', span: 0, newest: 0, text: 'break' }]
        : body;
      if (body.some(({ kind }) => kind === 'declare')) this.block(last, ended);
      else {
        const { indent } = this;
        this.line(last);
        if (!minify) this.indent += INDENT;
        this.statements(ended);
        this.indent = indent;
      }
    }
    this.close();
  }

  private repetition({ kind, start, condition, step, body, span }: Repetition): void {
    const { space, dialect } = this;
    if (kind === 'do') {
      this.open('do', span);
      this.statements(body);
      this.close(`${space}while${space}(${condition!.text});`);
    } else if (kind === 'loop') {
      this.open('loop', span);
      this.statements(body);
      this.open('continuing');
      this.statements(step);
      if (condition !== null) this.line(`${this.head('break if', dialect.not(condition))};`, span);
      this.close();
      this.close();
    } else if (start === null && step.length === 0 && (condition !== null || dialect.features.continuing)) {
      this.body(condition === null ? 'loop' : this.head('while', condition), body, span);
    } else {
      const test = condition === null ? '' : space + condition.text;
      const steps = step.map((statement) => this.simple(statement)).join(dialect.comma);
      this.body(
        `for${space}(${start === null ? '' : this.simple(start)};${test};${steps && space + steps})`,
        body,
        span,
      );
    }
  }
}
