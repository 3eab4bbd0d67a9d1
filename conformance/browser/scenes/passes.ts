/**
 * Draws programs one after another with a depth test, the last on the canvas. Each of the others draws into the
 * texture that the next one samples. They take no attributes, and only Shadertoy's uniforms.
 */
import { bindGroupLayouts, type Reflection, type ResourceInfo } from 'nir-ts/reflect';

const TIME = 0.9;

export interface Pass {
  /** The vertex shader and the fragment shader. */
  stages: { code: string; reflection?: Reflection }[];
  vertexCount: number;
  cullsBack: boolean;
}

export function drawPassesWithWebGl(canvas: HTMLCanvasElement, passes: Pass[]): void {
  const gl = canvas.getContext('webgl2', { antialias: false })!;
  const { width, height } = canvas;
  const texture = (format: number): WebGLTexture => {
    const made = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, made);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, width, height);
    return made;
  };
  let input = texture(gl.RGBA8);
  for (const pass of passes) {
    const program = gl.createProgram();
    pass.stages.forEach(({ code }, i) => {
      const shader = gl.createShader(i === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)!;
      gl.shaderSource(shader, code);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    });
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program)!);
    gl.useProgram(program);
    gl.uniform3f(gl.getUniformLocation(program, 'iResolution'), width, height, 1);
    gl.uniform1f(gl.getUniformLocation(program, 'iTime'), TIME);

    const output = texture(gl.RGBA8);
    gl.bindFramebuffer(gl.FRAMEBUFFER, pass === passes.at(-1) ? null : gl.createFramebuffer());
    if (pass !== passes.at(-1)) {
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, output, 0);
      gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture(gl.DEPTH_COMPONENT24), 0);
    }
    gl.bindTexture(gl.TEXTURE_2D, input);
    gl.enable(gl.DEPTH_TEST);
    gl[pass.cullsBack ? 'enable' : 'disable'](gl.CULL_FACE);
    gl.clearColor(0, 0, 0, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.drawArrays(gl.TRIANGLES, 0, pass.vertexCount);
    input = output;
  }
}

function uniformsFor(device: GPUDevice, { type, size }: ResourceInfo, values: Record<string, number[]>): GPUBuffer {
  const buffer = device.createBuffer({ size: size!, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  for (const { name, offset } of type.kind === 'struct' ? type.members : []) {
    if (name in values) device.queue.writeBuffer(buffer, offset!, Float32Array.from(values[name]));
  }
  return buffer;
}

export async function drawPassesWithWebGpu(canvas: HTMLCanvasElement, passes: Pass[]): Promise<void> {
  const device = await (await navigator.gpu.requestAdapter())!.requestDevice();
  const { width, height } = canvas;
  const context = canvas.getContext('webgpu')!;
  context.configure({ device, format: 'rgba8unorm' });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
  const texture = (format: GPUTextureFormat): GPUTextureView =>
    device.createTexture({ size: [width, height], format, usage }).createView();
  const encoder = device.createCommandEncoder();
  let input = texture('rgba8unorm');
  for (const pass of passes) {
    const isOnCanvas = pass === passes.at(-1);
    const reflections = pass.stages.map(({ reflection }) => reflection!);
    const [group] = bindGroupLayouts(...reflections);
    const layout = device.createBindGroupLayout(group);
    const [vertex, fragment] = pass.stages.map(({ code }) => device.createShaderModule({ code }));
    const pipeline = device.createRenderPipeline({
      layout: device.createPipelineLayout({ bindGroupLayouts: [layout] }),
      vertex: { module: vertex },
      fragment: { module: fragment, targets: [{ format: 'rgba8unorm' }] },
      primitive: { cullMode: !pass.cullsBack ? 'none' : isOnCanvas ? 'back' : 'front' },
      depthStencil: { format: 'depth24plus', depthWriteEnabled: true, depthCompare: 'less' },
    });
    const values = { ySign: [isOnCanvas ? 1 : -1], height: [height], iResolution: [width, height, 1], iTime: [TIME] };
    const entries = group.entries.map(({ binding, buffer, sampler }) => {
      const info = reflections.flatMap(({ resources }) => resources).find((resource) => resource.binding === binding)!;
      if (buffer) return { binding, resource: { buffer: uniformsFor(device, info, values) } };
      return { binding, resource: sampler ? device.createSampler({ magFilter: 'linear' }) : input };
    });

    const output = isOnCanvas ? context.getCurrentTexture().createView() : texture('rgba8unorm');
    const draw = encoder.beginRenderPass({
      colorAttachments: [{ view: output, clearValue: [0, 0, 0, 1], loadOp: 'clear', storeOp: 'store' }],
      depthStencilAttachment: {
        view: texture('depth24plus'),
        depthClearValue: 1,
        depthLoadOp: 'clear',
        depthStoreOp: 'discard',
      },
    });
    draw.setPipeline(pipeline);
    draw.setBindGroup(0, device.createBindGroup({ layout, entries }));
    draw.draw(pass.vertexCount);
    draw.end();
    input = output;
  }
  device.queue.submit([encoder.finish()]);
}
