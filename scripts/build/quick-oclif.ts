// Takes out of oclif's start what Nexus has no use for. Together these are a quarter of a command's time.
import { readFileSync } from 'node:fs';
import type { Plugin } from 'esbuild';

/** By file in its `lib/`: what stands there, and what takes its place. The build fails if an upgrade has moved one. */
const PATCHES: Record<string, [string, string][]> = {
  'index.js': [
    // npm has checked it.
    ['\ncheckNodeVersion();', ''],
    ['__importStar(require("./constraints"))', '{}'],
  ],
  // A sort by locale loads ICU's collator. Our commands are plain ASCII.
  'config/plugin.js': [['a.id.localeCompare(b.id)', '(a.id < b.id ? -1 : 1)']],
  // It loads a loaded configuration again at each step, in case another version of oclif made it.
  'config/config.js': [['if (isConfig(opts)) {', 'if (isConfig(opts)) { return opts;']],
  // It compiles each line of help as a template, though nearly all are plain text.
  'help/util.js': [['return ejs_1', "return !t.includes('<%') ? t : ejs_1"]],
  // An asynchronous read starts Node's pool of threads.
  'util/fs.js': [['await (0, promises_1.readFile)', '(0, node_fs_1.readFileSync)']],
  // Nexus asks it for neither WSL nor the login shell, and `userInfo` throws for a user with no entry in passwd.
  'util/os.js': [
    ["(await import('wsl-utils')).isWsl", 'false'],
    ["await (await import('wsl-utils')).powerShellPath()", "'powershell'"],
    ['(0, node_os_1.userInfo)().shell', 'undefined'],
  ],
};

/** It requires these at once, and needs them only for help. Each now loads at its first use. */
const FOR_HELP = ['ejs', 'wrap-ansi', 'widest-line', 'string-width', 'wordwrap'];
/** These serve plugins, spinners and the like, which Nexus has none of. They are left out of the bundle. */
const UNUSED = ['tinyglobby', 'minimatch', 'lilconfig', 'semver', 'cli-spinners', 'ansi-escapes'];
const NODE = ['node:perf_hooks', 'node:child_process', 'node:readline', 'node:fs/promises'];

export const quickOclif: Plugin = {
  name: 'quick-oclif',
  setup(esbuild) {
    for (const [file, patches] of Object.entries(PATCHES)) {
      esbuild.onLoad({ filter: new RegExp(`@oclif/core/lib/${file}$`) }, ({ path }) => ({
        contents: patches.reduce(patch, readFileSync(path, 'utf8')),
      }));
    }
    const filter = new RegExp(`^(${[...FOR_HELP, ...UNUSED, ...NODE].join('|')})$`);
    esbuild.onResolve({ filter, namespace: 'file' }, ({ path, importer, resolveDir }) =>
      importer.includes('@oclif/core')
        ? { path: `${resolveDir} ${path}`, namespace: 'lazy', pluginData: [resolveDir, path] }
        : undefined,
    );
    esbuild.onResolve({ filter, namespace: 'lazy' }, ({ path }) =>
      UNUSED.includes(path) ? { external: true } : undefined,
    );
    esbuild.onLoad({ filter: /./, namespace: 'lazy' }, ({ pluginData }) => {
      const [resolveDir, path] = pluginData as [string, string];
      const real = `require(${JSON.stringify(path)})`;
      const traps = `get: (_, key) => key === '__esModule' ? undefined : ${real}[key], apply: (_, self, args) => ${real}(...args)`;
      return { resolveDir, contents: `module.exports = new Proxy(() => {}, { ${traps} });` };
    });
  },
};

function patch(source: string, [before, after]: [string, string]): string {
  if (!source.includes(before)) throw new Error(`oclif no longer has "${before}". Mend scripts/build/quick-oclif.ts.`);
  return source.replace(before, after);
}
