/**
 * Makes each member of an input or output block or struct a variable of its own, with the qualifiers and the location
 * that it had. Arrays of structs are split by element, but an array over the vertices of a primitive stays on each part.
 *
 *     in Data { vec3 normal; flat int id; } data[3];    →    in vec3 Data_normal[3];
 *                                                            flat in int Data_id[3];
 *
 * A part of a block is named after the block, which is what the two stages have in common. Built-in members keep their
 * own names, and are dropped if nothing uses or captures them.
 */
import { isPerVertex, slotCount } from '../../analysis/io-slots.ts';
import type { Qualifiers, Stage } from '../../ir/attributes.ts';
import { type Initializer, type Module, Variable } from '../../ir/module.ts';
import { arrayType, leafCount, type Type, withoutArrays } from '../../ir/types.ts';
import { type Parts, scatter } from '../scatter.ts';

function childInitializer(initializer: Initializer | null, index: number): Initializer | null {
  return Array.isArray(initializer) ? initializer[index] : initializer;
}

/** Follows a path of members and elements through an initialiser, for each vertex if it has several. */
function initializerAt(whole: Initializer | null, path: number[], perVertex: boolean): Initializer | null {
  if (perVertex && Array.isArray(whole)) return whole.map((vertex) => initializerAt(vertex, path, false)!);
  return path.reduce(childInitializer, whole);
}

function splitVariable(module: Module, variable: Variable, stage: Stage): Variable[] {
  const vertices = isPerVertex(variable, stage) && variable.type.kind === 'array' ? variable.type : null;
  const leaves: Variable[] = [];
  let { location, xfbOffset } = variable.qualifiers;

  const addLeaf = (name: string, type: Type, inherited: Qualifiers, path: number[]): Variable => {
    const qualifiers = { ...inherited };
    if (location !== undefined && qualifiers.builtin === undefined) {
      qualifiers.location = location;
      location += slotCount(type);
    }
    if (xfbOffset !== undefined && qualifiers.xfbOffset !== undefined) {
      const { bits, components, columns } = withoutArrays(type);
      qualifiers.xfbOffset = Math.ceil(xfbOffset / (bits / 8)) * (bits / 8);
      xfbOffset = qualifiers.xfbOffset + leafCount(type) * components * columns * (bits / 8);
    }
    const declared = vertices === null ? type : arrayType(type, vertices.length, 0, vertices.specLength);
    const leaf = new Variable(module, name, declared, variable.mode, qualifiers);
    leaf.initializer = initializerAt(variable.initializer, path, vertices !== null);
    leaves.push(leaf);
    return leaf;
  };

  const split = (name: string, type: Type, qualifiers: Qualifiers, path: number[]): Parts => {
    if (type.kind === 'array' && withoutArrays(type).kind === 'struct') {
      return Array.from({ length: type.length }, (_, i) =>
        split(`${name}_${i}`, type.element, qualifiers, [...path, i]),
      );
    }
    if (type.kind !== 'struct') return addLeaf(name, type, qualifiers, path);
    return type.members.map((member, i) => {
      // The members of a block have the locations of its first element; later elements count on from there.
      if (!path.some((index) => index > 0)) {
        location = member.qualifiers.location ?? location;
        xfbOffset = member.qualifiers.xfbOffset ?? xfbOffset;
      }
      const memberName = member.qualifiers.builtin || name === '' ? member.name : `${name}_${member.name || i}`;
      return split(memberName, member.type, { ...qualifiers, ...member.qualifiers }, [...path, i]);
    });
  };

  const inner = withoutArrays(variable.type);
  const name = inner.kind === 'struct' && inner.block ? inner.name : variable.name;
  scatter(variable, split(name, vertices?.element ?? variable.type, variable.qualifiers, []), vertices !== null);
  return leaves.filter(
    ({ qualifiers, deref, initializer }) =>
      !qualifiers.builtin || deref.firstUse !== null || initializer !== null || qualifiers.xfbOffset !== undefined,
  );
}

export function splitIoBlocks(module: Module): boolean {
  const replacements = new Map<Variable, Variable[]>();
  const replaced = (variable: Variable): Variable[] => replacements.get(variable) ?? [variable];
  for (const entry of module.entryPoints) {
    for (const variable of entry.interface) {
      if (withoutArrays(variable.type).kind !== 'struct' || replacements.has(variable)) continue;
      replacements.set(variable, splitVariable(module, variable, entry.stage));
    }
  }
  if (replacements.size === 0) return false;
  for (const entry of module.entryPoints) entry.interface = entry.interface.flatMap(replaced);
  module.variables = module.variables.flatMap(replaced);
  return true;
}
