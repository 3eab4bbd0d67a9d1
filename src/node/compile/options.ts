/** The flags of `nir compile`, and the library's options that they stand for. */
import type { CompileOptions } from '../../compile.ts';
import type { FormatName } from '../../formats/format.ts';
import { UsageError } from '../../ir/diagnostics.ts';
import { readJson } from '../files.ts';
import { type ShaderFlags, shaderOptions } from '../flags.ts';

/** A macro and the values that it takes in turn. An empty one leaves it undefined. */
export type Axis = [name: string, values: string[]];

/** Plain data, so that it can be sent to a thread. */
export interface CompileFlags extends ShaderFlags {
  output?: string;
  outDir?: string;
  program?: boolean;
  link?: boolean;
  to?: FormatName;
  c?: boolean;
  targetEnv?: string;
  glslVersion?: string;
  minify?: boolean;
  sourceMap?: boolean;
  strip?: boolean;
  g?: boolean;
  w?: boolean;
  warningsAsErrors?: boolean;
  passes?: string;
  printAfter?: string;
  variant?: Axis[];
  jobs?: number;
  watch?: boolean;
  depfile?: string;
  depfiles?: boolean;
  depfileTarget?: string;
  /** The files that `--bindings` and `--blend` were read from. */
  settingsFiles?: { bindings?: string; blend?: string };
}

/** The flags with what the files of settings say now. */
export function withFreshSettings(flags: CompileFlags): CompileFlags {
  const settings = Object.entries(flags.settingsFiles ?? {}).map(([flag, file]) => [flag, readJson(file)]);
  return { ...flags, ...Object.fromEntries(settings) };
}

async function debugOptions({ passes, printAfter }: CompileFlags): Promise<CompileOptions> {
  if (passes === undefined && printAfter === undefined) return {};
  const [{ passesByName, splitPassList }, { printModule }] = await Promise.all([
    import('../../passes/manager.ts'),
    import('../../ir/print.ts'),
  ]);
  const shown = printAfter?.split(',') ?? [];
  const unknown = shown.find((name) => name !== 'read' && name !== 'all' && !passesByName().has(name));
  if (unknown !== undefined) {
    throw new UsageError(`--print-after takes read, all or a pass, and there is no pass '${unknown}'`);
  }
  return {
    passes: passes === undefined ? undefined : splitPassList(passes),
    afterPass(pass, module) {
      if (shown.includes(pass) || shown.includes('all')) console.error(`// after ${pass}\n${printModule(module)}`);
    },
  };
}

export async function compileOptions(input: string, flags: CompileFlags): Promise<CompileOptions> {
  const { to, targetEnv, strip, link, glslVersion, minify } = flags;
  const output = { to, targetEnv, strip, link, glslVersion, minify, sourceMap: flags.g || flags.sourceMap };
  return { ...shaderOptions(input, flags), ...(await debugOptions(flags)), ...output };
}
