/** Which GLSL a shader is written in, and what each version and extension offers. */
import { STAGES, type Stage } from '../../../ir/attributes.ts';
import { impliedBy, isExtensionOf } from './extensions.ts';

const NEVER = 1000;
/** In the order of `STAGES`. */
const STAGE_TAGS = ['vert', 'tesc', 'tese', 'geom', 'frag', 'comp'];

/** What follows `#version`. */
export function versionLine({
  version,
  es,
  isCompatibility,
}: Pick<Dialect, 'version' | 'es' | 'isCompatibility'>): string {
  return `${version}${es && version > 100 ? ' es' : isCompatibility && version >= 150 ? ' compatibility' : ''}`;
}

export function versionName(version: number, es: boolean): string {
  return `GLSL ${es ? 'ES ' : ''}${(version / 100).toFixed(2)}`;
}

/** `a, b or c`. */
export function alternatives(items: readonly string[]): string {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} or ${items.at(-1)}` : items.join('');
}

/** Where a part of the language exists. */
export class Feature {
  desktopStart = NEVER;
  /** The first version that has it only in the compatibility profile. */
  desktopEnd = NEVER;
  esStart = NEVER;
  esEnd = NEVER;
  readonly extensions: string[] = [];
  /** A bit for each of `STAGES`. */
  stages = -1;

  /**
   * @param text Words that each grant it: `130` and `300es` from that version on, `110-140` and `100-300es` until
   * the second one, or an extension without its `GL_`. `@vert,frag` restricts all of them to those stages.
   */
  constructor(text: string) {
    for (const word of text.split(' ')) {
      const versions = /^(\d+)(?:-(\d+))?(es)?$/.exec(word);
      if (versions !== null) {
        const range = [Number(versions[1]), Number(versions[2] ?? NEVER)];
        if (versions[3]) [this.esStart, this.esEnd] = range;
        else [this.desktopStart, this.desktopEnd] = range;
      } else if (word.startsWith('@')) {
        this.stages = STAGE_TAGS.reduce((mask, tag, i) => (word.includes(tag) ? mask | (1 << i) : mask), 0);
      } else this.extensions.push(word);
    }
  }
}

export const feature = (text: string): Feature => new Feature(text);

export const EVERYWHERE = feature('110 100es');
export const INTEGERS = feature('130 300es EXT_gpu_shader4');
export const DOUBLES = feature('400 ARB_gpu_shader_fp64 EXT_shader_explicit_arithmetic_types_float64');
export const INT64 = feature('ARB_gpu_shader_int64 EXT_shader_explicit_arithmetic_types_int64');
export const INT16 = feature('EXT_shader_explicit_arithmetic_types_int16 EXT_shader_16bit_storage');
export const INT8 = feature('EXT_shader_explicit_arithmetic_types_int8 EXT_shader_8bit_storage');
export const FLOAT16 = feature('EXT_shader_explicit_arithmetic_types_float16 EXT_shader_16bit_storage');
/** What Vulkan adds to the language is open to every version that Vulkan takes. */
export const VULKAN = feature('140 310es');
export const ARRAY_VALUES = feature('120 300es');
export const ARRAYS_OF_ARRAYS = feature('430 310es ARB_arrays_of_arrays');
export const PACK_420 = feature('420 ARB_shading_language_420pack');
export const ENHANCED_LAYOUTS = feature('440 ARB_enhanced_layouts');
export const GPU_SHADER_5 = feature('400 320es ARB_gpu_shader5 EXT_gpu_shader5');
export const NONUNIFORM = feature('EXT_nonuniform_qualifier');
export const UNIFORM_BLOCKS = feature('140 300es ARB_uniform_buffer_object');

const RECTANGLES = 'ARB_texture_rectangle';

/** What took the place of a word that later versions dropped. */
const SUCCESSORS: [RegExp, string][] = [
  [/^attribute$/, "'in'"],
  [/^varying$/, "'in' or 'out'"],
  [/^gl_Frag(Color|Data)$/, "an 'out' variable"],
  [/^texture(?:\dD|Cube)(\w*)$/, "'texture$1'"],
];

export const DESKTOP_VERSIONS = [110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450, 460];
export const ES_VERSIONS = [100, 300, 310, 320];

export class Dialect {
  /** Those that are enabled, without their `GL_`. */
  readonly extensions = new Set<string>();
  /** The source did not say its version. */
  isAssumed = false;
  private readonly stageBit: number;
  /** Desktop drivers have this extension enabled until a shader disables it. */
  private hasRectangles: boolean;

  constructor(
    readonly stage: Stage,
    readonly version: number,
    readonly es: boolean,
    private readonly compatibilityProfile = false,
  ) {
    this.stageBit = 1 << STAGES.indexOf(stage);
    this.hasRectangles = !es;
  }

  get name(): string {
    return versionName(this.version, this.es);
  }

  get isCompatibility(): boolean {
    return this.compatibilityProfile || this.extensions.has('ARB_compatibility');
  }

  get isModernEs(): boolean {
    return this.es && this.version >= 300;
  }

  /** Whether it is at least that version of desktop GLSL, or of GLSL ES. */
  since(desktop: number, es = NEVER): boolean {
    return this.version >= (this.es ? es : desktop);
  }

  has(feature: Feature): boolean {
    return this.isForStage(feature) && this.hasInSomeStage(feature);
  }

  hasInSomeStage(feature: Feature): boolean {
    if (this.since(feature.desktopStart, feature.esStart) && !this.hasRemoved(feature)) return true;
    if (this.hasRectangles && feature.extensions[0] === RECTANGLES) return true;
    if (this.extensions.size === 0) return false;
    for (const extension of feature.extensions) if (this.extensions.has(extension)) return true;
    return false;
  }

  isForStage(feature: Feature): boolean {
    return (feature.stages & this.stageBit) !== 0;
  }

  /** The end of a sentence about something that this dialect lacks, which may be a word. */
  whyNot(feature: Feature, word = ''): string {
    if (!this.isForStage(feature)) return `is not available in a ${this.stage} shader`;
    if (this.hasRemoved(feature)) {
      const profile = this.version < 150 ? 'GL_ARB_compatibility' : 'the compatibility profile';
      const successor = SUCCESSORS.find(([pattern]) => pattern.test(word));
      const hint = successor ? `; use ${word.replace(...successor)}` : '';
      return `${this.es ? 'is gone from' : `needs ${profile} in`} ${this.name}${hint}`;
    }
    const start = this.es ? feature.esStart : feature.desktopStart;
    const ways = feature.extensions.filter((name) => this.supports(name)).map((name) => `GL_${name}`);
    if (start !== NEVER) ways.unshift(versionName(start, this.es));
    const self = this.isAssumed ? 'a shader without #version is' : 'this is';
    return ways.length > 0 ? `needs ${alternatives(ways)}, and ${self} ${this.name}` : `is not in ${this.name}`;
  }

  supports(extension: string): boolean {
    return isExtensionOf(this.es, extension);
  }

  setExtension(extension: string, enabled: boolean): void {
    if (extension === RECTANGLES) this.hasRectangles = enabled;
    if (enabled) this.extensions.add(extension);
    else this.extensions.delete(extension);
    for (const implied of impliedBy(extension)) this.setExtension(implied, enabled);
  }

  private hasRemoved(feature: Feature): boolean {
    return this.es ? this.version >= feature.esEnd : this.version >= feature.desktopEnd && !this.isCompatibility;
  }
}
