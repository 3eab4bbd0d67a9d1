/** Random control flow that shuffles a few vectors around: many phis, swaps, partial writes and modifiers. */
import { arrayType, Builder, F32, I32, Module, Op, swizzleOf, vectorOf } from '../../src/ir/index.ts';
import { varsToSsa } from '../../src/passes/index.ts';

const VEC3 = vectorOf(F32, 3);

export function shuffler(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  const pick = (items) => items[below(items.length)];
  const module = new Module();
  const entry = module.addEntryPoint('main', 'vertex', module.addFunction('main'));
  const b = new Builder(entry.fn);
  const port = (mode, location) => {
    entry.interface.push(module.addVariable('', VEC3, mode, { location }));
    return entry.interface.at(-1);
  };
  const locals = [0, 1, 2, 3].map(() => entry.fn.addLocal('', VEC3));
  const table = entry.fn.addLocal('', arrayType(VEC3, 2));
  for (const [i, local] of locals.entries()) b.copy(local, port('shader_in', i));
  for (const i of [0, 1]) b.copy(b.element(table, i), locals[i]);

  const load = () => b.load(pick(locals));
  const condition = () => b.flt(b.channel(load(), below(3)), b.channel(load(), below(3)));
  const cell = () => b.element(table, b.convert(Op.b2i, condition()));
  const value = (depth = 2) =>
    depth === 0
      ? load()
      : pick([
          load,
          () => b.swizzle(value(depth - 1), swizzleOf([below(3), below(3), below(3)])),
          () => b.alu(pick([Op.fneg, Op.fabs, Op.fsat, Op.ffract]), value(depth - 1)),
          () => b.alu(pick([Op.fadd, Op.fmin]), value(depth - 1), value(depth - 1)),
          () => b.bcsel(condition(), value(depth - 1), b.float(below(3))),
          () => b.load(cell()),
          () => b.vec([0, 1, 2].map(() => b.channel(value(depth - 1), below(3)))),
          () => b.splat(b.fadd(b.channel(load(), below(3)), below(3)), 3),
          () => b.fsin(value(depth - 1)),
        ])();
  const swap = () => {
    const [x, y] = [pick(locals), pick(locals)];
    const saved = b.load(x);
    b.copy(x, y);
    b.store(y, saved);
  };
  const loop = (depth) => {
    const counter = entry.fn.addLocal('', I32);
    b.store(counter, b.int(0));
    const count = () => {
      b.store(counter, b.iadd(b.load(counter), 1));
      b.if(b.ige(b.load(counter), 3), () => b.break());
    };
    if (below(2)) b.loop(() => statements(depth, true), count);
    else b.loop(() => [count(), statements(depth, true)]);
  };
  const statements = (depth, inLoop) => {
    const arm = () => {
      statements(depth - 1, inLoop);
      if (inLoop && below(3) === 0) b.jump(pick([Op.jump_break, Op.jump_continue]));
    };
    const simple = [
      swap,
      () => b.store(pick(locals), value()),
      () => b.store(pick(locals), value(), 1 + below(7)),
      () => b.store(cell(), value(), 1 + below(7)),
    ];
    const nested = [() => b.if(condition(), arm, arm), () => b.if(condition(), arm), () => loop(depth - 1)];
    for (let count = 1 + below(4); count > 0; count--) pick(depth > 0 ? [...simple, ...nested] : simple)();
  };
  statements(3, false);
  statements(2, false);
  for (const [i, local] of locals.entries()) if (i === 0 || below(2)) b.copy(port('shader_out', i), local);
  varsToSsa(module);
  return module;
}
