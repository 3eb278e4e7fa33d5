import type { AgentMode } from '../../protocol/agent.js';
import type { Manifest } from '../../protocol/manifest.js';
import { wereToolsRead } from '../../store/tools-read.js';
import type { BridgeContext } from '../bridge.js';

export const NO_TOOLS = 'Its harness has not loaded the nexus tools.';

/** The next steps for an agent that does not read the tools. */
export function adviseOnTools(mode: AgentMode): string {
  const table = mode === 'headed' ? '[headed]' : '[tools]';
  return `If it loads MCP servers only in a folder that it trusts, trust the folder there. Otherwise pass it {mcp_config} under ${table} in its manifest, or set tools.shell = true.`;
}

/** Says so, once in an agent's life, if a turn completes and its harness has not read the Nexus tools. */
export function noticingTools(context: BridgeContext, { tools }: Manifest, mode: AgentMode): BridgeContext {
  // A harness that has read them in an earlier run may have kept the list.
  const read = `${mode}ToolsRead`;
  if (tools?.shell || context.state.toolsNoticed || context.state[read]) return context;
  let isSettled = false;
  const emit: BridgeContext['emit'] = (event) => {
    context.emit(event);
    // A turn that failed or was cut may have ended before the harness came to its tools.
    if (isSettled || event.type !== 'turn_end' || event.outcome !== 'completed') return;
    isSettled = true;
    if (wereToolsRead(context.mcp.env)) return context.emit({ type: 'state', state: { [read]: true } });
    const text = `${NO_TOOLS} It can answer mail, and send only by the nexus command in its shell. ${adviseOnTools(mode)}`;
    context.emit({ type: 'notice', text });
    context.emit({ type: 'state', state: { toolsNoticed: true } });
  };
  return { ...context, emit };
}
