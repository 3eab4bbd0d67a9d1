import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { draw } from '../../src/run/index.ts';
import { compute, ENGINES } from './support.ts';

/** Counts the jobs that the worker has finished. */
const finished = new Int32Array(new SharedArrayBuffer(4));
let worker: Worker;

beforeAll(async () => {
  const script = `const { parentPort, workerData: { url, finished } } = require('node:worker_threads');
    import(url).then(({ createJobHandler }) => {
      const handle = createJobHandler();
      parentPort.on('message', (job) => { handle(job); Atomics.add(finished, 0, 1); Atomics.notify(finished, 0); });
      parentPort.postMessage('ready');
    });`;
  const url = new URL('../../dist/run/index.js', import.meta.url).href;
  worker = new Worker(script, { eval: true, workerData: { url, finished } });
  await once(worker, 'message');
});

afterAll(() => worker.terminate());

/** Holds the caller back after its first task, so that the worker certainly runs the others. */
function sharing() {
  const before = Atomics.load(finished, 0);
  return { workers: [worker], onProgress: () => Atomics.wait(finished, 0, before, 30_000) };
}

describe.each(ENGINES)('on the %s engine', (engine) => {
  test('a worker draws the same picture', () => {
    const fragment = 'precision highp float; uniform float k; void main() { gl_FragColor = fract(gl_FragCoord * k); }';
    const options = { engine, from: 'glsl', width: 6, height: 70, resources: { k: 0.07 } };
    expect(draw({ fragment }, { ...options, ...sharing() }).data).toEqual(draw({ fragment }, options).data);
  });

  test('each workgroup runs once', () => {
    const data = new Uint32Array(5);
    expect(compute('data[id.x] += id.x + 1;', data, { engine, workgroups: 5, ...sharing() })).toEqual([1, 2, 3, 4, 5]);
  });

  test("an error in a worker's task is thrown to the caller, at its line", () => {
    const options = { engine, workgroups: 3, maxSteps: 50, ...sharing() };
    expect(() => compute('while data[id.x] == 1 { data[0]++; }', Uint32Array.of(0, 0, 1), options)).toThrow(
      /^<input>:4:.*50 steps/,
    );
  });
});
