/** Prints how many bytes of a finished compile reach V8's old generation, for each pair of formats. */
import { getHeapSpaceStatistics } from 'node:v8';
import { compile } from '../../dist/index.js';

const RUNS = 4;
const steps = Array.from({ length: 150 }, (_, i) => `if (x.x > ${i}.0) x = normalize(x.yzwx * texture(map, x.xy));`);
const glsl = `#version 450
  layout(binding = 0) uniform sampler2D map; layout(location = 0) in vec4 start; layout(location = 0) out vec4 color;
  void main() { vec4 x = start; ${steps.join('\n')} color = x; }`;

const oldBytes = () => getHeapSpaceStatistics().find((space) => space.space_name === 'old_space').space_used_size;

function promotedBy(job) {
  const run = () => {
    for (let i = 0; i < RUNS; i++) {
      job();
      gc({ type: 'minor' });
      gc({ type: 'minor' });
    }
  };
  run();
  gc();
  const before = oldBytes();
  run();
  return (oldBytes() - before) / RUNS;
}

const promoted = {};
for (const format of ['glsl', 'wgsl', 'spirv', 'tgsi', 'nir']) {
  const { code } = compile(glsl, { from: 'glsl', stage: 'fragment', to: format });
  promoted[format] = promotedBy(() => compile(code, { from: format, stage: 'fragment', to: format }));
}
console.log(JSON.stringify(promoted));
