/** What ten times the input costs, in time and in live memory, on generated shaders of the awkward shapes. */
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { type CompileOptions, compile } from 'nir-ts';
import { arrayType, Builder, F32, I32, Module, member, Op, structType, type Value, type Variable } from 'nir-ts/ir';
import { writeSpirv } from 'nir-ts/spirv';

setFlagsFromString('--expose-gc');
const collect: () => void = runInNewContext('gc');

/** Builds about `size` instructions, and returns the value to output. */
type Shape = (b: Builder, input: Value, size: number) => Value;

function straightLine(b: Builder, input: Value, size: number): Value {
  const locals = Array.from({ length: 16 }, () => b.fn.addLocal('', F32));
  for (const local of locals) b.store(local, input);
  for (let i = 0; i < size / 5; i++) {
    b.store(locals[i % 16], b.fadd(b.fmul(b.load(locals[(i + 15) % 16]), b.load(locals[(i * 7) % 16])), i % 100));
  }
  return locals.reduce((total, local) => b.fadd(total, b.load(local)), input);
}

/** Each branch writes one of many places and reads another, and all are read at the end. */
function branchesOver(makePlaces: (b: Builder, count: number) => (i: number) => Value | Variable): Shape {
  return (b, input, size) => {
    const count = Math.round(size / 18);
    const place = makePlaces(b, count);
    for (let i = 0; i < count; i++) b.store(place(i), input);
    for (let i = 0; i < count; i++) {
      b.if(b.flt(input, i), () =>
        b.store(place((i * 31) % count), b.emit(Op.ddx, F32, b.fadd(b.load(place((i * 17) % count)), i))),
      );
    }
    let total = input;
    for (let i = 0; i < count; i++) total = b.fadd(total, b.load(place(i)));
    return total;
  };
}

const locals = branchesOver((b, count) => {
  const variables = Array.from({ length: count }, () => b.fn.addLocal('', F32));
  return (i) => variables[i];
});

const bufferMembers = branchesOver((b, count) => {
  const members = Array.from({ length: count }, (_, i) => ({ ...member('', F32), offset: 4 * i }));
  const buffer = b.module.addVariable('', structType('', members, true), 'ssbo', { set: 0, binding: 0 });
  return (i) => b.member(buffer, i);
});

const indexedArrays = branchesOver((b, count) => {
  const index = b.load(b.module.addVariable('index', I32, 'shader_in', { location: 1, flat: true }));
  const arrays = Array.from({ length: Math.ceil(count / 4) }, () => b.fn.addLocal('', arrayType(F32, 4)));
  return (i) => b.element(arrays[i >> 2], i & 1 ? index : i & 3);
});

/** Function i calls the functions that `calleesOf` names, all of which come after it. */
function calls(calleesOf: (i: number) => number[]): Shape {
  return ({ module }, input, size) => {
    const functions = Array.from({ length: size / 10 }, () => module.addFunction('', F32));
    const params = functions.map((fn) => fn.addParam('', F32));
    functions.forEach((fn, i) => {
      const b = new Builder(fn);
      let value = b.fcos(b.fmul(b.fsin(b.fadd(b.fmul(params[i], params[i]), i % 100)), params[i]));
      for (const callee of calleesOf(i))
        if (callee < functions.length) value = b.fadd(b.call(functions[callee], [value]), value);
      b.return(value);
    });
    return new Builder(module.entry.fn).call(functions[0], [input]);
  };
}

function generate(shape: Shape, size: number): Uint32Array {
  const module = new Module();
  const b = new Builder(module.addFunction('main'));
  module.addEntryPoint('main', 'fragment', b.fn);
  const result = shape(b, b.load(module.addVariable('input', F32, 'shader_in', { location: 0 })), size);
  b.store(module.addVariable('result', F32, 'shader_out', { location: 0 }), result);
  return writeSpirv(module);
}

/** The best of several batches that each take as much input, so that each size pays for its own garbage. */
function milliseconds(runs: number, job: () => unknown): number {
  const batches = Array.from({ length: 8 }, () => {
    const started = performance.now();
    for (let run = 0; run < runs; run++) job();
    return (performance.now() - started) / runs;
  });
  return Math.min(...batches);
}

function megabytes(words: Uint32Array, options: CompileOptions): number {
  const live = (): number => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const before = live();
  const sizes: number[] = [];
  compile(words, { ...options, afterPass: () => sizes.push(live() - before) });
  return Math.max(...sizes) / 2 ** 20;
}

export default function growth(): void {
  const alone = { passes: ['copy_prop_vars'] };
  const cases: [string, Shape, CompileOptions][] = [
    ['straight-line', straightLine, {}],
    ['branches over locals', locals, {}],
    ['branches over buffer members', bufferMembers, {}],
    ['a chain of calls', calls((i) => [i + 1]), {}],
    ['a tree of calls', calls((i) => [2 * i + 1, 2 * i + 2]), {}],
    ['calls that double', calls((i) => [i + 1, i + 1]), {}],
    ['copy_prop_vars on buffer members', bufferMembers, alone],
    ['copy_prop_vars on indexed arrays', indexedArrays, alone],
  ];
  for (const [label, shape, options] of cases) {
    const inputs = [10_000, 100_000].map((size) => generate(shape, size));
    const show = ([small, large]: number[], unit: string): string =>
      `${(large / small).toFixed(1)}× (${small.toFixed(1)} to ${large.toFixed(1)} ${unit})`;
    const times = inputs.map((words, i) => milliseconds(i === 0 ? 10 : 1, () => compile(words, options)));
    const sizes = inputs.map((words) => megabytes(words, options));
    console.log(`  ${label}: time ${show(times, 'ms')}, memory ${show(sizes, 'MB')}`);
  }
}
