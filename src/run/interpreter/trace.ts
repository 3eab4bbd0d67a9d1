/** Follows one invocation, and tells each value that it gives a name of the source. */
import { decodeFloat, formatFloat } from '../../ir/bits.ts';
import type { Location } from '../../ir/diagnostics.ts';
import type { Deref, Instr } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import type { StructType, Type } from '../../ir/types.ts';
import { hostScalar } from '../host-values.ts';
import type { Group } from './group.ts';
import type { Probe } from './machine.ts';
import { load, pointerAt } from './pointer.ts';
import type { LaneValue } from './value.ts';

export interface TraceStep extends Location {
  /** As the source would write it: `lights[2].color`. */
  name: string;
  /** `0.5`, `(1, 2, undefined)`. */
  value: string;
}

export interface Trace {
  /** The global id in a compute shader, FragCoord's whole part in a fragment shader, or the vertex index. */
  invocation: readonly number[];
  onStep(step: TraceStep): void;
}

function idOf(group: Group, lane: number, axis: number): number {
  const { stage } = group.machine.entry;
  if (stage !== 'fragment') {
    return group.systemValue(stage === 'compute' ? 'GlobalInvocationId' : 'VertexIndex', lane, axis);
  }
  return Math.floor(decodeFloat(group.systemValue('FragCoord', lane, axis), 32));
}

function pathOf(group: Group, deref: Deref, lane: number): string {
  if (deref === deref.root) return deref.variable?.name ?? '*';
  const parent = pathOf(group, deref.src(0), lane);
  if (deref.op === Op.deref_array) return `${parent}[${group.source(deref, 1, lane).ints[0]}]`;
  const { name } = (deref.src(0).type as StructType).members[deref.imm];
  return [parent, name].filter(Boolean).join('.');
}

function format(value: LaneValue, type: Type): string {
  const texts = value.constant.map((bits, i) => {
    if (!value.isDefined(i)) return 'undefined';
    const scalar = hostScalar(bits, type);
    return type.base === 'float' && Number.isFinite(scalar) ? formatFloat(scalar as number, type.bits) : String(scalar);
  });
  return texts.length === 1 ? texts[0] : `(${texts.join(', ')})`;
}

export function tracing({ invocation, onStep }: Trace): Probe {
  return {
    after(group: Group, instr: Instr, lanes): void {
      const isStore = instr.op === Op.store_deref;
      if (!isStore && (instr.name === '' || instr.op.kind === 'deref' || instr.type.kind === 'void')) return;
      const lane = lanes.find(
        (lane) => !group.invocations.isHelper?.(lane) && invocation.every((id, axis) => idOf(group, lane, axis) === id),
      );
      if (lane === undefined) return;
      const name = isStore ? pathOf(group, instr.src(0), lane) : instr.name;
      const value = isStore
        ? load(group, instr, lane, pointerAt(group, instr.src(0), lane))
        : group.valuesOf(instr)[lane];
      const type = isStore ? instr.src(0).type : instr.type;
      if (name !== '') onStep({ ...group.machine.module.locate(instr.span), name, value: format(value, type) });
    },
  };
}
