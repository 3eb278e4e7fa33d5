// Writes the files that are derived from the source. With --check, it fails if one of them is stale instead.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { Plugin } from '@oclif/core';
import { format, resolveConfig } from 'prettier';
import * as z from 'zod';
import { manifest } from '../src/protocol/manifest.js';
import { settings } from '../src/protocol/settings.js';
import { teamFile } from '../src/protocol/team.js';
import { capabilityTable, lacksTables } from './capabilities.js';
import { commandReference } from './generate/command-reference.js';
import { settingsTable } from './generate/settings-table.js';

const load = createRequire(import.meta.url)('../bin/load.cjs') as (bundle: string, home: string) => unknown;
// Loaded as bin/nexus.cjs does it, so that oclif finds the commands in it.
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
const jsonSchema = (schema: z.ZodType): string => json(z.toJSONSchema(schema, { io: 'input', target: 'draft-7' }));

/** A page, with the text between its `<!-- name -->` and `<!-- /name -->` replaced. */
async function withSection(page: string, name: string, text: string): Promise<string> {
  const section = new RegExp(`(?<=<!-- ${name} -->).*(?=<!-- /${name} -->)`, 's');
  const content = readFileSync(page, 'utf8').replace(section, () => `\n\n${text}\n\n`);
  return format(content, { ...(await resolveConfig(page)), filepath: page });
}

const files: Record<string, string> = {
  'oclif.manifest.json': json(plugin.manifest),
  'schemas/harness.json': jsonSchema(manifest),
  'schemas/team.json': jsonSchema(teamFile),
  'schemas/config.json': jsonSchema(settings),
  'docs/commands.md': commandReference(plugin.manifest.commands),
  'docs/harnesses.md': await withSection('docs/harnesses.md', 'capabilities', capabilityTable()),
  'docs/settings.md': await withSection('docs/settings.md', 'settings', settingsTable()),
};
for (const [name, table] of lacksTables()) {
  const page = `docs/harnesses/${name}.md`;
  files[page] = await withSection(page, 'lacks', table);
}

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
