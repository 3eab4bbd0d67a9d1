/** `nir-ts/plugin`: lets Vite, Rollup, esbuild and webpack import shaders. */
import { createUnplugin, type UnpluginInstance, type UnpluginOptions } from 'unplugin';
import { CompileError, formatDiagnostic } from '../../ir/diagnostics.ts';
import { fileOf, type PluginOptions, SHADER_IMPORT, shaderModule } from './shader-module.ts';

export type { PluginOptions } from './shader-module.ts';

/** Adds what bundlers and their overlays look for to place an error. Their columns count from 0. */
function located(error: unknown): unknown {
  if (!(error instanceof CompileError)) return error;
  const [{ file, line, column }] = error.diagnostics;
  const loc = line > 0 ? { file, line, column: column - 1 } : undefined;
  return Object.assign(error, { id: file, loc, stack: error.message });
}

function createPlugin(options: PluginOptions | undefined): UnpluginOptions {
  let isProduction = false;
  /** For each file, the imports that have depended on it. */
  const dependents = new Map<string, Set<string>>();
  return {
    name: 'nir-ts',
    enforce: 'pre',
    load: {
      filter: { id: SHADER_IMPORT },
      handler(id) {
        try {
          const { text, warnings } = shaderModule(
            id,
            { ...options, minify: options?.minify ?? isProduction },
            (file) => {
              this.addWatchFile(file);
              const key = file.replaceAll('\\', '/');
              dependents.set(key, (dependents.get(key) ?? new Set<string>()).add(id));
            },
          );
          for (const warning of warnings) this.warn(formatDiagnostic(warning));
          return text;
        } catch (error) {
          throw located(error);
        }
      },
    },
    vite: {
      configResolved(config): void {
        isProduction = config.command === 'build' && config.isProduction;
      },
      handleHotUpdate({ file, server }): void {
        // An import that has never loaded is no part of the page yet, so Vite sees nothing to update.
        const imports = [...(dependents.get(file) ?? [])].flatMap((id) => server.moduleGraph.getModuleById(id) ?? []);
        if (imports.some((module) => module.isSelfAccepting === undefined)) server.ws.send({ type: 'full-reload' });
      },
    },
    rollup: {
      options(): void {
        isProduction = !this.meta.watchMode;
      },
      // Rollup alone takes a query for part of the file's name.
      async resolveId(id, importer) {
        if (!SHADER_IMPORT.test(id)) return null;
        const resolved = await this.resolve(fileOf(id), importer);
        return resolved && resolved.id + id.slice(fileOf(id).length);
      },
    },
    esbuild: {
      loader: 'js',
      config(build): void {
        isProduction = build.minify === true;
      },
    },
    webpack(compiler): void {
      isProduction = (compiler.options.mode ?? 'production') === 'production';
      // unplugin has just put its rule first. That matches a path, which in webpack is without its query.
      Object.assign(compiler.options.module.rules[0]!, { include: undefined, resourceQuery: SHADER_IMPORT });
    },
  };
}

const nir: UnpluginInstance<PluginOptions | undefined, false> = createUnplugin(createPlugin);

export default nir;
