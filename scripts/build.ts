// Bundles src/ into dist/: one file for each kind of process.
import { createHash } from 'node:crypto';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { buildPage } from './build/page.js';
import {
  lateEntry,
  lazyCommands,
  withoutAdding,
  withoutAjv,
  withoutHostCode,
  withoutLateImports,
  withoutLibraries,
} from './build/plugins.js';
import { quickOclif } from './build/quick-oclif.js';

const sources = readdirSync('src', { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile() && !entry.parentPath.includes('__pycache__'))
  .map((entry) => join(entry.parentPath, entry.name))
  .sort();
const hash = createHash('sha256');
for (const file of [...sources, 'package.json', 'scripts/build.ts']) hash.update(readFileSync(file));
const { version } = JSON.parse(readFileSync('package.json', 'utf8')) as { version: string };
const stamp = { version, id: hash.digest('hex').slice(0, 12), at: Date.now() };

function bundle(entry: string, outfile: string, options: BuildOptions): Promise<unknown> {
  return build({
    entryPoints: [`src/${entry}`],
    outfile: `dist/${outfile}`,
    bundle: true,
    platform: 'node',
    target: 'node20.19',
    minifyWhitespace: true,
    minifySyntax: true,
    lineLimit: 500,
    legalComments: 'none',
    logLevel: 'warning',
    external: ['node-pty', '@xterm/*', 'typescript', 'bufferutil', 'utf-8-validate', 'solid-js'],
    ...options,
    define: { NEXUS_BUILD: JSON.stringify(stamp), 'process.env.NODE_ENV': '"production"', ...options.define },
  });
}

const commonJs: BuildOptions = { format: 'cjs', supported: { 'dynamic-import': false } };

/** Wrapped as the function that bin/load.cjs calls. Reading it as Latin-1 needs it to be plain ASCII. */
async function loadable(entry: string, name: string, options: BuildOptions = {}): Promise<void> {
  await bundle(entry, `${name}.cjs`, {
    ...commonJs,
    ...options,
    define: { NEXUS_DIST: '__dirname', ...options.define },
    banner: { js: `//${stamp.id}-${stamp.at}\n(function (module, require, __filename, __dirname, NEXUS_LOADER) {` },
    footer: { js: '})' },
  });
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const file = `dist/${name}.cjs`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escape));
}

const esModule: BuildOptions = {
  format: 'esm',
  define: { NEXUS_DIST: 'import.meta.dirname' },
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
};

async function commandLine(): Promise<void> {
  const moved = new Set<string>();
  const slim = [withoutLateImports(moved), withoutLibraries(['execa'])];
  await loadable('entry/fast.ts', 'fast', { plugins: slim });
  await loadable('entry/cli.ts', 'cli', { plugins: [quickOclif, lazyCommands, ...slim] });
  await loadable('', 'late', { entryPoints: [], stdin: { contents: lateEntry(moved), resolveDir: 'src' } });
}

/** What harnesses load. The daemon copies dist/runtime/ into NEXUS_HOME, where an upgrade leaves it in place. */
function runtimeFile(file: string): Promise<unknown> | undefined {
  const [, harness, name] = /^src\/harnesses\/([^/]+)\/runtime\/(.+)$/.exec(file) ?? [];
  if (!name) return;
  const entry = file.slice('src/'.length);
  const target = `runtime/${harness}/${name}`;
  if (name.endsWith('.mts')) return bundle(entry, target.replace(/mts$/, 'mjs'), esModule);
  if (name.endsWith('.ts')) return bundle(entry, target.replace(/ts$/, 'cjs'), commonJs);
  cpSync(file, `dist/${target}`);
}

/** The manifests that `harness add` writes. */
function copyManifest(file: string): void {
  const [, id] = /^src\/harnesses\/([^/]+)\/manifest\.toml$/.exec(file) ?? [];
  if (id) cpSync(file, `dist/manifests/${id}.toml`);
}

rmSync('dist', { recursive: true, force: true });
sources.forEach(copyManifest);
for (const file of ['src/mcp/mcp.sh', 'bin/mcp.cjs', 'bin/load.cjs']) cpSync(file, `dist/runtime/${basename(file)}`);
await Promise.all([
  commandLine(),
  loadable('', 'execa', { entryPoints: ['execa'] }),
  loadable('daemon/main.ts', 'daemon', { plugins: [withoutHostCode] }),
  loadable('host/main.ts', 'host'),
  loadable('entry/link.ts', 'link'),
  bundle('entry/unpack.ts', 'unpack.cjs', commonJs),
  bundle('client/index.ts', 'client.js', esModule),
  bundle('cli/web.ts', 'web.js', { ...esModule, plugins: [withoutAdding] }),
  buildPage(),
  bundle('demo/agent.ts', 'demo-agent.cjs', commonJs),
  loadable('mcp/main.ts', 'runtime/mcp-server', {
    plugins: [withoutAdding, withoutAjv],
    define: { NEXUS_DIST: 'process.env.NEXUS_DIST' },
  }),
  ...sources.flatMap((file) => runtimeFile(file) ?? []),
]);
