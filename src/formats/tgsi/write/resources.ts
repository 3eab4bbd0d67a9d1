/** Numbers the constant buffers, storage buffers, samplers and images, and declares those that are used. */
import type { Deref, Instr } from '../../../ir/instr.ts';
import { explicitSize } from '../../../ir/layout.ts';
import type { Module, Variable } from '../../../ir/module.ts';
import * as Op from '../../../ir/ops.ts';
import { childType, type Type, withoutArrays } from '../../../ir/types.ts';
import {
  type Declaration,
  declaration,
  FILES,
  type File,
  type Operand,
  type Program,
  SHARED_BYTES,
} from '../program.ts';
import { register } from './code.ts';
import { AddressRegister, type Values } from './values.ts';

/** Gallium has this many of each kind, and more only of sampler views. */
const MAX_UNITS = 32;

/** How many buffers, or how many textures, a type holds. */
function unitCount(type: Type): number {
  if (type.kind === 'array') return type.length * unitCount(type.element);
  if (type.kind !== 'struct') return type.kind === 'image' ? 1 : 0;
  return type.block ? 1 : type.members.reduce((count, member) => count + unitCount(member.type), 0);
}

function fileOf({ mode }: Variable): File | null {
  if (mode === 'ubo' || mode === 'push_const') return 'CONST';
  return mode === 'ssbo' ? 'BUFFER' : mode === 'image' ? 'IMAGE' : mode === 'uniform' ? 'SAMP' : null;
}

const keyOf = (file: File, index: number): number => FILES.length * index + FILES.indexOf(file);

/** Which resources of one file a deref may name. */
export interface Units {
  readonly first: number;
  readonly last: number;
  /** Is added to `first`. */
  readonly index: Operand | null;
}

export class Resources {
  private readonly firstUnits = new Map<Variable, number>();
  private readonly declarations = new Map<number, Declaration>();
  /** A block may have thousands of members, so what follows from them is worked out once. */
  private readonly sizes = new Map<Type, number>();
  private readonly qualifiers = new Map<Variable, string[]>();

  constructor(
    private readonly module: Module,
    private readonly values: Values,
  ) {
    const hasLooseUniforms = module.variables.some(({ qualifiers }) => qualifiers.driverLocation !== undefined);
    for (const file of ['CONST', 'BUFFER', 'SAMP', 'IMAGE'] as const) {
      const variables = module.variables.filter(
        (variable) => variable.deref.firstUse !== null && fileOf(variable) === file && unitCount(variable.type) > 0,
      );
      this.number(variables, file === 'CONST' && hasLooseUniforms ? 1 : 0);
    }
  }

  finish(program: Program): void {
    const all = [...this.declarations.values()].sort((a, b) => a.dimension - b.dimension || a.first - b.first);
    program.declarations.push(...all);
  }

  /** The first call for a resource counts. */
  declare(file: File, index: number, words: string[] = []): void {
    const key = keyOf(file, index);
    if (!this.declarations.has(key)) this.declarations.set(key, declaration(file, index, index, words));
  }

  declareConstants(buffer: number, slots: number): void {
    this.declare('CONST', buffer);
    const declared = this.declarations.get(keyOf('CONST', buffer))!;
    if (declared.dimension < 0) Object.assign(declared, { dimension: buffer, first: 0, last: 0 });
    declared.last = Math.max(declared.last, slots - 1);
  }

  /** How many registers a constant buffer fills. */
  slotsOf(deref: Deref): number {
    return Math.ceil(this.sizeOf(withoutArrays(deref.type)) / 16);
  }

  /** Register 0 of a constant buffer. */
  constants(deref: Deref): Operand {
    const { first, last, index } = this.unitsOf(deref);
    for (let buffer = first; buffer <= last; buffer++) this.declareConstants(buffer, this.slotsOf(deref));
    const operand = register('CONST', 0, first);
    if (index !== null) operand.dimensionIndirect = this.values.code.address(AddressRegister.Dimension, index);
    return operand;
  }

  /** Declares each resource that a deref may name. */
  operand(file: File, deref: Deref, declare: (unit: number) => void): Operand {
    const { first, last, index } = this.unitsOf(deref);
    for (let unit = first; unit <= last; unit++) declare(unit);
    const operand = register(file, first);
    if (index !== null) operand.indirect = this.values.code.address(AddressRegister.Destination, index);
    return operand;
  }

  /** A storage buffer, or shared memory. */
  memory(access: Instr): Operand {
    const deref = access.src(0);
    if (deref.mode === 'ssbo') return this.operand('BUFFER', deref, (unit) => this.declare('BUFFER', unit));
    if (this.sizeOf(deref.type) > SHARED_BYTES) {
      throw this.module.error(`TGSI has ${SHARED_BYTES} bytes of shared memory`, access);
    }
    this.declare('MEMORY', 0, ['SHARED']);
    return register('MEMORY', 0);
  }

  /** The words that follow the operands of an access to memory or to an image. */
  qualifiersOf(deref: Deref): readonly string[] {
    const variable = deref.variable!;
    if (!this.qualifiers.has(variable)) {
      const parts = [variable, ...(variable.type.kind === 'struct' ? variable.type.members : [])];
      const names = (['coherent', 'volatile'] as const).filter((name) =>
        parts.some(({ qualifiers }) => qualifiers[name]),
      );
      this.qualifiers.set(
        variable,
        names.map((name) => name.toUpperCase()),
      );
    }
    return this.qualifiers.get(variable)!;
  }

  private sizeOf(type: Type): number {
    if (!this.sizes.has(type)) this.sizes.set(type, explicitSize(type));
    return this.sizes.get(type)!;
  }

  /** Each gets its binding as its index, if all are of set 0 and fit so. Otherwise they are numbered in order. */
  private number(variables: Variable[], start: number): void {
    const order = ({ qualifiers: { set = 0, binding = Infinity } }: Variable): number => set * 2 ** 32 + binding;
    variables.sort((a, b) => (order(a) === order(b) ? 0 : order(a) - order(b)));
    const assign = (keepsBindings: boolean): boolean => {
      let next = start;
      for (const variable of variables) {
        const first = keepsBindings && order(variable) !== Infinity ? order(variable) : next;
        if (first < next) return false;
        this.firstUnits.set(variable, first);
        next = first + unitCount(variable.type);
      }
      return next <= MAX_UNITS;
    };
    if (!assign(true) && !assign(false)) {
      throw this.module.error(`TGSI has ${MAX_UNITS} resources of a kind, too few for '${variables.at(-1)!.name}'`);
    }
    // So that the reflection tells each index.
    for (const variable of variables) {
      const binding = this.firstUnits.get(variable);
      if (variable.qualifiers.set !== 0 || variable.qualifiers.binding !== binding) {
        variable.qualifiers = { ...variable.qualifiers, set: 0, binding };
      }
    }
  }

  private unitsOf(deref: Deref): Units {
    const { code } = this.values;
    if (deref.op === Op.deref_var) {
      const first = this.firstUnits.get(deref.variable!);
      if (first === undefined) throw this.module.error(`TGSI needs a length for the array '${deref.variable!.name}'`);
      return { first, last: first, index: null };
    }
    const { type } = deref.src(0);
    const { first, last, index } = this.unitsOf(deref.src(0));
    const stride = unitCount(deref.type);
    if (deref.op === Op.deref_member || deref.src(1).isConstant) {
      let skipped = 0;
      if (deref.op === Op.deref_array) skipped = Math.min(deref.src(1).uintAt() * stride, unitCount(type) - stride);
      else for (let i = 0; i < deref.imm; i++) skipped += unitCount(childType(type, i));
      return { first: first + skipped, last: last + skipped, index };
    }
    const own = this.values.kept(deref);
    const isFirst = index === null && stride === 1;
    const sum = isFirst ? own : code.scalar('UMAD', own, code.immediate(stride), index ?? code.immediate(0));
    return { first, last: last + unitCount(type) - stride, index: sum };
  }
}
