// Fills in a manifest's placeholders for one run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ManifestTools } from '../../protocol/manifest.js';
import { fillIn, type Placeholder } from '../../protocol/placeholders.js';
import { mapValues } from '../../system/environment.js';
import type { Environment } from '../../system/programs.js';
import type { BridgeContext } from '../bridge.js';
import { mcpVariablesWithoutToken } from '../shared/mcp.js';

export type Values = Partial<Record<Placeholder, string>>;

const BY_SHELL =
  'run the nexus command in your shell instead: nexus dm NAME "TEXT" (with --wait, to get the answer), nexus reply "TEXT", nexus members and nexus whoami.';

/** Also writes the file that `{mcp_config}` names. */
export function valuesFor(
  context: Pick<BridgeContext, 'scratch' | 'mcp' | 'asset' | 'primer'>,
  tools: ManifestTools | undefined,
): Values & { primer: string } {
  const { scratch, mcp } = context;
  const file = join(scratch, 'mcp.json');
  const paths = { assets: context.asset(''), node: process.execPath, scratch };
  const more = JSON.parse(JSON.stringify(tools?.server ?? {}), (_key, value: unknown) =>
    typeof value === 'string' ? fillIn(value, paths) : value,
  ) as object;
  const server = context.asset('mcp.cjs');
  // A manifest's own command is a Node, so it gets the server without the shell that lets it rest.
  const run = 'command' in more ? { ...mcp, args: [server] } : mcp;
  const nexus = { ...serverEntry(run, server), ...more };
  writeFileSync(file, JSON.stringify({ mcpServers: { nexus } }), { mode: 0o600 });
  const primer = `${context.primer}\n${tools?.shell ? 'You have no nexus tools, so' : 'If you have no nexus tools,'} ${BY_SHELL}`;
  return { ...paths, mcp_config: file, mcp_server: JSON.stringify(nexus), primer };
}

/** Some agents expand "$NAME" in an entry, and have no escape for it. So a script holds any text with a "$". */
function serverEntry(mcp: BridgeContext['mcp'], file: string): { command: string; args: string[]; env: Environment } {
  const { program: command, args } = mcp;
  const env = mcpVariablesWithoutToken(mcp);
  if (!JSON.stringify([args, env]).includes('$')) return { command, args, env };
  const script = `Object.assign(process.env, ${JSON.stringify(env)}); require(${JSON.stringify(file)})`;
  const plain = Object.entries(env).filter(([, value]) => !value.includes('$'));
  return { command: process.execPath, args: ['-e', script.replaceAll('$', '\\u0024')], env: Object.fromEntries(plain) };
}

export function fillAll(words: string[], values: Values): string[] {
  return words.map((word) => fillIn(word, values));
}

/** `{inherited}` is what the variable holds in `before`, for a list that the user may have set too. */
export function fillVariables(env: Environment, values: Values, before: Environment): Environment {
  return mapValues(env, (value, name) => fillIn(value, { ...values, inherited: before[name] ?? '' }));
}
