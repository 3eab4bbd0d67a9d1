/** Makes the IR of statements. What follows a jump is left out. */
import { type Bits, type Datum, encodeInt } from '../../../../ir/bits.ts';
import type { ControlHints } from '../../../../ir/control-flow.ts';
import { removeJump } from '../../../../ir/edit.ts';
import { addCaseRun } from '../../../../ir/fall-through.ts';
import * as Op from '../../../../ir/ops.ts';
import { type Type, VOID } from '../../../../ir/types.ts';
import { IfChain } from '../../../source/if-chain.ts';
import { fold } from '../fold.ts';
import { converted } from '../parse/operators.ts';
import { Fact, Kind, type Node } from '../tree.ts';
import { emitCall, emitReturn } from './calls.ts';
import type { Emitter } from './emitter.ts';
import { emitDeclaration, emitPlace, emitValue } from './expressions.ts';

export function emitStatement(e: Emitter, node: Node): void {
  switch (node.kind) {
    case Kind.Sequence:
    case Kind.Case:
      for (let i = 0; i < node.list.length && !e.b.hasJumped; i++) emitStatement(e, node.list[i]);
      break;
    case Kind.Declare:
      emitDeclaration(e, node);
      break;
    case Kind.If:
      emitIf(e, node);
      break;
    case Kind.Loop:
    case Kind.DoLoop:
      emitLoop(e, node);
      break;
    case Kind.Switch:
      emitSwitch(e, node);
      break;
    case Kind.Break:
      e.plain(node).break();
      break;
    case Kind.Continue:
      e.plain(node).continue();
      break;
    case Kind.Return:
      emitReturn(e, node);
      break;
    case Kind.Discard:
      e.plain(node).terminate();
      break;
    case Kind.Demote:
      e.plain(node).intrinsic(Op.demote, VOID);
      break;
    default:
      if (node.facts & Fact.HasEffects) emitEffects(e, node);
  }
}

function emitEffects(e: Emitter, node: Node): void {
  if (node.type.shape !== 0) emitValue(e, node);
  else if (node.type !== VOID) emitPlace(e, node);
  else if (node.kind === Kind.Call) emitCall(e, node, null);
  else emitIf(e, node);
}

/** An if with its chain of `else if`, or a `?:` between two calls that return nothing. */
function emitIf(e: Emitter, first: Node): void {
  const chain = new IfChain(e.b);
  let node: Node | null = first;
  for (; node !== null && (node === first || node.kind === Kind.If); node = node.c) {
    const condition = emitValue(e, node.a);
    e.plain(node);
    const branch = chain.beginArm(condition);
    branch.hints = node.data as ControlHints | null;
    emitStatement(e, node.b);
    chain.endArm(branch);
  }
  if (node !== null) emitStatement(e, node);
  chain.end();
}

function breakUnless(e: Emitter, condition: Node | null): void {
  if (condition === null) return;
  const holds = emitValue(e, condition);
  if (holds.isConstant && holds.uintAt() !== 0) return;
  const b = e.plain(condition);
  const branch = b.pushIf(holds);
  b.enter(branch.elseList).break();
  b.leave(branch);
}

function emitLoop(e: Emitter, node: Node): void {
  const b = e.plain(node);
  const loop = b.pushLoop();
  const step: Node | null = node.c;
  loop.hints = node.data as ControlHints | null;
  if (node.kind === Kind.Loop) breakUnless(e, node.a);
  emitStatement(e, node.b);
  if (step !== null || node.kind === Kind.DoLoop) {
    b.enter(loop.addContinueList());
    if (step === null) breakUnless(e, node.a);
    else emitStatement(e, step);
  }
  b.leave(loop);
}

/** Whether the end of a statement cannot be reached. */
function alwaysJumps(statement: Node): boolean {
  let node: Node | null = statement;
  for (; node?.kind === Kind.If; node = node.c) if (!alwaysJumps(node.b)) return false;
  if (node === null) return false;
  if (node.kind === Kind.Sequence || node.kind === Kind.Case) return node.list.some(alwaysJumps);
  return node.kind >= Kind.Break && node.kind <= Kind.Discard;
}

const labelsOf = (node: Node): Node[] => node.data as Node[];
const isDefault = (node: Node): boolean => labelsOf(node).some(({ type }) => type === VOID);

function valuesOf(node: Node, type: Type): Bits[] {
  const labels = labelsOf(node).filter((label) => label.type !== VOID);
  return labels.map((label) => encodeInt((fold(converted(label, type)) as Datum).constant[0], type.bits));
}

function emitSwitch(e: Emitter, node: Node): void {
  const selector = emitValue(e, node.a);
  const { type } = node.a;
  const b = e.plain(node);
  const construct = b.pushSwitch(selector);
  construct.hints = node.data as ControlHints | null;
  for (let start = 0, end = 0; start < node.list.length; start = ++end) {
    while (end < node.list.length - 1 && !alwaysJumps(node.list[end])) end++;
    const run = node.list.slice(start, end + 1);
    const cases = run.map((part) => ({ values: valuesOf(part, type), isDefault: isDefault(part) }));
    addCaseRun(b, construct, cases, (i) => emitStatement(e, run[i]));
    // The end of a case leaves the switch by itself.
    if (b.block.jump?.op === Op.jump_break) removeJump(b.block.jump);
  }
  if (!node.list.some(isDefault)) b.pushCase(construct, [], true);
  b.leave(construct);
}
