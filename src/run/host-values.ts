/** JavaScript values for the data of a shader. */
import { type Bits, decode, encode } from '../ir/bits.ts';
import { UsageError } from '../ir/diagnostics.ts';
import { childCount, isValueType, type Type } from '../ir/types.ts';
import { elementCount, type Place } from './place.ts';

type Scalar = number | bigint | boolean;

/** A vector or an array is a list, a matrix a list of columns, and a struct an object. Lists may also be flat. */
export type HostValue = Scalar | ArrayLike<HostValue> | { readonly [member: string]: HostValue };

const isList = (value: unknown): value is ArrayLike<HostValue> => Array.isArray(value) || ArrayBuffer.isView(value);
const isRecord = (value: unknown): value is Record<string, HostValue> => typeof value === 'object' && !isList(value);

function flattened(value: HostValue): HostValue[] {
  return isList(value) ? Array.from(value).flatMap(flattened) : [value];
}

/** The type and the offset of each scalar of a place, in order. */
export function scalarsOf(place: Place): { leaf: Place; offset: number }[] {
  const scalars: { leaf: Place; offset: number }[] = [];
  place.forEachLeaf('', (leaf) => {
    const { components, columns } = leaf.type;
    for (let i = 0; i < components * columns; i++) scalars.push({ leaf, offset: leaf.scalarOffset(i) });
  });
  return scalars;
}

/** A struct may be given only some of its members, and an array only its first elements. @param path For messages. */
export function writeHostValue(
  place: Place,
  path: string,
  value: HostValue,
  write: (offset: number, size: number, bits: Bits) => void,
): void {
  const { type } = place;
  if (isRecord(value) && value !== null && type.kind === 'struct') {
    for (const [name, inner] of Object.entries(value)) {
      const member = memberNamed(place, name);
      if (member === undefined) throw new UsageError(`'${path}' has no member '${name}'`);
      writeHostValue(member, `${path}.${name}`, inner, write);
    }
    return;
  }
  const items = flattened(value);
  const array = type.kind === 'struct' && type.members.length === 1 ? place.child(0) : place;
  if (array.type.kind === 'array' && isList(value) && items.some(isRecord) && value.length <= array.type.length) {
    for (let i = 0; i < value.length; i++) writeHostValue(array.child(i), `${path}[${i}]`, value[i], write);
    return;
  }
  const scalars = scalarsOf(place);
  const step = array.type.kind === 'array' ? scalars.length / array.type.length : scalars.length;
  const fits = items.length <= scalars.length && items.length % step === 0 && items.every(isScalar);
  if (!fits) throw new UsageError(`'${path}' takes ${scalars.length === 1 ? 'a number' : `${scalars.length} numbers`}`);
  items.forEach((item, i) => {
    const { type: scalar, qualifiers } = scalars[i].leaf;
    const whole =
      typeof item === 'number' && scalar.bits === 64 && scalar.base !== 'float' ? Math.trunc(item) || 0 : item;
    write(scalars[i].offset, scalar.bits, encode(qualifiers.boolean ? Boolean(item) : (whole as Scalar), scalar));
  });
}

/** Whether a value has one number for each scalar of a place. */
export function fitsExactly(place: Place, value: HostValue): boolean {
  const count = (part: HostValue): number =>
    isScalar(part) ? 1 : Object.values(part ?? {}).reduce<number>((sum, inner) => sum + count(inner), 0);
  return elementCount(place.type) === 0 && count(value) === scalarsOf(place).length;
}

function isScalar(value: unknown): value is Scalar {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean';
}

/** Looks through a block that only wraps a struct, as WGSL's do. */
export function memberNamed(place: Place, name: string): Place | undefined {
  const { type } = place;
  if (type.kind !== 'struct') return undefined;
  const index = type.members.findIndex((member) => member.name === name);
  if (index >= 0) return place.child(index);
  return type.block && type.members.length === 1 ? memberNamed(place.child(0), name) : undefined;
}

/** A 64-bit integer is a bigint. */
export function hostScalar(bits: Bits, type: Type): Scalar {
  if (type.base === 'bool') return Boolean(bits);
  if (type.base === 'float' || type.bits < 64) return decode(bits, type);
  return type.base === 'int' ? BigInt.asIntN(64, bits as bigint) : bits;
}

export function readHostValue(place: Place, read: (offset: number, size: number) => Bits): HostValue {
  const { type } = place;
  if (isValueType(type) && type.components === 1) return hostScalar(read(place.offset, type.bits), type);
  const parts = Array.from({ length: childCount(type) }, (_, i) => readHostValue(place.child(i), read));
  return type.kind === 'struct' ? Object.fromEntries(type.members.map(({ name }, i) => [name, parts[i]])) : parts;
}
