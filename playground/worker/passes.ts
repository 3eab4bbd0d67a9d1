/** The passes that changed a shader, and what one of them did. */
import { diffArrays } from 'diff';
import type { Instr } from '../../src/ir/instr.ts';
import type { Module } from '../../src/ir/module.ts';
import { forEachInstr } from '../../src/ir/walk.ts';
import { filenameOf, type Settings } from '../settings.ts';
import { Compilation } from './compiling.ts';
import { type Line, listIr } from './listing.ts';

const CONTEXT = 3;
/** A diff takes time by the square of its edits. Past this many, all lines show as replaced. */
const MOST_EDITS = 4000;

export interface Passes {
  steps: { name: string; instructions: number }[];
  /** The step that `lines` shows. */
  chosen: number;
  lines: Line[];
}

function instructionsOf(module: Module): Instr[] {
  const instructions: Instr[] = [];
  for (const fn of module.functions) forEachInstr(fn.body, (instr) => void instructions.push(instr));
  return instructions;
}

/** The printer numbers values in order, so one deletion would change every later line. Ids stay the same. */
function listByIds(module: Module, filename: string): Line[] {
  const names = new Map(instructionsOf(module).map((instr) => [instr, instr.name]));
  for (const [instr, name] of names) instr.name = name === '' ? `v${instr.id}` : `${name}_${instr.id}`;
  const lines = listIr(module, filename);
  for (const [instr, name] of names) instr.name = name;
  return lines;
}

function shorten(unchanged: Line[], head: number, tail: number): Line[] {
  const hidden = unchanged.length - head - tail;
  if (hidden < 2) return unchanged;
  const gap: Line = { text: `${hidden} unchanged lines`, sources: [], change: 'gap' };
  return [...unchanged.slice(0, head), gap, ...unchanged.slice(head + hidden)];
}

function difference(before: Line[], after: Line[], isWhole: boolean): Line[] {
  const comparator = (a: Line, b: Line): boolean => a.text.trimStart() === b.text.trimStart();
  const parts = diffArrays(before, after, { comparator, maxEditLength: MOST_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.flatMap(({ value, added, removed }, i) => {
    if (added || removed) return value.map((line): Line => ({ ...line, change: added ? 'added' : 'removed' }));
    return isWhole ? value : shorten(value, i > 0 ? CONTEXT : 0, i < parts.length - 1 ? CONTEXT : 0);
  });
}

/** Compiling again is cheaper than printing the IR after every pass, so only two states are ever printed. */
export function passesOf(settings: Settings, chosen: number, isWhole: boolean): Passes {
  const steps: Passes['steps'] = [];
  const states: Line[][] = [];
  const afterPass = (name: string, module: Module): void => {
    if (steps.length === chosen - 1 || steps.length === chosen) states.push(listByIds(module, filenameOf(settings)));
    steps.push({ name, instructions: instructionsOf(module).length });
  };
  new Compilation(settings, { afterPass }).transform().write();
  if (chosen >= steps.length) return passesOf(settings, steps.length - 1, isWhole);
  return { steps, chosen, lines: chosen === 0 ? states[0] : difference(states[0], states[1], isWhole) };
}
