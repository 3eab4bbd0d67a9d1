/**
 * Gives a location to each input and output that has none. In the order of their declarations, each gets the lowest
 * run of free locations that holds it.
 *
 *     in mat2 turn;                        →    layout(location = 2) in mat2 turn;
 *     layout(location = 1) in vec2 uv;          layout(location = 1) in vec2 uv;
 *     in float fade;                            layout(location = 0) in float fade;
 */

import { forEachScalar, partOfVariable, slotCount } from '../../analysis/io-slots.ts';
import type { Stage } from '../../ir/attributes.ts';
import { MAX_LOCATIONS } from '../../ir/limits.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { type Type, withoutArrays } from '../../ir/types.ts';
import { assign, type BindingOptions, chosenFor, interfaceName } from './assign-bindings.ts';

/** An input or an output, as one stage declares it. */
export interface Varying {
  variable: Variable;
  module: Module;
  stage: Stage;
}

export function varyingsOf(module: Module, mode: 'shader_in' | 'shader_out', entry = module.entry): Varying[] {
  const isBuiltin = ({ qualifiers, type }: Variable): boolean => {
    const element = withoutArrays(type);
    return (element.kind === 'struct' ? element.members[0].qualifiers.builtin : qualifiers.builtin) !== undefined;
  };
  const variables = entry.interface.filter((variable) => variable.mode === mode && !isBuiltin(variable));
  return variables.map((variable) => ({ variable, module, stage: entry.stage }));
}

/** Its first location, which for a block may be that of its first member. */
export function locationOf({ variable: { qualifiers, type } }: Varying): number | undefined {
  const element = withoutArrays(type);
  return qualifiers.location ?? (element.kind === 'struct' ? element.members[0].qualifiers.location : undefined);
}

function sizeOf({ variable, stage }: Varying): number {
  return slotCount(partOfVariable(variable, stage).type);
}

function checkTotal(varyings: Varying[][]): void {
  let total = 0;
  for (const sides of varyings) {
    total += Math.max(...sides.map(sizeOf));
    if (total <= MAX_LOCATIONS) continue;
    const [{ variable, module }] = sides;
    throw module.error(
      `'${interfaceName(variable)}' needs more than ${MAX_LOCATIONS} locations in all`,
      variable.deref,
    );
  }
}

/** What the source has put in each location of one side of an interface. */
type Owners = Map<number, { type: Type; components: Variable[] }>;

/** Marks the locations that the source gave. Variables may share one only with like scalars in other components. */
function occupy(varying: Varying, taken: Set<number>, owners: Owners): void {
  const { variable, module, stage } = varying;
  const isInput = variable.mode === 'shader_in';
  const mayAlias = (isInput && stage === 'vertex') || variable.name.startsWith('gl_');
  forEachScalar(partOfVariable(variable, stage), ({ location, component, type }) => {
    const key = (location * 2 + (variable.qualifiers.index ?? 0)) * 2 + Number(isInput);
    const owner = owners.get(key) ?? { type, components: [] };
    const isAlike = (owner.type.base === 'float') === (type.base === 'float') && owner.type.bits === type.bits;
    const rival = isAlike ? owner.components[component] : owner.components.find(Boolean);
    if (rival !== undefined && !mayAlias) {
      const fault = isAlike ? 'overlaps' : 'has another kind of number than';
      const message = `'${interfaceName(variable)}' ${fault} '${interfaceName(rival)}' in location ${location}`;
      throw module.error(message, variable.deref);
    }
    owner.components[component] = variable;
    owners.set(key, owner);
    taken.add(location);
  });
}

/** @param varyings Each is one varying, as the stages on either side of it declare it. */
export function placeVaryings(varyings: Varying[][], options: BindingOptions): boolean {
  const all: Varying[] = [];
  for (const sides of varyings) for (const side of sides) all.push(side);
  checkTotal(varyings);
  const unplaced = all.filter((varying) => locationOf(varying) === undefined);
  for (const { variable } of options.bindings ? unplaced : []) {
    const { location } = chosenFor(variable, options);
    if (location !== undefined) variable.qualifiers.location = location;
  }
  const taken = new Set<number>();
  const owners: Owners = new Map();
  for (const varying of all) if (locationOf(varying) !== undefined) occupy(varying, taken, owners);
  let lowestFree = 0;
  for (const sides of varyings) {
    let location = sides.map(locationOf).find((written) => written !== undefined);
    if (location === undefined) {
      const size = Math.max(...sides.map(sizeOf));
      while (taken.has(lowestFree)) lowestFree++;
      location = lowestFree;
      for (let next = location; next < location + size; next++) if (taken.has(next)) location = next + 1;
      for (let i = 0; i < size; i++) taken.add(location + i);
    }
    for (const side of sides) {
      if (locationOf(side) === undefined) assign(side.variable.qualifiers, 'location', location);
    }
  }
  return unplaced.length > 0;
}

export function assignLocations(module: Module, options: BindingOptions = {}): boolean {
  let progress = false;
  for (const entry of module.entryPoints) {
    for (const mode of ['shader_in', 'shader_out'] as const) {
      const varyings = varyingsOf(module, mode, entry).map((varying) => [varying]);
      if (placeVaryings(varyings, options)) progress = true;
    }
  }
  return progress;
}
