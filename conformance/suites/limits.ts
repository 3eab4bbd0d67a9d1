/**
 * Past each limit the command refuses with little time and memory. Far below them are a sum of 10,000 terms and an
 * else-if chain of 2,000 arms, whose output spirv-val, Tint and Chromium's WebGL must take.
 */
import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { compile } from 'nir-ts';
import {
  COSTLY_EXCESSES,
  EXCESSES,
  type Excess,
  INCLUDES,
  INSTRUCTIONS,
  LARGEST,
  times,
} from '../../tests/limits/excesses.ts';
import { type Call, withPage } from '../browser/chromium.ts';
import { type Report, rows, type Suite, save, scratchFolder, spirvFault } from '../suite.ts';

const COMMAND = `${import.meta.dirname}/../../dist/nir.cjs`;
/**
 * CPU time, which unlike the time on the clock depends little on what else runs. The main thread's is what a user of
 * a quiet machine waits for, and the other limit adds V8's own threads. The limit on all instructions, which is met
 * only by making them, gets twice as long.
 */
const SECONDS = { mainThread: 1, allThreads: 2 };
/** Other work on the machine can only add time, so the best of these counts. */
const TRIES = 3;

const scratch = scratchFolder();

const STOPWATCH = save(
  `${scratch}/stopwatch.cjs`,
  `const fs = require('node:fs');
  process.on('exit', () => {
    const { user, system } = process.cpuUsage();
    const mainThread = Number.parseInt(fs.readFileSync('/proc/thread-self/schedstat', 'utf8')) / 1e9;
    fs.writeSync(3, JSON.stringify({ mainThread, allThreads: (user + system) / 1e6 }));
  });`,
);

function compileInSmallHeap(file: string, flags: string[]): SpawnSyncReturns<string> {
  const node = [process.execPath, '--max-old-space-size=512', '--require', STOPWATCH, COMMAND];
  const limited = ['-c', 'ulimit -t 30 && exec "$@"', 'sh', ...node, 'compile', file, ...flags];
  return spawnSync('sh', limited, { encoding: 'utf8', stdio: ['ignore', 'ignore', 'pipe', 'pipe'] });
}

const ending = ({ signal, status, stderr }: SpawnSyncReturns<string>): string =>
  `it ends with ${signal ?? status}: ${stderr.slice(0, 200)}`;

function faultOfRefusal({ filename, source, message, target, to = 'spirv' }: Excess): string | null {
  const file = save(`${scratch}/${filename}`, source());
  for (let tries = 1; ; tries++) {
    const run = compileInSmallHeap(file, target === undefined ? ['--to', to] : ['--to', 'nir', '--target', target]);
    if (run.status !== 1 || !run.stderr.includes(message)) return ending(run);
    const { mainThread, allThreads } = JSON.parse(run.output[3]!);
    if (process.env.VERBOSE) console.log(filename, run.output[3]);
    const scale = message === INSTRUCTIONS ? 2 : 1;
    if (mainThread <= scale * SECONDS.mainThread && allThreads <= scale * SECONDS.allThreads) return null;
    if (tries === TRIES) return `it takes ${mainThread} s, and ${allThreads} s on all threads`;
  }
}

function checkLargest(report: Report): void {
  for (const [filename, source] of Object.entries(LARGEST)) {
    for (const to of ['spirv', 'wgsl']) {
      const run = compileInSmallHeap(save(`${scratch}/${filename}`, source()), ['--to', to]);
      report(`just within the limits: ${filename} to ${to}`, run.status === 0 ? null : ending(run));
    }
  }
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
  for (const excess of [...EXCESSES, ...COSTLY_EXCESSES])
    report(`past the limit: ${excess.filename}`, faultOfRefusal(excess));
  checkLargest(report);
  return withPage({ script: `${import.meta.dirname}/../browser/pairs/same-page.ts` }, (call) =>
    checkLongShaders(call, report),
  );
};

export default suite;
