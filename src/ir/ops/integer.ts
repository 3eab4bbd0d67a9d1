/**
 * Integer and boolean arithmetic. Results wrap, shift counts wrap, and division by zero gives 0.
 * Output formats leave the last two undefined, so no rewrite may drop a guard because of them.
 */
import { b2i } from './conversion.ts';
import { alu, composite, type Opcode, Trait } from './define.ts';

type Binary = (a: bigint, b: bigint, size: number) => bigint | boolean;

const binary = (name: string, signature: string, meaning: Binary): Opcode => alu(name, signature, meaning);

const commutative = (name: string, signature: string, meaning: Binary): Opcode =>
  alu(name, signature, meaning, Trait.Commutative);

const count = (n: bigint, size: number): bigint => n % BigInt(size);
const ones = (n: bigint | number): bigint => (1n << BigInt(n)) - 1n;
const highestBit = (a: bigint): number => (a === 0n ? -1 : a.toString(2).length - 1);
const min = (a: bigint, b: bigint): bigint => (a < b ? a : b);
const max = (a: bigint, b: bigint): bigint => (a < b ? b : a);
const quotient: Binary = (a, b) => (b === 0n ? 0n : a / b);
const remainder: Binary = (a, b) => (b === 0n ? 0n : a % b);
const highProduct: Binary = (a, b, size) => (a * b) >> BigInt(size);
const rotateLeft = (a: bigint, n: bigint, size: number): bigint => (a << n) | (a >> (BigInt(size) - n));

export const ineg = alu('ineg', 'n -> n', (a: bigint) => -a);
export const iabs = alu('iabs', 'i -> i', (a: bigint) => (a < 0n ? -a : a));
export const isign = alu('isign', 'i -> i', (a: bigint) => (a < 0n ? -1n : a > 0n ? 1n : 0n));
export const iadd = commutative('iadd', 'n n -> n', (a, b) => a + b);
export const isub = binary('isub', 'n n -> n', (a, b) => a - b);
export const imul = commutative('imul', 'n n -> n', (a, b) => a * b);
export const idiv = binary('idiv', 'i i -> i', quotient);
export const udiv = binary('udiv', 'u u -> u', quotient);
/** The remainder with the sign of the dividend. */
export const irem = binary('irem', 'i i -> i', remainder);
/** The remainder with the sign of the divisor. */
export const imod = binary('imod', 'i i -> i', (a, b) => (b === 0n ? 0n : ((a % b) + b) % b));
export const umod = binary('umod', 'u u -> u', remainder);
// WGSL's division, in which a divisor of zero gives the dividend.
export const idiv_total = composite('idiv_total', 'i i -> i', (m, a, b) =>
  m.idiv(a, m.ior(b, m.convert(b2i, m.ieq(b, 0), b.type.bits))),
);
export const udiv_total = composite('udiv_total', 'u u -> u', (m, a, b) => m.udiv(a, m.umax(b, 1)));
export const imin = commutative('imin', 'i i -> i', min);
export const imax = commutative('imax', 'i i -> i', max);
export const umin = commutative('umin', 'u u -> u', min);
export const umax = commutative('umax', 'u u -> u', max);
export const iclamp = composite('iclamp', 'i i i -> i', (m, x, low, high) => m.imin(m.imax(x, low), high));
export const uclamp = composite('uclamp', 'u u u -> u', (m, x, low, high) => m.umin(m.umax(x, low), high));
export const imul_high = commutative('imul_high', 'i i -> i', highProduct);
export const umul_high = commutative('umul_high', 'u u -> u', highProduct);
export const uadd_carry = commutative('uadd_carry', 'u u -> u', (a, b, size) => (a + b) >> BigInt(size));
export const usub_borrow = binary('usub_borrow', 'u u -> u', (a, b) => (a < b ? 1n : 0n));

// These four and the equalities are also the operations on booleans.
export const inot = alu('inot', 'n -> n', (a: bigint) => ~a);
export const iand = commutative('iand', 'n n -> n', (a, b) => a & b);
export const ior = commutative('ior', 'n n -> n', (a, b) => a | b);
export const ixor = commutative('ixor', 'n n -> n', (a, b) => a ^ b);
export const ieq = commutative('ieq', 'n n -> b*', (a, b) => a === b);
export const ine = commutative('ine', 'n n -> b*', (a, b) => a !== b);
export const ilt = binary('ilt', 'i i -> b*', (a, b) => a < b);
export const ige = binary('ige', 'i i -> b*', (a, b) => a >= b);
export const ult = binary('ult', 'u u -> b*', (a, b) => a < b);
export const uge = binary('uge', 'u u -> b*', (a, b) => a >= b);
export const bcsel = alu('bcsel', 'b* t t -> t', (condition: boolean, a: bigint, b: bigint) => (condition ? a : b));
export const bany = composite('bany', 'bx* -> bx1', (m, a) => m.channels(a).reduce((x, y) => m.ior(x, y)));
export const ball = composite('ball', 'bx* -> bx1', (m, a) => m.channels(a).reduce((x, y) => m.iand(x, y)));

export const ishl = binary('ishl', 'n u* -> n', (a, n, size) => a << count(n, size));
export const ishr = binary('ishr', 'i u* -> i', (a, n, size) => a >> count(n, size));
export const ushr = binary('ushr', 'u u* -> u', (a, n, size) => a >> count(n, size));
export const urol = binary('urol', 'u u* -> u', (a, n, size) => rotateLeft(a, count(n, size), size));
export const uror = binary('uror', 'u u* -> u', (a, n, size) => rotateLeft(a, BigInt(size) - count(n, size), size));

export const bit_count = alu('bit_count', 'n -> i32', (a: bigint) => a.toString(2).replaceAll('0', '').length);

export const bitfield_reverse = alu('bitfield_reverse', 'n -> n', (a: bigint, size: number) =>
  BigInt(`0b${[...a.toString(2).padStart(size, '0')].reverse().join('')}`),
);

// These three give -1 where there is no such bit.
export const find_lsb = alu('find_lsb', 'n -> i32', (a: bigint) => highestBit(a & -a));
export const ufind_msb = alu('ufind_msb', 'u -> i32', highestBit);
/** The highest bit that differs from the sign. */
export const ifind_msb = alu('ifind_msb', 'i -> i32', (a: bigint) => highestBit(a < 0n ? ~a : a));

/** Sources: value, offset, width. A field that does not fit the value gives 0. */
const extract =
  (widen: (width: number, field: bigint) => bigint) =>
  (a: bigint, offset: bigint, width: bigint, size: number): bigint =>
    offset + width > size ? 0n : widen(Number(width), a >> offset);

export const ubitfield_extract = alu('ubitfield_extract', 'u u*x1 u*x1 -> u', extract(BigInt.asUintN));
export const ibitfield_extract = alu('ibitfield_extract', 'i u*x1 u*x1 -> i', extract(BigInt.asIntN));

export const bitfield_insert = alu(
  'bitfield_insert',
  'n n u*x1 u*x1 -> n',
  (base: bigint, field: bigint, offset: bigint, width: bigint, size: number) =>
    offset + width > size ? 0n : (base & ~(ones(width) << offset)) | ((field & ones(width)) << offset),
);
