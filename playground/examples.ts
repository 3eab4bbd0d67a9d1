import tide from '../examples/tide.frag';
import aurora from './examples/aurora.frag';
import histogram from './examples/histogram.comp';
import julia from './examples/julia.wgsl';
import lens from './examples/lens.frag';
import type { Settings } from './settings.ts';

/** By title. The page opens with the first. */
export const EXAMPLES = new Map<string, Partial<Settings>>([
  ['Aurora: Shadertoy to WGSL', { name: 'aurora', source: aurora }],
  ['Julia set: WGSL to WebGL', { name: 'julia', extension: 'wgsl', source: julia, output: 'glsl 300 es' }],
  ['Lens: costs on each GPU', { name: 'lens', source: lens, output: 'nir', target: 'lima-pp', tab: 'costs' }],
  ['Tide: a ray tracer, pass by pass', { name: 'tide', source: tide, tab: 'passes' }],
  ['Histogram: compute to SPIR-V', { name: 'histogram', extension: 'comp', source: histogram, output: 'spirv' }],
]);
