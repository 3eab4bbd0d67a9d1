import { describe, expect, test } from 'vitest';
import { Decoration } from '../../../src/formats/spirv/grammar.generated.ts';
import { CompileError, compile } from '../../../src/index.ts';
import { assemble, decorated, fragmentShader, instructionsOf } from '../../support/spirv.ts';

const build = (parts) => assemble(fragmentShader(parts));
const recompile = (parts, options) => compile(build(parts), { validate: true, ...options }).code;
const operandsOf = (words, name) =>
  instructionsOf(words)
    .filter((instr) => instr.name === name)
    .map(({ operands }) => operands);

function bodyOf(words, options) {
  const { code } = compile(words, { to: 'nir', validate: true, ...options });
  return code
    .slice(code.lastIndexOf('() {') + 4)
    .replace(/\s+/g, ' ')
    .trim();
}

test('a local that blocks in a row store to keeps the last value', () => {
  const declarations = 'TypePointer %localFloat Function %float';
  const body = `Variable %localFloat %v Function; Store %v %one; Branch %second
    Label %second; Store %v %two; Branch %third
    Label %third; Load %float %y %v; Store %out %y`;
  expect(bodyOf(build({ declarations, body }))).toBe('store_deref @out, 2.0 }');
});

test("a sampler loses the location of OpenGL, which Vulkan's resources have not got", () => {
  const source =
    '#version 450\nlayout(location = 0) uniform sampler2D map; void main() { gl_FragDepth = texture(map, vec2(0.5)).x; }';
  const decorations = operandsOf(compile(source, { filename: 'a.frag' }).code, 'Decorate').map(([, kind]) => kind);
  expect(decorations).toContain(Decoration.Binding);
  expect(decorations).not.toContain(Decoration.Location);
});

describe.each([true, false])('what no run can see survives, with optimize: %s', (optimize) => {
  test('RelaxedPrecision', () => {
    const annotations = 'Decorate %low RelaxedPrecision; Decorate %out RelaxedPrecision';
    const body = 'FMul %float %low %x %x; FAdd %float %high %low %x; Store %out %high';
    expect(decorated(recompile({ annotations, body }, { optimize }), 'RelaxedPrecision')).toEqual(['FMul', 'Variable']);
  });

  test('NoContraction, and the addition of zero that it guards', () => {
    const annotations = 'Decorate %sum NoContraction';
    const parts = {
      annotations,
      declarations: 'Constant %float %nought 0.0',
      body: 'FAdd %float %sum %x %nought; Store %out %sum',
    };
    expect(decorated(recompile(parts, { optimize, fastMath: true }), 'NoContraction')).toEqual(['FAdd']);
  });

  test('Invariant, and the arithmetic that flows into it', () => {
    const body = 'FMul %float %a %x %two; FMul %float %b %a %two; Store %out %b';
    const code = recompile({ annotations: 'Decorate %out Invariant', body }, { optimize });
    expect(decorated(code, 'Invariant')).toEqual(['Variable']);
    expect(operandsOf(code, 'FMul')).toHaveLength(2);
  });

  test('a packed dot product, which is one instruction on a GPU', () => {
    const head = 'Capability DotProductInput4x8BitPacked; Capability DotProduct';
    const body = 'SDot %int %dot %i %i 0; ConvertSToF %float %y %dot; Store %out %y';
    expect(operandsOf(recompile({ head, body }, { optimize }), 'SDot')).toHaveLength(1);
    expect(recompile({ head, body }, { optimize, to: 'wgsl' })).not.toContain('dot4I8Packed');
  });

  test('NonUniform', () => {
    const code = recompile(
      {
        head: 'Capability ShaderNonUniform',
        annotations: 'Decorate %copy NonUniform; Decorate %at NonUniform; Decorate %map NonUniform',
        declarations: `TypeImage %image %float 0 0 0 0 1 0; TypeSampledImage %sampled %image; Constant %int %four 4
          TypeArray %array %sampled %four; TypePointer %all UniformConstant %array; TypePointer %each UniformConstant %sampled
          Variable %all %maps UniformConstant; TypeVector %vec4 %float 4`,
        body: `CopyObject %int %copy %i; AccessChain %each %at %maps %copy; Load %sampled %map %at
          ImageSampleImplicitLod %vec4 %texel %map %x; CompositeExtract %float %red %texel 0; Store %out %red`,
      },
      { optimize },
    );
    expect(decorated(code, 'NonUniform')).toEqual(['AccessChain', 'Load']);
  });

  test('loop and selection hints, with their operands', () => {
    const body = `Branch %header; Label %header; Phi %float %sum %x %start %next %latch; LoopMerge %done %latch 0x22 9
      Branch %test; Label %test; FOrdLessThan %bool %small %sum %two; BranchConditional %small %latch %done
      Label %latch; FAdd %float %next %sum %one; Branch %header; Label %done
      FOrdLessThan %bool %c %x %one; SelectionMerge %end 2; BranchConditional %c %then %end
      Label %then; Store %out %sum; Branch %end; Label %end`;
    const code = recompile({ body }, { optimize });
    expect(operandsOf(code, 'LoopMerge').map((operands) => operands.slice(2))).toEqual([[0x22, 9]]);
    expect(operandsOf(code, 'SelectionMerge').map((operands) => operands[1])).toEqual([2]);
  });

  test('the version, names, unused inputs and decorations that mean nothing to the compiler', () => {
    const annotations = 'Name %main "größe"; DecorateString %in UserSemantic "COLOR"';
    const { code } = compile(assemble(fragmentShader({ annotations }), 0x10400), { optimize });
    const text = compile(code, { to: 'nir', optimize: false }).code;
    expect(code[1]).toBe(0x10400);
    expect(text).toContain('entry fragment main @"größe"(@in, @index, @out) OriginUpperLeft');
    expect(operandsOf(code, 'DecorateString')).toHaveLength(1);
  });
});

test('lines are dropped, but kept on request; so are names on request', () => {
  const parts = {
    annotations: 'String %file "water.frag"',
    body: 'Line %file 12 3; FMul %float %y %x %x; Store %out %y',
  };
  expect(operandsOf(recompile(parts), 'Line')).toEqual([]);
  expect(operandsOf(recompile(parts, { sourceMap: true }), 'Line').map((operands) => operands.slice(1))).toEqual([
    [12, 3],
  ]);
  expect(operandsOf(recompile(parts, { strip: true }), 'Name')).toEqual([]);
});

test('cases that fall through become one, guarded by the selector', () => {
  const body = `SelectionMerge %end 0; Switch %i %other 1 %first 2 %last
    Label %first; Store %out %one; Branch %other; Label %other; Store %out %two; Branch %last
    Label %last; Store %out %x; Branch %end; Label %end`;
  expect(bodyOf(build({ body }), { optimize: false })).toContain(
    'case 1, 2, default { %3: bool = ieq %2, 1 if %3 { store_deref @out, 1.0 } %4: bool = ieq %2, 2 %5: bool = inot %4 if %5 { store_deref @out, 2.0 } store_deref @out, %1 }',
  );
});

test('a branch from a switch out of its loop goes through a flag', () => {
  const body = `Branch %header; Label %header; LoopMerge %done %header 0; Branch %body; Label %body
    SelectionMerge %end 0; Switch %i %end 1 %leave; Label %leave; FMul %float %y %x %x; Branch %done
    Label %end; Store %out %one; Branch %header; Label %done; Store %out %y`;
  expect(bodyOf(build({ body }))).toContain('%leavesLoop: bool = phi true, false');
});

test('a specialisation constant is kept, or fixed on request', () => {
  const parts = {
    annotations: 'Decorate %scale SpecId 3',
    declarations: 'SpecConstant %float %scale 2.0',
    body: 'FAdd %float %y %scale %one; Store %out %y',
  };
  expect(decorated(recompile(parts), 'SpecId')).toEqual(['SpecConstant']);
  expect(bodyOf(build(parts), { constants: { 3: 4 } })).toBe('store_deref @out, 5.0 }');
});

test('either byte order, and bytes at any alignment, give the same', () => {
  const words = build({ body: 'Store %out %x' });
  const shifted = Buffer.concat([Buffer.alloc(1), Buffer.from(words.buffer)]).subarray(1);
  expect(compile(shifted).code).toEqual(compile(words).code);
  expect(compile(Buffer.from(words.slice().buffer).swap32()).code).toEqual(compile(words).code);
});

describe('a malformed module is refused at its word', () => {
  function refusal(words) {
    try {
      compile(words, { from: 'spirv' });
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const [{ word, message }] = error.diagnostics;
      return `${instructionsOf(words).find(({ at }) => at === word)?.name ?? word}: ${message}`;
    }
  }

  test.each([
    [{ body: 'FAdd %float %y %x %nowhere' }, /^FAdd: .*is not defined/],
    [{ body: 'FAdd %float %y %x' }, /^FAdd: .*wrong number of operands/],
    [{ body: 'FAdd %float %x %x %x' }, /^FAdd: .*defined twice/],
    [{ body: 'FAdd %x %y %x %x' }, /^FAdd: .*is not a type/],
    [{ body: 'FAdd %bool %y %x %x' }, /^FAdd: .*bit size/],
    [{ body: 'Store %in %x' }, /^Store: .*read-only/],
    [{ body: 'Store %x %x' }, /^Store: .*not a pointer/],
    [{ body: 'CompositeExtract %float %y %x 0' }, /^CompositeExtract: .*no part 0/],
    [{ body: 'Branch %x; Label %next' }, /^Branch: .*not a label/],
    [{ body: 'Branch %next; Label %next; Branch %next; Label %last' }, /^Branch: .*not structured/],
    [{ body: 'Label %next' }, /^Label: .*no terminator/],
    [{ body: 'FunctionCall %void %again %main' }, /^FunctionCall: .*calls itself/],
    [{ declarations: 'TypeVector %wide %float 7' }, /^TypeVector: .*size of 7/],
    [{ head: 'Capability RayTracingKHR' }, /^Capability: .*RayTracingKHR is not supported: no ray tracing/],
    [{ head: 'Capability MeshShadingEXT' }, /no mesh shading/],
    [{ declarations: 'Variable %inInt %stray Input', body: 'Load %int %j %stray' }, /no entry point lists it/],
    [
      {
        annotations: 'Decorate %own BuiltIn 15',
        declarations: 'TypePointer %ownInt Private %int; Variable %ownInt %own Private',
      },
      /a built-in must be an input or an output/,
    ],
    [{ head: 'Capability Kernel' }, /no OpenCL kernels/],
  ])('%j', (parts, message) => {
    expect(refusal(build(parts))).toMatch(message);
  });

  test('sizes', () => {
    const words = build({});
    expect(refusal(words.subarray(0, 3))).toBe('3: the module ends in its header');
    expect(refusal(words.subarray(0, 6))).toMatch(/runs past the end/);
    expect(refusal(words.subarray(0, -1))).toMatch(/ends too early/);
    expect(refusal(words.with(3, 0x7fffffff))).toMatch(/^3: the id bound/);
    expect(refusal(words.with(3, 2))).toMatch(/out of bounds/);
  });
});

test('an array whose length only the pipeline sets keeps that length', () => {
  const source = `override n: u32; var<workgroup> a: array<atomic<u32>, n>;
    @compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { atomicAdd(&a[i], 1u); }`;
  const words = compile(compile(source, { from: 'wgsl' }).code, { validate: true }).code;
  const [[, length]] = operandsOf(words, 'SpecConstant');
  expect(operandsOf(words, 'TypeArray').map((operands) => operands[2])).toEqual([length]);
});

test('an empty case is the branch to the end of its switch', () => {
  const body = 'SelectionMerge %end 0; Switch %i %end 1 %first; Label %first; Store %out %x; Branch %end; Label %end';
  const words = recompile({ body });
  const [[merge]] = operandsOf(words, 'SelectionMerge');
  expect(operandsOf(words, 'Switch').map(([, otherwise]) => otherwise)).toEqual([merge]);
  expect(operandsOf(words, 'Branch')).toEqual([[merge]]);
});

test('a continue construct holds no unreachable block, since all of it must lead to the back edge', () => {
  const source = `@compute @workgroup_size(1) fn main() {
    loop { continuing { for (var i = 0; i < 2; i++) { switch i { default { continue; } } } break if true; } }
  }`;
  const instructions = instructionsOf(compile(source, { from: 'wgsl', to: 'spirv', optimize: false }).code);
  const [, outerLatch] = instructions.find(({ name }) => name === 'LoopMerge').operands;
  const latchAt = instructions.findIndex(({ name, operands }) => name === 'Label' && operands[0] === outerLatch);
  expect(instructions.findLastIndex(({ name }) => name === 'Unreachable')).toBeLessThan(latchAt);
  expect(latchAt).toBeGreaterThan(0);
});

test('atomics on one texel share its pointer', () => {
  const source = `#version 450
    layout(binding = 0, r32ui) uniform uimage2D counts;
    void main() { imageAtomicAdd(counts, ivec2(1), 1u); imageAtomicOr(counts, ivec2(1), 2u); imageAtomicOr(counts, ivec2(2), 2u); }`;
  expect(operandsOf(compile(source, { from: 'glsl', stage: 'compute' }).code, 'ImageTexelPointer')).toHaveLength(2);
});

test('a name outside ASCII is kept', () => {
  const words = recompile({ annotations: 'Name %out "färg→"', body: 'Store %out %x' });
  expect(compile(words).reflection.entryPoints[0].outputs[0].name).toBe('färg→');
});

describe('a local array that is filled in order', () => {
  const storesOf = (statements) => {
    const source = `#version 450
      layout(location = 0) flat in int i; layout(location = 1) in float x; layout(location = 0) out float color;
      void main() { float a[3]; ${statements} color = a[i]; }`;
    return operandsOf(compile(source, { filename: 'a.frag' }).code, 'Store').length - 1;
  };

  test('takes one store', () => {
    expect(storesOf('a[0] = x; a[1] = sin(x); a[2] = 2.0;')).toBe(1);
    expect(storesOf('a[0] = 1.0; a[1] = 3.0; a[2] = 2.0;')).toBe(1);
  });

  test('keeps its stores if it is read among them, or not filled', () => {
    expect(storesOf('a[0] = x; a[1] = a[i]; a[2] = 2.0;')).toBe(3);
    expect(storesOf('a[0] = x; a[1] = 2.0;')).toBe(2);
  });
});

describe('a loop', () => {
  const loopOf = (body) => {
    const source = `#version 450\nbuffer B { int n; int v[]; };\nvoid main() { for (int i = 0; i < n; i++) { ${body} } }`;
    const code = compile(source, { filename: 'a.comp', validate: true }).code;
    const count = (name) => operandsOf(code, name).length;
    return { labels: count('Label'), additions: count('IAdd') };
  };

  test('whose body is one block has that as its continue target, and shares values with its step', () => {
    expect(loopOf('v[i] = i + 1;')).toEqual({ labels: 4, additions: 1 });
  });

  test('that continues keeps both apart', () => {
    expect(loopOf('if (v[i] == 0) continue; v[i] = i + 1;')).toEqual({ labels: 6, additions: 2 });
  });
});

test('16-bit data needs the capability for arithmetic only if something computes with it', () => {
  const needsArithmetic = (body) => {
    const source = `#version 450\n#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
      buffer B { float16_t a, b, c; f16vec2 pair; vec2 wide; };\nvoid main() { ${body} }`;
    const FLOAT_16 = 9;
    return operandsOf(compile(source, { filename: 'a.comp' }).code, 'Capability')
      .flat()
      .includes(FLOAT_16);
  };
  expect(needsArithmetic('wide = vec2(float(a), float(b)); c = float16_t(wide.x * 2.0); pair = f16vec2(wide);')).toBe(
    false,
  );
  expect(needsArithmetic('c = a + b;')).toBe(true);
  expect(needsArithmetic('pair = f16vec2(a, b);')).toBe(true);
  expect(needsArithmetic('c = 1.0hf;')).toBe(true);
});

test('a buffer reference may point at one that is declared ahead, but not round to itself', () => {
  const declaring = (last) => ({
    head: 'Capability PhysicalStorageBufferAddresses',
    declarations: `TypeForwardPointer %inner PhysicalStorageBuffer; TypePointer %outer PhysicalStorageBuffer %inner
      TypePointer %inner PhysicalStorageBuffer ${last}`,
    body: 'Store %out %x',
  });
  expect(operandsOf(recompile(declaring('%float')), 'Store')).toHaveLength(1);
  expect(() => recompile(declaring('%outer'))).toThrow('a pointer cannot point at itself');
});
