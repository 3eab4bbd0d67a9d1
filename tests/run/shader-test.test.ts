import { describe, expect, test } from 'vitest';
import { runShaderTest } from '../../src/run/index.ts';
import { ENGINES } from './support.ts';

const REQUIRE = '[require]\nGLSL >= 1.30\nSIZE 8 8\n';
const GREEN = '[fragment shader]\nvoid main() { gl_FragColor = vec4(0, 1, 0, 1); }\n';

describe.each(ENGINES)('on the %s engine', (engine) => {
  const run = (text) => runShaderTest(REQUIRE + text, { engine });
  const passes = (text) => expect(run(text)).toEqual({ status: 'pass' });

  test('a probe that finds another colour fails, at its line', () => {
    const result = run(
      `${GREEN}[test]\northo\ndraw rect 0 0 4 8\nprobe rect rgba (0, 0, 4, 8) (0, 1, 0, 1)\nprobe all rgb 0 1 0`,
    );
    expect(result).toEqual({ status: 'fail', reason: 'line 10: at (4, 0), expected 0 1 0 but found 0 0 0' });
  });

  test('denormals are flushed, unless the caller wants them', () => {
    const text = `[fragment shader]
      #version 400
      uniform float tiny;
      const float least = ldexp(1.0, -149);
      out vec4 color;
      void main() { color = vec4(tiny * tiny > 0.0, least > 0.0, tiny * 0.5 > 0.0, 1); }
[test]
uniform float tiny 1e-20
draw rect -1 -1 2 2
probe all rgb `;
    passes(`${text}0 0 1`);
    expect(runShaderTest(`${REQUIRE}${text}1 1 1`, { engine, flushDenormals: false })).toEqual({ status: 'pass' });
  });

  test('in GLSL 1.20 the least of two integers is a float, but where only an integer can stand', () => {
    passes(`[fragment shader]
      #version 120
      uniform int big;
      void main() {
        float steps[2] = float[](0.0, 0.25);
        int exact = min(max(big, 0), big + 1);
        gl_FragColor = vec4(min(big, 1) / 2, steps[clamp(big, 0, 1)], exact == big, 1);
      }
[test]
uniform int big 16777217
draw rect -1 -1 2 2
probe all rgb 0.5 0.25 1`);
  });

  test('calls that are too many to inline are made', () => {
    const chain = Array.from({ length: 40 }, (_, i) => `void f${i + 1}() { f${i}(); f${i}(); }`);
    passes(`[fragment shader]
      void f0() { gl_FragColor = exp(gl_FragColor); }
      ${chain.join('\n')}
      void main() { gl_FragColor = vec4(0, 1, 0, 1); if (gl_FragCoord.x < 0.0) f40(); }
[test]
      draw rect -1 -1 2 2
      probe all rgb 0 1 0`);
  });

  test('the old shadow functions follow the depth mode', () => {
    passes(`[fragment shader]
      #version 110
      uniform sampler2DShadow map;
      void main() { gl_FragColor = shadow2D(map, vec3(0.1, 0.1, 0.9)); }
[test]
      texture shadow2D 0 (8, 8)
      texparameter 2D depth_mode alpha
      draw rect -1 -1 2 2
      probe all rgba 0 0 0 1`);
  });

  test('a uniform starts with the value that any stage gives it, and can be set', () => {
    passes(`[vertex shader]
      uniform vec2 tint = vec2(1, 0.5);
      void main() { gl_Position = gl_Vertex; }
[fragment shader]
      uniform vec2 tint;
      uniform struct { bool on; sampler2D map; } layers[2];
      void main() { gl_FragColor = layers[1].on ? texture(layers[1].map, vec2(0.2, 0.8)) : vec4(tint, 0, 1); }
[test]
      draw rect -1 -1 2 2
      probe all rgb 1 0.5 0
      texture rgbw 3 (4, 4)
      uniform int layers[1].map 3
      uniform int layers[1].on 1 # A comment.
      draw rect -1 -1 2 2
      relative probe rgb (1.0, 1.0) (0, 0, 1)`);
  });

  test('colours are clamped, two-sided, and flat by the shade model unless they are declared smooth', () => {
    passes(`[vertex shader]
      smooth out vec4 gl_BackSecondaryColor;
      in vec4 at;
      void main() { gl_Position = at; gl_FrontColor = vec4(0); gl_BackColor = at.yyyy; gl_BackSecondaryColor = at.yyyy; }
[fragment shader]
      smooth in vec4 gl_SecondaryColor;
      void main() { gl_FragColor = vec4(gl_Color.x / 2.0, gl_SecondaryColor.x, 0, 1); }
[vertex data]
      at/float/2
      3 -1
      -1 -1
      -1 3
[test]
      enable GL_VERTEX_PROGRAM_TWO_SIDE
      shade model flat
      draw arrays GL_TRIANGLES 0 3
      probe rgb 0 7 0.5 0.469 0`);
  });

  test.each(['gl_ClipVertex = gl_Vertex;', 'gl_ClipDistance[0] = -1.0; gl_ClipDistance[1] = gl_Vertex.x - 3.0;'])(
    'an enabled plane clips with %j',
    (clipping) => {
      passes(`[vertex shader]
        void main() { gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; ${clipping} }
${GREEN}[test]
        ortho
        clip plane 1 1 0 0 -3
        enable GL_CLIP_PLANE1
        draw rect 0 0 8 8
        probe rect rgba (0, 0, 3, 8) (0, 0, 0, 0)
        probe rect rgba (3, 0, 5, 8) (0, 1, 0, 1)`);
    },
  );
});

test('link error and link success are held to what the linker says', () => {
  const linking = (qualifier, outcome) =>
    runShaderTest(`${REQUIRE}[vertex shader]
      flat out vec4 gl_FrontColor;
      void main() { gl_Position = gl_FrontColor = gl_Vertex; }
[fragment shader]
      ${qualifier} in vec4 gl_Color;
      void main() { gl_FragColor = gl_Color; }
[test]
      link ${outcome}`);
  expect([linking('flat', 'success').status, linking('smooth', 'error').status]).toEqual(['pass', 'pass']);
  expect(linking('flat', 'error').reason).toBe('line 11: the program links');
  expect(linking('smooth', 'success').reason).toMatch(
    /^<input>:8:.* must have the interpolation qualifier of 'gl_FrontColor'/,
  );
});

test.each([
  ['GL_NV_made_up\n', 'needs GL_NV_made_up'],
  ['[geometry shader]\n', 'the section [geometry shader] is not supported'],
  [`${GREEN}[test]\nfb ms 8 8 4`, "the command 'fb ms 8 8 4' is not supported"],
])('skips %j', (text, reason) => {
  expect(runShaderTest(REQUIRE + text)).toEqual({ status: 'skip', reason });
});

test('a file that is no test fails', () => {
  expect(runShaderTest('void main() {}').status).toBe('fail');
});
