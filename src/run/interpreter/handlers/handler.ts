/** How the interpreter is told what an instruction does. Each file here is a table of handlers on one theme. */
import type { Instr } from '../../../ir/instr.ts';
import type { Opcode } from '../../../ir/ops/define.ts';
import type { Group, Lanes } from '../group.ts';
import type { LaneValue } from '../value.ts';

/** Runs an instruction for the active lanes. It leaves any results in `group.valuesOf(instr)`. */
export type Handler = (group: Group, instr: Instr, lanes: Lanes) => void;

export type HandlerTable = readonly (readonly [Opcode, Handler])[];

/** For an instruction with a result, which each lane works out by itself. */
export function yielding(compute: (group: Group, instr: Instr, lane: number, lanes: Lanes) => LaneValue): Handler {
  return (group, instr, lanes) => {
    const results = group.valuesOf(instr);
    let previous: LaneValue | undefined;
    for (const lane of lanes) {
      const result = compute(group, instr, lane, lanes);
      if (previous === undefined || !result.equals(previous)) previous = result;
      results[lane] = previous;
    }
  };
}

/** For an instruction without a result, which the lanes run one after the other. */
export function acting(act: (group: Group, instr: Instr, lane: number) => void): Handler {
  return (group, instr, lanes) => {
    for (const lane of lanes) act(group, instr, lane);
  };
}
