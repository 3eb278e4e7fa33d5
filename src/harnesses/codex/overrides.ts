import { parse } from 'toml';
import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeContext } from '../bridge.js';
import type { Argument } from '../shared/argv.js';

const PERMISSION_KEY = /^(sandbox_|approval|permissions\b|default_permissions$|network\b)/;
/** Longer than a `dm` waits for its answer. */
const TOOL_TIMEOUT_SECONDS = 600;

/** A dotted key of Codex's config.toml, and its value. */
export type Override = [key: string, value: unknown];

/** The settings that a flag stands for; none for a flag that only the TUI knows. */
export function overridesOf({ flag, values: [value = ''] }: Argument): Override[] {
  switch (flag) {
    case '-c':
    case '--config': {
      const [key = '', ...rest] = value.split('=');
      return rest.length > 0 ? [[key.trim(), readValue(rest.join('=').trim())]] : [];
    }
    case '-m':
    case '--model':
      return [['model', value]];
    case '-s':
    case '--sandbox':
      return [['sandbox_mode', value]];
    case '-a':
    case '--ask-for-approval':
      return [['approval_policy', value]];
    case '--enable':
    case '--disable':
      return [[`features.${value}`, flag === '--enable']];
    case '--search':
      return [['web_search', 'live']];
    case '--approve-for-me':
      return Object.entries({
        sandbox_mode: 'workspace-write',
        approval_policy: 'on-request',
        approvals_reviewer: 'auto_review',
      });
    case '--yolo':
    case '--dangerously-bypass-approvals-and-sandbox':
      return Object.entries({ sandbox_mode: 'danger-full-access', approval_policy: 'never' });
    default:
      return [];
  }
}

export function isPermission(argument: Argument): boolean {
  return argument.flag === '--add-dir' || overridesOf(argument).some(([key]) => PERMISSION_KEY.test(key));
}

/** The flags as `codex app-server` takes them. What the user wrote after `-c` stays as it is. */
export function serverFlags(flags: Argument[]): string[] {
  return flags.flatMap((argument) =>
    argument.flag === '-c' || argument.flag === '--config' ? argument.words : configFlags(overridesOf(argument)),
  );
}

/** For strings, numbers, booleans and lists of them, which read the same in JSON and TOML. */
export function configFlags(overrides: Override[]): string[] {
  return overrides.flatMap(([key, value]) => ['-c', `${key}=${JSON.stringify(value)}`]);
}

/** The adapter adds a `features` table of its own, and Codex lets that or a dotted key win at random. */
export function adapterConfig(overrides: Override[]): JsonObject {
  const features: JsonObject = {};
  const others: JsonObject = {};
  for (const [key, value] of overrides) {
    const [table, ...path] = key.split('.');
    if (table === 'features') merge(features, path, value);
    else others[key] = value;
  }
  return { ...others, features };
}

function merge(table: JsonObject, [key, ...below]: string[], value: unknown): void {
  if (key === undefined) return void Object.assign(table, value);
  if (below.length === 0) return void (table[key] = value);
  merge((table[key] = Object.assign({}, table[key])), below, value);
}

/** What Nexus sets on the server, after the user's own flags. */
export function ownOverrides(mcp: BridgeContext['mcp']): Override[] {
  return [...mcpOverrides(mcp), ...identityOverrides(mcp)];
}

/** Adds the `nexus` MCP server to the user's own. Its variables go by name, so Codex must have them. */
function mcpOverrides({ program, args, env }: BridgeContext['mcp']): Override[] {
  return Object.entries({
    command: program,
    args,
    env_vars: Object.keys(env),
    default_tools_approval_mode: 'approve',
    // Otherwise newer models see the tools only once they search for them.
    omit_tools_from: ['deferred'],
    // Otherwise the first turn does not wait for it.
    required: true,
    startup_timeout_sec: 60,
    tool_timeout_sec: TOOL_TIMEOUT_SECONDS,
  }).map(([key, value]) => [`mcp_servers.nexus.${key}`, value]);
}

/** A policy may start commands with next to no variables. These two are no secrets, and say whose command it is. */
function identityOverrides({ env }: BridgeContext['mcp']): Override[] {
  return ['NEXUS_HOME', 'NEXUS_RUNTIME'].flatMap((name): Override[] =>
    env[name] ? [[`shell_environment_policy.set.${name}`, env[name]]] : [],
  );
}

/** Codex reads a value as TOML, and failing that as a plain string. */
function readValue(text: string): unknown {
  try {
    return (parse(`value = ${text}`) as JsonObject).value;
  } catch {
    return text;
  }
}
