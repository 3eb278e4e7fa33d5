import type { Environment } from '../../system/programs.js';
import type { BridgeContext } from '../bridge.js';

/**
 * The MCP server's variables, for a configuration that ends up in a file or in argv. The server inherits the token.
 * The others are spelt out, since they still say whose it is under a harness that scrubs what its children inherit.
 */
export function mcpVariablesWithoutToken({ env: { NEXUS_TOKEN, ...others } }: BridgeContext['mcp']): Environment {
  return others;
}
