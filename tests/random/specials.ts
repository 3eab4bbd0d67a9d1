/** What only some random programs have. Each thing adds ways to make a word, which expressions and statements draw on. */
import {
  arrayType,
  BOOL,
  Builder,
  childCount,
  childType,
  F32,
  I32,
  imageType,
  isValueType,
  Layout,
  member,
  Op,
  type Place,
  pointerType,
  structType,
  type Type,
  U32,
  type Value,
  VOID,
  vectorOf,
} from '../../src/ir/index.ts';
import type { Choices } from './choices.ts';
import type { Root, Special } from './expressions.ts';
import type { Program } from './program.ts';
import { rootOf } from './statements.ts';
import { contains } from './types.ts';

/** Fills a local array up to its length, whatever that is set to, and reads it back. */
function sizedBySpecialization(choices: Choices, length: Value, defaultLength: number): Special {
  const type = arrayType(U32, defaultLength, 0, length);
  return (b, expressions) => {
    const [list, counter] = [b.fn.addLocal('sized', type), b.fn.addLocal('filled', U32)];
    const first = expressions.value(U32, 0);
    b.store(counter, b.uint(0));
    b.loop(() => {
      const index = b.load(counter);
      b.if(b.uge(index, length), () => b.break());
      b.store(b.element(list, index), b.iadd(first, index));
      b.store(counter, b.iadd(index, 1));
    });
    return b.load(b.element(list, choices.oneIn(2) ? choices.below(2) : b.isub(length, 1)));
  };
}

export function addSpecializations({ choices, module, palette, specials }: Program): void {
  const b = new Builder(module.specializations);
  const declare = (type: Type, specId: number): Value => {
    const constant = b.intrinsic(Op.spec_constant, type, [b.literal(type, choices.below(type === BOOL ? 2 : 8))], {
      specId,
    });
    constant.name = `setting${specId}`;
    return constant;
  };
  const [unsigned, signed, flag, float] = [U32, I32, BOOL, F32].map(declare);
  const words = [unsigned, signed];
  const word = (): Value => choices.pick([...words, b.uint(choices.below(8))]);
  const derived: (() => Value)[] = [
    () => b.alu(choices.pick([Op.iadd, Op.isub, Op.imul, Op.iand, Op.ior, Op.ixor]), word(), word()),
    () => b.alu(choices.pick([Op.ishl, Op.ishr, Op.ushr, Op.udiv, Op.umod]), word(), b.uint(choices.between(1, 5))),
    () =>
      b.bcsel(choices.oneIn(2) ? flag : b.alu(choices.pick([Op.ilt, Op.uge, Op.ieq]), word(), word()), word(), word()),
  ];
  choices.several(0, 3, () => choices.part(() => words.push(choices.pick(derived)())));
  if (palette.features.vulkan)
    specials.push(sizedBySpecialization(choices, b.iadd(unsigned, 2), unsigned.src(0).uintAt(0) + 2));
  specials.push(
    word,
    word,
    (user, expressions) => user.bcsel(flag, expressions.value(U32, 0), word()),
    (user, expressions) => user.convert(Op.f2i, user.fmul(float, expressions.value(F32, 0))),
  );
}

/** A uniform buffer, push constants, or loose uniforms. Their floats are not whole, so a special reads those. */
export function addUniforms({ choices, module, palette, globals, specials }: Program): void {
  const isLoose = !palette.features.bits || (palette.features.looseUniforms && choices.oneIn(3));
  const isStorable = (type: Type): boolean =>
    !contains(type, ({ bits }) => bits !== 0 && bits !== 32 && !(isLoose && bits === 1));
  const types = [palette.word, ...choices.several(1, 3, () => palette.any()).filter(isStorable)];
  const members = types.map((type, i) => member(`u${i}`, type));
  const block = new Layout('std140').layOut(structType('Uniforms', members, true), choices.oneIn(3));
  const mode = palette.features.vulkan && choices.oneIn(3) ? 'push_const' : 'ubo';
  const binding = mode === 'ubo' ? { set: 0, binding: 1 } : {};
  const buffer = isLoose ? null : module.addVariable('uniforms', block, mode, binding);
  for (const [i, { name, type }] of members.entries()) {
    const loose = buffer === null ? rootOf(module.addVariable(name, type, 'uniform'), false) : null;
    const root = loose ?? { type, mode, isWritable: false, place: (b: Builder) => b.member(buffer!, i) };
    if (!contains(type, ({ base }) => base === 'float')) globals.push(root);
    specials.push((b, expressions) => {
      let place: Place = root.place(b);
      if (!isValueType(type) && !palette.features.relaxed && choices.oneIn(2)) {
        const copy = b.fn.addLocal('copied', type);
        b.copy(copy, place);
        place = copy;
      }
      while (!isValueType(place.type)) {
        const count = childCount(place.type);
        const isIndirect = place.type.kind === 'array' && choices.oneIn(2);
        place = isIndirect ? b.element(place, expressions.below(count, 0)) : b.child(place, choices.below(count));
      }
      const value = b.load(place);
      return expressions.digest(place.type.base === 'float' ? expressions.tamed(value) : value, place.type);
    });
  }
}

/** Two lists of blocks, and a variable that points at any of those. Each invocation owns an element of every block. */
export function addReferences(program: Program, slots: number, ownIndex: (b: Builder) => Value): void {
  const { choices, module, palette, globals, specials } = program;
  const layout = new Layout(choices.pick(['std430', 'std140', 'scalar']));
  const pointer = pointerType(VOID);
  const members = [member('next', pointer), member('items', arrayType(palette.withoutFloats(), slots))];
  const node = layout.layOut(structType('Node', members, true));
  pointer.pointee = node;
  const block = layout.layOut(structType('Lists', [member('first', pointer), member('second', pointer)], true));
  const lists = module.addVariable('lists', block, choices.pick(['ssbo', 'ubo']), { set: 0, binding: 5 });
  const cursor = module.addVariable('cursor', pointer, 'shader_temp');
  const head = (b: Builder): Value => b.load(b.member(lists, choices.below(2)));
  const address = (b: Builder): Value =>
    choices.weighted([
      [2, () => head(b)],
      [1, () => b.load(b.member(b.cast(head(b), node), 0))],
      [2, () => b.load(cursor)],
    ]);
  const root: Root = {
    type: childType(childType(node, 1)),
    mode: 'global',
    isWritable: true,
    place: (b) => b.element(b.member(b.cast(address(b), node), 1), ownIndex(b)),
  };
  globals.push(root, root, root);
  program.prologue.unshift(({ b }) => b.store(cursor, head(b)));
  specials.push((b, expressions) => {
    const [first, second] = [address(b), address(b)];
    b.store(cursor, b.bcsel(expressions.condition(0), first, second));
    return b.convert(Op.b2i, b.ieq(first, second));
  });
}

/** Each invocation owns a column of it. */
export function addStorageImage({ module, palette, specials }: Program, ownIndex: (b: Builder) => Value): void {
  const type = imageType(U32, { dim: '2d', usage: 'storage', format: 'R32ui' });
  const texture = module.addVariable('image', type, 'image', { set: 0, binding: 2 }).deref;
  const coord: Special = (b, expressions) => b.vec([ownIndex(b), expressions.below(2, 0)]);
  specials.push(
    (b, expressions) =>
      b.channel(b.texture(Op.image_load, vectorOf(U32, 4), { texture, coord: coord(b, expressions) }), 0),
    (b, expressions) => {
      const word = expressions.value(U32, 1);
      b.texture(Op.image_store, VOID, { texture, coord: coord(b, expressions), data: b.splat(word, 4) });
      return word;
    },
    (b, expressions) => {
      const sources = { texture, coord: coord(b, expressions), data: expressions.value(U32, 0) };
      return palette.features.vulkan
        ? b.texture(Op.image_atomic, U32, sources, { atomic: 'iadd', scope: 'Device' })
        : sources.data;
    },
    (b) => b.channel(b.texture(Op.image_size, vectorOf(I32, 2), { texture }), 0),
  );
}

/** All invocations add to it, but for those that have been discarded. */
export function addCounter({ module, specials }: Program): void {
  const block = new Layout('std430').layOut(structType('Counter', [member('total', U32)], true));
  const counter = module.addVariable('counter', block, 'ssbo', { set: 0, binding: 0 });
  specials.push((b, expressions) => {
    const word = expressions.value(U32, 0);
    b.intrinsic(Op.deref_atomic, U32, [b.member(counter, 0), word], { atomic: 'iadd', scope: 'Device' });
    return word;
  });
}

/** They see which invocations are active, so they show code that has moved to where others are. */
export function addSubgroups({ choices, specials }: Program): void {
  const asWord = (b: Builder, flag: Value): Value => b.convert(Op.b2i, flag);
  const scan: Special = (b, expressions) => {
    const op = choices.pick([Op.reduce, Op.reduce, Op.inclusive_scan, Op.exclusive_scan]);
    const reduction = choices.pick(op === Op.reduce ? ['iadd', 'umin', 'imax', 'iand', 'ixor'] : ['iadd', 'imul']);
    return b.intrinsic(op, U32, [expressions.value(U32, 0)], { reduction });
  };
  const ballot: Special = (b, expressions) => b.intrinsic(Op.ballot, vectorOf(U32, 4), [expressions.condition(0)]);
  const counts = [Op.ballot_bit_count, Op.ballot_bit_count_inclusive, Op.ballot_bit_count_exclusive];
  specials.push(
    (b, expressions) => b.intrinsic(choices.pick(counts), U32, [ballot(b, expressions)]),
    (b, expressions) =>
      asWord(b, b.intrinsic(Op.ballot_bit_extract, BOOL, [ballot(b, expressions), expressions.below(4, 0)])),
    (b, expressions) => asWord(b, b.intrinsic(Op.vote_ieq, BOOL, [b.iand(expressions.value(U32, 0), 1)])),
    scan,
    scan,
    (b) => asWord(b, b.intrinsic(Op.elect, BOOL)),
    (b, expressions) =>
      asWord(b, b.intrinsic(choices.pick([Op.vote_all, Op.vote_any]), BOOL, [expressions.condition(0)])),
    (b, expressions) => b.channel(ballot(b, expressions), 0),
    (b, expressions) => b.intrinsic(Op.read_first_invocation, U32, [expressions.value(U32, 0)]),
  );
}

export function addDerivatives({ choices, palette, addQuadSpecial }: Program): void {
  const fine = palette.features.vulkan ? [Op.ddx_fine, Op.ddy_fine, Op.fwidth_fine, Op.ddx_coarse] : [];
  choices.several(1, 3, () =>
    addQuadSpecial!((b, expressions, pixel) => {
      // A plane has the same slopes wherever in the quad they are taken.
      const type = vectorOf(F32, choices.between(1, 2));
      const [x, y] = b.channels(pixel).map((axis) => b.fmul(expressions.value(type, 0), axis));
      const slope = b.intrinsic(choices.pick([Op.ddx, Op.ddy, Op.fwidth, ...fine]), type, [b.fadd(x, y)]);
      return expressions.digest(slope, type);
    }),
  );
}
