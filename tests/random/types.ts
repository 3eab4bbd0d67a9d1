/** The few types of one random program. Few, so that variables, parameters and copies often fit each other. */
import {
  arrayType,
  BOOL,
  type Builder,
  childCount,
  childType,
  F32,
  I32,
  isValueType,
  member,
  numericType,
  type Qualifiers,
  structType,
  type Type,
  U32,
  type Value,
  withoutArrays,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';

/** No float is larger between two operations. */
export const SMALL = 8;

/** Signed and unsigned integers mix freely. Floats do not, since they must stay small and whole. */
export function kindOf({ base }: Type): 'float' | 'bool' | 'integer' {
  return base === 'float' || base === 'bool' ? base : 'integer';
}

/** Whether one can be copied to the other. */
export function isAlike(a: Type, b: Type): boolean {
  if (a.kind !== b.kind || a.shape !== b.shape || childCount(a) !== childCount(b)) return false;
  if (isValueType(a)) return kindOf(a) === kindOf(b);
  if (a.kind !== 'struct') return isAlike(childType(a), childType(b));
  return a.members.every(({ type }, i) => isAlike(type, childType(b, i)));
}

export function contains(type: Type, matches: (part: Type) => boolean): boolean {
  if (matches(type)) return true;
  if (type.kind === 'struct') return type.members.some((each) => contains(each.type, matches));
  return (type.kind === 'array' || childCount(type) > 1) && contains(childType(type), matches);
}

/** What a program may use. */
export interface Features {
  /** Integers of 8, 16 and 64 bits, buffers that alias, and other things that only Vulkan has. */
  readonly vulkan: boolean;
  readonly doubles: boolean;
  /** Halves and subgroups, which WGSL has too. */
  readonly extensions: boolean;
  /** Without them an integer is signed and small, as in GLSL ES 1.00 and on hardware that holds it in a float. */
  readonly bits: boolean;
  /** Without it there are only scalar words and booleans, and arrays and structs of them. */
  readonly arithmetic: boolean;
  /** Whether some floats and small integers have medium precision. */
  readonly relaxed: boolean;
  /** Uniforms, textures and images. */
  readonly resources: boolean;
  /** Runs find these by their names, which some output lacks or adds to. */
  readonly looseUniforms: boolean;
  /** WGSL and TGSI give their elements bindings of their own, so that a run gives them other texels. */
  readonly textureArrays: boolean;
}

export class Palette {
  /** The type of indices and of the hash. */
  readonly word: Type;
  readonly integerSizes: number[] = [32, 32];
  readonly floatSizes: number[] = [32];
  readonly values: Type[];
  readonly aggregates: Type[] = [];

  constructor(
    private readonly choices: Choices,
    readonly features: Features,
  ) {
    this.word = features.bits ? U32 : I32;
    this.values = [this.word, I32, BOOL];
    if (features.arithmetic) this.addNumbers();
    choices.several(1, 3, (index) => this.aggregates.push(this.aggregate(index)));
  }

  private addNumbers(): void {
    const { choices, features } = this;
    if (features.extensions && choices.oneIn(4)) this.floatSizes.push(16);
    if (features.vulkan) {
      this.integerSizes.push(...[8, 16, 64].filter(() => choices.oneIn(2)));
      if (features.doubles && choices.oneIn(3)) this.floatSizes.push(64);
    }
    const hasFloats = !choices.oneIn(3) || !features.bits;
    this.values.push(...choices.several(2, 3, () => this.integer(choices.between(1, 4))));
    if (choices.oneIn(4)) this.values.push(numericType('bool', 1, choices.between(2, 4)));
    if (hasFloats) this.values.push(F32, this.float(choices.between(2, 4)));
    if (hasFloats && choices.oneIn(2)) {
      const columns = choices.between(2, 3);
      this.values.push(this.float(features.bits ? choices.between(2, 4) : columns, columns));
    }
  }

  integer(components: number): Type {
    return numericType(this.choices.pick(['int', this.word.base]), this.choices.pick(this.integerSizes), components);
  }

  float(components: number, columns = 1): Type {
    return numericType('float', this.choices.pick(this.floatSizes), components, columns);
  }

  value(): Type {
    return this.choices.pick(this.values);
  }

  any(): Type {
    return this.choices.oneIn(this.features.arithmetic ? 3 : 8) ? this.choices.pick(this.aggregates) : this.value();
  }

  /** What a buffer can hold with no taming. */
  withoutFloats(): Type {
    const type = this.any();
    return contains(type, ({ base }) => base === 'float' || base === 'bool') ? this.word : type;
  }

  /** For a variable or a member. */
  precisionFor(type: Type): Qualifiers {
    return this.relaxes(withoutArrays(type)) ? { precision: 'mediump' } : {};
  }

  /** Whether to give a value medium precision. Every float that is stored or passed is small and whole. */
  relaxes({ base, bits }: Type): boolean {
    return this.features.relaxed && base === 'float' && bits === 32 && !this.choices.oneIn(3);
  }

  constant(b: Pick<Builder, 'literal'>, type: Type): Value {
    const { choices } = this;
    const top = 1n << BigInt(type.bits - 1);
    const scalar = (): number | bigint => {
      if (type.base === 'bool') return choices.below(2);
      if (type.base === 'float' || !this.features.bits) {
        return choices.pick([0, 1, 1, -1, 2, choices.between(-SMALL, SMALL)]);
      }
      const wild = BigInt(choices.word()) * BigInt(choices.word());
      return choices.pick([
        0,
        1,
        1,
        2,
        3,
        -1,
        choices.below(9),
        1n << BigInt(choices.below(type.bits)),
        top - 1n,
        wild,
      ]);
    };
    const count = choices.oneIn(2) ? 1 : type.components * type.columns;
    return b.literal(type, ...Array.from({ length: count }, scalar));
  }

  private aggregate(index: number): Type {
    const { choices } = this;
    const inner = (): Type => (index > 0 && choices.oneIn(3) ? choices.pick(this.aggregates) : this.value());
    const members = choices.several(1, 3, inner).map((type, i) => member(`m${i}`, type, this.precisionFor(type)));
    const [{ type }] = members;
    const mayRepeat = this.features.bits || type.kind !== 'array';
    if (mayRepeat && choices.oneIn(2)) return arrayType(type, choices.between(1, 3));
    return structType(`Record${index}`, members);
  }
}
