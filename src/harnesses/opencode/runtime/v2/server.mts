// Runs inside OpenCode 2's server. A TUI that joins the server loads tui.mts from beside it.

interface ServerApi {
  shell: {
    hook(name: 'create.before', handler: (shell: { env: Record<string, string | undefined> }) => void): unknown;
  };
}

/**
 * An `opencode` that the agent runs may start the user's background service. With the agent's configuration, that
 * would give its name and its tools to every OpenCode of the user's.
 */
async function setup({ shell }: ServerApi): Promise<void> {
  await shell.hook('create.before', ({ env }) => {
    for (const name of ['OPENCODE_CONFIG_CONTENT', 'OPENCODE_CONFIG']) {
      if (env[name]?.includes('nexus-opencode')) delete env[name];
    }
  });
}

export default { id: 'nexus', setup };
