/** Statements and structs as WGSL has them. */
import { StatementPrinter } from '../../source/rebuild/statement-printer.ts';
import type { Repetition, Statement } from '../../source/rebuild/statements.ts';
import type { Expr } from '../../source/rebuild/syntax.ts';
import { fieldText, type StructDeclaration } from './types.ts';

export class WgslPrinter extends StatementPrinter {
  protected readonly forever = 'loop';

  struct({ name, fields }: StructDeclaration): void {
    this.gap();
    this.open(`struct ${name}`);
    for (const field of fields) this.line(fieldText(field) + (this.minify && field === fields.at(-1) ? '' : ','));
    this.close();
  }

  protected head(keyword: string, condition: Expr): string {
    return `${keyword} ${condition.text}`;
  }

  protected case(labels: (Expr | null)[], body: readonly Statement[]): void {
    const list = labels.map((label) => label?.text ?? 'default').join(', ');
    this.block(`${list === 'default' ? list : `case ${list}`}${this.minify ? '' : ':'}`, body);
  }

  protected testLast({ body, step, condition, span }: Repetition): void {
    this.open('loop', span);
    this.statements(body);
    this.open('continuing');
    this.statements(step);
    if (condition !== null) this.line(`break if ${this.dialect.not(condition).text};`, span);
    this.close();
    this.close();
  }
}
