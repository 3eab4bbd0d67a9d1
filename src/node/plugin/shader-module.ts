/** Turns an import such as `./water.frag?define=FOG&wgsl` into the text of a JavaScript module. */
import { dirname, resolve } from 'node:path';
import { stageOfFile } from '../../formats/detect.ts';
import type { FormatName } from '../../formats/format.ts';
import { type CompileOptions, type CompileResult, compile, compileProgram, UsageError } from '../../index.ts';
import type { Diagnostic } from '../../ir/diagnostics.ts';
import { readInput } from '../files.ts';
import { includeFrom } from '../includes.ts';

/** The format comes last, since that is the only place where TypeScript's module patterns can see it. */
export const SHADER_IMPORT = /\?(?:.*&)?(wgsl|glsl|spirv)$/;

type Shared = 'defines' | 'constants' | 'bindings' | 'coordinates' | 'fastMath' | 'optimize' | 'link' | 'targetEnv';

export interface PluginOptions extends Pick<CompileOptions, Shared> {
  /** Where else to look for included files. */
  includeFolders?: string[];
  /** For `?glsl`: `300 es` by default, which is WebGL 2's. */
  glslVersion?: string;
  /** By default, in production builds. */
  minify?: boolean;
}

interface ShaderImport {
  file: string;
  /** The other stages of its pipeline. */
  others: string[];
  options: CompileOptions;
}

/** Bundlers add these to a query for their own ends. */
const FOREIGN_KEYS = ['import', 't', 'v'];

export const fileOf = (id: string): string => id.slice(0, id.lastIndexOf('?'));

function parseImport(id: string, shared: PluginOptions): ShaderImport {
  const file = fileOf(id);
  const to = SHADER_IMPORT.exec(id)![1] as FormatName;
  const others: string[] = [];
  const options: CompileOptions = { glslVersion: '300 es', ...shared, to, filename: file };
  for (const [key, value] of new URLSearchParams(id.slice(file.length))) {
    if (key === 'with') others.push(resolve(dirname(file), value));
    else if (key === 'entry') options.entry = value;
    else if (key === 'version') options.glslVersion = value;
    else if (key === 'define') {
      const [, name, text = '1'] = /^([^=]*)(?:=(.*))?$/s.exec(value)!;
      options.defines = { ...options.defines, [name]: text };
    } else if (key !== to && !FOREIGN_KEYS.includes(key)) {
      throw new UsageError(`${id}: there is no option '${key}'; there are define, entry, version and with`);
    }
  }
  if (to !== 'glsl') options.glslVersion = undefined;
  return { file, others, options };
}

function compileImport({ file, others, options }: ShaderImport): CompileResult {
  if (others.length === 0) return compile(readInput(file), { ...options, link: false });
  const stage = stageOfFile(file);
  if (stage === undefined) throw new UsageError(`'with' needs a name that tells the stage, unlike ${file}`);
  const units = [file, ...others].sort().map((filename) => ({ filename, source: readInput(filename) }));
  return compileProgram(units, options)[stage]!;
}

/** @param onFile Is told of each file that the module depends on, before anything can fail in it. */
export function shaderModule(
  id: string,
  shared: PluginOptions,
  onFile: (path: string) => void,
): { text: string; warnings: Diagnostic[] } {
  const request = parseImport(id, shared);
  const find = includeFrom(shared.includeFolders?.map((folder) => resolve(folder)) ?? []);
  request.options.include = (path, from) => {
    const found = find(path, from);
    if (found !== null) onFile(found.filename);
    return found;
  };
  for (const file of [request.file, ...request.others]) onFile(file);
  const { code, reflection, warnings } = compileImport(request);
  const literal = typeof code === 'string' ? JSON.stringify(code) : `new Uint32Array([${code.join()}])`;
  const lines = [
    `export const code = ${literal};`,
    `export const reflection = ${JSON.stringify(reflection)};`,
    'export default { code, reflection };',
  ];
  return { text: `${lines.join('\n')}\n`, warnings };
}
