// What scripts and files may depend on. surface.json only grows: a name that is in it must keep working.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { ALL_MCP_TOOLS } from '../../src/protocol/choices.js';
import { worldWith } from '../support/stand-in/install.js';
import { createWorld } from '../support/world.js';
import { api, commands, files, mcpTools, type Lists } from './surface-declared.js';
import { exitCodes, jsonFields, WITHOUT_JSON } from './surface-printed.js';

const SNAPSHOT = join(import.meta.dirname, 'surface.json');
const RECORD = 'RECORD_SURFACE=1 npm test -- test/compatibility/surface';

const snapshot = () => JSON.parse(readFileSync(SNAPSHOT, 'utf8')) as Record<string, Lists>;
const lines = (lists: Lists = {}) =>
  Object.entries(lists).flatMap(([name, items]) => [name, ...items.map((item) => `${name}: ${item}`)]);
const without = (some: string[], others: string[]) => [...new Set(some)].filter((line) => !others.includes(line));

async function record(part: string, found: Lists) {
  const sorted = Object.entries(found).map(([name, items]) => [name, [...new Set(items)].sort()] as const);
  const text = JSON.stringify({ ...snapshot(), [part]: Object.fromEntries(sorted) });
  writeFileSync(SNAPSHOT, await format(text, { ...(await resolveConfig(SNAPSHOT)), filepath: SNAPSHOT }));
}

const PARTS: Record<string, () => Lists | Promise<Lists>> = {
  commands,
  files,
  api,
  'MCP tools': () => mcpTools(createWorld()),
  'exit codes': async () => exitCodes(await worldWith()),
  'JSON fields': async () => jsonFields(await worldWith()),
};

test.for(Object.keys(PARTS))('%s: nothing has gone missing', { timeout: 600_000 }, async (part) => {
  const found = await PARTS[part]!();
  const recorded = () => lines(snapshot()[part]);
  expect(without(recorded(), lines(found)), 'Scripts depend on these. Bring them back.').toEqual([]);
  if (process.env.RECORD_SURFACE) await record(part, found);
  expect(without(lines(found), recorded()), `These are new. Record them with: ${RECORD}`).toEqual([]);
});

test('the list of tools that harnesses are told to allow is the whole of them', () => {
  expect(ALL_MCP_TOOLS).toEqual(Object.keys(snapshot()['MCP tools']!));
});

test('the JSON of every command is in the snapshot', () => {
  const covered = [...Object.keys(snapshot()['JSON fields']!), ...WITHOUT_JSON];
  expect(without(Object.keys(commands()), covered), 'Run these in surface-printed.ts.').toEqual([]);
});
