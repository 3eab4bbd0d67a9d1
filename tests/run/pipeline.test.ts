import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { draw, Renderer } from '../../src/run/index.ts';
import { drawn, ENGINES, picture, rounded } from './support.ts';

const ADD = { color: { dstFactor: 'one' } };
const pairs = (...numbers) => ({ data: numbers, size: 2 });
const SCREEN = pairs(-1, -1, 3, -1, -1, 3);

describe.each(ENGINES)('on the %s engine', (engine) => {
  const solid = (options) => drawn('return in.value;', { engine, width: 4, height: 4, ...options });

  test('without a vertex shader, inputs run from 0 to 1 across the picture', () => {
    const fragment = '@fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0, 1); }';
    const pixels = draw({ fragment }, { engine, from: 'wgsl', width: 4, height: 8 });
    expect(pixels.at(0, 0)).toEqual([32, 16, 0, 255]);
    expect(pixels.at(2, 3)).toEqual([159, 112, 0, 255]);
  });

  test.each([
    ['webgpu', ['....', '1...', '11..', '111.']],
    ['vulkan', ['111.', '11..', '1...', '....']],
    ['gl', ['....', '1...', '11..', '111.']],
  ])('%s coordinates put a triangle where they should', (coordinates, expected) => {
    expect(picture(solid({ coordinates, attributes: { position: pairs(-1, -1, 1, -1, -1, 1) } }))).toEqual(expected);
  });

  test('triangles that share edges cover each pixel once, wherever they are clipped', () => {
    const coordinate = fc.integer({ min: -15, max: 15 }).map((step) => step / 16);
    const property = fc.property(coordinate, coordinate, fc.constantFrom(1, 1.5, 7), (x, y, far) => {
      const position = pairs(x, y, -far, -far, far, -far, far, far, -far, far, -far, -far);
      const pixels = solid({ width: 16, height: 8, topology: 'triangle-fan', blend: ADD, attributes: { position } });
      expect(picture(pixels)).toEqual(new Array(8).fill('1'.repeat(16)));
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test.each([
    ['', [0.045, 0.167, 0.357, 0.7]],
    ['@interpolate(linear)', [0.125, 0.375, 0.625, 0.875]],
    ['@interpolate(flat)', [0, 0, 0, 0]],
  ])('interpolates %j inputs', (interpolate, expected) => {
    const position = [-1, -1, 0, 1, 3, -3, 0, 3, -1, 9, 0, 1];
    const pixels = solid({ height: 1, interpolate, attributes: { position, value: { data: [0, 1, 0], size: 1 } } });
    const covered = [0, 1, 2, 3].map((x) => pixels.at(x, 0)[0]);
    expect(rounded(covered)).toEqual(expected);
  });

  test('a triangle with a vertex behind the eye is cut at the near plane', () => {
    const position = [-1, -1, 0.5, 1, 1, -1, 0.5, 1, 0, 3, -1.5, -1];
    expect(picture(solid({ attributes: { position } }))).toEqual(['....', '....', '1111', '1111']);
  });

  test('culls by winding, and tells the shader which way a triangle faces', () => {
    const position = pairs(-1, -1, 0, -1, -1, 9, 0, -1, 1, 9, 1, -1);
    const facing = (options) =>
      picture(
        drawn('return vec4f(select(2.0, 1.0, front));', {
          engine,
          width: 2,
          height: 1,
          attributes: { position },
          ...options,
        }),
      );
    expect(facing({})).toEqual(['12']);
    expect(facing({ cull: 'back' })).toEqual(['1.']);
    expect(facing({ cull: 'back', frontFace: 'cw' })).toEqual(['.1']);
  });

  test('draws points, and lines that leave out their last pixel', () => {
    const position = pairs(-0.75, 0.75, 0.75, 0.75, 0.75, -0.75);
    expect(picture(solid({ topology: 'points', attributes: { position } }))).toEqual(['1..1', '....', '....', '...1']);
    const strip = solid({ topology: 'line-strip', blend: ADD, attributes: { position } });
    expect(picture(strip)).toEqual(['1111', '...1', '...1', '....']);
  });

  test('takes indices and instances', () => {
    const attributes = {
      position: pairs(3, -1, 9, 9, -1, -1, -1, 3),
      value: { data: [1, 2, 4], size: 1, step: 'instance' },
    };
    expect(picture(solid({ width: 1, height: 1, attributes, indices: [2, 0, 3], instances: 3, blend: ADD }))).toEqual([
      '7',
    ]);
    expect(() => solid({ attributes, indices: [0, 1, 4] })).toThrow("'position' has no data for vertex 4");
  });

  test('hundreds of triangles on one pixel are tested and blended in order, each with its own inputs', () => {
    const layers = Array.from({ length: 300 }, (_, i) => i);
    // Each is nearer than those before it, but for every third.
    const depthOf = (i) => (i % 3 === 2 ? 1 : 1 - (i + 1) / 512);
    const position = layers.flatMap((i) => [-1, -1, depthOf(i), 3, -1, depthOf(i), -1, 3, depthOf(i)]);
    const value = { data: layers.flatMap((i) => [i, i, i]), size: 1 };
    const blend = { color: { dstFactor: 'constant' }, constant: [0.5, 0, 0, 0] };
    const attributes = { position: { data: position, size: 3 }, value };
    const pixels = solid({ width: 1, height: 1, interpolate: '@interpolate(flat)', attributes, blend, depth: {} });
    const expected = layers.filter((i) => i % 3 !== 2).reduce((sum, i) => Math.fround(i + sum / 2), 0);
    expect(pixels.at(0, 0)[0]).toBe(expected);
  });

  test.each([
    ['rg16f', [2049, -1e-7, 5, 5], [2048, -(2 ** -23), 0, 1]],
    ['r11fg11fb10f', [1 + 3 / 128, 1e9, -1, 5], [1 + 1 / 32, 65024, 0, 1]],
    ['rgba8snorm', [-2, 0.3, 0.999, 0], [-1, 38 / 127, 1, 0]],
    ['rgb10a2', [0.3, 2, -1, 0.4], [307 / 1023, 1, 0, 1 / 3]],
  ])('an attachment of format %s holds what it can', (format, data, expected) => {
    const pixels = solid({ formats: [format], attributes: { position: SCREEN, value: { data, step: 'draw' } } });
    expect(pixels.at(0, 0)).toEqual(expected.map(Math.fround));
  });

  test('barycentrics and per-vertex inputs add up to the interpolated ones', () => {
    const vertex = `#version 450
      layout(location = 0) in vec4 position; layout(location = 0) out vec3 a; layout(location = 1) out vec3 b;
      void main() { gl_Position = position; a = b = vec3(position.xw, gl_VertexIndex); }`;
    const fragment = `#version 450
      #extension GL_EXT_fragment_shader_barycentric : require
      layout(location = 0) pervertexEXT in vec3 a[3]; layout(location = 1) in vec3 b; layout(location = 0) out vec4 color;
      void main() {
        vec3 sum = mat3(a[0], a[1], a[2]) * gl_BaryCoordEXT;
        color = vec4(distance(sum, b), gl_BaryCoordNoPerspEXT.yz, a[int(gl_FragCoord.x)].z);
      }`;
    const attributes = { position: [-1, -1, 0, 1, 6, -2, 0, 2, -4, 12, 0, 4] };
    const options = { engine, from: 'glsl', coordinates: 'vulkan', width: 2, height: 2, formats: ['rgba32f'] };
    expect(rounded(draw({ vertex, fragment }, { ...options, attributes }).at(1, 0))).toEqual([0, 0.375, 0.125, 1]);
  });

  test('the nearer fragment wins, unless it is discarded', () => {
    const layer = (z) => [-1, -1, z, 3, -1, z, -1, 3, z];
    const position = { data: [...layer(0.5), ...layer(0.25), ...layer(0.75)], size: 3 };
    const value = { data: [1, 1, 1, 2, 2, 2, 3, 3, 3], size: 1 };
    const body = 'if (in.position.z < 0.3 && in.position.x > 1) { discard; } return in.value;';
    expect(picture(drawn(body, { engine, width: 2, height: 1, depth: {}, attributes: { position, value } }))).toEqual([
      '21',
    ]);
  });

  test('writes several attachments and the depth', () => {
    const fragment = `struct Out { @location(0) a: vec4f, @location(1) b: vec2i, @builtin(frag_depth) depth: f32 }
      @fragment fn main() -> Out { return Out(vec4f(0.2, 2, -1, 1), vec2i(-7, 300), 0.25); }`;
    const renderer = new Renderer(
      { fragment },
      { engine, from: 'wgsl', width: 1, height: 1, formats: ['rgba8', 'rg16i'] },
    );
    renderer.draw({ depth: {} });
    expect(renderer.pixels(0).at(0, 0)).toEqual([51, 255, 0, 255]);
    expect(renderer.pixels(1).at(0, 0)).toEqual([-7, 300, 0, 1]);
    expect(renderer.pixels('depth').at(0, 0)[0]).toBe(0.25);
  });

  test.each([
    [{ color: { srcFactor: 'src-alpha', dstFactor: 'one-minus-src-alpha' } }, 15, [0.625, 0.375, 0.5, 0.813]],
    [
      { color: { operation: 'reverse-subtract', dstFactor: 'one' }, alpha: { operation: 'max' } },
      15,
      [-0.5, 0.5, 0, 1],
    ],
    [{ color: { srcFactor: 'constant' }, constant: [2, 2, 2, 2] }, 9, [2, 0.5, 0.5, 0.5]],
  ])('blends by %j under the mask %i', (blend, writeMask, expected) => {
    const attributes = { position: SCREEN, value: { data: [1, 0, 0.5, 0.25], step: 'draw' } };
    expect(rounded(solid({ blend, writeMask, attributes, clearColor: [0.5, 0.5, 0.5, 1] }).at(1, 1))).toEqual(expected);
  });

  test('helpers give derivatives at the edge of a primitive, and write nothing', () => {
    const count = new Uint32Array(1);
    const declarations = '@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;';
    const body = 'atomicAdd(&count, 1u); let at = in.position; return vec4f(dpdx(3 * at.x) + dpdy(at.y));';
    const attributes = { position: pairs(-1, -1, 1, -1, -1, 1) };
    const pixels = drawn(body, { engine, width: 4, height: 4, declarations, attributes, resources: { count } });
    expect(picture(pixels)).toEqual(['....', '4...', '44..', '444.']);
    expect(count[0]).toBe(6);
  });
});
