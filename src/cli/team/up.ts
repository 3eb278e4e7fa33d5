import { change } from '../../client/changing.js';
import { launch as launchAgent } from '../../client/launching.js';
import { addressOn } from '../../protocol/address.js';
import type { Agent } from '../../protocol/agent.js';
import type { Results } from '../../protocol/daemon-api.js';
import { codeOf, messageOf, NexusError, toNexusError } from '../../protocol/errors.js';
import { labelOf } from '../../protocol/names.js';
import type { Paint } from '../../text/paint.js';
import { printable } from '../../text/strings.js';
import { agentLine } from '../../ui/agents.js';
import type { CommandContext } from '../context.js';
import { showFar, terminalSize } from '../launch.js';
import { checkPlacement } from '../far/launch.js';
import { readTeam, teamFilePath, type TeamEntry } from './file.js';
import { teamInScope } from './scope.js';

interface Outcome {
  name: string;
  action: 'launched' | 'revived' | 'running' | 'applied' | 'failed';
  /** Its entry differs from the one that it was launched from. */
  changed: boolean;
  agent: Agent | null;
  error: { code: string; message: string } | null;
}

type Known = Results['team'][number];

export async function bringUp(
  context: CommandContext,
  given: string | undefined,
  { apply }: { apply: boolean },
): Promise<void> {
  const { out } = context;
  const file = teamFilePath(given);
  const entries = readTeam(file).map((entry) => ({ ...entry, launch: { ...entry.launch, terminal: terminalSize() } }));
  const team = await teamInScope(context, file, entries);
  const knownAs = ({ launch }: TeamEntry): Known | undefined => {
    const named = team.filter(({ agent }) => agent.name === launch.name);
    // One whose `on` has changed stays where it is, like any other whose entry has.
    return named.find(({ agent }) => agent.machine === (launch.on ?? null)) ?? named[0];
  };
  const cutOff = await checkAll(
    context,
    file,
    entries.filter((entry) => !knownAs(entry)),
  );

  const outcomes = await Promise.all(
    entries.map(async (entry) => {
      const known = knownAs(entry);
      const outcome = await (apply && known && !entry.matches(known.entry)
        ? applyEntry(context, entry, known)
        : bringUpOne(context, entry, known, cutOff.get(entry)));
      if (!out.json) out.print(outcome, (_, paint) => outcomeLine(outcome, entry, paint));
      return outcome;
    }),
  );
  for (const { agent } of team.filter((known) => !entries.some((entry) => knownAs(entry) === known))) {
    out.note(`${labelOf(agent)} is no longer in the file. Remove it with "nexus rm ${labelOf(agent)}".`);
  }
  if (out.json) out.print(outcomes, String);
  if (outcomes.some(({ action }) => action === 'failed')) process.exitCode = 1;
}

/** Throws with every fault that would stop a launch, before any has begun. It returns those that only a link holds up. */
async function checkAll({ nexus }: CommandContext, file: string, entries: TeamEntry[]): Promise<Map<TeamEntry, Error>> {
  const cutOff = new Map<TeamEntry, Error>();
  const faultOf = async (entry: TeamEntry): Promise<string[]> => {
    const { launch } = entry;
    try {
      if (launch.on !== undefined) checkPlacement(launch);
      await nexus.calls.call('checkLaunch', launch);
    } catch (error) {
      if (codeOf(error) !== 'unreachable') return [`${file}: ${launch.name}: ${messageOf(error)}`];
      cutOff.set(entry, toNexusError(error));
    }
    return [];
  };
  // Side by side, since each may wait a moment for a link.
  const faults = (await Promise.all(entries.map(faultOf))).flat();
  if (faults.length > 0) throw new NexusError('bad_file', `Nothing was started.\n${faults.join('\n')}`);
  return cutOff;
}

async function bringUpOne(
  context: CommandContext,
  { launch, matches }: TeamEntry,
  known: Known | undefined,
  cutOff: Error | undefined,
): Promise<Outcome> {
  const { nexus, out } = context;
  const { name } = launch;
  const outcome = { name, changed: known !== undefined && !matches(known.entry), error: null };
  const state = known?.agent.state ?? 'offline';
  if (known?.agent.reachable && state !== 'offline' && state !== 'starting')
    return { ...outcome, action: 'running', agent: known.agent };
  const label = known ? labelOf(known.agent) : addressOn(launch.on, name);
  const onProgress = (text: string): void => out.note(`${label}: ${text}`);
  if (!out.json && !cutOff && known?.agent.reachable !== false)
    onProgress(known?.launching ? 'still starting…' : known ? 'reviving…' : `launching ${launch.harness}…`);
  try {
    if (cutOff) throw cutOff;
    const agent = await (known
      ? nexus.calls.follow('revive', { agent: label }, { onProgress })
      : launchAgent(nexus.calls, launch, { onProgress }));
    if (agent.machine && agent.mode === 'headed') await showFar(context, agent, launch.placement);
    return { ...outcome, action: !known ? 'launched' : known.launching ? 'running' : 'revived', agent };
  } catch (error) {
    return failed(outcome, known, error);
  }
}

async function applyEntry({ nexus, out }: CommandContext, { launch }: TeamEntry, known: Known): Promise<Outcome> {
  const { name, harness, team, on = null, worktree, base, initialPrompt, id, saved, ...choices } = launch;
  const label = labelOf(known.agent);
  const onProgress = (text: string): void => out.note(`${label}: ${text}`);
  try {
    if (on !== known.agent.machine)
      throw new NexusError('not_possible', `An agent stays on its machine. Run "nexus rm ${label}", then "nexus up".`);
    if (!out.json) onProgress('applying its entry…');
    const entry = { fingerprint: team?.entry ?? '', harness, hasWorktree: worktree !== undefined };
    await change(nexus.calls, { ...choices, agent: label, entry }, { onProgress });
    const agent = await nexus.calls.follow('revive', { agent: label }, { onProgress });
    return { name, action: 'applied', changed: false, agent, error: null };
  } catch (error) {
    return failed({ name, changed: true }, known, error);
  }
}

function failed(outcome: Pick<Outcome, 'name' | 'changed'>, known: Known | undefined, error: unknown): Outcome {
  const { code, message } = toNexusError(error);
  return { ...outcome, action: 'failed', agent: known?.agent ?? null, error: { code, message } };
}

function outcomeLine({ name, action, changed, agent, error }: Outcome, { launch }: TeamEntry, paint: Paint): string {
  const label = agent ? labelOf(agent) : addressOn(launch.on, name);
  const result =
    error || !agent
      ? `${label} ${paint('red', 'failed')}: ${printable(error?.message ?? '')}`
      : `${agentLine(agent, paint)} (${action === 'running' ? (agent.state === 'asleep' ? 'left so' : 'was running') : action})`;
  const cure = agent?.machine === (launch.on ?? null) ? '"nexus up --apply"' : `"nexus rm ${label}" and "nexus up"`;
  return changed && !error
    ? `${result}\n  Its entry has changed since its launch. To apply that, run ${cure}.`
    : result;
}
