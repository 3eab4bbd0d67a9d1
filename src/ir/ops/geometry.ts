/** Operations on whole vectors and matrices. Each stays one instruction until a target needs it expanded. */
import type { Algebra, Typed } from '../algebra.ts';
import { numericType, scalarOf, type Type, vectorOf } from '../types.ts';
import { composite, type Expansion, type Opcode, Trait } from './define.ts';

function shaped(name: string, signature: string, resultType: (a: Type, b: Type) => Type, expand: Expansion): Opcode {
  const op = composite(name, signature, expand);
  op.resultType = resultType;
  return op;
}

function sum<V extends Typed>(m: Algebra<V>, terms: V[]): V {
  return terms.reduce((total, term) => m.fadd(total, term));
}

export const fdot = composite(
  'fdot',
  'fx* fx* -> fx1',
  (m, a, b) => sum(m, m.channels(m.fmul(a, b))),
  Trait.Commutative,
);

export const length = composite('length', 'fx* -> fx1', (m, a) =>
  a.type.components === 1 ? m.fabs(a) : m.fsqrt(m.fdot(a, a)),
);

export const distance = composite('distance', 'fx* fx* -> fx1', (m, a, b) => m.length(m.fsub(a, b)), Trait.Commutative);

export const normalize = composite('normalize', 'fx* -> fx*', (m, a) =>
  a.type.components === 1 ? m.fsign(a) : m.fmul(a, m.frsq(m.fdot(a, a))),
);

export const cross = composite('cross', 'fx3 fx3 -> fx3', (m, a, b) =>
  m.fsub(m.fmul(m.swizzle(a, 'yzx'), m.swizzle(b, 'zxy')), m.fmul(m.swizzle(a, 'zxy'), m.swizzle(b, 'yzx'))),
);

export const faceforward = composite('faceforward', 'fx* fx* fx* -> fx*', (m, normal, incident, reference) =>
  m.bcsel(m.flt(m.fdot(reference, incident), 0), normal, m.fneg(normal)),
);

export const reflect = composite('reflect', 'fx* fx* -> fx*', (m, incident, normal) =>
  m.fsub(incident, m.fmul(normal, m.fmul(m.fdot(normal, incident), 2))),
);

export const refract = composite('refract', 'fx* fx* fx1 -> fx*', (m, incident, normal, eta) => {
  const cosine = m.fdot(normal, incident);
  const k = m.fsub(1, m.fmul(m.fmul(eta, eta), m.fsub(1, m.fmul(cosine, cosine))));
  const bent = m.fsub(m.fmul(incident, eta), m.fmul(normal, m.fadd(m.fmul(eta, cosine), m.fsqrt(k))));
  return m.bcsel(m.flt(k, 0), 0, bent);
});

export const mat_times_scalar = shaped(
  'mat_times_scalar',
  'fxm fx1 -> fxm',
  (a) => a,
  (m, a, scale) => m.mat(m.columns(a).map((column) => m.fmul(column, scale))),
);

export const mat_times_vec = shaped(
  'mat_times_vec',
  'fxm fx* -> fx*',
  (a) => vectorOf(a, a.components),
  (m, a, v) =>
    sum(
      m,
      m.columns(a).map((column, i) => m.fmul(column, m.channel(v, i))),
    ),
);

export const vec_times_mat = shaped(
  'vec_times_mat',
  'fx* fxm -> fx*',
  (_, b) => vectorOf(b, b.columns),
  (m, v, b) => m.vec(m.columns(b).map((column) => m.fdot(v, column))),
);

export const mat_times_mat = shaped(
  'mat_times_mat',
  'fxm fxm -> fxm',
  (a, b) => numericType('float', a.bits, a.components, b.columns),
  (m, a, b) => m.mat(m.columns(b).map((column) => m.mat_times_vec(a, column))),
);

export const outer_product = shaped(
  'outer_product',
  'fx* fx* -> fxm',
  (a, b) => numericType('float', a.bits, a.components, b.components),
  (m, a, b) => m.mat(m.channels(b).map((scale) => m.fmul(a, scale))),
);

export const transpose = shaped(
  'transpose',
  'fxm -> fxm',
  (a) => numericType('float', a.bits, a.columns, a.components),
  (m, a) => {
    const cells = cellsOf(m, a);
    return m.mat(cells[0].map((_, row) => m.vec(cells.map((column) => column[row]))));
  },
);

export const determinant = shaped('determinant', 'fxm -> fx1', scalarOf, (m, a) => determinantOf(m, cellsOf(m, a)));

export const inverse = shaped(
  'inverse',
  'fxm -> fxm',
  (a) => a,
  (m, a) => {
    const cells = cellsOf(m, a);
    const scale = m.frcp(determinantOf(m, cells));
    const adjugate = cells.map((_, column) => m.vec(cells.map((_, row) => cofactor(m, cells, row, column))));
    return m.mat(adjugate.map((column) => m.fmul(column, scale)));
  },
);

function cellsOf<V extends Typed>(m: Algebra<V>, matrix: V): V[][] {
  return m.columns(matrix).map((column) => m.channels(column));
}

function cofactor<V extends Typed>(m: Algebra<V>, cells: V[][], column: number, row: number): V {
  const rest = cells.toSpliced(column, 1).map((kept) => kept.toSpliced(row, 1));
  const minor = determinantOf(m, rest);
  return (column + row) % 2 === 0 ? minor : m.fneg(minor);
}

function determinantOf<V extends Typed>(m: Algebra<V>, cells: V[][]): V {
  if (cells.length === 1) return cells[0][0];
  return sum(
    m,
    cells[0].map((cell, row) => m.fmul(cell, cofactor(m, cells, 0, row))),
  );
}
