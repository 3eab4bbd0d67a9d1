/** Generated shaders that are large in one way each. */
import { compile } from 'nir-ts';
import { Sample } from './inputs.ts';

/** Statements that change `vec4 c`, given `float x` and `int k`, and the declarations that they need. */
type Shape = (count: number) => { globals?: string; body: string };

const lines = (count: number, line: (i: number) => string): string =>
  Array.from({ length: count }, (_, i) => line(i)).join('\n');

/** Each branch writes one of many places and reads another, and all are read at the end. */
const branchesOver = (count: number, place: (i: number) => string): string =>
  lines(count, (i) => `${place(i)} = x;`) +
  lines(count, (i) => `if (x < ${i}.0) ${place((i * 31) % count)} = sin(${place((i * 17) % count)} + ${i}.0);`) +
  lines(count, (i) => `c.x += ${place(i)};`);

/** Function i calls those that `calleesOf` names, all of which have higher numbers. */
function calls(count: number, calleesOf: (i: number) => number[]): ReturnType<Shape> {
  const definition = (i: number): string => {
    const terms = calleesOf(i).map((callee) => (callee < count ? `v += f${callee}(v);` : ''));
    return `float f${i}(float p) { float v = cos(sin(p * p + ${i}.0) * p); ${terms.join(' ')} return v; }`;
  };
  return { globals: lines(count, (i) => definition(count - 1 - i)), body: 'c.x += f0(x);' };
}

const SHAPES: Record<string, Shape> = {
  Straight: (count) => ({ body: lines(count, (i) => `c = c.yzwx * c + sin(c * ${i}.5); c.x += dot(c, c);`) }),
  Locals: (count) => ({ body: lines(count, (i) => `float v${i};`) + branchesOver(count, (i) => `v${i}`) }),
  Arrays: (count) => ({
    body: lines(count / 4, (i) => `float a${i}[4];`) + branchesOver(count, (i) => `a${i >> 2}[${i & 1 ? 'k' : i & 3}]`),
  }),
  Members: (count) => ({
    globals: `layout(std430) buffer Data { ${lines(count, (i) => `float m${i};`)} };`,
    body: branchesOver(count, (i) => `m${i}`),
  }),
  Uniforms: (count) => ({
    globals: lines(count, (i) => `uniform vec4 u${i};`),
    body: lines(count, (i) => `c = c * u${i} + u${(i * 7) % count}.wzyx;`),
  }),
  Textures: (count) => ({
    globals: lines(16, (i) => `uniform sampler2D t${i};`),
    body: lines(count, (i) => `c += texture(t${i % 16}, c.xy + ${i}.0);`),
  }),
  Loops: (count) => ({
    body: lines(count, (i) => `for (int i = 0; i < k; i++) { if (c.y < x) { c.y += c.x; continue; } c.x *= ${i}.0; }`),
  }),
  Returns: (count) => ({
    body: lines(count, (i) => `c.x = sin(c.x) + ${i}.0; if (c.x < x) { result = c; return; }`),
  }),
  'Else-if': (count) => ({ body: `${lines(count, (i) => `if (k == ${i}) c = sin(c * ${i}.5); else`)} c = -c;` }),
  Switch: (count) => ({
    body: `switch (k) { ${lines(count, (i) => `case ${i}: c = sin(c * ${i}.5); ${i % 4 === 0 ? '' : 'break;'}`)} }`,
  }),
  Switches: (count) => ({
    body: lines(count / 2, (i) => `switch (k + ${i}) { case 0: if (c.x < x) break; c = sin(c); case 1: c.x += c.y; }`),
  }),
  Carried: (count) => ({
    body: `${lines(count, (i) => `float v${i} = x + ${i}.0;`)}
      for (int i = 0; i < k; i++) { ${lines(count, (i) => `v${i} = sin(v${(i + 1) % count});`)} }
      ${lines(count, (i) => `c.x = c.x * x + v${i};`)}`,
  }),
  Exits: (count) => ({
    body: `for (int i = 0; i < k; i++) {
      ${lines(count, (i) => `c = sin(c) + ${i}.0; if (c.x < x) ${i % 2 === 0 ? 'continue' : 'break'};`)} }`,
  }),
  'Call chain': (count) => calls(count, (i) => [i + 1]),
  'Call tree': (count) => calls(count, (i) => [2 * i + 1, 2 * i + 2]),
};

export const SHAPE_NAMES = Object.keys(SHAPES);

export function generated(shape: string, count: number): Sample {
  const { globals = '', body } = SHAPES[shape](count);
  const source = `#version 450
    in vec4 given; out vec4 result;
    ${globals}
    void main() { vec4 c = given; float x = given.y; int k = int(given.z); ${body} result = c; }`;
  return new Sample(
    (extension) => compile(source, { filename: `shape.${extension}`, to: 'nir', optimize: false }).code,
  );
}
