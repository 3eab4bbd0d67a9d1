/** The shorthands of the verdict files, which have a shader on each line. */

interface Shader {
  filename: string;
  code: string;
}

/** A line is a stage, a version and a shader, whose last braces are main's. */
export function expandGlslVerdict(line: string): Shader {
  const [, stage, version, code] = /(\w+) (.*?): (.*)/.exec(line)!;
  const text = code.replaceAll('\\n', '\n').replace(/(^|[;}] |\n)\{/, '$1void main() {');
  return { filename: `a.${stage}`, code: `#version ${version}\n${text}` };
}

/** `{ … }` is the body of a function, and `FRAG …` that of a shader with a uniform and a varying. */
export function expandWgslVerdict(line: string): Shader {
  const filename = 'a.wgsl';
  if (line.startsWith('{')) return { filename, code: `fn f() ${line}` };
  const shader = '@group(0) @binding(0) var<uniform> u: f32; @fragment fn f(@location(0) v: f32) {';
  return { filename, code: line.includes('FRAG') ? `${line.replace('FRAG', shader)} }` : line };
}
