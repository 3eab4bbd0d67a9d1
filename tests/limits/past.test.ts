/** Past a limit the refusal is a diagnostic. The conformance suite `limits` checks that it is cheap too. */
import { writeFileSync } from 'node:fs';
import { encode } from 'fast-png';
import { expect, test } from 'vitest';
import { CompileError, compile } from '../../src/index.ts';
import { MAX_INSTRUCTIONS } from '../../src/ir/limits.ts';
import { dispatch } from '../../src/run/index.ts';
import { nir, scratchFolder } from '../support/cli.ts';
import { EXCESSES, glsl, INCLUDES } from './excesses.ts';

const include = (path) => INCLUDES.get(path);
const folder = scratchFolder();

test.each(EXCESSES)('$filename', ({ filename, source, message, target }) => {
  const compiling = () => compile(source(), { filename, target, to: target ? 'nir' : 'spirv', include });
  expect(compiling).toThrow(
    expect.objectContaining({ name: CompileError.name, message: expect.stringContaining(message) }),
  );
});

test('a compile makes only so many instructions', () => {
  const afterPass = (pass, module) => {
    if (pass !== 'read') return;
    module.grow(MAX_INSTRUCTIONS - 1000);
  };
  const source = glsl('a = b;', 'layout(std140, binding = 1) buffer A { uint a[999]; }; shared uint b[999];');
  expect(() => compile(source, { filename: 'a.comp' })).not.toThrow();
  expect(() => compile(source, { filename: 'a.comp', afterPass })).toThrow(`over ${MAX_INSTRUCTIONS} instructions`);
});

test('a workgroup or a texture that is too large is not run', () => {
  const wide = glsl('', 'layout(local_size_x = 1024, local_size_y = 1024) in;');
  expect(() => dispatch(wide, { filename: 'a.comp' })).toThrow('from 1 to 16384 invocations here, not 1048576');
  const sampling = glsl('data[0] = uint(textureSize(map, 0).x);', 'uniform sampler2D map;');
  const resources = { Data: new Uint32Array(1), map: { width: 16_385, data: new Uint8Array(16_385) } };
  expect(() => dispatch(sampling, { filename: 'a.comp', resources })).toThrow("'map' is more than 16384 texels a side");
});

test('a picture that is too large is neither read nor drawn', () => {
  writeFileSync(`${folder}/a.frag`, 'void mainImage(out vec4 color, vec2 at) { color = texture(iChannel0, at); }');
  writeFileSync(`${folder}/wide.png`, encode({ width: 16_385, height: 1, channels: 1, data: new Uint8Array(16_385) }));
  const render = (...flags) => nir(folder, 'render', 'a.frag', '-o', 'a.png', '-j', '1', ...flags);
  expect(render('--size', '16385x1')).toMatchObject({ status: 2, stderr: expect.stringContaining('from 1 to 16384') });
  expect(render('--texture', 'iChannel0=wide.png')).toMatchObject({
    status: 1,
    stderr: 'wide.png: error: cannot read it as a PNG: a picture is at most 16384 pixels a side\n',
  });
});
