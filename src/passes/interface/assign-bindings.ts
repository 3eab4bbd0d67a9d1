/**
 * Gives a set and a binding to each resource that has none. In the order of their declarations, each gets set 0 and
 * the lowest binding that is free in its set. An array takes one binding.
 *
 *     uniform sampler2D albedo;                    →    layout(set = 0, binding = 1) uniform sampler2D albedo;
 *     layout(binding = 0) uniform Frame { ... };        layout(set = 0, binding = 0) uniform Frame { ... };
 */

import type { Qualifiers } from '../../ir/attributes.ts';
import { UsageError } from '../../ir/diagnostics.ts';
import type { Module, Variable } from '../../ir/module.ts';
import { withoutArrays } from '../../ir/types.ts';

export interface Placement {
  set?: number;
  binding?: number;
  location?: number;
}

export interface BindingOptions {
  /** Where resources and varyings go if the source does not say. A block is known by either of its names. */
  bindings?: Record<string, Placement>;
}

/** What two stages know a variable by: for a block its own name, and not that of its instance. */
export function interfaceName({ name, type }: Variable): string {
  const element = withoutArrays(type);
  return element.kind === 'struct' && element.block ? element.name : name;
}

/** It often comes from a JSON file, which no type has checked. */
function checked(name: string, place: Placement = {}): Placement {
  const isValid = ([field, value]: [string, number]): boolean =>
    ['set', 'binding', 'location'].includes(field) && (value === undefined || value === value >>> 0);
  if (typeof place === 'object' && place !== null && Object.entries(place).every(isValid)) return place;
  throw new UsageError(
    `the place of '${name}' must be like {"set": 0, "binding": 1} or {"location": 2}, in whole numbers`,
  );
}

export function checkBindings({ bindings = {} }: BindingOptions): void {
  for (const [name, place] of Object.entries(bindings)) checked(name, place);
}

export function chosenFor(variable: Variable, { bindings = {} }: BindingOptions): Placement {
  const name = [interfaceName(variable), variable.name].find((name) => Object.hasOwn(bindings, name));
  return name === undefined ? {} : checked(name, bindings[name]);
}

export function isResource({ mode, type }: Variable): boolean {
  if (mode !== 'uniform') return mode === 'ubo' || mode === 'ssbo' || mode === 'image';
  const { kind } = withoutArrays(type);
  return kind === 'image' || kind === 'sampler';
}

/** Sets a qualifier, and notes that the source did not. */
export function assign(qualifiers: Qualifiers, field: 'location' | 'set' | 'binding', value: number): void {
  qualifiers[field] = value;
  qualifiers.assigned = qualifiers.assigned === undefined ? [field] : [...qualifiers.assigned, field];
}

/** Obeys the `bindings` option for resources, as if the source had said the same. */
export function applyBindings(module: Module, options: BindingOptions): void {
  if (options.bindings === undefined) return;
  for (const variable of module.variables.filter(isResource)) {
    const chosen = chosenFor(variable, options);
    for (const field of ['set', 'binding'] as const) {
      if (chosen[field] !== undefined) variable.qualifiers[field] ??= chosen[field];
    }
  }
}

/** @param resources Each is one resource, as the stages of a program declare it. */
export function bindResources(resources: Variable[][]): void {
  const written = (all: Variable[], field: 'set' | 'binding'): number | undefined =>
    all.find(({ qualifiers }) => qualifiers[field] !== undefined)?.qualifiers[field];
  const taken = new Set<string>();
  for (const all of resources) {
    if (written(all, 'binding') !== undefined) taken.add(`${written(all, 'set') ?? 0} ${written(all, 'binding')}`);
  }
  const lowestFree = new Map<number, number>();
  for (const all of resources) {
    const set = written(all, 'set') ?? 0;
    let binding = written(all, 'binding');
    if (binding === undefined) {
      for (binding = lowestFree.get(set) ?? 0; taken.size > 0 && taken.has(`${set} ${binding}`); ) binding++;
      lowestFree.set(set, binding + 1);
    }
    for (const { qualifiers } of all) {
      if (qualifiers.set === undefined) assign(qualifiers, 'set', set);
      if (qualifiers.binding === undefined) assign(qualifiers, 'binding', binding);
    }
  }
}

const isUnbound = (variable: Variable): boolean =>
  (variable.qualifiers.binding === undefined || variable.qualifiers.set === undefined) && isResource(variable);

export function assignBindings(module: Module, options: BindingOptions = {}): boolean {
  if (!module.variables.some(isUnbound)) return false;
  applyBindings(module, options);
  bindResources(module.variables.filter(isResource).map((resource) => [resource]));
  return true;
}
