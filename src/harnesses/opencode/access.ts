import { MCP_TOOLS } from '../../protocol/choices.js';
import type { McpStatus, VendorAgent } from './api.js';

const SHORTFALL = 'It still gets mail and answers it, but';

/** Why the model lacks `nexus` tools, or undefined if it has them all. */
export function missingTools(server: McpStatus | undefined, agent: VendorAgent | undefined): string | undefined {
  if (server?.status === 'disabled')
    return `${SHORTFALL} has no nexus tools: the MCP server "nexus" is turned off in OpenCode. Turn it on in /mcps, or in the "mcp" setting.`;
  if (server?.status !== 'connected')
    return `${SHORTFALL} has no nexus tools: the MCP server "nexus" is not running (${server?.error ?? server?.status ?? 'OpenCode does not list it'}). "nexus restart" starts it again.`;
  const denied = MCP_TOOLS.map((tool) => `nexus_${tool}`).filter((tool) => agent && isDenied(tool, agent));
  if (denied.length === 0) return undefined;
  return `${SHORTFALL} OpenCode's settings deny ${denied.join(', ')} to its agent "${agent?.name}". Add "nexus_*": "allow" to the end of that agent's "permission".`;
}

/** The last rule that matches decides. */
function isDenied(tool: string, { permission: rules }: VendorAgent): boolean {
  const deciding = rules.findLast(({ permission, pattern }) => pattern === '*' && wildcard(permission).test(tool));
  return deciding?.action === 'deny';
}

function wildcard(pattern: string): RegExp {
  const literal = pattern.replace(/[^\w*?]/g, '\\$&');
  return new RegExp(`^${literal.replaceAll('*', '.*').replaceAll('?', '.')}$`);
}
