import { jsonObject } from '../../../protocol/agent.js';
import { ALL_MCP_TOOLS } from '../../../protocol/choices.js';
import { NexusError } from '../../../protocol/errors.js';
import { parseJson } from '../../../system/json.js';
import type { Environment } from '../../../system/programs.js';
import type { BridgeContext } from '../../bridge.js';
import { mcpVariablesWithoutToken } from '../../shared/mcp.js';
import { agentConfig, MCP_TIMEOUT_MS } from '../config.js';
import type { Flags } from './argv.js';

/** The variable that adds the primer, the `nexus` tools, the plugin and what the argv chose to the user's settings. */
export function serverConfig(context: BridgeContext, { model, agent }: Flags): Environment {
  const { mcp } = context;
  const nexus = {
    type: 'local',
    command: [mcp.program, ...mcp.args],
    environment: mcpVariablesWithoutToken(mcp),
    timeout: { execution: MCP_TIMEOUT_MS },
    // Otherwise the model would reach them only through a script, and not by the names in the primer.
    codemode: false,
  };
  const allowed = ALL_MCP_TOOLS.map((tool) => ({ action: `nexus_${tool}`, resource: '*', effect: 'allow' }));
  return agentConfig(context, {
    mcp: { servers: { nexus } },
    permission: undefined,
    permissions: allowed,
    plugins: [context.asset('opencode/v2')],
    model: model && { providerID: model.providerID, model: model.id, variant: model.variant },
    default_agent: agent,
  });
}

/**
 * OpenCode keeps one row of tabs for all the TUIs in a directory. The agent's conversation would show in the others,
 * and closing its tab would move it, and its mail, into one of theirs.
 */
export function tuiConfig(env: Environment): Environment {
  const own = jsonObject.safeParse(parseJson(env.OPENCODE_CLI_CONFIG_CONTENT || '{}')).data;
  if (!own)
    throw new NexusError(
      'launch_failed',
      'Nexus adds to OPENCODE_CLI_CONFIG_CONTENT. Make it plain JSON, or unset it.',
    );
  return { OPENCODE_CLI_CONFIG_CONTENT: JSON.stringify({ ...own, tabs: { mode: 'off' } }) };
}
