// Runs inside OpenCode 2's server. A TUI that joins the server loads tui.mts from beside it.
import { setTimeout as sleep } from 'node:timers/promises';

/** A prompt goes without the `nexus` tools if they take longer. */
const TOOLS_MS = 20_000;
const POLL_MS = 25;

interface ServerApi {
  mcp: { list(): Promise<{ data: { name: string; status: { status: string } }[] }> };
  tool: { list(): Promise<{ id: string }[]> };
  session: { hook(name: 'prompt', handler: () => Promise<void>): Promise<unknown> };
}

async function setup(api: ServerApi): Promise<void> {
  dropAgentConfig(process.env);
  let toolsCame: Promise<unknown> | undefined;
  await api.session.hook('prompt', async () => void (await (toolsCame ??= Promise.allSettled([untilTools(api)]))));
}

/**
 * OpenCode does not wait for MCP servers before it asks the model. It starts them, and this plugin, again after an
 * idle hour, and no event tells when their tools are in place.
 */
async function untilTools({ mcp, tool }: ServerApi): Promise<void> {
  for (const deadline = Date.now() + TOOLS_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const status = (await mcp.list()).data.find(({ name }) => name === 'nexus')?.status.status;
    if (status !== 'pending' && status !== 'connected') return;
    if ((await tool.list()).some(({ id }) => id === 'nexus_dm')) return;
  }
}

/**
 * An `opencode` that the agent runs may start the user's background service. With the agent's configuration, that
 * would give its name and its tools to every OpenCode of the user's. The server has read the variable by now.
 */
function dropAgentConfig(env: NodeJS.ProcessEnv): void {
  for (const name of ['OPENCODE_CONFIG_CONTENT', 'OPENCODE_CONFIG']) {
    if (env[name]?.includes('nexus-opencode')) delete env[name];
  }
}

export default { id: 'nexus', setup };
