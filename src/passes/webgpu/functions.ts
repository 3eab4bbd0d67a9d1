/** WGSL's built-in functions, by the operations that they stand for. Any other operation is an operator, or is lowered. */
import type { AtomicOp } from '../../ir/attributes.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';

const table = (names: Record<string, Opcode | Opcode[]>): Map<Opcode, string> =>
  new Map(Object.entries(names).flatMap(([name, ops]) => [ops].flat().map((op): [Opcode, string] => [op, name])));

/** Those that take the sources in order, and yield the instruction's type. */
export const FUNCTIONS = table({
  abs: [Op.fabs, Op.iabs],
  saturate: Op.fsat,
  sign: [Op.fsign, Op.isign],
  floor: Op.ffloor,
  ceil: Op.fceil,
  trunc: Op.ftrunc,
  round: Op.fround_even,
  fract: Op.ffract,
  sqrt: Op.fsqrt,
  inverseSqrt: Op.frsq,
  exp2: Op.fexp2,
  log2: Op.flog2,
  exp: Op.fexp,
  log: Op.flog,
  sin: Op.fsin,
  cos: Op.fcos,
  tan: Op.ftan,
  asin: Op.fasin,
  acos: Op.facos,
  atan: Op.fatan,
  atan2: Op.fatan2,
  sinh: Op.fsinh,
  cosh: Op.fcosh,
  tanh: Op.ftanh,
  asinh: Op.fasinh,
  acosh: Op.facosh,
  atanh: Op.fatanh,
  quantizeToF16: Op.fquantize16,
  min: [Op.fmin, Op.imin, Op.umin],
  max: [Op.fmax, Op.imax, Op.umax],
  clamp: [Op.fclamp, Op.iclamp, Op.uclamp],
  pow: Op.fpow,
  fma: Op.ffma,
  ldexp: Op.ldexp,
  radians: Op.fradians,
  degrees: Op.fdegrees,
  mix: Op.flrp,
  step: Op.fstep,
  smoothstep: Op.fsmoothstep,
  dot: Op.fdot,
  length: Op.length,
  distance: Op.distance,
  normalize: Op.normalize,
  cross: Op.cross,
  faceForward: Op.faceforward,
  reflect: Op.reflect,
  refract: Op.refract,
  transpose: Op.transpose,
  determinant: Op.determinant,
  any: Op.bany,
  all: Op.ball,
  reverseBits: Op.bitfield_reverse,
  extractBits: [Op.ubitfield_extract, Op.ibitfield_extract],
  insertBits: Op.bitfield_insert,
  dot4I8Packed: Op.sdot_4x8,
  dot4U8Packed: Op.udot_4x8,
  pack4x8unorm: Op.pack_unorm_4x8,
  pack4x8snorm: Op.pack_snorm_4x8,
  pack2x16unorm: Op.pack_unorm_2x16,
  pack2x16snorm: Op.pack_snorm_2x16,
  pack2x16float: Op.pack_half_2x16,
  unpack4x8unorm: Op.unpack_unorm_4x8,
  unpack4x8snorm: Op.unpack_snorm_4x8,
  unpack2x16unorm: Op.unpack_unorm_2x16,
  unpack2x16snorm: Op.unpack_snorm_2x16,
  unpack2x16float: Op.unpack_half_2x16,
  dpdx: Op.ddx,
  dpdy: Op.ddy,
  fwidth: Op.fwidth,
  dpdxFine: Op.ddx_fine,
  dpdyFine: Op.ddy_fine,
  fwidthFine: Op.fwidth_fine,
  dpdxCoarse: Op.ddx_coarse,
  dpdyCoarse: Op.ddy_coarse,
  fwidthCoarse: Op.fwidth_coarse,
});

/** Those that yield the type of their argument, where the IR has a signed integer. */
export const BIT_COUNTS = table({
  countOneBits: Op.bit_count,
  firstTrailingBit: Op.find_lsb,
  firstLeadingBit: [Op.ufind_msb, Op.ifind_msb],
});

/** Those that take a pointer first. */
export const MEMORY_FUNCTIONS = table({
  arrayLength: Op.array_length,
  atomicLoad: Op.deref_atomic_load,
  atomicStore: Op.deref_atomic_store,
  workgroupUniformLoad: Op.workgroup_uniform_load,
});

export const ATOMIC_FUNCTIONS: Partial<Record<AtomicOp, string>> = {
  iadd: 'atomicAdd',
  isub: 'atomicSub',
  imin: 'atomicMin',
  umin: 'atomicMin',
  imax: 'atomicMax',
  umax: 'atomicMax',
  iand: 'atomicAnd',
  ior: 'atomicOr',
  ixor: 'atomicXor',
  xchg: 'atomicExchange',
};

/** The name of a reduction's or a scan's operation follows. */
export const SUBGROUP_FUNCTIONS = table({
  subgroupElect: Op.elect,
  subgroupAll: Op.vote_all,
  subgroupAny: Op.vote_any,
  subgroupBallot: Op.ballot,
  subgroupBroadcast: Op.read_invocation,
  subgroupBroadcastFirst: Op.read_first_invocation,
  subgroupShuffle: Op.shuffle,
  subgroupShuffleXor: Op.shuffle_xor,
  subgroupShuffleUp: Op.shuffle_up,
  subgroupShuffleDown: Op.shuffle_down,
  subgroup: Op.reduce,
  subgroupInclusive: Op.inclusive_scan,
  subgroupExclusive: Op.exclusive_scan,
  quadBroadcast: Op.quad_broadcast,
  quadSwapX: Op.quad_swap_horizontal,
  quadSwapY: Op.quad_swap_vertical,
  quadSwapDiagonal: Op.quad_swap_diagonal,
});

export const FUNCTION_NAMES = [FUNCTIONS, BIT_COUNTS, MEMORY_FUNCTIONS, SUBGROUP_FUNCTIONS]
  .flatMap((names) => [...names.values()])
  .concat(Object.values(ATOMIC_FUNCTIONS));
