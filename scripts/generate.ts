// Writes the files that are derived from the source. With --check, it fails if one of them is stale instead.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { Plugin } from '@oclif/core';

const load = createRequire(import.meta.url)('../bin/load.cjs') as (bundle: string, home: string) => unknown;
// Loaded as the launcher does it, so that oclif finds the commands in it.
load('cli', '/dev/null');
const plugin = new Plugin({
  root: resolve('.'),
  type: 'core',
  ignoreManifest: true,
  errorOnManifestCreate: true,
  respectNoCacheDefault: true,
});
await plugin.load();

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const files: Record<string, string> = {
  'oclif.manifest.json': json(plugin.manifest),
};

const stale = Object.entries(files).filter(
  ([path, content]) => !existsSync(path) || readFileSync(path, 'utf8') !== content,
);
if (process.argv.includes('--check') && stale.length > 0) {
  console.error(`Stale: ${stale.map(([path]) => path).join(', ')}. Run "npm run generate".`);
  process.exit(1);
}
for (const [path, content] of stale) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
