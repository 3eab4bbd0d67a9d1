/**
 * A shader of random float arithmetic that does round: every operation, on any inputs, and on the constants that the
 * rules look for. Results are compared with a tolerance, and those that are undefined or too sensitive are left out.
 */
import { Builder, F32, Module, numericType, Op, swizzleOf, type Value, vectorOf } from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';

const CONSTANTS = [0, 1, 1, -1, 2, 0.5, 3, 0.25, -1.5];
const COMMON = [Op.fadd, Op.fsub, Op.fmul, Op.fmul, Op.fdiv, Op.fmin, Op.fmax];
const UNARY = [Op.fneg, Op.fneg, Op.fabs, Op.fsat, Op.frcp, Op.fsqrt, Op.frsq, Op.flog2, Op.flog, Op.fatan, Op.fasinh];
const ROUNDING = [Op.ffloor, Op.fceil, Op.ftrunc, Op.fround_even, Op.ffract, Op.fsign];
const ON_SMALL = [Op.fexp2, Op.fexp, Op.fsin, Op.fcos, Op.fsinh, Op.fcosh, Op.ftanh, Op.fradians, Op.fdegrees];
const ON_FRACTIONS = [Op.fasin, Op.facos, Op.fatanh, Op.ftan];

class Formulas {
  /** What has been computed, so that one value often stands in two places. */
  private readonly known: Value[];

  constructor(
    private readonly choices: Choices,
    private readonly b: Builder,
    private readonly inputs: Value[],
  ) {
    this.known = [...inputs];
  }

  value(width: number, depth: number): Value {
    const { choices } = this;
    const leaf = choices.fork(() => this.leaf(width));
    const compound = (): Value => {
      const value = this.compound(width, depth - 1);
      this.known.push(value);
      return value;
    };
    return depth === 0 || choices.oneIn(5) ? leaf() : choices.part(compound, leaf);
  }

  private leaf(width: number): Value {
    const { choices, b } = this;
    if (choices.oneIn(3)) return b.literal(vectorOf(F32, width), choices.pick(CONSTANTS));
    const value = choices.pick(choices.oneIn(2) ? this.known.slice(-3) : this.known);
    return value.type.components === width ? value : this.swizzled(value, width);
  }

  private swizzled(value: Value, width: number): Value {
    const components = Array.from({ length: width }, () => this.choices.below(value.type.components));
    return this.b.swizzle(value, swizzleOf(components));
  }

  /** It is never a tie, or a whole number, by design: there the last bit would choose the result. */
  private generic(width: number): Value {
    return this.b.fadd(this.swizzled(this.choices.pick(this.inputs), width), 0.013 + 0.0071 * this.choices.below(50));
  }

  private compound(width: number, depth: number): Value {
    const { choices, b } = this;
    const same = (): Value => this.value(width, depth);
    const within = (limit: number): Value => b.fclamp(same(), -limit, limit);
    const positive = (): Value => b.fadd(b.fabs(same()), 0.25);
    const test = (): Value => b.alu(choices.pick([Op.flt, Op.fge]), same(), this.generic(width));
    const side = choices.between(2, 4);
    const vector = (): Value => this.value(side, depth);
    const matrix = (rows: number, columns: number): Value =>
      b.mat(Array.from({ length: columns }, () => this.value(rows, 0)));
    const [onScalars, onVectors] = width === 1 ? [1, 0] : [0, 1];
    const dominant = (): Value => {
      const columns = b.columns(matrix(width, width)).map((column, i) => {
        const diagonal = b.float(...Array.from({ length: width }, (_, row) => (row === i ? 5 : 0)));
        return b.fadd(b.fsat(column), diagonal);
      });
      return b.mat(columns);
    };
    return choices.weighted([
      [14, () => b.alu(choices.pick(COMMON), same(), same())],
      [6, () => b.alu(choices.pick(UNARY), same())],
      [2, () => b.alu(choices.pick(ROUNDING), this.generic(width))],
      [3, () => b.alu(choices.pick(ON_SMALL), within(3))],
      [1, () => b.alu(choices.pick(ON_FRACTIONS), within(0.9))],
      [1, () => b.fpow(positive(), choices.oneIn(2) ? within(3) : choices.pick(CONSTANTS))],
      [1, () => b.fatan2(this.generic(width), same())],
      [1, () => b.alu(choices.pick([Op.fmod, Op.frem]), this.generic(width), choices.pick([0.75, -0.75, 2]))],
      [2, () => b.alu(choices.pick([Op.ffma, Op.flrp]), same(), same(), same())],
      [1, () => b.flrp(same(), same(), b.convert(Op.b2f, test()))],
      [1, () => b.fsmoothstep(b.fneg(positive()), positive(), same())],
      [1, () => b.fstep(this.generic(width), same())],
      [1, () => b.bcsel(test(), same(), same())],
      [1, () => b.normalize(this.generic(width))],
      [1, () => b.reflect(same(), same())],
      [1, () => b.refract(same(), same(), b.float(0.6))],
      [1, () => b.faceforward(same(), this.generic(width), this.generic(width))],
      [3 * onScalars, () => b.alu(choices.pick([Op.fdot, Op.distance]), vector(), vector())],
      [2 * onScalars, () => b.length(vector())],
      [onScalars, () => b.determinant(matrix(side, side))],
      [width === 3 ? 1 : 0, () => b.cross(same(), same())],
      [onVectors, () => b.mat_times_vec(b.transpose(matrix(width, width)), same())],
      [onVectors, () => b.vec_times_mat(same(), b.inverse(dominant()))],
    ]);
  }
}

export function randomFormulas(choices: Choices): Module {
  const module = new Module();
  const stage = choices.pick(['vertex', 'fragment'] as const);
  const entry = module.addEntryPoint('main', stage, module.addFunction('main'));
  if (stage === 'fragment') entry.modes.push({ name: 'OriginUpperLeft', operands: [] });
  const type = numericType('float', 32, 4);
  const inputs = [0, 1].map((location) => module.addVariable(`input${location}`, type, 'shader_in', { location }));
  const output = module.addVariable(
    'result',
    type,
    'shader_out',
    stage === 'vertex' ? { builtin: 'Position' } : { location: 0 },
  );
  entry.interface.push(...inputs, output);
  const b = new Builder(entry.fn);
  const formulas = new Formulas(
    choices,
    b,
    inputs.map((input) => b.load(input)),
  );
  const widths = choices.pick([[1, 1, 1, 1], [1, 3], [2, 1, 1], [2, 2], [4]]);
  b.store(output, b.vec(widths.map((width) => formulas.value(width, 3))));
  return module;
}
