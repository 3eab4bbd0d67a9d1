/** What a long-lived process does: it compiles shader after shader, no two alike, and some of them bad. */
import { createHash } from 'node:crypto';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { CompileError, type CompileOptions, compile, type Source } from '../../src/index.ts';
import { examplesOf } from '../mutation/examples.ts';
import { FORMATS, mutantsOf, outputOptions } from '../mutation/mutants.ts';
import { Choices } from '../random/choices.ts';

/** Every name, type and constant is the seed's own, and the names are long, so that any table of them shows. */
function uniqueShader(seed: number): string {
  const id = `${seed}${'x'.repeat(200)}`;
  return `#version 450
    #define SCALE${id}(x) ((x) * ${seed}.5)
    struct Light${id} { vec3 color${id}; float weights${id}[${1 + (seed % 13)}]; };
    layout(binding = ${seed % 16}) uniform Block${id} { Light${id} light${id}; vec4 table${id}[${1 + (seed % 4000)}]; };
    layout(location = 0) in vec2 uv${id};
    layout(location = 0) out vec4 result${id};
    float shade${id}(float x) { for (int i = 0; i < int(x); i++) x = SCALE${id}(x) - light${id}.weights${id}[0]; return x; }
    void main() { result${id} = table${id}[int(uv${id}.x)] * shade${id}(uv${id}.y); }`;
}

export class Soak {
  compiles = 0;
  refusals = 0;
  private readonly mutants;

  /** @param stride As in `examplesOf`. */
  constructor(stride: number) {
    this.mutants = FORMATS.map((format) => mutantsOf(format, examplesOf(format, stride)));
  }

  /** Compiles a new shader, what that gives, and a damaged one. Returns a digest of all that came out. */
  step(seed: number): bigint {
    const choices = new Choices(seed);
    const filename = `${seed}.frag`;
    const hash = createHash('sha256');
    const attempt = (source: Source, options: CompileOptions): Source | null => {
      this.compiles++;
      try {
        const { code, warnings, reflection } = compile(source, options);
        hash.update(code).update(JSON.stringify([warnings, reflection]));
        return code;
      } catch (error) {
        if (!(error instanceof CompileError)) throw error;
        this.refusals++;
        hash.update(error.message);
        return null;
      }
    };
    const format = choices.pick(FORMATS);
    const translated = attempt(uniqueShader(seed), { filename, to: format, optimize: choices.oneIn(2) })!;
    const { code, options } = choices.pick(this.mutants)(seed);
    attempt(code, { ...options, filename: `${seed}/${options.filename}` });
    attempt(translated, { filename, from: format, ...outputOptions(choices) });
    return BigInt(`0x${hash.digest('hex')}`);
  }
}

/** What the process holds on to, in the JavaScript heap and in buffers. */
export function liveBytes(): number {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  // Array buffers are freed on another thread, which the second collection waits for.
  collect();
  collect();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}
