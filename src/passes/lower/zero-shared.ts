/**
 * Replaces the zero initialisers of shared variables by stores at the start of each entry point that uses them, and a
 * barrier. The invocations of a workgroup share the elements of each array among them.
 *
 *     var @tile: shared array<f32, 256> = zero     →     for (i = local index; i < 256; i += workgroup size) tile[i] = 0
 *                                                        barrier
 */
import { functionsOf, isUsedIn } from '../../analysis/resource-use.ts';
import { Semantics } from '../../ir/attributes.ts';
import { Builder } from '../../ir/builder.ts';
import { startOfList } from '../../ir/cursor.ts';
import type { Deref, Value } from '../../ir/instr.ts';
import type { EntryPoint, Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { U32, VOID } from '../../ir/types.ts';

/** Who does the work: `count` invocations, of which this one is number `index`. */
interface Team {
  index: Value;
  count: Value;
}

function product(b: Builder, factors: readonly Value[]): Value {
  return factors.reduce((x, y) => (x.isConstant && y.isConstant ? b.uint(x.uintAt() * y.uintAt()) : b.imul(x, y)));
}

/** Runs `build` once for each number below `limit`, in some member of the team. */
function share(b: Builder, { index, count }: Team, limit: Value, build: (item: Value) => void): void {
  const spare = count.isConstant && limit.isConstant ? count.uintAt() - limit.uintAt() : -1;
  if (spare === 0) build(index);
  else if (spare > 0) b.if(b.ult(index, limit), () => build(index));
  else {
    const counter = b.fn.addLocal('i', U32);
    b.store(counter, index);
    b.loop(() => {
      const item = b.load(counter);
      b.if(b.uge(item, limit), () => b.break());
      build(item);
      b.store(counter, b.iadd(item, count));
    });
  }
}

/** Arrays of arrays count as one long array. */
function clearArray(b: Builder, team: Team, array: Deref): void {
  const lengths: Value[] = [];
  for (let { type } = array; type.kind === 'array'; type = type.element) {
    lengths.push(type.specLength ?? b.uint(type.length));
  }
  share(b, team, product(b, lengths), (item) => {
    const element = lengths.reduce((parent, length, depth) => {
      const row = depth + 1 < lengths.length ? b.udiv(item, product(b, lengths.slice(depth + 1))) : item;
      return b.element(parent, depth === 0 ? row : b.umod(row, length));
    }, array);
    clear(b, { index: b.uint(0), count: b.uint(1) }, [element]);
  });
}

function clear(b: Builder, team: Team, wholes: readonly Deref[]): void {
  const places = [...wholes];
  const values: Deref[] = [];
  for (const place of places) {
    const { type } = place;
    if (type.kind === 'struct') places.push(...type.members.map((_, i) => b.member(place, i)));
    else if (type.kind === 'array') clearArray(b, team, place);
    else values.push(place);
  }
  if (values.length === 0) return;
  share(b, team, b.uint(1), () => {
    for (const place of values) b.store(place, b.zero(place.type));
  });
}

function localIndex(module: Module, entry: EntryPoint): Variable {
  const builtin = 'LocalInvocationIndex';
  let variable = entry.interface.find(({ qualifiers }) => qualifiers.builtin === builtin);
  if (variable === undefined) {
    variable = module.addVariable('local_index', U32, 'system_value', { builtin });
    entry.interface.push(variable);
  }
  return variable;
}

export function zeroSharedMemory(module: Module): boolean {
  const zeroed = module.variables.filter(({ mode, initializer }) => mode === 'shared' && initializer === 'zero');
  if (zeroed.length === 0) return false;
  for (const entry of module.entryPoints) {
    const functions = functionsOf(entry);
    const used = zeroed.filter((variable) => isUsedIn(variable, functions)).map(({ deref }) => deref);
    if (used.length === 0) continue;
    const b = new Builder(entry.fn).at(startOfList(entry.fn.body));
    clear(b, { index: b.load(localIndex(module, entry)), count: product(b, entry.workgroupSize!) }, used);
    const semantics = Semantics.AcquireRelease | Semantics.SharedMemory;
    b.intrinsic(Op.barrier, VOID, [], { executionScope: 'Workgroup', scope: 'Workgroup', semantics });
    entry.fn.invalidate();
  }
  for (const variable of zeroed) variable.initializer = null;
  return true;
}
