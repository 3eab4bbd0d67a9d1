/** Interface blocks and buffer references. */
import type { VariableMode } from '../../../../ir/attributes.ts';
import type { Span } from '../../../../ir/diagnostics.ts';
import { alignUp, explicitSize } from '../../../../ir/layout.ts';
import {
  holdsHandle,
  holdsUnsizedArray,
  type PointerType,
  pointerType,
  type StructType,
  structType,
  VOID,
} from '../../../../ir/types.ts';
import { feature, NONUNIFORM, UNIFORM_BLOCKS } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import type { Word } from '../preprocess/words.ts';
import { Definition, Is } from '../tree.ts';
import { aType, isUnsized } from '../types.ts';
import { isVulkanBlock, layOutBlock } from './block-layout.ts';
import { COMMON_QUALIFIERS, checkVarying, VARYING_QUALIFIERS, withDefaults } from './interface.ts';
import { checkLayout } from './layout-ids.ts';
import { checkDeclarable, failUndeclared } from './names.ts';
import type { Parser } from './parser.ts';
import { allowOnly, type Qualifiers, qualifierName } from './qualifiers.ts';
import { redeclarePerVertex } from './redeclarations.ts';
import { isPerVertex, RUN_TIME, sizePerVertex } from './sizes.ts';
import { parseArraySizes, parseMembers, structOf } from './specifiers.ts';

const IO_BLOCKS = feature('150 320es EXT_shader_io_blocks');
const INSTANCE_NAMES = feature('150 300es ARB_shader_storage_buffer_object');

const MODES = new Map<Is, VariableMode>([
  [Is.In, 'shader_in'],
  [Is.Out, 'shader_out'],
  [Is.Uniform, 'ubo'],
  [Is.Buffer, 'ssbo'],
]);

/** Reads from the block's name on. */
export function parseInterfaceBlock(p: Parser, qualifiers: Qualifiers): null {
  const { span } = p.token;
  const word = p.expectName();
  const storage = qualifiers.is & Is.Storage;
  const pointer = qualifiers.layout?.has('buffer_reference') ? declareReference(p, word, span) : null;
  if (pointer !== null && p.at(Tok.Semicolon)) return null;
  if (!p.at(Tok.LeftBrace)) failUndeclared(p, word, span, 'type');
  const mode = MODES.get(storage) ?? p.fail(span, `a block cannot be '${qualifierName(storage)}'`);
  const block = new Definition('variable', null, VOID, span);
  block.mode = qualifiers.layout?.has('push_constant') ? 'push_const' : mode;
  block.is = qualifiers.is;
  block.depth = p.depth;
  block.layout = withDefaults(p, storage, qualifiers.layout) ?? new Map();
  checkBlock(p, block, qualifiers);
  if (mode !== 'ssbo') block.is &= ~Is.Memory;

  const isBuiltin = word.text === 'gl_PerVertex';
  const members = parseMembers(p, (own, member) => checkMember(p, block, own, member), isBuiltin);
  const instanceSpan = p.token.span;
  block.word = p.at(Tok.Name) ? p.expectName() : null;
  const type = structOf(p, word.text, members, true, span) as StructType;
  block.type = block.word === null ? type : parseArraySizes(p, type);
  block.particulars.members = members;
  if (isBuiltin) return redeclarePerVertex(p, block);
  checkMembers(p, block);
  if (pointer !== null) return defineReference(p, pointer, block);

  declareBlockName(p, word, storage, span);
  if (block.word !== null) {
    p.require(INSTANCE_NAMES, instanceSpan, 'the name of an instance');
    checkDeclarable(p, block.word, instanceSpan);
    p.declare(block);
  }
  members.forEach((member, index) => {
    Object.assign(member.particulars, { block, index });
    if (block.word === null) p.declare(member);
  });
  sizePerVertex(p, block);
  checkInstanceArray(p, block, instanceSpan);
  p.unit.globals.push(block);
  return null;
}

function checkInstanceArray(p: Parser, block: Definition, span: Span): void {
  const { type, mode, particulars } = block;
  if (type.kind !== 'array') return;
  const { dialect } = p;
  const isForVertices = isPerVertex(dialect, block);
  const isRepeated = !isForVertices || type.element.kind === 'array';
  if (isRepeated && particulars.members.some((member) => member.layout?.has('location'))) {
    p.error(span, 'the members of an array of blocks cannot have locations');
  }
  let inner = type.element;
  while (inner.kind === 'array' && inner.length > 0) inner = inner.element;
  const mayBeUnsized = isForVertices || dialect.has(NONUNIFORM) || (mode !== 'ubo' && dialect.since(150));
  if (isUnsized(inner) || (isUnsized(type) && !mayBeUnsized)) p.error(span, 'this array of blocks needs a size');
}

function checkBlock(p: Parser, { mode, span, layout }: Definition, qualifiers: Qualifiers): void {
  const { stage } = p.dialect;
  const storage = qualifiers.is & Is.Storage;
  checkLayout(p, qualifiers, `${qualifierName(storage)}-block`);
  if (storage & Is.InOut) {
    p.require(IO_BLOCKS, span, 'a block of inputs or outputs');
    allowOnly(p, qualifiers, storage | (VARYING_QUALIFIERS & ~Is.Precision), 'this block');
    if (stage === 'compute' || stage === (storage === Is.In ? 'vertex' : 'fragment')) {
      p.error(span, `a ${stage} shader cannot have an '${qualifierName(storage)}' block`);
    }
    return;
  }
  if (mode !== 'ssbo') p.require(UNIFORM_BLOCKS, span, 'a uniform block');
  // Vulkan's shaders often say of a uniform block what holds anyway.
  const redundant = isVulkanBlock(p, layout!) ? Is.ReadOnly | Is.Restrict : 0;
  allowOnly(p, qualifiers, storage | Is.Layout | (mode === 'ssbo' ? Is.Memory : redundant), 'this block');
  if (mode === 'ubo' && layout!.get('packing') === 'std430' && !p.dialect.extensions.has('EXT_scalar_block_layout')) {
    p.error(span, "'std430' on a uniform block needs GL_EXT_scalar_block_layout");
  }
  if (mode === 'push_const' && (layout!.has('binding') || layout!.has('set'))) {
    p.error(span, 'push constants have no binding and no set');
  }
}

function checkMember(p: Parser, block: Definition, qualifiers: Qualifiers, member: Definition): void {
  const storage = block.is & Is.Storage;
  const isVarying = (storage & Is.InOut) !== 0;
  const allowed = isVarying ? VARYING_QUALIFIERS : COMMON_QUALIFIERS | (storage === Is.Buffer ? Is.Memory : 0);
  allowOnly(p, qualifiers, storage | allowed, 'a member of this block');
  if (qualifiers.layout !== null) checkLayout(p, qualifiers, `${qualifierName(storage)}-member`);
  member.is |= block.is & Is.Memory;
  if (member.is & Is.WriteOnly) p.hasWriteOnlyMemory = true;
  if (isVarying) checkVarying(p, member, block.mode, member.is | block.is, member.type);
  else if (holdsHandle(member.type)) p.error(member.span, `${aType(member.type)} cannot be in a block`);
  for (const id of ['stream', 'xfb_buffer']) {
    const own = member.layout?.get(id);
    if (own !== undefined && own !== (block.layout!.get(id) ?? 0)) {
      p.error(member.span, `a member has the '${id}' of its block`);
    }
  }
}

function checkMembers(p: Parser, { mode, layout, span, particulars: { members } }: Definition): void {
  members.forEach(({ type, span }, i) => {
    if (type.kind !== 'array') return;
    if (holdsUnsizedArray(type.element)) p.fail(span, 'only the first size of an array can be left out');
    if (type.length > 0) return;
    if (mode === 'ssbo' && i === members.length - 1) p.unit.highestIndices.set(type, RUN_TIME);
    else if (p.dialect.es) p.error(span, 'this array needs a size');
  });
  const located = members.filter((member) => member.layout?.has('location'));
  if (!layout!.has('location') && located.length > 0 && located.length < members.length) {
    p.error(span, 'a block without a location must give one to all of its members or to none');
  }
  const loose = members.find((member) => member.layout?.has('component') && !member.layout.has('location'));
  if (loose !== undefined && !layout!.has('location')) p.error(loose.span, "'component' needs a 'location'");
}

/** Blocks of different storage may share a name, but nothing else may have it. */
function declareBlockName(p: Parser, word: Word, storage: Is, span: Span): void {
  const key = `${storage} ${word.text}`;
  checkDeclarable(p, word, span);
  if (p.blockNames.has(key)) p.error(span, `there is already a block '${word.text}'`);
  p.blockNames.add(key);
  if (word.definition?.kind !== 'block') p.declare(new Definition('block', word, VOID, span));
}

/** The name may have been declared ahead, so that blocks can point at each other. */
function declareReference(p: Parser, word: Word, span: Span): PointerType {
  const known = word.definition?.type;
  if (known?.kind === 'pointer' && !p.referenceSizes.has(known)) return known;
  const pointer = pointerType(structType(word.text, [], true));
  p.referents.set(pointer, pointer.pointee);
  p.declare(new Definition('type', word, pointer, span));
  return pointer;
}

function defineReference(p: Parser, pointer: PointerType, block: Definition): null {
  if (block.word !== null) p.fail(block.span, 'a buffer reference has no instance');
  p.referents.set(pointer, block.type);
  pointer.pointee = layOutBlock(p, block, block.type as StructType);
  const alignment = Number(block.layout!.get('buffer_reference_align') ?? 16);
  p.referenceSizes.set(pointer, alignUp(explicitSize(pointer.pointee), alignment));
  return null;
}
