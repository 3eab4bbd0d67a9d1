/**
 * Shares work between neighbouring vectors.
 *
 * What a shader computes from `floor(p)` alone, such as the hashes of a noise, is the same all over a cell. Where there
 * is enough of it, it runs only for the leaders: the vectors whose inputs to it differ, in some bit, from those of the
 * vector before. The others read the results from their leader's frame. So no result changes.
 */
import { type Graph, type Node, Rate, type Region, type Step } from './graph.ts';
import { ARITHMETIC, FROM_LEADER, GIVEN, LEADERS, type Operation, SHUFFLE } from './operations.ts';

const { floor, ceil, trunc, nearest, toInt, toUint, flt, fle } = ARITHMETIC;
/** These turn a smooth value into one that changes in steps. */
const STEPPING = new Set([floor, ceil, trunc, nearest, toInt, toUint, flt, fle]);
const SHAREABLE = new Set<Operation>([...Object.values(ARITHMETIC), SHUFFLE]);

/** What depends on more stepped values than this would seldom be the same twice. */
const MOST_ROOTS = 5;
/** What sharing costs every vector, in operations. */
const SEARCH_COST = 8;
const INPUT_COST = 3;
const OUTPUT_COST = 1;
/** The work must be this many times as great, so that little is lost where no two neighbours agree. */
const LEAST_GAIN = 3;

/** The stepped values that a node depends on, in the order of their ids. It depends on no other varying one. */
type Roots = readonly Node[];

/** The nodes of a region that have the same roots. */
interface Family {
  readonly roots: Roots;
  readonly nodes: Node[];
  isRejected: boolean;
}

const isVarying = ({ rate }: Node): boolean => rate === Rate.Varying;
const includesAll = (roots: Roots, others: Roots): boolean => others.every((root) => roots.includes(root));

/** What is known of the whole graph. */
class Analysis {
  readonly roots = new Map<Node, Roots>();
  /** How many operands of live nodes each one with roots is. A step counts as one. */
  readonly useCounts = new Map<Node, number>();

  constructor(steps: readonly Step[]) {
    for (const step of steps) {
      if (step.kind === 'host') for (const node of [step.mask, ...step.args]) this.countUse(node);
      if (step.kind === 'region') for (const node of step.nodes) if (node.isLive && isVarying(node)) this.visit(node);
    }
  }

  isDerived(node: Node): boolean {
    return (this.roots.get(node)?.[0] ?? node) !== node;
  }

  private visit(node: Node): void {
    for (const arg of node.args) this.countUse(arg);
    const inputs = node.args.filter(isVarying);
    if (SHAREABLE.has(node.operation) && inputs.every((input) => this.roots.has(input))) {
      const roots = [...new Set(inputs.flatMap((input) => this.roots.get(input)!))].sort((a, b) => a.id - b.id);
      if (roots.length <= MOST_ROOTS) this.roots.set(node, roots);
    } else if (node.isStepped || STEPPING.has(node.operation)) this.roots.set(node, [node]);
  }

  private countUse(node: Node): void {
    if (this.roots.has(node)) this.useCounts.set(node, (this.useCounts.get(node) ?? 0) + 1);
  }
}

/** Goes through a region in order, but holds back each derived node until another kind of node needs it. */
class Splitter {
  private readonly steps: Step[] = [];
  private part: Region = { kind: 'region', nodes: [] };
  private readonly unplaced = new Set<Node>();
  private readonly familiesByRoot = new Map<Node, Family[]>();

  constructor(
    private readonly graph: Graph,
    private readonly analysis: Analysis,
  ) {}

  split(region: Region): Step[] {
    const live = region.nodes.filter(({ isLive }) => isLive);
    const varying = live.filter(isVarying);
    const derived = varying.filter((node) => this.analysis.isDerived(node));
    if (costOf(derived) < LEAST_GAIN * SEARCH_COST) return [region];
    for (const node of varying) this.unplaced.add(node);
    for (const node of derived) this.familyOf(node).nodes.push(node);
    // The uniform nodes of a region run before the others.
    for (const node of live) if (!isVarying(node)) this.append(node);
    for (const node of varying) if (!this.analysis.isDerived(node) && !node.isFilter) this.place(node);
    for (const node of varying) this.place(node);
    return [...this.steps, this.part];
  }

  private familyOf(node: Node): Family {
    const roots = this.analysis.roots.get(node)!;
    const isOwn = (family: Family): boolean => family.roots.length === roots.length && includesAll(family.roots, roots);
    const known = this.familiesByRoot.get(roots.at(-1)!)?.find(isOwn);
    if (known !== undefined) return known;
    const family = { roots, nodes: [], isRejected: false };
    for (const root of roots) {
      if (!this.familiesByRoot.has(root)) this.familiesByRoot.set(root, []);
      this.familiesByRoot.get(root)!.push(family);
    }
    return family;
  }

  /** Places a node, after all that it still waits for. */
  private place(node: Node): void {
    for (const wanted of [node, ...node.args]) {
      if (this.unplaced.has(wanted) && this.analysis.isDerived(wanted)) this.tryToShare(wanted);
    }
    const needed = new Set(this.unplaced.has(node) ? [node] : []);
    for (const { args } of needed) for (const arg of args) if (this.unplaced.has(arg)) needed.add(arg);
    for (const next of inOrder([...needed])) this.append(next);
  }

  private append(node: Node): void {
    this.unplaced.delete(node);
    node.region = this.part;
    this.part.nodes.push(node);
  }

  /** With the node goes all that can be computed from the largest set of roots that has its own and is ready. */
  private tryToShare(node: Node): void {
    const own = this.familyOf(node);
    const isReady = ({ roots }: Family): boolean => !roots.some((root) => this.unplaced.has(root));
    const largest = this.familiesByRoot
      .get(own.roots.at(-1)!)!
      .filter((family) => includesAll(family.roots, own.roots) && isReady(family))
      .reduce((best, family) => (family.roots.length >= best.roots.length ? family : best));
    if (largest.isRejected || node.operation === FROM_LEADER) return;
    const families = [...new Set(largest.roots.flatMap((root) => this.familiesByRoot.get(root)!))];
    const members = families
      .flatMap(({ roots, nodes }) => (includesAll(largest.roots, roots) ? nodes : []))
      .filter((member) => this.unplaced.has(member) && member.operation !== FROM_LEADER);
    const group = groupOf(inOrder(members), this.analysis);
    const overhead = SEARCH_COST + INPUT_COST * group.inputs.length + OUTPUT_COST * group.outputs.size;
    if (costOf(members) >= LEAST_GAIN * overhead) this.share(group);
    else largest.isRejected = true;
  }

  private share({ members, inputs, outputs }: Group): void {
    for (const input of inputs) if (this.unplaced.has(input)) this.append(input);
    const leader = this.graph.liveNode(GIVEN, [], [], this.part);
    this.append(this.graph.liveNode(LEADERS, [leader, ...inputs], [], this.part));
    const shared: Region = { kind: 'region', nodes: [] };
    const copies = new Map<Node, Node>();
    for (const member of members) {
      const args = member.args.map((arg) => copies.get(arg) ?? arg);
      const copy = this.graph.liveNode(member.operation, args, member.imm, shared);
      copies.set(member, copy);
      shared.nodes.push(copy);
      if (outputs.has(member)) [member.operation, member.args] = [FROM_LEADER, [leader, copy]];
      else this.unplaced.delete(member);
    }
    this.steps.push(this.part, { kind: 'subset' }, shared, { kind: 'end' });
    this.part = { kind: 'region', nodes: [] };
  }
}

interface Group {
  readonly members: readonly Node[];
  /** The varying nodes outside it that it uses. */
  readonly inputs: readonly Node[];
  /** The members that are used outside it. */
  readonly outputs: ReadonlySet<Node>;
}

function groupOf(members: readonly Node[], { useCounts }: Analysis): Group {
  const usesOutside = new Map(members.map((member) => [member, useCounts.get(member)!]));
  const inputs = new Set<Node>();
  for (const arg of members.flatMap(({ args }) => args)) {
    if (usesOutside.has(arg)) usesOutside.set(arg, usesOutside.get(arg)! - 1);
    else if (isVarying(arg)) inputs.add(arg);
  }
  return { members, inputs: [...inputs], outputs: new Set(members.filter((member) => usesOutside.get(member)! > 0)) };
}

const inOrder = (nodes: Node[]): Node[] => nodes.sort((a, b) => a.id - b.id);
const costOf = (nodes: readonly Node[]): number => nodes.reduce((sum, { operation }) => sum + operation.cost, 0);

/** The graph's live nodes must be marked. */
export function shareBetweenNeighbours(graph: Graph): void {
  const analysis = new Analysis(graph.steps);
  graph.steps = graph.steps.flatMap((step) =>
    step.kind === 'region' ? new Splitter(graph, analysis).split(step) : step,
  );
}
