/** Prepares a fragment shader for the live picture, and draws it where that is on the CPU. */
import { transform, write } from '../../src/compile.ts';
import type { Module } from '../../src/ir/module.ts';
import { partsFor } from '../../src/parts.ts';
import { reflect } from '../../src/reflect/reflect.ts';
import type { Reflection, ResourceInfo } from '../../src/reflect/reflection.ts';
import { Renderer } from '../../src/run/draw.ts';
import { readShader } from '../../src/run/load.ts';
import { coordinatesOf } from '../../src/run/pipeline/render-pipeline.ts';
import { chooseEntry } from '../../src/run/prepare.ts';
import { type Frame, isUniformBlock, testPattern, uniformBytes } from '../picture/inputs.ts';
import { filenameOf, type Settings } from '../settings.ts';
import { preferredEntry } from './compiling.ts';

const TRIAL: Frame = { width: 16, height: 10, time: 0, count: 0, mouse: [0, 0] };

export interface Program {
  code: string;
  reflection: Reflection;
  /** Whether the source counts rows from the bottom. */
  isBottomUp: boolean;
}

function canProvide(resource: ResourceInfo): boolean {
  const { type } = resource;
  if (type.kind === 'sampler') return !type.comparison;
  if (type.kind !== 'texture' && type.kind !== 'combined') return isUniformBlock(resource);
  return type.dimension === '2d' && type.scalar === 'f32' && !type.arrayed && !type.depth && !type.multisampled;
}

/** The fragment shader alone, with its uniforms in blocks. */
function readFragment(settings: Settings): Module {
  const module = readShader(settings.source, undefined, { filename: filenameOf(settings) });
  const fragments = module.entryPoints.filter(({ stage }) => stage === 'fragment');
  if (fragments.length === 0) throw new Error('Only a fragment shader has a picture.');
  chooseEntry(module, 'fragment', preferredEntry(fragments, settings.entry)!.name, {});
  return module;
}

export class CpuPicture {
  private renderer!: Renderer;
  private blocks: ResourceInfo[] = [];
  /** The first draw uploads them, and they stay. */
  private textures: [string, ReturnType<typeof testPattern>][] = [];

  /** Returns whether the source counts rows from the bottom. */
  load(settings: Settings, width: number, height: number): boolean {
    const module = readFragment(settings);
    const used = reflect(module).resources.filter(({ stages }) => stages.length > 0);
    const lacking = used.find((resource) => !canProvide(resource));
    if (lacking) {
      throw new Error(`The picture has uniforms and 2D textures, but nothing to give for '${lacking.name}'.`);
    }
    const { optimize, fastMath } = settings;
    this.renderer = new Renderer({ fragment: module }, { width, height, optimize, fastMath });
    this.blocks = used.filter(isUniformBlock);
    this.textures = used
      .filter(({ kind }) => kind === 'texture' || kind === 'combined')
      .map(({ name }) => [name, testPattern()]);
    return coordinatesOf(module) === 'gl';
  }

  draw(frame: Frame): ImageData {
    const blocks = this.blocks.map((block) => [block.name, uniformBytes(block, frame)]);
    this.renderer.clear([0, 0, 0, 1]);
    this.renderer.draw({ resources: Object.fromEntries([...blocks, ...this.textures.splice(0)]) });
    const data = new Uint8ClampedArray(this.renderer.pixels().data);
    for (let alpha = 3; alpha < data.length; alpha += 4) data[alpha] = 255;
    return new ImageData(data, frame.width, frame.height);
  }
}

/** WebGL finds varyings and blocks by name, so they get names that no writer has to change. */
function nameInterface({ variables }: Module): void {
  variables.forEach((variable, index) => {
    const { mode, type, qualifiers } = variable;
    if (mode === 'shader_in' && qualifiers.location !== undefined) variable.name = `varying${qualifiers.location}`;
    if (mode === 'ubo' || mode === 'push_const') Object.assign(type, { name: `Block${index}` });
  });
}

export function programFor(settings: Settings, to: 'glsl' | 'wgsl'): Program {
  // An endless loop, which any half-typed `for` may be, would hang the GPU. The CPU engine stops one with an error.
  const trial = new CpuPicture();
  const isBottomUp = trial.load(settings, TRIAL.width, TRIAL.height);
  trial.draw(TRIAL);

  const module = readFragment(settings);
  nameInterface(module);
  const options = { to, glslVersion: '300 es', optimize: settings.optimize, fastMath: settings.fastMath };
  const parts = partsFor('nir', to);
  transform(parts, module, options);
  const { code, reflection } = write(parts.writer, module, options);
  return { code: code as string, reflection, isBottomUp };
}
