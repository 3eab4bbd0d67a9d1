import { expect, test } from 'vitest';
import { draw } from '../../src/run/index.ts';
import { parse } from '../support/text.ts';

test('without a vertex shader, inputs run from 0 to 1 across the picture', () => {
  const fragment = parse(`var @uv: shader_in f32x2 [location=0]
  var @color: shader_out f32x4 [location=0]
  entry fragment main @main(@uv, @color)
  fn @main() {
    %uv: f32x2 = load_deref @uv
    %1: f32x4 = vec %uv.x, %uv.y, 0.0, 1.0
    store_deref @color, %1
  }`);
  const pixels = draw({ fragment }, { width: 4, height: 8 });
  expect([pixels.at(0, 0), pixels.at(2, 3)]).toEqual([
    [32, 16, 0, 255],
    [159, 112, 0, 255],
  ]);
});
