/** Every built-in profile. `npm run generate` writes this file. */

export { a2xx } from './a2xx.ts';
export { asahi } from './asahi.ts';
export { bifrost } from './bifrost.ts';
export { etnaviv } from './etnaviv.ts';
export { gallivm } from './gallivm.ts';
export { intel } from './intel.ts';
export { ir3 } from './ir3.ts';
export { limaGp } from './lima-gp.ts';
export { limaPp } from './lima-pp.ts';
export { midgard } from './midgard.ts';
export { nouveau } from './nouveau.ts';
export { r600 } from './r600.ts';
export { tgsi } from './tgsi.ts';
export { v3d } from './v3d.ts';
export { vc4 } from './vc4.ts';
export { zink } from './zink.ts';
