/** What the mutators of text and of SPIR-V share. */
import type { Choices } from '../random/choices.ts';

/** Drops, repeats, moves or cuts off some items. */
export function rearrange<Item>(choices: Choices, items: Item[]): void {
  const [at, other] = [choices.below(items.length), choices.below(items.length)];
  const count = choices.oneIn(4) ? choices.between(2, 8) : 1;
  choices.weighted([
    [6, () => items.splice(at, count)],
    [3, () => items.splice(other, 0, ...items.slice(at, at + count))],
    [3, () => items.splice(other, 0, ...items.splice(at, count))],
    [1, () => items.splice(at)],
  ]);
}

/** Lists each item once, so that a rare one is picked as often as a common one. */
export function addTo<Key, Item>(lists: Map<Key, Item[]>, key: Key, item: Item): void {
  const list = lists.get(key);
  if (list === undefined) lists.set(key, [item]);
  else if (!list.includes(item)) list.push(item);
}
