/** Differences between the lanes of a quad. */
import { evaluator } from '../../../ir/evaluate.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { Group, Lanes } from '../group.ts';
import { LaneValue } from '../value.ts';
import { type Handler, type HandlerTable, yielding } from './handler.ts';

/** The bit in which the numbers of two neighbouring lanes differ. */
export const enum Axis {
  X = 1,
  Y = 2,
}

type Precision = 'fine' | 'coarse' | 'plain';

/**
 * How a value changes along an axis of the lane's quad. It is undefined unless the whole quad is active.
 * @param valueAt Nothing for a lane that has never computed the value.
 */
export function difference(
  at: Instr,
  lane: number,
  lanes: Lanes,
  axis: Axis,
  isFine: boolean,
  valueAt: (lane: number) => LaneValue | undefined,
): LaneValue {
  const low = isFine ? lane & ~axis : lane & ~3;
  const [from, to] = [valueAt(low), valueAt(low | axis)];
  if (from === undefined || to === undefined) return LaneValue.undefined(valueAt(lane)!.type, at);
  const change = new LaneValue(from.type, evaluator.fsub(to, from).constant)
    .undefinedBy(from.origin, from.undefinedMask)
    .undefinedBy(to.origin, to.undefinedMask);
  // A GPU may use any lanes of the quad.
  const isWhole = lanes[lanes.indexOf(lane & ~3) + 3] === (lane | 3) && lanes.includes(lane & ~3);
  return isWhole ? change : change.undefinedBy(at);
}

function along(group: Group, instr: Instr, lane: number, lanes: Lanes, axis: Axis, precision: Precision): LaneValue {
  const { entry, options } = group.machine;
  if (!entry.hasDerivatives) return LaneValue.ofFloats(instr.type, new Array(instr.type.components).fill(0));
  const isFine = precision === 'plain' ? !options.otherDerivatives : precision === 'fine';
  return difference(instr, lane, lanes, axis, isFine, (other) => group.source(instr, 0, other));
}

const derivative = (axis: Axis, precision: Precision): Handler =>
  yielding((group, instr, lane, lanes) => along(group, instr, lane, lanes, axis, precision));

const width = (precision: Precision): Handler =>
  yielding((group, instr, lane, lanes) => {
    const [x, y] = [Axis.X, Axis.Y].map((axis) => along(group, instr, lane, lanes, axis, precision));
    const sum = evaluator.fadd(evaluator.fabs(x), evaluator.fabs(y));
    return new LaneValue(instr.type, sum.constant, x.undefinedMask | y.undefinedMask, x.origin ?? y.origin);
  });

export const DERIVATIVE_HANDLERS: HandlerTable = [
  [Op.ddx, derivative(Axis.X, 'plain')],
  [Op.ddy, derivative(Axis.Y, 'plain')],
  [Op.fwidth, width('plain')],
  [Op.ddx_fine, derivative(Axis.X, 'fine')],
  [Op.ddy_fine, derivative(Axis.Y, 'fine')],
  [Op.fwidth_fine, width('fine')],
  [Op.ddx_coarse, derivative(Axis.X, 'coarse')],
  [Op.ddy_coarse, derivative(Axis.Y, 'coarse')],
  [Op.fwidth_coarse, width('coarse')],
];
