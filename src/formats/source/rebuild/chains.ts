/**
 * Compilers refuse `else if` chains beyond a hundred or two arms, so a long one is cut into parts in a row:
 *
 *     if (a) … else if (b) … else undecided = true;
 *     if (undecided) { undecided = false; if (c) … else … }
 */
import { LONGEST_CHAIN } from '../../../analysis/provable-uniformity.ts';
import { BOOL } from '../../../ir/types.ts';
import { assignment, type Branch, branch, type Declaration, type Statement } from './statements.ts';
import type { Syntax } from './syntax.ts';

function nextArm({ whenFalse }: Branch): Branch | null {
  const last = whenFalse.at(-1);
  return last?.kind === 'if' ? last : null;
}

/** @param declareFlag Makes the declaration of a boolean that is false, with a name that the function has nowhere. */
export function cutChains(statements: Statement[], syntax: Syntax, declareFlag: () => Declaration): void {
  const visit = (inner: Statement[]): void => cutChains(inner, syntax, declareFlag);
  statements.forEach((statement, index) => {
    if (statement.kind === 'switch') for (const { body } of statement.cases) visit(body);
    else if ('body' in statement) visit(statement.body);
    if (statement.kind !== 'if') return;
    const arms: Branch[] = [];
    for (let arm: Branch | null = statement; arm !== null; arm = nextArm(arm)) arms.push(arm);
    for (const arm of arms) {
      visit(arm.whenTrue);
      const next = arm === arms.at(-1) ? undefined : arm.whenFalse.pop();
      visit(arm.whenFalse);
      if (next !== undefined) arm.whenFalse.push(next);
    }
    if (arms.length <= LONGEST_CHAIN) return;
    statements[index] = { kind: 'braces', span: 0, newest: 0, body: cut(arms, syntax, declareFlag()) };
  });
}

function cut(arms: Branch[], syntax: Syntax, flag: Declaration): Statement[] {
  const undecided = flag.local.expr!;
  const declarations: Statement[] = [flag];
  const parts: Statement[] = [arms[0]];
  arms.slice(0, -1).forEach((arm, index) => {
    // Later parts may use what is declared on the way down the chain.
    arm.whenFalse = arm.whenFalse.flatMap((statement): Statement[] => {
      if (statement.kind !== 'declare') return [statement];
      statement.local.isMutable = true;
      declarations.push({ ...statement, value: null });
      return statement.value === null ? [] : [assignment(statement.local.expr!, statement.value)];
    });
    if ((index + 1) % LONGEST_CHAIN !== 0) return;
    parts.push(branch(undecided, [assignment(undecided, syntax.literal('false', BOOL)), ...arm.whenFalse]));
    arm.whenFalse = [assignment(undecided, syntax.literal('true', BOOL))];
  });
  return [...declarations, ...parts];
}
