/** A shader for each limit of docs/limits.md and each reader that it applies to, which passes that limit. */
import type { FormatName } from '../../src/index.ts';
import { assemble, fragmentShader } from '../support/spirv.ts';

export interface Excess {
  /** Its extension tells the format. */
  filename: string;
  source(): string | Uint32Array;
  message: string;
  /** Lowers it for a target. */
  target?: string;
  /** The output, if only writing that passes the limit. */
  to?: FormatName;
}

export const times = (count: number, text: (i: number) => string, separator = ''): string =>
  Array.from({ length: count }, (_, i) => text(i)).join(separator);

export const glsl = (body: string, declarations = ''): string =>
  `#version 450\nlayout(binding = 0) buffer Data { uint data[]; };\n${declarations}\nvoid main() { ${body} }`;

export const wgsl = (body: string, declarations = ''): string =>
  `@group(0) @binding(0) var<storage, read_write> data: array<u32, 2>;\n${declarations}
   @compute @workgroup_size(1) fn main() { ${body} }`;

const nir = (body: string, declarations = ''): string =>
  `nir 1\n${declarations}\nentry compute main @main() size(1u, 1u, 1u)\nfn @main() {\n${body}\n}`;

const spirv = (declarations: string, body = ''): Uint32Array => assemble(fragmentShader({ declarations, body }));

/** The files that `includes.comp` leads to. Each includes the next. */
export const INCLUDES = new Map(Array.from({ length: 201 }, (_, i) => [`${i}.glsl`, `#include "${i + 1}.glsl"`]));

const MiB = 2 ** 20;
const DEEP = 100_000;
const ARRAY_LENGTHS = 'Constant %int %n2 2; Constant %int %huge 2000000000;';

const excess = (filename: string, message: string, source: Excess['source'], target?: string): Excess => ({
  filename,
  source,
  message,
  target,
});

const SIZES = [
  excess('size.comp', 'larger than the limit of 16 MiB', () => glsl(' '.repeat(16 * MiB))),
  excess('size.wgsl', 'larger than the limit of 16 MiB', () => wgsl(' '.repeat(16 * MiB))),
  excess('size.nir', 'larger than the limit of 16 MiB', () => nir(' '.repeat(16 * MiB))),
  excess('size.tgsi', 'larger than the limit of 16 MiB', () => `COMP${' '.repeat(16 * MiB)}\nEND`),
  excess('size.spv', 'larger than the limit of 16 MiB', () => new Uint32Array(4 * MiB + 1).fill(0x07230203, 0, 1)),
  excess('lines.nir', 'more than 750000 lines', () => nir('demote\n'.repeat(MiB))),
  excess('lines.tgsi', 'more than 200000 lines', () => `COMP\n${'NOP\n'.repeat(MiB)}END`),
  excess('tokens.wgsl', 'more than 1000000 tokens', () => wgsl('data[0]++;'.repeat(2 * DEEP))),
  excess('sources.nir', 'at most 65535 sources', () => nir(`%0: u32 = vec ${'1u, '.repeat(MiB)}1u`)),
  excess(
    'locations.frag',
    'more than 16384 locations in all',
    () => '#version 450\nin vec4 a[9999], b[9999]; void main() {}',
  ),
  excess('entries.wgsl', 'over 1024 entry points', () => times(1025, (i) => `@fragment fn f${i}() {}`)),
  excess('entries.nir', 'over 1024 entry points', () =>
    nir(
      '',
      times(1024, (i) => `entry compute e${i} @main() size(1u, 1u, 1u)\n`),
    ),
  ),
  excess('entries.spv', 'over 1024 entry points', () =>
    assemble(fragmentShader({ head: times(1024, (i) => `EntryPoint 4 %main "e${i}";`) })),
  ),
  excess('bound.spv', 'over the limit of 4194303', () => spirv('').fill(4_194_304, 3, 4)),
  excess('register.tgsi', 'must be below 65536', () => 'COMP\nDCL TEMP[0..65536]\nEND'),
];

const NESTING = [
  excess('brackets.comp', 'nests more than 600', () => glsl(`data[0] = ${'('.repeat(DEEP)}`)),
  excess('blocks.comp', 'nests more than 600', () => glsl('if (true) '.repeat(DEEP))),
  excess('indices.comp', 'nests more than 600', () => glsl('data['.repeat(DEEP))),
  excess('assignments.comp', 'nests more than 600', () => glsl('data[0] = '.repeat(DEEP))),
  excess('condition.comp', 'nests more than 256', () => glsl('', `#if ${'('.repeat(DEEP)}\n#endif`)),
  excess('brackets.wgsl', 'nested more than 400', () => wgsl(`data[0] = ${'('.repeat(DEEP)}`)),
  excess('blocks.wgsl', 'nested more than 400', () => wgsl('if true {'.repeat(DEEP))),
  excess('templates.wgsl', 'nested more than 400', () => `alias A = ${'array<'.repeat(DEEP)}u32${'>'.repeat(DEEP)};`),
  excess('blocks.nir', 'nested more than 1023', () => nir('if true {\n'.repeat(DEEP))),
  excess('lists.nir', 'nested more than 1023', () => `nir 1 [a=${'('.repeat(DEEP)}`),
  excess('blocks.tgsi', 'may nest 1023 deep', () => `COMP\n${'BGNLOOP\n'.repeat(2000)}${'ENDLOOP\n'.repeat(2000)}END`),
  excess('blocks.spv', 'nests more than 1023', () => {
    const heads = times(
      1024,
      (i) => `SelectionMerge %end${i} 0; BranchConditional %yes %in${i} %end${i}; Label %in${i};`,
    );
    return spirv(
      'ConstantTrue %bool %yes',
      heads + times(1024, (i) => `Branch %end${1023 - i}; Label %end${1023 - i};`),
    );
  }),
];

const PREPROCESSOR = [
  excess('includes.comp', 'includes nest more than 200', () => '#include "0.glsl"'),
  excess('arguments.comp', 'nest more than 256', () => glsl(`${'F('.repeat(300)}${')'.repeat(300)}`, '#define F(x) x')),
  excess('expansion.comp', 'more than 1000000 tokens', () =>
    glsl('uint x; x = M40;', `#define M0 x\n${times(40, (i) => `#define M${i + 1} M${i} + M${i}\n`)}`),
  ),
];

/** Each type, constant or function holds the last one, or holds it twice. */
const TYPES = [
  excess('depth.comp', 'nests over 255', () =>
    glsl(
      '',
      times(300, (i) => `struct S${i} { ${i ? `S${i - 1}` : 'int'} a; };`),
    ),
  ),
  excess('depth.wgsl', 'nested more than 255', () =>
    times(300, (i) => `alias A${i} = array<${i ? `A${i - 1}` : 'u32'}, 1>;`),
  ),
  excess('depth.nir', 'nest more than 255', () =>
    nir('', `var @a: shared ${'array<'.repeat(256)}u32${', 1>'.repeat(256)}`),
  ),
  excess('depth.spv', 'nest more than 255', () =>
    spirv(times(256, (i) => `TypeStruct %s${i} ${i ? `%s${i - 1}` : '%int'};`)),
  ),
  excess('members.comp', 'over 65536 members', () =>
    glsl(
      '',
      times(60, (i) => `struct S${i} { ${i ? `S${i - 1}` : 'int'} a, b; };`),
    ),
  ),
  excess(
    'members.wgsl',
    'over 65536 members',
    () => `alias S0 = u32;${times(60, (i) => `struct S${i + 1} { a: S${i}, b: S${i} }`)}`,
  ),
  excess('members.nir', 'over 65536 members', () =>
    nir('', `struct $S0 { a: u32 }${times(60, (i) => `struct $S${i + 1} { a: $S${i} b: $S${i} }`)}`),
  ),
  excess('members.spv', 'over 65536 members', () =>
    spirv(`TypeStruct %s0 %int;${times(60, (i) => `TypeStruct %s${i + 1} %s${i} %s${i};`)}`),
  ),
  excess('array.comp', 'more than 268435456 values', () => glsl('float a[100000][100000];')),
  excess('array.wgsl', 'at most 65535 elements', () => wgsl('var a: array<u32, 65536>;')),
  excess('bytes.wgsl', 'more than 4294967295 bytes', () => 'alias A = array<array<u32, 100000>, 100000>;'),
  excess('array.nir', 'more than 4294967296 values', () => nir('', 'var @a: shared array<array<u32, 100000>, 100000>')),
  excess('array.spv', 'more than 4294967296 values', () =>
    spirv(`${ARRAY_LENGTHS} TypeArray %row %int %huge; TypeArray %rows %row %huge`),
  ),
  excess('constant.comp', 'at most 262144 values', () =>
    glsl('', `const int c0 = 1;${times(25, (i) => `const int c${i + 1}${'[2]'.repeat(i + 1)} = {c${i}, c${i}};`)}`),
  ),
  excess(
    'constant.wgsl',
    'at most 262144 values',
    () => `const c0 = 1u;${times(25, (i) => `const c${i + 1} = array(c${i}, c${i});`)}`,
  ),
  excess('constant.nir', 'at most 262144 values', () => nir('', 'var @a: constant array<u32, 262145> = {1u}')),
  excess('constant.spv', 'over 262144 values', () => {
    const level = (i: number): string =>
      `TypeArray %t${i + 1} %t${i} %n2; ConstantComposite %t${i + 1} %c${i + 1} %c${i} %c${i};`;
    return spirv(`${ARRAY_LENGTHS} TypeArray %t0 %int %n2; ConstantNull %t0 %c0; ${times(25, level)}`);
  }),
];

const GROWTH = [
  excess('comparison.comp', 'more than 65536 values', () => glsl('uint a[65537]; data[0] = uint(a == a);')),
  excess('copy.comp', 'more than 65536 values', () =>
    glsl(
      'a = b;',
      'layout(std140, binding = 1) buffer A { uint a[1 << 24]; }; layout(std430, binding = 2) buffer B { uint b[1 << 24]; };',
    ),
  ),
  excess(
    'inlining.comp',
    'would pass the limit',
    () =>
      glsl(
        'data[1] = f60(data[0]);',
        `uint f0(uint x) { return x * x; }${times(60, (i) => `uint f${i + 1}(uint x) { return f${i}(f${i}(x)); }`)}`,
      ),
    'intel',
  ),
];

export const INSTRUCTIONS = 'over 750000 instructions';

/** Each constant holds the last one twice, so that `c16` has 65,536 values. */
const DOUBLING = `const uint c0 = 1u;${times(16, (i) => `const uint c${i + 1}${'[2]'.repeat(i + 1)} = {c${i}, c${i}};`)}`;

/** These reach their limits only after some work, which is too much for a unit test. */
export const COSTLY_EXCESSES = [
  excess('tokens.comp', 'more than 1000000 tokens', () => glsl(`uint x; ${'x++;'.repeat(MiB)}`)),
  excess('defines.comp', 'more than 1000000 tokens', () => glsl('', `#define M ${'x '.repeat(MiB)}`)),
  excess('nested-arguments.comp', 'more than 1000000 tokens', () =>
    glsl(`${'F('.repeat(250)}${'x + '.repeat(DEEP)}${')'.repeat(250)}`, '#define F(x) x'),
  ),
  excess('instructions.comp', INSTRUCTIONS, () => glsl(`uint x; ${'x++;'.repeat(320_000)}`)),
  excess('instructions.wgsl', INSTRUCTIONS, () => wgsl(`var x = 0; ${'x++;'.repeat(320_000)}`)),
  excess('loops.nir', INSTRUCTIONS, () => nir('loop {} '.repeat(MiB / 2))),
  excess('comparisons.comp', INSTRUCTIONS, () => glsl('data[0] += uint(c16 == c16);'.repeat(3000), DOUBLING)),
  excess('tables.comp', INSTRUCTIONS, () =>
    glsl(
      times(300, (i) => `data[0] = t${i}${'[data[1]]'.repeat(16)};`),
      DOUBLING + times(300, (i) => `const uint t${i}${'[2]'.repeat(16)} = c16;`),
    ),
  ),
  excess('copies.comp', INSTRUCTIONS, () =>
    glsl(
      'a = b; data[0]++; b = a; data[0]++;'.repeat(100),
      'layout(std140, binding = 1) buffer A { uint a[60000]; }; layout(std430, binding = 2) buffer B { uint b[60000]; };',
    ),
  ),
  excess('phis.comp', INSTRUCTIONS, () => {
    const cases = times(4000, (i) => `case ${i}u: v${i} = 0u; break;`);
    const uses = times(4000, (i) => `data[${i}] = v${i};`);
    return glsl(`${times(4000, (i) => `uint v${i} = 1u;`)} switch (data[0]) { ${cases} } ${uses}`);
  }),
  excess('unrolling.comp', INSTRUCTIONS, () => {
    const loop = `[[unroll]] for (uint i = 0u; i < 250u; i++) { ${'x = x * x + i;'.repeat(30)} }`;
    const source = glsl(`uint x = data[0]; ${loop.repeat(500)} data[0] = x;`);
    return source.replace('\n', '\n#extension GL_EXT_control_flow_attributes : enable\n');
  }),
  {
    ...excess('output.comp', 'output is larger than the limit of 64 MiB', () =>
      glsl('M++; barrier();'.repeat(1000), `shared uint ${'m'.repeat(DEEP)};\n#define M ${'m'.repeat(DEEP)}`),
    ),
    to: 'nir',
  } satisfies Excess,
];

/** The densest shaders that stay within the limits, for which 512 MB must be enough. */
export const LARGEST = {
  'statements.comp': () =>
    glsl(`uint x = data[0], y = data[1]; ${times(100_000, (i) => `x = x * ${i}u + y;`)} data[0] = x;`),
  'product.comp': () => glsl(`uint x = data[0]; data[0] = x${' * x'.repeat(370_000)};`),
  'branches.wgsl': () => wgsl(`var x = data[0]; ${times(45_000, (i) => `if x > ${i} { x *= x; }`)} data[0] = x;`),
};

export const EXCESSES = [...SIZES, ...NESTING, ...PREPROCESSOR, ...TYPES, ...GROWTH];
