/** Which types an input or an output may have. The reader and the writer keep to the same rules. */
import { type Type, withoutArrays } from '../../../ir/types.ts';
import { type Dialect, type Feature, feature, INTEGERS } from './dialect.ts';
import { contains, isOpaque } from './types.ts';

const DOUBLE_ATTRIBUTES = feature('410 ARB_vertex_attrib_64bit ARB_gpu_shader_int64');
const STRUCT_VARYINGS = feature('150 300es');
const ATTRIBUTE_ARRAYS = feature('150');

/**
 * Whether any version of the dialect allows it. `require` is told what the version must have besides.
 * @param type That of one vertex.
 */
export function allowsVarying(
  { stage, es }: Dialect,
  isInput: boolean,
  type: Type,
  require: (needs: Feature, what: string) => void,
): boolean {
  const element = withoutArrays(type);
  const isArray = type.kind === 'array';
  if (contains(type, (part) => part.bits === 1 || part.kind === 'pointer' || isOpaque(part))) return false;
  if (es && isArray && type.element.kind === 'array') return false;
  if (element.kind === 'numeric' && element.base !== 'float') {
    require(INTEGERS, 'an input or an output that is an integer');
  }
  if (stage === (isInput ? 'vertex' : 'fragment')) {
    if (isInput && isArray) require(ATTRIBUTE_ARRAYS, 'an array as a vertex input');
    if (isInput && element.bits === 64) require(DOUBLE_ATTRIBUTES, 'a vertex input of 64 bits');
    return element.kind !== 'struct' && (isInput || (element.columns === 1 && element.bits !== 64));
  }
  if (element.kind !== 'struct') return true;
  require(STRUCT_VARYINGS, 'a struct as an input or an output');
  const nests = isArray || element.members.some((member) => member.type.shape === 0);
  return !(es && nests && (stage === 'vertex' || stage === 'fragment'));
}
