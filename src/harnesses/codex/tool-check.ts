import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import { MCP_TOOLS } from '../../protocol/choices.js';
import type { BridgeContext } from '../bridge.js';
import type { AppServer } from './app-server.js';

const statuses = z.object({
  data: z.array(z.object({ name: z.string(), tools: jsonObject })),
  nextCursor: z.null().optional(),
});

/** Says so if the user's settings, or an administrator's, keep `nexus` tools from the model. */
export async function checkTools(
  server: AppServer,
  threadId: string,
  context: Pick<BridgeContext, 'emit'>,
): Promise<void> {
  const query = { threadId, serverName: 'nexus', detail: 'toolsAndAuthOnly' };
  const servers = statuses.safeParse(await server.tryRequest('mcpServerStatus/list', query)).data?.data;
  const tools = servers?.find(({ name }) => name === 'nexus')?.tools ?? {};
  const missing = MCP_TOOLS.filter((tool) => !(tool in tools));
  if (!servers || missing.length === 0) return;
  context.emit({
    type: 'notice',
    text:
      `Codex does not give this agent the nexus tools ${missing.join(', ')}. Mail still reaches it. ` +
      'Look for mcp_servers.nexus in its arguments and config.toml, or a list of MCP servers in requirements.toml.',
  });
}
