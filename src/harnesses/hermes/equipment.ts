import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeContext } from '../bridge.js';

// Hermes gives an MCP call five minutes, which is just how long a `dm` waits by default.
const TOOL_TIMEOUT_SECONDS = 3600;

/** What runtime/nexus_agent.py gives the agent. It holds the token, so it stays off the disk and out of argv. */
export function equipment({ primer, mcp }: BridgeContext): JsonObject {
  return { primer, server: { command: mcp.program, args: mcp.args, env: mcp.env, timeout: TOOL_TIMEOUT_SECONDS } };
}
