import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Nexus } from '../client/nexus.js';
import { currentBuild } from '../install/build.js';
import { deferred, within } from '../system/deferred.js';
import { registerTaskTools } from './task-tools.js';
import { registerTools } from './tools.js';

const INSTRUCTIONS =
  'Nexus connects your user\'s coding agents. Messages arrive as <nexus from="…">…</nexus>. ' +
  'whoami says who you are; if you have no name, choose one with claim_name. Write to others with dm or reply.';

/** A harness that has not asked for the tools by now is not waited for. */
const LISTING_MS = 3000;

/** Serves the tools on stdio until the harness closes it. `onListed` is called once, when the harness has read them. */
export async function serveMcp(nexus: Nexus, onListed?: () => void): Promise<void> {
  const server = new McpServer(
    { name: 'nexus', version: currentBuild().version },
    { instructions: process.env.NEXUS_PRIMER ?? INSTRUCTIONS },
  );
  registerTools(server, nexus);
  registerTaskTools(server, nexus, process.env.NEXUS_DUTIES?.split(',') ?? []);
  const transport = new StdioServerTransport();
  if (onListed) void untilListed(server, transport).then(onListed);
  await server.connect(transport);
  await once(process.stdin, 'end');
  await server.close();
}

/** The harness answers a ping only after it has read what came before, which is the list. */
async function untilListed({ server }: McpServer, transport: StdioServerTransport): Promise<void> {
  const asked = deferred();
  transport.onmessage = (message) => {
    if ('method' in message && message.method === 'tools/list') setImmediate(asked.resolve);
  };
  await within(LISTING_MS, Promise.allSettled([asked.promise.then(() => server.ping())]));
}
