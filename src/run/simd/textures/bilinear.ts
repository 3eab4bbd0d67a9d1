/**
 * Mixes 2×2 texels of 8-bit unorm channels, in integers. A channel of a texel and of the one below it lie in the halves
 * of a word, so that one instruction weighs and adds them.
 */
import type { Node } from '../graph.ts';
import { LOAD_PAIR, operation } from '../operations.ts';
import type { Words } from '../translator.ts';
import { LANES, ROUNDING_BIAS, ROUNDING_BIAS_BITS, type Vectors } from '../vectors.ts';
import { Simd, ValueType, Wasm } from '../wasm.ts';

/** Weights are multiples of its reciprocal, and so fit sixteen signed bits. */
const WEIGHT_SCALE = 1 << 14;
/** A product with it has the number in its high half, and the negated number in its low half. */
const TO_HIGH_HALF = 0xffff;
/** Takes the first four halves of two vectors in turn. */
const INTERLEAVED_HALVES = [0, 2, 4, 6].flatMap((byte) => [byte, byte + 1, byte + 16, byte + 17]);

/**
 * The halves at offset `imm[0]` from the addresses of two rows, less `shortfall` texels. Unless some lane has a
 * shortfall, `adjacent` has them already.
 */
const GATHER_RIGHT = operation(3, 2, (operands, { args: [upper, lower, shortfall, adjacent], imm: [offset] }) => {
  const { code } = operands;
  const halves = operands.newLocal(ValueType.Vector);
  operands.push(adjacent).set(halves);
  operands.push(shortfall).simd(Simd.AnyTrue).open(Wasm.If);
  for (let half = 0; half < 8; half++) {
    operands.fetchLane(half & 1 ? lower : upper, half >> 1);
    operands.fetchLane(shortfall, half >> 1).constant(2);
    code.byte(Wasm.Shl).byte(Wasm.Sub).constant(offset).byte(Wasm.Add);
    code.get(halves).itemAccess(Simd.Load16Lane, 0, half).set(halves);
  }
  code.byte(Wasm.End).get(halves);
});

/** Those of the left column and of the right one. The four add up exactly, so equal texels give just their value. */
function weightsOf(v: Vectors, across: Node, down: Node): Words {
  const scaled = v.mul(across, WEIGHT_SCALE);
  const [right, lower, lowerRight] = [scaled, v.mul(down, WEIGHT_SCALE), v.mul(scaled, down)].map((weight) =>
    v.add(weight, ROUNDING_BIAS),
  );
  // The bits of the bias, 0x10000 times over, vanish.
  const ofRight = v.iadd(v.imul(lowerRight, TO_HIGH_HALF), right);
  const ofBoth = v.iadd(v.imul(lower, TO_HIGH_HALF), WEIGHT_SCALE + ROUNDING_BIAS_BITS);
  return [v.isubHalves(ofBoth, ofRight), ofRight];
}

/**
 * @param rows The addresses of the upper and the lower left texel.
 * @param shortfall By how many texels the right ones lie before those that follow the left ones: 0 but at the edges.
 */
export function mixBytes(v: Vectors, rows: Words, shortfall: Node, [across, down]: Words): Words {
  const ofLanes = LANES.map((lane) => {
    const [upper, lower] = rows.map((addresses) => v.pure(LOAD_PAIR, [addresses], [lane]));
    return v.shuffleBytes(upper, lower, INTERLEAVED_HALVES);
  });
  // Red and green, then blue and alpha, of each column.
  const [leftLow, leftHigh, ...adjacent] = v.transpose(ofLanes);
  const right = adjacent.map((halves, i) => v.pure(GATHER_RIGHT, [...rows, shortfall, halves], [4 + 2 * i]));
  const weights = weightsOf(v, across, down);
  const [ofLeft, ofRight] = [[leftLow, leftHigh], right].map((column, side) =>
    column
      .flatMap((halves) => [v.and(halves, 0x00ff_00ff), v.ushrHalves(halves, 8)])
      .map((channel) => v.dotHalves(channel, weights[side])),
  );
  return ofLeft.map((sum, i) => v.mul(v.fromInt(v.iadd(sum, ofRight[i])), 1 / (255 * WEIGHT_SCALE)));
}
