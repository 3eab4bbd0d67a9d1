/** Probes for what the source languages leave open, though the opcode table does not. */
import { decodeFloat } from '../../ir/bits.ts';
import type { Instr } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { applyAlu } from '../interpreter/alu.ts';
import type { Group, Lanes } from '../interpreter/group.ts';
import { LaneValue } from '../interpreter/value.ts';
import type { SeededSource } from './source.ts';

const DIVISIONS = new Set([Op.idiv, Op.udiv, Op.irem, Op.imod, Op.umod]);
const CORRECTLY_ROUNDED = new Set([Op.fadd, Op.fsub, Op.fmul, Op.ffma, Op.f2f, Op.i2f, Op.u2f]);

const NEVER_ROUNDED = new Set(
  'fneg fabs fsat fsign ffloor fceil ftrunc fround_even ffract fmin fmax fclamp fstep b2f mat column transpose'.split(
    ' ',
  ),
);

const isFloatAlu = ({ op }: Instr): boolean => op.kind === 'alu' && op.output.base === 'float';

const LEAST_NORMAL = 2 ** -126;

/** Operations whose result is left open for some pairs of finite sources. */
const OPEN_SOURCES = new Map([
  [Op.fpow, (base: number, power: number): boolean => base <= 0 && power === 0],
  // A GPU may flush a denormal divisor to zero, or find its reciprocal too large.
  [Op.fdiv, (_: number, divisor: number): boolean => Math.abs(divisor) < LEAST_NORMAL],
]);

function channelsWithOpenSources(group: Group, instr: Instr, lane: number): number {
  const isOpen = OPEN_SOURCES.get(instr.op);
  if (isOpen === undefined || instr.type.bits === 64) return 0;
  const [first, second] = [0, 1].map((i) => group.source(instr, i, lane).swizzled(instr.use(i).swizzle).floats);
  return first.reduce((mask, float, i) => (isOpen(float, second[i]) ? mask | (1 << i) : mask), 0);
}

/** Makes a NaN, an infinity, a quotient by zero and the results of `OPEN_SOURCES` undefined. */
export function markUnspecified(group: Group, instr: Instr, lanes: Lanes): void {
  const isDivision = DIVISIONS.has(instr.op);
  if (!isDivision && !isFloatAlu(instr)) return;
  const results = group.valuesOf(instr);
  for (const lane of lanes) {
    const tested = isDivision ? group.source(instr, 1, lane).swizzled(instr.use(1).swizzle) : results[lane];
    const mask = tested.constant.reduce<number>((open, bits, i) => {
      const isOpen = isDivision ? !bits : !Number.isFinite(decodeFloat(bits, instr.type.bits));
      return isOpen ? open | (1 << i) : open;
    }, 0);
    results[lane] = results[lane].undefinedBy(instr, mask | channelsWithOpenSources(group, instr, lane));
  }
}

const NUDGES = [-2, -2, -1, 1, 2, 2];

/** A result that moves by more than its own size is all rounding error, which on some machine cancels to zero. */
function withoutNoise(moved: LaneValue, { floats }: LaneValue): LaneValue {
  const kept = moved.floats.map((float, i) => (Math.abs(float - floats[i]) > Math.abs(floats[i]) ? 0 : float));
  return LaneValue.ofFloats(moved.type, kept).undefinedBy(moved.origin, moved.undefinedMask);
}

/** Moves each inexact float result by a few units in its last place. */
export function roundOtherwise(source: SeededSource, group: Group, instr: Instr, lanes: Lanes): void {
  if (!isFloatAlu(instr) || NEVER_ROUNDED.has(instr.op.name)) return;
  const results = group.valuesOf(instr);
  const nudged = (value: LaneValue, name: string, keepsRound: boolean): LaneValue => {
    const unit = value.type.bits === 16 ? 2 ** -10 : value.type.bits === 32 ? 2 ** -23 : 2 ** -52;
    const floats = value.floats.map((float, i) => {
      // A sum or a product with so few digits was not rounded, and is the same on any machine.
      if (keepsRound && BigInt(value.constant[i]) % 64n === 0n) return float;
      return float * (1 + unit * NUDGES[Math.floor(NUDGES.length * source.fraction(name, 16 * instr.id + i))]);
    });
    return LaneValue.ofFloats(value.type, floats).undefinedBy(value.origin, value.undefinedMask);
  };
  for (const lane of lanes) {
    if (CORRECTLY_ROUNDED.has(instr.op)) results[lane] = nudged(results[lane], 'result', true);
    else {
      // A big operation rounds inside too, which moving its sources stands for.
      const operands = instr.sources().map(({ def }, i) => {
        const value = group.valuesOf(def)[lane];
        return instr.op.input(i).base === 'float' ? nudged(value, `source ${i}`, false) : value;
      });
      const moved = nudged(applyAlu(instr, operands), 'result', false);
      results[lane] = source.fraction('cancel', instr.id) < 0.25 ? withoutNoise(moved, results[lane]) : moved;
    }
  }
}
