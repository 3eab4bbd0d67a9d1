/** What an expression may be used for: reading, and writing. */
import { holdsHandle } from '../../../../ir/types.ts';
import { Is, Kind, type Node, qualifiersOf } from '../tree.ts';
import { aType, typeName } from '../types.ts';
import { repeats } from './access.ts';
import type { Parser } from './parser.ts';
import { isPerVertex } from './sizes.ts';

const READ_ONLY = new Map([
  ['shader_in', 'an input'],
  ['system_value', 'an input'],
  ['uniform', 'a uniform'],
  ['ubo', 'a uniform'],
  ['push_const', 'a uniform'],
]);

/** @param isTolerated Other compilers let this read pass, so shaders in use have it. */
export function checkReadable(p: Parser, node: Node, isTolerated = false): void {
  if ((qualifiersOf(node) & Is.WriteOnly) === 0 || holdsHandle(node.type)) return;
  const message = 'this memory is writeonly';
  if (isTolerated) p.tolerate(node.span, message);
  else p.error(node.span, message);
}

/** Checks that an expression can be assigned to, and notes that its variable is. */
export function markWritten(p: Parser, target: Node): void {
  let root = target;
  let vertexIndex: Node | null = null;
  for (; root.kind === Kind.Swizzle || root.kind === Kind.Member || root.kind === Kind.Index; root = root.a) {
    if (root.kind === Kind.Swizzle && repeats(root.detail)) {
      p.fail(root.span, 'a swizzle that repeats a component cannot be written');
    }
    vertexIndex = root.kind === Kind.Index ? root.b : null;
  }
  if (root.kind !== Kind.Variable && root.kind !== Kind.Dereference) {
    p.fail(target.span, 'this expression cannot be written');
  }
  if (target.type.shape === 0 && holdsHandle(target.type)) {
    p.fail(target.span, `${aType(target.type)} cannot be written`);
  }
  if (root.kind === Kind.Variable) {
    const variable = root.definition;
    variable.isWritten = true;
    if (variable.mode === 'function_temp' && (variable.is & Is.Const) === 0) return;
    const reason = variable.is & Is.Const ? 'a constant' : READ_ONLY.get(variable.mode);
    if (reason !== undefined) {
      p.fail(target.span, `'${variable.name || typeName(variable.type)}' is ${reason}, and cannot be written`);
    }
    const isOwnVertex = vertexIndex?.kind === Kind.Variable && vertexIndex.definition.name === 'gl_InvocationID';
    if (!isOwnVertex && isPerVertex(p.dialect, variable)) {
      p.error(target.span, 'only the vertex gl_InvocationID can be written');
    }
  }
  if (qualifiersOf(target) & Is.ReadOnly) p.error(target.span, 'this memory is readonly');
}
