import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compileForToy } from '../../examples/toy-backend.ts';
import { readGlsl } from '../../src/formats/glsl/index.ts';

const OPERATIONS = {
  mov: (a) => a,
  fneg: (a) => -a,
  fabs: Math.abs,
  fsat: (a) => Math.min(Math.max(a, 0), 1),
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  sge: (a, b) => Number(a >= b),
  slt: (a, b) => Number(a < b),
  seq: (a, b) => Number(a === b),
};

/** The toy machine. */
function run(assembly, memory) {
  const lines = assembly.split('\n');
  const read = (operand) => {
    if (operand.startsWith('-')) return -read(operand.slice(1));
    if (operand.startsWith('|')) return Math.abs(read(operand.slice(1, -1)));
    return operand.startsWith('#') ? Number(operand.slice(1)) : memory[operand];
  };
  for (let counter = 0; counter < lines.length; counter++) {
    const [mnemonic, target, ...sources] = lines[counter].split(/,? /);
    const [name, sat] = mnemonic.split('.');
    if (name === 'jump' || (name === 'jump_if_zero' && read(sources[0]) === 0)) counter = lines.indexOf(`${target}:`);
    else if (name !== 'jump_if_zero' && !name.endsWith(':')) {
      const result = OPERATIONS[name](...sources.map(read));
      memory[target] = sat ? OPERATIONS.fsat(result) : result;
    }
  }
  return memory;
}

const guide = readFileSync(`${import.meta.dirname}/../../docs/toy-backend.md`, 'utf8');
const blocks = (language) =>
  Array.from(guide.matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\\n\`\`\``, 'gs')), ([, code]) => code);
const assemble = (source) => compileForToy(readGlsl(source, { stage: 'vertex' }));

test("the guide's shader gives the guide's assembly, which computes what the shader says", () => {
  const assembly = assemble(blocks('glsl')[0]);
  expect(assembly).toBe(blocks('asm')[0]);
  // The first Fibonacci numbers from 10 on are 13 and 21.
  expect(run(assembly, { in0: 10, uniform0: -1 / 42 })).toMatchObject({ out0: 13, out1: 0.5 });
});

test("the guide's code is that of the example", () => {
  const unindented = (code) => code.replace(/^ +/gm, '');
  const example = unindented(readFileSync(`${import.meta.dirname}/../../examples/toy-backend.ts`, 'utf8'));
  expect(blocks('ts').length).toBeGreaterThan(3);
  for (const code of blocks('ts')) expect(example).toContain(unindented(code));
});

test('what the machine lacks is refused at its place', () => {
  expect(() => assemble('#version 330\nout float o;\nvoid main() { o = float(gl_VertexID); }')).toThrow(
    /:3:\d+: error: the toy/,
  );
});
