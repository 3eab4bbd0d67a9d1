/** Tells the lowered input and output accesses apart. */
import type { Instr, Use } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';

export const isInputLoad = ({ op }: Instr): boolean =>
  op === Op.load_input || op === Op.load_interpolated_input || op === Op.load_per_vertex_input;

export const isOutputStore = ({ op }: Instr): boolean => op === Op.store_output || op === Op.store_per_vertex_output;

export const isOutputAccess = (instr: Instr): boolean =>
  isOutputStore(instr) || instr.op === Op.load_output || instr.op === Op.load_per_vertex_output;

/** An access to an input, an output or a loose uniform. */
export const isSlotAccess = (instr: Instr): boolean =>
  isInputLoad(instr) || isOutputAccess(instr) || instr.op === Op.load_uniform;

export const offsetOf = (access: Instr): Use => access.use(access.arity - 1);
