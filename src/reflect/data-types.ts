/** Types as reflection shows them. */
import { explicitSize } from '../ir/layout.ts';
import type { ImageType, Member, Type } from '../ir/types.ts';
import type { DataType, MemberInfo, ScalarName, TextureType } from './reflection.ts';

export function scalarName({ base, bits }: Type): ScalarName {
  return base === 'bool' ? base : `${base[0]}${bits}`;
}

function describeTexture({ element, image }: ImageType): TextureType {
  return {
    kind: image.usage === 'storage' ? 'storage-texture' : image.usage,
    scalar: scalarName(element),
    dimension: image.dim,
    arrayed: image.arrayed === true,
    multisampled: image.multisampled === true,
    depth: image.depth === true,
    ...(image.format !== undefined && { format: image.format }),
  };
}

function describeMember(member: Member): MemberInfo {
  const { name, offset, type } = member;
  const { initialValue } = member.qualifiers;
  const place = offset >= 0 ? { offset, size: explicitSize(type, member) } : null;
  return { name, ...place, ...(initialValue && { initialValue }), type: describeType(type, member) };
}

/** @param holder The struct member that has this type, or an array of it. It tells how a matrix lies. */
export function describeType(type: Type, holder?: Member): DataType {
  switch (type.kind) {
    case 'array': {
      const element = describeType(type.element, holder);
      return { kind: 'array', element, length: type.length || null, ...(type.stride > 0 && { stride: type.stride }) };
    }
    case 'struct':
      return { kind: 'struct', name: type.name, members: type.members.map(describeMember) };
    case 'pointer':
      return { kind: 'pointer' };
    case 'image':
      return describeTexture(type);
    case 'sampler':
      return { kind: 'sampler', comparison: type.comparison };
    default: {
      const { components, columns } = type;
      const scalar = holder?.qualifiers.boolean ? 'bool' : scalarName(type);
      if (columns === 1) return components === 1 ? { kind: 'scalar', scalar } : { kind: 'vector', scalar, components };
      const layout = holder?.matrixStride ? { stride: holder.matrixStride, rowMajor: holder.rowMajor } : null;
      return { kind: 'matrix', scalar, columns, rows: components, ...layout };
    }
  }
}
