import { expect, test } from 'vitest';
import {
  arrayType,
  BOOL,
  explicitSize,
  F32,
  layOut,
  member,
  numericType,
  structType,
  U32,
} from '../../src/ir/index.ts';

const vec3 = numericType('float', 32, 3);
const mat2x3 = numericType('float', 32, 3, 2);
const inner = structType('Inner', [member('x', F32), member('on', BOOL)]);
const block = structType('Block', [
  member('a', F32),
  member('b', vec3),
  member('c', F32),
  member('d', arrayType(F32, 2)),
  member('e', mat2x3),
  { ...member('f', mat2x3), rowMajor: true },
  member('g', inner),
  member('h', F32),
]);

test.each([
  ['std140', [0, 16, 28, 32, 64, 96, 144, 160], 16, [16, 16]],
  ['std430', [0, 16, 28, 32, 48, 80, 104, 112], 4, [16, 8]],
  ['scalar', [0, 4, 16, 20, 28, 52, 76, 84], 4, [12, 8]],
])('%s places members', (rule, offsets, stride, matrixStrides) => {
  const laidOut = layOut(block, rule);
  const { members } = laidOut;
  expect(members.map(({ offset }) => offset)).toEqual(offsets);
  expect(members[3].type.stride).toBe(stride);
  expect([members[4].matrixStride, members[5].matrixStride]).toEqual(matrixStrides);
  expect(explicitSize(laidOut)).toBe(offsets.at(-1) + 4);
});

test('a bool is stored as a word, and marked', () => {
  expect(layOut(inner, 'std430').members[1]).toMatchObject({ type: U32, qualifiers: { boolean: true } });
});

test('under the scalar rule a member may lie in the padding that ends a struct or an array', () => {
  const record = structType('Record', [member('wide', numericType('int', 64, 3)), member('narrow', U32)]);
  const members = [record, U32, arrayType(record, 2), U32].map((type, i) => member(`m${i}`, type));
  const laidOut = layOut(structType('Data', members), 'scalar');
  expect(laidOut.members.map(({ offset }) => offset)).toEqual([0, 28, 32, 92]);
  expect(laidOut.members[2].type.stride).toBe(32);
});
