/** Calls one function of a shader with JavaScript values, in the interpreter. */
import { didYouMean } from '../formats/source/suggest.ts';
import { UsageError } from '../ir/diagnostics.ts';
import type { Instr } from '../ir/instr.ts';
import type { Func } from '../ir/module.ts';
import { EntryPoint } from '../ir/module.ts';
import * as Op from '../ir/ops.ts';
import { Device, interpreterOptions, type Resources, setResources } from './device.ts';
import type { RunOptions } from './dispatch.ts';
import { fitsExactly, type HostValue, readHostValue, writeHostValue } from './host-values.ts';
import { runFunction, startGroup } from './interpreter/execute.ts';
import { workgroup } from './interpreter/invocations.ts';
import { Machine } from './interpreter/machine.ts';
import { LocalMemory } from './interpreter/memory.ts';
import { load, type Pointer, store } from './interpreter/pointer.ts';
import { readShader, type ShaderSource } from './load.ts';
import { Place } from './place.ts';
import { settle } from './prepare.ts';
import { ResourceTable } from './resource-table.ts';

export interface CallOptions
  extends Omit<RunOptions, 'engine' | 'workers' | 'optimize' | 'fastMath' | 'entry' | 'onProgress'> {
  /** The uniforms, textures and buffers that the function uses. */
  resources?: Resources;
}

/**
 * Takes a value for each `in` and `inout` parameter, and returns the function's result. If it has `out` or `inout`
 * parameters, it returns an object of their final values by name, with any result as `result`.
 */
// biome-ignore lint/suspicious/noExplicitAny: the shader decides the type
export type ShaderFunction = (...args: HostValue[]) => any;

const directionOf = (param: Instr): string => (param.op === Op.param ? 'in' : param.variable!.qualifiers.parameter!);
const nameOf = (param: Instr): string => (param.op === Op.param ? param.name : param.variable!.name);
const inputsOf = ({ params }: Func): Instr[] => params.filter((param) => directionOf(param).startsWith('in'));
const placeOf = ({ type }: Instr): Place => new Place(type, 'packed');

/** glslang appends the types of the parameters, after a bracket. */
const plainName = ({ name }: Func): string => name.split('(')[0];

/** The source needs no entry point. Of several overloads, the first whose parameters fit the arguments is called. */
export function functionOf(source: ShaderSource, name: string, options: CallOptions = {}): ShaderFunction {
  const module = readShader(source, undefined, { ...options, library: true });
  const overloads = module.functions.filter((fn) => plainName(fn) === name);
  if (overloads.length === 0) {
    throw new UsageError(`the shader has no function '${name}'${didYouMean(name, module.functions.map(plainName))}`);
  }
  settle(module, options);
  const { heap, maxSteps } = new Device({ ...options, engine: 'interpreter' });
  const callers = overloads.map((fn) => {
    const entry = new EntryPoint(name, 'compute', fn);
    const table = new ResourceTable(heap, entry);
    setResources([table], options.resources ?? {});
    return { fn, entry, table };
  });
  return (...args) => {
    const fits = (inputs: Instr[]): boolean =>
      inputs.length === args.length && inputs.every((param, i) => fitsExactly(placeOf(param), args[i]));
    const caller = callers.find(({ fn }) => fits(inputsOf(fn)));
    if (caller === undefined) {
      const lists = overloads.map((fn) => `(${inputsOf(fn).map(nameOf).join(', ')})`);
      throw new UsageError(`the arguments do not fit '${name}', which takes ${lists.join(' or ')}`);
    }
    const context = { heap, bindings: caller.table.bindings, maxSteps };
    const results = invoke(new Machine(module, caller.entry, context, interpreterOptions(options)), args);
    caller.table.download();
    return results.size > Number(results.has('result')) ? Object.fromEntries(results) : results.get('result');
  };
}

function invoke(machine: Machine, args: readonly HostValue[]): Map<string, HostValue> {
  const { fn } = machine.entry;
  const group = startGroup(machine, workgroup(machine.entry, [1, 1, 1], [1, 1, 1], 0));
  const fresh = (value: Instr): Pointer => ({ memory: new LocalMemory(placeOf(value).size, 1), place: placeOf(value) });
  const outputs = new Map<string, Pointer>();
  for (const param of fn.params) {
    const pointer = fresh(param);
    const index = inputsOf(fn).indexOf(param);
    if (index >= 0) {
      writeHostValue(pointer.place, nameOf(param), args[index], (offset, size, bits) =>
        pointer.memory.write(0, offset, size, bits, true),
      );
    }
    if (param.op === Op.param) group.valuesOf(param)[0] = load(group, param, 0, pointer);
    else group.pointersOf(param)[0] = pointer;
    if (directionOf(param) !== 'in') outputs.set(directionOf(param) === 'result' ? 'result' : nameOf(param), pointer);
  }
  const result = machine.module.create(Op.call, fn.returnType);
  runFunction(group, fn, result);
  const [returned] = group.valuesOf(result);
  if (returned !== undefined) {
    if (returned.undefinedMask !== 0) group.reportUndefined(returned, result, 0);
    outputs.set('result', fresh(result));
    store(group, result, 0, outputs.get('result')!, returned);
  }
  const read = ({ place, memory }: Pointer): HostValue =>
    readHostValue(place, (offset, size) => memory.read(0, offset, size));
  return new Map(Array.from(outputs, ([name, pointer]) => [name, read(pointer)]));
}
