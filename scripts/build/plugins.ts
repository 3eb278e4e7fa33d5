import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

/** oclif sorts its commands by locale, which loads ICU's collator at each start. Ours are plain ASCII. */
export const plainOclifSort: Plugin = {
  name: 'plain-oclif-sort',
  setup: (esbuild) =>
    esbuild.onLoad({ filter: /@oclif\/core\/lib\/config\/plugin\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('a.id.localeCompare(b.id)', '(a.id < b.id ? -1 : 1)'),
    })),
};

/** oclif requires these at once, and needs them only for help, or never. Each now loads at its first use. */
export const lazyOclif: Plugin = {
  name: 'lazy-oclif',
  setup(esbuild) {
    const unused = /^(node:(perf_hooks|child_process|readline)|tinyglobby|minimatch|ejs|wrap-ansi)$/;
    esbuild.onResolve({ filter: unused, namespace: 'file' }, ({ path, importer, resolveDir }) =>
      importer.includes('@oclif/core')
        ? { path: `${resolveDir} ${path}`, namespace: 'lazy', pluginData: [resolveDir, path] }
        : undefined,
    );
    esbuild.onLoad({ filter: /./, namespace: 'lazy' }, ({ pluginData }) => {
      const [resolveDir, path] = pluginData as [string, string];
      const real = `require(${JSON.stringify(path)})`;
      const traps = `get: (_, key) => key === '__esModule' ? undefined : ${real}[key], apply: (_, self, args) => ${real}(...args)`;
      return { resolveDir, contents: `module.exports = new Proxy(() => {}, { ${traps} });` };
    });
  },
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

/** The source of the `late` bundle's entry. */
export function lateEntry(moved: Set<string>): string {
  return `module.exports = { ${[...moved]
    .sort()
    .map((path) => `"${path}": () => require("${path}")`)
    .join()} };`;
}
