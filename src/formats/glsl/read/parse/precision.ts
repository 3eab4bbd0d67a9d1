/** Precision qualifiers, and their defaults in each scope. */
import type { Span } from '../../../../ir/diagnostics.ts';
import { F32, I32, type Type, withoutArrays } from '../../../../ir/types.ts';
import type { Dialect } from '../dialect.ts';
import { Is, Precision } from '../tree.ts';
import { ATOMIC_UINT, isOpaque, typeName, typeNamed } from '../types.ts';
import type { Parser } from './parser.ts';

export class DefaultPrecisions {
  float = Precision.High;
  int = Precision.High;
  readonly opaque: Map<Type, Precision>;

  constructor(
    /** In desktop GLSL for OpenGL, precision qualifiers mean nothing. */
    readonly count: boolean,
    /** That of the scope which set them. */
    readonly depth: number,
    readonly outer: DefaultPrecisions | null,
  ) {
    this.opaque = new Map(outer?.opaque);
    if (outer === null) return;
    this.float = outer.float;
    this.int = outer.int;
  }

  static initial({ es, stage }: Dialect, isForVulkan: boolean): DefaultPrecisions {
    const defaults = new DefaultPrecisions(es || isForVulkan, 1, null);
    if (!es) return defaults;
    if (stage === 'fragment') {
      defaults.float = Precision.None;
      defaults.int = Precision.Medium;
    }
    for (const name of ['sampler2D', 'samplerCube', 'samplerExternalOES']) {
      defaults.opaque.set(typeNamed(name), Precision.Low);
    }
    defaults.opaque.set(ATOMIC_UINT, Precision.High);
    return defaults;
  }
}

function writtenPrecision(is: Is): Precision {
  if (is & Is.Highp) return Precision.High;
  return is & Is.Mediump ? Precision.Medium : Precision.Low;
}

/** Obeys `precision mediump float;`. */
export function setDefaultPrecision(p: Parser, is: Is, type: Type, span: Span): void {
  if (p.precisions.depth !== p.depth) p.precisions = new DefaultPrecisions(p.precisions.count, p.depth, p.precisions);
  const precision = writtenPrecision(is);
  if (type === F32) p.precisions.float = precision;
  else if (type === I32) p.precisions.int = precision;
  else if (isOpaque(type)) p.precisions.opaque.set(type, precision);
  else p.error(span, `a default precision is for 'float', 'int' or an opaque type, not '${typeName(type)}'`);
  if (type === ATOMIC_UINT) precisionOf(p, is, type, span);
}

/** The precision of something that is declared with these qualifiers and this type. */
export function precisionOf(p: Parser, is: Is, declared: Type, span: Span): Precision {
  const { precisions } = p;
  const type = declared.kind === 'array' ? withoutArrays(declared) : declared;
  if (!((type.bits >= 8 && type.kind === 'numeric') || isOpaque(type))) {
    if (is & Is.Precision) p.error(span, `'${typeName(type)}' cannot have a precision`);
    return Precision.None;
  }
  if (!precisions.count) return Precision.High;
  if (is & Is.Precision) {
    if (type === ATOMIC_UINT && !(is & Is.Highp)) p.error(span, 'an atomic counter is always highp');
    return writtenPrecision(is);
  }
  if (type.bits === 32) {
    const precision = type.base === 'float' ? precisions.float : precisions.int;
    if (precision !== Precision.None) return precision;
    p.error(span, "a fragment shader has no default precision for 'float': begin it with 'precision highp float;'");
    precisions.float = Precision.High;
  } else if (type.kind === 'image') {
    const precision = precisions.opaque.get(type);
    if (precision !== undefined) return precision;
    // Vulkan's separate textures count as highp.
    if (p.dialect.es && type.image.usage !== 'texture') {
      p.error(span, `'${typeName(type)}' has no default precision: give it one, as in 'highp ${typeName(type)}'`);
    }
  }
  return Precision.High;
}
