/** The TGSI instructions that are one operation of the IR. The reader and the writer use the tables both ways. */
import type { AtomicOp } from '../../ir/attributes.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';

export interface AluRow {
  readonly name: string;
  readonly op: Opcode;
  /** A 64-bit value takes two channels. */
  readonly sourceBits: number;
  readonly resultBits: number;
}

const rows = (sourceBits: number, resultBits: number, ops: Record<string, Opcode>): AluRow[] =>
  Object.entries(ops).map(([name, op]) => ({ name, op, sourceBits, resultBits }));

// biome-ignore format: a table
export const ALU_ROWS: readonly AluRow[] = [
  ...rows(32, 32, {
    MOV: Op.mov, ADD: Op.fadd, MUL: Op.fmul, DIV: Op.fdiv, MAD: Op.ffma, MIN: Op.fmin, MAX: Op.fmax, LRP: Op.flrp,
    FRC: Op.ffract, FLR: Op.ffloor, CEIL: Op.fceil, TRUNC: Op.ftrunc, ROUND: Op.fround_even, SSG: Op.fsign,
    RCP: Op.frcp, RSQ: Op.frsq, SQRT: Op.fsqrt, EX2: Op.fexp2, LG2: Op.flog2, POW: Op.fpow, SIN: Op.fsin,
    COS: Op.fcos, LDEXP: Op.ldexp,
    DDX: Op.ddx, DDY: Op.ddy, DDX_FINE: Op.ddx_fine, DDY_FINE: Op.ddy_fine,
    FSLT: Op.flt, FSGE: Op.fge, FSEQ: Op.feq, FSNE: Op.fneu,
    ISLT: Op.ilt, ISGE: Op.ige, USLT: Op.ult, USGE: Op.uge, USEQ: Op.ieq, USNE: Op.ine, UCMP: Op.bcsel,
    UADD: Op.iadd, UMUL: Op.imul, IMUL_HI: Op.imul_high, UMUL_HI: Op.umul_high, INEG: Op.ineg, IABS: Op.iabs,
    ISSG: Op.isign, IDIV: Op.idiv, UDIV: Op.udiv, MOD: Op.irem, UMOD: Op.umod,
    IMIN: Op.imin, IMAX: Op.imax, UMIN: Op.umin, UMAX: Op.umax,
    NOT: Op.inot, AND: Op.iand, OR: Op.ior, XOR: Op.ixor, SHL: Op.ishl, ISHR: Op.ishr, USHR: Op.ushr,
    IBFE: Op.ibitfield_extract, UBFE: Op.ubitfield_extract, BFI: Op.bitfield_insert, BREV: Op.bitfield_reverse,
    POPC: Op.bit_count, LSB: Op.find_lsb, IMSB: Op.ifind_msb, UMSB: Op.ufind_msb,
    F2I: Op.f2i, F2U: Op.f2u, I2F: Op.i2f, U2F: Op.u2f,
  }),
  ...rows(64, 64, {
    DADD: Op.fadd, DMUL: Op.fmul, DDIV: Op.fdiv, DMAD: Op.ffma, DMIN: Op.fmin, DMAX: Op.fmax, DNEG: Op.fneg,
    DABS: Op.fabs, DFRAC: Op.ffract, DFLR: Op.ffloor, DCEIL: Op.fceil, DTRUNC: Op.ftrunc, DROUND: Op.fround_even,
    DSSG: Op.fsign, DRCP: Op.frcp, DRSQ: Op.frsq, DSQRT: Op.fsqrt, DLDEXP: Op.ldexp,
    U64ADD: Op.iadd, U64MUL: Op.imul, I64NEG: Op.ineg, I64ABS: Op.iabs, I64SSG: Op.isign, I64DIV: Op.idiv,
    U64DIV: Op.udiv, I64MOD: Op.irem, U64MOD: Op.umod, I64MIN: Op.imin, I64MAX: Op.imax, U64MIN: Op.umin,
    U64MAX: Op.umax, U64SHL: Op.ishl, I64SHR: Op.ishr, U64SHR: Op.ushr,
    D2I64: Op.f2i, D2U64: Op.f2u, I642D: Op.i2f, U642D: Op.u2f,
  }),
  ...rows(64, 32, {
    DSLT: Op.flt, DSGE: Op.fge, DSEQ: Op.feq, DSNE: Op.fneu,
    I64SLT: Op.ilt, I64SGE: Op.ige, U64SLT: Op.ult, U64SGE: Op.uge, U64SEQ: Op.ieq, U64SNE: Op.ine,
    D2F: Op.f2f, D2I: Op.f2i, D2U: Op.f2u, I642F: Op.i2f, U642F: Op.u2f,
  }),
  ...rows(32, 64, {
    F2D: Op.f2f, I2D: Op.i2f, U2D: Op.u2f, F2I64: Op.f2i, F2U64: Op.f2u, I2I64: Op.i2i, U2I64: Op.u2u,
  }),
];

/** These read the first channel of each source, and write their one result to every channel. */
export const SCALAR_OPCODES: ReadonlySet<string> = new Set(['RCP', 'RSQ', 'SQRT', 'EX2', 'LG2', 'POW', 'SIN', 'COS']);

/** Comparisons that give 1.0 or 0.0. */
export const SET_OPCODES: ReadonlyMap<string, Opcode> = new Map([
  ['SLT', Op.flt],
  ['SGE', Op.fge],
  ['SEQ', Op.feq],
  ['SNE', Op.fneu],
]);

export const ATOMIC_OPCODES: ReadonlyMap<string, AtomicOp> = new Map([
  ['ATOMUADD', 'iadd'],
  ['ATOMFADD', 'fadd'],
  ['ATOMXCHG', 'xchg'],
  ['ATOMCAS', 'cmpxchg'],
  ['ATOMAND', 'iand'],
  ['ATOMOR', 'ior'],
  ['ATOMXOR', 'ixor'],
  ['ATOMUMIN', 'umin'],
  ['ATOMUMAX', 'umax'],
  ['ATOMIMIN', 'imin'],
  ['ATOMIMAX', 'imax'],
]);

/** The bits of MEMBAR's operand. */
export const enum Membar {
  Buffer = 1,
  AtomicCounter = 2,
  Image = 4,
  Shared = 8,
  /** Orders the accesses for the workgroup alone. */
  Workgroup = 16,
}

export function keyOf<Key, Item>(map: ReadonlyMap<Key, Item>, wanted: Item): Key | undefined {
  for (const [key, item] of map) if (item === wanted) return key;
  return undefined;
}
