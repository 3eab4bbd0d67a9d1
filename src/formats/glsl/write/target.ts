/** The version of GLSL that is being written: what it has, which extensions it needs, and what it must refuse. */
import type { Stage } from '../../../ir/attributes.ts';
import { type Span, UsageError } from '../../../ir/diagnostics.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import {
  DESKTOP_VERSIONS,
  Dialect,
  ES_VERSIONS,
  type Feature,
  feature,
  versionLine,
  versionName,
} from '../read/dialect.ts';
import { contains } from '../read/types.ts';

type Place = { span: Span } | undefined;

/** Extensions that a version of GLSL ES has in place of what later versions have built in, or that WebGL offers. */
const ES_EXTENSIONS: Record<number, RegExp> = {
  100: /derivatives$|texture_lod|frag_depth|draw_buffers|image_external$|blend_func|multi_draw/,
  300: /ANGLE|OVR|clip_cull|blend_func|conservative|sample_variables|interpolation|image_external|shadow_lod/,
};

const VULKAN_ONLY =
  /buffer_reference|debug_printf|demote|device_group|EXT_multiview|nonuniform|samplerless|scalar_block|explicit_arithmetic|bit_storage|atomic_float/;

/** Nothing of these is left once the source is read. */
const READER_ONLY = /^GOOGLE|include$|subroutine|control_flow|null_initializer|demote|terminate/;

const WEBGL_2_TWINS = new Map([
  ['OVR_multiview', 'OVR_multiview2'],
  ['EXT_clip_cull_distance', 'ANGLE_clip_cull_distance'],
  ['OES_EGL_image_external', 'OES_EGL_image_external_essl3'],
]);

const VULKAN_VERSION = 450;

/** Whether a GLSL source declared something that only Vulkan has. */
function isForVulkan({ name, mode, type, qualifiers }: Variable): boolean {
  if (qualifiers.set !== undefined && !qualifiers.assigned?.includes('set')) return true;
  if (mode === 'push_const' || /^gl_(Vertex|Instance|View)Index$/.test(name)) return true;
  return contains(
    type,
    (part) =>
      part.kind === 'sampler' ||
      (part.kind === 'image' && (part.image.usage === 'texture' || part.image.dim === 'subpass')),
  );
}

/** GLSL stays in its own version, and everything else becomes GLSL for Vulkan. */
function defaultVersion({ origin, variables, specializations }: Module): string {
  if (origin.language !== 'glsl' || origin.version === undefined) return 'vulkan';
  const needsVulkan = !specializations.body.isEmpty || variables.some(isForVulkan);
  return needsVulkan ? 'vulkan' : origin.version;
}

export class Target {
  readonly vulkan: boolean;
  readonly version: number;
  readonly es: boolean;
  readonly stage: Stage;
  /** Whether the output needs the fixed-function built-ins of desktop OpenGL. */
  isCompatibility: boolean;
  /** With the extensions that the output has turned on so far. */
  readonly language: Dialect;
  private readonly enabled = new Set<string>();
  private readonly features = new Map<string, Feature>();

  constructor(
    readonly module: Module,
    wanted = defaultVersion(module),
  ) {
    const [, digits, profile] = /^(\d+)\s*(es|core|compatibility)?$/.exec(wanted.trim()) ?? [];
    this.vulkan = wanted === 'vulkan';
    this.version = this.vulkan ? VULKAN_VERSION : Number(digits);
    this.es = ES_VERSIONS.includes(this.version);
    if (
      this.es ? profile !== undefined && profile !== 'es' : !DESKTOP_VERSIONS.includes(this.version) || profile === 'es'
    ) {
      throw new UsageError(
        `there is no GLSL version '${wanted}': use '100', '300 es', '310 es', '330', '450' or 'vulkan'`,
      );
    }
    this.isCompatibility = profile === 'compatibility';
    this.stage = module.entry.stage;
    this.language = new Dialect(this.stage, this.version, this.es);
    const { language, version, extensions = [] } = module.origin;
    if (language !== 'glsl' || this.vulkan || version?.split(' ')[0] !== String(this.version)) return;
    // An extension may matter by its presence alone, so a shader that stays in its version keeps them.
    for (const name of extensions.map((full) => full.slice('GL_'.length))) {
      if (!this.language.extensions.has(name) && !READER_ONLY.test(name)) this.enable(name);
    }
  }

  get name(): string {
    return this.vulkan ? 'GLSL for Vulkan' : versionName(this.version, this.es);
  }

  /** Whether precision qualifiers mean anything. */
  get hasPrecision(): boolean {
    return this.es || this.vulkan;
  }

  /** Whether it is one of the versions with `attribute`, `varying` and `texture2D`. */
  get isLegacy(): boolean {
    return this.version < 130;
  }

  since(desktop: number, es?: number): boolean {
    return this.language.since(desktop, es);
  }

  /** Whether the version has a feature, with the extensions that are on. */
  has(needs: Feature | string): boolean {
    return this.language.has(this.parse(needs));
  }

  /** Whether the feature can be had, through an extension if need be, which is then turned on. */
  obtain(needs: Feature | string): boolean {
    const wanted = this.parse(needs);
    if (this.has(wanted)) return true;
    const name = wanted.extensions.find((candidate) => this.mayEnable(candidate, wanted));
    if (name === undefined || !this.language.isForStage(wanted)) return false;
    this.enable((this.version === 300 && WEBGL_2_TWINS.get(name)) || name);
    return true;
  }

  /** @param what Names the feature in the refusal: `storage buffers`. */
  require(needs: Feature | string, what: string, at?: Place): void {
    if (this.obtain(needs)) return;
    const wanted = this.parse(needs);
    const start = this.es ? wanted.esStart : wanted.desktopStart;
    const isLater = start > this.version && (this.es ? ES_VERSIONS : DESKTOP_VERSIONS).includes(start);
    throw this.refusal(
      what,
      at,
      isLater && !this.vulkan ? `: the first version that can is ${versionName(start, this.es)}` : '',
    );
  }

  requireVulkan(what: string, at?: Place): void {
    if (!this.vulkan) throw this.refusal(what, at, ": only the version 'vulkan' can");
  }

  refusal(what: string, at?: Place, advice = ''): Error {
    return this.module.error(`${this.name} cannot express ${what}${advice}`, at);
  }

  /** The `#version` and `#extension` lines. */
  directives(minify: boolean): string {
    const lines = minify && this.version === 100 ? [] : [`#version ${versionLine(this)}\n`];
    for (const name of this.enabled) lines.push(`#extension GL_${name}${minify ? ':' : ' : '}enable\n`);
    return lines.join('');
  }

  private parse(needs: Feature | string): Feature {
    if (typeof needs !== 'string') return needs;
    if (!this.features.has(needs)) this.features.set(needs, feature(needs));
    return this.features.get(needs)!;
  }

  private enable(name: string): void {
    this.enabled.add(name);
    this.language.setExtension(name, true);
  }

  /** A driver of an older desktop version need not have what a later one added, so that is refused. */
  private mayEnable(name: string, wanted: Feature): boolean {
    if (VULKAN_ONLY.test(name) && !this.vulkan) return false;
    if (this.vulkan && /^OVR/.test(name)) return false;
    if (!this.language.supports(name) && !wanted.extensions.every((other) => /^ARB_sparse/.test(other))) return false;
    if (this.es) return ES_EXTENSIONS[this.version]?.test(name) ?? !/^ANGLE|^ARB|external$/.test(name);
    if (name === 'ARB_gpu_shader_int64') return this.version >= 400;
    return this.version >= 330 && (name === 'ARB_shading_language_packing' || wanted.desktopStart > VULKAN_VERSION);
  }
}
