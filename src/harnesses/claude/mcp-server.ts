import type { JsonObject } from '../../protocol/agent.js';
import type { Environment } from '../../system/programs.js';
import type { BridgeContext } from '../bridge.js';

/** The rule that lets an agent call the tools of our MCP server without a prompt. */
export const NEXUS_TOOLS = 'mcp__nexus';

/**
 * Our entry in Claude's MCP configuration, which ends up in a file or in argv. The server inherits the agent's
 * environment, so the token is left out. Without `alwaysLoad` the model would have to search for the tools.
 */
export function mcpServers({ mcp, env }: BridgeContext, moreEnv?: Environment): JsonObject {
  const notInherited = Object.fromEntries(Object.entries(mcp.env).filter(([name, value]) => env[name] !== value));
  return { nexus: { command: mcp.program, args: mcp.args, env: { ...notInherited, ...moreEnv }, alwaysLoad: true } };
}
