/** All that the page remembers, and the values that each field may have. */
import { STAGE_BY_EXTENSION } from '../src/formats/detect.ts';
import type { FormatName } from '../src/formats/format.ts';
import { PROFILES, targetOf } from '../src/targets/named.ts';

export interface OutputChoice {
  label: string;
  to: FormatName;
  glslVersion?: string;
}

const glsl = (glslVersion: string, label: string): [string, OutputChoice] => [
  `glsl ${glslVersion}`,
  { label, to: 'glsl', glslVersion },
];

export const OUTPUTS: ReadonlyMap<string, OutputChoice> = new Map([
  ['wgsl', { label: 'WGSL', to: 'wgsl' }],
  ['spirv', { label: 'SPIR-V', to: 'spirv' }],
  glsl('100', 'GLSL ES 1.00'),
  glsl('300 es', 'GLSL ES 3.00'),
  glsl('310 es', 'GLSL ES 3.10'),
  glsl('330', 'GLSL 3.30'),
  glsl('450', 'GLSL 4.50'),
  glsl('vulkan', 'GLSL for Vulkan'),
  ['tgsi', { label: 'TGSI', to: 'tgsi' }],
  ['nir', { label: 'NIR', to: 'nir' }],
]);

export const EXTENSIONS = [...STAGE_BY_EXTENSION.keys(), 'wgsl', 'tgsi', 'nir'];
export const TABS = ['output', 'passes', 'flow', 'costs', 'interface'] as const;
export const ENGINES = ['webgl', 'webgpu', 'cpu'] as const;

export interface Settings {
  source: string;
  name: string;
  /** It tells the language and the stage. */
  extension: string;
  output: string;
  /** Empty for none. */
  target: string;
  /** Empty for all. */
  entry: string;
  optimize: boolean;
  fastMath: boolean;
  minify: boolean;
  tab: (typeof TABS)[number];
  engine: (typeof ENGINES)[number];
}

export const DEFAULTS: Settings = {
  source: '',
  name: 'shader',
  extension: 'frag',
  output: 'wgsl',
  target: '',
  entry: '',
  optimize: true,
  fastMath: false,
  minify: false,
  tab: 'output',
  engine: 'webgl',
};

const CHOICES: Partial<Record<keyof Settings, readonly unknown[]>> = {
  extension: EXTENSIONS,
  output: [...OUTPUTS.keys()],
  target: ['', ...PROFILES.keys()],
  tab: TABS,
  engine: ENGINES,
};

/** Takes the fields that make sense from data of any shape, and the defaults for the rest. */
export function settingsFrom(data: unknown): Settings {
  const fields = Object.entries(DEFAULTS).map(([key, fallback]) => {
    const value = Object(data)[key];
    const fits = typeof value === typeof fallback && (CHOICES[key as keyof Settings]?.includes(value) ?? true);
    return [key, fits ? value : fallback];
  });
  return Object.fromEntries(fields);
}

export function filenameOf({ name, extension }: Settings): string {
  return `${name}.${extension}`;
}

/** Whether the output's format can say what the target lowers to. */
export function fitsTarget({ output, target }: Settings): boolean {
  if (target === '' || output === 'nir') return true;
  return output === 'tgsi' ? target === 'tgsi' : targetOf(target).keepsSourceForm;
}
