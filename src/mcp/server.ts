import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Nexus } from '../client/nexus.js';
import { currentBuild } from '../install/build.js';
import { registerTaskTools } from './task-tools.js';
import { registerTools } from './tools.js';

const INSTRUCTIONS =
  'Nexus connects your user\'s coding agents. Messages arrive as <nexus from="…">…</nexus>. ' +
  'whoami says who you are; if you have no name, choose one with claim_name. Write to others with dm or reply.';

/** Serves the tools on stdio until the harness closes it. */
export async function serveMcp(nexus: Nexus): Promise<void> {
  const server = new McpServer(
    { name: 'nexus', version: currentBuild().version },
    { instructions: process.env.NEXUS_PRIMER ?? INSTRUCTIONS },
  );
  registerTools(server, nexus);
  registerTaskTools(server, nexus, process.env.NEXUS_DUTIES?.split(',') ?? []);
  await server.connect(new StdioServerTransport());
  await once(process.stdin, 'end');
  await server.close();
}
