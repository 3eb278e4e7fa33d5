import type { Agent } from '../protocol/agent.js';
import { NexusError } from '../protocol/errors.js';
import { ofProject, rosterAfter } from '../ui/top/roster.js';
import { attachTo, attachToFar } from './attach.js';
import type { CommandContext } from './context.js';

/** As a picker, it leaves once it has attached. */
export async function openDashboard(
  context: CommandContext,
  { picker, project }: { picker: boolean; project?: string },
): Promise<void> {
  const { nexus, out } = context;
  if (out.json && !picker) return printEachChange(context, project);
  if (out.json || !process.stdin.isTTY || !process.stdout.isTTY || process.env.TERM === 'dumb') throw noScreen(picker);
  const { Dashboard } = await import('../ui/top/dashboard.js');
  const attaching = { attachTo, attachToFar: (agent: Agent) => attachToFar(context, agent) };
  const divertNotes = out.divertNotes.bind(out);
  await new Dashboard({ nexus, picker, project, paint: out.paint, divertNotes, ...attaching }).run();
}

async function printEachChange({ nexus, out }: CommandContext, project: string | undefined): Promise<void> {
  let printed: Agent[] | undefined;
  for await (const event of nexus.events()) {
    const agents = ofProject(rosterAfter(printed ?? [], event), project);
    if (JSON.stringify(agents) !== JSON.stringify(printed)) out.print(agents, String);
    printed = agents;
  }
}

function noScreen(picker: boolean): NexusError {
  return new NexusError(
    'bad_usage',
    picker
      ? 'The picker needs a terminal, and cannot print JSON. Name the agent, as in "nexus attach ada"; "nexus members" lists them.'
      : 'The dashboard needs a terminal. Use "nexus members" for the list, "nexus events" to follow changes, or add --json.',
  );
}
