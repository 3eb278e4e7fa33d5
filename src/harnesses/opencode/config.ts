import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ALL_MCP_TOOLS } from '../../protocol/choices.js';
import { NexusError } from '../../protocol/errors.js';
import type { Environment } from '../../system/programs.js';
import type { BridgeContext } from '../bridge.js';
import { mcpVariablesWithoutToken } from '../shared/mcp.js';

/** In every value that Nexus sets, so that one inherited from another agent is not taken for the user's. */
const FOLDER = 'nexus-opencode';
/** A `dm` may wait for its answer, and OpenCode gives a tool a minute unless told otherwise. */
export const MCP_TIMEOUT_MS = 60 * 60_000;

/** Settings may hold comments, so they are searched and not parsed. */
const PLUGIN_SWITCH = /^(?!\s*\/\/).*?"plugin_enabled"\s*:\s*\{[^}]*"nexus"\s*:\s*(true|false)/m;

type Context = Pick<BridgeContext, 'env' | 'scratch' | 'primer' | 'mcp'>;

/** The variable that adds the primer and the `nexus` MCP server to the user's own configuration. */
export function agentConfig({ env, scratch, primer, mcp }: Context, more: object = {}): Environment {
  const environment = mcpVariablesWithoutToken(mcp);
  const config = JSON.stringify({
    $schema: 'https://opencode.ai/config.json',
    instructions: [write(scratch, 'primer.md', primer)],
    mcp: { nexus: { type: 'local', command: [mcp.program, ...mcp.args], environment, timeout: MCP_TIMEOUT_MS } },
    permission: Object.fromEntries(ALL_MCP_TOOLS.map((tool) => [`nexus_${tool}`, 'allow'])),
    ...more,
  });
  return firstFree(env, {
    OPENCODE_CONFIG_CONTENT: config,
    OPENCODE_CONFIG: write(scratch, 'config.json', config),
  });
}

/** The variable that adds a plugin to those of the user's TUI. */
export function pluginConfig({ env, scratch }: Context, plugin: string, options: object): Environment {
  // No shell waits behind the TUI, so nothing would bring it back after ctrl+z.
  const settings = { plugin: [[pathToFileURL(plugin).href, options]], keybinds: { terminal_suspend: 'none' } };
  const file = write(scratch, 'tui.json', JSON.stringify(settings));
  const layer = firstFree(env, { OPENCODE_TUI_CONFIG: file, OPENCODE_CONFIG_DIR: join(scratch, FOLDER) });
  if (layer.OPENCODE_CONFIG_DIR) {
    // OpenCode now looks for the user's global instructions in that folder alone.
    const configHome = env.XDG_CONFIG_HOME || join(env.HOME ?? homedir(), '.config');
    symlinkSync(join(configHome, 'opencode/AGENTS.md'), join(layer.OPENCODE_CONFIG_DIR, 'AGENTS.md'));
  }
  return layer;
}

/** Whether the person has turned the plugin off. The TUI's own switch lasts for all later runs, and overrules files. */
export function isPluginOff({ env, cwd }: Pick<BridgeContext, 'env' | 'cwd'>): boolean {
  const home = env.HOME ?? homedir();
  const switches = join(env.XDG_STATE_HOME || join(home, '.local/state'), 'opencode/kv.json');
  const folders = [join(cwd, '.opencode'), cwd, join(env.XDG_CONFIG_HOME || join(home, '.config'), 'opencode')];
  const settings = folders.flatMap((folder) => [join(folder, 'tui.jsonc'), join(folder, 'tui.json')]);
  const files = [switches, ...settings, env.OPENCODE_TUI_CONFIG ?? ''].filter((path) => isFile(path));
  return files.map((path) => PLUGIN_SWITCH.exec(readFileSync(path, 'utf8'))?.[1]).find(Boolean) === 'false';
}

function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** OpenCode merges all of these variables, but each holds one value. */
function firstFree(env: Environment, choices: Environment): Environment {
  const free = Object.entries(choices).find(([name]) => !env[name] || env[name].includes(FOLDER));
  if (free) return Object.fromEntries([free]);
  const names = Object.keys(choices).join(' and ');
  throw new NexusError('launch_failed', `${names} are both set, and Nexus needs one of them. Unset either one.`);
}

function write(scratch: string, name: string, content: string): string {
  const path = join(scratch, FOLDER, name);
  mkdirSync(join(scratch, FOLDER), { recursive: true, mode: 0o700 });
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}
