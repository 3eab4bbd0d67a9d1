/**
 * In Chromium, three.js and Babylon.js draw the same pixels when every shader goes through nir. So does a Shadertoy
 * shader on both APIs, and a WebGL program on WebGPU with OpenGL's coordinates.
 */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type CompileOptions, compile } from 'nir-ts';
import { type Call, withPage } from '../browser/chromium.ts';
import type { Picture, Route } from '../browser/scenes/page.ts';
import type { Pass } from '../browser/scenes/passes.ts';
import type { Report, Suite } from '../suite.ts';

const BROWSER = `${import.meta.dirname}/../browser`;
const TOLERANCE = 2;
/** A scene has far more shades than this, and a canvas that nothing was drawn on far fewer. */
const FEWEST_SHADES = 100;
const FEWEST_SHADERS = 6;

function difference(expected: Picture, { pixels, errors }: Picture): string | null {
  if (errors.length > 0) return errors[0].split('\n')[0];
  if (new Set(expected.pixels).size < FEWEST_SHADES) return 'the original drew no scene';
  const gaps = pixels.map((value, i) => Math.abs(value - expected.pixels[i]));
  const largest = gaps.reduce((a, b) => Math.max(a, b));
  if (process.env.VERBOSE) console.log(`the largest difference is ${largest}/255`);
  return largest <= TOLERANCE
    ? null
    : `${gaps.filter((gap) => gap > TOLERANCE).length} values differ, by up to ${largest}/255`;
}

async function checkEngine(report: Report, call: Call, engine: string, api: string): Promise<void> {
  const draw = (route: Route): Promise<Picture> => call('drawScene', engine, api === 'WebGPU', route);
  const expected = await draw('direct');
  for (const route of engine === 'babylon' && api === 'WebGPU' ? (['nir', 'glsl'] as const) : (['nir'] as const)) {
    const picture = await draw(route);
    const bypass = picture.shaders < FEWEST_SHADERS ? `only ${picture.shaders} shaders went through nir` : null;
    report(`${engine}${route === 'glsl' ? "'s GLSL" : ''} on ${api}`, bypass ?? difference(expected, picture));
  }
}

const shader = (filename: string): string => readFileSync(`${BROWSER}/shaders/${filename}`, 'utf8');

function compiled(filenames: string[], options: CompileOptions): Pass['stages'] {
  return filenames.map((filename) => {
    const { code, reflection } = compile(shader(filename), { ...options, filename });
    return { code: code as string, reflection };
  });
}

async function checkShadertoy(report: Report, call: Call): Promise<void> {
  const files = ['cover.vert', 'shadertoy.frag'];
  const draw = (stages: Pass['stages'], usesWebGpu: boolean): Promise<Picture> =>
    call('drawPasses', [{ stages, vertexCount: 3, cullsBack: true }], usesWebGpu);
  const wrapped = `#version 300 es
    precision highp float; uniform vec3 iResolution; uniform float iTime; out vec4 result;
    ${shader(files[1])}
    void main() { mainImage(result, gl_FragCoord.xy); }`;
  const expected = await draw([{ code: shader(files[0]) }, { code: wrapped }], false);
  const forms: [string, CompileOptions][] = [
    ['WebGL 2', { to: 'glsl' }],
    ['WebGPU', { to: 'wgsl' }],
    ["WebGPU with OpenGL's coordinates", { to: 'wgsl', coordinates: 'gl' }],
  ];
  for (const [name, options] of forms) {
    report(`Shadertoy on ${name}`, difference(expected, await draw(compiled(files, options), options.to === 'wgsl')));
  }
}

async function checkCoordinates(report: Report, call: Call): Promise<void> {
  const files = ['triangles.vert', 'coordinates.frag'];
  for (const cullsBack of [true, false]) {
    const draw = (stages: Pass['stages'], usesWebGpu: boolean): Promise<Picture> =>
      call(
        'drawPasses',
        new Array(2).fill(null).map(() => ({ stages, vertexCount: 9, cullsBack })),
        usesWebGpu,
      );
    const expected = await draw(
      files.map((filename) => ({ code: shader(filename) })),
      false,
    );
    const picture = await draw(compiled(files, { to: 'wgsl', coordinates: 'gl' }), true);
    report(`a render target and the canvas, culling ${cullsBack ? 'on' : 'off'}`, difference(expected, picture));
  }
}

const suite: Suite = (report) => {
  const libraries = [createRequire(import.meta.url).resolve('babylonjs')];
  return withPage({ script: `${BROWSER}/scenes/page.ts`, libraries }, async (call) => {
    await checkCoordinates(report, call);
    await checkShadertoy(report, call);
    for (const engine of ['three', 'babylon']) {
      for (const api of ['WebGL 2', 'WebGPU']) await checkEngine(report, call, engine, api);
    }
  });
};

export default suite;
