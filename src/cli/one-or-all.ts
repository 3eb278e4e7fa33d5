import type { Agent } from '../protocol/agent.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { agentLine, agentTable } from '../ui/agents.js';
import type { CommandContext } from './context.js';

/** Acts on the named agent, or on every agent side by side. `failure` follows the name of one for which that failed. */
export async function actOnOneOrAll(
  { nexus, out }: CommandContext,
  { agent, all }: { agent?: string; all: boolean },
  act: (agent: string) => Promise<Agent>,
  failure: string,
): Promise<void> {
  if (all === (agent !== undefined)) throw new NexusError('bad_usage', 'Name one agent, or give --all.');
  if (agent !== undefined) return out.print(await act(agent), agentLine);
  const actOrReport = ({ sessionId }: Agent): Promise<Agent> =>
    act(sessionId).catch(async (error: unknown) => {
      const unchanged = await nexus.show(sessionId);
      out.note(`${labelOf(unchanged)} ${failure}. ${messageOf(error)}`);
      process.exitCode = 1;
      return unchanged;
    });
  out.print(await Promise.all((await nexus.members()).map(actOrReport)), agentTable);
}
