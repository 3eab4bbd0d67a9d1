/** Every pass. `--passes` knows each by its name in snake case. `npm run generate` writes this file. */

export { closeLoops } from './close-loops.ts';
export { extractEntryPoint } from './entry-point.ts';
export { assignBindings } from './interface/assign-bindings.ts';
export { assignLocations } from './interface/assign-locations.ts';
export { flattenResourceArrays } from './interface/flatten-resource-arrays.ts';
export { gatherUniforms, splitUniformStructs } from './interface/gather-uniforms.ts';
export { lowerAmul, lowerOddLoads } from './lower/addressing.ts';
export { lowerBitSize } from './lower/alu/bit-size.ts';
export {
  lower64bitPhis,
  lowerAlu,
  lowerFlrp,
  lowerFrexp,
  lowerIdiv,
  lowerInt64,
  lowerPack,
} from './lower/alu/lower-alu.ts';
export { lowerAtomicOrdering } from './lower/atomic-ordering.ts';
export { lowerBlend } from './lower/blend/lower-blend.ts';
export { lowerBoolToFloat, lowerBoolToInt32, lowerBoolToSized } from './lower/bools.ts';
export { combineSamplers } from './lower/combine-samplers.ts';
export { lowerComposites } from './lower/composites.ts';
export { lowerContinue } from './lower/continue.ts';
export { lowerCopies } from './lower/copies.ts';
export { lowerDefinedBehaviour } from './lower/defined-behaviour.ts';
export { lowerDemote } from './lower/demote.ts';
export { flushDenormals } from './lower/denormals.ts';
export { lowerExplicitIo } from './lower/explicit-io.ts';
export { lowerHalt } from './lower/halt.ts';
export { lowerIndirectDerefs } from './lower/indirect-derefs.ts';
export { lowerInitializers } from './lower/initializers.ts';
export { lowerIntToFloat } from './lower/int-to-float.ts';
export { addConstantIoOffsets, recomputeIoBases } from './lower/io/bases.ts';
export { lowerIoGroup, removeIoIndirects, settleIo } from './lower/io/group.ts';
export { fixupIoLocations, sortVaryings } from './lower/io/locations.ts';
export { lowerIo } from './lower/io/lower-io.ts';
export { lowerIoToScalar } from './lower/io/scalar-io.ts';
export { lowerIoToTemporaries } from './lower/io/temporaries.ts';
export { attachTransformFeedback } from './lower/io/transform-feedback.ts';
export { lowerMatrices } from './lower/matrices.ts';
export { lowerMissingDerivatives } from './lower/missing-derivatives.ts';
export { formChannelOperations, formVectorOperations, fuseMultiplyAdds } from './lower/native-operations.ts';
export { lowerReturns } from './lower/returns.ts';
export { lowerAluToScalar, lowerConstantsToScalar, lowerPhisToScalar } from './lower/scalarize.ts';
export { mergeSharedIds } from './lower/shared-ids.ts';
export { splitIoBlocks } from './lower/split-io-blocks.ts';
export { lowerSubgroups } from './lower/subgroups.ts';
export { lowerSwitch } from './lower/switch.ts';
export {
  lower64bitSystemValues,
  lowerBaseInstance,
  lowerBaseVertex,
  lowerFragCoordW,
  lowerHelperInvocation,
  lowerSamplePosition,
} from './lower/system-values.ts';
export { normalizeCubemapCoords } from './lower/tex/cubemap.ts';
export { lowerTex } from './lower/tex/lower-tex.ts';
export { packTextureSources } from './lower/tex/pack-sources.ts';
export { lowerRectangles } from './lower/tex/rectangles.ts';
export { lowerSparseResidency } from './lower/tex/sparse.ts';
export { lowerUniformLayout } from './lower/uniform-layout.ts';
export { lowerWrmasks } from './lower/wrmasks.ts';
export { zeroSharedMemory } from './lower/zero-shared.ts';
export { markDivergence } from './mark-divergence.ts';
export { copyPropVars } from './opt/copy-prop-vars.ts';
export { dce } from './opt/dce.ts';
export { removeDeadVariables } from './opt/dead-variables.ts';
export { deadWriteVars } from './opt/dead-writes.ts';
export { forwardCopies } from './opt/forward-copies.ts';
export { inlineFunctions } from './opt/inline.ts';
export { licm } from './opt/licm.ts';
export { localizeVariables } from './opt/localize.ts';
export { loopUnroll } from './opt/loop-unroll.ts';
export { propagatePrecise } from './opt/precise.ts';
export { removeProvenClamps } from './opt/proven-clamps.ts';
export { shrinkVectors } from './opt/shrink-vectors.ts';
export { splitVariables } from './opt/split-variables.ts';
export {
  algebraic,
  constantFolding,
  copyProp,
  cse,
  deadCf,
  optDeref,
  optIf,
  optUndef,
  peepholeSelect,
  removePhis,
  simplify,
} from './opt/steps.ts';
export { varsToSsa } from './opt/vars-to-ssa.ts';
export { vectorize } from './opt/vectorize.ts';
export { optimize } from './optimize.ts';
export { fromSsa } from './registers/from-ssa.ts';
export { legacyTrivialize } from './registers/legacy.ts';
export { localsToRegs } from './registers/locals-to-regs.ts';
export { regsToSsa } from './registers/regs-to-ssa.ts';
export { trivializeRegisters } from './registers/trivialize.ts';
export { vecToRegs } from './registers/vec-to-regs.ts';
export { repairSsa } from './repair-ssa.ts';
export { fixSpecializations } from './specialize.ts';
export { addStandInUniforms } from './webgpu/added-uniforms.ts';
export { legalizeBarriers } from './webgpu/barriers.ts';
export { splitCombinedSamplers } from './webgpu/combined-samplers.ts';
export { avoidConstantErrors } from './webgpu/constants.ts';
export { typeDepthTextures } from './webgpu/depth-textures.ts';
export { returnAfterDiscards } from './webgpu/discards.ts';
export { exitEndlessLoops } from './webgpu/endless-loops.ts';
export { lowerGlCoordinates } from './webgpu/gl-coordinates.ts';
export { restateMemory } from './webgpu/memory.ts';
export { lowerOperationsForWgsl } from './webgpu/operations.ts';
export { splitResourceArrays } from './webgpu/resource-arrays.ts';
export { separateBindings } from './webgpu/shared-bindings.ts';
export { legalizeTextures } from './webgpu/textures.ts';
export { legalizeVaryings } from './webgpu/varyings.ts';
export { zeroFetchesOutside } from './webgpu/webgl-fetches.ts';
