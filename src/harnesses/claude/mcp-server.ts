import type { JsonObject } from '../../protocol/agent.js';
import type { Environment } from '../../system/programs.js';
import type { BridgeContext } from '../bridge.js';
import { mcpVariablesWithoutToken } from '../shared/mcp.js';

/** The rule that lets an agent call the tools of our MCP server without a prompt. */
export const NEXUS_TOOLS = 'mcp__nexus';

/** Our entry in Claude's MCP configuration. Without `alwaysLoad` the model would have to search for the tools. */
export function mcpServers({ mcp }: BridgeContext, moreEnv?: Environment): JsonObject {
  const env = { ...mcpVariablesWithoutToken(mcp), ...moreEnv };
  return { nexus: { command: mcp.program, args: mcp.args, env, alwaysLoad: true } };
}
