/** Where inputs, outputs and loose uniforms lie in slots of four 32-bit components. */
import type { IoAttributes, Qualifiers, Stage } from '../ir/attributes.ts';
import type { Variable } from '../ir/module.ts';
import { childCount, childType, type StructType, type Type } from '../ir/types.ts';

/** How many 32-bit components each component of a value takes. */
export const wordsPerComponent = (type: Type): number => (type.bits === 64 ? 2 : 1);

/** Vectors take one slot, and wide 64-bit ones two. Textures and samplers take none. */
export function slotCount(type: Type): number {
  if (type.kind === 'array') return type.length * slotCount(type.element);
  if (type.kind === 'struct') return type.members.reduce((count, member) => count + slotCount(member.type), 0);
  return type.columns * Math.ceil((type.components * wordsPerComponent(type)) / 4);
}

/** Whether the variable's outermost array runs over vertices, and so takes no slots. */
export function isPerVertex({ mode, qualifiers, type }: Variable, stage: Stage): boolean {
  if (type.kind !== 'array' || qualifiers.patch || qualifiers.builtin?.startsWith('TessLevel')) return false;
  if (type.element.kind === 'struct' && type.element.members[0].qualifiers.patch) return false;
  if (mode === 'shader_out') return stage === 'tess_control';
  return mode === 'shader_in' && stage !== 'vertex' && (stage !== 'fragment' || qualifiers.perVertex === true);
}

/** A variable or a part of one, with the qualifiers that it has or inherits. */
export interface IoPart {
  readonly type: Type;
  readonly qualifiers: Qualifiers;
  /** Its first slot. Those of a built-in count from 0. */
  readonly location: number;
  readonly component: number;
}

/** Built-in arrays of scalars, such as the clip distances, lie four to a slot. */
function isCompact({ type, qualifiers }: IoPart): boolean {
  return qualifiers.builtin !== undefined && type.kind === 'array' && type.element.components === 1;
}

export function slotsOfPart(part: IoPart): number {
  return isCompact(part) ? Math.ceil(childCount(part.type) / 4) : slotCount(part.type);
}

/** A whole variable, or one vertex's share of it. */
export function partOfVariable(variable: Variable, stage: Stage): IoPart {
  const { type, qualifiers, mode } = variable;
  return {
    type: isPerVertex(variable, stage) ? childType(type) : type,
    qualifiers,
    location: (mode === 'uniform' ? qualifiers.driverLocation : qualifiers.location) ?? 0,
    component: qualifiers.component ?? 0,
  };
}

function memberPart(parent: IoPart, { members }: StructType, index: number): IoPart {
  let { location } = parent;
  for (let i = 0; i < index; i++) location = (members[i].qualifiers.location ?? location) + slotCount(members[i].type);
  const { type, qualifiers } = members[index];
  return {
    type,
    qualifiers: { ...parent.qualifiers, ...qualifiers },
    location: qualifiers.builtin === undefined ? (qualifiers.location ?? location) : 0,
    component: qualifiers.component ?? 0,
  };
}

/** A member, an element, a column or a component of a part. */
export function childPart(parent: IoPart, index: number): IoPart {
  if (parent.type.kind === 'struct') return memberPart(parent, parent.type, index);
  const { qualifiers, location, component } = parent;
  const type = childType(parent.type);
  if (parent.type.columns !== 1 && !isCompact(parent)) {
    return { type, qualifiers, location: location + index * slotCount(type), component };
  }
  const word = component + index * wordsPerComponent(type);
  return { type, qualifiers, location: location + (word >> 2), component: word & 3 };
}

/** Visits the scalars of a part in order, each with the indices that lead to it. */
export function forEachScalar(
  part: IoPart,
  visit: (scalar: IoPart, path: number[]) => void,
  path: number[] = [],
): void {
  if (part.type.components === 1) visit(part, path);
  else for (let i = 0; i < childCount(part.type); i++) forEachScalar(childPart(part, i), visit, [...path, i]);
}

/** The built-ins that take slots, in the order in which they get bases. */
const BUILTINS = [
  'Position',
  'PointSize',
  'ClipDistance',
  'CullDistance',
  'PrimitiveId',
  'Layer',
  'ViewportIndex',
  'TessLevelOuter',
  'TessLevelInner',
  'FragDepth',
  'FragStencilRefEXT',
  'SampleMask',
  'PrimitiveShadingRateKHR',
];

const SLOTS_OF_A_KIND = 1 << 16;

export const takesSlots = (builtin: string): boolean => BUILTINS.includes(builtin);

/** A number for each slot of one direction: built-ins first, then locations, patch locations and second sources. */
export function slotKey({ builtin, location = 0, patch, dualSource }: IoAttributes): number {
  const kind = builtin !== undefined ? BUILTINS.indexOf(builtin) : BUILTINS.length + (dualSource ? 2 : patch ? 1 : 0);
  return kind * SLOTS_OF_A_KIND + location;
}

/** What identifies the first slot of a part. */
export function semanticsOf({ qualifiers: { builtin, patch, index }, location }: IoPart): IoAttributes {
  return { builtin, location, patch, dualSource: index === 1 };
}
