/**
 * WebGL promises zeros for a texel fetch outside the texture, where GLSL promises nothing and WebGPU may give the
 * nearest texel. Filters that read their neighbours rely on it at the edges.
 *
 *     texelFetch(t, p, l)     →     select(vec4f(0), textureLoad(t, p, l), all(vec2u(p) < textureDimensions(t, l)))
 */
import type { Module } from '../../ir/module.ts';
import * as Op from '../../ir/ops.ts';
import { U32, vectorOf } from '../../ir/types.ts';
import { rewriteInstrs } from '../pass.ts';

/** Makes a texel fetch outside its texture give zeros. */
export function zeroFetchesOutside(module: Module): boolean {
  return rewriteInstrs(module, (b, fetch) => {
    if (fetch.op !== Op.txf) return false;
    const [texture, coord, offset, lod] = (['texture', 'coord', 'offset', 'lod'] as const).map((role) =>
      fetch.labelled(role),
    );
    const layerOffset = fetch.attrs.arrayed ? [b.int(0)] : [];
    const at = offset === null ? coord! : b.iadd(coord!, b.vec([offset, ...layerOffset]));
    let isInside = b.ball(b.ult(at, b.texture(Op.txs, vectorOf(U32, at.type.components), { texture: texture!, lod })));
    if (lod !== null && !(lod.isConstant && lod.uintAt() === 0)) {
      isInside = b.iand(isInside, b.ult(lod, b.texture(Op.query_levels, U32, { texture: texture! })));
    }
    const uses = fetch.uses();
    const texel = b.moveTo(fetch.block!, fetch.next).bcsel(isInside, fetch, b.zero(fetch.type));
    for (const use of uses) use.set(texel);
    return true;
  });
}
