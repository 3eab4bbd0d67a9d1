/**
 * Reads the TGSI that Mesa made of the corpus. Each file must give valid SPIR-V, and do in the interpreter what its
 * GLSL does. Mesa packs varyings as it likes, so a fragment shader gets what its vertex shader wrote.
 */
import { existsSync, readFileSync } from 'node:fs';
import { compile } from 'nir-ts';
import { readGlslProgram } from 'nir-ts/glsl';
import { decodeFloat, type Module, validate } from 'nir-ts/ir';
import { type Outcome, runSeeded, type SeededOptions, unexplainedDifference } from 'nir-ts/run';
import { readTgsi } from 'nir-ts/tgsi';
import { activeNames, adoptMesaLayout, type MesaLayout, tableLayouts } from '../mesa-layout.ts';
import { type CorpusFile, corpus, failureOf, type Report, SHARED, spirvFault } from '../suite.ts';

const { FULL, ONLY = '' } = process.env;
/** Mesa's optimiser reassociates, and has its own inverse trigonometric functions. */
const TOLERANCE = 2e-3;
const VERTICES = 8;
const SPARE_TEMPORARY = 1000;
const TABLE_TEMPORARY = 2000;
/** Rows from here on are built-ins. */
const VARYING_ROWS = 4 * 64;

/** The words that each vertex got, by `4 × location + component`. */
type Varyings = Map<number, number[]>;

interface Unit {
  glsl: string;
  tgsi: string;
  text: string;
}

interface Pairing {
  source: Module;
  mesa: Module;
  layout: MesaLayout;
}

/** The stages of the program that a file ends; none if Mesa made no TGSI of it. */
function unitsOf({ path, pair, stage, source }: CorpusFile): Unit[] {
  const isAlone = source === 'spirv-cross';
  if (!isAlone && (stage !== 'frag' || pair === null)) return [];
  const stem = path.replace(/^glsl\/|\.\w+$/g, '');
  return [...(isAlone ? [] : [[pair!, 'vert']]), [path, stage]]
    .map(([glsl, extension]) => ({ glsl, tgsi: `${stem}.${extension}.tgsi` }))
    .filter(({ tgsi }) => existsSync(`${SHARED}/corpus-tgsi/${tgsi}`))
    .map((unit) => ({ ...unit, text: readFileSync(`${SHARED}/corpus-tgsi/${unit.tgsi}`, 'utf8') }));
}

/** Stands in for what Mesa's state tracker uploads: true as all ones, and after the uniforms a y flip that flips nothing. */
function withState(text: string, { uniformSlots, booleanSlots }: MesaLayout): string {
  const start = text.indexOf('  0:');
  const immediate = `IMM[${text.match(/^IMM/gm)?.length ?? 0}]`;
  let code = text.slice(start);
  let prologue = `${immediate} FLT32 {1, 0, 1, 0}\n`;
  if (/DDY|FS_COORD_ORIGIN/.test(text)) code = code.replaceAll(`CONST[0][${uniformSlots}]`, immediate);
  for (const slot of booleanSlots.filter((index) => code.includes(`CONST[0][${index}]`))) {
    const temporary = `TEMP[${SPARE_TEMPORARY + slot}]`;
    code = code.replaceAll(`CONST[0][${slot}]`, temporary);
    prologue += `DCL ${temporary}\nUSNE ${temporary}, CONST[0][${slot}], ${immediate}.yyyy\n`;
  }
  return text.slice(0, start) + prologue + code;
}

/** The text with each choice of the source's tables in an array of temporaries, if it indexes uniforms that the source lacks. */
function withTables(text: string, source: Module, { uniformSlots }: MesaLayout): string[] {
  if (uniformSlots > 0 || !text.includes('CONST[0][ADDR')) return [text];
  const count = Number(/DCL CONST\[0\]\[0\.\.(\d+)/.exec(text)![1]) + 1;
  const start = text.indexOf('  0:');
  const immediates = text.match(/^IMM/gm)?.length ?? 0;
  const array = `DCL TEMP[${TABLE_TEMPORARY}..${TABLE_TEMPORARY + count - 1}], ARRAY(${TABLE_TEMPORARY})\n`;
  const code = text.slice(start).replaceAll('CONST[0][ADDR[0].x]', `TEMP[ADDR[0].x+${TABLE_TEMPORARY}]`);
  const filling = (words: number[], i: number): string =>
    `IMM UINT32 {${words}}\nMOV TEMP[${TABLE_TEMPORARY + i}], IMM[${immediates + i}]\n`;
  return tableLayouts(source, count).map((table) => text.slice(0, start) + array + table.map(filling).join('') + code);
}

function readSources(units: Unit[]): Module[] {
  return readGlslProgram(
    units.map(({ glsl }) => ({ filename: glsl, source: readFileSync(`${SHARED}/corpus/${glsl}`, 'utf8') })),
  );
}

/** The ways in which the two sides may correspond. Mesa sometimes keeps a uniform that nothing reads. */
function* pairings(units: Unit[], stage: number, active: Set<string>): Generator<Pairing> {
  const { tgsi: filename, text } = units[stage];
  const unread = readSources(units)[stage].variables.filter(
    ({ mode, name, deref }) => mode === 'uniform' && deref.firstUse !== null && !active.has(name),
  );
  for (const kept of [[], ...unread.map(({ name }) => [name])]) {
    const source = readSources(units)[stage];
    const layout = adoptMesaLayout(source, new Set([...active, ...kept]), text);
    for (const bindings of layout.bindings) {
      for (const filled of withTables(text, source, layout)) {
        const mesa = readTgsi(withState(filled, layout), { filename, bindings });
        validate(mesa);
        yield { source, mesa, layout };
      }
    }
  }
}

function feeding(
  word: (lane: number, row: number) => number | undefined,
  map = (row: number): number => row,
): SeededOptions['adapt'] {
  return (invocations) => ({
    ...invocations,
    input: (lane, row, ...rest) => word(lane, row) ?? invocations.input(lane, map(row), ...rest),
  });
}

function varyingsOf({ written }: Outcome): Varyings {
  const varyings: Varyings = new Map();
  for (const [name, { bits }] of written) {
    const [, lane, location, channel] = /^invocation (\d+), location (\d+)\.(\w)$/.exec(name) ?? [];
    if (lane === undefined) continue;
    const row = 4 * Number(location) + 'xyzw'.indexOf(channel);
    varyings.set(row, Object.assign(varyings.get(row) ?? [], { [lane]: bits }));
  }
  return varyings;
}

/** Takes each varying to the source's that it equals but for rounding, so that both sides go on from the same bits. */
function snapped(varyings: Varyings, expected: Varyings): Varyings {
  // The source's are all undefined, so its next stage gets zeros.
  if (expected.size === 0) return expected;
  const distance = (a: number[], b: number[]): number =>
    Math.max(
      ...Array.from({ length: VERTICES }, (_, i) => {
        const [x, y] = [decodeFloat(a[i] ?? 0, 32), decodeFloat(b[i] ?? 0, 32)];
        return b[i] === undefined || a[i] === b[i] ? 0 : Math.abs(x - y) / Math.max(Math.abs(y), 0.1);
      }),
    );
  const nearest = (words: number[]): number[] =>
    [...expected.values()]
      .filter((other) => distance(words, other) < TOLERANCE)
      .sort((a, b) => distance(words, a) - distance(words, b))[0] ?? words;
  return new Map([...varyings].map(([row, words]) => [row, nearest(words)]));
}

/** Runs a stage on both sides. Returns the difference if there is one, and what each side passes on. */
function compare({ source, mesa, layout }: Pairing, seed: number, given: Varyings[] | null, isLast: boolean) {
  const [toSource, toMesa] = [0, 1].map(
    (side) => (lane: number, row: number) =>
      !given || row >= VARYING_ROWS ? undefined : (given[side].get(row)?.[lane % VERTICES] ?? 0),
  );
  const attribute = (row: number): number =>
    source.entry.stage === 'vertex' && row < VARYING_ROWS ? 4 * (layout.attributes[row >> 2] ?? 0) + (row & 3) : row;
  const run = (rounding = 0): Outcome => runSeeded(source, { seed, rounding, adapt: feeding(toSource) });
  const before = run();
  const after = runSeeded(mesa, { like: before, exact: true, adapt: feeding(toMesa, attribute) });
  const judged = (outcome: Outcome): Outcome =>
    isLast
      ? outcome
      : { ...outcome, written: new Map([...outcome.written].filter(([name]) => !name.includes('location'))) };
  const difference = unexplainedDifference(judged(before), after, TOLERANCE, run);
  return { difference, passedOn: [varyingsOf(before), snapped(varyingsOf(after), varyingsOf(before))] };
}

export default function tgsiInput(report: Report): void {
  corpus('glsl').forEach((file, index) => {
    const units = unitsOf(file);
    if (units.length === 0 || !new RegExp(ONLY).test(file.path)) return;
    const active = activeNames(readSources(units));
    const seeds = FULL ? [0, 1, 2, 3] : [index % 4];
    let given = seeds.map((): Varyings[] | null => null);
    units.forEach(({ tgsi, text }, stage) => {
      let results: ReturnType<typeof compare>[] = [];
      const difference = (): string | null => results.find((result) => result.difference)?.difference ?? null;
      for (const pairing of pairings(units, stage, active[stage])) {
        results = seeds.map((seed, i) => compare(pairing, seed, given[i], stage === units.length - 1));
        if (difference() === null) break;
      }
      given = results.map(({ passedOn }) => passedOn);
      report(tgsi, results.length === 0 ? 'its blocks fit none of the source' : difference());
      report(
        `${tgsi} as SPIR-V`,
        failureOf(() => spirvFault(compile(text, { filename: tgsi }).code, 'vulkan1.1')),
      );
    });
  });
}
