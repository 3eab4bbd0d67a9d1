/** Draws with vertex and fragment shaders. */
import type { Module } from '../ir/module.ts';
import { Device, type Resources, setResources } from './device.ts';
import type { RunOptions } from './dispatch.ts';
import { readShader, type ShaderSource, type SourceOptions } from './load.ts';
import { Framebuffer, type Pixels } from './pipeline/framebuffer.ts';
import { type DrawState, RenderPipeline } from './pipeline/render-pipeline.ts';
import type { Coordinates } from './pipeline/state.ts';
import type { Geometry } from './pipeline/vertices.ts';
import { chooseEntry } from './prepare.ts';
import type { ResourceTable } from './resource-table.ts';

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
  /** By default those of the language: `gl` for GLSL that is not Vulkan's, `webgpu` for WGSL, else `vulkan`. */
  coordinates?: Coordinates;
}

export interface DrawCall extends Geometry, DrawState {
  /** What is not given stays as it was. */
  resources?: Resources;
}

function coordinatesOf({ origin }: Module): Coordinates {
  if (origin.language === 'wgsl') return 'webgpu';
  return origin.language === 'glsl' || origin.language === 'tgsi' ? 'gl' : 'vulkan';
}

/** Shaders that are compiled once, and the attachments that they draw into. Colours start as 0, and depths as 1. */
export class Renderer {
  private readonly pipeline: RenderPipeline;
  private readonly framebuffer: Framebuffer;

  constructor(stages: Stages, options: RendererOptions) {
    const device = new Device(options);
    this.framebuffer = new Framebuffer(device.heap, options.width, options.height, options.formats);
    const [vertex, fragment] = (['vertex', 'fragment'] as const).map((stage) => {
      const given = stages[stage];
      if (given === undefined) return null;
      const own =
        typeof given === 'object' && 'source' in given ? { ...options, ...given } : { ...options, source: given };
      return chooseEntry(readShader(own.source, stage, own), stage, own.entry, options);
    });
    const coordinates = options.coordinates ?? coordinatesOf(fragment!.fn.module);
    this.pipeline = new RenderPipeline(device, vertex, fragment!, coordinates, options);
  }

  /** The names that `resources` takes, and the types behind them. */
  get tables(): ResourceTable[] {
    return this.pipeline.tables;
  }

  get coordinates(): Coordinates {
    return this.pipeline.coordinates;
  }

  clear(color: readonly number[] = [0, 0, 0, 0], depth?: number): void {
    const { framebuffer } = this;
    for (const texture of framebuffer.colors) framebuffer.clear(texture, color);
    framebuffer.clearDepth(depth ?? 1);
  }

  draw(call: DrawCall = {}): void {
    setResources(this.pipeline.tables, call.resources ?? {});
    this.pipeline.draw(this.framebuffer, call, call);
  }

  /** A copy of an attachment. The depth is in the red channel. */
  pixels(attachment: number | 'depth' = 0): Pixels {
    const { framebuffer, coordinates } = this;
    return framebuffer.read(
      attachment === 'depth' ? framebuffer.depth : framebuffer.colors[attachment],
      coordinates === 'gl',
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
