/**
 * Past each limit the command refuses with little time and memory. Far below them are a sum of 10,000 terms and an
 * else-if chain of 2,000 arms, whose output spirv-val, Tint and Chromium's WebGL must take.
 */
import { spawnSync } from 'node:child_process';
import { compile } from 'nir-ts';
import { EXCESSES, type Excess, INCLUDES, times } from '../../tests/limits/excesses.ts';
import { type Call, withPage } from '../browser/chromium.ts';
import { type Report, rows, type Suite, save, scratchFolder, spirvFault } from '../suite.ts';

const COMMAND = `${import.meta.dirname}/../../dist/nir.cjs`;
/** Of all threads, V8's own included. Unlike the time on the clock, it does not depend on what else runs. */
const CPU_SECONDS = 2;

const scratch = scratchFolder();

function faultOfRefusal({ filename, source, message, target }: Excess): string | null {
  const flags = target === undefined ? ['--to', 'spirv'] : ['--to', 'nir', '--target', target];
  const node = [process.execPath, '--max-old-space-size=512', COMMAND];
  const command = [...node, 'compile', save(`${scratch}/${filename}`, source()), ...flags];
  const limited = ['-c', `ulimit -t ${CPU_SECONDS} && exec "$@"`, 'sh', ...command];
  const { status, signal, stderr } = spawnSync('sh', limited, { encoding: 'utf8' });
  return status === 1 && stderr.includes(message) ? null : `it ends with ${signal ?? status}: ${stderr.slice(0, 200)}`;
}

const BODIES = {
  sum: `x = ${times(10_000, (i) => `v.${'xyzw'[i % 4]}`, ' + ')};`,
  chain: times(2000, (i) => `if (v.x < ${i}.5) { x = v.y * ${i}.0; }`, ' else '),
};

const SHADERS = {
  glsl: (body: string): string =>
    `#version 300 es\nprecision highp float; in vec4 v; out float x; void main() { x = 0.0; ${body} }`,
  wgsl: (body: string): string =>
    `@fragment fn main(@location(0) v: vec4f) -> @location(0) f32 { var x = 0.0; ${body} return x; }`,
};

async function checkLongShaders(call: Call, report: Report): Promise<void> {
  const forTint = new Map<string, string>();
  for (const [shape, body] of Object.entries(BODIES)) {
    for (const from of ['glsl', 'wgsl'] as const) {
      for (const optimize of [true, false]) {
        const name = `${shape} from ${from}, ${optimize ? 'optimised' : 'unoptimised'}`;
        const [source, options] = [SHADERS[from](body), { from, stage: 'fragment', optimize } as const];
        report(`${name}, as SPIR-V`, spirvFault(compile(source, options).code, 'vulkan1.0'));
        forTint.set(save(`${scratch}/${forTint.size}.wgsl`, compile(source, { ...options, to: 'wgsl' }).code), name);
        const { code } = compile(source, { ...options, to: 'glsl', glslVersion: '300 es' });
        report(`${name}, as GLSL ES`, await call('compileFault', code, 'frag', 2));
      }
    }
  }
  for (const [file, verdict] of rows('wgsl-check', [...forTint.keys()])) {
    report(`${forTint.get(file)}, as WGSL`, verdict === 'ok' ? null : verdict);
  }
}

const suite: Suite = (report) => {
  for (const [name, text] of INCLUDES) save(`${scratch}/${name}`, text);
  for (const excess of EXCESSES) report(`past the limit: ${excess.filename}`, faultOfRefusal(excess));
  return withPage({ script: `${import.meta.dirname}/../browser/pairs/same-page.ts` }, (call) =>
    checkLongShaders(call, report),
  );
};

export default suite;
