/** The command line from a cold start: one shader beside an empty Node, and folders beside a process for each file. */
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { SHARED, save, scratchFolder } from '../../conformance/suite.ts';
import { engineFiles } from '../inputs.ts';
import { isChosen, ms, Table, times } from '../table.ts';

const NIR = `node ${import.meta.dirname}/../../dist/nir.cjs compile`;

/** Loose uniforms need OpenGL's rules, SPIR-V needs ES 3.10, and glslang takes three.js's `average` for its own. */
const GLSLC = 'glslc -O -w --target-env=opengl -fauto-bind-uniforms -fauto-map-locations -Daverage=average_';

/** The peers are slow, so they get a sample and their time is scaled up. FULL=1 gives them every file. */
const PEER_STEP = process.env.FULL ? 1 : 5;

const folder = scratchFolder();
const peers = spawnSync(`${SHARED}/tools/setup`, { encoding: 'utf8' }).stdout.trim();

/** Milliseconds, of all processes and threads. */
interface Time {
  wall: number;
  cpu: number;
}

function time(line: string): Time {
  // Nothing else of the environment: extra certificates, for one, triple the start of an empty Node.
  const env = { PATH: `${peers}:${process.env.PATH}`, TIMEFORMAT: '%3R %3U %3S' };
  const options = { cwd: folder, env, encoding: 'utf8', maxBuffer: 1 << 30 } as const;
  const { status, signal, error, stderr } = spawnSync('bash', ['--norc', '-c', `time ${line}`], options);
  if (status !== 0) throw new Error(`${line}: ${error ?? signal ?? status}\n${stderr}`);
  const [wall, user, system] = stderr.trimEnd().split('\n').at(-1)!.split(' ').map(Number);
  return { wall: 1000 * wall, cpu: 1000 * (user + system) };
}

function bestOf(rounds: number, line: (round: number) => string): Time {
  const runs = Array.from({ length: rounds }, (_, round) => time(line(round)));
  return { wall: Math.min(...runs.map(({ wall }) => wall)), cpu: Math.min(...runs.map(({ cpu }) => cpu)) };
}

function peerArguments(file: string): string {
  return /^\s*#version 300 es/m.test(readFileSync(file, 'utf8')) ? `-std=310es ${file}` : file;
}

function timeMedianFile(files: string[], peer: string): Time[] {
  const [file, neighbour] = files.toSorted((a, b) => statSync(a).size - statSync(b).size).slice(files.length >> 1);
  // The code cache must not come from the shader that is timed.
  time(`${NIR} ${neighbour} -o one.spv`);
  const lines = [`${NIR} ${file} -o one.spv`, "node -e ''", `${peer} ${peerArguments(file)} -o one.spv`];
  return lines.map((line) => bestOf(15, () => line));
}

/** The peer stops early on a file that it refuses, which is in its favour. */
function timeFolder(name: string, files: string[], peer: string): Time[] {
  for (const file of files) cpSync(file, `${folder}/${name}/${file.slice(SHARED.length)}`);
  const ours = bestOf(3, (round) => `${NIR} ${name} --out-dir ${name}${round} --to spirv`);
  const sample = files.filter((_, i) => i % PEER_STEP === 0);
  save(`${folder}/list`, sample.map((file, i) => `${peerArguments(file)} -o ${i}.spv`).join('\n'));
  // The shell keeps xargs going when the peer crashes.
  const { wall, cpu } = time(`xargs -P ${availableParallelism()} -L 1 sh -c '${peer} "$@" || true' sh < list`);
  const scale = files.length / sample.length;
  return [ours, { wall: wall * scale, cpu: cpu * scale }];
}

export default function cli(): void {
  const table = new Table({ Job: 30, Peer: 28 }, ['nir', 'Peer', 'Ratio', 'In CPU time']);
  const print = (job: string, peer: string, ours: Time, theirs: Time): void => {
    const ratios = [theirs.wall / ours.wall, theirs.cpu / ours.cpu].map((ratio) => times(ratio, 2));
    table.row(job, peer, ms(ours.wall), ms(theirs.wall), ...ratios);
  };
  for (const [name, language, peer] of [
    ['GLSL', 'glsl', GLSLC],
    ['SPIR-V', 'spirv', 'spirv-opt -O'],
  ] as const) {
    const files = engineFiles(language);
    const peerName = peer.split(' ', 2).join(' ');
    const [one, many] = [`The median ${name} file`, `A folder of ${files.length} ${name} files`];
    if (isChosen(one)) {
      const [ours, empty, theirs] = timeMedianFile(files, peer);
      print(one, 'An empty Node', ours, empty);
      print(one, peerName, ours, theirs);
    }
    if (isChosen(many)) {
      const [ours, theirs] = timeFolder(language, files, peer);
      print(many, `${peerName}, on all cores`, ours, theirs);
    }
  }
}
