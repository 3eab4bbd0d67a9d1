/** What Shadertoy puts around a shader that defines `mainImage`. */
import type { Parser } from './parse/parser.ts';
import { parseUnit } from './parse/unit.ts';
import type { Unit } from './tree.ts';

const PRELUDE = `#define HW_PERFORMANCE 1
precision highp float;
precision highp int;
precision highp sampler2D;
precision highp samplerCube;
precision highp sampler3D;
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate;
uniform int iFrame;
uniform float iChannelTime[4];
uniform vec3 iChannelResolution[4];
uniform vec4 iMouse, iDate;
uniform float iSampleRate;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
`;

const MAIN = `layout(location = 0) out vec4 shadertoyColor;
void main() {
  vec4 shadertoyResult = vec4(0.0, 0.0, 0.0, 1.0);
  mainImage(shadertoyResult, gl_FragCoord.xy);
  shadertoyColor = vec4(shadertoyResult.xyz, 1.0);
}
`;

export function isShadertoy(text: string): boolean {
  // A rare first letter makes the search fast.
  if (!text.includes('Image') || !text.includes('mainImage')) return false;
  const code = text.replace(/\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, ' ');
  return /\b(?:void|define)\s+mainImage\s*\(/.test(code) && !/\bmain\s*\(/.test(code);
}

/** @param openSource Opens the shader's own text. The file that is opened last is read first. */
export function parseShadertoy(p: Parser, openSource: () => void): Unit {
  const { preprocessor } = p;
  const { origins } = preprocessor;
  preprocessor.open(origins.addFile('<shadertoy>', MAIN));
  openSource();
  const prelude = origins.addFile('<shadertoy>', PRELUDE);
  preprocessor.open(prelude);
  preprocessor.isLenient = true;
  [p.preludeStart, p.preludeEnd] = [prelude.start, prelude.start + PRELUDE.length];
  const unit = parseUnit(p);
  unit.flipsY = unit.options.coordinates !== 'gl';
  unit.globals = unit.globals.filter(({ isUsed, name }) => isUsed || !/^iChannel\d$/.test(name));
  return unit;
}
