// Fills in a manifest's placeholders for one run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ManifestTools } from '../../protocol/manifest.js';
import { fillIn, type Placeholder } from '../../protocol/placeholders.js';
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
  const nexus = { command: mcp.program, args: mcp.args, env: mcpVariablesWithoutToken(mcp), ...more };
  writeFileSync(file, JSON.stringify({ mcpServers: { nexus } }), { mode: 0o600 });
  const primer = `${context.primer}\n${tools?.shell ? 'You have no nexus tools, so' : 'If you have no nexus tools,'} ${BY_SHELL}`;
  return { ...paths, mcp_config: file, mcp_server: JSON.stringify(nexus), primer };
}

export function fillAll(words: string[], values: Values): string[] {
  return words.map((word) => fillIn(word, values));
}

export function fillVariables(env: Environment, values: Values): Environment {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fillIn(value, values)]));
}
