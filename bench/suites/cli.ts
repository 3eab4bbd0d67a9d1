/** The command line from a cold start: one shader beside an empty Node, and batches beside a process for each file. */
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { corpus, isEngine, SHARED, save, scratchFolder } from '../../conformance/suite.ts';

const NIR = `node ${import.meta.dirname}/../../dist/nir.cjs compile`;

/** Loose uniforms need OpenGL's rules, SPIR-V needs ES 3.10, and glslang takes three.js's `average` for its own. */
const GLSLC = 'glslc -O -w --target-env=opengl -fauto-bind-uniforms -fauto-map-locations -Daverage=average_';

interface Time {
  wall: number;
  cpu: number;
}

/** Milliseconds, of all processes and threads. The peer may refuse files; nir may not. */
function time(line: string, cwd: string, peers: string): Time {
  // Nothing else of the environment: extra certificates, for one, triple the start of an empty Node.
  const env = { PATH: `${peers}:${process.env.PATH}`, TIMEFORMAT: '%3R %3U %3S' };
  const { status, stderr } = spawnSync('bash', ['-c', `time ${line}`], { cwd, env, encoding: 'utf8' });
  if (status !== 0 && !line.startsWith('xargs')) throw new Error(stderr);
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

function peerArguments(language: 'glsl' | 'spirv', file: string): string {
  const isOldEs = language === 'glsl' && /^\s*#version 300 es/m.test(readFileSync(file, 'utf8'));
  return isOldEs ? `-std=310es ${file}` : file;
}

function measure(language: 'glsl' | 'spirv', peer: string, peers: string): void {
  const cwd = scratchFolder();
  const run = (line: string): Time => time(line, cwd, peers);
  const files = corpus(language)
    .filter(isEngine)
    .map(({ file }) => file);

  const lines = files.map((file, i) => `${peerArguments(language, file)} -o ${i}.spv`);
  const runPeer = (chosen: string[]): Time =>
    run(`xargs -P ${availableParallelism()} -L 1 ${peer} < ${save(`${cwd}/list`, chosen.join('\n'))}`);
  const first = runPeer(lines);
  const isAccepted = (_: string, i: number): boolean => existsSync(`${cwd}/${i}.spv`);
  const accepted = files.filter(isAccepted);
  const theirs = accepted.length === files.length ? first : runPeer(lines.filter(isAccepted));

  // The first run of a kind makes its code cache, here from the largest shader and not from the one that is timed.
  const bySize = files.toSorted((a, b) => statSync(a).size - statSync(b).size);
  run(`${NIR} ${bySize.at(-1)} -o one.spv`);
  const rounds = Array.from({ length: 15 }, () =>
    [`${NIR} ${bySize[bySize.length >> 1]} -o one.spv`, "node -e ''"].map(run),
  );
  print(
    `${language}, the median shader, times an empty node`,
    ...([0, 1].map((i) => best(rounds.map((round) => round[i]))) as [Time, Time]),
  );

  for (const file of accepted) cpSync(file, `${cwd}/in/${file.slice(SHARED.length)}`);
  const ours = best([0, 1, 2].map((i) => run(`${NIR} in --out-dir out${i} --to spirv`)));
  print(
    `${language}, ${accepted.length} of ${files.length} files, ${peer.split(' ', 2).join(' ')} over nir`,
    theirs,
    ours,
  );
}

export default function benchmark(): void {
  const peers = spawnSync(`${SHARED}/tools/setup`, { encoding: 'utf8' }).stdout.trim();
  measure('glsl', GLSLC, peers);
  measure('spirv', 'spirv-opt -O', peers);
}
