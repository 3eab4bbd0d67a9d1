/**
 * A shader as the engine runs it: regions of straight-line operations on vectors, and the steps that order them.
 * A region runs on a list of vectors. Values pass between regions as they are, or through variables where they merge.
 */
import { COPY, FILTERS, GIVEN, NARROW, type Operation, SUBSET } from './operations.ts';
import { ALL_ONES, ANY_FLOAT, boundOf, rangeOf, strideOf } from './ranges.ts';

/** How often a value is computed. */
export const enum Rate {
  /** Once for each call of the shader, before anything else. */
  Invariant,
  /** Once each time that its region runs, for all vectors. */
  Uniform,
  /** For each vector. */
  Varying,
}

/** Sixteen bytes: of each vector's frame if `varying`, else of the memory that they have in common. */
export class Slot {
  offset = -1;
  /** The kernels and steps from the first that touches it to the last, in program order. */
  first = Infinity;
  last = -1;

  constructor(readonly varying: boolean) {}
}

export class Variable {
  readonly slot: Slot;
  readonly writes: Node[] = [];
  isLive = false;

  /** @param stable No lane is written while a value that was read from it is still needed in that lane. */
  constructor(
    readonly rate: Rate.Uniform | Rate.Varying,
    readonly stable: boolean,
  ) {
    this.slot = new Slot(rate === Rate.Varying);
  }
}

export class Node {
  /** The four words of a constant. */
  words: readonly number[] | null = null;
  /** The word of a constant that has it in every lane. */
  word: number | undefined = undefined;
  /** Where its lanes lie, if they are read as floats. */
  range = ANY_FLOAT;
  /** No lane, read as an unsigned integer, is greater. */
  bound = ALL_ONES;
  /** What each lane has more than the one before it, as an integer; NaN if that is not known. */
  stride = Number.NaN;
  /** What it reads, if its operation is `GIVEN`; else what it writes. */
  variable: Variable | null = null;
  /** It writes memory, so it stays although nothing uses it. */
  hasEffect = false;
  /** It keeps its place among the other such nodes. */
  isOrdered = false;
  /** Neighbouring vectors often have the same bits in it. */
  isStepped = false;
  isLive = false;
  /** A step or another region uses it; once its region is cut, also another kernel. */
  escapes = false;
  /** Where other kernels find it. */
  slot: Slot | null = null;
  kernel = -1;

  constructor(
    readonly id: number,
    public operation: Operation,
    public args: readonly Node[],
    readonly imm: readonly number[],
    readonly rate: Rate,
    public region: Region,
  ) {}

  get isRead(): boolean {
    return this.operation === GIVEN && this.variable !== null;
  }

  get isWrite(): boolean {
    return this.operation === COPY && this.variable !== null;
  }

  /** It chooses the vectors that go on, so it is the last node of its region. */
  get isFilter(): boolean {
    return FILTERS.includes(this.operation);
  }

  /** Whether users load it from its variable, and not from a copy that is made where it is read. */
  get staysInVariable(): boolean {
    return this.isRead && (this.variable!.stable || !this.escapes);
  }
}

export interface Region {
  readonly kind: 'region';
  readonly nodes: Node[];
}

/** Takes one vector's words, four to an argument, and fills in those of the results for the lanes of `lanes`' bits. */
export type HostFunction = (args: Uint32Array, results: Uint32Array, lanes: number) => void;

export interface HostCall {
  readonly kind: 'host';
  readonly run: HostFunction;
  readonly mask: Node;
  readonly args: readonly Node[];
  readonly results: readonly Variable[];
  readonly varying: boolean;
}

/** Steps form one flat list, in which an `end` closes each `if`, `subset` and `loop`. */
export type Step =
  | Region
  | HostCall
  /** Branches on the first lane of a uniform value. */
  | { readonly kind: 'if'; readonly test: Node }
  /** Goes on with the vectors that the last node before it has kept, or to its end if there are none. */
  | { readonly kind: 'subset' }
  /** Leaves the innermost subset if the last node before it has dropped all its vectors. */
  | { readonly kind: 'narrow' }
  /** `id` tells the caller which loop used up the step budget. */
  | { readonly kind: 'loop'; readonly id: number }
  | { readonly kind: Marker };

/** Every loop has a `latch`, where `continue` goes. */
type Marker = 'else' | 'latch' | 'end' | 'break' | 'continue';

const NONE: readonly never[] = [];

export class Graph {
  steps: Step[] = [];
  /** Holds every invariant node. */
  readonly setup: Region = { kind: 'region', nodes: [] };
  /** Whether each vector must be done with a region before the next begins it. */
  isSerial = false;
  private region: Region = { kind: 'region', nodes: [] };
  private nodeCount = 0;
  private readonly operationIds = new Map<Operation, number>();
  private readonly invariants = new Map<string, Node>();
  /** The nodes of this region, to be found again. */
  private readonly known = new Map<string, Node>();
  private readonly values = new Map<Variable, Node>();
  private readonly written = new Set<Variable>();
  private hasEffects = false;
  /** For each open `if`, `subset` and `loop`, the regions that lie directly in it. */
  private readonly open: Region[][] = [];

  constant(words: readonly number[]): Node {
    const key = words.join();
    let node = this.invariants.get(key);
    if (node === undefined) {
      node = this.append(GIVEN, NONE, NONE, Rate.Invariant);
      node.words = words;
      if (words.every((word) => word === words[0])) [node.word, node.stride] = [words[0], 0];
      node.bound = Math.max(...words);
      this.invariants.set(key, node);
    }
    return node;
  }

  /** What the caller puts at `offset` of the common memory: before `setup` if it is invariant, else before `run`. */
  parameter(offset: number, rate: Rate.Invariant | Rate.Uniform): Node {
    const node = this.append(GIVEN, NONE, NONE, rate);
    node.slot = new Slot(false);
    node.slot.offset = offset;
    return node;
  }

  /** A node that depends on its operands alone. It is computed as rarely as they are. */
  pure(operation: Operation, args: readonly Node[], imm: readonly number[] = NONE): Node {
    if (!this.operationIds.has(operation)) this.operationIds.set(operation, this.operationIds.size);
    let key = `${this.operationIds.get(operation)}:${imm.join()}`;
    for (const arg of args) key += ` ${arg.id}`;
    const rate = highestRate(args);
    const known = rate === Rate.Invariant ? this.invariants : this.known;
    let node = known.get(key);
    if (node === undefined) {
      node = this.append(operation, args, imm, rate);
      node.range = rangeOf(node);
      node.bound = boundOf(node);
      node.stride = strideOf(node);
      known.set(key, node);
    }
    return node;
  }

  /** A node that reads memory which the shader may write. */
  ordered(operation: Operation, args: readonly Node[], imm: readonly number[]): Node {
    const rate = Math.max(Rate.Uniform, highestRate(args));
    // The uniform nodes of a region run before the others.
    if (rate === Rate.Uniform && this.hasEffects) this.endRegion();
    const node = this.append(operation, args, imm, rate);
    node.isOrdered = true;
    return node;
  }

  effect(operation: Operation, args: readonly Node[], imm: readonly number[] = NONE): Node {
    const node = this.append(operation, args, imm, Rate.Varying);
    node.isOrdered = node.hasEffect = this.hasEffects = true;
    return node;
  }

  read(variable: Variable): Node {
    let node = this.values.get(variable);
    if (node === undefined) {
      node = this.append(GIVEN, NONE, NONE, variable.rate);
      node.variable = variable;
      // The variable may be written before the varying nodes of this region have run.
      if (variable.rate === Rate.Uniform) node = this.append(COPY, [node], NONE, Rate.Uniform);
      this.values.set(variable, node);
    }
    return node;
  }

  write(variable: Variable, value: Node): void {
    if (value.rate > variable.rate) throw new Error('a varying value is written to a uniform variable');
    if (this.values.get(variable) === value) return;
    // A copy keeps the old value, should two variables be exchanged.
    this.values.set(variable, value.isRead ? this.append(COPY, [value], NONE, value.rate) : value);
    this.written.add(variable);
  }

  /** Everything before it is done in all vectors before anything after it starts. */
  endRegion(): void {
    this.appendWrites();
    if (this.region.nodes.length > 0) this.steps.push(this.region);
    this.open.at(-1)?.push(this.region);
    this.region = { kind: 'region', nodes: [] };
    this.known.clear();
    this.values.clear();
    this.hasEffects = false;
  }

  addStep(step: Step): void {
    this.endRegion();
    this.steps.push(step);
    if (opens(step)) this.open.push([]);
    if (step.kind !== 'end') return;
    // In the vectors that skipped them, these nodes hold anything, and an address must be in range even there.
    for (const node of this.open.pop()!.flatMap(({ nodes }) => nodes)) [node.range, node.bound] = [ANY_FLOAT, ALL_ONES];
  }

  mark(kind: Marker): void {
    this.addStep({ kind });
  }

  /** Keeps the vectors in which some lane of `test` is set. */
  filter(kind: 'subset' | 'narrow', test: Node): void {
    // The test may be the old value of a variable that this region writes.
    const kept = test.isRead ? this.append(COPY, [test], NONE, test.rate) : test;
    this.appendWrites();
    this.effect(kind === 'subset' ? SUBSET : NARROW, [kept]);
    this.addStep({ kind });
  }

  /** Skips what `build` makes where no lane needs it. There its values are arbitrary. */
  when<Result>(test: Node, build: () => Result): Result {
    if (test.rate === Rate.Varying) this.filter('subset', test);
    else this.addStep({ kind: 'if', test });
    const result = build();
    this.mark('end');
    return result;
  }

  /** As `when`, but elsewhere the values stay, at no cost. What `mend` yields may vary only if they or the test do. */
  mended(test: Node, values: readonly Node[], mend: (values: readonly Node[]) => readonly Node[]): Node[] {
    const rate = highestRate([test, ...values]) === Rate.Varying ? Rate.Varying : Rate.Uniform;
    const variables = values.map(() => new Variable(rate, true));
    const readAll = (): Node[] => variables.map((variable) => this.read(variable));
    const writeAll = (nodes: readonly Node[]): void => {
      for (const [i, node] of nodes.entries()) this.write(variables[i], node);
    };
    writeAll(values);
    this.when(test, () => writeAll(mend(readAll())));
    return readAll();
  }

  /** Leaves to JavaScript what has no code of its own. If it is pure and its arguments are uniform, so is its result. */
  host(run: HostFunction, args: readonly Node[], resultCount: number, mask: Node, isPure: boolean): Node[] {
    const varying = !isPure || highestRate(args) === Rate.Varying;
    const results = Array.from(
      { length: resultCount },
      () => new Variable(varying ? Rate.Varying : Rate.Uniform, true),
    );
    this.addStep({ kind: 'host', run, mask, args, results, varying });
    return results.map((result) => this.read(result));
  }

  /** A varying node for a step that rearranges the finished graph, which must put it among the region's nodes. */
  liveNode(operation: Operation, args: readonly Node[], imm: readonly number[], region: Region): Node {
    const node = new Node(this.nodeCount++, operation, args, imm, Rate.Varying, region);
    node.isLive = true;
    return node;
  }

  private appendWrites(): void {
    for (const variable of this.written) {
      const write = this.append(COPY, [this.values.get(variable)!], NONE, variable.rate);
      write.variable = variable;
      variable.writes.push(write);
    }
    this.written.clear();
  }

  private append(operation: Operation, args: readonly Node[], imm: readonly number[], rate: Rate): Node {
    const region = rate === Rate.Invariant ? this.setup : this.region;
    const node = new Node(this.nodeCount++, operation, args, imm, rate, region);
    region.nodes.push(node);
    return node;
  }
}

function highestRate(nodes: readonly Node[]): Rate {
  let rate = Rate.Invariant;
  for (const node of nodes) if (node.rate > rate) rate = node.rate;
  return rate;
}

export const opens = ({ kind }: Step): boolean => kind === 'if' || kind === 'subset' || kind === 'loop';

/** The values that a step reads from their slots. */
export function nodesOf(step: Step): readonly Node[] {
  if (step.kind === 'host') return step.varying ? [step.mask, ...step.args] : step.args;
  return step.kind === 'if' ? [step.test] : NONE;
}
