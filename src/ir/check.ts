/** How the validators say that a rule is broken. Whoever called them knows the place, and words the error. */
export class BrokenRule extends Error {}

export function check(holds: boolean, rule: string): void {
  if (!holds) throw new BrokenRule(rule);
}
