import * as z from 'zod';
import { signal } from '../../system/processes.js';
import { startAcp } from '../acp/bridge.js';
import type { Bridge, BridgeContext } from '../bridge.js';
import { CLIENT_META, describeTool, judge, ToolOutputs } from './adapter.js';
import { readInvocation } from './argv.js';
import { identityOverrides, mcpOverrides, overridesOf, serverFlags } from './overrides.js';
import { adapterMode, readUserConfig, requireTrust } from './user-config.js';

/** Runs Codex under codex-acp, which ignores its argv and takes every setting from its environment. */
export async function startHeadless(context: BridgeContext): Promise<Bridge> {
  const { flags, prompt } = readInvocation(context.argv);
  const user = await readUserConfig(context, serverFlags(flags));
  requireTrust(user);
  const mode = z.string().catch(adapterMode(user, context.cwd)).parse(context.state.mode);
  context.emit({ type: 'state', state: { mode } });

  const config = {
    ...Object.fromEntries([
      ...flags.flatMap(overridesOf),
      ...mcpOverrides(context.mcp),
      ...identityOverrides(context.mcp),
    ]),
    developer_instructions: paragraphs(user.config.developer_instructions, context.primer),
  };
  const env = {
    CODEX_PATH: context.program,
    CODEX_CONFIG: JSON.stringify(config),
    INITIAL_AGENT_MODE: mode,
    // Otherwise every turn costs one more model request, for a suggestion that nobody sees.
    CODEX_ACP_PROMPT_SUGGESTIONS: 'false',
  };
  const outputs = new ToolOutputs();
  let group: number | undefined;
  const bridge = await startAcp(
    {
      ...context,
      initialPrompt: paragraphs(prompt?.values[0], context.initialPrompt) || null,
      emit: (event) => context.emit(outputs.fillIn(event)),
      runPiped: async (command) => {
        const adapter = await context.runPiped(command);
        group = adapter.pid;
        // The first process was the one that read the settings.
        context.emit({ type: 'pid', pid: adapter.pid });
        return adapter;
      },
    },
    {
      command: { program: context.adapter ?? 'codex-acp', args: [], env: { ...context.mcp.env, ...env } },
      clientMeta: CLIENT_META,
      // Given through ACP, its tools would need approval.
      bringsMcp: true,
      translate: (update) => outputs.see(update),
      describeTool,
      judge,
    },
  );
  // On SIGTERM the adapter's Codex would go on with its turn.
  return Object.assign(bridge, { halt: () => group && signal(-group, 'SIGKILL') });
}

function paragraphs(...texts: (string | null | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
