import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { FORMATS } from '../mutation/mutants.ts';
import { liveBytes, Soak } from './soak.ts';

// While V8 optimises a function on another thread, it holds on to whatever that function last saw.
setFlagsFromString('--no-opt');

const soak = new Soak(50);

test('no compile affects the next', () => {
  const seeds = Array.from({ length: 40 }, (_, seed) => seed);
  const forwards = seeds.map((seed) => soak.step(seed));
  expect(seeds.toReversed().map((seed) => soak.step(seed))).toEqual(forwards.toReversed());
  expect(soak.refusals).toBeGreaterThan(20);
});

const shader = (name) => `#version 450
  #define M${name} 2.0
  struct S${name} { float m${name}; };
  layout(location = 0) out float o${name};
  void main() { o${name} = S${name}(M${name}).m${name}; }`;

test('no table keeps the names of finished shaders', () => {
  const NAME_LENGTH = 50_000;
  const ROUNDS = 40;
  const compileAll = (first) => {
    for (let i = first; i < first + ROUNDS; i++) {
      const [source, to] = [shader(`${i}`.padEnd(NAME_LENGTH, 'x')), FORMATS[i % FORMATS.length]];
      compile(compile(source, { filename: 'a.frag', to }).code, { from: to, stage: 'fragment' });
    }
    return liveBytes();
  };
  const before = compileAll(0);
  expect(compileAll(ROUNDS) - before).toBeLessThan((NAME_LENGTH * ROUNDS) / 2);
});

test.each(FORMATS)('nothing keeps a module that was written as %s', async (to) => {
  let module = new WeakRef({});
  const afterPass = (_, seen) => {
    module = new WeakRef(seen);
  };
  compile(shader('a'), { filename: 'a.frag', to, afterPass });
  // A weak reference holds on until the end of the turn.
  await setImmediate();
  liveBytes();
  expect(module.deref()).toBeUndefined();
});
