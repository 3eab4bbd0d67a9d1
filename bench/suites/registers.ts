/** Whether leaving SSA is near linear: the time for ten times as many phis, in three shapes of program. */
import { Builder, F32, Module, type Value, type Variable } from 'nir-ts/ir';
import { fromSsa, trivializeRegisters, varsToSsa } from 'nir-ts/passes';

const SMALL = 1000;
const ROUNDS = 9;

type Shape = (b: Builder, locals: Variable[], condition: Value) => void;

const bump = (b: Builder, local: Variable): unknown => b.store(local, b.fadd(b.load(local), 1));

/** Each makes one phi for each local. */
const SHAPES: Record<string, Shape> = {
  'one value through many ifs': (b, locals, condition) => {
    for (const _ of locals) b.if(condition, () => bump(b, locals[0]));
  },
  'many values, live across many ifs': (b, locals, condition) => {
    for (const local of locals) b.if(condition, () => bump(b, local));
  },
  'a loop that rotates many values': (b, locals, condition) => {
    b.loop(() => {
      b.if(condition, () => b.break());
      const values = locals.map((local) => b.load(local));
      for (const [i, local] of locals.entries()) b.store(local, values[(i + 1) % locals.length]);
    });
  },
};

function build(shape: Shape, count: number): Module {
  const module = new Module();
  const fn = module.addFunction('f', F32);
  const b = new Builder(fn);
  const x = fn.addParam('x', F32);
  const locals = Array.from({ length: count }, () => fn.addLocal('', F32));
  for (const local of locals) b.store(local, b.fsin(x));
  shape(b, locals, b.flt(x, 0));
  b.return(locals.reduce((total, local) => b.fadd(total, b.load(local)), x));
  varsToSsa(module);
  return module;
}

/** The same number of phis goes into each figure, so that both sizes meet as much garbage collection. */
function millisecondsEach(shape: Shape, count: number): number {
  const modules = Array.from({ length: (10 * SMALL) / count }, () => build(shape, count));
  const started = performance.now();
  for (const module of modules) {
    fromSsa(module);
    trivializeRegisters(module);
  }
  return (performance.now() - started) / modules.length;
}

export default function registers(): void {
  for (const [name, shape] of Object.entries(SHAPES)) {
    const best = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [i, count] of [SMALL, 10 * SMALL].entries())
        best[i] = Math.min(best[i], millisecondsEach(shape, count));
    }
    console.log(
      `  ${name}: ${(best[1] / best[0]).toFixed(1)}× the time for 10× the phis (${best[0].toFixed(1)} ms for ${SMALL})`,
    );
  }
}
