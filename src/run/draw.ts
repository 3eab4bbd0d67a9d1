/** Draws with vertex and fragment shaders. */
import { Device, type Resources, setResources } from './device.ts';
import type { RunOptions } from './dispatch.ts';
import { readStages, type ShaderSource, type SourceOptions, type StageUnit } from './load.ts';
import { Framebuffer, type Pixels } from './pipeline/framebuffer.ts';
import { coordinatesOf, type DrawState, RenderPipeline } from './pipeline/render-pipeline.ts';
import type { Coordinates } from './pipeline/state.ts';
import type { Geometry } from './pipeline/vertices.ts';
import { chooseEntry } from './prepare.ts';

/** The options of a stage override those of the whole. */
export type StageSource = ShaderSource | ({ source: ShaderSource } & SourceOptions);

export interface Stages {
  /** Without one, a draw covers the picture, and each float input runs from 0 to 1 across it as FragCoord does. */
  vertex?: StageSource;
  fragment: StageSource;
}

export interface RendererOptions extends RunOptions {
  width: number;
  height: number;
  /** Of each attachment, as SPIR-V names them. One `rgba8` by default. */
  formats?: readonly string[];
  /** By default those of the language: `gl` for GLSL and TGSI, `webgpu` for WGSL, else `vulkan`. */
  coordinates?: Coordinates;
}

export interface DrawCall extends Geometry, DrawState {
  /** What is not given stays as it was. */
  resources?: Resources;
}

/** Shaders that are compiled once, and the attachments that they draw into. Colours start as 0, and depths as 1. */
export class Renderer {
  private readonly pipeline: RenderPipeline;
  private readonly framebuffer: Framebuffer;

  constructor(stages: Stages, options: RendererOptions) {
    const device = new Device(options);
    this.framebuffer = new Framebuffer(device.heap, options.width, options.height, options.formats);
    const units = (['vertex', 'fragment'] as const).flatMap((stage): StageUnit[] => {
      const given = stages[stage];
      if (given === undefined) return [];
      return [{ ...options, stage, ...(typeof given === 'object' && 'source' in given ? given : { source: given }) }];
    });
    const entries = readStages(units).map((module, i) => chooseEntry(module, units[i].stage, units[i].entry, options));
    const fragment = entries.pop()!;
    const coordinates = options.coordinates ?? coordinatesOf(fragment.fn.module);
    this.pipeline = new RenderPipeline(device, entries[0] ?? null, fragment, coordinates, options);
  }

  clear(color: readonly number[] = [0, 0, 0, 0], depth = 1): void {
    const { framebuffer } = this;
    for (const texture of framebuffer.colors) framebuffer.clear(texture, color);
    framebuffer.clearDepth(depth);
  }

  draw(call: DrawCall = {}): void {
    setResources(this.pipeline.tables, call.resources ?? {});
    this.pipeline.draw(this.framebuffer, call, call);
  }

  /** A copy of an attachment. The depth is in the red channel. */
  pixels(attachment: number | 'depth' = 0): Pixels {
    const { framebuffer } = this;
    return framebuffer.read(
      attachment === 'depth' ? framebuffer.depth : framebuffer.colors[attachment],
      this.pipeline.coordinates === 'gl',
    );
  }
}

export interface DrawOptions extends RendererOptions, DrawCall {
  clearColor?: readonly number[];
}

/** Draws once, and returns the first attachment. */
export function draw(stages: Stages, options: DrawOptions): Pixels {
  const renderer = new Renderer(stages, options);
  renderer.clear(options.clearColor);
  renderer.draw(options);
  return renderer.pixels();
}
