/** What corresponds to what in SPIR-V and the IR. The reader and the writer both work from these. */
import { Access, type AtomicOp, type Qualifiers } from '../../ir/attributes.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import type { ImageDim } from '../../ir/types.ts';
import { Decoration, Glsl, ImageOperands, Spv } from './grammar.generated.ts';

export const MAGIC = 0x07230203;

/** By their numbers. */
export const MEMORY_MODELS = ['Simple', 'GLSL450', 'OpenCL', 'Vulkan'];
export const DIMS: readonly ImageDim[] = ['1d', '2d', '3d', 'cube', 'rect', 'buffer', 'subpass'];

/** By bit. Those from `DependencyLength` on have an operand. */
export const LOOP_CONTROLS = [
  'Unroll',
  'DontUnroll',
  'DependencyInfinite',
  'DependencyLength',
  'MinIterations',
  'MaxIterations',
  'IterationMultiple',
  'PeelCount',
  'PartialCount',
];
export const SELECTION_CONTROLS = ['Flatten', 'DontFlatten'];

/** Decorations that are one qualifier each. The first few are only there or not; the rest have a number. */
export const FLAG_DECORATIONS: readonly [Decoration, keyof Qualifiers][] = [
  [Decoration.Flat, 'flat'],
  [Decoration.NoPerspective, 'noPerspective'],
  [Decoration.Centroid, 'centroid'],
  [Decoration.Sample, 'sample'],
  [Decoration.Patch, 'patch'],
  [Decoration.PerVertexKHR, 'perVertex'],
  [Decoration.Invariant, 'invariant'],
  [Decoration.Coherent, 'coherent'],
  [Decoration.Volatile, 'volatile'],
  [Decoration.Restrict, 'restrict'],
  [Decoration.Aliased, 'aliased'],
  [Decoration.NonWritable, 'readonly'],
  [Decoration.NonReadable, 'writeonly'],
];

export const NUMBER_DECORATIONS: readonly [Decoration, keyof Qualifiers][] = [
  [Decoration.Location, 'location'],
  [Decoration.Component, 'component'],
  [Decoration.Index, 'index'],
  [Decoration.DescriptorSet, 'set'],
  [Decoration.Binding, 'binding'],
  [Decoration.InputAttachmentIndex, 'inputAttachment'],
  [Decoration.XfbBuffer, 'xfbBuffer'],
  [Decoration.XfbStride, 'xfbStride'],
  [Decoration.Offset, 'xfbOffset'],
  [Decoration.Stream, 'stream'],
];

/** Instructions whose operands are the sources of one IR operation, in order. */
export const OPERATIONS: readonly [Spv, Opcode][] = [
  [Spv.FNegate, Op.fneg],
  [Spv.FAdd, Op.fadd],
  [Spv.FSub, Op.fsub],
  [Spv.FMul, Op.fmul],
  [Spv.FDiv, Op.fdiv],
  [Spv.FMod, Op.fmod],
  [Spv.FRem, Op.frem],
  [Spv.QuantizeToF16, Op.fquantize16],
  [Spv.IsNan, Op.fisnan],
  [Spv.IsInf, Op.fisinf],
  [Spv.FOrdLessThan, Op.flt],
  [Spv.FOrdGreaterThanEqual, Op.fge],
  [Spv.FOrdEqual, Op.feq],
  [Spv.FUnordNotEqual, Op.fneu],
  [Spv.FOrdNotEqual, Op.fneo],
  [Spv.SNegate, Op.ineg],
  [Spv.IAdd, Op.iadd],
  [Spv.ISub, Op.isub],
  [Spv.IMul, Op.imul],
  [Spv.SDiv, Op.idiv],
  [Spv.UDiv, Op.udiv],
  [Spv.SRem, Op.irem],
  [Spv.SMod, Op.imod],
  [Spv.UMod, Op.umod],
  [Spv.Not, Op.inot],
  [Spv.BitwiseAnd, Op.iand],
  [Spv.BitwiseOr, Op.ior],
  [Spv.BitwiseXor, Op.ixor],
  [Spv.IEqual, Op.ieq],
  [Spv.INotEqual, Op.ine],
  [Spv.SLessThan, Op.ilt],
  [Spv.SGreaterThanEqual, Op.ige],
  [Spv.ULessThan, Op.ult],
  [Spv.UGreaterThanEqual, Op.uge],
  [Spv.ShiftLeftLogical, Op.ishl],
  [Spv.ShiftRightArithmetic, Op.ishr],
  [Spv.ShiftRightLogical, Op.ushr],
  [Spv.BitCount, Op.bit_count],
  [Spv.BitReverse, Op.bitfield_reverse],
  [Spv.BitFieldUExtract, Op.ubitfield_extract],
  [Spv.BitFieldSExtract, Op.ibitfield_extract],
  [Spv.BitFieldInsert, Op.bitfield_insert],
  [Spv.Select, Op.bcsel],
  [Spv.Any, Op.bany],
  [Spv.All, Op.ball],
  [Spv.FConvert, Op.f2f],
  [Spv.ConvertFToS, Op.f2i],
  [Spv.ConvertFToU, Op.f2u],
  [Spv.ConvertSToF, Op.i2f],
  [Spv.ConvertUToF, Op.u2f],
  [Spv.SConvert, Op.i2i],
  [Spv.UConvert, Op.u2u],
  [Spv.Dot, Op.fdot],
  [Spv.MatrixTimesScalar, Op.mat_times_scalar],
  [Spv.MatrixTimesVector, Op.mat_times_vec],
  [Spv.VectorTimesMatrix, Op.vec_times_mat],
  [Spv.MatrixTimesMatrix, Op.mat_times_mat],
  [Spv.OuterProduct, Op.outer_product],
  [Spv.Transpose, Op.transpose],
  [Spv.VectorExtractDynamic, Op.vector_extract],
  [Spv.VectorInsertDynamic, Op.vector_insert],
];

/** What the integer operations are on booleans. */
export const LOGICAL_OPERATIONS: readonly [Spv, Opcode][] = [
  [Spv.LogicalNot, Op.inot],
  [Spv.LogicalAnd, Op.iand],
  [Spv.LogicalOr, Op.ior],
  [Spv.LogicalEqual, Op.ieq],
  [Spv.LogicalNotEqual, Op.ixor],
  [Spv.LogicalNotEqual, Op.ine],
];

/** Comparisons whose operands are the sources the other way round. */
export const SWAPPED_COMPARISONS: readonly [Spv, Opcode][] = [
  [Spv.FOrdGreaterThan, Op.flt],
  [Spv.FOrdLessThanEqual, Op.fge],
  [Spv.SGreaterThan, Op.ilt],
  [Spv.SLessThanEqual, Op.ige],
  [Spv.UGreaterThan, Op.ult],
  [Spv.ULessThanEqual, Op.uge],
];

/** Each unordered comparison, and the ordered one that it negates. */
export const NEGATED_COMPARISONS: readonly [Spv, Spv][] = [
  [Spv.FUnordGreaterThanEqual, Spv.FOrdLessThan],
  [Spv.FUnordLessThan, Spv.FOrdGreaterThanEqual],
  [Spv.FUnordLessThanEqual, Spv.FOrdGreaterThan],
  [Spv.FUnordGreaterThan, Spv.FOrdLessThanEqual],
  [Spv.FUnordEqual, Spv.FOrdNotEqual],
];

/** Instructions that yield a struct of two results, and the operation of each. */
export const PAIRED_OPERATIONS: readonly [Spv, Opcode, Opcode][] = [
  [Spv.IAddCarry, Op.iadd, Op.uadd_carry],
  [Spv.ISubBorrow, Op.isub, Op.usub_borrow],
  [Spv.UMulExtended, Op.imul, Op.umul_high],
  [Spv.SMulExtended, Op.imul, Op.imul_high],
];

/** With four bytes in each operand. */
export const PACKED_DOTS: readonly [Spv, Opcode][] = [
  [Spv.SDot, Op.sdot_4x8],
  [Spv.UDot, Op.udot_4x8],
  [Spv.SUDot, Op.sudot_4x8],
];

/** GLSL.std.450. Where two stand for one operation, the writer uses the later. */
export const EXTENDED_OPERATIONS: readonly [Glsl, Opcode][] = [
  [Glsl.Round, Op.fround_even],
  [Glsl.RoundEven, Op.fround_even],
  [Glsl.Trunc, Op.ftrunc],
  [Glsl.FAbs, Op.fabs],
  [Glsl.SAbs, Op.iabs],
  [Glsl.FSign, Op.fsign],
  [Glsl.SSign, Op.isign],
  [Glsl.Floor, Op.ffloor],
  [Glsl.Ceil, Op.fceil],
  [Glsl.Fract, Op.ffract],
  [Glsl.Radians, Op.fradians],
  [Glsl.Degrees, Op.fdegrees],
  [Glsl.Sin, Op.fsin],
  [Glsl.Cos, Op.fcos],
  [Glsl.Tan, Op.ftan],
  [Glsl.Asin, Op.fasin],
  [Glsl.Acos, Op.facos],
  [Glsl.Atan, Op.fatan],
  [Glsl.Sinh, Op.fsinh],
  [Glsl.Cosh, Op.fcosh],
  [Glsl.Tanh, Op.ftanh],
  [Glsl.Asinh, Op.fasinh],
  [Glsl.Acosh, Op.facosh],
  [Glsl.Atanh, Op.fatanh],
  [Glsl.Atan2, Op.fatan2],
  [Glsl.Pow, Op.fpow],
  [Glsl.Exp, Op.fexp],
  [Glsl.Log, Op.flog],
  [Glsl.Exp2, Op.fexp2],
  [Glsl.Log2, Op.flog2],
  [Glsl.Sqrt, Op.fsqrt],
  [Glsl.InverseSqrt, Op.frsq],
  [Glsl.Determinant, Op.determinant],
  [Glsl.MatrixInverse, Op.inverse],
  [Glsl.FMin, Op.fmin],
  [Glsl.UMin, Op.umin],
  [Glsl.SMin, Op.imin],
  [Glsl.FMax, Op.fmax],
  [Glsl.UMax, Op.umax],
  [Glsl.SMax, Op.imax],
  [Glsl.FClamp, Op.fclamp],
  [Glsl.UClamp, Op.uclamp],
  [Glsl.SClamp, Op.iclamp],
  [Glsl.FMix, Op.flrp],
  [Glsl.Step, Op.fstep],
  [Glsl.SmoothStep, Op.fsmoothstep],
  [Glsl.Fma, Op.ffma],
  [Glsl.Ldexp, Op.ldexp],
  [Glsl.PackSnorm4x8, Op.pack_snorm_4x8],
  [Glsl.PackUnorm4x8, Op.pack_unorm_4x8],
  [Glsl.PackSnorm2x16, Op.pack_snorm_2x16],
  [Glsl.PackUnorm2x16, Op.pack_unorm_2x16],
  [Glsl.PackHalf2x16, Op.pack_half_2x16],
  [Glsl.UnpackSnorm2x16, Op.unpack_snorm_2x16],
  [Glsl.UnpackUnorm2x16, Op.unpack_unorm_2x16],
  [Glsl.UnpackHalf2x16, Op.unpack_half_2x16],
  [Glsl.UnpackSnorm4x8, Op.unpack_snorm_4x8],
  [Glsl.UnpackUnorm4x8, Op.unpack_unorm_4x8],
  [Glsl.Length, Op.length],
  [Glsl.Distance, Op.distance],
  [Glsl.Cross, Op.cross],
  [Glsl.Normalize, Op.normalize],
  [Glsl.FaceForward, Op.faceforward],
  [Glsl.Reflect, Op.reflect],
  [Glsl.Refract, Op.refract],
  [Glsl.FindILsb, Op.find_lsb],
  [Glsl.FindSMsb, Op.ifind_msb],
  [Glsl.FindUMsb, Op.ufind_msb],
];

export const NAN_AWARE_OPERATIONS: readonly [Glsl, Opcode][] = [
  [Glsl.NMin, Op.fmin],
  [Glsl.NMax, Op.fmax],
  [Glsl.NClamp, Op.fclamp],
];

export const INTERPOLATIONS: readonly [Glsl, Opcode][] = [
  [Glsl.InterpolateAtCentroid, Op.interp_at_centroid],
  [Glsl.InterpolateAtSample, Op.interp_at_sample],
  [Glsl.InterpolateAtOffset, Op.interp_at_offset],
];

export interface IntrinsicForm {
  opcode: Spv;
  op: Opcode;
  capability?: string;
  /** Its first operand is the subgroup scope. */
  scoped?: boolean;
  /** The literal group operation that follows the scope. */
  group?: number;
  /** A last operand that is always this constant. */
  last?: number;
}

const plain = (opcode: Spv, op: Opcode, capability?: string): IntrinsicForm => ({ opcode, op, capability });

const subgroup = (opcode: Spv, op: Opcode, feature: string, rest?: Partial<IntrinsicForm>): IntrinsicForm => ({
  ...plain(opcode, op, `GroupNonUniform${feature}`),
  scoped: true,
  ...rest,
});

/** Where an intrinsic has two forms, the writer takes the first unless the source had only the other's capability. */
export const INTRINSICS: readonly IntrinsicForm[] = [
  plain(Spv.DPdx, Op.ddx),
  plain(Spv.DPdy, Op.ddy),
  plain(Spv.Fwidth, Op.fwidth),
  plain(Spv.DPdxFine, Op.ddx_fine, 'DerivativeControl'),
  plain(Spv.DPdyFine, Op.ddy_fine, 'DerivativeControl'),
  plain(Spv.FwidthFine, Op.fwidth_fine, 'DerivativeControl'),
  plain(Spv.DPdxCoarse, Op.ddx_coarse, 'DerivativeControl'),
  plain(Spv.DPdyCoarse, Op.ddy_coarse, 'DerivativeControl'),
  plain(Spv.FwidthCoarse, Op.fwidth_coarse, 'DerivativeControl'),
  plain(Spv.DemoteToHelperInvocation, Op.demote, 'DemoteToHelperInvocation'),
  plain(Spv.IsHelperInvocationEXT, Op.is_helper_invocation, 'DemoteToHelperInvocation'),
  plain(Spv.EmitVertex, Op.emit_vertex),
  plain(Spv.EndPrimitive, Op.end_primitive),
  plain(Spv.BeginInvocationInterlockEXT, Op.begin_interlock),
  plain(Spv.EndInvocationInterlockEXT, Op.end_interlock),
  plain(Spv.ImageSparseTexelsResident, Op.sparse_resident, 'SparseResidency'),
  plain(Spv.GroupNonUniformQuadAllKHR, Op.quad_all, 'QuadControlKHR'),
  plain(Spv.GroupNonUniformQuadAnyKHR, Op.quad_any, 'QuadControlKHR'),
  subgroup(Spv.GroupNonUniformElect, Op.elect, ''),
  subgroup(Spv.GroupNonUniformAll, Op.vote_all, 'Vote'),
  subgroup(Spv.GroupNonUniformAny, Op.vote_any, 'Vote'),
  subgroup(Spv.GroupNonUniformAllEqual, Op.vote_ieq, 'Vote'),
  subgroup(Spv.GroupNonUniformAllEqual, Op.vote_feq, 'Vote'),
  subgroup(Spv.GroupNonUniformBallot, Op.ballot, 'Ballot'),
  subgroup(Spv.GroupNonUniformInverseBallot, Op.inverse_ballot, 'Ballot'),
  subgroup(Spv.GroupNonUniformBallotBitExtract, Op.ballot_bit_extract, 'Ballot'),
  subgroup(Spv.GroupNonUniformBallotBitCount, Op.ballot_bit_count, 'Ballot', { group: 0 }),
  subgroup(Spv.GroupNonUniformBallotBitCount, Op.ballot_bit_count_inclusive, 'Ballot', { group: 1 }),
  subgroup(Spv.GroupNonUniformBallotBitCount, Op.ballot_bit_count_exclusive, 'Ballot', { group: 2 }),
  subgroup(Spv.GroupNonUniformBallotFindLSB, Op.ballot_find_lsb, 'Ballot'),
  subgroup(Spv.GroupNonUniformBallotFindMSB, Op.ballot_find_msb, 'Ballot'),
  subgroup(Spv.GroupNonUniformBroadcast, Op.read_invocation, 'Ballot'),
  subgroup(Spv.GroupNonUniformBroadcastFirst, Op.read_first_invocation, 'Ballot'),
  subgroup(Spv.GroupNonUniformShuffle, Op.shuffle, 'Shuffle'),
  subgroup(Spv.GroupNonUniformShuffleXor, Op.shuffle_xor, 'Shuffle'),
  subgroup(Spv.GroupNonUniformShuffleUp, Op.shuffle_up, 'ShuffleRelative'),
  subgroup(Spv.GroupNonUniformShuffleDown, Op.shuffle_down, 'ShuffleRelative'),
  subgroup(Spv.GroupNonUniformRotateKHR, Op.rotate, 'RotateKHR'),
  subgroup(Spv.GroupNonUniformQuadBroadcast, Op.quad_broadcast, 'Quad'),
  subgroup(Spv.GroupNonUniformQuadSwap, Op.quad_swap_horizontal, 'Quad', { last: 0 }),
  subgroup(Spv.GroupNonUniformQuadSwap, Op.quad_swap_vertical, 'Quad', { last: 1 }),
  subgroup(Spv.GroupNonUniformQuadSwap, Op.quad_swap_diagonal, 'Quad', { last: 2 }),
  plain(Spv.SubgroupAllKHR, Op.vote_all, 'SubgroupVoteKHR'),
  plain(Spv.SubgroupAnyKHR, Op.vote_any, 'SubgroupVoteKHR'),
  plain(Spv.SubgroupAllEqualKHR, Op.vote_ieq, 'SubgroupVoteKHR'),
  plain(Spv.SubgroupAllEqualKHR, Op.vote_feq, 'SubgroupVoteKHR'),
  plain(Spv.SubgroupBallotKHR, Op.ballot, 'SubgroupBallotKHR'),
  plain(Spv.SubgroupReadInvocationKHR, Op.read_invocation, 'SubgroupBallotKHR'),
  plain(Spv.SubgroupFirstInvocationKHR, Op.read_first_invocation, 'SubgroupBallotKHR'),
];

/** By group operation. */
export const SCANS: readonly Opcode[] = [Op.reduce, Op.inclusive_scan, Op.exclusive_scan];
export const CLUSTERED_REDUCE = 3;

/** From GroupNonUniformIAdd on, in order. The last three are for booleans. */
export const REDUCTIONS = 'iadd fadd imul fmul imin umin fmin imax umax fmax iand ior ixor iand ior ixor'.split(' ');

export const ATOMICS: readonly [Spv, AtomicOp][] = [
  [Spv.AtomicIAdd, 'iadd'],
  [Spv.AtomicISub, 'isub'],
  [Spv.AtomicSMin, 'imin'],
  [Spv.AtomicUMin, 'umin'],
  [Spv.AtomicSMax, 'imax'],
  [Spv.AtomicUMax, 'umax'],
  [Spv.AtomicAnd, 'iand'],
  [Spv.AtomicOr, 'ior'],
  [Spv.AtomicXor, 'ixor'],
  [Spv.AtomicFAddEXT, 'fadd'],
  [Spv.AtomicFMinEXT, 'fmin'],
  [Spv.AtomicFMaxEXT, 'fmax'],
  [Spv.AtomicExchange, 'xchg'],
  [Spv.AtomicCompareExchange, 'cmpxchg'],
];

/** The sampling instructions are numbered by these three bits, from ImageSampleImplicitLod or its sparse twin. */
export const enum Sampling {
  ExplicitLod = 1,
  Dref = 2,
  Proj = 4,
}

/** Other image reads, each with its sparse twin. */
export const SPARSE_READS: readonly [Spv, Spv][] = [
  [Spv.ImageFetch, Spv.ImageSparseFetch],
  [Spv.ImageGather, Spv.ImageSparseGather],
  [Spv.ImageDrefGather, Spv.ImageSparseDrefGather],
  [Spv.ImageRead, Spv.ImageSparseRead],
];

export const TEXEL_ACCESS: readonly [ImageOperands, Access][] = [
  [ImageOperands.MakeTexelAvailable, Access.MakeAvailable],
  [ImageOperands.MakeTexelVisible, Access.MakeVisible],
  [ImageOperands.NonPrivateTexel, Access.NonPrivate],
  [ImageOperands.VolatileTexel, Access.Volatile],
  [ImageOperands.Nontemporal, Access.Nontemporal],
];
