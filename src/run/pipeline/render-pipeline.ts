/** A vertex and a fragment shader, compiled and joined. */
import type { EntryPoint, Module } from '../../ir/module.ts';
import type { Blend } from '../../passes/lower/blend/state.ts';
import type { Device, LoadedShader } from '../device.ts';
import { loadEntry, type PrepareOptions } from '../prepare.ts';
import type { ResourceTable } from '../resource-table.ts';
import type { Comparison } from '../resources.ts';
import { Slot } from '../slots.ts';
import { type CompatibilityState, clipPlanesOf, colorVarying, isColor, placeBuiltinVaryings } from './compatibility.ts';
import { isPlain } from './fragments.ts';
import type { Framebuffer } from './framebuffer.ts';
import type { Coordinates, Draw, FragmentOutputs, Topology, VertexTable } from './state.ts';
import { Columns, fragmentOutputsOf, interpolatedWordsOf, varyingFor, type Word, wordsOf } from './varyings.ts';
import { type Geometry, VertexStage } from './vertices.ts';

export interface DrawState {
  /** `triangles` by default. */
  topology?: Topology;
  /** `none` by default. */
  cull?: Draw['cull'];
  /** `ccw` by default. */
  frontFace?: Draw['frontFace'];
  /** Without it there is no depth test. By default `less`, and written. */
  depth?: { compare?: Comparison; write?: boolean };
  /** For all attachments, or for each. */
  blend?: Blend | readonly (Blend | undefined)[];
  /** A bit for each channel that is written, red lowest. */
  writeMask?: number;
}

/** The corners of a triangle that covers the target, as fractions of FragCoord's range. */
const COVERING_CORNERS = [
  [0, 0],
  [2, 0],
  [0, 2],
];

/** Those that the module's language assumes. */
export function coordinatesOf({ origin }: Module): Coordinates {
  if (origin.language === 'wgsl') return 'webgpu';
  return origin.language === 'glsl' || origin.language === 'tgsi' ? 'gl' : 'vulkan';
}

export class RenderPipeline {
  readonly vertex: { loaded: LoadedShader; stage: VertexStage; written: readonly Word[] } | null = null;
  readonly fragment: LoadedShader;
  private readonly inputs: readonly Word[];
  private readonly outputs: FragmentOutputs;
  /** gl_FragColor goes to every attachment. */
  private readonly broadcasts: boolean;
  private readonly hasBarycentrics: boolean;
  private covering: VertexTable | undefined;

  /** Without a vertex shader, every draw covers the target, and each float input runs from 0 to 1 across it. */
  constructor(
    private readonly device: Device,
    vertex: EntryPoint | null,
    fragment: EntryPoint,
    readonly coordinates: Coordinates,
    options: PrepareOptions,
  ) {
    if (vertex !== null) {
      placeBuiltinVaryings(vertex);
      const written = wordsOf(vertex, 'shader_out').filter(({ variable }) => variable.deref.firstUse !== null);
      const stage = new VertexStage(device.heap, vertex);
      this.vertex = { stage, written, loaded: loadEntry(device, vertex, options) };
    }
    if (coordinates === 'gl' && fragment.interface.some(({ qualifiers }) => qualifiers.originUpperLeft)) {
      throw fragment.fn.module.error("'origin_upper_left' needs the coordinates of vulkan or webgpu");
    }
    placeBuiltinVaryings(fragment);
    this.inputs = interpolatedWordsOf(fragment);
    this.outputs = fragmentOutputsOf(fragment);
    this.broadcasts = fragment.interface.some(({ name }) => name === 'gl_FragColor');
    this.hasBarycentrics = fragment.interface.some(({ qualifiers }) => qualifiers.builtin?.startsWith('BaryCoord'));
    this.fragment = loadEntry(device, fragment, options);
  }

  get tables(): ResourceTable[] {
    return [...(this.vertex === null ? [] : [this.vertex.loaded.resources]), this.fragment.resources];
  }

  /** Compiles now what the first such draw would have to. */
  prepare(framebuffer: Framebuffer, state: DrawState): void {
    this.fragment.bind(isPlain(this.destinationOf(framebuffer, state)));
  }

  draw(framebuffer: Framebuffer, geometry: Geometry, state: DrawState & CompatibilityState): void {
    const { vertex, coordinates } = this;
    const { topology = 'triangles', cull = 'none', frontFace = 'ccw' } = state;
    const columns = new Columns();
    const varyings = this.inputs.map((word) =>
      isColor(word) ? colorVarying(word, columns, state) : varyingFor(word, columns),
    );
    const clipPlanes = clipPlanesOf(vertex?.written ?? [], columns, state);
    const hasPointSize = vertex?.written.some(({ row }) => row === 4 * Slot.PointSize);
    const pointSizeColumn = hasPointSize ? columns.add(4 * Slot.PointSize) : undefined;
    const vertices = vertex?.stage.run(vertex.loaded.shader, geometry, columns) ?? this.coveringTriangle(columns);
    this.fragment.run({
      draw: {
        coordinates,
        topology,
        cull,
        frontFace,
        vertices,
        varyings,
        hasBarycentrics: this.hasBarycentrics,
        pointSizeColumn,
        clipPlanes,
        ...this.destinationOf(framebuffer, state),
      },
    });
    for (const table of this.tables) table.download();
  }

  private destinationOf(framebuffer: Framebuffer, state: DrawState): Pick<Draw, 'targets' | 'outputs'> {
    const { depth, blend, writeMask } = state;
    const attachments = framebuffer.colors.map((texture, i) => ({
      texture,
      blend: Array.isArray(blend) ? blend[i] : blend,
      writeMask,
    }));
    const { width, height } = framebuffer;
    const depthTest = depth && {
      texture: framebuffer.depth,
      compare: depth.compare ?? 'less',
      write: depth.write ?? true,
    };
    const colors = this.broadcasts ? attachments.map(() => this.outputs.colors[0]) : this.outputs.colors;
    return { targets: { width, height, attachments, depth: depthTest }, outputs: { ...this.outputs, colors } };
  }

  private coveringTriangle({ rows }: Columns): VertexTable {
    if (this.covering !== undefined) return this.covering;
    const { heap } = this.device;
    const address = heap.allocate(4 * rows.length * COVERING_CORNERS.length);
    const isFloat = (row: number): boolean =>
      this.inputs.some((word) => word.row === row && word.type.base === 'float');
    // In this order it faces the front.
    const corners = this.coordinates === 'gl' ? COVERING_CORNERS : COVERING_CORNERS.toReversed();
    const values = corners.flatMap(([u, v]) => {
      const position = [2 * u - 1, this.coordinates === 'webgpu' ? 1 - 2 * v : 2 * v - 1, 0, 1];
      return rows.map((row, column) => position[column] ?? (isFloat(row) ? [u, v, 0, 1][row & 3] : 0));
    });
    heap.views.floats.set(values, address / 4);
    this.covering = { address, columns: rows.length, count: corners.length, instances: 1 };
    return this.covering;
  }
}
