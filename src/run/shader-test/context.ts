/** As much of an OpenGL context as tests need, on top of the pipeline. */
import { CompileError } from '../../ir/diagnostics.ts';
import { withoutArrays } from '../../ir/types.ts';
import type { Device } from '../device.ts';
import type { Heap } from '../heap.ts';
import type { HostValue } from '../host-values.ts';
import type { Framebuffer } from '../pipeline/framebuffer.ts';
import { RenderPipeline } from '../pipeline/render-pipeline.ts';
import type { Topology } from '../pipeline/state.ts';
import type { Attribute, Geometry } from '../pipeline/vertices.ts';
import { chooseEntry, type PrepareOptions } from '../prepare.ts';
import { texturePath } from '../resource-table.ts';
import type { Resource, Texture } from '../resources.ts';
import { IDENTITY, inverted, type Matrix, transposed } from './matrices.ts';
import { Verdict } from './parse.ts';
import { stageOrDefault, type TestProgram } from './program.ts';
import { black } from './textures.ts';

const CLIP_PLANES = [0, 1, 2, 3, 4, 5, 6, 7];

/** Only the first one shines. */
function defaultLight(index: number): HostValue {
  const color = index === 0 ? [1, 1, 1, 1] : [0, 0, 0, 1];
  const cone = { spotDirection: [0, 0, -1], spotCutoff: 180, spotCosCutoff: -1 };
  return {
    ambient: [0, 0, 0, 1],
    diffuse: color,
    specular: color,
    position: [0, 0, 1, 0],
    constantAttenuation: 1,
    ...cone,
  };
}

export class GlContext {
  readonly heap: Heap;
  readonly width: number;
  readonly height: number;
  readonly enabled = new Set<string>();
  tolerance = [0.01, 0.01, 0.01, 0.01];
  clearColor = [0, 0, 0, 0];
  clearDepth = 1;
  /** The value of gl_Color where no attribute gives it. */
  color = [1, 1, 1, 1];
  isFlat = false;
  /** Whether the test expects that the program does not link. */
  expectsLinkError = false;
  private linked: RenderPipeline | undefined;
  private readonly clipPlanes = new Map<number, number[]>();
  /** By unit and dimension. */
  private readonly textures = new Map<string, Resource>();
  private activeUnit = '0';
  /** By the path of a sampler. */
  private readonly units = new Map<string, string>();

  constructor(
    private readonly device: Device,
    readonly framebuffer: Framebuffer,
    private readonly program: TestProgram | CompileError,
    private readonly vertexData: Readonly<Record<string, Attribute>>,
    private readonly options: PrepareOptions,
  ) {
    ({ width: this.width, height: this.height } = framebuffer);
    this.heap = device.heap;
  }

  expectLink(success: boolean): void {
    this.expectsLinkError = !success;
    if (success && this.program instanceof CompileError) throw this.program;
    if (!success && !(this.program instanceof CompileError)) throw new Verdict('fail', 'the program links');
  }

  setUniform(path: string, values: (number | bigint)[]): void {
    const tables = this.pipeline.tables.filter((table) => table.typeOf(path) ?? table.typeOf(texturePath(path)));
    if (tables.length === 0) throw new Verdict('fail', `there is no uniform '${path}'`);
    for (const table of tables) {
      const type = table.typeOf(path) ?? table.typeOf(texturePath(path))!;
      const { kind, components, columns } = withoutArrays(type);
      if (kind === 'image') this.units.set(texturePath(path) + (type.kind === 'array' ? '[0]' : ''), String(values[0]));
      // As in piglit, numbers that are missing are 0.
      else {
        table.set(
          path,
          Array.from({ length: components * columns }, (_, i) => values[i] ?? 0),
        );
      }
    }
  }

  /** Does nothing if no stage uses it. */
  setBuiltin(path: string, value: HostValue): void {
    for (const table of this.pipeline.tables) table.set(path, value);
  }

  /** The model-view matrix is always the identity. */
  setProjection(projection: Matrix): void {
    this.setMatrices('Projection', projection);
    this.setMatrices('ModelViewProjection', projection);
  }

  setClipPlane(index: number, plane: number[]): void {
    this.clipPlanes.set(index, plane);
    this.setBuiltin(`gl_ClipPlane[${index}]`, plane);
  }

  setTexture(unit: string, resource: Resource): void {
    this.activeUnit = unit;
    this.textures.set(`${unit} ${resource.texture!.dim}`, resource);
  }

  changeTexture(dim: string, change: (resource: Resource) => Resource): void {
    const resource = this.textures.get(`${this.activeUnit} ${dim}`);
    if (resource === undefined) throw new Verdict('fail', `there is no ${dim} texture`);
    this.setTexture(this.activeUnit, change(resource));
  }

  clear(): void {
    this.framebuffer.clear(this.framebuffer.colors[0], this.clearColor);
    this.framebuffer.clearDepth(this.clearDepth);
  }

  /** Each rectangle is x, y, width and height. */
  drawRectangle(rectangle: readonly number[], coordinates?: readonly number[]): void {
    const cornersOf = ([x, y, width, height]: readonly number[]): Attribute => ({
      data: [x, y, x + width, y, x, y + height, x + width, y + height],
      size: 2,
    });
    const corners = cornersOf(rectangle);
    const texels = coordinates && cornersOf(coordinates);
    const inputs = this.pipeline.vertex!.stage.inputs;
    // The corners are attribute 0, whatever it is called, if no input has a name that says so.
    const first =
      inputs.find(({ name }) => name === 'gl_Vertex' || name === 'piglit_vertex') ??
      inputs.find(({ name }) => !name.startsWith('gl_'));
    const attributes = {
      gl_MultiTexCoord0: texels,
      piglit_texcoord: texels,
      gl_Vertex: corners,
      piglit_vertex: corners,
      [first?.name ?? '']: corners,
    };
    this.draw('triangle-strip', { count: 4 }, attributes);
  }

  drawArrays(topology: Topology, range: Geometry): void {
    this.draw(topology, range, this.vertexData);
  }

  /** Fails unless each pixel of a rectangle has these first channels. */
  probe(
    [left, bottom, width, height]: readonly number[],
    expected: readonly number[],
    texture: Texture = this.framebuffer.colors[0],
  ): void {
    for (let y = Math.trunc(bottom); y < Math.trunc(bottom) + Math.trunc(height); y++) {
      for (let x = Math.trunc(left); x < Math.trunc(left) + Math.trunc(width); x++) {
        if (x < 0 || y < 0 || x >= this.width || y >= this.height) {
          throw new Verdict('fail', `(${x}, ${y}) is outside the window`);
        }
        const texel = this.framebuffer.texel(texture, x, y);
        if (expected.every((channel, i) => Math.abs(texel[i] - channel) <= this.tolerance[i])) continue;
        const found = expected.map((_, i) => Number(texel[i].toFixed(3)));
        throw new Verdict('fail', `at (${x}, ${y}), expected ${expected.join(' ')} but found ${found.join(' ')}`);
      }
    }
  }

  /** Compiled when it is first needed, so that a test of linking alone runs no engine. */
  private get pipeline(): RenderPipeline {
    const { program, options } = this;
    if (program instanceof CompileError) throw program;
    if (this.linked !== undefined) return this.linked;
    const [vertex, fragment] = (['vertex', 'fragment'] as const).map((stage) =>
      chooseEntry(stageOrDefault(program, stage), stage, undefined, options),
    );
    this.linked = new RenderPipeline(this.device, vertex, fragment, 'gl', options);
    for (const name of ['ModelView', 'Projection', 'ModelViewProjection']) this.setMatrices(name, IDENTITY);
    for (let unit = 0; unit < 8; unit++) this.setBuiltin(`gl_TextureMatrix[${unit}]`, IDENTITY);
    this.setBuiltin('gl_NormalMatrix', [1, 0, 0, 0, 1, 0, 0, 0, 1]);
    this.setBuiltin('gl_DepthRange', [0, 1, 1]);
    for (let light = 0; light < 8; light++) this.setBuiltin(`gl_LightSource[${light}]`, defaultLight(light));
    return this.linked;
  }

  /** From GLSL 1.30 on, a comparison gives one number. */
  private get hasDepthModes(): boolean {
    return [...(this.program as TestProgram).values()].every(
      ({ origin }) => Number.parseInt(origin.version!, 10) < 130,
    );
  }

  private setMatrices(name: string, matrix: Matrix): void {
    const inverse = matrix === IDENTITY ? matrix : inverted(matrix);
    const forms = {
      '': matrix,
      Inverse: inverse,
      Transpose: transposed(matrix),
      InverseTranspose: transposed(inverse),
    };
    for (const [form, value] of Object.entries(forms)) this.setBuiltin(`gl_${name}Matrix${form}`, value);
  }

  private draw(topology: Topology, range: Geometry, given: Readonly<Record<string, Attribute | undefined>>): void {
    const { pipeline, enabled } = this;
    for (const table of pipeline.tables) {
      for (const { path, type, unit } of table.textures) {
        const key = `${this.units.get(path) ?? unit} ${type.image.dim}`;
        if (!this.textures.has(key)) this.textures.set(key, black(this.heap, type.image.dim));
        const resource = this.textures.get(key)!;
        table.bind(path, type.image.depth && !this.hasDepthModes ? { ...resource, swizzle: undefined } : resource);
      }
    }
    const current = (name: string): Attribute => {
      const data = name === 'gl_Color' ? this.color : name === 'gl_Normal' ? [0, 0, 1] : [0];
      return { data, size: data.length, step: 'draw' };
    };
    const attributes = Object.fromEntries(
      pipeline.vertex!.stage.inputs.map(({ name }) => [
        name,
        (Object.hasOwn(given, name) && given[name]) || current(name),
      ]),
    );
    const planes = CLIP_PLANES.filter((index) => enabled.has(`CLIP_PLANE${index}`));
    const clipPlanes = new Map(planes.map((index) => [index, this.clipPlanes.get(index) ?? [0, 0, 0, 0]]));
    pipeline.draw(
      this.framebuffer,
      { ...range, attributes },
      {
        topology,
        clipPlanes,
        depth: enabled.has('DEPTH_TEST') ? {} : undefined,
        twoSided: enabled.has('VERTEX_PROGRAM_TWO_SIDE'),
        flatShading: this.isFlat,
      },
    );
  }
}
