/** Masks, subsets and uniform values, on seeded nests of branches, loops and jumps. */
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readNir } from '../../../src/formats/nir/index.ts';
import { readWgsl } from '../../../src/formats/wgsl/index.ts';
import { differenceBetweenEngines } from '../../../src/run/index.ts';
import { SeededSource } from '../../../src/run/seeded/source.ts';

const PROGRAMS = Number(process.env.PROGRAMS ?? 40);

/** `u` and `w` start the same in all invocations, and `a` and `b` do not. */
function program(seed) {
  const source = new SeededSource(seed);
  let draws = 0;
  const below = (count) => Math.floor(source.fraction('draw', draws++) * count);
  const pick = (...options) => options[below(options.length)];
  const stage = pick('compute', 'compute', 'fragment');
  const name = () => pick('a', 'b', 'u', 'u', 'w');
  const condition = () => `(${name()} >> ${below(3)}) % ${2 + below(3)} == 0`;
  const block = (depth, inLoop) => Array.from({ length: 1 + below(3) }, () => statement(depth, inLoop)).join('\n');
  const jump = (inLoop) =>
    inLoop && below(5) > 0
      ? pick('break;', 'continue;')
      : stage === 'compute'
        ? 'return;'
        : pick('discard;', 'return vec4(a, b, u, w);');

  function statement(depth, inLoop) {
    const counter = `i${depth}`;
    const kinds = [
      () => `${pick('a', 'b')} = ${name()} * 5 + ${name()} + ${below(9)};`,
      () => `${pick('u', 'w')} += ${pick('u', 'w', '1', '3')};`,
      () => pick('{ let t = a; a = b; b = t; }', '{ let t = u; u = w; w = t; }'),
      () => `table[${name()} % 4] += ${name()}; b ^= table[${name()} % 4];`,
      () => `a += (a + 3) / (b | 1) + (b + 7) / (a | 1);`,
      // Enough work on a stepped value for neighbours to share it.
      () => `{ var h = u32(f32(${name()} % 64) / 24); ${'h = (h ^ (h >> 7)) * 77 + w;'.repeat(10)} b += h; }`,
      () => (stage === 'compute' ? `data[8 + id.x] += ${name()} + ${pick('0', 'subgroupAdd(a)')};` : 'b++;'),
      () => `if ${condition()} { ${below(2) ? block(3, inLoop) : ''} ${jump(inLoop)} }`,
      () => `if ${condition()} { ${block(depth + 1, inLoop)} } else { ${block(depth + 1, inLoop)} }`,
      () => `switch ${name()} % 3 { case 0 { ${block(depth + 1, inLoop)} } default { ${block(depth + 1, inLoop)} } }`,
      () => `for (var ${counter} = 0u; ${counter} < ${name()} % 4; ${counter}++) { ${block(depth + 1, true)} }`,
      () => `{ var n = 0u; loop { n++; if n > 3 { break; } ${block(depth + 1, true)} u += n; } }`,
      // An arm at the end of a loop updates its variables in place.
      () =>
        `for (var ${counter} = 0u; ${counter} < 3; ${counter}++) { ${pick('', 'a += b;', 'b = a;', 'a++;')}
          let t = ${name()} + ${counter}; let s = ${name()};
          if (t + a) % ${2 + below(20)} ${pick('==', '!=')} 0 {
            ${pick('a', 'b')} = (s + 3) / (t | 1) + (t + 7) / (s | 1); ${pick('', 'a = t;', 'b = t;', 'a = s;', 'b = s;')}
          } }`,
    ];
    return kinds[below(depth >= 3 ? 7 : kinds.length)]();
  }

  const body = `var b = a * a; var u = data[0]; var w = data[1]; var table: array<u32, 4>;
    ${block(0, false)} ${block(0, false)}`;
  const head = 'enable subgroups; diagnostic(off, subgroup_uniformity); @group(0) @binding(0)';
  if (stage === 'fragment') {
    return `${head} var<storage> data: array<u32, 2>;
      @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4u {
        var a = u32(at.x + 6 * at.y); ${body} return vec4(a, b, u, w); }`;
  }
  return `${head} var<storage, read_write> data: array<u32, 128>;
    @compute @workgroup_size(${pick(3, 10, 32)}) fn main(@builtin(global_invocation_id) id: vec3u) {
      var a = id.x; ${body} data[8 + id.x] += a + 3 * b + 5 * u + 7 * w; }`;
}

test(
  'both engines agree on every word',
  () => {
    for (let seed = 0; seed < PROGRAMS; seed++) {
      const source = program(seed);
      const options = { exact: true, seeds: [2, 3] };
      expect(differenceBetweenEngines(readWgsl(source), readWgsl(source), options), `${seed}: ${source}`).toBeNull();
    }
  },
  1000 * PROGRAMS,
);

test('a value that starts undefined keeps its place from one iteration to the next', () => {
  const text = readFileSync(new URL('undefined-start.nir', import.meta.url), 'utf8');
  expect(differenceBetweenEngines(readNir(text), readNir(text))).toBeNull();
});
