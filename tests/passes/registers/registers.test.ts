import { describe, expect, test } from 'vitest';
import { Builder, declareRegister, F32, formatSwizzle, loadRegister, Op, validate } from '../../../src/ir/index.ts';
import {
  checkTrivial,
  optimize,
  phisToRegs,
  RegisterView,
  removeRegisters,
  runPasses,
  ssaDefsToRegs,
  vecToRegs,
} from '../../../src/passes/index.ts';
import { differenceBetween } from '../../../src/run/index.ts';
import { parse, show } from '../../support/text.ts';

const shader = (form, body) =>
  parse(`
  var @in: shader_in f32x2 [location=0]
  var @out: shader_out f32x2 [location=0]
  entry vertex main @main(@in, @out)
  fn @main() [form=${form}] {
    %r: f32x2 = decl_reg
    %in: f32x2 = load_deref @in
    store_reg %r, %in
    ${body}
  }`);

/** The instructions that a back end emits for the only function, with their operands as it sees them. */
function emitted(text) {
  const module = parse(text);
  runPasses(module, ['legacy_trivialize']);
  const [fn] = module.functions;
  const view = new RegisterView(fn.form);
  const source = (use) => {
    const { value, swizzle, abs, neg } = view.source(use);
    const name = value.name + (value.type.components > 1 ? `.${formatSwizzle(swizzle)}` : '');
    return (neg ? '-' : '') + (abs ? `|${name}|` : name);
  };
  return fn.start
    .instructions()
    .filter((instr) => instr.op.kind === 'alu' && !view.isFolded(instr))
    .map((instr) => {
      const { value, sat } = view.destination(instr);
      return `${value.name} = ${instr.op.name}${sat ? '.sat' : ''} ${instr.sources().map(source).join(', ')}`;
    });
}

describe('the legacy view', () => {
  test('folds modifiers, and composes their swizzles', () => {
    const text = `fn @f(%x: f32x3): f32x2 {
      %abs: f32x3 = fabs %x.zxy
      %neg: f32x2 = fneg %abs.yx
      %again: f32x2 = fabs %neg
      %sum: f32x2 = fadd %neg.yx, %again
      %sat: f32x2 = fsat %sum
      return %sat
    }`;
    expect(emitted(text)).toEqual(['sat = fadd.sat -|x.zx|, |x.xz|']);
  });

  test('S17: a saturate of a modifier is emitted', () => {
    const text = `fn @f(%x: f32): f32 {
      %abs: f32 = fabs %x
      %sat: f32 = fsat %abs
      %sin: f32 = fsin %sat
      return %sin
    }`;
    expect(emitted(text)).toEqual(['sat = fsat |x|', 'sin = fsin sat']);
  });

  test('S18: a negation that cannot vanish is emitted, and all its users read it', () => {
    const text = `fn @f(%c: bool): f32 [form=registers] {
      %r: f32 = decl_reg
      %a: f32 = load_reg %r
      %n: f32 = fneg %a
      %floor: f32 = ffloor %n
      %chosen: f32 = bcsel %c, %n, %floor
      return %chosen
    }`;
    expect(emitted(text)).toEqual(['n = fneg r', 'floor = ffloor n', 'chosen = bcsel c, n, floor']);
  });

  test('a saturate folds only into a value that it alone reads, unswizzled', () => {
    const text = `fn @f(%x: f32x2): f32x2 {
      %a: f32x2 = fsin %x
      %b: f32x2 = fsat %a.yx
      %c: f32x2 = fcos %b
      %d: f32x2 = fsat %c
      %e: f32x2 = fadd %c, %d
      %f: f32x2 = fsat %e
      %g: f32x2 = fsat %f
      return %g
    }`;
    expect(emitted(text).map((line) => line.split(' ')[2])).toEqual('fsin fsat fcos fsat fadd.sat fsat'.split(' '));
  });
});

describe.each([
  [
    'S13: a producer that would write the register before it is read',
    'a register is not read between a store and its producer',
    `%a: f32x2 = load_reg %r
    %b: f32x2 = load_reg %r
    %c: f32x2 = fadd %a, f32x2(3.0)
    store_deref @out, %b
    store_reg %r, %c`,
  ],
  [
    'S14: a load that would fold into another block',
    'a load is used only in its block',
    `%a: f32x2 = load_reg %r
    if true {
      %b: f32x2 = fsin %a
      store_reg %r, %b
      store_deref @out, %a
    }`,
  ],
  [
    'a modifier that would read the register too late',
    'a modifier next to a register is on its access',
    `%a: f32x2 = load_reg %r
    %neg: f32x2 = fneg %a
    %b: f32x2 = fsin %a
    store_reg %r, %b
    %c: f32x2 = fcos %neg
    store_deref @out, %c`,
  ],
])('%s', (_, rule, body) => {
  test('gives a wrong value if it only claims to be trivial, and the checker says why', () => {
    const claimed = shader('legacy', body);
    expect(differenceBetween(shader('registers', body), claimed)).not.toBeNull();
    expect(checkTrivial(claimed.entry.fn).map((hazard) => hazard.rule)).toEqual([rule]);
  });

  test('is repaired', () => {
    const repaired = shader('registers', body);
    runPasses(repaired, ['legacy_trivialize']);
    expect(checkTrivial(repaired.entry.fn)).toEqual([]);
    expect(differenceBetween(shader('registers', body), repaired, { exact: true })).toBeNull();
  });
});

describe('the validator', () => {
  test.each([
    ['S19: a scalar for one channel', 'store_reg %r, 1.0 [mask=y]', 'a value has the full width of its register'],
    ['a mask that is too wide', 'store_reg %r, %in [mask=z]', 'a write mask names some of the components'],
    ['an index into a plain register', '%a: f32x2 = load_reg_indirect %r, 0', 'only a register array is indexed'],
    ['a base out of range', '%a: f32x2 = load_reg %r [base=1]', 'a base lies within its register'],
    ['a handle as a value', '%a: f32x2 = fsin %r', 'a register is the first source of its loads and stores'],
    ['a value as a handle', 'store_reg %in, %in', 'a register is the first source of its loads and stores'],
    ['a saturating load', '%a: f32x2 = load_reg %r [fsat]', 'loads carry fabs and fneg, and stores fsat'],
    ['a late declaration', 'if true {\n %s: f32 = decl_reg\n }', 'a register is declared in the first block'],
  ])('refuses %s', (_, body, rule) => {
    expect(() => shader('registers', body)).toThrow(rule);
  });
});

describe('registers are temporary', () => {
  const LOOP = `fn @f(%n: i32): i32 {
    loop {
      %a: i32 = phi 0, %b
      %b: i32 = phi 1, %sum
      %sum: i32 = iadd %a, %b
      %done: bool = ige %sum, %n
      if %done {
        break
      }
    }
    return %sum
  }`;

  test.each([phisToRegs, ssaDefsToRegs])('S20: the validator catches a pass that leaks those of %o', (toRegs) => {
    const module = parse(LOOP);
    const [fn] = module.functions;
    expect(toRegs(fn.start.following)).toBe(true);
    expect(() => validate(module)).toThrow('only a function that has left SSA has registers');
    removeRegisters(fn);
    validate(module);
    expect(show(module)).toBe(show(parse(LOOP)));
  });

  test('the optimiser takes a function back to SSA before it moves anything', () => {
    const body = `%a: f32x2 = load_reg %r
      %b: f32x2 = fsin %a
      store_reg %r, %b
      %c: f32x2 = load_reg %r
      store_deref @out, %c`;
    const module = shader('trivial', body);
    optimize(module);
    expect(show(module)).not.toContain('_reg');
    expect(differenceBetween(shader('trivial', body), module, { exact: true })).toBeNull();
  });

  test('only register passes may follow from_ssa', () => {
    expect(() => runPasses(parse(LOOP), ['from_ssa', 'vars_to_ssa'])).toThrow('vars_to_ssa needs SSA');
    expect(runPasses(parse(LOOP), ['from_ssa', 'trivialize_registers', 'regs_to_ssa', 'vars_to_ssa'])).toBe(true);
  });
});

test('S16: a new register is divergent, and a load takes the flag of its register', () => {
  const [fn] = parse('fn @f() {\n}').functions;
  const register = declareRegister(fn, F32);
  expect([register.divergent, loadRegister(new Builder(fn), register).divergent]).toEqual([true, true]);
  register.divergent = false;
  expect(loadRegister(new Builder(fn), register).divergent).toBe(false);
});

test("vecToRegs leaves a producer alone that the target's filter refuses", () => {
  const module = parse('fn @f(%x: f32): f32x2 {\n %s: f32 = fsin %x\n %v: f32x2 = vec %s, %x\n return %v\n}');
  vecToRegs(module, { filter: ({ op }) => op !== Op.fsin });
  expect(show(module)).toContain('%s: f32 = fsin %x');
});
