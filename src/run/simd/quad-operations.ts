/** Operations on the word that describes a quad (see `packQuad`). They leave the vector units free. */
import { ALL_COVERED, QUAD_COORDINATE_MASK, QUAD_X_SHIFT, QUAD_Y_SHIFT } from '../engine.ts';
import type { Node } from './graph.ts';
import { type Operands, operation, store, storeSome } from './operations.ts';
import { type Code, Simd, ValueType, Wasm } from './wasm.ts';

const PIXEL_BYTES = 4;
/** From one quad to the next along a row are two pixels. */
const QUAD_BYTES_LOG2 = 3;

/** Pushes the address of the vector's word in an array of one for each quad. */
function pushEntry(operands: Operands, array: Node, lanes: Node): Code {
  operands.pushLane(array, 0);
  operands.pushLane(lanes, 0);
  return operands.code.byte(Wasm.Add);
}

/** That word, in every lane. The operands are the array and the numbers of the lanes. */
export const LOAD_ENTRY = operation(10, 1, (operands, { args: [array, lanes] }) => {
  pushEntry(operands, array, lanes).simd(Simd.Load32Splat).offset(0);
});

/** Pops a quad's word, and pushes how far its first pixel lies from that of the picture. */
function pushPixelOffset(operands: Operands, rowBytes: Node): Code {
  const { code } = operands;
  const quad = operands.newLocal(ValueType.Integer);
  code.tee(quad).constant(QUAD_X_SHIFT - QUAD_BYTES_LOG2);
  code.byte(Wasm.ShrUnsigned).constant(QUAD_COORDINATE_MASK << QUAD_BYTES_LOG2);
  code.byte(Wasm.And).get(quad).constant(QUAD_Y_SHIFT).byte(Wasm.ShrUnsigned);
  operands.pushLane(rowBytes, 0);
  return code.byte(Wasm.Mul).constant(1).byte(Wasm.Shl).byte(Wasm.Add);
}

/** Stores the pixels of a quad: those that were covered when it came, or those that a last operand allows. */
export const PAINT = store(4, (operands, { args: [quads, lanes, picture, rowBytes, pixels, allowed] }) => {
  const { code } = operands;
  const [quad, ...rows] = [0, 1, 2].map(() => operands.newLocal(ValueType.Integer));
  pushEntry(operands, quads, lanes).byte(Wasm.Load).offset(0).tee(quad);
  pushPixelOffset(operands, rowBytes);
  operands.pushLane(picture, 0);
  code.byte(Wasm.Add).tee(rows[0]);
  operands.pushLane(rowBytes, 0);
  code.byte(Wasm.Add).set(rows[1]);
  operands.keep(pixels);
  if (allowed === undefined) code.get(quad).constant(ALL_COVERED).byte(Wasm.And);
  else operands.push(allowed).simd(Simd.Bitmask);
  const pushOperands = (row: number): Code => {
    code.get(rows[row]);
    return operands.push(pixels);
  };
  storeSome(
    operands,
    () => [0, 1].map((row) => pushOperands(row).itemAccess(Simd.Store64Lane, 0, row)),
    (lane) => pushOperands(lane >> 1).itemAccess(Simd.Store32Lane, PIXEL_BYTES * (lane & 1), lane),
  );
});
