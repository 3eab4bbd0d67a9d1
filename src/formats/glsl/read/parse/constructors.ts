/** Types constructors and initialiser lists. */

import type { Span } from '../../../../ir/diagnostics.ts';
import { MAX_CONSTANT_VALUES, MAX_SPLIT_VALUES, PART_WEIGHT } from '../../../../ir/limits.ts';
import {
  arrayType,
  childCount,
  childType,
  holdsHandle,
  holdsUnsizedArray,
  type ImageType,
  leafCount,
  scalarOf,
  type Type,
  U32,
  U64,
  vectorOf,
} from '../../../../ir/types.ts';
import { ARRAY_VALUES, feature, PACK_420 } from '../dialect.ts';
import { Tok } from '../preprocess/tokens.ts';
import { Fact, gathering, Kind, NO_NODES, type Node, Precision } from '../tree.ts';
import { aType, isUnsized, typeName } from '../types.ts';
import { parseAssignment } from './expressions.ts';
import { converted, convertedFor } from './operators.ts';
import type { Parser } from './parser.ts';

const MATRIX_FROM_MATRIX = feature('120 100es');
const NULL_INITIALIZER = feature('EXT_null_initializer');

export function constructed(p: Parser, type: Type, span: Span, args: Node[]): Node {
  if (args.length === 0) p.fail(span, `the constructor of '${typeName(type)}' needs arguments`);
  if (type.kind === 'pointer' || (args[0].type.kind === 'pointer' && type.kind === 'numeric')) {
    return address(p, type, span, args);
  }
  if (type.kind === 'numeric') return numeric(p, type, span, args);
  if (type.kind === 'image') return combined(p, type, span, args);
  if (type.kind === 'void' || holdsHandle(type)) p.fail(span, `${aType(type)} cannot be constructed`);
  if (type.kind === 'array') p.require(ARRAY_VALUES, span, 'an array constructor');
  return ofParts(p, type, span, args);
}

function numeric(p: Parser, type: Type, span: Span, args: Node[]): Node {
  const needed = type.components * type.columns;
  let given = 0;
  for (let i = 0; i < args.length; i++) {
    const arg = args[i];
    const { kind, components, columns } = arg.type;
    if (kind !== 'numeric') p.fail(arg.span, `${aType(type)} cannot be made from ${aType(arg.type)}`);
    if (given >= needed) p.fail(arg.span, `too many arguments: ${aType(type)} has ${needed} components`);
    given += components * columns;
    if (columns > 1 && type.columns > 1) {
      p.require(MATRIX_FROM_MATRIX, span, 'making a matrix from a matrix');
      if (args.length > 1) p.fail(arg.span, 'a matrix that makes a matrix must be the only argument');
      given = needed;
    }
    if (arg.kind === Kind.Literal && type.base === 'float') args[i] = converted(arg, scalarOf(type));
  }
  if (given < needed && given !== 1) {
    p.fail(span, `${aType(type)} has ${needed} components, and these are only ${given}`);
  }
  if (args[0].kind === Kind.Literal && args[0].type === type) return args[0];
  return gathering(Kind.Construct, type, span, args);
}

function address(p: Parser, type: Type, span: Span, args: Node[]): Node {
  const isAddress = (other: Type): boolean => other.kind === 'pointer' || other === U64 || other === vectorOf(U32, 2);
  if (args.length > 1 || !isAddress(type) || !isAddress(args[0].type)) {
    p.fail(span, "a buffer reference converts only to and from another, a 'uint64_t' or a 'uvec2'");
  }
  const node = gathering(Kind.Construct, type, span, args);
  node.facts |= Fact.Varies;
  return node;
}

/** Vulkan's `sampler2D(texture, sampler)`. */
function combined(p: Parser, type: ImageType, span: Span, args: Node[]): Node {
  const textureName = typeName(type).replace('sampler', 'texture').replace('Shadow', '');
  const fits =
    args.length === 2 && typeName(args[0].type) === textureName && /^sampler(Shadow)?$/.test(typeName(args[1].type));
  if (type.image.usage !== 'combined' || !fits) {
    p.fail(span, `${aType(type)} is made only of a texture like it and a sampler`);
  }
  const node = gathering(Kind.Construct, type, span, args);
  node.precision = args[0].precision;
  return node;
}

/** A struct, an array, or in an initialiser list a vector or a matrix too, from one argument for each part. */
function ofParts(p: Parser, declared: Type, span: Span, args: Node[]): Node {
  let type = declared;
  if (type.kind === 'array' && holdsUnsizedArray(type)) {
    type = arrayType(withSizesOf(type.element, args[0].type), type.length || args.length);
  }
  const count = childCount(type);
  if (args.length !== count) p.fail(span, `${aType(type)} has ${count} parts, not ${args.length}`);
  if (leafCount(type) > MAX_CONSTANT_VALUES) p.fail(span, `a constructor takes at most ${MAX_CONSTANT_VALUES} values`);
  const parts = args.map((arg, i) => convertedFor(p, arg, childType(type, i), 'this part'));
  const node = gathering(Kind.Construct, type, span, parts);
  if (type.kind === 'struct') node.precision = Precision.None;
  return node;
}

/** `type`, with the array sizes that it leaves open taken from `model`. */
export function withSizesOf(type: Type, model: Type): Type {
  if (type.kind !== 'array' || model.kind !== 'array') return type;
  const { length, specLength } = type.length === 0 ? model : type;
  return arrayType(withSizesOf(type.element, model.element), length, 0, specLength);
}

/** An expression, or a list in braces. */
export function parseInitializer(p: Parser, type: Type): Node {
  const { span } = p.token;
  if (!p.accept(Tok.LeftBrace)) return parseAssignment(p);
  if (p.accept(Tok.RightBrace)) {
    p.require(NULL_INITIALIZER, span, 'an empty initialiser');
    if (leafCount(type) > MAX_SPLIT_VALUES) {
      p.fail(span, `an empty initialiser sets at most ${MAX_SPLIT_VALUES} values`);
    }
    p.module.latest = span;
    p.module.grow(PART_WEIGHT * leafCount(type));
    return gathering(Kind.Construct, type, span, NO_NODES);
  }
  p.require(PACK_420, span, 'an initialiser list');
  if (type.shape !== 0 && type.components === 1) p.fail(span, `${aType(type)} takes no list`);
  p.enter();
  const parts: Node[] = [];
  do {
    if (parts.length === childCount(type) && !isUnsized(type)) {
      p.fail(p.token.span, `${aType(type)} has only ${parts.length} parts`);
    }
    parts.push(parseInitializer(p, childType(type, parts.length)));
  } while (p.accept(Tok.Comma) && !p.at(Tok.RightBrace));
  p.expect(Tok.RightBrace);
  p.nesting--;
  return ofParts(p, type, span, parts);
}
