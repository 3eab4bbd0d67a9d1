/**
 * Gives every value that is not nested a variable, and finds where each variable is declared.
 *
 * Values share a variable where their live ranges allow it: a phi with its sources, so that no copy is left, and a
 * value with the one of the same name that it is made from, as in `color *= light`.
 */
import type { Block, Construct, Edge, Loop } from '../../../ir/control-flow.ts';
import type { Instr } from '../../../ir/instr.ts';
import type { Func, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { fullMask } from '../../../ir/swizzle.ts';
import type { Dialect } from './dialect.ts';
import { resultParameter } from './expressions.ts';
import { addRanges, Liveness, overlap, type Ranges } from './live-ranges.ts';
import { Local, nodeOf, type Outline, Role, type Site } from './outline.ts';

export function assignLocals(fn: Func, outline: Outline, dialect: Dialect): void {
  const named: Instr[] = [];
  for (const param of fn.params) {
    nodeOf(param).local = new Local(param, param.op === Op.param ? param.name : param.variable!.name, param.type);
  }
  for (const { end } of outline.stretches) {
    for (let instr = end.block.first; instr !== null; instr = instr.next) {
      const node = nodeOf(instr);
      if (node.role !== Role.Named) continue;
      node.local = new Local(instr, instr.name, instr.type);
      named.push(instr);
    }
  }
  new Coalescer(outline, dialect).run(named);
  for (const value of named) {
    const local = nodeOf(value).local!;
    if (local.values[0] === value) placeValues(local, outline);
  }
  for (const variable of fn.locals) placeVariable(variable, outline);
}

/** The jump of the `if (…) break;` that a loop opens with. */
function openingBreak({ header }: Loop): Instr | null {
  if (header.next?.kind !== 'if') return null;
  const { first } = header.next.thenList.first;
  return first?.op === Op.jump_break ? first : null;
}

/** The variable that holds a value, if one does. */
export function localOf(value: Instr): Local | null {
  return value.floats && value.op !== Op.param ? null : nodeOf(value).local;
}

class Coalescer {
  private readonly liveness: Liveness;

  constructor(
    private readonly outline: Outline,
    private readonly dialect: Dialect,
  ) {
    this.liveness = new Liveness(outline);
  }

  run(named: Instr[]): void {
    const phis = named.filter(({ op }) => op === Op.phi);
    // Back edges come last among a phi's sources, and their copies cost the most.
    for (const phi of phis) {
      for (let i = phi.arity - 1; i >= 0; i--) if (phi.src(i).name === phi.name) this.join(phi, phi.src(i));
    }
    for (const phi of phis) if (phi.block!.prev?.kind === 'loop') this.hoistDefault(phi, phi.block!.prev);
    for (const phi of phis) {
      for (let i = phi.arity - 1; i >= 0; i--) {
        const other = localOf(phi.src(i));
        if (other === null) continue;
        if (this.dialect.minify || other.wantedName === '' || phi.name === '') this.join(phi, phi.src(i));
      }
    }
    for (const phi of phis) if (phi.block!.prev?.kind === 'if') this.hoistDefault(phi, phi.block!.prev);
    const inLoopHeads = new Set(phis.filter(({ block }) => block!.prev === null).map(localOf));
    const latest = new Map<string, Instr>();
    for (const value of named) {
      const { name } = value;
      if (name === '' && !this.dialect.minify) continue;
      const earlier = latest.get(name);
      latest.set(name, value);
      if (value.op === Op.phi || this.joinOperand(value, value) || name === '' || earlier === undefined) continue;
      // The source used its variable again. A loop's counter is left to its loop.
      const isInScope = this.outline.of(earlier.block!).scope.end >= nodeOf(value).position;
      if (isInScope && !inLoopHeads.has(localOf(earlier)) && !inLoopHeads.has(localOf(value))) {
        this.join(value, earlier);
      }
    }
  }

  /** Looks through the text of a value for a variable that it can take over. */
  private joinOperand(value: Instr, part: Instr): boolean {
    for (let i = 0; i < part.arity; i++) {
      const source = part.src(i);
      const other = localOf(source);
      if (other === null) {
        if (!source.floats && this.joinOperand(value, source)) return true;
      } else if ((this.dialect.minify || other.wantedName === value.name) && this.join(value, source)) return true;
    }
    return false;
  }

  private rangesOf(local: Local): Ranges {
    local.ranges ??= this.liveness.rangesOf(local.values[0]);
    return local.ranges;
  }

  private join(a: Instr, b: Instr): boolean {
    const { dialect } = this;
    let [kept, other] = [nodeOf(a).local!, localOf(b)];
    if (kept === other) return true;
    if (other === null || kept.type !== other.type) return false;
    if (dialect.isKeptApart(a) || dialect.isKeptApart(b)) return false;
    // A parameter stays first among the values of its variable.
    const hasParam = (local: Local): boolean => local.values[0].op === Op.param;
    if (hasParam(other) && !dialect.features.mutableParameters) return false;
    // A variable takes the higher precision, but only where the source had one variable too.
    const isRaisable = a.name === b.name && a.name !== '' && !hasParam(kept) && !hasParam(other);
    if (kept.isRelaxed !== other.isRelaxed && !isRaisable) return false;
    if (overlap(this.rangesOf(kept), this.rangesOf(other))) return false;
    if (hasParam(other) || (!hasParam(kept) && other.values.length > kept.values.length)) [kept, other] = [other, kept];
    addRanges(kept.ranges!, other.ranges!);
    for (const value of other.values) {
      kept.values.push(value);
      nodeOf(value).local = kept;
    }
    kept.wantedName ||= other.wantedName;
    kept.isRelaxed &&= other.isRelaxed;
    return true;
  }

  /**
   * Moves a phi's copy out of an empty arm, or out of the test that a loop opens with, to before the construct:
   * `x = 0; if (c) x = 1;` needs no `else`, and the loop's test can become its condition.
   */
  private hoistDefault(phi: Instr, construct: Construct): void {
    const { outline } = this;
    const edge: Edge | null | undefined =
      construct.kind === 'loop' ? openingBreak(construct) : construct.lists.findLast((arm) => arm.isEmpty);
    if (!edge || phi.arity < 2) return;
    const source = phi.labelled(edge)!;
    const local = nodeOf(phi).local!;
    const before = outline.of(construct.prev);
    if (source.op === Op.undef || localOf(source) === local) return;
    if (!source.floats && nodeOf(source).position > before.end.position) return;
    const needed = construct.kind === 'loop' ? this.liveness.rangesRound(construct) : [];
    addRanges(needed, [before.end.position + 1, outline.startOf(construct) - 1]);
    if (overlap(this.rangesOf(local), needed)) return;
    addRanges(local.ranges!, needed);
    before.hoisted ??= new Map();
    before.hoisted.set(phi, edge);
  }
}

/** The first and the last place that mention a variable. */
class Extent {
  first: Site | null = null;
  last = 0;
  /** How often the first place mentions it. */
  firstMentions = 0;

  add(site: Site): void {
    if (this.first === null || site.position < this.first.position) {
      this.first = site;
      this.firstMentions = 0;
    }
    if (site === this.first) this.firstMentions++;
    if (site.position > this.last) this.last = site.position;
  }

  /** The latest place for a declaration whose scope takes in every mention. */
  covering(outline: Outline): Site {
    let site = this.first!;
    for (let { scope } = outline.of(site.block); scope.end < this.last; { scope } = outline.of(site.block)) {
      site = outline.of(scope.owner!.prev).end;
    }
    return site;
  }
}

function declareAt(site: Site, local: Local): void {
  site.declares ??= [];
  site.declares.push(local);
  local.isMutable = true;
}

/** A variable is declared by its first assignment, unless that stands in too small a scope. */
function placeValues(local: Local, outline: Outline): void {
  const [value] = local.values;
  local.isMutable = local.values.length > 1 || value.op === Op.phi;
  if (!local.isMutable && outline.of(value.block!).scope.owner === null) return;
  const extent = new Extent();
  for (const member of local.values) {
    extent.add(nodeOf(member));
    outline.forEachMention(member, (site) => extent.add(site));
    if (member.op !== Op.phi) continue;
    for (let i = 0; i < member.arity; i++) extent.add(outline.of(member.use(i).block).end);
    const before = member.block!.prev?.prev;
    if (before && outline.of(before).hoisted?.has(member)) extent.add(outline.of(before).end);
  }
  const site = extent.covering(outline);
  if (site !== extent.first) declareAt(site, local);
}

/** The instruction that stands at a site, if it sets the whole of a variable. */
function wholeWriteAt(site: Site, { deref }: Variable): Instr | null {
  for (let use = deref.firstUse; use !== null; use = use.next) {
    const { user } = use;
    if (nodeOf(user) !== site) continue;
    if (user.op === Op.store_deref) return user.imm === fullMask(deref.type.components) ? user : null;
    if (user.op === Op.copy_deref) return user.use(0) === use ? user : null;
    const isResult = user.op === Op.call && resultParameter(user.callee) !== null;
    return isResult && user.use(user.arity - 1) === use ? user : null;
  }
  return null;
}

function placeVariable(variable: Variable, outline: Outline): void {
  const extent = new Extent();
  outline.forEachMention(variable.deref, (site) => extent.add(site));
  if (extent.first === null) return;
  const local = new Local(variable.deref, variable.name, variable.type);
  local.isMutable = true;
  nodeOf(variable.deref).local = local;
  let site = extent.covering(outline);
  if (site === extent.first && extent.firstMentions === 1 && wholeWriteAt(site, variable) !== null) return;
  // It may carry a value from one turn of a loop to the next.
  const loopOf = (block: Block): Loop | null => outline.of(block).loop;
  for (let loop = loopOf(site.block); loop !== null; loop = loopOf(site.block)) site = outline.of(loop.prev).end;
  declareAt(site, local);
}
