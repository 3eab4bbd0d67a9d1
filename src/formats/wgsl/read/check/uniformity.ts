/**
 * The uniformity analysis: derivatives, barriers and subgroup operations must be reached by all invocations together.
 * Each function's graph (uniformity-graph.ts) is searched from what must be uniform, and the rest becomes a summary
 * for its callers.
 */
import type { Reporter } from '../../../source/reporter.ts';
import type { Declaration } from '../syntax/tree.ts';
import { Severity } from './checker.ts';
import { type Demand, FlowGraph, type FlowNode, type Inputs, type Scope, type Summary } from './uniformity-graph.ts';

/** @param order The module's declarations, callees first. */
export function checkUniformity(order: readonly Declaration[], reporter: Reporter): void {
  const needed = new Set(order.filter(({ facts }) => facts?.needsAnalysis));
  if (needed.size === 0) return;
  for (const fn of needed) for (const callee of fn.facts!.callees) needed.add(callee);
  const functions = order.filter((fn) => needed.has(fn));
  if (analyse(functions, 'workgroup', reporter)) analyse(functions, 'subgroup', reporter);
}

/** Returns whether there are operations that the other scope must judge. */
function analyse(functions: readonly Declaration[], scope: Scope, reporter: Reporter): boolean {
  const summaries = new Map<Declaration, Summary>();
  let hasOtherScope = false;
  for (const fn of functions) {
    const graph = new FlowGraph(fn, scope, summaries);
    summaries.set(fn, summarise(graph, reporter));
    hasOtherScope ||= graph.hasOtherScope;
  }
  return hasOtherScope;
}

/** The inputs that `start` depends on, but for those behind nodes that are in `seen` already. */
function inputsOf(start: FlowNode, seen = new Set<FlowNode>()): Inputs {
  const inputs: Inputs = { indices: [], cause: null };
  const stack = [start];
  for (let node = stack.pop(); node !== undefined; node = stack.pop()) {
    if (seen.has(node)) continue;
    seen.add(node);
    inputs.cause ??= node.cause;
    if (node.input >= 0) inputs.indices.push(node.input);
    for (const source of node.sources) stack.push(source);
  }
  return inputs;
}

function summarise(graph: FlowGraph, reporter: Reporter): Summary {
  const demands = new Map<number, Demand>();
  const seen = new Set<FlowNode>();
  // The gravest come first, so that a node need not be searched again for a milder one.
  for (const { node, span, demand } of graph.requirements.toSorted((a, b) => b.demand.severity - a.demand.severity)) {
    const { indices, cause } = inputsOf(node, seen);
    for (const index of indices) demands.set(index, demand);
    if (cause === null) continue;
    const notes = span === demand.span ? [cause] : [{ span, message: 'it is reached through this call' }, cause];
    if (demand.severity === Severity.Error) reporter.error(demand.span, demand.message, notes);
    else reporter.warn(demand.span, demand.message, notes, demand.severity === Severity.Info ? 'note' : 'warning');
  }
  return {
    demands,
    result: inputsOf(graph.result),
    written: graph.written.map((node) => node && inputsOf(node)),
  };
}
