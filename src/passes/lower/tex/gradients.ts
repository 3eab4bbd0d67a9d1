/** The level of detail that explicit gradients give. */
import type { Builder } from '../../../ir/builder.ts';
import type { Instr, Value } from '../../../ir/instr.ts';
import { leading, sizedLike } from './queries.ts';

/** The gradients of the coordinates on the cube's face, which are the minor axes over the major one. */
function faceGradients(b: Builder, direction: Value, gradients: Value[]): Value[] {
  const [x, y, z] = b.channels(b.fabs(direction));
  const [isMajorZ, isMajorY] = [b.fge(z, b.fmax(x, y)), b.fge(y, x)];
  const majorLast = (vector: Value): Value =>
    b.bcsel(isMajorZ, vector, b.bcsel(isMajorY, b.swizzle(vector, 'xzy'), b.swizzle(vector, 'yzx')));
  const point = majorLast(direction);
  const scale = b.frcp(b.channel(point, 2));
  const onFace = b.fmul(leading(b, point, 2), scale);
  return gradients.map(majorLast).map((gradient) => {
    const change = b.fsub(leading(b, gradient, 2), b.fmul(onFace, b.channel(gradient, 2)));
    // The face runs from -1 to 1.
    return b.fmul(change, b.fmul(scale, 0.5));
  });
}

/**
 * log2 of the longer of the steps to the next pixel along x and y, in texels.
 * @param size Of the first level, as 32-bit floats; null if the steps count texels already.
 */
export function levelOfSteps(b: Builder, steps: Value[], size: Value | null): Value {
  const [alongX, alongY] = steps.map((step) => {
    const texels = size === null ? step : b.fmul(step, size);
    return texels.type.components === 1 ? b.fmul(texels, texels) : b.fdot(texels, texels);
  });
  return b.fmul(b.flog2(b.fmax(alongX, alongY)), 0.5);
}

export function levelOfGradients(b: Builder, txd: Instr, size: Value | null): Value {
  const single = (value: Value): Value => sizedLike(b, b.float(0), value);
  let gradients = [single(txd.labelled('ddx')!), single(txd.labelled('ddy')!)];
  if (txd.attrs.dim === 'cube') gradients = faceGradients(b, single(leading(b, txd.labelled('coord')!, 3)), gradients);
  return levelOfSteps(b, gradients, size);
}
