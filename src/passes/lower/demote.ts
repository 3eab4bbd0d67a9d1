/**
 * Does without `demote`, for languages whose discard ends the invocation and so spoils its neighbours' derivatives.
 * Where no derivative can follow, the two are the same and a demote stays, to be written as a discard. Otherwise:
 *
 *     demote                       store_deref @discarded, true
 *     %1 = ddx %x           →      %1 = ddx %x
 *     store_deref @buffer, %1      if !@discarded { store_deref @buffer, %1 }
 *                                  if @discarded { terminate }
 */
import { Builder } from '../../ir/builder.ts';
import { enclosingLoop } from '../../ir/control-flow.ts';
import type { Instr } from '../../ir/instr.ts';
import type { Func, Module, Variable } from '../../ir/module.ts';
import { Trait } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { BOOL, VOID } from '../../ir/types.ts';
import { calleesFirst, forEachInstr } from '../../ir/walk.ts';
import { rewriteInstrs } from '../pass.ts';

/** Whether an operation that needs helper invocations can run after a demote. */
function needsHelpers(module: Module): boolean {
  const demotes = new Set<Func>();
  const converges = new Set<Func>();
  let isNeeded = false;
  for (const fn of calleesFirst(module)) {
    forEachInstr(fn.body, (instr) => {
      const { op } = instr;
      const callee = op === Op.call ? instr.callee : fn;
      if (op.has(Trait.Convergent) || op === Op.is_helper_invocation || (callee !== fn && converges.has(callee))) {
        converges.add(fn);
        isNeeded ||= demotes.has(fn);
      }
      if (op === Op.demote || (callee !== fn && demotes.has(callee))) {
        demotes.add(fn);
        isNeeded ||= converges.has(fn) && enclosingLoop(instr.block!.list) !== null;
      }
    });
  }
  return isNeeded;
}

function writesMemory(instr: Instr): boolean {
  return instr.op.has(Trait.Writes) && ['ssbo', 'global', 'image'].includes(instr.src(0).mode);
}

function helperInput(module: Module): Variable {
  const inputs = module.entry.interface;
  const known = inputs.find(({ qualifiers }) => qualifiers.builtin === 'HelperInvocation');
  if (known !== undefined) return known;
  inputs.push(module.addVariable('', BOOL, 'system_value', { builtin: 'HelperInvocation' }));
  return inputs.at(-1)!;
}

export function lowerDemote(module: Module): boolean {
  const { stage, fn: main } = module.entry;
  if (stage !== 'fragment' || !needsHelpers(module)) return false;
  const flag = module.addVariable('discarded', BOOL, 'shader_temp');
  flag.initializer = module.zero(BOOL);
  const finish = (b: Builder): unknown => b.if(b.load(flag), () => b.terminate());
  rewriteInstrs(module, (b, instr) => {
    if (instr.op === Op.is_helper_invocation) return b.ior(b.load(flag), b.load(helperInput(module)));
    if (instr.op === Op.demote) {
      b.store(flag, b.bool(true));
      instr.remove();
    } else if (instr.op === Op.jump_halt || (instr.op === Op.jump_return && b.fn === main)) finish(b);
    else if (writesMemory(instr)) {
      const node = b.pushIf(b.inot(b.load(flag)));
      instr.block!.detach(instr);
      node.thenList.first.insert(instr, null);
      if (instr.type === VOID) return true;
      const phi = b.phi(node.next, instr.type, [node.elseList, b.zero(instr.type)]);
      instr.replaceUses(phi);
      phi.setLabelled(node.thenList, instr);
    } else return false;
    return true;
  });
  if (main.body.last.jump === null) finish(new Builder(main));
  return true;
}
