/** Draws an engine's scene as it is, or with every shader going through nir on its way to the browser. */
import { type CompileOptions, compile } from 'nir-ts';
import { drawBabylon } from './babylon.ts';
import { drawPassesWithWebGl, drawPassesWithWebGpu, type Pass } from './passes.ts';
import { drawThree } from './three.ts';

const SIZE = 96;

/** `glsl` has Babylon.js use its GLSL on WebGPU, with nir in the place of glslang and twgsl. */
export type Route = 'direct' | 'nir' | 'glsl';

export interface Picture {
  pixels: number[];
  /** How many shaders nir compiled. */
  shaders: number;
  errors: string[];
}

let route: Route = 'direct';
let picture: Picture;

function translate(source: string, options: CompileOptions): string {
  picture.shaders++;
  try {
    return compile(source, options).code as string;
  } catch (error) {
    picture.errors.push(String(error));
    return source;
  }
}

const { shaderSource } = WebGL2RenderingContext.prototype;
WebGL2RenderingContext.prototype.shaderSource = function (shader, source) {
  const stage = this.getShaderParameter(shader, this.SHADER_TYPE) === this.VERTEX_SHADER ? 'vertex' : 'fragment';
  shaderSource.call(this, shader, route === 'nir' ? translate(source, { from: 'glsl', to: 'glsl', stage }) : source);
};

const { createShaderModule } = GPUDevice.prototype;
GPUDevice.prototype.createShaderModule = function (descriptor) {
  this.onuncapturederror = ({ error }) => picture.errors.push(error.message);
  const code = route === 'nir' ? translate(descriptor.code, { from: 'wgsl', to: 'wgsl' }) : descriptor.code;
  return createShaderModule.call(this, { ...descriptor, code });
};

/** Starts a new picture, and returns its canvas with the function that fills it in. */
function begin(chosen: Route): [HTMLCanvasElement, () => void] {
  route = chosen;
  picture = { pixels: [], shaders: 0, errors: [] };
  const canvas = Object.assign(document.createElement('canvas'), { width: SIZE, height: SIZE });
  const capture = (): void => {
    const context = new OffscreenCanvas(SIZE, SIZE).getContext('2d')!;
    context.drawImage(canvas, 0, 0);
    picture.pixels = [...context.getImageData(0, 0, SIZE, SIZE).data];
  };
  return [canvas, capture];
}

export async function drawScene(engine: 'three' | 'babylon', usesWebGpu: boolean, chosen: Route): Promise<Picture> {
  const [canvas, capture] = begin(chosen);
  const toWgsl = (source: string, stage: 'vertex' | 'fragment'): string =>
    translate(source, { from: 'glsl', to: 'wgsl', stage });
  if (engine === 'three') await drawThree(canvas, usesWebGpu, capture);
  else await drawBabylon(canvas, usesWebGpu, capture, route === 'glsl' ? toWgsl : null);
  return picture;
}

export async function drawPasses(passes: Pass[], usesWebGpu: boolean): Promise<Picture> {
  const [canvas, capture] = begin('direct');
  await (usesWebGpu ? drawPassesWithWebGpu : drawPassesWithWebGl)(canvas, passes);
  capture();
  return picture;
}
