import { describe, expect, test } from 'vitest';
import { readTgsi } from '../../../src/formats/tgsi/index.ts';
import { printModule, validate } from '../../../src/ir/index.ts';
import { dispatch, draw } from '../../../src/run/index.ts';

const floatWords = (...floats) => [...new Uint32Array(Float32Array.from(floats).buffer)];
const doubleWords = (...floats) => [...new Uint32Array(Float64Array.from(floats).buffer)];

/** Loads TEMP[0] and TEMP[1] from eight words, runs the code, and returns TEMP[2], which starts as sevens. */
function result(code, words, declarations = '') {
  const text = `COMP
    DCL BUFFER[0]
    DCL TEMP[0..3]
    DCL ADDR[0]
    ${declarations}
    IMM[0] UINT32 {0, 16, 7, 1}
    LOAD TEMP[0], BUFFER[0], IMM[0].xxxx
    LOAD TEMP[1], BUFFER[0], IMM[0].yyyy
    MOV TEMP[2], IMM[0].zzzz
    ${code}
    STORE BUFFER[0], IMM[0].xxxx, TEMP[2]
    END`;
  const module = readTgsi(text);
  validate(module);
  const buffer0 = Uint32Array.from({ length: 8 }, (_, i) => words[i] ?? 0);
  dispatch(module, { resources: { buffer0 } });
  return [...buffer0.subarray(0, 4)];
}

describe('arithmetic', () => {
  const FLOATS = floatWords(1, -2, 0.25, 4, 3, 5, -1, 0.5);

  test.each([
    ['ADD TEMP[2], TEMP[0].wzyx, -|TEMP[1]|', [1, -4.75, -3, 0.5]],
    ['MUL_SAT TEMP[2], TEMP[0], TEMP[1].wwww', [0.5, 0, 0.125, 1]],
    ['LRP TEMP[2], TEMP[0].zzzz, TEMP[0], TEMP[1]', [2.5, 3.25, -0.6875, 1.375]],
    ['RCP TEMP[2], TEMP[0].wxyz', [0.25, 0.25, 0.25, 0.25]],
    ['DP3 TEMP[2], TEMP[0], TEMP[1]', [-7.25, -7.25, -7.25, -7.25]],
    ['CMP TEMP[2], TEMP[0], TEMP[1], TEMP[0]', [1, 5, 0.25, 4]],
    ['SGT TEMP[2], TEMP[0], TEMP[1]', [0, 0, 1, 1]],
    ['DST TEMP[2], TEMP[0], TEMP[1]', [1, -10, 0.25, 0.5]],
    ['LIT TEMP[2], TEMP[0].xwzy', [1, 1, 0.0625, 1]],
    ['MOV TEMP[2], TEMP[0]\n MOV TEMP[2].xy, TEMP[2].yxxx', [-2, 1, 0.25, 4]],
  ])('%s', (code, expected) => {
    expect(result(code, FLOATS)).toEqual(floatWords(...expected));
  });

  test.each([
    ['UADD TEMP[2].yw, TEMP[0], -TEMP[1]', [7, 9, 7, -32]],
    ['ISLT TEMP[2], TEMP[0], TEMP[1]', [-1, 0, 0, -1]],
    ['UDIV TEMP[2].yz, TEMP[0], TEMP[1]', [7, -1, 3, 7]],
    ['MOD TEMP[2].x, TEMP[0], TEMP[1]', [-1, 7, 7, 7]],
    ['SHL TEMP[2].w, TEMP[0], TEMP[1]', [7, 7, 7, 2]],
    ['UBFE TEMP[2].yz, TEMP[0], TEMP[1], TEMP[1].xxxx', [7, 1, 1, 7]],
  ])('%s', (code, expected) => {
    expect(result(code, [-7, 9, 6, 1, 3, 0, 2, 33])).toEqual([...Uint32Array.from(expected)]);
  });

  test.each([
    ['DADD TEMP[2], TEMP[0], -TEMP[1].zwxy', doubleWords(1, -5)],
    ['D2F TEMP[2].yz, TEMP[0]', [7, ...floatWords(1.5, -2), 7]],
    ['DSLT TEMP[2].xz, TEMP[1], TEMP[0].zwxy', [0, 7, 0xffffffff, 7]],
    ['I2D TEMP[2], IMM[0].yzzz', doubleWords(16, 7)],
  ])('%s', (code, expected) => {
    expect(result(code, doubleWords(1.5, -2, 3, 0.5))).toEqual(expected);
  });
});

test.each([
  ['of floats', ''],
  ['that integer atomics use too', 'ATOMUADD TEMP[3].x, BUFFER[0], IMM[0].yyyy, IMM[0].wwww'],
])('ATOMFADD on a buffer %s', (_, other) => {
  const code = `${other}
    ATOMFADD TEMP[2].x, BUFFER[0], IMM[0].xxxx, TEMP[0].yyyy
    LOAD TEMP[3].x, BUFFER[0], IMM[0].xxxx
    MOV TEMP[2].y, TEMP[3].xxxx`;
  expect(result(code, floatWords(1.5, 2))).toEqual([...floatWords(1.5, 3.5), 7, 7]);
});

test('loops, with code after a jump', () => {
  const code = `BGNLOOP :0
      UIF TEMP[0].xxxx :9
      ELSE
        BRK
        MOV TEMP[2], IMM[0].xxxx
      ENDIF
      UADD TEMP[0].x, TEMP[0].xxxx, -IMM[0].wwww
      UADD TEMP[2].y, TEMP[2].yyyy, TEMP[0].xxxx
    ENDLOOP :0`;
  expect(result(code, [4])).toEqual([7, 13, 7, 7]);
});

test('an array of temporaries takes an address register', () => {
  const code = `MOV TEMP[4], TEMP[0]
    MOV TEMP[5], TEMP[1]
    UARL ADDR[0].x, TEMP[0].xxxx
    MOV TEMP[ADDR[0].x+3](1).y, IMM[0].zzzz
    MOV TEMP[2], TEMP[ADDR[0].x+3](1)`;
  expect(result(code, [2, 0, 0, 0, 4, 5, 6, 8], 'DCL TEMP[4..5], ARRAY(1), LOCAL')).toEqual([4, 7, 6, 8]);
});

const TEXTURED = `FRAG
DCL IN[0].xy, GENERIC[0], PERSPECTIVE
DCL OUT[0], COLOR
DCL SAMP[0]
DCL SVIEW[0], 2D, FLOAT
DCL CONST[0][0..1]
DCL TEMP[0]
IMM[0] FLT32 {    0.5000,     1.0000,     0.0000,     0.0000}
  0: ADD TEMP[0].x, IN[0].xxxx, -IMM[0].xxxx
  1: KILL_IF TEMP[0].xxxx
  2: TEX TEMP[0], IN[0], SAMP[0], 2D
  3: MUL OUT[0], TEMP[0], CONST[0][1]
  4: END
`;

test('a fragment shader samples, reads constants and discards', () => {
  const resources = {
    const0: Float32Array.of(0, 0, 0, 0, 1, 0, 1, 1),
    samp0: { width: 1, height: 1, data: Uint8Array.of(10, 20, 30, 255) },
  };
  const pixels = draw({ fragment: TEXTURED }, { from: 'tgsi', width: 2, height: 1, resources });
  expect([pixels.at(0, 0), pixels.at(1, 0)]).toEqual([
    [0, 0, 0, 0],
    [10, 0, 30, 255],
  ]);
});

test('S20: no register is left', () => {
  expect(printModule(readTgsi(TEXTURED))).not.toMatch(/_reg|form=/);
});

test('an index is its binding, unless an earlier kind of resource has taken one', () => {
  const bindings = (options) =>
    readTgsi(TEXTURED, options).variables.flatMap(({ qualifiers }) => qualifiers.binding ?? []);
  expect(bindings()).toEqual([0, 1]);
  expect(bindings({ bindings: { samp0: { binding: 5 } } })).toEqual([0, 5]);
});

test('line ends, blank lines and letter case do not matter', () => {
  const saved = `\n${TEXTURED.toLowerCase().replaceAll('\n', ' \r\n\r\n').trimEnd()}`;
  expect(printModule(readTgsi(saved))).toBe(printModule(readTgsi(TEXTURED)));
});

test("a geometry shader's primitive id is an input of no vertex", () => {
  const text = `GEOM
    PROPERTY GS_INPUT_PRIMITIVE POINTS
    PROPERTY GS_OUTPUT_PRIMITIVE POINTS
    DCL IN[][0], PRIM_ID
    DCL OUT[0], GENERIC[0]
    MOV OUT[0], IN[0].xxxx
    END`;
  expect(printModule(readTgsi(text))).toContain('var @PrimitiveId: system_value i32 [builtin=PrimitiveId]');
});

test('a register may be declared in parts', () => {
  const text = `FRAG
    DCL IN[0].x, GENERIC[3], PERSPECTIVE
    DCL IN[0].yz, GENERIC[3], PERSPECTIVE
    DCL OUT[0], COLOR
    MOV OUT[0], IN[0].xyzz
    END`;
  expect(printModule(readTgsi(text))).toContain('var @in0: shader_in f32x3 [location=3]');
});

test.each([
  ['FRAG', 'TESS_CTRL', '1:1: error: a shader starts with VERT, GEOM, FRAG or COMP, not TESS_CTRL'],
  ['MUL OUT[0]', 'MULL OUT[0]', '12:6: error: the instruction MULL is not supported'],
  ['MUL OUT[0]', 'MUL IN[0]', '12:10: error: IN cannot be written'],
  ['MUL OUT[0]', 'MAD OUT[0]', '12:6: error: MAD takes 4 operands'],
  ['CONST[0][1]', 'CONST[0][2]', '12:27: error: CONST[2] is not declared as a register'],
  ['-IMM[0]', '-IMM[1]', '9:33: error: IMM[1] is not declared'],
  ['SAMP[0], 2D', 'SAMP[0], 3D', '11:6: error: SAMP[0] is not a 3D sampler'],
  ['KILL_IF TEMP[0].xxxx', 'BRK', '10:6: error: BRK is not in a loop'],
  ['KILL_IF', 'UIF', '13:6: error: expected ENDIF before this END'],
  ['KILL_IF TEMP[0].xxxx', 'ENDLOOP', '10:6: error: ENDLOOP closes nothing'],
  ['TEMP[0].xxxx', 'TEMP[0].xq', '10:22: error: expected channels such as xyz'],
  ['DCL TEMP[0]', 'DCL TEMP[0..99999999]', '7:13: error: an index must be below 65536'],
  ['GENERIC[0]', 'EDGEFLAG', '2:1: error: IN with EDGEFLAG is not supported in this stage'],
  ['  4: END\n', '', '13:1: error: the shader has no END'],
])('%s → %s is refused', (from, to, message) => {
  expect(() => readTgsi(TEXTURED.replace(from, to), { filename: 'a.tgsi' })).toThrow(`a.tgsi:${message}`);
});

test('a file that is cut or garbled anywhere is read as valid IR, or refused with a diagnostic', () => {
  const words = TEXTURED.split(/\b/);
  for (let i = 0; i < words.length; i++) {
    for (const text of [words.slice(0, i), words.toSpliced(i, 1), words.with(i, words[(7 * i) % words.length])]) {
      try {
        validate(readTgsi(text.join('')));
      } catch (error) {
        expect(error.name, text.join('')).toBe('CompileError');
      }
    }
  }
});
