// Claude's settings, as far as they can be read from outside. Those that a server manages cannot.
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../system/json.js';
import type { BridgeContext } from '../bridge.js';
import { lastValue } from '../shared/argv.js';
import { listOf, maybe, text } from '../shared/lenient.js';
import { splitClaudeArgv } from './argv.js';
import { configDirectory, readJsonFile } from './config.js';

const MANAGED = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';

const settings = z
  .object({
    agent: text,
    model: text,
    crossSessionInbound: maybe(z.string()),
    disableAllHooks: maybe(z.boolean()),
    permissions: maybe(z.object({ defaultMode: text, ask: listOf(z.string()), deny: listOf(z.string()) })),
  })
  .catch({});

type Settings = z.infer<typeof settings>;

export interface Source {
  scope: 'user' | 'project' | 'local' | 'flag' | 'managed';
  /** Absent for JSON in the argv. */
  path?: string;
  read(): Settings;
}

/** The sources that this launch reads, the strongest last. */
export function settingsSources(context: Pick<BridgeContext, 'argv' | 'cwd' | 'env'>): Source[] {
  const args = splitClaudeArgv(context.argv);
  const file = (scope: Source['scope'], ...path: string[]): Source => ({
    scope,
    path: resolve(context.cwd, ...path),
    read: () => settings.parse(readJsonFile(resolve(context.cwd, ...path))),
  });
  const chosen = args.some(({ flag }) => flag === '--restricted') ? '' : lastValue(args, ['--setting-sources']);
  const own = [
    file('user', join(configDirectory(context), 'settings.json')),
    file('project', '.claude/settings.json'),
    file('local', '.claude/settings.local.json'),
  ];
  const flag = lastValue(args, ['--settings']);
  const inline = parseJson(flag ?? '');
  const given: Source = inline ? { scope: 'flag', read: () => settings.parse(inline) } : file('flag', flag ?? '');
  return [
    ...own.filter(({ scope }) => chosen?.includes(scope) ?? true),
    ...(flag ? [given] : []),
    file('managed', MANAGED, 'managed-settings.json'),
  ];
}
