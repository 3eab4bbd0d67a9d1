import { dispatch, draw } from '../../src/run/index.ts';

export const ENGINES = ['interpreter', 'simd'];

/** Runs the body of a WGSL compute shader on `data`, an array of `type`, and returns the array. */
export function compute(body, data, { declarations = '', size = 1, resources = {}, ...options } = {}) {
  const type = data instanceof Float32Array ? 'f32' : data instanceof Int32Array ? 'i32' : 'u32';
  const source = `${declarations}
    @group(0) @binding(0) var<storage, read_write> data: array<${type}>;
    @compute @workgroup_size(${size}) fn main(@builtin(global_invocation_id) id: vec3u) {
      ${body}
    }`;
  dispatch(source, { from: 'wgsl', resources: { data, ...resources }, ...options });
  return [...data];
}

/** Draws `position` and `value` attributes with the body of a WGSL fragment shader, into floats. */
export function drawn(body, { declarations = '', interpolate = '', result = '@location(0) vec4f', ...options }) {
  const source = `${declarations}
    struct Varyings { @builtin(position) position: vec4f, @location(0) ${interpolate} value: vec4f }
    @vertex fn vs(@location(0) position: vec4f, @location(1) value: vec4f) -> Varyings {
      return Varyings(position, value);
    }
    @fragment fn fs(in: Varyings, @builtin(front_facing) front: bool) -> ${result} { ${body} }`;
  const attributes = { value: { data: [1, 1, 1, 1], step: 'draw' }, ...options.attributes };
  return draw({ vertex: source, fragment: source }, { from: 'wgsl', formats: ['rgba32f'], ...options, attributes });
}

/** The red channel as rows of digits, with a dot for zero. */
export function picture(pixels) {
  const row = (y) => Array.from({ length: pixels.width }, (_, x) => Math.round(pixels.at(x, y)[0]) || '.').join('');
  return Array.from({ length: pixels.height }, (_, y) => row(y));
}

export const rounded = (numbers) => [...numbers].map((number) => Math.round(number * 1000) / 1000 + 0);
