import { getFloat16, setFloat16 } from '@petamoriken/float16';
import { expect, test } from 'vitest';
import { decodeFloat, encodeFloat } from '../../src/ir/bits.ts';

const view = new DataView(new ArrayBuffer(8));
const PATTERNS = Array.from({ length: 0x1_0000 }, (_, bits) => bits);

function halfOf(bits) {
  view.setUint16(0, bits);
  return getFloat16(view, 0);
}

function bitsOf(value) {
  setFloat16(view, 0, value);
  return view.getUint16(0);
}

test('every half float is read as the float16 library reads it', () => {
  expect(PATTERNS.filter((bits) => !Object.is(decodeFloat(bits, 16), halfOf(bits)))).toEqual([]);
});

test('half floats, the ties between them and the doubles beside those round as in the library', () => {
  const ties = PATTERNS.map((bits) => (halfOf(bits) + halfOf(bits + 1)) / 2);
  const values = [...PATTERNS.map(halfOf), ...ties, 65520, -65520, 65536, 1e300, Number.MIN_VALUE, -Number.MIN_VALUE]
    .filter((value) => !Number.isNaN(value))
    .flatMap((value) => [value, value * (1 + Number.EPSILON), value * (1 - Number.EPSILON)]);
  expect(values.filter((value) => encodeFloat(value, 16) !== bitsOf(value))).toEqual([]);
});
