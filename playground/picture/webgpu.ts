import type { Reflection, ResourceInfo } from '../../src/reflect/reflection.ts';
import type { Compiler } from '../compiler.ts';
import type { Settings } from '../settings.ts';
import { type Engine, mirror } from './engine.ts';
import { blockSize, type Frame, testPattern, uniformBytes, varyingsOf } from './inputs.ts';

function coveringTriangle(reflection: Reflection): string {
  const varyings = varyingsOf(reflection);
  const members = varyings.map(({ location, components, isFlat }) => {
    const type = components > 1 ? `vec${components}f` : 'f32';
    return `@location(${location}) ${isFlat ? '@interpolate(flat)' : ''} varying${location}: ${type},`;
  });
  const values = varyings.map(({ components }) => `uv.${'xyzw'.slice(0, components)}`);
  return `struct Corner { @builtin(position) position: vec4f, ${members.join('\n')} }
    @vertex fn main(@builtin(vertex_index) index: u32) -> Corner {
      let uv = vec4f(2 * f32(index == 2), 2 * f32(index == 1), 0, 1);
      return Corner(vec4f(2 * uv.x - 1, 1 - 2 * uv.y, 0, 1), ${values.join(', ')});
    }`;
}

class WebGpuEngine implements Engine {
  private readonly format = navigator.gpu.getPreferredCanvasFormat();
  private readonly context: GPUCanvasContext;
  private readonly texture: GPUTextureView;
  private readonly sampler: GPUSampler;
  private pipeline!: GPURenderPipeline;
  private groups: GPUBindGroup[] = [];
  private blocks: { info: ResourceInfo; buffer: GPUBuffer }[] = [];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly compiler: Compiler,
    private readonly device: GPUDevice,
  ) {
    this.context = canvas.getContext('webgpu')!;
    this.context.configure({ device, format: this.format });
    const { width, height, data } = testPattern();
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = device.createTexture({ size: [width, height], format: 'rgba8unorm', usage });
    device.queue.writeTexture({ texture }, data, { bytesPerRow: 4 * width }, [width, height]);
    this.texture = texture.createView();
    this.sampler = device.createSampler({
      magFilter: 'linear',
      minFilter: 'linear',
      addressModeU: 'repeat',
      addressModeV: 'repeat',
    });
  }

  async load(settings: Settings): Promise<boolean> {
    const { device, format } = this;
    const { code, reflection, isBottomUp } = await this.compiler.run('programFor', settings, 'wgsl');
    const descriptors = reflection.bindGroupLayouts!;
    const bindGroupLayouts = descriptors.map((descriptor) => device.createBindGroupLayout(descriptor));
    this.pipeline = await device.createRenderPipelineAsync({
      layout: device.createPipelineLayout({ bindGroupLayouts }),
      vertex: { module: device.createShaderModule({ code: coveringTriangle(reflection) }) },
      fragment: { module: device.createShaderModule({ code }), targets: [{ format }] },
    });
    for (const { buffer } of this.blocks.splice(0)) buffer.destroy();
    this.groups = descriptors.map((descriptor, set) => {
      const entries = descriptor.entries.map(({ binding }) => {
        const info = reflection.resources.find((info) => info.set === set && info.binding === binding)!;
        return { binding, resource: this.resourceFor(info) };
      });
      return device.createBindGroup({ layout: bindGroupLayouts[set], entries });
    });
    mirror(this.canvas, isBottomUp);
    return isBottomUp;
  }

  async draw(frame: Frame): Promise<void> {
    const { device } = this;
    for (const { info, buffer } of this.blocks) device.queue.writeBuffer(buffer, 0, uniformBytes(info, frame));
    device.pushErrorScope('validation');
    const encoder = device.createCommandEncoder();
    const view = this.context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(this.pipeline);
    for (const [set, group] of this.groups.entries()) pass.setBindGroup(set, group);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
    const [error] = await Promise.all([device.popErrorScope(), device.queue.onSubmittedWorkDone()]);
    if (error !== null) throw new Error(`WebGPU could not draw the shader: ${error.message}`);
  }

  private resourceFor(info: ResourceInfo): GPUBindingResource {
    if (info.kind === 'sampler') return this.sampler;
    if (info.kind === 'texture') return this.texture;
    const usage = GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    const buffer = this.device.createBuffer({ size: blockSize(info), usage });
    this.blocks.push({ info, buffer });
    return { buffer };
  }
}

export async function openWebGpu(canvas: HTMLCanvasElement, compiler: Compiler): Promise<Engine> {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('This browser has no WebGPU.');
  return new WebGpuEngine(canvas, compiler, await adapter.requestDevice());
}
