/**
 * Lowers the corpus for the target profiles. Each result must validate, pass the profile's checker and write what the
 * original writes in the interpreter, or be refused for the reason that target-refusals.txt gives.
 *
 * By default each SPIR-V module goes to a few profiles in turn. `FULL=1` takes every shader of every language to all
 * of them, and with `UPDATE=1` rewrites the list of refusals. `ONLY` is a pattern for the paths to take.
 */
import { readFileSync, writeFileSync } from 'node:fs';
import { CompileError } from 'nir-ts';
import { readGlsl } from 'nir-ts/glsl';
import { type Module, validate } from 'nir-ts/ir';
import { extractEntryPoint, lowerDefinedBehaviour, normalizeCubemapCoords } from 'nir-ts/passes';
import { compareOutcomes, differenceBetween, type Outcome, runSeeded } from 'nir-ts/run';
import { readSpirv, writeSpirv } from 'nir-ts/spirv';
import { checkTarget, formatViolation, lowerForTarget, PROFILES, type Profile } from 'nir-ts/targets';
import { readWgsl } from 'nir-ts/wgsl';
import { type CorpusFile, corpus, failureOf, isEngine, listed, type Report, spirvFault } from '../suite.ts';

const { FULL, UPDATE, ONLY = '' } = process.env;
const REFUSALS = `${import.meta.dirname}/../target-refusals.txt`;
const UNIVERSAL = ['zink', 'intel', 'nouveau', 'gallivm'];
/** How many profiles lower each module by default. The first of them is also run. */
const SAMPLED = 3;

interface Shader {
  name: string;
  entry: CorpusFile;
  read(): Module;
  /** What it writes before it is lowered, by seed. */
  outcomes: Map<number, Outcome>;
}

function readWhole({ language, file: filename }: CorpusFile): Module {
  const read = { spirv: readSpirv, wgsl: readWgsl, glsl: readGlsl }[language];
  return read(readFileSync(filename), { filename });
}

/** One for each entry point. */
function shadersOf(entry: CorpusFile): Shader[] {
  return readWhole(entry).entryPoints.map(({ name, stage }, _, all) => ({
    name: all.length === 1 ? entry.path : `${entry.path}#${name}`,
    entry,
    outcomes: new Map(),
    read(): Module {
      const module = readWhole(entry);
      extractEntryPoint(module, { name, stage });
      lowerDefinedBehaviour(module);
      return module;
    },
  }));
}

/** A line has a shader, the profiles that refuse it, and why. Stages that a profile lacks are not listed. */
class Refusals {
  private readonly listed = new Map<string, string>();
  private readonly found = new Map<string, string[]>();

  constructor() {
    for (const [shader, profiles, reason] of listed('target-refusals')) {
      for (const profile of profiles.split(' ')) this.listed.set(`${profile} ${shader}`, reason);
    }
  }

  /** What is wrong with a profile refusing a shader for this reason, or with null accepting it. */
  faultOf(shader: Shader, { name }: Profile, reason: string | null): string | null {
    const key = `${shader.name}\t${reason}`;
    if (reason !== null) this.found.set(key, [...(this.found.get(key) ?? []), name]);
    if (reason !== null && UNIVERSAL.includes(name) && isEngine(shader.entry)) {
      return `refuses an engine's shader: ${reason}`;
    }
    if (UPDATE || (reason !== null) === this.listed.has(`${name} ${shader.name}`)) return null;
    return reason === null ? 'is no longer refused' : `is refused: ${reason}`;
  }

  save(): void {
    const lines = [...this.found].map(([key, profiles]) => key.replace('\t', `\t${profiles.sort().join(' ')}\t`));
    writeFileSync(REFUSALS, `${lines.sort().join('\n')}\n`);
  }
}

function refusalOf(module: Module, profile: Profile): string | null {
  try {
    lowerForTarget(module, profile);
    return null;
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return error.diagnostics[0].message.replace(new RegExp(`^(${profile.name}|the target) `), '');
  }
}

/** Where a quad spans two faces of a cube, normalising its directions changes their differences, and so the level. */
function baselineOf(shader: Shader, { textures }: Profile): Module {
  const module = shader.read();
  if (textures?.cubemap) normalizeCubemapCoords(module);
  return module;
}

function differenceOf(shader: Shader, lowered: Module, profile: Profile, seed: number): string | null {
  // Most results are close at once, and then one run of the original serves all the profiles.
  const before = shader.outcomes.get(seed) ?? runSeeded(shader.read(), { seed });
  shader.outcomes.set(seed, before);
  if (compareOutcomes(before, runSeeded(lowered, { exact: true, like: before })) === null) return null;
  return differenceBetween(baselineOf(shader, profile), lowered, { seeds: [seed] });
}

function faultOf(shader: Shader, profile: Profile, refusals: Refusals, seed: number | null): string | null {
  const module = shader.read();
  const { stage } = module.entry;
  const reason = refusalOf(module, profile);
  if (profile.stages?.includes(stage) === false) {
    return reason === `has no ${stage} shaders` ? null : 'takes a stage that it lacks';
  }
  const wrongRefusal = refusals.faultOf(shader, profile, reason);
  if (reason !== null || wrongRefusal !== null) return wrongRefusal;
  validate(module);
  const [violation] = checkTarget(module, profile);
  if (violation !== undefined) return formatViolation(violation);
  const difference = seed === null ? null : differenceOf(shader, module, profile, seed);
  if (difference !== null || profile.name !== 'zink') return difference;
  return spirvFault(writeSpirv(module), shader.entry.targetEnv ?? 'vulkan1.3');
}

export default function targets(report: Report): void {
  const profiles = [...PROFILES.values()];
  const refusals = new Refusals();
  const files = FULL ? (['spirv', 'glsl', 'wgsl'] as const).flatMap(corpus) : corpus('spirv');
  files.forEach((file, index) => {
    if (!new RegExp(ONLY).test(file.path)) return;
    for (const shader of shadersOf(file)) {
      for (let turn = 0; turn < (FULL ? profiles.length : SAMPLED); turn++) {
        const profile = profiles[(index + 5 * turn) % profiles.length];
        const seed = FULL || turn === 0 ? (turn + (index >> 4)) % 4 : null;
        report(
          `${profile.name} ${shader.name}`,
          failureOf(() => faultOf(shader, profile, refusals, seed)),
        );
      }
    }
  });
  if (FULL && UPDATE && ONLY === '') refusals.save();
}
