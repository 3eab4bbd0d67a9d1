/** Finds what is bound to a deref. Addresses, sizes and sampler state then become constants of the code. */
import type { Deref, Instr } from '../../ir/instr.ts';
import * as Op from '../../ir/ops.ts';
import { stepsOf } from '../../passes/lower/derefs.ts';
import { elementCount, Place } from '../place.ts';
import { type Resource, resourcesOf } from '../resources.ts';
import type { Node } from './graph.ts';
import type { Translator } from './translator.ts';

/** One of the resources that a deref may name. */
export interface Choice {
  readonly resource: Resource;
  /** The lanes in which it does. */
  readonly lanes: Node;
}

/** Each distinct resource once. In a lane whose index is out of range, none is chosen. */
export function choicesOf(t: Translator, deref: Deref, at: Instr): Choice[] {
  const { v } = t;
  const variable = deref.variable!;
  const resources = resourcesOf(t.module, t.context.bindings, variable, at);
  let place = Place.of(variable, t.module.entry.stage);
  let offset = v.zero;
  for (const step of stepsOf(deref)) {
    place = place.child(step.op === Op.deref_member ? step.imm : 0);
    if (step.op === Op.deref_array) offset = v.iadd(offset, v.imul(t.source(step, 1), elementCount(step.type)));
  }
  const element = v.iadd(offset, place.element);
  if (element.word !== undefined) return [{ resource: resources[element.word] ?? resources[0], lanes: v.ones }];
  const lanesOf = new Map<Resource, Node>();
  for (const [i, resource] of resources.entries()) {
    lanesOf.set(resource, v.or(lanesOf.get(resource) ?? v.zero, v.ieq(element, i)));
  }
  return [...lanesOf].map(([resource, lanes]) => ({ resource, lanes }));
}
