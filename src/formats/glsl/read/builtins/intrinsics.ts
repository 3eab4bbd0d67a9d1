/** The built-in functions that reach beyond their arguments: derivatives, vertices, clocks and subgroups. */
import type { Opcode } from '../../../../ir/ops/define.ts';
import * as Op from '../../../../ir/ops.ts';
import { VOID } from '../../../../ir/types.ts';
import { foldInteger } from '../fold.ts';
import { Kind, rootOf } from '../tree.ts';
import { type BuiltinFunction, type Check, call, direct, type Emit, impure, typedName } from './define.ts';

const DERIVATIVES = '@frag,comp 110 300es OES_standard_derivatives; fh: TN(TN)';
const DERIVATIVE_CONTROL = '@frag,comp 450 ARB_derivative_control; fh: TN(TN)';
const INTERPOLATION = '@frag 400 320es ARB_gpu_shader5 OES_shader_multisample_interpolation;';
const STREAMS = '@geom 400 ARB_gpu_shader5; v(!i)';

const checkDerivatives: Check = (p, { span, signature }) => {
  if (p.dialect.stage !== 'compute' || p.dialect.extensions.has('KHR_compute_shader_derivatives')) return;
  p.error(span, `in a compute shader '${signature.name}' needs GL_KHR_compute_shader_derivatives`);
};

const derivative = (op: Opcode, overloads: string, isVertical = false): BuiltinFunction => ({
  overloads,
  compute: (m, _, { returnType }) => m.literal(returnType, 0),
  emit: (site) => (isVertical && site.unit.flipsY ? site.b.fneg(call(op)(site)) : call(op)(site)),
  check: checkDerivatives,
});

const checkInterpolant: Check = (p, { list: [interpolant], signature }) => {
  const root = rootOf(interpolant);
  if (root.kind === Kind.Variable && root.definition.mode === 'shader_in') return;
  p.error(interpolant.span, `the first argument of '${signature.name}' must be an input of the shader`);
};

const checkStream: Check = (p, { list: [stream], span }) => {
  const index = foldInteger(stream);
  if (index < 0 || index > 3) p.error(stream.span, 'a stream is 0, 1, 2 or 3');
  if (index !== 0) p.unit.streamCall = span;
};

const onStream = (op: Opcode): BuiltinFunction =>
  impure(STREAMS, ({ b, args }) => b.intrinsic(op, VOID, [], { stream: args[0].intAt() }), checkStream);

const subgroup = (extension: string, forms: string): string => `KHR_shader_subgroup_${extension}; ${forms}`;

const allEqual: Emit = (site) =>
  call(site.signature.parameters[0].type.base === 'float' ? Op.vote_feq : Op.vote_ieq)(site);

/** A last argument beyond `sourceCount` is the size of a cluster. */
const clustered =
  (op: Opcode, sourceCount: number, operation?: string): Emit =>
  ({ b, args, signature: { returnType } }) =>
    b.intrinsic(op, returnType, args.slice(0, sourceCount), {
      ...(operation && { reduction: typedName(operation, returnType) }),
      ...(args.length > sourceCount && { clusterSize: args[sourceCount].uintAt() }),
    });

const checkCluster: Check = (p, { list }) => {
  const size = list[list.length - 1];
  if (size.isKnown && !Number.isInteger(Math.log2(foldInteger(size)))) {
    p.error(size.span, 'a cluster size is a power of 2');
  }
};

function subgroups(): Record<string, BuiltinFunction> {
  const [moved, movedBy] = ['FIUb: TN(TN)', 'FIUb: TN(TN u)'];
  const count = subgroup('ballot', '^u(u4)');
  const table: Record<string, BuiltinFunction> = {
    subgroupElect: direct(Op.elect, subgroup('basic', 'b()')),
    subgroupAll: direct(Op.vote_all, subgroup('vote', 'b(b)')),
    subgroupAny: direct(Op.vote_any, subgroup('vote', 'b(b)')),
    subgroupAllEqual: impure(subgroup('vote', 'FIUb: b(TN)'), allEqual),
    subgroupBroadcast: direct(Op.read_invocation, subgroup('ballot', movedBy)),
    subgroupBroadcastFirst: direct(Op.read_first_invocation, subgroup('ballot', moved)),
    subgroupBallot: direct(Op.ballot, subgroup('ballot', '^u4(b)')),
    subgroupInverseBallot: direct(Op.inverse_ballot, subgroup('ballot', 'b(u4)')),
    subgroupBallotBitExtract: direct(Op.ballot_bit_extract, subgroup('ballot', 'b(u4 u)')),
    subgroupBallotBitCount: direct(Op.ballot_bit_count, count),
    subgroupBallotInclusiveBitCount: direct(Op.ballot_bit_count_inclusive, count),
    subgroupBallotExclusiveBitCount: direct(Op.ballot_bit_count_exclusive, count),
    subgroupBallotFindLSB: direct(Op.ballot_find_lsb, count),
    subgroupBallotFindMSB: direct(Op.ballot_find_msb, count),
    subgroupShuffle: direct(Op.shuffle, subgroup('shuffle', movedBy)),
    subgroupShuffleXor: direct(Op.shuffle_xor, subgroup('shuffle', movedBy)),
    subgroupShuffleUp: direct(Op.shuffle_up, subgroup('shuffle_relative', movedBy)),
    subgroupShuffleDown: direct(Op.shuffle_down, subgroup('shuffle_relative', movedBy)),
    subgroupRotate: direct(Op.rotate, subgroup('rotate', movedBy)),
    subgroupClusteredRotate: impure(subgroup('rotate', 'FIUb: TN(TN u !u)'), clustered(Op.rotate, 2), checkCluster),
    subgroupQuadBroadcast: direct(Op.quad_broadcast, subgroup('quad', movedBy)),
    subgroupQuadSwapHorizontal: direct(Op.quad_swap_horizontal, subgroup('quad', moved)),
    subgroupQuadSwapVertical: direct(Op.quad_swap_vertical, subgroup('quad', moved)),
    subgroupQuadSwapDiagonal: direct(Op.quad_swap_diagonal, subgroup('quad', moved)),
    subgroupQuadAll: direct(Op.quad_all, 'EXT_shader_quad_control; b(b)'),
    subgroupQuadAny: direct(Op.quad_any, 'EXT_shader_quad_control; b(b)'),
  };
  for (const name of ['Add', 'Mul', 'Min', 'Max', 'And', 'Or', 'Xor']) {
    const letters = /And|Or|Xor/.test(name) ? 'IUb' : 'FIU';
    const operation = name.toLowerCase();
    const overloads = subgroup('arithmetic', `${letters}: TN(TN)`);
    table[`subgroup${name}`] = impure(overloads, clustered(Op.reduce, 1, operation));
    table[`subgroupInclusive${name}`] = impure(overloads, clustered(Op.inclusive_scan, 1, operation));
    table[`subgroupExclusive${name}`] = impure(overloads, clustered(Op.exclusive_scan, 1, operation));
    const inClusters = subgroup('clustered', `${letters}: TN(TN !u)`);
    table[`subgroupClustered${name}`] = impure(inClusters, clustered(Op.reduce, 1, operation), checkCluster);
  }
  for (const [suffix, versions] of [
    ['', '460'],
    ['ARB', 'ARB_shader_group_vote'],
  ]) {
    table[`anyInvocation${suffix}`] = direct(Op.vote_any, `${versions}; b(b)`);
    table[`allInvocations${suffix}`] = direct(Op.vote_all, `${versions}; b(b)`);
    table[`allInvocationsEqual${suffix}`] = impure(`${versions}; b(b)`, allEqual);
  }
  return table;
}

const checkInterlock: Check = (p, { span, signature }) => {
  if (!p.isAtTopOfMain) p.error(span, `'${signature.name}' must stand in main, outside all control flow`);
  const expected = ['begin', 'end'][p.interlockCalls++];
  if (!signature.name.startsWith(expected)) p.error(span, 'an interlock begins once, and then ends once');
};

export const intrinsicFunctions = (): Record<string, BuiltinFunction> => ({
  dFdx: derivative(Op.ddx, DERIVATIVES),
  dFdy: derivative(Op.ddy, DERIVATIVES, true),
  fwidth: derivative(Op.fwidth, DERIVATIVES),
  dFdxFine: derivative(Op.ddx_fine, DERIVATIVE_CONTROL),
  dFdyFine: derivative(Op.ddy_fine, DERIVATIVE_CONTROL, true),
  fwidthFine: derivative(Op.fwidth_fine, DERIVATIVE_CONTROL),
  dFdxCoarse: derivative(Op.ddx_coarse, DERIVATIVE_CONTROL),
  dFdyCoarse: derivative(Op.ddy_coarse, DERIVATIVE_CONTROL, true),
  fwidthCoarse: derivative(Op.fwidth_coarse, DERIVATIVE_CONTROL),
  interpolateAtCentroid: impure(`${INTERPOLATION} fN(&fN)`, call(Op.interp_at_centroid), checkInterpolant),
  interpolateAtSample: impure(`${INTERPOLATION} fN(&fN i)`, call(Op.interp_at_sample), checkInterpolant),
  interpolateAtOffset: impure(`${INTERPOLATION} fN(&fN f2)`, call(Op.interp_at_offset), checkInterpolant),
  sparseTexelsResidentARB: direct(Op.sparse_resident, 'ARB_sparse_texture2; b(i)'),
  helperInvocationEXT: direct(Op.is_helper_invocation, '@frag EXT_demote_to_helper_invocation; b()'),
  beginInvocationInterlockARB: impure(
    '@frag ARB_fragment_shader_interlock; v()',
    call(Op.begin_interlock),
    checkInterlock,
  ),
  endInvocationInterlockARB: impure('@frag ARB_fragment_shader_interlock; v()', call(Op.end_interlock), checkInterlock),

  EmitVertex: direct(Op.emit_vertex, '@geom 110 310es; v()'),
  EndPrimitive: direct(Op.end_primitive, '@geom 110 310es; v()'),
  EmitStreamVertex: onStream(Op.emit_vertex),
  EndStreamPrimitive: onStream(Op.end_primitive),

  clock2x32ARB: direct(Op.shader_clock, 'ARB_shader_clock; u2()', { scope: 'Subgroup' }),
  clockARB: direct(Op.shader_clock, 'ARB_shader_clock; L()', { scope: 'Subgroup' }),
  clockRealtime2x32EXT: direct(Op.shader_clock, 'EXT_shader_realtime_clock; ^u2()', { scope: 'Device' }),
  clockRealtimeEXT: direct(Op.shader_clock, 'EXT_shader_realtime_clock; L()', { scope: 'Device' }),
  ...subgroups(),
});
