import type { WaitOptions } from '../client/options.js';
import type { Agent, Waited } from '../protocol/agent.js';
import { agentLine, agentTable } from '../ui/agents.js';
import type { CommandContext } from './context.js';

export async function wait(
  { nexus, out }: CommandContext,
  chosen: string | Agent[],
  { any, ...options }: WaitOptions & { any?: boolean },
): Promise<void> {
  const isOne = typeof chosen === 'string';
  const agents = isOne ? [chosen] : chosen.map(({ sessionId }) => sessionId);
  const found = await out.noteIfSlow<(Agent & Waited) | (Agent & Waited)[]>(
    `Still waiting. "nexus ${isOne ? `show ${chosen}` : 'members'}" says for what.`,
    isOne || any ? nexus.waitAny(agents, options) : nexus.waitAll(agents, options),
  );
  if (Array.isArray(found)) out.print(found, agentTable);
  else out.print(found, agentLine);
  for (const { shortfall } of [found].flat()) {
    if (!shortfall) continue;
    out.note(shortfall);
    process.exitCode = 1;
  }
}
