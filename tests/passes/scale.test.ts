/** Large inputs give the right result. bench/suites/growth.ts measures what they cost. */
import { expect, test } from 'vitest';
import { compile } from '../../src/index.ts';
import { Builder, countInstrs, F32, forEachInstr, Module, Op, validate } from '../../src/ir/index.ts';
import { copyPropVars, lowerReturns, optimize } from '../../src/passes/index.ts';

function shader() {
  const module = new Module();
  const b = new Builder(module.addFunction('main'));
  module.addEntryPoint('main', 'fragment', b.fn);
  const input = b.load(module.addVariable('input', F32, 'shader_in'));
  return { module, b, input, output: module.addVariable('output', F32, 'shader_out') };
}

test('S23: thousands of variables across thousands of ifs, and no fact leaks to a sibling', () => {
  const { module, b, input, output } = shader();
  const pairs = Array.from({ length: 3000 }, () => [0, 1].map(() => module.addVariable('', F32, 'shader_temp')));
  pairs.forEach(([known], i) => void b.store(known, b.float(i)));
  pairs.forEach(([known, branchy], i) => {
    b.if(
      b.flt(input, i),
      () => b.store(branchy, b.float(-1)),
      () => b.store(output, b.fadd(b.load(known), b.load(branchy))),
    );
  });
  copyPropVars(module);
  const sums = [];
  forEachInstr(b.fn.body, (instr) => instr.op === Op.fadd && sums.push([instr.src(0).floatAt(), instr.src(1).op.name]));
  expect(sums).toEqual(pairs.map((_, i) => [i, 'load_deref']));
});

test('calls that double at each level are inlined only as far as the budget goes', () => {
  const { module, b, input, output } = shader();
  let callee = null;
  for (let level = 0; level < 60; level++) {
    const inner = new Builder(module.addFunction(`level${level}`, F32));
    const x = inner.fn.addParam('x', F32);
    inner.return(callee === null ? inner.fsin(x) : inner.call(callee, [inner.call(callee, [x])]));
    callee = inner.fn;
  }
  b.store(output, b.call(callee, [input]));
  expect(() => optimize(module, { goal: 'target' })).toThrow('would pass the limit');
  optimize(module, { goal: 'binary' });
  expect(module.functions.reduce((total, fn) => total + countInstrs(fn.body), 0)).toBeLessThan(50_000);
});

test('hundreds of early returns do not nest', () => {
  const { module, b, input, output } = shader();
  for (let i = 0; i < 300; i++) b.if(b.flt(input, i), () => b.return());
  b.store(output, input);
  lowerReturns(module);
  validate(module);
  expect(output.deref.firstUse.user.block.list.parent.list).toBe(b.fn.body);
});

test('a loop with more continues than the limit of nesting reads back from SPIR-V', () => {
  const steps = 'x = sin(x); if (x < limit) continue;'.repeat(1100);
  const source = `#version 450
    in float limit; out float x;
    void main() { x = limit; for (int i = 0; i < int(limit); i++) { ${steps} x += 1.0; } }`;
  const words = compile(source, { filename: 'a.frag', optimize: false }).code;
  const { code } = compile(words, { to: 'nir', optimize: false, validate: true });
  expect(code.match(/fsin/g)).toHaveLength(1100);
});
