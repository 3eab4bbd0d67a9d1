import nir from 'nir-ts/plugin';

export default { plugins: [nir.vite()] };
