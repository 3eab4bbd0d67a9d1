/**
 * Gives each element of an array of textures, samplers or buffers a binding of its own. An index that is not constant
 * becomes a tree of ifs. Functions that take such an array must be inlined first.
 *
 *     uniform sampler2D maps[2];  // binding 3    →    uniform sampler2D maps_0;  // binding 3
 *                                                      uniform sampler2D maps_1;  // binding 33
 */
import { isResource } from '../../analysis/resource-use.ts';
import { type Module, Variable } from '../../ir/module.ts';
import type { Type } from '../../ir/types.ts';
import { type Parts, scatter } from '../scatter.ts';
import { bindingAfter, declareBeside, ELEMENT_STEP, removeVariable } from './bindings.ts';

function splitArray(module: Module, array: Variable): void {
  const elements: Variable[] = [];
  const split = (type: Type, name: string, standsFor: string): Parts => {
    if (type.kind === 'array') {
      if (type.length === 0 || type.specLength !== null) {
        throw module.error(`WGSL has no arrays of resources, and '${array.name}' has no fixed length`);
      }
      return Array.from({ length: type.length }, (_, i) => split(type.element, `${name}_${i}`, `${standsFor}[${i}]`));
    }
    const binding = elements.length === 0 ? null : bindingAfter(module, array, ELEMENT_STEP * elements.length);
    const element = new Variable(module, name, type, array.mode, { ...array.qualifiers, ...binding, standsFor });
    declareBeside(module, array, element, elements.at(-1));
    elements.push(element);
    return element;
  };
  scatter(array, split(array.type, array.name, array.qualifiers.standsFor ?? array.name));
  removeVariable(module, array);
}

export function splitResourceArrays(module: Module): boolean {
  const arrays = module.variables.filter((variable) => variable.type.kind === 'array' && isResource(variable));
  for (const array of arrays) splitArray(module, array);
  return arrays.length > 0;
}
