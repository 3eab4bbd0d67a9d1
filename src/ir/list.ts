/** Cut from a list of objects: V8 would take `[]` for one of integers, and convert each copy at its first push. */
const EMPTY = [null].slice(1) as never[];

/**
 * An empty array that will point into the IR and live as long as it does.
 *
 * V8 watches each `[]` in the source, and if a large shader keeps those arrays alive through one collection, it makes
 * all later ones in the old generation. From there they keep every finished module alive until a full collection,
 * which costs a fifth of all compile time. A copy is not watched.
 */
export function newList<Item>(): Item[] {
  return EMPTY.slice();
}

/** Adds to a list that most owners never need, or need for one item only, and returns it. */
export function appended<Item>(list: Item[] | null | undefined, item: Item): Item[] {
  if (list === null || list === undefined) return listOf(item);
  list.push(item);
  return list;
}

/** Like `newList`, with one item and no room to spare. */
export function listOf<Item>(item: Item): Item[] {
  return [item].slice();
}
