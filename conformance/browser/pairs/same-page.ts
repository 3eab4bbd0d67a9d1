/** Draws a program and its rewritten twins with WebGL, and compares the pictures. */
import { drawWithWebGl, link } from './webgl.ts';

const MOST_SEEDS = 12;
/** A picture with fewer different values than this shows too little to judge by, so other seeds are tried. */
const ENOUGH_VALUES = 16;
/** Rounding moves an edge or a threshold past a pixel's centre now and then. */
const SHARE_THAT_MAY_DIFFER = 0.01;

const webgl1 = new OffscreenCanvas(1, 1).getContext('webgl')!;
for (const extension of webgl1.getSupportedExtensions()!) webgl1.getExtension(extension);
const webgl2 = new OffscreenCanvas(1, 1).getContext('webgl2')!;
for (const extension of webgl2.getSupportedExtensions()!) webgl2.getExtension(extension);

/** Why a shader does not compile, or null. */
export function compileFault(source: string, stage: string, version: 1 | 2): string | null {
  const gl = version === 1 ? webgl1 : webgl2;
  const shader = gl.createShader(stage === 'vert' ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER)!;
  gl.shaderSource(shader, source);
  gl.compileShader(shader);
  const fault = gl.getShaderParameter(shader, gl.COMPILE_STATUS) ? null : gl.getShaderInfoLog(shader);
  gl.deleteShader(shader);
  return fault;
}

/** Why a vertex and a fragment shader do not link, or null. */
export function linkFault([vertex, fragment]: string[]): string | null {
  try {
    link(vertex, fragment);
    return null;
  } catch (error) {
    return String(error);
  }
}

/** How the picture of `rewritten` differs from that of `original`, or null. */
export function drawFault(original: string[], rewritten: string[], targets: (number | null)[]): string | null {
  const [before, after] = [original, rewritten].map(([vertex, fragment]) => link(vertex, fragment));
  for (let seed = 1; seed <= MOST_SEEDS; seed++) {
    const draw = { seed, cullsBack: false, targets };
    const expected = drawWithWebGl(before, draw);
    if (new Set(expected.filter(Number.isFinite)).size < ENOUGH_VALUES && seed < MOST_SEEDS) continue;
    const actual = drawWithWebGl(after, draw);
    const isOff = (value: number, i: number): boolean =>
      Number.isFinite(value) && !(Math.abs(value - actual[i]) <= Math.max(1, Math.abs(value)) * (2 / 255));
    const count = expected.filter(isOff).length;
    return count <= expected.length * SHARE_THAT_MAY_DIFFER ? null : `${count} of ${expected.length} values differ`;
  }
  return null;
}
