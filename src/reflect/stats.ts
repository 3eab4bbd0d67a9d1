/** What a shader costs: its instructions by class, its loops, and the registers that it needs at its busiest. */
import { liveness } from '../analysis/liveness.ts';
import type { Instr } from '../ir/instr.ts';
import type { EntryPoint, Func } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { calleesFirst, constructsOf, forEachInstr } from '../ir/walk.ts';
import { removeRegisters } from '../passes/registers/regs-to-ssa.ts';
import { RegisterView } from '../passes/registers/view.ts';

export const STATS_VERSION = 1;

const CLASSES = ['alu', 'transcendental', 'moves', 'textures', 'memory', 'control', 'other'] as const;

export const METRICS = ['instructions', ...CLASSES, 'loops', 'registers'] as const;

/** `instructions` is the sum of the classes. `registers` counts 32-bit components. */
export type Stats = Record<(typeof METRICS)[number], number>;

const TRANSCENDENTAL = /^f(rcp|rsq|sqrt|exp2?|log2?|pow|a?(sin|cos|tan)h?|atan2)$/;
const MOVES = [
  Op.mov,
  Op.vec,
  Op.mat,
  Op.column,
  Op.load_reg,
  Op.load_reg_indirect,
  Op.store_reg,
  Op.store_reg_indirect,
];

/** Null for what costs nothing by itself. */
function classOf({ op }: Instr): (typeof CLASSES)[number] | null {
  if (op.kind === 'deref' || op === Op.phi || op === Op.decl_reg) return null;
  if (MOVES.includes(op)) return 'moves';
  if (op.kind === 'alu') return TRANSCENDENTAL.test(op.name) ? 'transcendental' : 'alu';
  if (op.kind === 'texture') return 'textures';
  if (op.kind === 'jump' || op === Op.call) return 'control';
  return /^(load|store|copy)_|atomic/.test(op.name) ? 'memory' : 'other';
}

function wordsOf({ type, op }: Instr): number {
  return op.kind === 'deref' ? 0 : Math.ceil((type.components * type.columns * Math.max(type.bits, 16)) / 32);
}

/** Registers go back to SSA for this, so that each counts only while it holds something. Arrays count throughout. */
function peakRegisters(fn: Func): number {
  removeRegisters(fn);
  fn.invalidate();
  const live = fn.analyse(liveness);
  const changes: [position: number, words: number][] = [];
  let words = 0;
  forEachInstr(fn.body, (value) => {
    if (value.op === Op.decl_reg) words += wordsOf(value) * (value.attrs.length ?? 1);
    else if (value.firstUse !== null && wordsOf(value) > 0) {
      for (const { start, end } of live.intervalsOf(value)) {
        changes.push([start, wordsOf(value)], [end, -wordsOf(value)]);
      }
    }
  });
  let peak = words;
  for (const [, change] of changes.sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
    words += change;
    peak = Math.max(peak, words);
  }
  return peak;
}

/** Counts as a back end would emit: what a register form folds is free. It takes the module's registers away. */
export function statsOf(entry: EntryPoint): Stats {
  const { module } = entry.fn;
  const stats = Object.fromEntries(METRICS.map((metric) => [metric, 0])) as Stats;
  for (const fn of calleesFirst(module, [entry.fn])) {
    const view = new RegisterView(fn.form);
    forEachInstr(fn.body, (instr) => {
      const kind = view.isFolded(instr) ? null : classOf(instr);
      if (kind !== null) stats[kind]++;
    });
    const constructs = constructsOf(fn.body);
    stats.control += constructs.length;
    stats.loops += constructs.filter(({ kind }) => kind === 'loop').length;
    stats.registers = Math.max(stats.registers, peakRegisters(fn));
  }
  stats.instructions = CLASSES.reduce((total, kind) => total + stats[kind], 0);
  return stats;
}
