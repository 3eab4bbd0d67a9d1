/** Builds nodes: `v.add(v.mul(x, 0.5), 1)`. A bare number is a float or an integer, as the operation takes it. */
import { decodeFloat, encodeFloat } from '../../ir/bits.ts';
import { Graph, type Node } from './graph.ts';
import { ARITHMETIC, LOAD_ITEM, LOAD_SPLAT, LOAD_VECTOR, type Operation, SHUFFLE, STORE_LANE } from './operations.ts';
import { ALL_ONES, between, SIGN_BIT } from './ranges.ts';

export type Operand = Node | number;

/** Four lanes of two vectors: 0 to 3 are those of the first, and 4 to 7 those of the second. */
export type Lanes = readonly [number, number, number, number];

/** Whether the shader itself may write the memory that is read. */
export type Mutability = 'fixed' | 'mutable';

export const LANES: Lanes = [0, 1, 2, 3];

/** Added to a float below 2^22 in size, it rounds that to an integer, which then stands in the low bits. */
export const ROUNDING_BIAS = 3 << 22;
export const ROUNDING_BIAS_BITS = 0x4b40_0000;

type Methods = Record<keyof typeof ARITHMETIC, (a: Operand, b?: Operand, c?: Operand) => Node>;

const WithArithmetic = class extends Graph {} as unknown as new () => Graph & Methods;

for (const [name, operation] of Object.entries(ARITHMETIC)) {
  WithArithmetic.prototype[name] = function (this: Vectors, ...operands: Operand[]): Node {
    return this.apply(operation, operands);
  };
}

const { and, andNot, or, xor, not, bitselect, ieq, iadd, isub, imul, shl, ushr, ushrHalves, ishr } = ARITHMETIC;
const { add, sub, mul, div, min, max, flt } = ARITHMETIC;

export class Vectors extends WithArithmetic {
  private readonly splats = new Map<number, Node>();
  readonly zero = this.int(0);
  readonly ones = this.int(ALL_ONES);

  int(value: number): Node {
    const word = value >>> 0;
    let node = this.splats.get(word);
    if (node === undefined) {
      const float = decodeFloat(word, 32);
      node = this.constant([word, word, word, word]);
      node.range = between(float, float, false);
      this.splats.set(word, node);
    }
    return node;
  }

  float(value: number): Node {
    return this.int(encodeFloat(value, 32) as number);
  }

  /** The value of a constant, read as a float. */
  floatOf({ word }: Node): number | undefined {
    return word === undefined ? undefined : decodeFloat(word, 32);
  }

  apply(operation: Operation, operands: readonly Operand[]): Node {
    const args = operands.map((operand) => {
      if (typeof operand !== 'number') return operand;
      return operation.literals === 'float' ? this.float(operand) : this.int(operand);
    });
    return this.simplified(operation, args[0], args[1]) ?? this.pure(operation, args);
  }

  /** `mask` has all or none of the bits of each lane. */
  select(mask: Node, ifSet: Node, ifClear: Node): Node {
    if (mask === this.ones || ifSet === ifClear) return ifSet;
    if (mask === this.zero) return ifClear;
    if (mask.operation === not) return this.select(mask.args[0], ifClear, ifSet);
    if (ifClear === this.zero) return this.and(mask, ifSet);
    if (ifSet === this.zero) return this.andNot(ifClear, mask);
    if (ifSet === this.ones) return this.or(mask, ifClear);
    const [left, right] = mask.operation === flt ? mask.args : [];
    if (left === ifSet && right === ifClear) return this.min(ifClear, ifSet);
    if (left === ifClear && right === ifSet) return this.max(ifClear, ifSet);
    if (ifClear.operation === bitselect && ifClear.args[0] === ifSet) {
      return this.select(this.or(mask, ifClear.args[2]), ifSet, ifClear.args[1]);
    }
    // Where an operation with zero changes nothing, it is enough to mask its operand.
    const { operation, args } = ifSet;
    const keepsBits = [xor, iadd, isub].includes(operation) || (operation === sub && !ifClear.range.mayBeNaN);
    if (keepsBits && args[0] === ifClear) return this.apply(operation, [ifClear, this.and(mask, args[1])]);
    return this.bitselect(ifSet, ifClear, mask);
  }

  neg(x: Node): Node {
    return isNegation(x) ? x.args[0] : this.xor(x, SIGN_BIT);
  }

  /** Of the logical operations, V8 does only `andNot` without moving floats to the integer units and back. */
  abs(x: Node): Node {
    return x.bound < SIGN_BIT ? x : this.andNot(isNegation(x) ? x.args[0] : x, SIGN_BIT);
  }

  /** NaN gives `low`. */
  clamp(x: Node, low: Operand, high: Operand): Node {
    return this.min(this.max(low, x), high);
  }

  /** The nearest integer to a float below 2^22 in size: far cheaper than `toInt`. */
  roundToInt(x: Node): Node {
    return this.isub(this.add(x, ROUNDING_BIAS), ROUNDING_BIAS_BITS);
  }

  /** Some of the 22 low bits of that integer. */
  lowBits(x: Node, mask: Node): Node {
    return this.and(this.add(x, ROUNDING_BIAS), mask);
  }

  shuffleBytes(a: Node, b: Node, bytes: readonly number[]): Node {
    return this.pure(SHUFFLE, [a, b], bytes);
  }

  shuffle(a: Node, b: Node, lanes: Lanes): Node {
    if (a === b && a.word !== undefined) return a;
    return this.shuffleBytes(
      a,
      b,
      lanes.flatMap((lane) => LANES.map((byte) => 4 * lane + byte)),
    );
  }

  swizzle(x: Node, lanes: Lanes): Node {
    return this.shuffle(x, x, lanes);
  }

  broadcast(x: Node, lane: number): Node {
    return this.swizzle(x, [lane, lane, lane, lane]);
  }

  transpose([a, b, c, d]: readonly Node[]): Node[] {
    const halves: Lanes[] = [
      [0, 4, 1, 5],
      [2, 6, 3, 7],
    ];
    return halves.flatMap((half) => {
      const [top, bottom] = [this.shuffle(a, b, half), this.shuffle(c, d, half)];
      return [this.shuffle(top, bottom, [0, 1, 4, 5]), this.shuffle(top, bottom, [2, 3, 6, 7])];
    });
  }

  // Addresses must lie in the heap in every lane that is used, active or not.

  /** The sixteen bytes at one lane's address. */
  loadVector(addresses: Node, mutability: Mutability, offset = 0, lane = 0): Node {
    return this.load(LOAD_VECTOR, [addresses], [lane, offset], mutability);
  }

  /** The item at the first lane's address, in every lane. */
  loadSplat(addresses: Node, mutability: Mutability, offset = 0, bytes = 4): Node {
    const repeated = this.load(LOAD_SPLAT, [addresses], [0, offset, Math.log2(bytes)], mutability);
    repeated.stride = 0;
    return bytes < 4 ? this.and(repeated, (1 << (8 * bytes)) - 1) : repeated;
  }

  /** The item at each lane's address. */
  gather(addresses: Node, mutability: Mutability, offset = 0, bytes = 4): Node {
    let result = this.loadSplat(addresses, mutability, offset, bytes);
    for (let lane = 1; lane < 4; lane++) {
      const imm = [lane, offset, Math.log2(bytes), (4 * lane) / bytes];
      result = this.load(LOAD_ITEM, [addresses, result], imm, mutability);
    }
    return result;
  }

  /** The word at each lane's address, and the word after it. */
  gatherPairs(addresses: Node, mutability: Mutability, offset = 0): Node[] {
    const [low, high] = [0, 2].map((lane) => {
      const first = this.load(LOAD_SPLAT, [addresses], [lane, offset, 3], mutability);
      return this.load(LOAD_ITEM, [addresses, first], [lane + 1, offset, 3, 1], mutability);
    });
    return [this.shuffle(low, high, [0, 2, 4, 6]), this.shuffle(low, high, [1, 3, 5, 7])];
  }

  /** The four words from each lane's address on. */
  gatherFour(addresses: Node, mutability: Mutability, offset = 0): Node[] {
    return this.transpose(LANES.map((lane) => this.loadVector(addresses, mutability, offset, lane)));
  }

  scatter(addresses: Node, value: Node, bytes = 4): void {
    for (const lane of LANES) this.effect(STORE_LANE, [addresses, value], [lane, Math.log2(bytes)]);
  }

  private load(operation: Operation, args: Node[], imm: number[], mutability: Mutability): Node {
    return mutability === 'fixed' ? this.pure(operation, args, imm) : this.ordered(operation, args, imm);
  }

  private negatedProduct(a: Node, b: Node): Node {
    return b.rate < a.rate || isNegation(b) ? this.mul(a, this.neg(b)) : this.neg(this.mul(a, b));
  }

  /** The exact identities that masks, addresses and lowered operations keep meeting. */
  private simplified(operation: Operation, a: Node, b: Node): Node | null {
    const { zero, ones } = this;
    switch (operation) {
      case not:
        return a.operation === not ? a.args[0] : a.word !== undefined ? this.int(~a.word) : null;
      case and:
        if (a === ones || b === zero || a === b) return b;
        if (b === ones || a === zero) return a;
        if (a.operation === not) return this.andNot(b, a.args[0]);
        return b.operation === not ? this.andNot(a, b.args[0]) : null;
      case andNot:
        if (b === zero) return a;
        if (a === b || b === ones || a === zero) return zero;
        if (a === ones) return this.not(b);
        if (b.operation === not) return this.and(a, b.args[0]);
        if (b.operation === andNot && b.args[0] === a) return this.and(a, b.args[1]);
        return b.operation === and && b.args[0] === a ? this.andNot(a, b.args[1]) : null;
      case iadd:
        if (a.word !== undefined && b.word !== undefined) return this.int(a.word + b.word);
        return a === zero ? b : b === zero ? a : null;
      case or:
        return a === zero ? b : b === zero ? a : (wholeOf(a, b) ?? wholeOf(b, a));
      case xor:
        return a === zero ? b : b === zero ? a : null;
      case ieq:
        return a.word === undefined || b.word === undefined ? null : a === b ? ones : zero;
      case isub:
        return b === zero ? a : null;
      case shl:
      case ishr:
      case ushr:
      case ushrHalves:
        return b === zero ? a : b.word === undefined ? null : this.pure(operation, [a], [b.word]);
      case imul:
        if (a.word !== undefined && b.word !== undefined) return this.int(Math.imul(a.word, b.word));
        return isPowerOfTwo(b.word) ? this.shl(a, Math.log2(b.word!)) : null;
      case add:
        return isNegation(b) ? this.sub(a, b.args[0]) : isNegation(a) ? this.sub(b, a.args[0]) : null;
      case sub:
        if (b === zero) return a;
        return isNegation(b) ? this.add(a, b.args[0]) : null;
      case mul:
        if (a === b && isAbsolute(a)) return this.mul(a.args[0], a.args[0]);
        // A negation moves outwards, until a sum, a uniform factor or another negation takes it in.
        if (isNegation(a) && a.rate >= b.rate) return this.negatedProduct(a.args[0], b);
        if (isNegation(b) && b.rate >= a.rate) return this.negatedProduct(b.args[0], a);
        return this.floatOf(b) === 1 ? a : this.floatOf(a) === 1 ? b : null;
      case min:
        return a.range.high <= b.range.low ? a : null;
      case max:
        return a.range.low >= b.range.high ? a : null;
      case flt:
        return a.range.low >= b.range.high ? zero : null;
      case div:
        return hasExactReciprocal(b.word) ? this.mul(a, 1 / this.floatOf(b)!) : null;
      default:
        return null;
    }
  }
}

/** A power of two of either sign, and not the largest. */
function hasExactReciprocal(word = 0): boolean {
  const exponent = (word >>> 23) & 0xff;
  return word << 9 === 0 && exponent > 0 && exponent < 254;
}

/** The mask that was split into these two. */
function wholeOf(inside: Node, outside: Node): Node | null {
  const isSplit = inside.operation === and && outside.operation === andNot;
  return isSplit && inside.args.every((arg, i) => arg === outside.args[i]) ? inside.args[0] : null;
}

function isNegation({ operation, args }: Node): boolean {
  return operation === xor && args[1].word === SIGN_BIT;
}

function isAbsolute({ operation, args }: Node): boolean {
  return operation === andNot && args[1].word === SIGN_BIT;
}

export function isPowerOfTwo(value: number | undefined): boolean {
  return value !== undefined && value !== 0 && (value & (value - 1)) === 0;
}
