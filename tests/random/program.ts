/**
 * A random program whose results are all defined. It is a compute shader in which each invocation owns a slot of the
 * one buffer, or a fragment shader with one output.
 */
import {
  arrayType,
  Builder,
  childCount,
  childType,
  type EntryPoint,
  type Func,
  type Initializer,
  isValueType,
  Layout,
  Module,
  member,
  Op,
  type Place,
  Semantics,
  structType,
  type Type,
  U32,
  type Variable,
  VOID,
  vectorOf,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import { type Root, randomConstant } from './expressions.ts';
import { Body, forEachLeaf, rootOf, type Surroundings } from './statements.ts';
import { contains, Palette } from './types.ts';

export interface ProgramOptions {
  /** Keeps to what WGSL and GLSL ES have: 32-bit numbers, and buffers that do not alias. */
  portable?: boolean;
  stage?: 'compute' | 'fragment';
}

const WORKGROUP_SIZE = 4;
/** Seeded runs dispatch two workgroups. */
const SLOTS = 2 * WORKGROUP_SIZE;

function barrier(b: Builder): void {
  const semantics = Semantics.AcquireRelease | Semantics.SharedMemory;
  b.intrinsic(Op.barrier, VOID, [], { executionScope: 'Workgroup', scope: 'Workgroup', semantics });
}

class Program implements Surroundings {
  readonly module = new Module();
  readonly palette: Palette;
  readonly globals: Root[] = [];
  readonly hash: Variable;
  readonly endings = [Op.jump_halt];
  readonly costs = new Map<Func, number>();
  result!: Surroundings['result'];
  private readonly entry: EntryPoint;
  private readonly biases: number[];

  constructor(
    readonly choices: Choices,
    options: ProgramOptions,
  ) {
    const { module } = this;
    const [isPortable, isFragment] = [choices.oneIn(2), choices.oneIn(4)];
    const { portable = isPortable, stage = isFragment ? 'fragment' : 'compute' } = options;
    this.biases = Array.from({ length: 16 }, () => choices.pick([1, 2, 2, 8]));
    this.palette = new Palette(choices, portable);
    this.entry = module.addEntryPoint('main', stage, module.addFunction('main'));
    this.hash = module.addVariable('hash', U32, 'shader_temp');
    this.hash.initializer = 'zero';
    const main = new Builder(this.entry.fn);
    choices.several(0, 3, (index) => this.addGlobal(main, index));
    const prologue = stage === 'compute' ? this.addBuffer(!portable && choices.oneIn(2)) : this.addVaryings();
    choices.several(0, 3, (index) => this.addFunction(index));
    const body = new Body(this, this.entry.fn);
    prologue(body);
    body.build(choices.between(3, 7), 3);
    for (const fn of module.functions) fn.locals = fn.locals.filter(({ deref }) => deref.uses().length > 0);
  }

  bias(kind: number): number {
    return this.biases[kind];
  }

  private addGlobal(b: Builder, index: number): void {
    const { choices } = this;
    const initializer = (type: Type): Initializer =>
      isValueType(type)
        ? randomConstant(choices, b, type)
        : Array.from({ length: childCount(type) }, (_, i) => initializer(childType(type, i)));
    const type = this.palette.any();
    const isTable = !isValueType(type) && choices.oneIn(2);
    const variable = this.module.addVariable(`g${index}`, type, isTable ? 'constant' : 'shader_temp');
    variable.initializer = choices.oneIn(4) ? 'zero' : initializer(type);
    this.globals.push(rootOf(variable, !isTable));
  }

  private addInterface(...declaration: Parameters<Module['addVariable']>): Variable {
    const variable = this.module.addVariable(...declaration);
    this.entry.interface.push(variable);
    return variable;
  }

  /** Returns what the entry point does first. */
  private addVaryings(): (body: Body) => void {
    const output = this.addInterface('result', U32, 'shader_out', { location: 0 });
    for (const location of [0, 1]) {
      const input = this.addInterface(`input${location}`, vectorOf(U32, 4), 'shader_in', { location, flat: true });
      this.globals.push(rootOf(input, false));
    }
    this.entry.modes.push({ name: 'OriginUpperLeft', operands: [] });
    this.endings.push(Op.jump_terminate);
    this.result = () => output;
    return () => {};
  }

  /** Returns what the entry point does first. */
  private addBuffer(isAliased: boolean): (body: Body) => void {
    const { choices, module, palette } = this;
    const storable = choices
      .several(2, 4, () => palette.any())
      .filter((type) => !contains(type, ({ bits }) => bits === 1));
    const fields = [vectorOf(U32, 2), ...storable].map((type, i) => member(`f${i}`, type));
    const slot = structType('Slot', [member('result', U32), member('data', structType('Data', fields))]);
    const members = [member('inputs', arrayType(U32, 4)), member('slots', arrayType(slot, SLOTS))];
    const block = new Layout('std430').layOut(structType('Memory', members, true), choices.oneIn(3));
    const id = this.addInterface('id', vectorOf(U32, 3), 'system_value', { builtin: 'GlobalInvocationId' });
    const ownIndex = (b: Builder) => b.channel(b.load(id), 0);
    const views = (isAliased ? ['memory', 'alias'] : ['memory']).map((name) => {
      const buffer = module.addVariable(name, block, 'ssbo', {
        set: 0,
        binding: 0,
        ...(isAliased && { aliased: true }),
      });
      return (b: Builder) => b.element(b.member(buffer, 1), ownIndex(b));
    });
    const buffer = module.variables.at(-1)!;
    const dataType = childType(childType(childType(block, 1)), 1);
    const sharedType = palette.any();
    const shared = module.addVariable('scratch', arrayType(sharedType, WORKGROUP_SIZE), 'shared');
    const ownShared = (b: Builder) => b.element(shared, b.iand(ownIndex(b), WORKGROUP_SIZE - 1));
    const hasShared = choices.oneIn(3);

    for (const view of views) {
      this.globals.push({ type: dataType, mode: 'ssbo', isWritable: true, place: (b) => b.member(view(b), 1) });
    }
    this.globals.push({ type: members[0].type, mode: 'ssbo', isWritable: false, place: (b) => b.member(buffer, 0) });
    this.globals.push(rootOf(id, false));
    if (hasShared) this.globals.push({ type: sharedType, mode: 'shared', isWritable: true, place: ownShared });
    this.entry.workgroupSize = [WORKGROUP_SIZE, 1, 1].map((size) => module.constant(U32, [size]));
    this.result = (b) => b.member(views[0](b), 0);
    return (body) => {
      const { b, expressions } = body;
      // The floats that the buffer starts with are not whole.
      const tame = (leaf: Place): void => {
        if (leaf.type.base !== 'float') return;
        if (leaf.type.columns === 1) b.store(leaf, expressions.tamed(b.load(leaf)));
        else b.store(leaf, b.mat(b.columns(b.load(leaf)).map((column) => expressions.tamed(column))));
      };
      choices.part(() => forEachLeaf(b, b.member(views[0](b), 1), tame));
      if (!hasShared) return;
      choices.part(() => forEachLeaf(b, ownShared(b), (leaf) => b.store(leaf, randomConstant(choices, b, leaf.type))));
      // Only here are all the invocations sure to be together.
      choices.several(0, 2, () =>
        choices.part(() => {
          const neighbour = b.fn.addLocal('neighbour', sharedType);
          body.fill(ownShared(b));
          barrier(b);
          b.copy(neighbour, b.element(shared, b.iand(b.iadd(ownIndex(b), 1), WORKGROUP_SIZE - 1)));
          barrier(b);
          b.copy(ownShared(b), neighbour);
        }),
      );
    };
  }

  private addFunction(index: number): void {
    const { choices, palette } = this;
    choices.part(() => {
      const fn = this.module.addFunction(`f${index}`, choices.oneIn(3) ? VOID : palette.value());
      choices.several(0, 2, (i) => fn.addParam(`a${i}`, palette.value()));
      // All of one type, so that they often alias.
      const type = palette.any();
      choices.several(0, 2, (i) => fn.addDerefParam(`p${i}`, type, choices.oneIn(6) ? 'shader_temp' : 'function_temp'));
      if (choices.oneIn(4)) fn.addDerefParam('given', choices.pick(palette.aggregates), 'function_temp', 'in');
      if (fn.returnType === VOID && choices.oneIn(2)) {
        fn.addDerefParam('result', choices.pick(palette.aggregates), 'function_temp', 'result');
      }
      new Body(this, fn).build(choices.between(1, 4), 2);
    });
  }
}

export function randomProgram(choices: Choices, options: ProgramOptions = {}): Module {
  return new Program(choices, options).module;
}
