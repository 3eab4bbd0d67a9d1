import fragment from './water.frag?with=water.vert&wgsl';
import vertex from './water.vert?with=water.frag&wgsl';

/** Returns a function that draws the water at a time. */
export async function startWebGpu(canvas) {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('this browser has no WebGPU');
  const device = await adapter.requestDevice();
  const format = navigator.gpu.getPreferredCanvasFormat();
  const context = canvas.getContext('webgpu');
  context.configure({ device, format });
  const pipeline = await device.createRenderPipelineAsync({
    layout: 'auto',
    vertex: { module: device.createShaderModule({ code: vertex.code }) },
    fragment: { module: device.createShaderModule({ code: fragment.code }), targets: [{ format }] },
  });

  // The loose uniform `time` is now a member of a block. The reflection says where.
  const block = fragment.reflection.resources.find(({ kind }) => kind === 'uniform-buffer');
  const { offset } = block.type.members.find(({ name }) => name === 'time');
  const buffer = device.createBuffer({ size: block.size, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
  const group = device.createBindGroup({
    layout: pipeline.getBindGroupLayout(block.set),
    entries: [{ binding: block.binding, resource: { buffer } }],
  });

  return (seconds) => {
    device.queue.writeBuffer(buffer, offset, Float32Array.of(seconds));
    const encoder = device.createCommandEncoder();
    const view = context.getCurrentTexture().createView();
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view, loadOp: 'clear', storeOp: 'store' }] });
    pass.setPipeline(pipeline);
    pass.setBindGroup(block.set, group);
    pass.draw(3);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
