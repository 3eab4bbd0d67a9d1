import fragment from './water.frag?with=water.vert&glsl';
import vertex from './water.vert?with=water.frag&glsl';

/** Returns a function that draws the water at a time. */
export function startWebGl(canvas) {
  const gl = canvas.getContext('webgl2');
  if (gl === null) throw new Error('this browser has no WebGL 2');
  const program = gl.createProgram();
  for (const [type, { code }] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, code);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  const time = gl.getUniformLocation(program, 'time');
  return (seconds) => {
    gl.uniform1f(time, seconds);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  };
}
