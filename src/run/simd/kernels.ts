/**
 * Cuts the varying nodes of a region into kernels.
 *
 * A kernel is a short loop over the vectors of a list. Its iterations are independent, so the processor keeps several
 * vectors in flight while the code needs the registers of only one. That works as long as few operations wait for
 * their operands at a time. So a kernel is wide and shallow: it takes the next nodes that can start within some number
 * of cycles, and a model of the processor chooses that number.
 */
import { type Node, Rate, type Region, type Variable } from './graph.ts';

/** How far ahead a kernel looks for nodes. Further would keep more values alive. */
const WINDOW = 128;
const DEPTHS = [15, 24, 33, 45, 60, 90, Infinity];

/** The model: operations that start in a cycle, and that can wait for their operands at a time. */
const ISSUE_WIDTH = 3;
const WAITING_ROOM = 35;
/** In cycles for each vector. */
const KERNEL_COST = 1.5;
const LOAD_COST = 0.25;
const STORE_COST = 0.3;

/** A node that is still to be placed. */
class Task {
  /** Those that yield its operands, and those that must merely come first. */
  readonly producers: Task[] = [];
  readonly predecessors: Task[] = [];
  /** How many operands of unplaced tasks it is. */
  users = 0;
  isPlaced = false;
  /** The cycle in which it could start in the next kernel. */
  start = 0;
  /** Scratch for one candidate kernel. */
  isChosen = false;
  chosenUsers = 0;

  constructor(readonly node: Node) {}

  get isStoredAnyway(): boolean {
    return this.node.escapes || this.node.isWrite || !this.node.operation.yieldsValue;
  }

  get isStored(): boolean {
    return this.node.escapes || this.chosenUsers < this.users;
  }
}

/** In program order, but with each write of a variable as soon as its value is known and the old one is not needed. */
function tasksOf({ nodes }: Region): Task[] {
  const tasks = new Map<Node, Task>();
  const readers = new Map<Variable, Task[]>();
  const noteReader = (variable: Variable, task: Task): void => {
    if (!readers.has(variable)) readers.set(variable, []);
    readers.get(variable)!.push(task);
  };
  const positions = new Map<Task, number>();
  let lastOrdered: Task | null = null;
  for (const node of nodes) {
    if (!node.isLive || node.rate !== Rate.Varying || node.staysInVariable) continue;
    const task = new Task(node);
    if (node.isRead) noteReader(node.variable!, task);
    for (const arg of node.args) {
      const producer = tasks.get(arg);
      if (producer !== undefined) producer.users++;
      if (producer !== undefined) task.producers.push(producer);
      else if (arg.staysInVariable) noteReader(arg.variable!, task);
    }
    if (node.isFilter) for (const other of tasks.values()) task.predecessors.push(other);
    else if (node.isOrdered && lastOrdered !== null) task.predecessors.push(lastOrdered);
    if (node.isOrdered) lastOrdered = task;
    if (node.isWrite) task.predecessors.push(...(readers.get(node.variable!) ?? []));
    const earlier = node.isWrite ? [...task.producers, ...task.predecessors] : null;
    positions.set(task, earlier?.reduce((last, other) => Math.max(last, positions.get(other)!), -1) ?? tasks.size);
    tasks.set(node, task);
  }
  return [...tasks.values()].sort((a, b) => positions.get(a)! - positions.get(b)!);
}

function findStarts(window: readonly Task[]): void {
  for (const task of window) {
    task.start = 0;
    for (const { isPlaced, start, node } of task.producers) {
      if (!isPlaced) task.start = Math.max(task.start, start + node.operation.latency);
    }
    for (const { isPlaced, start } of task.predecessors) if (!isPlaced) task.start = Math.max(task.start, start);
  }
}

/** The tasks that start by `depth`, but for those that would only make more values pass through memory. */
function choose(window: readonly Task[], depth: number): Task[] {
  for (const task of window) {
    task.isChosen = task.start <= depth;
    task.chosenUsers = 0;
    if (task.isChosen) for (const producer of task.producers) producer.chosenUsers++;
  }
  const awaited = new Set<Task>();
  for (let i = window.length - 1; i > 0; i--) {
    const task = window[i];
    if (!task.isChosen) continue;
    const isIdle = task.chosenUsers === 0 && task.users > 0 && !task.isStoredAnyway && !awaited.has(task);
    if (isIdle && task.producers.every((producer) => producer.isPlaced || producer.isStored)) {
      task.isChosen = false;
      for (const producer of task.producers) producer.chosenUsers--;
    } else for (const predecessor of task.predecessors) awaited.add(predecessor);
  }
  return window.filter(({ isChosen }) => isChosen);
}

/** @param rest How many tasks are then left. A few would not pay for a kernel of their own. */
function cyclesPerOperation(kernel: readonly Task[], rest: number): number {
  let [work, waiting, overhead] = [0.1, 0, rest > 0 && rest < 12 ? 2 * KERNEL_COST : KERNEL_COST];
  for (const task of kernel) {
    const { cost } = task.node.operation;
    work += cost;
    waiting += task.start * Math.min(cost, 3);
    if (!task.node.escapes && task.isStored) overhead += STORE_COST + LOAD_COST;
  }
  return (Math.hypot(work / ISSUE_WIDTH, waiting / WAITING_ROOM) + overhead) / work;
}

export function cutIntoKernels(region: Region, staysWhole: boolean): Node[][] {
  const tasks = tasksOf(region);
  if (staysWhole && tasks.length > 0) return [tasks.map(({ node }) => node)];
  const kernels: Node[][] = [];
  let window: Task[] = [];
  for (let next = 0; next < tasks.length || window.length > 0; ) {
    const left = window.length + tasks.length - next;
    while (window.length < (left < 1.4 * WINDOW ? left : WINDOW)) window.push(tasks[next++]);
    findStarts(window);
    let [best, fewest] = [window, Infinity];
    for (const depth of DEPTHS) {
      const kernel = choose(window, depth);
      const cycles = cyclesPerOperation(kernel, left - kernel.length);
      if (cycles <= fewest) [best, fewest] = [kernel, cycles];
      if (window.every(({ start }) => start <= depth)) break;
    }
    for (const task of best) {
      task.isPlaced = true;
      for (const producer of task.producers) producer.users--;
    }
    for (const { node, users } of best) node.escapes ||= users > 0;
    kernels.push(best.map(({ node }) => node));
    window = window.filter(({ isPlaced }) => !isPlaced);
  }
  return kernels;
}
