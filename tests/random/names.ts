/** Names that collide: with each other, with what the writers make up, and with the words of the languages. */
import { forEachInstr, type Module } from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';

const NAMES =
  `x x2 t t2 i a A test item texel result main hash memory uniforms Slot Record0 f0 m0 next_x started undecided
  min select texture float vec4 u32 vec2u array input loop filter sample _ __x x_ gl_x constructor é 2d`.split(/\s+/);

/** Names all that is no part of the interface from a few of them. The writers give one variable to values of one name. */
export function nameAtRandom(choices: Choices, module: Module): void {
  const names = choices.several(2, 8, () => choices.pick(NAMES));
  const valueOdds = choices.pick([1, 2, 6]);
  for (const variable of module.variables) {
    if (variable.mode === 'shader_temp' || variable.mode === 'constant') variable.name = choices.pick(names);
  }
  for (const fn of module.functions) {
    if (fn !== module.entry.fn) fn.name = choices.pick(names);
    for (const param of fn.params) (param.op.kind === 'deref' ? param.variable! : param).name = choices.pick(names);
    for (const local of fn.locals) local.name = choices.pick(names);
    forEachInstr(fn.body, (instr) => {
      if (instr.op.kind !== 'deref' && instr.type.shape !== 0 && choices.oneIn(valueOdds))
        instr.name = choices.pick(names);
    });
  }
}
