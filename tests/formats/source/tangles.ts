/** Seeded compute shaders that tangle variables, loops, jumps and side effects, to strain the rebuilding of source. */
import fc from 'fast-check';

const SCALARS = ['a', 'b', 'c', 'd'];

const HELPERS = `
uint g;
uint bump(uint x) { g = g * 3u + x; return g; }
uint peek(uint x) { if (x > 40u) return g ^ x; return data[x & 3u] + g; }
uint trade(inout uint x, uint y) { uint old = x; if (y % 3u == 0u) return y; x = y + 1u; return old; }`;

function program(random: () => number): string {
  const below = (count: number): number => Math.floor(random() * count);
  const pick = <Item>(items: Item[]): Item => items[below(items.length)];
  let counters: string[] = [];
  let count = 0;

  const place = (): string =>
    pick([...SCALARS, ...SCALARS, 'v.x', 'v.z', 'g', `list[${pick(SCALARS)} & 3u]`, `data[${below(4)}]`]);
  const test = (depth: number): string =>
    pick([
      () => `${pure(depth)} < ${pure(depth)}`,
      () => `(${pure(depth)} & ${1 << below(3)}u) == 0u`,
      () => (depth > 0 ? `(${test(depth - 1)} ${pick(['&&', '||'])} ${test(depth - 1)})` : 'flag'),
      () => (depth > 0 ? `!(${test(depth - 1)} && bump(${pick(SCALARS)}) > 9u)` : '!flag'),
    ])();
  const pure = (depth: number): string => {
    if (depth <= 0) return pick([place(), place(), `${below(9)}u`, pick([...counters, 'a'])]);
    return pick([
      () => `(${pure(depth - 1)} ${pick(['+', '-', '*', '^', '|'])} ${pure(below(depth))})`,
      () => `(${pure(depth - 1)} >> ${below(4)}u)`,
      () => `(${pure(0)} > ${pure(0)} ? ${pure(depth - 1)} : ${pure(depth - 1)})`,
      () => `peek(${pure(depth - 1)})`,
    ])();
  };
  const statements = (depth: number, jumps: string[]): string =>
    Array.from({ length: 1 + below(4) }, () => statement(depth, jumps)).join('\n');
  const body = (depth: number, counter: string): string => {
    counters = [...counters, counter];
    const text = statements(depth - 1, ['break', 'continue']);
    counters = counters.slice(0, -1);
    return text;
  };
  const statement = (depth: number, jumps: string[]): string => {
    const [x, y] = [pick(SCALARS), pick(SCALARS)];
    const name = `n${count++}`;
    const simple = [
      () => `${place()} ${pick(['=', '+=', '^='])} ${pure(below(3))};`,
      () => `${x} = ${y};`,
      () => `{ uint ${name} = ${x}; ${x} = ${y}; ${y} = ${name}; }`,
      () => `{ uint ${name} = ${place()}; ${place()} = ${pure(1)}; ${x} += ${name}; }`,
      () => `${x} = ${pick(['bump(', `trade(${y}, `])}${pure(1)});`,
      () => `v.${pick(['xy', 'zx', 'yz'])} = ${pick(['v.yx', `uvec2(${x}, v.x)`, `v.zy + ${y}`])};`,
      () => `flag = ${test(1)};`,
      () => `if (${test(1)}) { ${x} = ${pure(1)}; ${pick([...jumps, ...jumps, 'data[4] = a + v.y; return'])}; }`,
    ];
    const nested = [
      () => `if (${test(1)}) {\n${statements(depth - 1, jumps)}\n}`,
      () => `if (${test(1)}) {\n${statements(depth - 1, jumps)}\n} else {\n${statements(depth - 1, jumps)}\n}`,
      () =>
        `for (uint ${name} = 0u; ${name} < (data[8] & 3u) + 1u; ${name}++${pick(['', `, ${x} += ${y}`])}) {\n${body(depth, name)}\n}`,
      () =>
        `{ uint ${name} = 0u; do {\n${body(depth, name)}\n} while (++${name} < 3u && ${test(0)}); ${x} += ${name}; }`,
      () => `{ uint ${name} = 0u; while (${name}++ < 3u) {\n${body(depth, name)}\n} }`,
      () =>
        `switch (${x} & 3u) {\ncase 0u: ${statements(depth - 1, jumps)}\n${pick(['break;', ''])}\ncase 2u: ${statements(0, ['break'])} break;\ndefault: ${y}++;\n}`,
    ];
    return pick(depth > 0 && below(2) === 0 ? nested : simple)();
  };

  return `#version 450
layout(local_size_x = 1) in;
layout(std430, set = 0, binding = 0) buffer Data { uint data[]; };
${HELPERS}
void main() {
uint a = data[0], b = data[1], c = data[2], d = 5u;
uvec3 v = uvec3(data[3], 1u, 2u);
uint list[4] = uint[](a, 2u, c, 4u);
bool flag = a < b;
g = 1u;
${statements(3, [])}
${statements(3, [])}
data[4] = a + 3u * b;
data[5] = c + 3u * d + uint(flag);
data[6] = v.x + 3u * v.y + 5u * v.z;
data[7] = g + list[1] + list[a & 3u];
}`;
}

export function tangles(count: number, seed: number): string[] {
  const streams = fc.sample(fc.infiniteStream(fc.noBias(fc.integer({ min: 0, max: 2 ** 24 - 1 }))), {
    numRuns: count,
    seed,
  });
  return streams.map((stream) => program(() => stream.next().value / 2 ** 24));
}
