/** Loads only the formats that a command needs, since loading is most of the time that one small shader takes. */
import type { Format, FormatName } from '../formats/format.ts';
import { UsageError } from '../ir/diagnostics.ts';

const LOADERS: Partial<Record<FormatName, () => Promise<{ default: Format }>>> = {
  glsl: () => import('../formats/glsl/format.ts'),
  tgsi: () => import('../formats/tgsi/format.ts'),
  nir: () => import('../formats/nir/format.ts'),
  wgsl: () => import('../formats/wgsl/format.ts'),
  spirv: () => import('../formats/spirv/format.ts'),
};

export async function loadFormat(name: FormatName): Promise<Format> {
  const load = LOADERS[name];
  if (load === undefined) throw new UsageError(`there is no format '${name}'`);
  return (await load()).default;
}
