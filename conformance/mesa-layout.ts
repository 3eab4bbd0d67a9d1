/**
 * Where Mesa's linker puts a program's uniforms, samplers and attributes, which its TGSI does not say. They are those
 * that are still used after linking, in the order of their declarations, each vector in a register of its own.
 * The order of blocks follows no such rule, so it is left to a search.
 */
import {
  childCount,
  explicitSize,
  type Initializer,
  type Member,
  type Module,
  Op,
  type Type,
  type Value,
  type Variable,
  withoutArrays,
} from 'nir-ts/ir';
import { assignBindings, gatherUniforms, optimize, splitResourceArrays } from 'nir-ts/passes';

const SLOT_BYTES = 16;
const BUFFER_ELEMENTS = 256;

/** Built-in uniforms follow the others, in the reverse of this order. */
const STATE = `ModelViewMatrix ProjectionMatrix ModelViewProjectionMatrix ModelViewMatrixTranspose NormalMatrix
  TextureMatrix FrontMaterial LightSource FrontLightModelProduct Fog`
  .split(/\s+/)
  .map((name) => `gl_${name}`);
/** The registers of the built-in structs whose scalars share some. */
const PACKED = new Map([
  ['gl_FogParameters', 'color, density start end scale'],
  [
    'gl_LightSourceParameters',
    `ambient, diffuse, specular, position, halfVector, spotDirection spotCosCutoff,
    constantAttenuation linearAttenuation quadraticAttenuation spotExponent, spotCutoff`,
  ],
]);
/** Built-in attributes come first, in this order. */
const ATTRIBUTES = ['Vertex', 'Normal', 'Color', 'SecondaryColor', 'FogCoord', 'MultiTexCoord'].map(
  (name) => `gl_${name}`,
);

type Bindings = Record<string, { set?: number; binding?: number }>;

/** The names of the variables that each stage still uses once it writes only what the next one reads. Uses them up. */
export function activeNames(stages: Module[]): Set<string>[] {
  const active: Set<string>[] = [];
  for (const module of stages.toReversed()) {
    const [next] = active;
    for (const variable of next === undefined ? [] : module.variables) {
      if (variable.mode !== 'shader_out' || variable.qualifiers.builtin !== undefined) continue;
      if (next.has(variable.name) || variable.name.startsWith('gl_')) continue;
      variable.mode = 'shader_temp';
      module.entry.interface = module.entry.interface.filter((other) => other !== variable);
    }
    optimize(module, { goal: 'target', fastMath: true, maxIterations: 32 });
    active.unshift(new Set(module.variables.filter(({ deref }) => deref.firstUse !== null).map(({ name }) => name)));
  }
  return active;
}

function pack(members: readonly Member[], registers: string[]): number {
  registers.forEach((names, slot) => {
    let offset = SLOT_BYTES * slot;
    for (const name of names.match(/\w+/g)!) {
      const { type } = Object.assign(members.find((member) => member.name === name)!, { offset });
      offset += 4 * type.components;
    }
  });
  return SLOT_BYTES * registers.length;
}

/** Gives each vector in a type a register, and returns the bytes that it takes. */
function spread(type: Type): number {
  if (type.kind === 'array') return type.length * Object.assign(type, { stride: spread(type.element) }).stride;
  if (type.kind !== 'struct') return SLOT_BYTES * type.columns;
  if (PACKED.has(type.name)) return pack(type.members, PACKED.get(type.name)!.split(','));
  return type.members.reduce((offset, member) => Object.assign(member, { offset }).offset + spread(member.type), 0);
}

/** Mesa cuts an array off after the last element that the source names. */
function usedLength({ deref, type }: Variable): number {
  const indices = deref.uses().map(({ user }) => (user.op === Op.deref_array ? user.src(1) : null));
  if (type.kind !== 'array' || indices.some((index) => !index?.isConstant)) return childCount(type);
  return Math.max(...indices.map((index) => index!.uintAt() + 1));
}

/** Lays the loose uniforms out as Mesa's `CONST[0]`. */
function layOutUniforms(module: Module, active: Set<string>): Pick<MesaLayout, 'uniformSlots' | 'booleanSlots'> {
  const booleanSlots: number[] = [];
  const lengths = new Map(module.variables.map((variable) => [variable.name, usedLength(variable)]));
  const declared = new Set(module.variables);
  gatherUniforms(module);
  const [block] = module.variables;
  if (block?.type.kind !== 'struct' || declared.has(block) || block.mode !== 'ubo') {
    return { uniformSlots: 0, booleanSlots };
  }
  const rank = ({ name }: { name: string }): number =>
    !active.has(name) ? 100 : name.startsWith('gl_') ? 99 - STATE.indexOf(name) : 0;
  let offset = 0;
  let activeBytes = 0;
  for (const member of block.type.members.toSorted((a, b) => rank(a) - rank(b))) {
    const { name, type } = member;
    const size = spread(type);
    member.offset = offset;
    offset += type.kind === 'array' && active.has(name) ? lengths.get(name)! * type.stride : size;
    if (active.has(name)) activeBytes = offset;
    if (active.has(name) && member.qualifiers.boolean) booleanSlots.push(member.offset / SLOT_BYTES);
  }
  return { uniformSlots: activeBytes / SLOT_BYTES, booleanSlots };
}

/** The words of each register of a table. */
function registersOf(initializer: Initializer): number[][] {
  if (Array.isArray(initializer)) return initializer.flatMap(registersOf);
  return [(initializer as Value).constant.map(Number)];
}

/**
 * Mesa makes uniforms of the constant tables that are indexed at run time, and its TGSI lacks their values. These are
 * the ways in which a module's tables fill so many registers.
 */
export function tableLayouts({ variables }: Module, count: number): number[][][] {
  const fill = (tables: number[][][], left: number): number[][][] =>
    left === 0
      ? [[]]
      : tables
          .filter(({ length }) => length <= left)
          .flatMap((table) =>
            fill(tables.toSpliced(tables.indexOf(table), 1), left - table.length).map((rest) => [...table, ...rest]),
          );
  const tables = variables.flatMap(({ initializer }) => (Array.isArray(initializer) ? [registersOf(initializer)] : []));
  return fill(tables, count);
}

export interface MesaLayout {
  /** For `readTgsi`: one for each way in which the blocks may be numbered. */
  bindings: Bindings[];
  /** How many registers of `CONST[0]` the active uniforms take, and which of them hold booleans. */
  uniformSlots: number;
  booleanSlots: number[];
  /** The location behind each `IN` register of a vertex shader. */
  attributes: number[];
}

/** Mesa's packing branches on its data, so no invocation may read past the end of a buffer. */
function lengthenBuffers({ variables }: Module): void {
  for (const { mode, type } of variables) {
    const last = mode === 'ssbo' && type.kind === 'struct' ? type.members.at(-1)! : null;
    if (last?.type.kind === 'array' && last.type.length === 0) Object.assign(last.type, { length: BUFFER_ELEMENTS });
  }
}

/** Changes a module to read its uniforms from where Mesa's TGSI does, and says where the rest is. */
export function adoptMesaLayout(module: Module, active: Set<string>, text: string): MesaLayout {
  const blocks = module.variables.filter(({ mode }) => mode === 'ubo');
  const uniforms = layOutUniforms(module, active);
  if (!text.includes('RESQ')) lengthenBuffers(module);
  for (const { qualifiers } of module.variables) qualifiers.set = qualifiers.binding = undefined;
  assignBindings(module);
  splitResourceArrays(module);
  const isActive = ({ name, qualifiers }: Variable): boolean =>
    active.has((qualifiers.standsFor ?? name).replace(/[[.].*/, ''));
  const ofMode = (mode: string): Variable[] => module.variables.filter((variable) => variable.mode === mode);
  const inOrder = {
    const: ofMode('ubo').filter((block) => !blocks.includes(block)),
    samp: ofMode('uniform').filter((variable) => withoutArrays(variable.type).kind === 'image' && isActive(variable)),
    image: ofMode('image').filter(isActive),
  };
  const fixed = Object.entries(inOrder).flatMap(([file, variables]) =>
    variables.map(({ qualifiers }, i) => [file + i, qualifiers]),
  );
  let bindings: Bindings[] = [Object.fromEntries(fixed)];
  for (const [, file, index, last] of text.matchAll(/DCL (CONST|BUFFER)\[(\d+)\](?:\[(?:0\.\.)?(\d+)\])?/g)) {
    if (file === 'CONST' && index === '0') continue;
    const fits =
      file === 'BUFFER'
        ? ofMode('ssbo')
        : blocks.filter(({ type }) => Math.ceil(explicitSize(type) / SLOT_BYTES) === Number(last) + 1);
    bindings = bindings.flatMap((known) =>
      fits
        .filter(({ qualifiers }) => !Object.values(known).includes(qualifiers))
        .map(({ qualifiers }) => ({ ...known, [file.toLowerCase() + index]: qualifiers })),
    );
  }
  return { bindings, ...uniforms, attributes: attributesOf(ofMode('shader_in').filter(isActive)) };
}

/** Those with a location of their own keep it. The rest get the lowest free ones, the largest first. */
function attributesOf(all: Variable[]): number[] {
  const builtIn = ATTRIBUTES.flatMap((prefix) =>
    all.filter(({ name }) => name.startsWith(prefix)).sort((a, b) => (a.name < b.name ? -1 : 1)),
  );
  const inputs = all.filter((input) => !builtIn.includes(input));
  const slots = ({ type }: Variable): number =>
    type.kind === 'array' ? type.length * type.element.columns : type.columns;
  const isPlaced = ({ qualifiers }: Variable): boolean => !qualifiers.assigned?.includes('location');
  const byMesaLocation: number[] = [];
  for (const input of [
    ...inputs.filter(isPlaced),
    ...inputs.filter((input) => !isPlaced(input)).sort((a, b) => slots(b) - slots(a)),
  ]) {
    const { location = 0 } = input.qualifiers;
    let first = isPlaced(input) ? location : 0;
    while (byMesaLocation.slice(first, first + slots(input)).some(() => true)) first++;
    for (let i = 0; i < slots(input); i++) byMesaLocation[first + i] = location + i;
  }
  return [...builtIn.map(({ qualifiers }) => qualifiers.location!), ...byMesaLocation.filter(() => true)];
}
