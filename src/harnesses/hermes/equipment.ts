import type { JsonObject } from '../../protocol/agent.js';
import type { BridgeContext, BridgeEvent } from '../bridge.js';
import { choicesIn } from './argv.js';

// Hermes gives an MCP call five minutes, which is just how long a `dm` waits by default.
const TOOL_TIMEOUT_SECONDS = 3600;

/** What runtime/nexus_agent.py gives the agent. It holds the token, so it stays off the disk and out of argv. */
export function equipment(context: BridgeContext): JsonObject {
  const { primer, mcp, cwd, forkOf } = context;
  const server = { command: mcp.program, args: mcp.args, env: mcp.env, timeout: TOOL_TIMEOUT_SECONDS };
  return { primer, server, cwd, forkOf, forgetsModel: forgetsModel(context) };
}

/** To emit once Hermes has built its agent, and so has stored the model. */
export function modelChosen({ argv }: BridgeContext): BridgeEvent {
  return { type: 'state', state: { chosenModel: chosenModel(argv) } };
}

/** A conversation keeps its model, such as one from /model, until the arguments make another choice. */
function forgetsModel({ argv, state, revival, forkOf }: BridgeContext): boolean {
  const before = state.chosenModel ?? (revival || forkOf ? undefined : chosenModel([]));
  return before !== chosenModel(argv);
}

function chosenModel(argv: string[]): string {
  const { provider = '', model = '' } = choicesIn(argv);
  return `${provider}:${model}`;
}
