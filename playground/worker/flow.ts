/** Lays out the control-flow graph of each function, as it is when the writer gets it. */
import dagre from '@dagrejs/dagre';
import { type Block, successors } from '../../src/ir/control-flow.ts';
import type { Instr } from '../../src/ir/instr.ts';
import type { Func } from '../../src/ir/module.ts';
import { Printer } from '../../src/ir/print.ts';
import { filenameOf, type Settings } from '../settings.ts';
import { FlowBox } from '../views/flow-box.ts';
import { Compilation } from './compiling.ts';
import { sourcesOf } from './listing.ts';

const MOST_BLOCKS = 400;
const MOST_LINES = 5;
const MOST_COLUMNS = 44;

interface Size {
  width: number;
  height: number;
}

export interface FlowNode extends Size {
  /** Of the centre. */
  x: number;
  y: number;
  title: string;
  isLoopHeader: boolean;
  lines: string[];
  sources: number[];
}

export interface FlowEdge {
  points: { x: number; y: number }[];
  kind: 'plain' | 'true' | 'false' | 'back';
}

export interface Flow {
  name: string;
  /** Null if there are too many blocks to draw. */
  graph: (Size & { nodes: FlowNode[]; edges: FlowEdge[] }) | null;
}

const isLoopHeader = (block: Block): boolean =>
  block.list.parent?.kind === 'loop' && block.list.parent.header === block;
const testOf = ({ next }: Block): Instr[] => (next === null || next.kind === 'loop' ? [] : [next.test]);

/** A block that only passes control on is drawn as an edge. */
function isDrawn(block: Block): boolean {
  const { fn } = block.list;
  if (block === fn.start || block === fn.end || isLoopHeader(block)) return true;
  return testOf(block).length > 0 || (block.first !== null && block.first !== block.jump);
}

function drawnFrom(block: Block): Block {
  let reached = block;
  while (!isDrawn(reached)) [reached] = successors(reached);
  return reached;
}

function describe(block: Block, index: number, texts: Map<Instr, string>, filename: string): FlowNode {
  const { fn } = block.list;
  const instructions = [...block.instructions(), ...testOf(block)];
  const lines = instructions.map((instr) => {
    const text = texts.get(instr)!.trim().replace(/ \{$/, '');
    return text.length > MOST_COLUMNS ? `${text.slice(0, MOST_COLUMNS - 1)}…` : text;
  });
  const hidden = lines.length - MOST_LINES + 1;
  if (hidden > 1) lines.splice(MOST_LINES - 3, hidden, `⋯ ${hidden} more`);
  const role = isLoopHeader(block) ? 'loop' : 'block';
  const title = block === fn.end ? 'end' : block === fn.start ? 'start' : `${role} ${index}`;
  const columns = Math.max(title.length, ...lines.map(({ length }) => length));
  return {
    x: 0,
    y: 0,
    width: columns * FlowBox.Column + 2 * FlowBox.Padding,
    height: (lines.length + 1) * FlowBox.Row + FlowBox.Padding,
    title,
    isLoopHeader: isLoopHeader(block),
    lines,
    sources: [...new Set(instructions.flatMap((instr) => sourcesOf(instr, fn.module, filename)))],
  };
}

function layOut(fn: Func, texts: Map<Instr, string>, filename: string): Flow['graph'] {
  const blocks: Block[] = [];
  for (let block: Block | null = fn.start; block !== null; block = block.following) {
    if (isDrawn(block)) blocks.push(block);
  }
  blocks.push(fn.end);
  if (blocks.length > MOST_BLOCKS) return null;

  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, ranksep: 34, marginx: 12, marginy: 12 });
  const nodes = blocks.map((block, index) => describe(block, index, texts, filename));
  const edges: FlowEdge[] = [];
  blocks.forEach((block, from) => {
    graph.setNode(`block ${from}`, nodes[from]);
    successors(block).forEach((successor, arm) => {
      const to = blocks.indexOf(drawnFrom(successor));
      const branch = block.next?.kind === 'if' ? (arm === 0 ? 'true' : 'false') : null;
      const edge: FlowEdge = { points: [], kind: branch ?? (to <= from ? 'back' : 'plain') };
      graph.setEdge(`block ${from}`, `block ${to}`, edge, `arm ${arm}`);
      edges.push(edge);
    });
  });
  // It writes the places into the nodes and edges that it was given.
  dagre.layout(graph);
  const { width, height } = graph.graph() as Size;
  return { width, height, nodes, edges };
}

export function flowOf(settings: Settings): Flow[] {
  const { module } = new Compilation(settings).transform();
  const texts = new Map<Instr, string>();
  new Printer((instr, line) => {
    texts.set(instr, line);
    return line;
  }).module(module);
  return module.functions.map((fn) => ({ name: fn.name, graph: layOut(fn, texts, filenameOf(settings)) }));
}
