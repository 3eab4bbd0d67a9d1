/** The texel formats of storage images that WebGPU has: its name for each, by SPIR-V's. */
export const WEBGPU_FORMATS: ReadonlyMap<string, string> = new Map([
  ...['R', 'Rg', 'Rgba'].flatMap((channels) =>
    [
      ['8', '8unorm'],
      ['8Snorm', '8snorm'],
      ['8ui', '8uint'],
      ['8i', '8sint'],
      ['16', '16unorm'],
      ['16Snorm', '16snorm'],
      ['16ui', '16uint'],
      ['16i', '16sint'],
      ['16f', '16float'],
      ['32ui', '32uint'],
      ['32i', '32sint'],
      ['32f', '32float'],
    ].map(([spirv, webgpu]): [string, string] => [channels + spirv, channels.toLowerCase() + webgpu]),
  ),
  ['Rgb10A2', 'rgb10a2unorm'],
  ['Rgb10a2ui', 'rgb10a2uint'],
  ['R11fG11fB10f', 'rg11b10ufloat'],
  // SPIR-V has no name for this one.
  ['Bgra8', 'bgra8unorm'],
]);
