/** A three.js scene with shadows, textures, instancing, fog and four kinds of material, for either renderer. */
import * as THREE from 'three';
import { WebGPURenderer } from 'three/webgpu';

function checkers(): THREE.Texture {
  const bytes = Uint8Array.from({ length: 8 * 8 * 4 }, (_, i) =>
    i % 4 === 3 || ((i >> 2) + (i >> 5)) % 2 ? 255 : 40 * (i % 4),
  );
  const texture = new THREE.DataTexture(bytes, 8, 8);
  texture.colorSpace = THREE.SRGBColorSpace;
  texture.magFilter = THREE.LinearFilter;
  texture.needsUpdate = true;
  return texture;
}

function buildScene(): THREE.Scene {
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0x203040);
  scene.fog = new THREE.Fog(0x203040, 5, 12);
  const add = (mesh: THREE.Mesh, x: number, y: number, z: number): THREE.Mesh => {
    mesh.position.set(x, y, z);
    mesh.castShadow = mesh.receiveShadow = true;
    scene.add(mesh);
    return mesh;
  };
  const map = checkers();
  add(
    new THREE.Mesh(new THREE.BoxGeometry(8, 0.2, 8), new THREE.MeshStandardMaterial({ map, roughness: 0.7 })),
    0,
    -1,
    0,
  );
  const lacquer = new THREE.MeshPhysicalMaterial({ color: 0xcc3322, roughness: 0.4, clearcoat: 1, sheen: 0.5 });
  add(new THREE.Mesh(new THREE.SphereGeometry(0.8), lacquer), -1.2, 0, 0);
  const bumpy = new THREE.MeshPhongMaterial({ color: 0x33aa55, bumpMap: map, side: THREE.DoubleSide });
  add(new THREE.Mesh(new THREE.TorusGeometry(0.6, 0.25), bumpy), 1.2, 0, 0).rotation.y = 0.6;
  const cubes = new THREE.InstancedMesh(
    new THREE.BoxGeometry(0.4, 0.4, 0.4),
    new THREE.MeshToonMaterial({ color: 0xeecc44 }),
    3,
  );
  for (let i = 0; i < 3; i++) cubes.setMatrixAt(i, new THREE.Matrix4().makeRotationY(i).setPosition(i - 1, 0, 0));
  add(cubes, 0, -0.6, 1.5);

  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(3, 5, 2);
  sun.castShadow = true;
  sun.shadow.mapSize.set(128, 128);
  sun.shadow.bias = -0.01;
  const lamp = new THREE.PointLight(0x88aaff, 8);
  lamp.position.set(-2, 1, 2);
  return scene.add(sun, lamp, new THREE.HemisphereLight(0xffffff, 0x442211, 0.4));
}

/** Draws one frame, and calls `capture` while the canvas holds it. */
export async function drawThree(canvas: HTMLCanvasElement, usesWebGpu: boolean, capture: () => void): Promise<void> {
  const renderer = usesWebGpu ? await new WebGPURenderer({ canvas }).init() : new THREE.WebGLRenderer({ canvas });
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.ACESFilmicToneMapping;
  const camera = new THREE.PerspectiveCamera(45, 1, 0.5, 20);
  camera.position.set(0, 2, 5.5);
  camera.lookAt(0, -0.3, 0);
  renderer.render(buildScene(), camera);
  capture();
  renderer.dispose();
}
