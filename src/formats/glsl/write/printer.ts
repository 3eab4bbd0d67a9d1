/** Statements as C has them: cases that fall through, bodies without braces, and declarations in a list. */
import type { Span } from '../../../ir/diagnostics.ts';
import { type Arm, StatementPrinter } from '../../source/rebuild/statement-printer.ts';
import { fallsThrough, type Repetition, type Statement, simple } from '../../source/rebuild/statements.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';

export class GlslPrinter extends StatementPrinter {
  protected readonly forever = 'for (;;)';
  private joinable = { head: '', end: -1 };

  /** A declaration outside functions. In minified text it joins the one before it if they begin alike. */
  declare(head: string, declarator: string): void {
    const canJoin = this.minify && !head.includes('(');
    if (canJoin && head === this.joinable.head && this.text.length === this.joinable.end) {
      this.text = this.text.slice(0, -1);
      this.line(`, ${declarator};`);
    } else this.line(`${head} ${declarator};`);
    this.joinable = { head, end: this.text.length };
  }

  protected head(keyword: string, condition: Expr): string {
    return `${keyword} (${condition.text})`;
  }

  /** In minified text, a run of declarations of one type becomes a single one. */
  protected override statements(statements: readonly Statement[]): void {
    let type: string | null = null;
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      const goesOn = type !== null;
      type ??= this.listedType(statement);
      if (type === null) {
        this.statement(statement);
        continue;
      }
      const text = this.simple(statement).slice(goesOn ? type.length : 0);
      if (this.listedType(statements[i + 1]) !== type) type = null;
      this.line(text + (type === null ? ';' : ','), statement.span);
    }
  }

  private listedType(statement: Statement | undefined): string | null {
    if (!this.minify || statement?.kind !== 'declare' || statement.local.type.kind === 'array') return null;
    return this.dialect.declaration(statement.local, statement.value).slice(0, -statement.local.name.length);
  }

  /** @param isFollowed An `else` comes next, which an `if` in the body would take. */
  private standsAlone(body: readonly Statement[], isFollowed: boolean): boolean {
    if (body.length !== 1) return false;
    const [only] = body;
    const { kind } = only;
    if (kind === 'break' || kind === 'continue' || kind === 'exit' || (kind === 'call' && only.text === 'discard')) {
      return true;
    }
    return this.minify && kind !== 'declare' && (!isFollowed || kind === 'assign' || kind === 'call');
  }

  protected override controlled(head: string, body: readonly Statement[], span: Span, isFollowed = false): void {
    if (!this.standsAlone(body, isFollowed)) this.block(head, body, span);
    else if (!this.minify) this.line(`${head} ${this.simple(body[0])};`, span);
    else {
      this.line(head, span);
      this.statements(body);
    }
  }

  protected override chain(arms: Arm[]): void {
    if (!this.minify) super.chain(arms);
    else {
      for (const arm of arms) {
        this.controlled(this.armHead(arm, arm === arms[0]), arm.whenTrue, arm.span, arm !== arms.at(-1));
      }
    }
  }

  protected case(labels: (Expr | null)[], body: readonly Statement[]): void {
    const heads = labels.map((label) => (label === null ? 'default:' : `case ${label.text}:`));
    const last = heads.pop()!;
    for (const head of heads) this.line(head);
    const ended = fallsThrough(body) ? [...body, simple('break', 'break')] : body;
    if (body.some(({ kind }) => kind === 'declare')) this.block(last, ended);
    else {
      this.line(last);
      this.indent += '  ';
      this.statements(ended);
      this.outdent();
    }
  }

  protected testLast({ body, condition, span }: Repetition): void {
    this.open('do', span);
    this.statements(body);
    this.close(` ${this.head('while', condition!)};`);
  }
}
