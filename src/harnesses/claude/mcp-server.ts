import type { JsonObject } from '../../protocol/agent.js';
import type { Environment } from '../../system/programs.js';
import type { BridgeContext, BridgeEvent } from '../bridge.js';
import { isOneOf } from '../shared/argv.js';
import { mcpVariablesWithoutToken } from '../shared/mcp.js';
import { splitClaudeArgv } from './argv.js';
import { settingsSources } from './settings.js';

/** The rule that lets an agent call the tools of our MCP server without a prompt. */
export const NEXUS_TOOLS = 'mcp__nexus';

/** Our entry in Claude's MCP configuration. Without `alwaysLoad` the model would have to search for the tools. */
export function mcpServers({ mcp }: BridgeContext, moreEnv?: Environment): JsonObject {
  const env = { ...mcpVariablesWithoutToken(mcp), ...moreEnv };
  return { nexus: { command: mcp.program, args: mcp.args, env, alwaysLoad: true } };
}

/** Plan mode asks about any MCP tool that does more than read, whatever is allowed. A user's own ask rule still holds. */
export function isAllowed(tool: string, permissionMode: string | undefined, context: BridgeContext): boolean {
  if (permissionMode !== 'plan' || !tool.startsWith(`${NEXUS_TOOLS}__`)) return false;
  const rules = settingsSources(context).flatMap((source) => source.read().permissions?.ask ?? []);
  return !rules.some(
    (rule) => [NEXUS_TOOLS, tool].includes(rule) || (rule.includes('*') && tool.startsWith(rule.replace(/\*.*/, ''))),
  );
}

/** A word for the record, if these are all the tools that the model has. With no choice of tools, the server is only late. */
export function missingTools(names: string[], context: BridgeContext): BridgeEvent[] {
  if (names.includes(`${NEXUS_TOOLS}__dm`) || !choosesTools(context)) return [];
  const text = `Its model has no nexus tools, so it can answer mail but not write to others. Add ${NEXUS_TOOLS} to the tools of its --agent, or take it out of the denied tools.`;
  return [{ type: 'notice', text }];
}

function choosesTools(context: BridgeContext): boolean {
  const flags = ['--agent', '--tools', '--disallowedTools', '--disallowed-tools'];
  const settings = settingsSources(context).map((source) => source.read());
  return (
    splitClaudeArgv(context.argv).some((argument) => isOneOf(argument, flags)) ||
    settings.some(({ agent, permissions }) => agent ?? permissions?.deny.some((rule) => /^(mcp__|\*)/.test(rule)))
  );
}
