import type { Reflection, ResourceInfo } from '../../src/reflect/reflection.ts';
import type { Compiler } from '../compiler.ts';
import { type Engine, mirror } from './engine.ts';
import { isUniformBlock, testPattern, uniformBytes, varyingsOf } from './inputs.ts';

function coveringTriangle(reflection: Reflection): string {
  const varyings = varyingsOf(reflection);
  const declarations = varyings.map(({ location, components, isFlat }) => {
    return `${isFlat ? 'flat' : ''} out ${components > 1 ? `vec${components}` : 'float'} varying${location};`;
  });
  const stores = varyings.map(({ location, components }) => `varying${location} = uv.${'xyzw'.slice(0, components)};`);
  return `#version 300 es
    ${declarations.join('\n')}
    void main() {
      vec4 uv = vec4(gl_VertexID == 1 ? 2 : 0, gl_VertexID == 2 ? 2 : 0, 0, 1);
      gl_Position = vec4(2.0 * uv.xy - 1.0, 0, 1);
      ${stores.join('\n')}
    }`;
}

function link(gl: WebGL2RenderingContext, vertex: string, fragment: string): WebGLProgram {
  const program = gl.createProgram();
  const logs = [vertex, fragment].map((code, stage) => {
    const shader = gl.createShader(stage === 0 ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)!;
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
    const log = gl.getShaderInfoLog(shader);
    gl.deleteShader(shader);
    return log;
  });
  gl.linkProgram(program);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  const log = logs.join('') || gl.getProgramInfoLog(program);
  gl.deleteProgram(program);
  throw new Error(`WebGL refuses the shader: ${log}`);
}

/** Resolves when the GPU has drawn, so that frames of a slow shader cannot pile up. */
async function finished(gl: WebGL2RenderingContext): Promise<void> {
  const fence = gl.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0)!;
  gl.flush();
  while (gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED) await new Promise((wake) => setTimeout(wake, 2));
  gl.deleteSync(fence);
}

export async function openWebGl(canvas: HTMLCanvasElement, compiler: Compiler): Promise<Engine> {
  const gl = canvas.getContext('webgl2', { alpha: false, antialias: false, depth: false });
  if (gl === null) throw new Error('This browser has no WebGL 2.');
  // Every sampler reads unit 0 until it is told otherwise.
  const { width, height, data } = testPattern();
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, width, height, 0, gl.RGBA, gl.UNSIGNED_BYTE, data);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  let blocks: { info: ResourceInfo; buffer: WebGLBuffer }[] = [];
  return {
    async load(settings) {
      const { code, reflection, isBottomUp } = await compiler.run('programFor', settings, 'glsl');
      const program = link(gl, coveringTriangle(reflection), code);
      gl.deleteProgram(gl.getParameter(gl.CURRENT_PROGRAM));
      gl.useProgram(program);
      for (const { buffer } of blocks) gl.deleteBuffer(buffer);
      blocks = reflection.resources.filter(isUniformBlock).flatMap((info) => {
        const index = gl.getUniformBlockIndex(program, info.type.kind === 'struct' ? info.type.name : info.name);
        if (index === gl.INVALID_INDEX) return [];
        const buffer = gl.createBuffer();
        gl.uniformBlockBinding(program, index, index);
        gl.bindBufferBase(gl.UNIFORM_BUFFER, index, buffer);
        return [{ info, buffer }];
      });
      mirror(canvas, !isBottomUp);
      return isBottomUp;
    },
    async draw(frame) {
      for (const { info, buffer } of blocks) {
        gl.bindBuffer(gl.UNIFORM_BUFFER, buffer);
        gl.bufferData(gl.UNIFORM_BUFFER, uniformBytes(info, frame), gl.DYNAMIC_DRAW);
      }
      gl.drawArrays(gl.TRIANGLES, 0, 3);
      await finished(gl);
      const error = gl.getError();
      if (error !== gl.NO_ERROR) throw new Error(`WebGL could not draw the shader (error 0x${error.toString(16)}).`);
    },
  };
}
