// The build brings shaders in as text.
declare module '*.frag' {
  const text: string;
  export default text;
}

declare module '*.comp' {
  const text: string;
  export default text;
}

declare module '*.wgsl' {
  const text: string;
  export default text;
}
