import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readNir, writeNir } from '../../src/formats/nir/index.ts';

const everything = readFileSync(`${import.meta.dirname}/everything.nir`, 'utf8');

test('text prints as it was read', () => {
  expect(writeNir(readNir(everything))).toBe(everything);
});

test('CRLF and comments change nothing', () => {
  expect(writeNir(readNir(everything.replaceAll('\n', ' // é\r\n').trimEnd()))).toBe(everything);
});

test.each([
  ['nir 1 [perVertex]', '1:8: error: perVertex takes a list'],
  ['nir 1\nvar @v: shader_in f32 [location=first]', '2:24: error: location takes a number'],
  ['nir 2', "1:5: error: expected format version 1, found '2'"],
  ['nir 1\nfn @f() {\n  %1: f32 = fadd %2, 1.0\n}', '3:18: error: %2 is not defined'],
  ['nir 1\nfn @f() {\n  %1: f32 = fadded 1.0\n}', "3:13: error: expected an opcode, found 'fadded'"],
  ['nir 1\nfn @f() {\n  call @g\n}', '3:8: error: @g is not defined'],
  ['nir 1\nfn @f() {\n  break\n}', '3:3: error: there is nothing to break here'],
  ['nir 1\nstruct $A {\n  a: $A\n}', '3:6: error: $A is not defined'],
])('bad text is refused at its place: %j', (text, message) => {
  expect(() => readNir(text)).toThrow(message);
});
