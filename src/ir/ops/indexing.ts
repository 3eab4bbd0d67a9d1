/** Components of a vector chosen at run time. Out of range, a read gives the first one and a write does nothing. */
import { composite } from './define.ts';

/** Sources: vector, index. */
export const vector_extract = composite('vector_extract', 'tx* n*x1 -> tx1', (m, vector, index) =>
  m.channels(vector).reduce((chosen, channel, i) => m.bcsel(m.ieq(index, i), channel, chosen)),
);

/** Sources: vector, scalar, index. */
export const vector_insert = composite('vector_insert', 'tx* tx1 n*x1 -> tx*', (m, vector, scalar, index) =>
  m.vec(m.channels(vector).map((channel, i) => m.bcsel(m.ieq(index, i), scalar, channel))),
);
