/** Draws a program's WGSL with WebGPU. It knows nothing of the program but nir's reflection. */
import { bindGroupLayouts, type DataType, type Reflection, type ResourceInfo } from 'nir-ts/reflect';
import {
  attributeValues,
  BACKGROUND,
  type Base,
  type Dimension,
  type Draw,
  integerSampler,
  layerCount,
  PICTURE_SIZE,
  TEXTURE_LEVELS,
  TEXTURE_SIZE,
  texels,
  uniformValue,
  VERTEX_COUNT,
} from './inputs.ts';

export interface Stage {
  code: string;
  reflection: Reflection;
}

const baseOf = (scalar: string): Base => (({ f: 'float', i: 'int', u: 'uint', b: 'bool' }) as const)[scalar[0]]!;

/** With the default limits, but for those that WebGL's were higher for. */
export async function openDevice(): Promise<GPUDevice> {
  const adapter = (await navigator.gpu.requestAdapter())!;
  const { maxColorAttachmentBytesPerSample, maxInterStageShaderVariables } = adapter.limits;
  return adapter.requestDevice({ requiredLimits: { maxColorAttachmentBytesPerSample, maxInterStageShaderVariables } });
}

function bufferWith(device: GPUDevice, data: ArrayBuffer, usage: number): GPUBuffer {
  const buffer = device.createBuffer({ size: data.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, data);
  return buffer;
}

function fill(bytes: DataView, start: number, type: DataType, name: string, seed: number): void {
  if (type.kind === 'struct') {
    for (const member of type.members) {
      fill(bytes, start + member.offset!, member.type, name ? `${name}.${member.name}` : member.name, seed);
    }
  } else if (type.kind === 'array') {
    for (let i = 0; i < type.length!; i++) fill(bytes, start + i * type.stride!, type.element, `${name}[${i}]`, seed);
  } else if (type.kind === 'scalar' || type.kind === 'vector' || type.kind === 'matrix') {
    const { rows, columns, stride } = {
      rows: type.kind === 'vector' ? type.components : 1,
      columns: 1,
      stride: 0,
      ...type,
    };
    const base = baseOf(type.scalar);
    uniformValue(seed, name, { base, rows, columns }).forEach((value, i) => {
      const offset = start + Math.floor(i / rows) * stride + 4 * (i % rows);
      bytes[base === 'float' ? 'setFloat32' : 'setInt32'](offset, value, true);
    });
  }
}

function textureFor(device: GPUDevice, name: string, layout: GPUTextureBindingLayout, seed: number): GPUTextureView {
  const dimension = layout.viewDimension as Dimension;
  const [kind, format] = ({
    depth: ['depth', 'depth16unorm'],
    sint: ['int', 'rgba8sint'],
    uint: ['uint', 'rgba8uint'],
  }[layout.sampleType as string] ?? ['float', 'rgba8unorm']) as [Base | 'depth', GPUTextureFormat];
  const texture = device.createTexture({
    size: [TEXTURE_SIZE, TEXTURE_SIZE, layerCount(dimension, 0)],
    dimension: dimension === '3d' ? '3d' : '2d',
    mipLevelCount: kind === 'depth' ? 1 : TEXTURE_LEVELS,
    format,
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  for (let mipLevel = 0; mipLevel < texture.mipLevelCount; mipLevel++) {
    const size = TEXTURE_SIZE >> mipLevel;
    const layers = layerCount(dimension, mipLevel);
    const rows = { bytesPerRow: size * (kind === 'depth' ? 2 : 4), rowsPerImage: size };
    device.queue.writeTexture({ texture, mipLevel }, texels(seed, name, kind, mipLevel, layers), rows, [
      size,
      size,
      layers,
    ]);
  }
  return texture.createView({ dimension });
}

function resourceFor(device: GPUDevice, entry: GPUBindGroupLayoutEntry, info: ResourceInfo, seed: number) {
  if (entry.texture) return textureFor(device, info.standsFor ?? info.name, entry.texture, seed);
  if (entry.sampler?.type === 'non-filtering') {
    const { addressModeU, addressModeV, ...clamps } = integerSampler(seed, info.standsFor!);
    const modes = ['clamp-to-edge', 'repeat', 'mirror-repeat'] as const;
    return device.createSampler({ addressModeU: modes[addressModeU], addressModeV: modes[addressModeV], ...clamps });
  }
  if (entry.sampler) {
    const filter = 'linear';
    const wrapping = { addressModeU: 'repeat', addressModeV: 'repeat', addressModeW: 'repeat' } as const;
    const compare = entry.sampler.type === 'comparison' ? 'less-equal' : undefined;
    return device.createSampler({ minFilter: filter, magFilter: filter, mipmapFilter: filter, compare, ...wrapping });
  }
  const bytes = new ArrayBuffer(entry.buffer!.minBindingSize!);
  if (info.standsFor === 'coordinates') new Float32Array(bytes).set([-1, PICTURE_SIZE]);
  else if (info.standsFor !== 'gl_DrawID') fill(new DataView(bytes), 0, info.type, '', seed);
  return { buffer: bufferWith(device, bytes, GPUBufferUsage.UNIFORM) };
}

/** The overrides that hold the state of the samplers of integer textures. */
function constantsOf({ overrides }: Reflection, seed: number): Record<string, number> {
  const entries = overrides.map(({ name }) => {
    const [texture, member] = name.split('_sampler_');
    return [name, Reflect.get(integerSampler(seed, texture), member)];
  });
  return Object.fromEntries(entries);
}

/** All attributes in one buffer, with four words for each. */
function verticesOf({ entryPoints: [{ inputs }] }: Reflection, seed: number): [GPUVertexBufferLayout, ArrayBuffer] {
  const attributes = inputs.filter(({ location }) => location !== undefined);
  const arrayStride = 16 * Math.max(1, attributes.length);
  const bytes = new DataView(new ArrayBuffer(arrayStride * VERTEX_COUNT));
  const layout = attributes.map(({ name, standsFor, location, type }, i): GPUVertexAttribute => {
    const base = baseOf((type as { scalar: string }).scalar);
    const column = attributes.slice(0, i).filter((other) => standsFor && other.standsFor === standsFor).length;
    attributeValues(seed, standsFor ?? name, { base, rows: 4, columns: standsFor ? 4 : 1 }, column).forEach(
      (value, at) => {
        bytes[base === 'float' ? 'setFloat32' : 'setInt32'](
          (at >> 2) * arrayStride + 16 * i + 4 * (at & 3),
          value,
          true,
        );
      },
    );
    const format = base === 'float' ? 'float32x4' : base === 'int' ? 'sint32x4' : 'uint32x4';
    return { shaderLocation: location!, offset: 16 * i, format };
  });
  return [{ arrayStride, attributes: layout }, bytes.buffer];
}

async function readBack(device: GPUDevice, texture: GPUTexture, channels: number): Promise<number[]> {
  const bytesPerRow = 8 * PICTURE_SIZE;
  const usage = GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ;
  const buffer = device.createBuffer({ size: bytesPerRow * PICTURE_SIZE, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [PICTURE_SIZE, PICTURE_SIZE]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = buffer.getMappedRange();
  const rows = Array.from({ length: PICTURE_SIZE }, (_, y) => [
    ...new Float16Array(bytes, y * bytesPerRow, channels * PICTURE_SIZE),
  ]);
  return rows.flat();
}

/** The channels of each target in turn, from OpenGL's bottom row up. */
export async function drawWithWebGpu(device: GPUDevice, [vertex, fragment]: Stage[], draw: Draw): Promise<number[]> {
  device.pushErrorScope('validation');
  const groups = bindGroupLayouts(vertex.reflection, fragment.reflection);
  const layouts = groups.map((group) => device.createBindGroupLayout(group));
  const [vertexLayout, vertices] = verticesOf(vertex.reflection, draw.seed);
  const target = (format: GPUTextureFormat): GPUTexture =>
    device.createTexture({
      size: [PICTURE_SIZE, PICTURE_SIZE],
      format,
      usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC,
    });
  const colors = draw.targets.map((channels) =>
    channels === null ? null : target(`${'rgba'.slice(0, channels)}16float` as GPUTextureFormat),
  );
  const pipeline = device.createRenderPipeline({
    layout: device.createPipelineLayout({ bindGroupLayouts: layouts }),
    vertex: {
      module: device.createShaderModule({ code: vertex.code }),
      constants: constantsOf(vertex.reflection, draw.seed),
      buffers: [vertexLayout],
    },
    fragment: {
      module: device.createShaderModule({ code: fragment.code }),
      constants: constantsOf(fragment.reflection, draw.seed),
      targets: colors.map((color) => color && { format: color.format }),
    },
    primitive: { cullMode: draw.cullsBack ? 'front' : 'none' },
    // For shaders that write a depth. Triangles at the far plane would fight in a test, so there is none.
    depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'always' },
  });

  const encoder = device.createCommandEncoder();
  const clearValue = new Array(4).fill(BACKGROUND);
  const pass = encoder.beginRenderPass({
    colorAttachments: colors.map(
      (color) => color && { view: color.createView(), clearValue, loadOp: 'clear', storeOp: 'store' },
    ),
    depthStencilAttachment: {
      view: target('depth32float').createView(),
      depthClearValue: 1,
      depthLoadOp: 'clear',
      depthStoreOp: 'discard',
    },
  });
  pass.setPipeline(pipeline);
  const resources = [...vertex.reflection.resources, ...fragment.reflection.resources].filter(
    ({ stages }) => stages.length > 0,
  );
  groups.forEach((group, set) => {
    const entries = group.entries.map((entry) => {
      const info = resources.find((resource) => resource.set === set && resource.binding === entry.binding)!;
      return { binding: entry.binding, resource: resourceFor(device, entry, info, draw.seed) };
    });
    pass.setBindGroup(set, device.createBindGroup({ layout: layouts[set], entries }));
  });
  pass.setVertexBuffer(0, bufferWith(device, vertices, GPUBufferUsage.VERTEX));
  pass.draw(VERTEX_COUNT);
  pass.end();
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error !== null) throw new Error(`WebGPU: ${error.message.replaceAll('\n', ' ')}`);
  return (await Promise.all(colors.map((color, i) => (color ? readBack(device, color, draw.targets[i]!) : [])))).flat();
}
