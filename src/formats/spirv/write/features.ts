/** The version, capabilities and extensions that a module declares: those of SPIR-V input, and what is used. */
import type { Qualifiers, Stage, VariableMode } from '../../../ir/attributes.ts';
import { UsageError } from '../../../ir/diagnostics.ts';
import type { Module } from '../../../ir/module.ts';
import { type ImageInfo, type ImageType, someLeaf, type Type } from '../../../ir/types.ts';
import { BUILT_INS, CAPABILITIES, IMAGE_FORMATS } from '../grammar.generated.ts';
import { computesWith } from './narrow.ts';

/** The newest SPIR-V that each Vulkan takes. */
const VERSION_LIMITS = new Map([
  ['vulkan', '1.0'],
  ['vulkan1.0', '1.0'],
  ['vulkan1.1', '1.3'],
  ['vulkan1.1spv1.4', '1.4'],
  ['vulkan1.2', '1.5'],
  ['vulkan1.3', '1.6'],
  ['vulkan1.4', '1.6'],
]);

/** The capabilities that let memory of each mode hold 8-bit and 16-bit scalars. */
const NARROW_STORAGE: Partial<Record<VariableMode, [string, string]>> = {
  ssbo: ['StorageBuffer8BitAccess', 'StorageBuffer16BitAccess'],
  global: ['StorageBuffer8BitAccess', 'StorageBuffer16BitAccess'],
  ubo: ['UniformAndStorageBuffer8BitAccess', 'UniformAndStorageBuffer16BitAccess'],
  push_const: ['StoragePushConstant8', 'StoragePushConstant16'],
  shader_in: ['Int8', 'StorageInputOutput16'],
  shader_out: ['Int8', 'StorageInputOutput16'],
};

const isNarrow = ({ bits }: Type): boolean => bits === 8 || bits === 16;

const capabilityOf = ({ base, bits }: Type): string => `${base === 'float' ? 'Float' : 'Int'}${bits}`;

export function containsBits(type: Type, bits: number): boolean {
  return someLeaf(type, (leaf) => leaf.bits === bits);
}

/** SPIR-V has no name for WGSL's `bgra8unorm`, so the image that is bound tells the format. */
export function formatOf({ format }: ImageInfo): string {
  return format === undefined || format === 'Bgra8' ? 'Unknown' : format;
}

export class Features {
  /** All are of the form `1.n`, so they compare as strings. */
  version: string;
  readonly capabilities: Set<string>;
  readonly extensions: Set<string>;
  /** SPIR-V input keeps its version, and its declarations have their capabilities already. */
  readonly isGiven: boolean;
  private readonly limit: string;
  private readonly narrowScalars: Type[] = [];

  constructor(
    private readonly module: Module,
    private readonly targetEnv = 'vulkan1.4',
  ) {
    const { language, version = '1.0', capabilities, extensions } = module.origin;
    this.isGiven = language === 'spirv';
    this.version = this.isGiven ? version : '1.0';
    this.capabilities = new Set(this.isGiven ? capabilities : []);
    for (const name of this.capabilities) {
      if (CAPABILITIES.find(name) === undefined) throw module.error(`SPIR-V has no capability ${name}`);
    }
    this.extensions = new Set(this.isGiven ? extensions : []);
    const limit = VERSION_LIMITS.get(targetEnv);
    if (limit === undefined) {
      throw new UsageError(`the target environment must be one of ${[...VERSION_LIMITS.keys()].join(', ')}`);
    }
    this.limit = limit;
    this.needVersion(this.version, 'the input');
    if (!this.isGiven) this.need('Shader');
  }

  needVersion(version: string, what: string): void {
    if (version > this.limit) {
      throw this.module.error(`${what} needs SPIR-V ${version}, which ${this.targetEnv} has not got`);
    }
    if (version > this.version) this.version = version;
  }

  need(capability: string | undefined): void {
    if (capability === undefined || this.capabilities.has(capability)) return;
    this.capabilities.add(capability);
    const [extension = '', core = '1.0'] = CAPABILITIES.find(capability)!.needs;
    if (capability.startsWith('GroupNonUniform') || capability === 'QuadControlKHR') {
      this.needVersion('1.3', capability);
    }
    if (core !== '' && core <= this.version) return;
    if (extension !== '') this.extensions.add(extension);
    else this.needVersion(core, capability);
  }

  /** For what a declaration needs. */
  declare(capability: string | undefined): void {
    if (!this.isGiven) this.need(capability);
  }

  declareScalar(type: Type): void {
    if (type.bits === 64) this.need(capabilityOf(type));
    else if (isNarrow(type) && !this.isGiven) this.narrowScalars.push(type);
  }

  /** Comes last, since a storage capability is enough for narrow scalars that nothing computes with. */
  declareArithmetic(): void {
    for (const type of this.narrowScalars) {
      const isStored = [...this.capabilities].some((name) => name.includes('Storage') && name.includes(`${type.bits}`));
      if (!isStored || computesWith(this.module, type.bits)) this.need(capabilityOf(type));
    }
  }

  declareStorage(type: Type, mode: VariableMode): void {
    if (this.isGiven || !someLeaf(type, isNarrow)) return;
    if (containsBits(type, 8)) this.need(NARROW_STORAGE[mode]?.[0]);
    if (containsBits(type, 16)) this.need(NARROW_STORAGE[mode]?.[1]);
  }

  declareImage({ image, element }: ImageType): void {
    const { dim, arrayed, multisampled } = image;
    const isStorage = image.usage === 'storage';
    const kind = { '1d': '1D', rect: 'Rect', buffer: 'Buffer', cube: arrayed && 'CubeArray' }[dim as string];
    if (kind) this.declare((isStorage ? 'Image' : 'Sampled') + kind);
    if (dim === 'subpass') this.declare('InputAttachment');
    else if (isStorage && multisampled) this.declare('StorageImageMultisample');
    if (isStorage && multisampled && arrayed) this.declare('ImageMSArray');
    if (element.bits === 64) this.declare('Int64ImageEXT');
    const format = IMAGE_FORMATS.find(formatOf(image));
    if (format === undefined) throw this.module.error(`SPIR-V has no texel format ${image.format}`);
    this.declare(format.needs[0]);
  }

  declareInterface({ builtin, sample, stream, perVertex, xfbBuffer }: Qualifiers, stage: Stage): void {
    if (sample) this.declare('SampleRateShading');
    if (stream !== undefined) this.declare('GeometryStreams');
    if (xfbBuffer !== undefined) this.declare('TransformFeedback');
    if (perVertex) this.declare('FragmentBarycentricKHR');
    if (builtin === undefined) return;
    const isLayered = builtin === 'Layer' || builtin === 'ViewportIndex';
    if (builtin === 'ViewportIndex') this.declare('MultiViewport');
    if (stage === 'fragment' && (builtin === 'Layer' || builtin === 'PrimitiveId')) this.declare('Geometry');
    else if (isLayered && stage !== 'geometry' && stage !== 'fragment') this.declare('ShaderViewportIndexLayerEXT');
    else if (builtin === 'PointSize' && stage !== 'vertex') {
      this.declare(stage === 'geometry' ? 'GeometryPointSize' : 'TessellationPointSize');
    } else if (builtin.includes('Subgroup')) this.declare(`GroupNonUniform${builtin.endsWith('Mask') ? 'Ballot' : ''}`);
    else this.declare(BUILT_INS.find(builtin)?.needs[0]);
  }
}
