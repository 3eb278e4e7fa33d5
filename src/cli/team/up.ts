import { launch as launchAgent } from '../../client/launching.js';
import type { Agent } from '../../protocol/agent.js';
import type { Results } from '../../protocol/daemon-api.js';
import { messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import type { Paint } from '../../text/paint.js';
import { printable } from '../../text/strings.js';
import { agentLine } from '../../ui/agents.js';
import type { CommandContext } from '../context.js';
import { terminalSize } from '../launch.js';
import { readTeam, teamFilePath, type TeamEntry } from './file.js';

interface Outcome {
  name: string;
  action: 'launched' | 'revived' | 'running' | 'failed';
  /** Its entry differs from the one that it was launched from. */
  changed: boolean;
  agent: Agent | null;
  error: { code: string; message: string } | null;
}

type Known = Results['team'][number];

export async function bringUp(context: CommandContext, given: string | undefined): Promise<void> {
  const { nexus, out } = context;
  const file = teamFilePath(given);
  const entries = readTeam(file).map((entry) => ({ ...entry, launch: { ...entry.launch, terminal: terminalSize() } }));
  const team = await nexus.calls.call('team', { file });
  const knownAs = ({ launch }: TeamEntry): Known | undefined => team.find(({ agent }) => agent.name === launch.name);
  await checkAll(
    context,
    file,
    entries.filter((entry) => !knownAs(entry)),
  );

  const outcomes = await Promise.all(
    entries.map(async (entry) => {
      const outcome = await bringUpOne(context, entry, knownAs(entry));
      if (!out.json) out.print(outcome, outcomeLine);
      return outcome;
    }),
  );
  for (const { agent } of team.filter((known) => !entries.some(({ launch }) => launch.name === known.agent.name))) {
    out.note(`${labelOf(agent)} is no longer in the file. Remove it with "nexus rm ${labelOf(agent)}".`);
  }
  if (out.json) out.print(outcomes, String);
  if (outcomes.some(({ action }) => action === 'failed')) process.exitCode = 1;
}

/** Throws with every fault that would stop a launch, before any has begun. */
async function checkAll({ nexus }: CommandContext, file: string, entries: TeamEntry[]): Promise<void> {
  const faults: string[] = [];
  for (const { launch } of entries) {
    await nexus.calls
      .call('checkLaunch', launch)
      .catch((error: unknown) => faults.push(`${file}: ${launch.name}: ${messageOf(error)}`));
  }
  if (faults.length > 0) throw new NexusError('bad_file', `Nothing was started.\n${faults.join('\n')}`);
}

async function bringUpOne(
  { nexus, out }: CommandContext,
  { launch, matches }: TeamEntry,
  known: Known | undefined,
): Promise<Outcome> {
  const { name } = launch;
  const outcome = { name, changed: known !== undefined && !matches(known.entry), error: null };
  const state = known?.agent.state ?? 'offline';
  if (known && state !== 'offline' && state !== 'starting')
    return { ...outcome, action: 'running', agent: known.agent };
  const onProgress = (text: string): void => out.note(`${name}: ${text}`);
  if (!out.json)
    onProgress(known?.launching ? 'still starting…' : known ? 'reviving…' : `launching ${launch.harness}…`);
  try {
    if (known) {
      const agent = await nexus.calls.follow('revive', { agent: name }, { onItem: ({ notice }) => onProgress(notice) });
      return { ...outcome, action: known.launching ? 'running' : 'revived', agent };
    }
    const agent = await launchAgent(nexus.calls, launch, { onProgress });
    return { ...outcome, action: 'launched', agent };
  } catch (error) {
    const { code, message } = toNexusError(error);
    return { ...outcome, action: 'failed', agent: known?.agent ?? null, error: { code, message } };
  }
}

function outcomeLine({ name, action, changed, agent, error }: Outcome, paint: Paint): string {
  const result =
    error || !agent
      ? `${name} ${paint('red', 'failed')}: ${printable(error?.message ?? '')}`
      : `${agentLine(agent, paint)} (${action === 'running' ? (agent.state === 'asleep' ? 'left so' : 'was running') : action})`;
  return changed
    ? `${result}\n  Its entry has changed since its launch. To apply that, run "nexus rm ${name}" and "nexus up".`
    : result;
}
