/**
 * Decides which values are nested in their uses and which get a variable.
 *
 * A forward walk numbers the function and cuts expressions that grow too large. A backward walk then meets each
 * value after all its users, so it knows where the text would end up, and what is written on the way there.
 */
import { type Block, edgeTarget, fallEdge, type Loop } from '../../../ir/control-flow.ts';
import { blockOrder } from '../../../ir/dominance.ts';
import type { Deref, Instr } from '../../../ir/instr.ts';
import type { Func, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { isBroadcast } from '../../../ir/swizzle.ts';
import { BOOL } from '../../../ir/types.ts';
import type { Dialect } from './dialect.ts';
import { Effect, effectOf, isLocal, isReadOnly, isWritten, writesSource } from './effects.ts';
import { NEVER, Node, nodeOf, Outline, Role, Scope, type Site, Stretch } from './outline.ts';
import type { Conditionals } from './tidy.ts';

/** The most operations in one expression. Browsers refuse a depth of about 128. */
const LARGEST = { readable: 18, minified: 64 };
/** What `vec3 a=;` and each `a` add to minified text. */
const DECLARATION_LENGTH = 9;
const NAME_LENGTH = 1.5;

export function plan(fn: Func, dialect: Dialect, conditionals: Conditionals): Outline {
  const planner = new Planner(fn, dialect, conditionals);
  const blocks = fn.analyse(blockOrder);
  for (let i = 0; i < blocks.length - 1; i++) planner.number(blocks[i]);
  for (let i = blocks.length - 2; i >= 0; i--) planner.decide(blocks[i]);
  return planner.outline;
}

function isBuffer(variable: Variable | null): boolean {
  return variable === null || variable.mode === 'ssbo' || variable.mode === 'image';
}

function isSelection(instr: Instr): boolean {
  return instr.op.kind === 'deref' || instr.op === Op.mov || instr.op === Op.column;
}

/** Whether a value is only the next count of a loop. Written at the very end, it can be the step of a `for`. */
function isStep(value: Instr): boolean {
  if (!value.hasOneUse || value.op.kind !== 'alu' || value.arity !== 2) return false;
  const { user, block } = value.firstUse!;
  return user.op === Op.phi && block === value.block && value.src(0) === user && value.src(1).floats;
}

/** Whether only the jump that ends its block takes a value on. The copy there is then its assignment. */
function isCarriedByJump({ hasOneUse, firstUse, block }: Instr): boolean {
  return hasOneUse && firstUse!.label !== null && firstUse!.label === block!.jump;
}

/** Whether a value is only returned or stored in an output, which says what it is as well as a name would. */
function isHandedOn(value: Instr): boolean {
  const { user } = value.firstUse!;
  const isResult = user.op === Op.jump_return || (user.op === Op.store_deref && user.src(0).mode === 'shader_out');
  return isResult && value.hasOneUse && user.block === value.block && user.src(user.arity - 1) === value;
}

/**
 * Whether no source may be something that writes. A vec may be written in part, which would drop it; and GLSL
 * copies one argument in before it evaluates the next.
 */
function takesNoChanges(instr: Instr): boolean {
  const { op } = instr;
  if (op === Op.call) return instr.sources().some(({ def }) => def.op.kind === 'deref');
  return op === Op.vec || op === Op.copy_deref;
}

function hasOneUser({ firstUse }: Instr): boolean {
  let use = firstUse;
  while (use !== null && use.user === firstUse!.user) use = use.next;
  return use === null;
}

/** Whether a path has no index that would need a variable if the path were written twice. */
function isPlainPath(deref: Deref): boolean {
  for (let step = deref; step.op !== Op.deref_var; step = step.src(0)) {
    if (step.op === Op.deref_cast) return false;
    if (step.op === Op.deref_array && !step.src(1).floats && step.src(1).op !== Op.phi) return false;
  }
  return true;
}

/** About how long a path is in minified text, where only the interface keeps its names. */
function pathLength(deref: Deref, keepsNames: boolean): number {
  if (deref.op === Op.deref_var) return keepsNames && deref.mode !== 'ubo' ? deref.variable!.name.length : NAME_LENGTH;
  const parent = deref.src(0);
  const step = parent.type.kind !== 'struct' ? 2 : keepsNames ? parent.type.members[deref.imm].name.length : 1;
  return pathLength(parent, keepsNames) + 1 + step;
}

class Planner {
  readonly outline = new Outline();
  private position = 0;
  private readonly largest: number;
  /** The `in` parameters that nothing writes. */
  private readonly steady = new Set<Variable>();
  // While walking backward: the position of the next instruction of each sort.
  private nextEffect = NEVER;
  private nextWrite = NEVER;
  private nextWriteOutside = NEVER;
  private nextBufferWrite = NEVER;
  private nextUnknownWrite = NEVER;
  private readonly nextWriteOfGlobal = new Map<Variable, number>();

  constructor(
    fn: Func,
    private readonly dialect: Dialect,
    private readonly conditionals: Conditionals,
  ) {
    this.largest = dialect.minify ? LARGEST.minified : LARGEST.readable;
    for (const param of fn.params) {
      param.note = new Node(0, fn.start);
      const isInput = param.op === Op.deref_var && param.variable!.qualifiers.parameter === 'in';
      if (isInput && !isWritten(param)) this.steady.add(param.variable!);
    }
    for (const { deref } of fn.locals) deref.note = new Node(0, fn.start);
  }

  number(block: Block): void {
    const { outline } = this;
    const { list } = block;
    const before = block.prev?.prev ?? null;
    const scope = before
      ? outline.of(before).scope
      : (outline.sharedScope(list, this.dialect.features) ?? new Scope(list.parent));
    const around = before ?? list.parent?.prev;
    const loop =
      before === null && list.parent?.kind === 'loop' ? list.parent : around ? outline.of(around).loop : null;
    const stretch = new Stretch(block, scope, loop);
    outline.stretches.push(stretch);
    stretch.start = this.advance();
    for (let instr = block.first; instr !== null; instr = instr.next) {
      const node = new Node(instr.op === Op.phi ? stretch.start : this.advance(), block);
      instr.note = node;
      if (instr.op !== Op.phi) this.measure(instr, node);
      else if (instr.firstUse !== null) node.role = Role.Named;
      if (instr.op === Op.jump_continue) outline.continued.add(loop!);
    }
    stretch.end.position = this.advance();
    if (block.next !== null && block.next.kind !== 'loop') block.next.test.note = new Node(this.advance(), block);
    scope.end = this.position;

    const edge = block.jump ?? fallEdge(block);
    if (edge === null || (edge === block.jump && edge.op !== Op.jump_break && edge.op !== Op.jump_continue)) return;
    const { first } = edgeTarget(edge);
    if (first === null || first.op !== Op.phi) return;
    stretch.edge = edge;
    stretch.firstPhi = first;
  }

  decide(block: Block): void {
    const { end, edge, firstPhi } = this.outline.of(block);
    if (block.next !== null && block.next.kind !== 'loop') this.decideInstr(block.next.test);
    for (let phi = firstPhi; phi !== null && phi.op === Op.phi; phi = phi.next) {
      if (nodeOf(phi).role === Role.Dead) continue;
      this.mention(this.outline.phiSources.of(phi, edge!), end, end.position, 1, Effect.None);
    }
    for (let instr = block.last; instr !== null; instr = instr.prev) {
      if (instr.op !== Op.phi) this.decideInstr(instr);
    }
  }

  private advance(): number {
    this.position += 2;
    return this.position;
  }

  private measure(instr: Instr, node: Node): void {
    const { dialect, conditionals } = this;
    node.effect = instr.op === Op.bcsel ? (conditionals.effects.get(instr) ?? Effect.None) : effectOf(instr);
    if (instr.op === Op.load_deref && this.steady.size > 0 && this.steady.has(instr.src(0).variable!)) {
      node.effect = Effect.None;
    }
    if (instr.type.shape !== 0 && instr.op.kind !== 'deref') {
      node.wantsName = dialect.needsName(instr) || (this.keepsName(instr) && !dialect.isAlwaysNested(instr));
    }
    for (;;) {
      let largest: Node | null = null;
      node.size = isSelection(instr) || instr.op === Op.load_deref ? 0 : 1;
      for (let i = 0; i < instr.arity; i++) {
        const source = instr.src(i);
        if (source.floats || source.op === Op.phi || (i > 0 && instr.op === Op.vec && source === instr.src(i - 1))) {
          continue;
        }
        const child = nodeOf(source);
        if (child.wantsName) continue;
        if (!hasOneUser(source) && !isSelection(source) && !dialect.isAlwaysNested(source)) continue;
        node.size += child.size;
        const canCut = source.op.kind !== 'deref' && child.size > 0 && !conditionals.guarded.has(source);
        if (canCut && (largest === null || child.size > largest.size)) largest = child;
      }
      if (instr.op === Op.deref_array && !instr.src(1).floats) node.size++;
      if (node.size <= this.largest || largest === null) return;
      largest.wantsName = true;
    }
  }

  /** Whether a value stays a variable because the source had one. */
  private keepsName(instr: Instr): boolean {
    const { name, firstUse } = instr;
    if (name === '' || firstUse === null || this.conditionals.guarded.has(instr)) return false;
    if (isStep(instr) || isCarriedByJump(instr) || isHandedOn(instr)) return false;
    // In the place where the source assigned it, it can share the phi's variable.
    if (firstUse.user.op === Op.phi && firstUse.user.name === name) return true;
    if (this.dialect.minify || isSelection(instr)) return false;
    return instr.op !== Op.load_deref || (!instr.hasOneUse && instr.src(0).op !== Op.deref_var);
  }

  private decideInstr(instr: Instr): void {
    const node = nodeOf(instr);
    node.role = this.roleOf(instr, node);
    if (node.role === Role.Dead) return;
    const isNested = node.role === Role.Nested;
    const root = isNested ? node.root! : node;
    const deadline = isNested && (node.effect & Effect.Changes) === 0 ? node.deadline : node.position;
    const copies = isNested ? node.mentions : 1;
    const firstLazy = this.firstLazySource(instr);

    const forbidden =
      (isNested ? node.forbidden : Effect.None) | (takesNoChanges(instr) ? Effect.Changes : Effect.None);
    for (let i = 0; i < instr.arity; i++) {
      const use = instr.use(i);
      if (use.def.floats || (i > 0 && instr.op === Op.vec && use.def === instr.src(i - 1))) continue;
      this.mention(use.def, root, deadline, copies, i >= firstLazy ? Effect.Convergent | Effect.Changes : forbidden);
    }
    if (node.effect !== Effect.None) this.pass(instr, node);
  }

  /** The index of the first source that `?:`, `&&` or `||` may skip. */
  private firstLazySource(instr: Instr): number {
    const { op, type } = instr;
    if (op === Op.iand || op === Op.ior) return type === BOOL ? 1 : NEVER;
    if (op !== Op.bcsel) return NEVER;
    return type === BOOL || (this.dialect.features.conditional && isBroadcast(instr.use(0).swizzle)) ? 1 : NEVER;
  }

  private mention(value: Instr, root: Site, deadline: number, times: number, forbidden: Effect): void {
    if (value.floats) return;
    const node = nodeOf(value);
    node.mentions += times;
    node.root = root;
    node.forbidden |= forbidden;
    // A use inside a loop that the value is outside of lasts as long as that loop.
    const { outline } = this;
    let last = deadline;
    let loop: Loop | null = root.block === node.block ? null : outline.of(root.block).loop;
    for (; loop !== null && outline.startOf(loop) > node.position; loop = outline.of(loop.prev).loop) {
      last = Math.max(last, outline.endOf(loop));
    }
    if (last > node.deadline) node.deadline = last;
  }

  private roleOf(instr: Instr, node: Node): Role {
    const { op } = instr;
    const { effect, mentions } = node;
    if (mentions === 0) {
      return effect & Effect.Changes || op.kind === 'jump' || op.kind === 'branch' ? Role.Statement : Role.Dead;
    }
    if (op.kind === 'deref' || this.conditionals.guarded.has(instr)) return Role.Nested;
    if (node.wantsName) return Role.Named;
    if (isSelection(instr) || this.dialect.isAlwaysNested(instr)) return Role.Nested;
    if (op === Op.load_deref && (effect & Effect.Changes) === 0) {
      return this.canNestLoad(instr, node) ? Role.Nested : Role.Named;
    }
    if (mentions > 1) return Role.Named;
    const root = node.root!;
    if (root.block !== node.block && (effect !== Effect.None || !this.canSink(node, root))) return Role.Named;
    if (effect === Effect.None) return Role.Nested;
    if (effect & node.forbidden) return Role.Named;
    const limit =
      effect & Effect.Changes ? this.nextEffect : effect & Effect.Reads ? this.nextWrite : this.nextUnknownWrite;
    return limit >= node.deadline ? Role.Nested : Role.Named;
  }

  /** Whether a pure value may be computed in a later block: one that runs no more often, and is in its scope. */
  private canSink(node: Node, root: Site): boolean {
    const from = this.outline.of(node.block);
    const to = this.outline.of(root.block);
    return root !== to.end && to.loop === from.loop && root.position <= from.scope.end;
  }

  private canNestLoad(load: Instr, node: Node): boolean {
    const deref = load.src(0);
    const { variable } = deref;
    if (node.effect !== Effect.None && this.nextWriteTo(variable) < node.deadline) return false;
    const root = node.root!;
    // Other invocations write this memory, so it is read exactly as often as the source read it.
    if (isBuffer(variable) || variable!.mode === 'shared') return node.mentions === 1 && root.block === node.block;
    if (!isPlainPath(deref)) return node.mentions === 1 && (root.block === node.block || this.canSink(node, root));
    if (!this.dialect.minify || node.mentions === 1) return true;
    const length = pathLength(deref, isReadOnly(variable) || variable!.mode === 'shader_out');
    return length * node.mentions <= length + DECLARATION_LENGTH + NAME_LENGTH * node.mentions;
  }

  private nextWriteTo(variable: Variable | null): number {
    if (isLocal(variable)) return nodeOf(variable!.deref).nextWrite;
    if (variable?.qualifiers.parameter !== undefined) return this.nextWriteOutside;
    const own = isBuffer(variable) ? this.nextBufferWrite : (this.nextWriteOfGlobal.get(variable!) ?? NEVER);
    return Math.min(own, this.nextUnknownWrite);
  }

  /** Notes what an instruction does, for those before it. */
  private pass(instr: Instr, { effect, position }: Node): void {
    this.nextEffect = position;
    if ((effect & Effect.Changes) === 0) return;
    this.nextWrite = position;
    if (effect & Effect.Outside) this.nextUnknownWrite = this.nextWriteOutside = position;
    for (let i = 0; i < instr.arity; i++) {
      if (instr.src(i).op.kind !== 'deref' || !writesSource(instr, i)) continue;
      const { variable } = instr.src(i);
      if (isLocal(variable)) {
        nodeOf(variable!.deref).nextWrite = position;
        continue;
      }
      this.nextWriteOutside = position;
      if (variable?.qualifiers.parameter !== undefined) this.nextUnknownWrite = position;
      else if (isBuffer(variable)) this.nextBufferWrite = position;
      else this.nextWriteOfGlobal.set(variable!, position);
    }
  }
}
