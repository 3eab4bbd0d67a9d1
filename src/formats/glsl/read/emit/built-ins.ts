/** The built-in variables that are not quite the IR's. */
import type { Module } from '../../../../ir/module.ts';
import * as Op from '../../../../ir/ops.ts';
import { broadcast } from '../../../../ir/swizzle.ts';
import { arrayType, childType } from '../../../../ir/types.ts';
import { reference } from '../tree.ts';
import type { Emitter } from './emitter.ts';
import { emitValue } from './expressions.ts';
import { addGlobal } from './variables.ts';

/** Where gl_FragCoord is to count otherwise than the IR's, the shader reads a global that holds it so. */
export function adjustFragCoord(e: Emitter): void {
  const { unit, b } = e;
  const definition = unit.globals.find(({ more }) => more?.builtin === 'FragCoord');
  const isCentred = definition?.layout?.has('pixel_center_integer');
  if (definition === undefined || !(isCentred || unit.flipsY)) return;
  let position = b.load(addGlobal(e, definition));
  if (isCentred) position = b.fsub(position, b.float(0.5, 0.5, 0, 0));
  if (unit.flipsY) {
    const resolution = emitValue(e, reference(unit.globals.find(({ name }) => name === 'iResolution')!, 0));
    position = b.insert(position, broadcast(1), b.fsub(b.channel(resolution, 1), b.channel(position, 1)));
  }
  definition.ir = e.module.addVariable('fragCoord', position.type, 'shader_temp').deref;
  b.store(definition.ir, position);
}

/** Vulkan's index counts from the base instance and gl_InstanceID does not, which matters where the shader adds that. */
export function adjustInstanceId(e: Emitter): void {
  const { globals, options } = e.unit;
  const base = options.vulkan ? globals.find(({ more }) => more?.builtin === 'BaseInstance') : undefined;
  const id = base && globals.find(({ name }) => name.startsWith('gl_InstanceID'));
  if (base === undefined || id === undefined) return;
  const value = e.b.isub(emitValue(e, reference(id, 0)), emitValue(e, reference(base, 0)));
  id.ir = e.module.addVariable('instanceId', value.type, 'shader_temp').deref;
  e.b.store(id.ir, value);
}

/** gl_FragData takes only as many locations as the shader writes. */
export function trimFragData(module: Module): void {
  const deref = module.variables.find(({ name }) => name === 'gl_FragData')?.deref;
  const users = deref?.uses().map(({ user }) => user) ?? [];
  if (users.length === 0 || !users.every((user) => user.op === Op.deref_array && user.src(1).isConstant)) return;
  const length = users.reduce((most, user) => Math.max(most, user.src(1).intAt() + 1), 1);
  deref!.type = arrayType(childType(deref!.type), length);
}
