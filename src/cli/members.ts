import { agentTable } from '../ui/agents.js';
import type { CommandContext } from './context.js';
import type { FlagValues, GROUP_FLAGS } from './flag-specs.js';

export async function members(
  { nexus, out }: CommandContext,
  { project, role }: FlagValues<typeof GROUP_FLAGS>,
): Promise<void> {
  const none = (project ?? role) === undefined ? undefined : 'No agent matches. "nexus members" lists them all.';
  out.print(await nexus.members({ project, role }), (agents, paint) => agentTable(agents, paint, none));
}
