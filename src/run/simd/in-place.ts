/**
 * Moves the merge after a subset into it, where the result goes to a variable anyway. The vectors that skip the subset
 * then skip that too, as in a loop that looks for the nearest hit.
 *
 *     subset { x = … }                    variable = old
 *     variable = select(m, x, old)        subset { x = …; variable = select(m, x, variable) }
 */
import { type Graph, type Node, opens, Rate, type Region, type Step, type Variable } from './graph.ts';
import { ARITHMETIC, COPY, GIVEN, type Operation } from './operations.ts';

/** A subset that no vector leaves early, and the regions on either side of it. */
interface Site {
  readonly before: Region;
  readonly inside: readonly Region[];
  readonly after: Region;
}

/** A write of a select, one of whose operands is `old`. */
interface Merge {
  readonly write: Node;
  readonly old: Node;
}

/** Longer ones cost so much that their merges do not matter. */
const MOST_STEPS = 12;

const isRegion = (step: Step | undefined): step is Region => step?.kind === 'region';
const isPlain = (step: Step): boolean => !['narrow', 'loop', 'break', 'continue', 'host'].includes(step.kind);

function siteAt(steps: readonly Step[], start: number): Site | null {
  let end = start;
  for (let depth = 1; depth > 0; ) {
    const step = steps[++end];
    if (end > start + MOST_STEPS || !isPlain(step)) return null;
    if (opens(step)) depth++;
    if (step.kind === 'end') depth--;
  }
  const [before, last, after] = [steps[start - 1], steps[end - 1], steps[end + 1]];
  if (!isRegion(before) || !isRegion(last) || !isRegion(after)) return null;
  return { before, inside: steps.slice(start, end).filter(isRegion), after };
}

const liveNodesOf = ({ nodes }: Region): Node[] => nodes.filter(({ isLive }) => isLive);

function mergesAt({ before, inside, after }: Site): Merge[] {
  const [within, later] = [inside.flatMap(liveNodesOf), liveNodesOf(after)];
  const isFromBefore = ({ region }: Node): boolean => region !== after && !inside.includes(region);
  const [test] = before.nodes.at(-1)!.args;
  const writes = later.filter(
    ({ isWrite, variable }) => isWrite && variable!.stable && variable!.rate === Rate.Varying,
  );
  return writes.flatMap((write) => {
    const { variable } = write;
    const [select] = write.args;
    if (writes.find(({ args }) => args[0] === select) !== write) return [];
    if (select.operation !== ARITHMETIC.bitselect || select.region !== after || select.rate !== Rate.Varying) return [];
    const [ifSet, ifClear, mask] = select.args;
    const [updated, old] = inside.includes(ifClear.region) ? [ifClear, ifSet] : [ifSet, ifClear];
    // The vectors that skip the subset cannot want what it computes, nor anything that its own test chooses.
    const isSkippable = inside.includes(updated.region) || (isFromBefore(updated) && mask === test);
    if (!isSkippable || !isFromBefore(old) || !isFromBefore(mask)) return [];
    // From the subset on, nothing may need what the variable held but by way of `old`.
    const isRead = (node: Node): boolean => node.variable === variable;
    const isNeeded =
      before.nodes.some((node) => node.isWrite && node.variable === variable) ||
      within.some((node) => node.variable === variable || node.args.some((arg) => arg !== old && isRead(arg))) ||
      later.some((node) => node.args.some((arg) => isRead(arg) && !(node === select && arg === old)));
    return isNeeded ? [] : { write, old };
  });
}

function moveInto(graph: Graph, { before, inside }: Site, { write, old }: Merge): void {
  const [select] = write.args;
  const last = inside.at(-1)!;
  const insert = (region: Region, operation: Operation, args: Node[], variable: Variable | null): Node => {
    const node = graph.liveNode(operation, args, [], region);
    const firstWrite = region.nodes.findIndex(({ isWrite, isFilter }) => isWrite || isFilter);
    node.variable = variable;
    region.nodes.splice(firstWrite < 0 ? region.nodes.length : firstWrite, 0, node);
    return node;
  };
  const { variable } = write;
  if (old.variable !== variable) insert(before, COPY, [old], variable);
  const held = insert(last, GIVEN, [], variable);
  const merged = insert(last, select.operation, [...select.args], null);
  if (old.rate === Rate.Varying) {
    for (const node of inside.flatMap(liveNodesOf)) node.args = node.args.map((arg) => (arg === old ? held : arg));
  }
  last.nodes.push(Object.assign(graph.liveNode(COPY, [merged], [], last), { variable }));
  [select.operation, select.args, select.variable] = [GIVEN, [], variable];
  write.isLive = false;
}

/** The graph's live nodes must be marked. */
export function mergeInPlace(graph: Graph): void {
  graph.steps.forEach(({ kind }, start) => {
    const site = kind === 'subset' ? siteAt(graph.steps, start) : null;
    if (site !== null) for (const merge of mergesAt(site)) moveInto(graph, site, merge);
  });
}
