/** Finds the name that a misspelt one was meant to be. */

/** How many pairs of letters one search may compare, so that many long names cannot make an error slow. */
const BUDGET = 2_000_000;

/** How many insertions, deletions, changes and swaps of neighbours turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let above = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1]) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, above] = [above, row];
  }
  return above[b.length];
}

/** The first of the nearest candidates, if it is within so many edits. Case costs nothing. */
function closestName(name: string, candidates: Iterable<string>, edits: number): string | undefined {
  const lowered = name.toLowerCase();
  let closest: string | undefined;
  let limit = edits;
  let budget = BUDGET;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - name.length) > limit) continue;
    budget -= name.length * candidate.length;
    if (budget < 0) break;
    const distance = editDistance(lowered, candidate.toLowerCase());
    if (distance > limit) continue;
    closest = candidate;
    limit = distance - 1;
  }
  return closest;
}

/** `; did you mean 'x'?` to append to a message, or nothing. By default one letter in three may be wrong. */
export function didYouMean(name: string, candidates: Iterable<string>, edits = Math.floor(name.length / 3)): string {
  const closest = closestName(name, candidates, edits);
  return closest === undefined ? '' : `; did you mean '${closest}'?`;
}
