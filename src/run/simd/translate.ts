/** Turns a prepared entry point into a graph. */
import type { Loop } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { forEachInstr } from '../../ir/walk.ts';
import { Flow } from './flow.ts';
import { translateAlu } from './handlers/alu.ts';
import { INTERFACE_HANDLERS, storedRows } from './handlers/interface.ts';
import { LANE_HANDLERS } from './handlers/lanes.ts';
import { MEMORY_HANDLERS } from './handlers/memory.ts';
import { TEXTURE_HANDLERS } from './handlers/textures.ts';
import { UNIFORM_HANDLERS } from './handlers/uniforms.ts';
import type { Translator } from './translator.ts';

const HANDLERS = new Map([
  ...INTERFACE_HANDLERS,
  ...LANE_HANDLERS,
  ...MEMORY_HANDLERS,
  ...TEXTURE_HANDLERS,
  ...UNIFORM_HANDLERS,
]);

function translateInstr(t: Translator, instr: Instr): void {
  const { op } = instr;
  // Whatever takes a deref follows its chain.
  if (op.kind === 'deref') return;
  if (instr.type.columns > 1 || op === Op.column) throw new Error('matrices are lowered first');
  const handler = op.kind === 'alu' ? translateAlu : HANDLERS.get(op);
  if (handler === undefined) throw t.module.error(`the SIMD engine cannot run ${op.name}`, instr);
  const words = handler(t, instr);
  if (words === undefined) return;
  const isConverted = op.kind === 'intrinsic' && instr.attrs.asFloat;
  t.define(instr, isConverted ? words.map((word) => t.v.fromInt(word)) : words);
}

/** Returns the loops, by their ids in the steps. */
export function translate(t: Translator): Loop[] {
  const { v, stage, outputs } = t;
  const { body } = t.module.entry.fn;
  forEachInstr(body, (instr) => {
    if (instr.op === Op.store_output) for (const row of storedRows(instr)) v.write(t.output(row), v.zero);
  });
  const flow = new Flow(t, (instr) => translateInstr(t, instr));
  flow.function(body);
  stage.finish(new Map([...outputs].map(([row, output]) => [row, v.read(output)])));
  return flow.loops;
}
