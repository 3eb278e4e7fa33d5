import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

/** Turns the table of commands into getters, so that a command sets up no other, nor what only another imports. */
export const lazyCommands: Plugin = {
  name: 'lazy-commands',
  setup: (esbuild) =>
    esbuild.onLoad({ filter: /src\/commands\/index\.ts$/ }, ({ path }) => {
      const source = readFileSync(path, 'utf8');
      const imports = [...source.matchAll(/^import \{ (\w+) \} from ('.+');$/gm)];
      const files = new Map(imports.map(([, name, file]) => [name, file]));
      const getters = [...source.matchAll(/^ {2}(\S+): (\w+),$/gm)].map(
        ([, id, name]) => `get ${id}() { return require(${files.get(name)}).${name}; }`,
      );
      if (getters.length !== files.size) throw new Error(`Give each command of ${path} one import and one line.`);
      return { contents: `export const COMMANDS = { ${getters.join()} };` };
    }),
};

/**
 * Leaves out of a bundle what our own code imports late, and adds it to `moved` for the bundle called `late`.
 * V8 pays for all the code in a bundle's cache, run or not.
 */
export function withoutLateImports(moved: Set<string>): Plugin {
  return {
    name: 'without-late-imports',
    setup(esbuild) {
      esbuild.onResolve({ filter: /^\./ }, ({ kind, path, importer, resolveDir }) => {
        const isHeavy =
          /src\/(commands|cli)\//.test(importer) || resolve(resolveDir, path).endsWith('client/harnesses.js');
        const isLate = kind === 'dynamic-import' && isHeavy;
        return isLate
          ? { path: `./${resolve(resolveDir, path).slice(resolve('src').length + 1)}`, namespace: 'late' }
          : undefined;
      });
      esbuild.onLoad({ filter: /./, namespace: 'late' }, ({ path }) => {
        moved.add(path);
        return { contents: `module.exports = NEXUS_LOADER.load('late')[${JSON.stringify(path)}]();` };
      });
    },
  };
}

/** Takes these libraries from bundles of their own, when they are first needed. A host may outlive those. */
export function withoutLibraries(names: string[]): Plugin {
  return {
    name: 'without-libraries',
    setup(esbuild) {
      esbuild.onResolve({ filter: new RegExp(`^(${names.join('|')})$`) }, ({ path }) => ({
        path,
        namespace: 'library',
      }));
      esbuild.onLoad({ filter: /./, namespace: 'library' }, ({ path }) => ({
        contents: `module.exports = NEXUS_LOADER.load(${JSON.stringify(path)});`,
      }));
    },
  };
}

/** Harnesses and backends import late what only a host or a viewer runs. In the daemon it would just take memory. */
export const withoutHostCode: Plugin = {
  name: 'without-host-code',
  setup: (esbuild) =>
    esbuild.onResolve({ filter: /^\./ }, ({ kind, importer, path }) => {
      const isLate = kind === 'dynamic-import' && /src\/(harnesses|backends\/pty)\//.test(importer);
      // It is the daemon that sights a TUI.
      return isLate && !path.endsWith('/sight.js') ? { external: true } : undefined;
    }),
};

/**
 * For a bundle that has the client and adds no harness. That code would bring zod in by a late import, and esbuild then
 * fails to start zod for the MCP SDK.
 */
export const withoutAdding: Plugin = {
  name: 'without-adding',
  setup: (esbuild) =>
    esbuild.onResolve({ filter: /^\.\/harnesses\.js$/ }, ({ importer }) =>
      importer.endsWith('src/client/nexus.ts') ? { external: true } : undefined,
    ),
};

/** The MCP SDK sets Ajv up at once, to check the answers to forms. Our server sends none. */
export const withoutAjv: Plugin = {
  name: 'without-ajv',
  setup: (esbuild) =>
    esbuild.onLoad({ filter: /validation\/ajv-provider\.js$/ }, () => ({
      contents: 'export class AjvJsonSchemaValidator {}',
    })),
};

/** The source of the `late` bundle's entry. */
export function lateEntry(moved: Set<string>): string {
  return `module.exports = { ${[...moved]
    .sort()
    .map((path) => `"${path}": () => require("${path}")`)
    .join()} };`;
}
