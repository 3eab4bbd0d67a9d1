/** Which words are keywords, in which versions. */
import { type Type, U32, VOID } from '../../../../ir/types.ts';
import { lazy } from '../../lazy.ts';
import { type Dialect, type Feature, feature } from '../dialect.ts';
import { Is } from '../tree.ts';
import { namedTypes } from '../types.ts';
import { Tok } from './tokens.ts';
import { type Word, WordMap } from './words.ts';

interface Keyword {
  kind: Tok;
  type: Type;
  qualifier: Is;
  feature: Feature | null;
  /** Where it is no keyword but still may not be a name. */
  reserved: Feature | null;
}

const ALWAYS = '110 100es';
const MEMORY = '420 310es ARB_shader_image_load_store ARB_shader_storage_buffer_object';
const SCOPES = 'KHR_memory_scope_semantics';
const INTERPOLATION = '130 300es EXT_gpu_shader4';
const LAYOUT = `140 300es ARB_explicit_attrib_location ARB_explicit_uniform_location ARB_uniform_buffer_object
ARB_fragment_coord_conventions ARB_conservative_depth ARB_separate_shader_objects ARB_shading_language_420pack
ARB_compute_shader ARB_tessellation_shader ARB_shader_image_load_store ARB_shader_atomic_counters
ARB_shader_storage_buffer_object EXT_separate_shader_objects`.replaceAll('\n', ' ');

const STATEMENTS: Record<string, Record<string, Tok>> = {
  [ALWAYS]: {
    struct: Tok.Struct,
    true: Tok.True,
    false: Tok.False,
    if: Tok.If,
    else: Tok.Else,
    for: Tok.For,
    while: Tok.While,
    do: Tok.Do,
    break: Tok.Break,
    continue: Tok.Continue,
    return: Tok.Return,
    discard: Tok.Discard,
  },
  '130 100es': { precision: Tok.Precision },
  '130 300es': { switch: Tok.Switch, case: Tok.Case, default: Tok.Default },
  EXT_demote_to_helper_invocation: { demote: Tok.Demote },
  EXT_terminate_invocation: { terminateInvocation: Tok.Discard },
};

const QUALIFIERS: [string, Record<string, Is>][] = [
  [ALWAYS, { const: Is.Const, in: Is.In, out: Is.Out, inout: Is.InOut, uniform: Is.Uniform }],
  ['110 100-300es', { attribute: Is.Attribute, varying: Is.Varying }],
  ['130 100es', { lowp: Is.Lowp, mediump: Is.Mediump, highp: Is.Highp }],
  ['120 100es', { invariant: Is.Invariant }],
  ['120 300es EXT_gpu_shader4', { centroid: Is.Centroid }],
  [INTERPOLATION, { flat: Is.Flat, smooth: Is.Smooth }],
  ['130 EXT_gpu_shader4 NV_shader_noperspective_interpolation', { noperspective: Is.NoPerspective }],
  [LAYOUT, { layout: Is.Layout }],
  ['400 320es ARB_gpu_shader5 OES_shader_multisample_interpolation', { sample: Is.Sample }],
  ['400 320es ARB_gpu_shader5 EXT_gpu_shader5', { precise: Is.Precise }],
  ['400 320es ARB_tessellation_shader EXT_tessellation_shader', { patch: Is.Patch }],
  ['400 ARB_shader_subroutine', { subroutine: Is.Subroutine }],
  ['430 310es ARB_shader_storage_buffer_object', { buffer: Is.Buffer }],
  ['430 310es ARB_compute_shader', { shared: Is.Shared }],
  // These promise less than `coherent` does.
  [SCOPES, { devicecoherent: Is.Coherent, queuefamilycoherent: Is.Coherent, workgroupcoherent: Is.Coherent }],
  [SCOPES, { subgroupcoherent: Is.Coherent, nonprivate: Is.Coherent }],
  [MEMORY, { coherent: Is.Coherent, volatile: Is.Volatile, restrict: Is.Restrict }],
  [MEMORY, { readonly: Is.ReadOnly, writeonly: Is.WriteOnly }],
  ['EXT_nonuniform_qualifier', { nonuniformEXT: Is.NonUniform }],
  ['EXT_fragment_shader_barycentric', { pervertexEXT: Is.PerVertex }],
];

const RESERVED: Record<string, string> = {
  [ALWAYS]: `asm class union enum typedef template this goto switch default inline noinline volatile public static
    extern external interface long short double half fixed unsigned input output hvec2 hvec3 hvec4 dvec2 dvec3 dvec4
    fvec2 fvec3 fvec4 sampler1D sampler3D sampler1DShadow sampler2DShadow sampler2DRect sampler3DRect
    sampler2DRectShadow sizeof cast namespace using attribute varying`,
  '110-140 100-300es': 'packed',
  '130-140': 'row_major image1DShadow image2DShadow image1DArrayShadow image2DArrayShadow',
  '120 100es': 'lowp mediump highp precision',
  '130 100es': 'superp flat',
  '130 300es': `common partition active filter noperspective samplerBuffer image1D image2D image3D imageCube iimage1D
    iimage2D iimage3D iimageCube uimage1D uimage2D uimage3D uimageCube image1DArray image2DArray iimage1DArray
    iimage2DArray uimage1DArray uimage2DArray imageBuffer iimageBuffer uimageBuffer`,
  '420 300es': 'resource coherent restrict readonly writeonly atomic_uint patch sample subroutine',
};

export const keywords = lazy(() => {
  const table = new Map<string, Keyword>();
  const add = (name: string, kind: Tok, feature: Feature | null, type: Type = VOID, qualifier = Is.Plain): void => {
    table.set(name, { kind, type, qualifier, feature, reserved: null });
  };
  for (const [name, named] of namedTypes()) if (named.isKeyword) add(name, Tok.TypeName, named.feature, named.type);
  add('unsigned', Tok.TypeName, feature('EXT_gpu_shader4'), U32);
  for (const [versions, words] of Object.entries(STATEMENTS)) {
    const needs = feature(versions);
    for (const [name, kind] of Object.entries(words)) add(name, kind, needs);
  }
  for (const [versions, words] of QUALIFIERS) {
    const needs = feature(versions);
    for (const [name, qualifier] of Object.entries(words)) add(name, Tok.Qualifier, needs, VOID, qualifier);
  }
  for (const [versions, names] of Object.entries(RESERVED)) {
    const reserved = feature(versions);
    for (const name of names.split(/\s+/)) {
      if (!table.has(name)) add(name, Tok.Reserved, null);
      table.get(name)!.reserved = reserved;
    }
  }
  return table;
});

export const DIRECTIVES = [
  'define',
  'undef',
  'if',
  'ifdef',
  'ifndef',
  'elif',
  'else',
  'endif',
  'include',
  'extension',
  'pragma',
  'line',
  'error',
  'version',
];

/** The names of directives are in it only to be compared faster. */
const known = lazy(
  () =>
    new WordMap<Keyword | undefined>([
      ...keywords(),
      ...DIRECTIVES.map((name): [string, undefined] => [name, undefined]),
    ]),
);

/** Sets what a word is to the parser. It changes when an extension is turned on or off. */
export function classify(word: Word, dialect: Dialect): void {
  const keyword = known().get(word);
  if (keyword === undefined) return;
  word.type = keyword.type;
  word.qualifier = keyword.qualifier;
  if (keyword.feature !== null && dialect.has(keyword.feature)) word.kind = keyword.kind;
  else word.kind = keyword.reserved !== null && dialect.has(keyword.reserved) ? Tok.Reserved : Tok.Name;
}

/** Why a word that other versions know as a keyword is none here; null if it is no such word. */
export function whyNoKeyword({ text, kind }: Word, dialect: Dialect): string | null {
  const needs = keywords().get(text)?.feature;
  if (needs && !dialect.has(needs)) return `'${text}' ${dialect.whyNot(needs, text)}`;
  return kind === Tok.Reserved ? `'${text}' is a reserved word` : null;
}
