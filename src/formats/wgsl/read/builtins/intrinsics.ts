/** The built-in functions that need memory or other invocations: atomics, barriers, derivatives and subgroups. */
import { type AtomicOp, type Attributes, type Scope, Semantics } from '../../../../ir/attributes.ts';
import type { Builder } from '../../../../ir/builder.ts';
import type { Value } from '../../../../ir/instr.ts';
import type { Opcode } from '../../../../ir/ops/define.ts';
import * as Op from '../../../../ir/ops.ts';
import { VOID } from '../../../../ir/types.ts';
import { type Family, OPERATORS, opcodeFor } from '../../../source/operators.ts';
import { type Checker, Touch } from '../check/checker.ts';
import { type Expression, Phase } from '../syntax/tree.ts';
import { Domain, Holds, U32, type WgslType } from '../types.ts';
import { type Builtin, builtin, checkRange, type Emit, refuseArguments, signature } from './builtin.ts';

const MAX_SUBGROUP_SIZE = 128;

const one =
  (op: Opcode): Emit =>
  (b, args, { type }) =>
    b.intrinsic(op, type.numeric ?? VOID, args);

function derivative(op: Opcode): Builtin {
  return builtin(signature(Domain.F32, 'T -> T'), {
    emit: one(op),
    stages: ['fragment'],
    collective: 'derivative',
    uniformity: 'never',
  });
}

function scopeOf({ args }: Expression): Scope {
  return args[0].type.space === 'workgroup' ? 'Workgroup' : 'Device';
}

function atomic(text: string, touch: Touch, emit: Emit): Builtin {
  return builtin(signature(Domain.ConcreteInteger, text), {
    emit,
    touch,
    mustUse: false,
    stages: ['fragment', 'compute'],
    uniformity: 'never',
  });
}

function atomicUpdate(signed: AtomicOp, unsigned = signed): Builtin {
  return atomic('A 1 -> 1', Touch.Read | Touch.Write, (b, args, call) =>
    b.intrinsic(Op.deref_atomic, call.type.numeric!, args, {
      atomic: call.type === U32 ? unsigned : signed,
      scope: scopeOf(call),
    }),
  );
}

function emitCompareExchange(b: Builder, [place, comparand, data]: Value[], call: Expression): Value[] {
  const old = b.intrinsic(Op.deref_atomic, place.type, [place, data, comparand], {
    atomic: 'cmpxchg',
    scope: scopeOf(call),
  });
  return [old, b.ieq(old, comparand)];
}

export function emitBarrier(b: Builder, memory: Semantics): Value {
  const attrs: Attributes = {
    executionScope: 'Workgroup',
    scope: 'Workgroup',
    semantics: Semantics.AcquireRelease | memory,
  };
  return b.intrinsic(Op.barrier, VOID, [], attrs);
}

function barrier(memory: Semantics): Builtin {
  return builtin(signature(Domain.None, '-> void'), {
    emit: (b) => emitBarrier(b, memory),
    mustUse: false,
    stages: ['compute'],
    collective: 'barrier',
  });
}

/** What the only argument points at. */
function pointee(c: Checker, call: Expression): WgslType {
  const { args } = call;
  return args.length === 1 && args[0].type.kind === 'pointer'
    ? args[0].type.element
    : refuseArguments(c, call, '; it takes one pointer');
}

function resolveArrayLength(c: Checker, call: Expression): WgslType {
  const array = pointee(c, call);
  return array.kind === 'array' && array.holds & Holds.RuntimeArray ? U32 : refuseArguments(c, call);
}

function resolveUniformLoad(c: Checker, call: Expression): WgslType {
  const stored = pointee(c, call);
  const type = stored.kind === 'atomic' ? stored.element : stored;
  return call.args[0].type.space === 'workgroup' && type.isConstructible ? type : refuseArguments(c, call);
}

/** The emitter handles it, since it may yield a struct or an array. */
export const WORKGROUP_UNIFORM_LOAD = builtin(resolveUniformLoad, {
  touch: Touch.Read,
  stages: ['compute'],
  collective: 'barrier',
  uniformArgument: 0,
  uniformity: 'always',
});

function subgroup(domain: Domain, text: string, emit: Emit, traits?: Partial<Builtin>): Builtin {
  return builtin(signature(domain, text), {
    emit,
    stages: ['fragment', 'compute'],
    collective: 'subgroup',
    uniformity: 'never',
    ...traits,
  });
}

const SAME_IN_SUBGROUP = { uniformity: 'subgroup' } as const;

function reduction(op: Opcode, choices: Family): Builtin {
  const emit: Emit = (b, args, { type }) =>
    b.intrinsic(op, type.numeric!, args, { reduction: opcodeFor(choices, type.numeric!).name });
  const domain = choices[0] === null ? Domain.Integer : Domain.Number;
  return subgroup(domain, 'T -> T', emit, op === Op.reduce ? SAME_IN_SUBGROUP : {});
}

/** Reads the invocation that the second argument chooses among `count`. */
function exchange(
  op: Opcode,
  index: 'constant' | 'uniform' | 'any',
  count: number,
  traits?: Partial<Builtin>,
): Builtin {
  const validate = (c: Checker, { args, word }: Expression): void => {
    const role = `the second argument of '${word.text}'`;
    if (index === 'constant') c.requirePhase(args[1], Phase.Constant, role);
    checkRange(c, args[1], role, 0, count - 1);
  };
  const isRelative = index === 'uniform';
  const text = isRelative ? 'T 1:u32 -> T' : 'T 1:int -> T';
  return subgroup(Domain.Number, text, one(op), { validate, uniformArgument: isRelative ? 1 : -1, ...traits });
}

const { '+': ADD, '*': MULTIPLY } = OPERATORS;

export const INTRINSIC_BUILTINS: Record<string, Builtin> = {
  arrayLength: builtin(resolveArrayLength, { emit: one(Op.array_length) }),

  dpdx: derivative(Op.ddx),
  dpdxCoarse: derivative(Op.ddx_coarse),
  dpdxFine: derivative(Op.ddx_fine),
  dpdy: derivative(Op.ddy),
  dpdyCoarse: derivative(Op.ddy_coarse),
  dpdyFine: derivative(Op.ddy_fine),
  fwidth: derivative(Op.fwidth),
  fwidthCoarse: derivative(Op.fwidth_coarse),
  fwidthFine: derivative(Op.fwidth_fine),

  atomicLoad: atomic('A -> 1', Touch.Read, (b, args, call) =>
    b.intrinsic(Op.deref_atomic_load, call.type.numeric!, args, { scope: scopeOf(call) }),
  ),
  atomicStore: atomic('A 1 -> void', Touch.Write, (b, args, call) =>
    b.intrinsic(Op.deref_atomic_store, VOID, args, { scope: scopeOf(call) }),
  ),
  atomicAdd: atomicUpdate('iadd'),
  atomicSub: atomicUpdate('isub'),
  atomicMin: atomicUpdate('imin', 'umin'),
  atomicMax: atomicUpdate('imax', 'umax'),
  atomicAnd: atomicUpdate('iand'),
  atomicOr: atomicUpdate('ior'),
  atomicXor: atomicUpdate('ixor'),
  atomicExchange: atomicUpdate('xchg'),
  atomicCompareExchangeWeak: atomic(
    'A 1 1 -> __atomic_compare_exchange',
    Touch.Read | Touch.Write,
    emitCompareExchange,
  ),

  workgroupBarrier: barrier(Semantics.SharedMemory),
  storageBarrier: barrier(Semantics.BufferMemory),
  textureBarrier: barrier(Semantics.ImageMemory),
  workgroupUniformLoad: WORKGROUP_UNIFORM_LOAD,

  subgroupElect: subgroup(Domain.None, '-> 1:bool', one(Op.elect)),
  subgroupAll: subgroup(Domain.Bool, '1 -> 1', one(Op.vote_all), SAME_IN_SUBGROUP),
  subgroupAny: subgroup(Domain.Bool, '1 -> 1', one(Op.vote_any), SAME_IN_SUBGROUP),
  subgroupBallot: subgroup(Domain.Bool, '1 -> 4:u32', one(Op.ballot), SAME_IN_SUBGROUP),
  subgroupBroadcastFirst: subgroup(Domain.Number, 'T -> T', one(Op.read_first_invocation), SAME_IN_SUBGROUP),
  subgroupBroadcast: exchange(Op.read_invocation, 'constant', MAX_SUBGROUP_SIZE, SAME_IN_SUBGROUP),
  subgroupShuffle: exchange(Op.shuffle, 'any', MAX_SUBGROUP_SIZE),
  subgroupShuffleXor: exchange(Op.shuffle_xor, 'uniform', MAX_SUBGROUP_SIZE),
  subgroupShuffleUp: exchange(Op.shuffle_up, 'uniform', MAX_SUBGROUP_SIZE),
  subgroupShuffleDown: exchange(Op.shuffle_down, 'uniform', MAX_SUBGROUP_SIZE),
  subgroupAdd: reduction(Op.reduce, ADD),
  subgroupMul: reduction(Op.reduce, MULTIPLY),
  subgroupMin: reduction(Op.reduce, [Op.fmin, Op.imin, Op.umin]),
  subgroupMax: reduction(Op.reduce, [Op.fmax, Op.imax, Op.umax]),
  subgroupAnd: reduction(Op.reduce, [null, Op.iand, Op.iand]),
  subgroupOr: reduction(Op.reduce, [null, Op.ior, Op.ior]),
  subgroupXor: reduction(Op.reduce, [null, Op.ixor, Op.ixor]),
  subgroupInclusiveAdd: reduction(Op.inclusive_scan, ADD),
  subgroupInclusiveMul: reduction(Op.inclusive_scan, MULTIPLY),
  subgroupExclusiveAdd: reduction(Op.exclusive_scan, ADD),
  subgroupExclusiveMul: reduction(Op.exclusive_scan, MULTIPLY),
  quadBroadcast: exchange(Op.quad_broadcast, 'constant', 4),
  quadSwapX: subgroup(Domain.Number, 'T -> T', one(Op.quad_swap_horizontal)),
  quadSwapY: subgroup(Domain.Number, 'T -> T', one(Op.quad_swap_vertical)),
  quadSwapDiagonal: subgroup(Domain.Number, 'T -> T', one(Op.quad_swap_diagonal)),
};
