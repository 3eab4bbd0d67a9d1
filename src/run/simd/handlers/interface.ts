/** Inputs, outputs and system values, as `lowerIo` leaves them, and what else speaks to the stage. */
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { builtinInterpolation, firstRow, ROW_COUNT } from '../../slots.ts';
import { LANE_BUILTINS } from '../../subgroups.ts';
import { floatToHalf, toFloat } from '../conversions.ts';
import type { Node } from '../graph.ts';
import {
  acting,
  type Handler,
  type HandlerTable,
  type Translator,
  truncate,
  type Words,
  wordCount,
} from '../translator.ts';
import { boolWords } from './alu.ts';
import { byLane } from './lanes.ts';

/** A row at which an access may start, and the lanes in which it does. */
type Start = readonly [row: number, lanes: Node];

/** The first row of an access at each offset that it may have. */
function reachOf({ attrs }: Instr): number[] {
  const { builtin, location = 0, component = 0, dualSource, slots = 1 } = attrs;
  const first = firstRow({ builtin, location: 0, index: dualSource ? 1 : 0 });
  if (first === undefined) return [];
  return Array.from({ length: slots }, (_, slot) => first + 4 * (location + slot) + component);
}

const isStored = (store: Instr, word: number): boolean =>
  (store.imm & (1 << (store.src(0).type.bits === 64 ? word >> 1 : word))) !== 0;

export function storedRows(store: Instr): number[] {
  const words = Array.from({ length: wordCount(store.src(0).type) }, (_, i) => i).filter((i) => isStored(store, i));
  return reachOf(store).flatMap((row) => words.map((word) => row + word).filter((at) => at < ROW_COUNT));
}

function startsOf(t: Translator, access: Instr): Start[] {
  const offset = t.source(access, access.arity - 1);
  const rows = reachOf(access).filter((row) => row < ROW_COUNT);
  if (offset.word === undefined) return rows.map((row, slot) => [row, t.v.ieq(offset, slot)]);
  return offset.word < rows.length ? [[rows[offset.word], t.v.ones]] : [];
}

function loadRows(t: Translator, load: Instr, wordAt: (row: number) => Node): Words {
  const { v } = t;
  const starts = startsOf(t, load);
  return Array.from({ length: wordCount(load.type) }, (_, i) =>
    starts.reduce((rest, [row, lanes]) => v.select(lanes, wordAt(row + i), rest), v.zero),
  );
}

/** The bits of a word that a narrow access means. */
function fieldOf({ v }: Translator, { type, attrs }: Instr, word: Node): Node {
  return attrs.highHalf ? v.ushr(word, 16) : truncate(v, word, type.bits);
}

const loadInput: Handler = (t, load) => loadRows(t, load, (row) => fieldOf(t, load, t.stage.input(row, 'flat')));

function loadPerVertex(t: Translator, load: Instr): Words {
  const { v, stage } = t;
  const vertex = t.source(load, 0);
  const atVertex = (row: number): Node =>
    [0, 1, 2].reduce((rest, i) => v.select(v.ieq(vertex, i), stage.vertexInput(row, i), rest), v.zero);
  return loadRows(t, load, (row) => fieldOf(t, load, atVertex(row)));
}

function loadOutput(t: Translator, load: Instr): Words {
  if (load.attrs.framebufferFetch) throw load.block!.list.fn.module.error('there is no framebuffer to read here', load);
  return loadRows(t, load, (row) => fieldOf(t, load, t.v.read(t.output(row))));
}

function loadInterpolated(t: Translator, load: Instr): Words {
  const barycentrics = load.src(0);
  const interpolation = barycentrics.attrs.noPerspective ? 'linear' : 'perspective';
  const words = loadRows(t, load, (row) => t.stage.input(row, interpolation, t.wordsOf(barycentrics)));
  return load.type.bits === 16 ? words.map((word) => floatToHalf(t.v, word)) : words;
}

function storeOutput(t: Translator, store: Instr): void {
  const { v, masks, stage } = t;
  const running = masks.current === stage.running ? v.ones : masks.current;
  for (const [row, lanes] of startsOf(t, store)) {
    t.wordsOf(store.src(0)).forEach((word, i) => {
      if (!isStored(store, i)) return;
      const output = t.output(row + i);
      const old = v.read(output);
      const whole = store.attrs.highHalf ? v.or(v.shl(word, 16), v.and(old, 0xffff)) : word;
      v.write(output, v.select(v.and(running, lanes), whole, old));
    });
  }
}

function builtinWords(t: Translator, builtin: string, count: number): Words {
  const { stage } = t;
  const own = stage.builtin(builtin);
  if (own !== undefined) return own;
  const ofLane = LANE_BUILTINS.get(builtin);
  if (ofLane !== undefined) return ofLane(0).map((_, i) => byLane(t, (id) => ofLane(id)[i]));
  const row = firstRow({ builtin });
  if (row === undefined) return [];
  return Array.from({ length: count }, (_, i) => stage.input(row + i, builtinInterpolation(builtin)));
}

function loadSystemValue(t: Translator, { type, attrs }: Instr): Words {
  const { v } = t;
  const words = builtinWords(t, attrs.builtin!, type.components);
  return Array.from({ length: type.components }, (_, i) => words[i] ?? v.zero).flatMap((word) => {
    if (attrs.asFloat && attrs.builtin === 'FrontFacing') return [v.umin(word, 1)];
    if (type.bits === 1 || attrs.builtin === 'FrontFacing') return boolWords(v, v.not(v.ieq(word, 0)), type.bits);
    if (type.bits === 16 && type.base === 'float') return [floatToHalf(v, word)];
    return type.bits === 64 ? [word, v.zero] : [truncate(v, word, type.bits)];
  });
}

function isHelper({ v, stage: { covered } }: Translator, { type }: Instr): Words {
  return boolWords(v, covered === null ? v.zero : v.not(v.read(covered)), type.bits);
}

/** Barycentrics stand for how far from the pixel's centre to interpolate. Its one sample lies there. */
const atCentre: Handler = ({ v }) => [v.zero, v.zero];
const atOffset: Handler = (t, instr) =>
  t.wordsOf(instr.src(0)).map((word) => toFloat(t.v, word, instr.src(0).type.bits));

export const INTERFACE_HANDLERS: HandlerTable = [
  [Op.load_input, loadInput],
  [Op.load_per_vertex_input, loadPerVertex],
  [Op.load_interpolated_input, loadInterpolated],
  [Op.load_output, loadOutput],
  [Op.store_output, acting(storeOutput)],
  [Op.load_system_value, loadSystemValue],
  [Op.load_barycentric_pixel, atCentre],
  [Op.load_barycentric_centroid, atCentre],
  [Op.load_barycentric_sample, atCentre],
  [Op.load_barycentric_at_sample, atCentre],
  [Op.load_barycentric_at_offset, atOffset],
  [Op.demote, acting(({ stage, masks }) => stage.discard(masks.current))],
  [Op.is_helper_invocation, isHelper],
  [Op.sparse_resident, ({ v }, { type }) => boolWords(v, v.ones, type.bits)],
  // Only the interpreter has anywhere to print.
  [Op.debug_printf, acting(() => {})],
  [Op.shader_clock, (t, { type }) => t.wordsOf(t.module.zero(type))],
];
