/** The flags that say how to read and optimise a shader. Every command that takes shaders shares them. */

import { type Command, InvalidArgumentError, Option } from 'commander';
import type { CompileOptions } from '../compile.ts';
import { EXTENSION_BY_FORMAT, STAGE_BY_EXTENSION } from '../formats/detect.ts';
import type { FormatName } from '../formats/format.ts';
import { STAGES, type Stage } from '../ir/attributes.ts';
import { readInput } from './files.ts';
import { includeFrom } from './includes.ts';

export interface ShaderFlags {
  from?: FormatName;
  stage?: Stage;
  entry?: string;
  O?: string | true;
  fastMath?: boolean;
  constant?: CompileOptions['constants'];
  coordinates?: 'gl';
  target?: string;
  blend?: CompileOptions['blend'];
  validate?: boolean;
  D?: CompileOptions['defines'];
  I?: string[];
  bindings?: CompileOptions['bindings'];
}

/** A format by its name or its extension. */
export function parseFormat(text: string): FormatName {
  const names = Object.keys(EXTENSION_BY_FORMAT) as FormatName[];
  const name = names.find((candidate) => candidate === text || EXTENSION_BY_FORMAT[candidate] === text);
  if (name === undefined) throw new InvalidArgumentError(`Choose one of ${names.join(', ')}.`);
  return name;
}

function parseStage(text: string): Stage {
  const stage = STAGE_BY_EXTENSION.get(text) ?? STAGES.find((name) => name === text);
  if (stage === undefined) {
    throw new InvalidArgumentError(`Choose one of ${[...STAGE_BY_EXTENSION.keys()].join(', ')}.`);
  }
  return stage;
}

function parseConstant(text: string, earlier: ShaderFlags['constant']): ShaderFlags['constant'] {
  const [, key, value] = text.match(/^([^=]+)=(true|false|-?(?:0x[\da-f]+|[\d.]+(?:e[-+]?\d+)?))$/i) ?? [];
  const number = value === 'true' || value === 'false' ? value === 'true' : Number(value);
  if (key === undefined || Number.isNaN(number)) {
    throw new InvalidArgumentError('Write ID=VALUE, with a number, true or false.');
  }
  return { ...earlier, [key]: /^-?\d{16,}$/.test(value) ? BigInt(value) : number };
}

function parseDefine(text: string, earlier: ShaderFlags['D']): ShaderFlags['D'] {
  const [, name, value = '1'] = text.match(/^([^=]*)(?:=(.*))?$/s)!;
  return { ...earlier, [name]: value };
}

/** The JSON in a file, or given in place. */
function parseJson(argument: string): unknown {
  const text = argument.trimStart().startsWith('{') ? argument : new TextDecoder().decode(readInput(argument));
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${(error as Error).message}`);
  }
}

export function addShaderFlags(command: Command): Command {
  return command
    .option('--from <format>', 'the format of the input, if its extension does not tell', parseFormat)
    .option('--stage <stage>', 'the stage of the input, if its extension does not tell', parseStage)
    .option('-D <name[=value]>', 'define a macro for GLSL', parseDefine)
    .option('-I <folder>', 'look for included files here too', (folder, earlier: string[] = []) => [...earlier, folder])
    .option('--bindings <file>', 'JSON that gives sets, bindings and locations by name', parseJson)
    .option('--entry <name>', 'keep only this entry point')
    .addOption(new Option('-O <level>', '-O0 turns the optimiser off').choices(['0', '1', '2', '3', 's']))
    .option('--fast-math', 'allow rewrites that change float results by more than rounding')
    .option('--constant <id=value>', 'fix a specialisation constant or an override', parseConstant)
    .addOption(new Option('--coordinates <system>', "the source assumes OpenGL's coordinates").choices(['gl']))
    .option('--target <profile>', 'lower the shader for a GPU, such as v3d or zink')
    .option(
      '--blend <json>',
      'blend state for a target that blends in the shader: a file, or the JSON itself',
      parseJson,
    )
    .option('--validate', 'check the IR after each pass');
}

export function shaderOptions(input: string, flags: ShaderFlags): CompileOptions {
  const {
    from,
    stage,
    entry,
    fastMath,
    constant: constants,
    D: defines,
    bindings,
    coordinates,
    target,
    validate,
  } = flags;
  const filename = input === '-' ? '<stdin>' : input;
  return {
    filename,
    from,
    stage,
    entry,
    optimize: flags.O !== '0',
    fastMath,
    constants,
    defines,
    include: includeFrom(flags.I ?? []),
    bindings,
    coordinates,
    target,
    blend: flags.blend,
    validate,
  };
}
