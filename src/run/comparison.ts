import type { Comparison } from './resources.ts';

/** The test of a shadow sampler and of the depth buffer. */
export function compare(comparison: Comparison, reference: number, stored: number): boolean {
  switch (comparison) {
    case 'less':
      return reference < stored;
    case 'equal':
      return reference === stored;
    case 'less-equal':
      return reference <= stored;
    case 'greater':
      return reference > stored;
    case 'not-equal':
      return reference !== stored;
    case 'greater-equal':
      return reference >= stored;
    default:
      return comparison === 'always';
  }
}
