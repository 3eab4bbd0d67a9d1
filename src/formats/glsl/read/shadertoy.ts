/** What Shadertoy puts around a shader that defines `mainImage`. */

export const SHADERTOY_PRELUDE = `#define HW_PERFORMANCE 1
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

export const SHADERTOY_MAIN = `layout(location = 0) out vec4 shadertoyColor;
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
