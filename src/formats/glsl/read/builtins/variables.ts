/** The built-in variables, constants and structs. A shader gets a definition for one when it first names it. */
import type { VariableMode } from '../../../../ir/attributes.ts';
import { arrayType, I32, member, structType, type Type } from '../../../../ir/types.ts';
import { lazy } from '../../lazy.ts';
import { type Feature, feature } from '../dialect.ts';
import { Is, Precision } from '../tree.ts';
import { typeNamed } from '../types.ts';

/** The size beyond which a built-in array that is declared without one may not grow. */
export const MAX_BUILTIN_LENGTH = 8;
export const MAX_PATCH_VERTICES = 32;
export const MAX_FEEDBACK_STRIDE = 1024;
export const MAX_TEXTURES = 96;

const LEGACY = '110-140';
const GEOMETRY = '150 310es';
const SAMPLES = '400 320es ARB_sample_shading OES_sample_variables';
export const CLIP = '130 EXT_clip_cull_distance';
export const CULL = '450 ARB_cull_distance EXT_clip_cull_distance';
const VERTEX_OUT = '@vert,tese,geom';
const SUBGROUP = 'KHR_shader_subgroup_basic';

const matrices = ['ModelViewMatrix', 'ProjectionMatrix', 'ModelViewProjectionMatrix', 'TextureMatrix[8]'].flatMap(
  (name) => ['', 'Inverse', 'Transpose', 'InverseTranspose'].map((form) => name.replace('Matrix', `Matrix${form}`)),
);

/**
 * Under each `[where]`, a line is a kind, a type, perhaps `mediump`, and names without their `gl_`. `:Name` gives
 * SPIR-V's built-in, and a bare colon the one of the same name. A `vertex` is an output that is in gl_PerVertex.
 * A line that begins with a capital has constants, whose names all begin with its first word.
 */
const VARIABLES = `
[${VERTEX_OUT} 110 100es]
vertex vec4 Position:
vertex float PointSize:
[${VERTEX_OUT} ${CLIP}]
vertex float ClipDistance[]:
[${VERTEX_OUT} ${CULL}]
vertex float CullDistance[]:
[${VERTEX_OUT} ${LEGACY}]
vertex vec4 ClipVertex FrontColor BackColor FrontSecondaryColor BackSecondaryColor TexCoord[]
vertex float FogFragCoord
[@vert ${LEGACY}]
in vec4 Vertex Color SecondaryColor ${[0, 1, 2, 3, 4, 5, 6, 7].map((unit) => `MultiTexCoord${unit}`).join(' ')}
in vec3 Normal
in float FogCoord
[@vert 130 300es EXT_gpu_shader4]
system int VertexID:VertexIndex
[@vert 140 300es ARB_draw_instanced EXT_gpu_shader4]
system int InstanceID:InstanceIndex
[@vert ARB_draw_instanced]
system int InstanceIDARB:InstanceIndex
[@vert 140 310es]
system int VertexIndex: InstanceIndex:
[@vert 460 ANGLE_multi_draw]
system int DrawID:DrawIndex
[@vert 460 ANGLE_base_vertex_base_instance]
system int BaseVertex: BaseInstance:
[@vert ARB_shader_draw_parameters]
system int DrawIDARB:DrawIndex BaseVertexARB:BaseVertex BaseInstanceARB:BaseInstance
[@vert,tese ARB_shader_viewport_layer_array]
out int Layer: ViewportIndex:
[@tesc,tese ${GEOMETRY}]
system int PatchVerticesIn:PatchVertices PrimitiveID:PrimitiveId
[@tesc ${GEOMETRY}]
system int InvocationID:InvocationId
out float TessLevelOuter[4]: TessLevelInner[2]:
[@tese ${GEOMETRY}]
system vec3 TessCoord:
in float TessLevelOuter[4]: TessLevelInner[2]:
[@geom ${GEOMETRY}]
system int PrimitiveIDIn:PrimitiveId
out int PrimitiveID:PrimitiveId Layer:
[@geom 400 310es ARB_gpu_shader5]
system int InvocationID:InvocationId
[@geom 410 ARB_viewport_array]
out int ViewportIndex:
[@frag 110 100es]
system vec4 FragCoord:
system bool FrontFacing:
system vec2 mediump PointCoord:
[@frag 110-420 100-300es]
out vec4 mediump FragColor FragData[8]
[@frag EXT_blend_func_extended]
out vec4 mediump SecondaryFragColorEXT SecondaryFragDataEXT[1]
[@frag 110 300es]
out float FragDepth:
[@frag EXT_frag_depth]
out float FragDepthEXT:FragDepth
[@frag ARB_shader_stencil_export]
out int FragStencilRefARB:FragStencilRefEXT
[@frag ${LEGACY}]
in vec4 Color SecondaryColor TexCoord[]
in float FogFragCoord
[@frag ${CLIP}]
in float ClipDistance[]:
[@frag ${CULL}]
in float CullDistance[]:
[@frag 150 320es EXT_geometry_shader EXT_gpu_shader4]
system int PrimitiveID:PrimitiveId
[@frag 430 320es ARB_fragment_layer_viewport EXT_geometry_shader]
system int Layer:
[@frag 430 ARB_fragment_layer_viewport]
system int ViewportIndex:
[@frag ${SAMPLES}]
system int SampleID:SampleId
system vec2 mediump SamplePosition:
out int SampleMask[1]:
[${SAMPLES}]
uniform int NumSamples
[@frag 400 320es ARB_gpu_shader5 OES_sample_variables]
system int SampleMaskIn[1]:SampleMask
[@frag 450 310es ARB_ES3_1_compatibility]
system bool HelperInvocation:
[@frag EXT_fragment_shader_barycentric]
system vec3 BaryCoordEXT:BaryCoordKHR BaryCoordNoPerspEXT:BaryCoordNoPerspKHR
[@frag EXT_fragment_shading_rate]
system int ShadingRateEXT:ShadingRateKHR
[@vert,geom EXT_fragment_shading_rate]
out int PrimitiveShadingRateEXT:PrimitiveShadingRateKHR
[@frag EXT_fragment_invocation_density]
system ivec2 FragSizeEXT:
system int FragInvocationCountEXT:
[@comp 110 310es]
system uvec3 NumWorkGroups:NumWorkgroups WorkGroupID:WorkgroupId
system uvec3 LocalInvocationID:LocalInvocationId GlobalInvocationID:GlobalInvocationId
system uint LocalInvocationIndex:
[@comp ${SUBGROUP}]
system uint NumSubgroups: SubgroupID:SubgroupId
[${SUBGROUP}]
system uint SubgroupSize: SubgroupInvocationID:SubgroupLocalInvocationId
[KHR_shader_subgroup_ballot]
system uvec4 SubgroupEqMask: SubgroupGeMask: SubgroupGtMask: SubgroupLeMask: SubgroupLtMask:
[EXT_multiview]
system int ViewIndex:
[OVR_multiview2 OVR_multiview]
system uint ViewID_OVR:ViewIndex
[EXT_device_group]
system int DeviceIndex:
[110 100es]
struct DepthRangeParameters float near far diff
uniform DepthRangeParameters DepthRange
[${LEGACY}]
struct PointParameters float size sizeMin sizeMax fadeThresholdSize distanceConstantAttenuation distanceLinearAttenuation distanceQuadraticAttenuation
struct MaterialParameters vec4 emission ambient diffuse specular float shininess
struct LightSourceParameters vec4 ambient diffuse specular position halfVector vec3 spotDirection float spotExponent spotCutoff spotCosCutoff constantAttenuation linearAttenuation quadraticAttenuation
struct LightModelParameters vec4 ambient
struct LightModelProducts vec4 sceneColor
struct LightProducts vec4 ambient diffuse specular
struct FogParameters vec4 color float density start end scale
uniform mat4 ${matrices.join(' ')}
uniform mat3 NormalMatrix
uniform float NormalScale
uniform vec4 ClipPlane[8] TextureEnvColor[8] ${[...'STRQ'].map((axis) => `EyePlane${axis}[8] ObjectPlane${axis}[8]`).join(' ')}
uniform PointParameters Point
uniform MaterialParameters FrontMaterial BackMaterial
uniform LightSourceParameters LightSource[8]
uniform LightModelParameters LightModel
uniform LightModelProducts FrontLightModelProduct BackLightModelProduct
uniform LightProducts FrontLightProduct[8] BackLightProduct[8]
uniform FogParameters Fog
[110 100es]
Max VertexAttribs=16 VertexTextureImageUnits=16 CombinedTextureImageUnits=${MAX_TEXTURES} TextureImageUnits=16 DrawBuffers=8
[110]
Max VertexUniformComponents=1024 FragmentUniformComponents=1024 VaryingFloats=60
[110-140]
Max Lights=8 ClipPlanes=8 TextureUnits=8 TextureCoords=8
[410 100es ARB_ES2_compatibility]
Max VertexUniformVectors=256 FragmentUniformVectors=256 VaryingVectors=15
[300es]
Max VertexOutputVectors=16 FragmentInputVectors=15
[130 300es EXT_gpu_shader4]
Max ProgramTexelOffset=7
Min ProgramTexelOffset=-8
[130]
Max VaryingComponents=60
[${CLIP}]
Max ClipDistances=8
[${CULL}]
Max CullDistances=8 CombinedClipAndCullDistances=8
[150 320es EXT_geometry_shader]
Max VertexOutputComponents=64 FragmentInputComponents=128
MaxGeometry InputComponents=64 OutputComponents=128 TextureImageUnits=16 OutputVertices=256
MaxGeometry TotalOutputComponents=1024 UniformComponents=1024 VaryingComponents=64
[400 320es ARB_tessellation_shader EXT_tessellation_shader]
Max PatchVertices=32 TessGenLevel=64 TessPatchComponents=120 TessControlTotalOutputComponents=4096
MaxTessControl InputComponents=128 OutputComponents=128 TextureImageUnits=16 UniformComponents=1024
MaxTessEvaluation InputComponents=128 OutputComponents=128 TextureImageUnits=16 UniformComponents=1024
[410 ARB_viewport_array]
Max Viewports=16
[420 310es ARB_shader_image_load_store]
Max ImageUnits=8 CombinedImageUnitsAndFragmentOutputs=8 ImageSamples=0
Max* ImageUniforms=8
[420 310es ARB_shader_atomic_counters]
Max AtomicCounterBindings=8 AtomicCounterBufferSize=16384
Max* AtomicCounters=8 AtomicCounterBuffers=8
[430 310es ARB_compute_shader]
MaxCompute WorkGroupCount=65535,65535,65535 WorkGroupSize=1024,1024,64 UniformComponents=1024 TextureImageUnits=16
[430 310es ARB_ES3_1_compatibility]
Max CombinedShaderOutputResources=8
[440 ARB_enhanced_layouts]
MaxTransformFeedback Buffers=4 InterleavedComponents=256
[450 320es ARB_ES3_1_compatibility OES_sample_variables]
Max Samples=4
[EXT_blend_func_extended]
Max DualSourceDrawBuffersEXT=1
[EXT_fragment_shading_rate]
ShadingRateFlag 2VerticalPixelsEXT=1 4VerticalPixelsEXT=2 2HorizontalPixelsEXT=4 4HorizontalPixelsEXT=8
[KHR_memory_scope_semantics]
Scope Device=1 Workgroup=2 Subgroup=3 Invocation=4 QueueFamily=5
Semantics Relaxed=0 Acquire=2 Release=4 AcquireRelease=8 MakeAvailable=8192 MakeVisible=16384 Volatile=32768
StorageSemantics None=0 Buffer=64 Shared=256 Image=2048 Output=4096`;

/** What the star of `Max*` stands for. */
const LIMITED_STAGES = ['Vertex', 'TessControl', 'TessEvaluation', 'Geometry', 'Fragment', 'Compute', 'Combined'];

const MODES: Record<string, [VariableMode, Is]> = {
  vertex: ['shader_out', Is.Out],
  out: ['shader_out', Is.Out],
  in: ['shader_in', Is.In],
  system: ['system_value', Is.In],
  uniform: ['uniform', Is.Uniform],
};

export interface BuiltinVariable {
  name: string;
  feature: Feature;
  type: Type;
  /** Null for the name of a struct. */
  mode: VariableMode | null;
  is: Is;
  precision: Precision;
  builtin: string;
  isPerVertex: boolean;
  /** The components of a constant. */
  values: number[] | null;
}

function parseStruct([name, ...words]: string[]): Type {
  let type: Type = I32;
  const members = words.flatMap((word) => {
    if (!/^(float|vec\d)$/.test(word)) return member(word, type);
    type = typeNamed(word);
    return [];
  });
  return structType(`gl_${name}`, members);
}

/** Several of one name are for different stages. */
export const builtinVariables = lazy(() => {
  const table = new Map<string, BuiltinVariable[]>();
  let where = feature('110');
  const add = (name: string, type: Type, facts: Partial<BuiltinVariable>): void => {
    const plain = {
      mode: null,
      is: Is.Plain,
      precision: Precision.High,
      builtin: '',
      isPerVertex: false,
      values: null,
    };
    const variable = { name: `gl_${name}`, feature: where, type, ...plain, ...facts };
    table.set(variable.name, [...(table.get(variable.name) ?? []), variable]);
  };
  for (const line of VARIABLES.trim().split('\n')) {
    const [kind, ...words] = line.split(' ');
    if (line.startsWith('[')) where = feature(line.slice(1, -1));
    else if (kind === 'struct') add(words[0], parseStruct(words), {});
    else if (/^[A-Z]/.test(kind)) {
      const prefixes = kind === 'Max*' ? LIMITED_STAGES.map((stage) => `Max${stage}`) : [kind];
      for (const word of words) {
        const [name, ...digits] = word.split(/[=,]/);
        const facts = {
          mode: 'constant',
          is: Is.Const,
          precision: Precision.None,
          values: digits.map(Number),
        } as const;
        for (const prefix of prefixes) add(prefix + name, digits.length > 1 ? typeNamed('ivec3') : I32, facts);
      }
    } else {
      const typeWord = words.shift()!;
      const element = table.get(`gl_${typeWord}`)?.[0].type ?? typeNamed(typeWord);
      const precision = words[0] === 'mediump' && words.shift() ? Precision.Medium : Precision.High;
      const [mode, is] = MODES[kind];
      for (const word of words) {
        const [, name, length, builtin] = /(\w+)(?:\[(\d*)\])?(?::(\w*))?/.exec(word)!;
        const type = length === undefined ? element : arrayType(element, Number(length));
        add(name, type, {
          mode,
          is,
          precision,
          builtin: builtin === '' ? name : (builtin ?? ''),
          isPerVertex: kind === 'vertex',
        });
      }
    }
  }
  return table;
});
