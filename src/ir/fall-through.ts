/**
 * The IR's switch has no fall-through. Cases that fall into each other become one, in which each but the last runs
 * under a test of the selector.
 *
 *     case 1: a(); case 2: b(); break;     →     case 1, 2 { if %x == 1 { a() }; b() }
 */
import type { Builder } from './builder.ts';
import type { CfList, Switch, SwitchCase } from './control-flow.ts';
import { Flag, type Value } from './instr.ts';
import { ieq } from './ops/integer.ts';
import { BOOL } from './types.ts';

/** Whether the selector has a value of one of the cases, or else `earlier` holds. */
function selects(b: Builder, selector: Value, cases: readonly SwitchCase[], earlier: Value | null): Value {
  const tests = cases
    .flatMap(({ values }) => values)
    .map((bits): Value => b.emit(ieq, BOOL, selector, b.module.scalar(selector.type, bits)));
  return (earlier === null ? tests : [earlier, ...tests]).reduce((any, test) => b.ior(any, test));
}

/** @param build Builds the code of one case of the run, at the end of a list where the builder stands. */
export function addCaseRun(
  b: Builder,
  node: Switch,
  run: readonly SwitchCase[],
  build: (index: number, list: CfList) => void,
): void {
  const values = run.flatMap((part) => part.values);
  const hasDefault = run.some(({ isDefault }) => isDefault);
  const list = node.addCase(b.fn, values, hasDefault);
  b.enter(list);
  let hasEntered: Value | null = null;
  for (let i = 0; i < run.length - 1; i++) {
    b.flags = Flag.None;
    hasEntered = run[i].isDefault
      ? b.inot(selects(b, node.condition, run.slice(i + 1), null))
      : selects(b, node.condition, [run[i]], hasEntered);
    const guard = b.pushIf(hasEntered);
    build(i, guard.thenList);
    b.leave(guard);
  }
  build(run.length - 1, list);
}
