/** The operations that GLSL has a function for, and the versions that have each. */
import type { Instr } from '../../../ir/instr.ts';
import { type Opcode, opcodeNamed } from '../../../ir/ops/define.ts';
import { lazy } from '../lazy.ts';
import { type Feature, feature } from '../read/dialect.ts';

export interface GlslFunction {
  readonly name: string;
  readonly needs: Feature;
}

const GPU_SHADER_5 = '400 310es ARB_gpu_shader5';
const PACKING = 'ARB_shading_language_packing';
const subgroup = (extension: string): string => `KHR_shader_subgroup_${extension}`;

/** Under each set of versions: opcodes, each with its function unless that is the opcode without its first letter. */
const TABLE: Record<string, string> = {
  '110 100es': `fabs fsign ffloor fceil ffract fsqrt frsq=inversesqrt fexp2 flog2 fexp flog fsin fcos ftan fasin facos
    fatan fatan2=atan fmod fmin fmax fpow fradians fdegrees fclamp fsat=clamp flrp=mix fstep fsmoothstep fdot
    length=length distance=distance normalize=normalize cross=cross faceforward=faceforward reflect=reflect
    refract=refract bany ball`,
  '120 300es': 'outer_product=outerProduct transpose=transpose',
  '130 300es': `ftrunc fround_even=roundEven fsinh fcosh ftanh fasinh facosh fatanh fisnan fisinf iabs isign imin imax
    umin umax iclamp uclamp`,
  '140 300es': 'inverse=inverse',
  '150 300es': 'determinant=determinant',
  '400 320es ARB_gpu_shader5 EXT_gpu_shader5': 'ffma',
  [GPU_SHADER_5]: `ldexp=ldexp frexp_sig=frexp frexp_exp=frexp umul_high=umulExtended imul_high=imulExtended
    bit_count=bitCount bitfield_reverse=bitfieldReverse find_lsb=findLSB ufind_msb=findMSB ifind_msb=findMSB
    ubitfield_extract=bitfieldExtract ibitfield_extract=bitfieldExtract bitfield_insert=bitfieldInsert`,
  [`${GPU_SHADER_5} ${PACKING}`]: `pack_unorm_4x8=packUnorm4x8 pack_snorm_4x8=packSnorm4x8
    unpack_unorm_4x8=unpackUnorm4x8 unpack_snorm_4x8=unpackSnorm4x8`,
  [`400 300es ${PACKING}`]: 'pack_unorm_2x16=packUnorm2x16 unpack_unorm_2x16=unpackUnorm2x16',
  [`420 300es ${PACKING}`]: `pack_snorm_2x16=packSnorm2x16 unpack_snorm_2x16=unpackSnorm2x16
    pack_half_2x16=packHalf2x16 unpack_half_2x16=unpackHalf2x16`,
  '110 300es OES_standard_derivatives': 'ddx=dFdx ddy=dFdy fwidth=fwidth',
  '450 ARB_derivative_control': `ddx_fine=dFdxFine ddy_fine=dFdyFine fwidth_fine=fwidthFine ddx_coarse=dFdxCoarse
    ddy_coarse=dFdyCoarse fwidth_coarse=fwidthCoarse`,
  '400 320es ARB_gpu_shader5 OES_shader_multisample_interpolation': `interp_at_centroid=interpolateAtCentroid
    interp_at_sample=interpolateAtSample interp_at_offset=interpolateAtOffset`,
  ARB_fragment_shader_interlock: 'begin_interlock=beginInvocationInterlockARB end_interlock=endInvocationInterlockARB',
  EXT_demote_to_helper_invocation: 'is_helper_invocation=helperInvocationEXT',
  EXT_shader_quad_control: 'quad_all=subgroupQuadAll quad_any=subgroupQuadAny',
  [subgroup('basic')]: 'elect=subgroupElect',
  [subgroup('vote')]: 'vote_all=subgroupAll vote_any=subgroupAny vote_ieq=subgroupAllEqual vote_feq=subgroupAllEqual',
  [subgroup('ballot')]: `ballot=subgroupBallot inverse_ballot=subgroupInverseBallot
    ballot_bit_extract=subgroupBallotBitExtract ballot_bit_count=subgroupBallotBitCount
    ballot_bit_count_inclusive=subgroupBallotInclusiveBitCount ballot_bit_count_exclusive=subgroupBallotExclusiveBitCount
    ballot_find_lsb=subgroupBallotFindLSB ballot_find_msb=subgroupBallotFindMSB read_invocation=subgroupBroadcast
    read_first_invocation=subgroupBroadcastFirst`,
  [subgroup('shuffle')]: 'shuffle=subgroupShuffle shuffle_xor=subgroupShuffleXor',
  [subgroup('shuffle_relative')]: 'shuffle_up=subgroupShuffleUp shuffle_down=subgroupShuffleDown',
  [subgroup('rotate')]: 'rotate=subgroupRotate',
  [subgroup('quad')]: `quad_broadcast=subgroupQuadBroadcast quad_swap_horizontal=subgroupQuadSwapHorizontal
    quad_swap_vertical=subgroupQuadSwapVertical quad_swap_diagonal=subgroupQuadSwapDiagonal`,
};

export const glslFunctions = lazy(() => {
  const table = new Map<Opcode, GlslFunction>();
  for (const [versions, entries] of Object.entries(TABLE)) {
    const needs = feature(versions);
    for (const entry of entries.split(/\s+/)) {
      const [op, name = op.slice(1)] = entry.split('=');
      table.set(opcodeNamed(op)!, { name, needs });
    }
  }
  return table;
});

/** Whether an operation has doubles, which bring their own `fma`, `frexp` and `ldexp`. */
export function isForDoubles(instr: Instr): boolean {
  return instr.op.inputs[0]?.base === 'float' && instr.op.kind === 'alu' && instr.src(0).type.bits === 64;
}
