import { expect, test } from 'vitest';
import { dispatch } from '../../src/run/index.ts';
import { ENGINES } from './support.ts';

const halving = (modes) => `nir 1
struct $Data [block] { x: f32x2 [offset=0] }
var @data: ssbo $Data [set=0 binding=0]
entry compute main @main() size(1u, 1u, 1u) ${modes}
fn @main() {
  %place: f32x2 = deref_member @data, 0
  %x: f32x2 = load_deref %place
  %half: f32x2 = fmul %x, f32x2(0.5, 0.5)
  store_deref %place, %half
}`;

test.each(ENGINES)('the %s engine keeps denormals, but under DenormFlushToZero for their size', (engine) => {
  const halves = (modes) => {
    const data = Float32Array.of(-(2 ** -126), 2 ** -125);
    dispatch(halving(modes), { from: 'nir', engine, resources: { data } });
    return [...data];
  };
  expect(halves('DenormFlushToZero(16)')).toEqual([-(2 ** -127), 2 ** -126]);
  expect(halves('DenormFlushToZero(32)')).toEqual([-0, 2 ** -126]);
});
