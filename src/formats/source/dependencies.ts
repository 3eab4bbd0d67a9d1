/** Orders declarations by their uses of each other, and finds the cycles that no shading language allows. */

/**
 * Each item after those that it uses. The walk has a stack of its own, since a chain of calls can be long.
 * @param targetOf Null for a use of something that does not count.
 * @param onCycle Gets the use that closes a cycle, and the names along it.
 */
export function dependencyOrder<Item extends { name: string }, Use>(
  items: readonly Item[],
  usesIn: (item: Item) => readonly Use[],
  targetOf: (use: Use) => Item | null,
  onCycle: (use: Use, path: string) => void,
): Item[] {
  const order: Item[] = [];
  const isDone = new Map<Item, boolean>();
  const stack: { item: Item; next: number }[] = [];
  const enter = (item: Item): void => {
    isDone.set(item, false);
    stack.push({ item, next: 0 });
  };
  for (const root of items) {
    if (!isDone.has(root)) enter(root);
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      const uses = usesIn(top.item);
      if (top.next === uses.length) {
        isDone.set(top.item, true);
        order.push(stack.pop()!.item);
        continue;
      }
      const use = uses[top.next++];
      const target = targetOf(use);
      if (target === null) continue;
      if (!isDone.has(target)) enter(target);
      else if (!isDone.get(target)) {
        const open = stack.map(({ item }) => item);
        onCycle(use, [...open.slice(open.indexOf(target)), target].map(({ name }) => name).join(' -> '));
      }
    }
  }
  return order;
}
