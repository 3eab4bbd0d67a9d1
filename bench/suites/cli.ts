/** The command line from a cold start: one shader beside an empty Node, and batches beside a process for each file. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { corpus, isEngine, SHARED, save, scratchFolder } from '../../conformance/suite.ts';

const NIR = `node ${import.meta.dirname}/../../dist/nir.cjs compile`;

/** Loose uniforms need OpenGL's rules, SPIR-V needs ES 3.10, and glslang takes three.js's `average` for its own. */
const GLSLC = 'glslc -O -w --target-env=opengl -fauto-bind-uniforms -fauto-map-locations -Daverage=average_';

/** The peers are slow, so they get a sample and their time is scaled up. FULL=1 gives them every file. */
const PEER_STEP = process.env.FULL ? 1 : 5;

type Language = 'glsl' | 'spirv';

interface Time {
  wall: number;
  cpu: number;
}

/** Milliseconds, of all processes and threads. */
function time(line: string, cwd: string, peers: string): Time {
  // Nothing else of the environment: extra certificates, for one, triple the start of an empty Node.
  const env = { PATH: `${peers}:${process.env.PATH}`, TIMEFORMAT: '%3R %3U %3S' };
  const { status, signal, error, stderr } = spawnSync('bash', ['--norc', '-c', `time ${line}`], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 1 << 30,
  });
  if (status !== 0) throw new Error(`${line}: ${error ?? signal ?? status}\n${stderr}`);
  const [wall, user, system] = stderr.trimEnd().split('\n').at(-1)!.split(' ').map(Number);
  return { wall: 1000 * wall, cpu: 1000 * (user + system) };
}

const best = (times: Time[]): Time => ({
  wall: Math.min(...times.map(({ wall }) => wall)),
  cpu: Math.min(...times.map(({ cpu }) => cpu)),
});

function print(label: string, a: Time, b: Time): void {
  const times = `${a.wall.toFixed(0)} ms against ${b.wall.toFixed(0)} ms`;
  console.log(`  ${label}: ${(a.wall / b.wall).toFixed(2)}× (${times}; in CPU time ${(a.cpu / b.cpu).toFixed(2)}×)`);
}

function peerArguments(language: Language, file: string): string {
  const isOldEs = language === 'glsl' && /^\s*#version 300 es/m.test(readFileSync(file, 'utf8'));
  return isOldEs ? `-std=310es ${file}` : file;
}

type Run = (line: string) => Time;

function measureOne(language: Language, files: string[], run: Run): void {
  const bySize = files.toSorted((a, b) => statSync(a).size - statSync(b).size);
  // A neighbour makes the code cache, which must not come from the shader that is timed.
  run(`${NIR} ${bySize[(bySize.length >> 1) + 1]} -o one.spv`);
  const [ours, empty]: Time[][] = [[], []];
  for (let round = 0; round < 15; round++) {
    ours.push(run(`${NIR} ${bySize[bySize.length >> 1]} -o one.spv`));
    empty.push(run("node -e ''"));
  }
  print(`${language}, the median shader over an empty node`, best(ours), best(empty));
}

/** The peer stops early on a file that it refuses, which is in its favour. */
function measureBatch(language: Language, files: string[], run: Run, peer: string): void {
  const folder = scratchFolder();
  for (const file of files) cpSync(file, `${folder}/in/${file.slice(SHARED.length)}`);
  const ours = best([0, 1, 2].map((i) => run(`${NIR} ${folder}/in --out-dir ${folder}/out${i} --to spirv`)));

  const sample = files.filter((_, i) => i % PEER_STEP === 0);
  const list = sample.map((file, i) => `${peerArguments(language, file)} -o ${folder}/${i}.spv`).join('\n');
  // The shell keeps xargs going when the peer crashes.
  const { wall, cpu } = run(
    `xargs -P ${availableParallelism()} -L 1 sh -c '${peer} "$@" || true' sh < ${save(`${folder}/list`, list)}`,
  );
  const accepted = sample.filter((_, i) => existsSync(`${folder}/${i}.spv`)).length;
  const scale = files.length / sample.length;
  const name = peer.split(' ', 2).join(' ');
  print(`${language}, ${files.length} files, ${name} over nir`, { wall: wall * scale, cpu: cpu * scale }, ours);
  console.log(`    ${name} ran on ${sample.length} of them, and compiled ${accepted}`);
}

export default function benchmark(): void {
  const peers = spawnSync(`${SHARED}/tools/setup`, { encoding: 'utf8' }).stdout.trim();
  const cwd = scratchFolder();
  const run: Run = (line) => time(line, cwd, peers);
  for (const [language, peer] of [
    ['glsl', GLSLC],
    ['spirv', 'spirv-opt -O'],
  ] as const) {
    const files = corpus(language)
      .filter(isEngine)
      .map(({ file }) => file);
    measureOne(language, files, run);
    measureBatch(language, files, run, peer);
  }
}
