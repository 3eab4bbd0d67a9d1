/**
 * Replaces deref chains by byte offsets. Buffers keep the layout of their types. Shared, constant and temporary
 * variables are packed into one array of words for each mode. Matrices move by columns, or by scalars if row-major.
 *
 *     %1 = deref_member @lights, 1            %a = imul %i, 16
 *     %2 = deref_array %1, %i           →     %b = iadd %a, 64u
 *     %3 = load_deref %2                      %3 = load_ubo @lights, %b
 *
 * What a call or a `copy_deref` takes stays as it is, so inline and lower copies first.
 */
import { Access, type VariableMode } from '../../ir/attributes.ts';
import type { Builder } from '../../ir/builder.ts';
import { EXPLICIT_OPS, type ExplicitOps, OUT_OF_BOUNDS } from '../../ir/explicit-access.ts';
import type { Deref, Instr, Value } from '../../ir/instr.ts';
import { componentSize } from '../../ir/layout.ts';
import type { Module, Variable } from '../../ir/module.ts';
import type { Opcode } from '../../ir/ops/define.ts';
import * as Op from '../../ir/ops.ts';
import { fullMask } from '../../ir/swizzle.ts';
import { childCount, childType, numericType, type Type, U32, VOID, withoutArrays } from '../../ir/types.ts';
import { rewriteKind } from '../pass.ts';
import { removeIfUnused } from './derefs.ts';
import { type Placement, packVariables } from './pack-variables.ts';

export interface ExplicitIoOptions {
  /** By default the buffers: ubo, push_const, ssbo and global. Temporaries become scratch memory. */
  modes?: readonly VariableMode[];
  /** An index out of range gives an offset past the end of the whole buffer, not that of a neighbour. */
  robust?: boolean;
  /** Multiplies with `amul`, which `lowerAmul` may make cheaper. */
  amul?: boolean;
}

const BUFFER_MODES: readonly VariableMode[] = ['ubo', 'push_const', 'ssbo', 'global'];
const ACCESSES = [Op.load_deref, Op.store_deref, Op.deref_atomic, Op.deref_atomic_load, Op.deref_atomic_store];

/** A place in a buffer. */
class Address {
  readonly ops: ExplicitOps;
  dynamic: Value | null = null;
  inRange: Value | null = null;
  /** Of the struct member that it lies in; 0 for a packed matrix. */
  matrixStride = 0;
  rowMajor = false;
  /** Bytes between a vector's components, or 0 if they lie side by side. */
  componentStride = 0;

  constructor(
    readonly buffer: Deref,
    /** What lies there, with its layout. */
    readonly type: Type,
    /** The offset is the sum of this and `dynamic`. */
    readonly known: number,
  ) {
    this.ops = EXPLICIT_OPS[buffer.mode]!;
  }

  /** Bytes between elements, columns or components. */
  get stride(): number {
    const { type } = this;
    if (type.kind === 'array') return type.stride;
    if (type.columns === 1) return this.componentStride || componentSize(type);
    return this.rowMajor ? componentSize(type) : this.matrixStride || type.components * componentSize(type);
  }

  child(index: number): Address {
    const { type } = this;
    const member = type.kind === 'struct' ? type.members[index] : null;
    const child = new Address(
      this.buffer,
      childType(type, index),
      this.known + (member?.offset ?? index * this.stride),
    );
    child.dynamic = this.dynamic;
    child.inRange = this.inRange;
    child.matrixStride = (member ?? this).matrixStride;
    child.rowMajor = (member ?? this).rowMajor;
    child.componentStride = type.columns > 1 && this.rowMajor ? this.matrixStride : 0;
    return child;
  }
}

function hasOnlyAccesses(deref: Deref): boolean {
  const { atomic } = EXPLICIT_OPS[deref.mode]!;
  return deref.uses().every(({ user }) => {
    if (user.op.kind === 'deref') return hasOnlyAccesses(user);
    return user.op === Op.deref_atomic ? atomic !== undefined : ACCESSES.includes(user.op);
  });
}

function removeChains(deref: Deref): void {
  for (const { user } of deref.uses()) {
    removeChains(user);
    user.remove();
  }
}

class ExplicitIo {
  private readonly placements = new Map<Variable, Placement>();

  constructor(
    private readonly module: Module,
    private readonly modes: readonly VariableMode[],
    private readonly robust: boolean,
    private readonly multiply: Opcode,
  ) {}

  run(): boolean {
    const { module } = this;
    module.variables = this.pack(module.variables, 'shared', 'shared');
    module.variables = this.pack(module.variables, 'constant', 'constants');
    module.variables = this.pack(module.variables, 'shader_temp', 'scratch');
    for (const fn of module.functions) fn.locals = this.pack(fn.locals, 'function_temp', 'scratch');
    const progress = rewriteKind(module, 'intrinsic', (b, instr) => this.rewrite(b, instr));
    for (const variable of this.placements.keys()) removeChains(variable.deref);
    return progress || this.placements.size > 0;
  }

  private pack(variables: Variable[], mode: VariableMode, name: string): Variable[] {
    if (!this.modes.includes(mode)) return variables;
    const chosen = variables.filter((variable) => variable.mode === mode && hasOnlyAccesses(variable.deref));
    if (chosen.length === 0) return variables;
    const placed = packVariables(this.module, name, chosen);
    for (const [variable, placement] of placed) this.placements.set(variable, placement);
    return [...variables.filter((variable) => !placed.has(variable)), placed.get(chosen[0])!.words];
  }

  private isLowered({ mode, variable }: Deref): boolean {
    if (!BUFFER_MODES.includes(mode)) return this.placements.has(variable!);
    return this.modes.includes(mode) && variable?.qualifiers.parameter === undefined;
  }

  private rewrite(b: Builder, instr: Instr): boolean {
    const { op } = instr;
    const isAccess = ACCESSES.includes(op) || op === Op.array_length || op === Op.deref_address;
    if (!isAccess || !this.isLowered(instr.src(0))) return false;
    const deref = instr.src(0);
    const result = this.access(b, instr, this.addressOf(b, deref));
    if (result === null) instr.remove();
    else instr.replaceWith(result);
    removeIfUnused(deref);
    return true;
  }

  private access(b: Builder, instr: Instr, address: Address): Value | null {
    const { op, type, attrs } = instr;
    const isAtomic = op === Op.deref_atomic_load || op === Op.deref_atomic_store;
    const accessAttrs = isAtomic ? { ...attrs, access: (attrs.access ?? 0) | Access.Volatile } : attrs;
    if (op === Op.load_deref || op === Op.deref_atomic_load) return load(b, address, type, accessAttrs);
    if (op === Op.deref_address) return b.iadd(address.buffer.src(0), b.convert(Op.u2u, offsetOf(b, address), 64));
    if (op === Op.array_length) {
      const size = b.intrinsic(Op.buffer_size, U32, [address.buffer]);
      const start = offsetOf(b, address);
      return b.udiv(b.isub(b.umax(size, start), start), address.type.kind === 'array' ? address.type.stride : 1);
    }
    if (op === Op.deref_atomic) {
      const data = instr.sources().map(({ def }) => def);
      return b.intrinsic(address.ops.atomic!, type, [address.buffer, offsetOf(b, address), ...data.slice(1)], attrs);
    }
    store(b, address, instr.src(1), isAtomic ? 1 : instr.imm, accessAttrs);
    return null;
  }

  private addressOf(b: Builder, deref: Deref): Address {
    const placement = deref.op === Op.deref_var ? this.placements.get(deref.variable!) : undefined;
    if (placement !== undefined) return new Address(placement.words.deref, placement.type, placement.offset);
    if (deref.op === Op.deref_var || deref.op === Op.deref_cast) return new Address(deref, deref.type, 0);
    const parent = deref.src(0);
    if (selectsBuffer(parent)) return new Address(deref, deref.type, 0);
    const address = this.addressOf(b, parent);
    if (deref.op === Op.deref_member) return address.child(deref.imm);
    return this.elementOf(b, address, deref.src(1));
  }

  private elementOf(b: Builder, parent: Address, index: Value): Address {
    const { stride } = parent;
    const count = childCount(parent.type) || Math.floor(OUT_OF_BOUNDS / 2 / stride);
    if (index.isConstant && index.uintAt() < count) return parent.child(index.uintAt());
    const address = parent.child(0);
    const offset = b.alu(this.multiply, index.type.bits === 32 ? index : b.convert(Op.i2i, index), stride);
    address.dynamic = parent.dynamic === null ? offset : b.iadd(parent.dynamic, offset);
    if (this.robust && (index.type.bits >= 32 || count < 2 ** index.type.bits)) {
      const inRange = b.ult(index, count);
      address.inRange = parent.inRange === null ? inRange : b.iand(parent.inRange, inRange);
    }
    return address;
  }
}

/** Whether a step from this deref chooses among the buffers of an array of them. */
function selectsBuffer(deref: Deref): boolean {
  const { type, mode, root } = deref;
  if (type.kind !== 'array' || mode === 'global' || !BUFFER_MODES.includes(mode)) return false;
  return withoutArrays(type) === withoutArrays(root.type);
}

function offsetOf(b: Builder, { known, dynamic, inRange }: Address): Value {
  const offset = dynamic === null ? b.uint(known) : known === 0 ? dynamic : b.iadd(dynamic, b.uint(known));
  return inRange === null ? offset : b.bcsel(inRange, offset, b.uint(OUT_OF_BOUNDS));
}

function load(b: Builder, address: Address, type: Type, attrs: Instr['attrs']): Value {
  if (type.columns > 1 || address.componentStride !== 0) {
    const parts = Array.from({ length: childCount(type) }, (_, i) => load(b, address.child(i), childType(type), attrs));
    return type.columns > 1 ? b.mat(parts) : b.vec(parts);
  }
  const stored = type.bits === 1 ? numericType('uint', 32, type.components) : type;
  const value = b.intrinsic(address.ops.load, stored, [address.buffer, offsetOf(b, address)], attrs);
  return type.bits === 1 ? b.ine(value, 0) : value;
}

function store(b: Builder, address: Address, value: Value, mask: number, attrs: Instr['attrs']): void {
  const { type } = value;
  if (type.columns > 1) {
    for (let i = 0; i < type.columns; i++) {
      store(b, address.child(i), b.column(value, i), fullMask(type.components), attrs);
    }
  } else if (address.componentStride !== 0) {
    for (let i = 0; i < type.components; i++) {
      if (mask & (1 << i)) store(b, address.child(i), b.channel(value, i), 1, attrs);
    }
  } else {
    const stored = type.bits === 1 ? b.convert(Op.b2i, value) : value;
    b.intrinsic(address.ops.store!, VOID, [address.buffer, offsetOf(b, address), stored], attrs).imm = mask;
  }
}

export function lowerExplicitIo(module: Module, options: ExplicitIoOptions = {}): boolean {
  return new ExplicitIo(
    module,
    options.modes ?? BUFFER_MODES,
    options.robust ?? false,
    options.amul ? Op.amul : Op.imul,
  ).run();
}
