/** OpenGL's fixed-function matrices, column after column. */
import { decodeFloat, encodeFloat } from '../../ir/bits.ts';
import { evaluator } from '../../ir/evaluate.ts';
import { numericType } from '../../ir/types.ts';

export type Matrix = readonly number[];

export const IDENTITY: Matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export function ortho([left, right, bottom, top, near = -1, far = 1]: readonly number[]): Matrix {
  const [width, height, depth] = [right - left, top - bottom, far - near];
  return [
    [2 / width, 0, 0, 0],
    [0, 2 / height, 0, 0],
    [0, 0, -2 / depth, 0],
    [-(right + left) / width, -(top + bottom) / height, -(far + near) / depth, 1],
  ].flat();
}

export function frustum([left, right, bottom, top, near, far]: readonly number[]): Matrix {
  const [width, height, depth] = [right - left, top - bottom, far - near];
  return [
    [(2 * near) / width, 0, 0, 0],
    [0, (2 * near) / height, 0, 0],
    [(right + left) / width, (top + bottom) / height, -(far + near) / depth, -1],
    [0, 0, (-2 * far * near) / depth, 0],
  ].flat();
}

export function transposed(matrix: Matrix): Matrix {
  return matrix.map((_, i) => matrix[4 * (i % 4) + (i >> 2)]);
}

export function inverted(matrix: Matrix): Matrix {
  const constant = matrix.map((cell) => encodeFloat(cell, 64));
  return evaluator
    .inverse({ type: numericType('float', 64, 4, 4), constant })
    .constant.map((bits) => decodeFloat(bits, 64));
}
