import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { Nexus } from '../client/nexus.js';
import { currentBuild } from '../install/build.js';
import { noteToolsRead } from '../store/tools-read.js';
import { deferred, within } from '../system/deferred.js';
import { answerCalls } from './calls.js';
import { Stdio, type Idle } from './stdio.js';
import { taskTools } from './task-tools.js';
import { mailTools } from './tools.js';

const INSTRUCTIONS =
  'Nexus connects your user\'s coding agents. Messages arrive as <nexus from="…">…</nexus>. ' +
  'whoami says who you are; if you have no name, choose one with claim_name. Write to others with dm or reply.';

/** A harness that has not asked for the tools by now is not waited for. */
const LISTING_MS = 3000;

interface Hooks {
  /** Called once, when the harness has read the tools. */
  onListed?: () => void;
  idle?: Idle;
}

/** Serves the tools on stdio until the harness closes it. */
export async function serveMcp(nexus: Nexus, { onListed, idle }: Hooks = {}): Promise<void> {
  const { server } = new McpServer(
    { name: 'nexus', title: 'Nexus', version: currentBuild().version },
    { instructions: process.env.NEXUS_PRIMER ?? INSTRUCTIONS },
  );
  const tools = [...mailTools(nexus), ...taskTools(nexus, process.env.NEXUS_DUTIES?.split(',') ?? [])];
  const asked = deferred();
  server.registerCapabilities({ tools: {} });
  answerCalls(server, tools, () => {
    noteToolsRead(process.env);
    setImmediate(asked.resolve);
  });
  // The harness answers a ping only after it has read what came before, which is the list.
  if (onListed) void within(LISTING_MS, Promise.allSettled([asked.promise.then(() => server.ping())])).then(onListed);
  const stdio = new Stdio(process.stdin, process.stdout, idle);
  await server.connect(stdio);
  await stdio.ended;
  await server.close();
}
