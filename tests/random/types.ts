/** The few types of one random program. Few, so that variables, parameters and copies often fit each other. */
import {
  arrayType,
  BOOL,
  childCount,
  childType,
  F32,
  I32,
  isValueType,
  member,
  numericType,
  structType,
  type Type,
  U32,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';

/** Signed and unsigned integers mix freely. Floats do not, since they must stay small and whole. */
export function kindOf({ base }: Type): 'float' | 'bool' | 'integer' {
  return base === 'float' || base === 'bool' ? base : 'integer';
}

/** One type for each member of a struct, and one for all the children of anything else. */
function childTypes(type: Type): Type[] {
  if (type.kind === 'struct') return type.members.map((each) => each.type);
  return childCount(type) > 1 || type.kind === 'array' ? [childType(type)] : [];
}

/** Whether one can be copied to the other. */
export function isAlike(a: Type, b: Type): boolean {
  if (a.kind !== b.kind || a.shape !== b.shape || childCount(a) !== childCount(b)) return false;
  if (isValueType(a)) return kindOf(a) === kindOf(b);
  return childTypes(a).every((child, i) => isAlike(child, childType(b, i)));
}

export function contains(type: Type, matches: (part: Type) => boolean): boolean {
  return matches(type) || childTypes(type).some((child) => contains(child, matches));
}

export class Palette {
  readonly integerSizes: number[] = [32, 32];
  readonly floatSizes: number[] = [32];
  readonly values: Type[] = [U32, I32, BOOL];
  readonly aggregates: Type[] = [];

  constructor(
    private readonly choices: Choices,
    isPortable: boolean,
  ) {
    if (!isPortable) {
      this.integerSizes.push(...[8, 16, 64].filter(() => choices.oneIn(2)));
      if (choices.oneIn(4)) this.floatSizes.push(64);
    }
    const hasFloats = !choices.oneIn(3);
    this.values.push(...choices.several(2, 3, () => this.integer(choices.between(1, 4))));
    if (choices.oneIn(4)) this.values.push(numericType('bool', 1, choices.between(2, 4)));
    if (hasFloats) this.values.push(F32, this.float(choices.between(2, 4)));
    if (hasFloats && choices.oneIn(2)) {
      this.values.push(numericType('float', 32, choices.between(2, 4), choices.between(2, 3)));
    }
    choices.several(1, 3, (index) => this.aggregates.push(this.aggregate(index)));
  }

  integer(components: number): Type {
    return numericType(this.choices.pick(['int', 'uint']), this.choices.pick(this.integerSizes), components);
  }

  float(components: number): Type {
    return numericType('float', this.choices.pick(this.floatSizes), components);
  }

  value(): Type {
    return this.choices.pick(this.values);
  }

  any(): Type {
    return this.choices.oneIn(3) ? this.choices.pick(this.aggregates) : this.value();
  }

  private aggregate(index: number): Type {
    const { choices } = this;
    const inner = (): Type => (index > 0 && choices.oneIn(3) ? choices.pick(this.aggregates) : this.value());
    if (choices.oneIn(2)) return arrayType(inner(), choices.between(1, 3));
    const members = choices.several(1, 3, (i) => member(`m${i}`, inner()));
    return structType(`Record${index}`, members);
  }
}
