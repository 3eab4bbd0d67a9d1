/** The SIMD engine beside llvmpipe: pixels a second on one thread and on two, and the time to the first pixel. */
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { promisify } from 'node:util';
import { Renderer, type TextureData } from 'nir-ts/run';
import { ownShaders, sharedShaders } from '../../conformance/fill-shaders.ts';
import { rows, save, scratchFolder, tool } from '../../conformance/suite.ts';
import { sum } from '../measure.ts';

const ROOT = resolve(import.meta.dirname, '../..');
const SIZE = 512;
const MEGAPIXELS = (SIZE * SIZE) / 1e6;
const FRAMES = 10;
const UNIFORMS = { resolution: [SIZE, SIZE], time: 1 };
const scratch = scratchFolder();

const geometricMean = (ratios: number[]): number => ratios.reduce((a, b) => a * b) ** (1 / ratios.length);
const times = (ratio: number): string => `${ratio.toFixed(2)}×`;

/** The best of some frames, in CPU time, as `mesa-gl fill` measures. */
function fillRate(file: string, resources = {}): number {
  const renderer = new Renderer(
    { fragment: readFileSync(file, 'utf8') },
    { filename: file, width: SIZE, height: SIZE },
  );
  renderer.draw({ resources: { ...UNIFORMS, ...resources } });
  const microseconds = Array.from({ length: FRAMES }, () => {
    const before = process.cpuUsage();
    renderer.draw();
    const { user, system } = process.cpuUsage(before);
    return user + system;
  });
  return (SIZE * SIZE) / Math.min(...microseconds);
}

function printRate(label: string, ours: number, theirs: number): number {
  console.log(`  ${label}: ${times(ours / theirs)} (${ours.toFixed(1)} against ${theirs.toFixed(1)} Mpixel/s)`);
  return ours / theirs;
}

/** What `nir render` prints: the rate of its best frame, by the clock. */
async function renderRate(file: string, threads: number): Promise<number> {
  const flags = ['--size', `${SIZE}x${SIZE}`, '--uniform', 'time=1', '--frames', `${3 * FRAMES}`, '-j', `${threads}`];
  const args = [`${ROOT}/dist/nir.cjs`, 'render', file, '-o', `${scratch}/picture.png`, ...flags];
  const { stderr } = await promisify(execFile)(process.execPath, args);
  return Number(stderr.match(/([\d.]+) Mpixel/)![1]);
}

function compareRates(label: string, files: string[]): void {
  const ratios: number[] = [];
  for (const file of files) {
    const [[, theirs]] = rows('mesa-gl', ['fill', file]);
    ratios.push(printRate(basename(file), fillRate(file), Number(theirs)));
  }
  console.log(`  geometric mean of ${label}: ${times(geometricMean(ratios))}`);
}

/** `mesa-gl fill` binds no textures and leaves compiling out, so piglit's runner draws. A probe ends each frame. */
function llvmpipeSeconds(file: string, size: number, frames: number, setUp = ''): number {
  const fragment = readFileSync(file, 'utf8').replace('300 es', '330');
  const test = `[require]\nGLSL >= 3.30\nSIZE ${size} ${size}\n[vertex shader passthrough]\n[fragment shader]\n${fragment}
[test]\ntolerance 2 2 2 2\nuniform vec2 resolution ${SIZE} ${SIZE}\nuniform float time 1\n${setUp}
${'draw rect -1 -1 2 2\nprobe rgba 0 0 0 0 0 0\n'.repeat(frames)}`;
  const path = save(`${scratch}/draw.shader_test`, test);
  const seconds = [0, 1].map(() => {
    const { ok, stdout, stderr } = tool('bash', ['-c', 'TIMEFORMAT="%U %S"; time piglit-run "$0"', path]);
    if (!ok) throw new Error(stdout);
    return sum(stderr.split(' ').map(Number));
  });
  return Math.min(...seconds);
}

function compareTextured(label: string, piglitTexture: string, image: TextureData): void {
  const file = `${ROOT}/bench/shaders/textured/blur.frag`;
  const state = ['mag linear', 'wrap_s repeat', 'wrap_t repeat'].map((setting) => `texparameter 2D ${setting}`);
  const [few, many] = [1, 1 + 2 * FRAMES].map((frames) =>
    llvmpipeSeconds(file, SIZE, frames, [piglitTexture, ...state].join('\n')),
  );
  printRate(label, fillRate(file, { image }), (2 * FRAMES * MEGAPIXELS) / (many - few));
}

function noisePicture(size: number, mipmaps: boolean): TextureData {
  const data = Uint8Array.from({ length: 4 * size * size }, (_, i) => Math.imul(i >> 10, 0x9e37_79b1) >>> 24);
  return { width: size, height: size, data, mipmaps };
}

async function compareThreads(file: string): Promise<void> {
  const alone = await renderRate(file, 1);
  const threads = await renderRate(file, 2);
  const [first, second] = await Promise.all([renderRate(file, 1), renderRate(file, 1)]);
  console.log(`  two threads gain ${times(threads / alone)}, and two processes ${times((first + second) / alone)}`);
}

async function compareFirstPixel(file: string): Promise<void> {
  const { stdout } = await promisify(execFile)(process.execPath, [`${ROOT}/bench/first-pixel.mjs`, file]);
  const [cold, warm] = stdout.split(' ').map(Number);
  const theirs = 1000 * (llvmpipeSeconds(file, 2, 1) - llvmpipeSeconds(file, 2, 0));
  const ratios = `${times(theirs / cold)} in a new process and ${times(theirs / warm)} in a warm one`;
  console.log(
    `  first pixel of ${basename(file)}: ${ratios} (${cold.toFixed(0)} and ${warm.toFixed(1)} against ${theirs.toFixed(0)} ms)`,
  );
}

export default async function simd(): Promise<void> {
  compareRates('the shared shaders', sharedShaders());
  compareRates("the project's shaders", ownShaders());
  compareTextured(
    'bilinear look-ups',
    'texture rgbw 0 (512, 512)\ntexparameter 2D min linear',
    noisePicture(512, false),
  );
  compareTextured(
    'look-ups with mipmaps',
    'texture miptree 0\ntexparameter 2D min linear_mipmap_linear',
    noisePicture(8, true),
  );
  await compareThreads(sharedShaders()[1]);
  for (const file of sharedShaders()) await compareFirstPixel(file);
}
