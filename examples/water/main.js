import { startWebGl } from './webgl.js';
import { startWebGpu } from './webgpu.js';

/** `?time=1.5` draws one still picture. */
const stillTime = new URLSearchParams(location.search).get('time');

async function show(id, start) {
  const canvas = document.getElementById(id);
  try {
    const draw = await start(canvas);
    const animate = (milliseconds) => {
      draw(stillTime === null ? milliseconds / 1000 : Number(stillTime));
      canvas.dataset.drawn = 'true';
      if (stillTime === null) requestAnimationFrame(animate);
    };
    requestAnimationFrame(animate);
  } catch (error) {
    canvas.nextElementSibling.append(`: ${error.message}`);
  }
}

show('webgl', startWebGl);
show('webgpu', startWebGpu);
