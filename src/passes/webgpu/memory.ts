/**
 * Declares buffers and shared variables with types that WGSL has, and adapts each access. No byte moves.
 *
 *     float weights[4];  // stride 16     →    weights: array<Padded, 4>     u.weights[i].value
 *     mat2 turn;         // stride 16     →    turn: array<Padded, 2>        mat2x2f(u.turn[0].value, u.turn[1].value)
 *     row_major mat4x3 m;                 →    m: mat3x4f                    transpose(u.m)
 *     uint count;        // atomicAdd     →    count: atomic<u32>            atomicLoad(&s.count)
 *
 * A layout that no such type has, as scalar layout can be, makes the whole buffer an array of words.
 * Calls that take a pointer into this memory must be inlined first.
 */
import type { Builder } from '../../ir/builder.ts';
import type { Deref, Instr, Use, Value } from '../../ir/instr.ts';
import { explicitSize } from '../../ir/layout.ts';
import type { Module, Variable } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { fullMask } from '../../ir/swizzle.ts';
import { type ArrayType, childCount, childType, type StructType, type Type, VOID } from '../../ir/types.ts';
import { stepsOf } from '../lower/derefs.ts';
import { builderBefore, passCopy, removeIdleSteps, usesThrough } from '../scatter.ts';
import { splitCopyWhile } from './copies.ts';
import { type Path, pathOf, type Route, type Router, typedRouter, wordOffset, wordRouter } from './memory-routes.ts';
import { type AtomicParts, isAllAtomic, Restater, wordBlock } from './memory-types.ts';

const isAtomic = ({ op }: Instr): boolean =>
  op === Op.deref_atomic || op === Op.deref_atomic_load || op === Op.deref_atomic_store;

function findAtomics(uses: Use[]): AtomicParts | undefined {
  let root: AtomicParts | undefined;
  for (const { user, def } of uses) {
    if (!isAtomic(user)) continue;
    root ??= new Map();
    stepsOf(def).reduce((parent, { imm }) => parent.get(imm) ?? parent.set(imm, new Map()).get(imm)!, root);
  }
  return root;
}

/** Rewrites accesses, which name parts of the source's type, once the variable has its declared one. */
class Accesses {
  constructor(
    private readonly variable: Variable,
    private readonly router: Router,
  ) {}

  private place(b: Builder, { path }: Route): Deref {
    return path.reduce<Deref>(
      (parent, index) => (typeof index === 'number' ? b.child(parent, index) : b.element(parent, index)),
      this.variable.deref,
    );
  }

  private load(b: Builder, path: Path, type: Type): Value {
    const route = this.router(path, b);
    if (route === null) {
      const parts = Array.from({ length: childCount(type) }, (_, i) => this.load(b, [...path, i], childType(type)));
      return type.columns > 1 ? b.mat(parts) : b.vec(parts);
    }
    const place = this.place(b, route);
    if (route.atomic) return b.intrinsic(Op.deref_atomic_load, place.type, [place]);
    if (route.half !== undefined) return b.vector_extract(b.bitcast(b.load(place), 16, type.base), route.half);
    return route.transposed ? b.transpose(b.load(place)) : b.load(place);
  }

  private store(b: Builder, path: Path, value: Value, mask = fullMask(value.type.components)): void {
    const route = this.router(path, b);
    if (route === null) {
      const isMatrix = value.type.columns > 1;
      (isMatrix ? b.columns(value) : b.channels(value)).forEach((part, i) => {
        if (isMatrix || (mask >> i) & 1) this.store(b, [...path, i], part);
      });
    } else if (route.atomic) b.intrinsic(Op.deref_atomic_store, VOID, [this.place(b, route), value]);
    else if (route.transposed) b.store(this.place(b, route), b.transpose(value));
    else b.store(this.place(b, route), value, mask);
  }

  /** In a buffer of words: those after the array's start, over its stride. */
  private countElements(b: Builder, array: Deref, source: Type): Value {
    const words = b.intrinsic(Op.array_length, b.uint(0).type, [b.member(this.variable, 0)]);
    const [start] = wordOffset(b, source, pathOf(array));
    return b.udiv(b.isub(words, start), (array.type as ArrayType).stride / 4);
  }

  rewrite(use: Use, source: Type): void {
    const { user, def } = use;
    const b = builderBefore(user);
    const path = pathOf(def);
    if (user.op === Op.load_deref) user.replaceWith(this.load(b, path, user.type));
    else if (user.op === Op.store_deref) {
      this.store(b, path, user.src(1), user.imm);
      user.remove();
    } else {
      const route = this.router(path, b);
      if (route !== null) use.set(this.place(b, route));
      else user.replaceWith(this.countElements(b, def, source));
    }
  }
}

function endsInOpenArray({ members }: StructType): boolean {
  return members.some(({ type }) => type.kind === 'array' && type.length === 0);
}

/** @param asWords Makes a buffer an array of words even if WGSL could declare it. */
export function restateVariable(variable: Variable, asWords = false): boolean {
  const { type: source, mode, deref } = variable;
  const atomics = mode === 'ubo' ? undefined : findAtomics(usesThrough(deref));
  const restater = new Restater(mode);
  let declared = restater.restate(source, atomics);
  if (asWords) restater.fits = false;
  const becomesAtomic = isAllAtomic(declared, atomics) && !variable.qualifiers.atomic;
  if (declared === source && restater.fits && !becomesAtomic) return false;

  let router = typedRouter(source, declared, atomics);
  if (!restater.fits) {
    const block = source as StructType;
    declared = wordBlock(block.name, endsInOpenArray(block) ? 0 : explicitSize(block), mode, atomics !== undefined);
    router = wordRouter(variable, source, atomics !== undefined);
  }
  const staysWhole = (b: Builder, place: Deref): boolean => {
    const route = place.root === deref ? router(pathOf(place), b) : undefined;
    return route === undefined || (route?.type === place.type && !route.atomic && !isRowMajor(place));
  };
  for (const use of usesThrough(deref)) {
    if (use.user.op === Op.call && !staysWhole(builderBefore(use.user), use.def)) passCopy(use);
  }
  for (const { user } of usesThrough(deref)) {
    if (user.block === null) continue;
    const b = builderBefore(user);
    splitCopyWhile(b, user, (copy) => !staysWhole(b, copy.src(0)) || !staysWhole(b, copy.src(1)));
  }

  const uses = usesThrough(deref);
  if (mode !== 'shared') variable.sourceType = source;
  if (becomesAtomic) variable.qualifiers = { ...variable.qualifiers, atomic: true };
  deref.type = declared;
  const accesses = new Accesses(variable, router);
  for (const use of uses) accesses.rewrite(use, source);
  removeIdleSteps(deref);
  return true;
}

/** An array of square row-major matrices keeps its type, but not its meaning. */
function isRowMajor(place: Deref): boolean {
  const step = stepsOf(place).findLast(({ op }) => op === Op.deref_member);
  return step !== undefined && (step.src(0).type as StructType).members[step.imm].rowMajor;
}

export function restateMemory(module: Module): boolean {
  const variables = module.variables.filter(({ mode }) => mode === 'ubo' || mode === 'ssbo' || mode === 'shared');
  return variables.filter((variable) => restateVariable(variable)).length > 0;
}
