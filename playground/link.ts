/** The settings as the fragment of a URL: JSON, deflated, in URL-safe base 64. A fragment reaches no server. */
import { type Settings, settingsFrom } from './settings.ts';

/** A short link can inflate a thousandfold. */
export const LARGEST_SOURCE = 4 << 20;

export async function encodeLink(settings: Settings): Promise<string> {
  const deflated = new Blob([JSON.stringify(settings)]).stream().pipeThrough(new CompressionStream('deflate-raw'));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** Throws if the fragment is damaged or holds too much. */
export async function decodeLink(fragment: string): Promise<Settings> {
  const bytes = Uint8Array.from(atob(fragment.replaceAll('-', '+').replaceAll('_', '/')), (char) => char.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller): void {
      size += chunk.length;
      if (size > LARGEST_SOURCE) throw new RangeError('the link holds too much');
      controller.enqueue(chunk);
    },
  });
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('deflate-raw')).pipeThrough(limit);
  return settingsFrom(await new Response(inflated).json());
}
