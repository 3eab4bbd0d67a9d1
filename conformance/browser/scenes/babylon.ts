/** A Babylon.js scene with shadows, textures, instancing, fog and both of its materials, for either engine. */
import type * as Babylon from 'babylonjs';

declare const BABYLON: typeof Babylon;

/** What Babylon.js calls to run its GLSL on WebGPU. */
export type GlslToWgsl = (source: string, stage: 'vertex' | 'fragment') => string;

function buildScene(engine: Babylon.AbstractEngine): Babylon.Scene {
  const { Color3, MeshBuilder, Vector3 } = BABYLON;
  const scene = new BABYLON.Scene(engine);
  scene.fogMode = BABYLON.Scene.FOGMODE_EXP2;
  scene.fogDensity = 0.05;
  new BABYLON.FreeCamera('camera', new Vector3(0, 2, -5.5), scene).setTarget(new Vector3(0, -0.3, 0));
  new BABYLON.HemisphericLight('sky', new Vector3(0, 1, 0), scene).intensity = 0.3;
  const sun = new BABYLON.DirectionalLight('sun', new Vector3(-3, -5, 2), scene);
  sun.position = new Vector3(3, 5, -2);
  const shadows = new BABYLON.ShadowGenerator(128, sun);
  shadows.usePercentageCloserFiltering = true;
  shadows.bias = 0.002;

  const bytes = Uint8Array.from({ length: 8 * 8 * 4 }, (_, i) =>
    i % 4 === 3 || ((i >> 2) + (i >> 5)) % 2 ? 255 : 60 * (i % 4),
  );
  const checkers = BABYLON.RawTexture.CreateRGBATexture(bytes, 8, 8, scene, false);
  const tiles = new BABYLON.StandardMaterial('tiles', scene);
  tiles.diffuseTexture = checkers;
  const lacquer = new BABYLON.PBRMaterial('lacquer', scene);
  Object.assign(lacquer, { albedoColor: new Color3(0.8, 0.1, 0.05), metallic: 0.2, roughness: 0.4 });
  lacquer.clearCoat.isEnabled = true;
  const bumpy = new BABYLON.StandardMaterial('bumpy', scene);
  Object.assign(bumpy, { diffuseColor: new Color3(0.2, 0.7, 0.3), bumpTexture: checkers, backFaceCulling: false });

  const add = (mesh: Babylon.Mesh, material: Babylon.Material, x: number, y: number): Babylon.Mesh => {
    Object.assign(mesh, { material, receiveShadows: true, position: new Vector3(x, y, 0) });
    shadows.addShadowCaster(mesh);
    return mesh;
  };
  add(MeshBuilder.CreateBox('floor', { width: 8, height: 0.2, depth: 8 }, scene), tiles, 0, -1);
  add(MeshBuilder.CreateSphere('ball', { diameter: 1.6, segments: 12 }, scene), lacquer, -1.2, 0);
  const ring = add(MeshBuilder.CreateTorus('ring', { diameter: 1.2, thickness: 0.4 }, scene), bumpy, 1.2, 0);
  ring.rotation.x = 1;
  ring.createInstance('other ring').position.set(0, -0.6, -1.5);
  return scene;
}

async function openWebGpu(canvas: HTMLCanvasElement, toWgsl: GlslToWgsl | null): Promise<Babylon.AbstractEngine> {
  const engine = new BABYLON.WebGPUEngine(canvas, { antialias: false });
  // The first step yields WGSL already, where glslang would yield SPIR-V, so the second has nothing left to do.
  const glslang = Promise.resolve({ compileGLSL: toWgsl });
  await engine.initAsync({ glslang }, { twgsl: { convertSpirV2WGSL: (code: string) => code } });
  return engine;
}

/**
 * Draws one frame, and calls `capture` while the canvas holds it.
 * @param toWgsl Makes the materials use their GLSL on WebGPU, through this.
 */
export async function drawBabylon(
  canvas: HTMLCanvasElement,
  usesWebGpu: boolean,
  capture: () => void,
  toWgsl: GlslToWgsl | null = null,
): Promise<void> {
  for (const user of [BABYLON.StandardMaterial, BABYLON.PBRBaseMaterial, BABYLON.ShadowGenerator]) {
    user.ForceGLSL = toWgsl !== null;
  }
  const engine = usesWebGpu ? await openWebGpu(canvas, toWgsl) : new BABYLON.Engine(canvas, false);
  const scene = buildScene(engine);
  await scene.whenReadyAsync(true);
  engine.beginFrame();
  scene.render();
  engine.endFrame();
  capture();
  engine.dispose();
}
