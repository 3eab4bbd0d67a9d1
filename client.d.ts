/** Types for the imports of `nir-ts/plugin`. Add `nir-ts/client` to `types` in tsconfig.json. */

declare module '*?wgsl' {
  export const code: string;
  export const reflection: import('nir-ts').Reflection;
  const shader: { code: typeof code; reflection: typeof reflection };
  export default shader;
}

declare module '*&wgsl' {
  export { code, default, reflection } from '*?wgsl';
}

declare module '*?glsl' {
  export { code, default, reflection } from '*?wgsl';
}

declare module '*&glsl' {
  export { code, default, reflection } from '*?wgsl';
}

declare module '*?spirv' {
  export const code: Uint32Array;
  export const reflection: import('nir-ts').Reflection;
  const shader: { code: typeof code; reflection: typeof reflection };
  export default shader;
}

declare module '*&spirv' {
  export { code, default, reflection } from '*?spirv';
}
