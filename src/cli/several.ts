// Commands that take one agent, several, a project or all.
import type { Agent } from '../protocol/agent.js';
import { messageOf, NexusError } from '../protocol/errors.js';
import { labelOf } from '../protocol/names.js';
import { isNameOnly } from '../protocol/standing.js';
import type { Paint } from '../text/paint.js';
import { agentLine, agentTable } from '../ui/agents.js';
import { flagsFrom, optionalArg } from './command.js';
import type { CommandContext } from './context.js';

export const SEVERAL_ARGS = { agent: optionalArg('The name, name@machine or session id of one agent, or of several.') };
export const PROJECT_FLAG = flagsFrom({ project: { description: 'Every agent of this project.', value: 'PROJECT' } });

interface Choice {
  argv: unknown[];
  /** `all` is undefined where the command has no such flag. */
  flags: { project?: string; all?: boolean };
}

/** The one name that was given. Otherwise the agents, all found before anything is done to any. */
export async function chooseAgents({ nexus }: CommandContext, { argv, flags }: Choice): Promise<string | Agent[]> {
  const { project, all } = flags;
  const names = argv.map(String);
  if ([names.length > 0, project !== undefined, all].filter(Boolean).length !== 1)
    throw new NexusError(
      'bad_usage',
      `Name one agent or more, or give --project${all === undefined ? '' : ' or --all'}.`,
    );
  if (all) return (await nexus.members()).filter((agent) => !isNameOnly(agent));
  if (project === undefined) {
    const named = names.length > 1 ? await Promise.all(names.map((name) => nexus.show(name))) : undefined;
    return named ? [...new Map(named.map((agent) => [agent.sessionId, agent])).values()] : String(names[0]);
  }
  // An agent that waited for itself would wait for ever.
  const [members, caller] = await Promise.all([nexus.members({ project }), nexus.calls.call('whoami', {})]);
  const others = members.filter((agent) => agent.sessionId !== caller?.sessionId && !isNameOnly(agent));
  if (others.length > 0) return others;
  throw new NexusError(
    'no_such_agent',
    `The project ${JSON.stringify(project)} has no ${members.length > 0 ? 'other ' : ''}agent. "nexus members" lists them all.`,
  );
}

interface Acting<Result> {
  act: (agent: string, onProgress: (text: string) => void) => Promise<Result>;
  /** Follows the name of one for which that failed. */
  failure: string;
  /** Default: a line for one agent, and a table for several. */
  describe?: (result: Result, paint: Paint) => string;
}

/** Acts on them side by side. One that fails stops no other, and is printed as it is. */
export async function actOnEach<Result extends Agent>(
  context: CommandContext,
  choice: Choice,
  acting: Acting<Result>,
): Promise<void> {
  const { out } = context;
  const { act, describe } = acting;
  const chosen = await chooseAgents(context, choice);
  if (typeof chosen === 'string') out.print(await act(chosen, (text) => out.note(text)), describe ?? agentLine);
  else await actOnAll(context, chosen, acting);
}

export async function actOnAll<Result extends Agent>(
  { nexus, out }: CommandContext,
  chosen: Agent[],
  { act, failure, describe }: Acting<Result>,
): Promise<void> {
  const results = new Map<Agent, Result>();
  const actOrReport = async (agent: Agent): Promise<Agent> => {
    const label = labelOf(agent);
    try {
      const result = await act(agent.sessionId, (text) => out.note(`${label}: ${text}`));
      results.set(agent, result);
      return result;
    } catch (error) {
      out.note(`${label} ${failure}. ${messageOf(error)}`);
      process.exitCode = 1;
      return nexus.show(agent.sessionId).catch(() => agent);
    }
  };
  out.print(await Promise.all(chosen.map(actOrReport)), (agents, paint) => {
    if (!describe) return agentTable(agents, paint);
    return chosen
      .flatMap((agent) => results.get(agent) ?? [])
      .map((result) => describe(result, paint))
      .join('\n');
  });
}
