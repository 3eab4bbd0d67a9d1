/**
 * The IR has no array values, so it fills a local array element by element. SPIR-V can do that in one store.
 *
 *     store_deref @taps[0], %a          %1 = OpCompositeConstruct %a %b
 *     store_deref @taps[1], %b     →    OpStore %taps %1
 */
import type { Deref, Instr, Value } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import { fullMask } from '../../../ir/swizzle.ts';
import { childCount, childType } from '../../../ir/types.ts';
import { Spv } from '../grammar.generated.ts';
import type { Emitter } from './emitter.ts';
import { Usage } from './globals.ts';

/** Far more than people write out, and well within one instruction. */
const MAX_LENGTH = 4096;
/** How many other instructions may stand between two of the stores. It keeps the search linear. */
const MAX_GAP = 64;

/** The element of a local array that an instruction sets whole; else -1. */
function elementSetBy({ op, imm }: Instr, place: Deref): number {
  if (op !== Op.store_deref || place.op !== Op.deref_array || imm !== fullMask(place.type.components)) return -1;
  const array = place.src(0);
  if (array.op !== Op.deref_var || array.mode !== 'function_temp' || array.variable!.qualifiers.parameter) return -1;
  const isPlain = array.type.kind === 'array' && array.type.specLength === null && place.type.kind === 'numeric';
  return isPlain && place.src(1).isConstant ? place.src(1).uintAt() : -1;
}

/** The stores that fill an array in order from `first` on, with no other access to it among them; else null. */
function storesFrom(first: Instr): Instr[] | null {
  const array = first.src(0).src(0);
  const length = childCount(array.type);
  const stores = [first];
  for (let instr = first.next, gap = 0; stores.length < length; instr = instr.next) {
    if (instr === null || length > MAX_LENGTH || gap++ > MAX_GAP) return null;
    if (instr.op.kind === 'alu' || instr.op.kind === 'deref') continue;
    if (!instr.sources().some(({ def }) => def.op.kind === 'deref' && def.root === array)) continue;
    if (elementSetBy(instr, instr.src(0)) !== stores.length) return null;
    stores.push(instr);
    gap = 0;
  }
  return stores;
}

function writeFilling(w: Emitter, array: Deref, values: Value[]): void {
  const { type } = array;
  const part = (value: Value): number => w.whole(value, childType(type));
  const whole = values.every(({ isConstant }) => isConstant)
    ? w.initializer(values, type, Usage.Plain)
    : w.opList(Spv.CompositeConstruct, w.type(type), values.map(part));
  w.code.emit(Spv.Store, w.variable(array.variable!), whole);
}

/** Takes a store if it is one of those that fill an array. The last of them writes it all. */
export function writeAsPartOfArray(w: Emitter, store: Instr): boolean {
  const element = elementSetBy(store, store.src(0));
  if (element < 0) return false;
  const array = store.src(0).src(0);
  if (element === 0) w.fillings.set(array, storesFrom(store));
  const stores = w.fillings.get(array);
  if (stores?.[element] !== store) return false;
  if (element === stores.length - 1) {
    writeFilling(
      w,
      array,
      stores.map((each) => each.src(1)),
    );
  }
  return true;
}
