/** Loose uniforms, which `lowerIo` numbers in slots while their buffer holds them packed. */
import { slotCount } from '../../../analysis/io-slots.ts';
import type { Instr } from '../../../ir/instr.ts';
import * as Op from '../../../ir/ops.ts';
import type { Address } from '../../heap.ts';
import { Place } from '../../place.ts';
import { resourcesOf } from '../../resources.ts';
import { type Node, Rate } from '../graph.ts';
import { type HandlerTable, type Translator, type Words, wordCount } from '../translator.ts';

function slotAddresses(whole: Place, start: Address): Address[] {
  const addresses: Address[] = [];
  whole.forEachLeaf('', (leaf) => {
    const { columns, components } = leaf.type;
    const perColumn = slotCount(leaf.type) / columns;
    for (let slot = 0; slot < slotCount(leaf.type); slot++) {
      addresses.push(start + leaf.scalarOffset(Math.floor(slot / perColumn) * components) + 16 * (slot % perColumn));
    }
  });
  return addresses;
}

function addressOfSlot(t: Translator, load: Instr): Node {
  const { v } = t;
  const { base = 0, slots = 1 } = load.attrs;
  const variable = t.module.variables.findLast(({ qualifiers }) => qualifiers.driverLocation! <= base)!;
  const { buffer } = resourcesOf(t.module, t.context.bindings, variable, load).at(-1)!;
  const whole = Place.of(variable, t.module.entry.stage);
  const addresses = slotAddresses(whole, buffer!.address).slice(base - variable.qualifiers.driverLocation!);
  const offset = t.source(load, 0);
  if (offset.word !== undefined) return offset.word < slots ? v.int(addresses[offset.word]) : t.zeros;
  const entries = [...addresses.slice(0, slots), t.zeros.word!];
  const table = t.allocate(load, 4 * entries.length, (at) => t.context.heap.views.words.set(entries, at / 4));
  const entry = v.iadd(v.shl(v.umin(offset, slots), 2), table);
  return entry.rate === Rate.Varying ? v.gather(entry, 'fixed') : v.loadSplat(entry, 'fixed');
}

function loadUniform(t: Translator, load: Instr): Words {
  const addresses = addressOfSlot(t, load);
  const bytes = Math.min(4, load.type.bits / 8);
  return Array.from({ length: wordCount(load.type) }, (_, i) => {
    const offset = bytes * ((load.attrs.component ?? 0) + i);
    return t.v[addresses.rate === Rate.Varying ? 'gather' : 'loadSplat'](addresses, 'fixed', offset, bytes);
  });
}

export const UNIFORM_HANDLERS: HandlerTable = [[Op.load_uniform, loadUniform]];
