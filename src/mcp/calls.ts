// The requests of MCP's tools feature.
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type ProgressToken,
} from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import type { Tool } from './tool.js';

/** Well within the 60 s after which many clients give up a silent call. */
const PROGRESS_SECONDS = 5;

export function answerCalls(server: Server, tools: Tool[], onRead: () => void): void {
  let isRead = false;
  const read = (): void => {
    if (!isRead) onRead();
    isRead = true;
  };
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    if (params?.cursor) throw new McpError(ErrorCode.InvalidParams, 'The list has one page, and takes no cursor.');
    read();
    return { tools: tools.map(({ listing }) => listing) };
  });

  // With its own schema here, the SDK would call malformed parameters an internal error. It still checks them.
  const call = z.looseObject({ method: z.literal('tools/call') });
  server.setRequestHandler(call, async (request, { signal }) => {
    const { name, arguments: input = {}, _meta: meta } = CallToolRequestSchema.parse(request).params;
    const tool = tools.find(({ listing }) => listing.name === name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `Tool ${name} not found`);
    // A client that has cached the list does not ask for it.
    read();
    const progress = meta?.progressToken === undefined ? undefined : tellProgress(server, meta.progressToken, signal);
    return tool.call(input, signal).finally(() => clearInterval(progress));
  });
}

function tellProgress(server: Server, progressToken: ProgressToken, signal: AbortSignal): NodeJS.Timeout {
  let progress = 0;
  return setInterval(() => {
    progress += PROGRESS_SECONDS;
    const params = { progressToken, progress, message: `Waiting for ${progress} s.` };
    if (!signal.aborted) void server.notification({ method: 'notifications/progress', params });
  }, PROGRESS_SECONDS * 1000);
}
