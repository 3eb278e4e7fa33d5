// A launch from first to last. A request is only one of its callers: any part of the daemon can be another.
import { NexusError, toNexusError } from '../../protocol/errors.js';
import { promptIdOf } from '../../protocol/ids.js';
import { NEXUS_ITSELF, type Principal } from '../../protocol/principal.js';
import { savedWork } from '../../text/words.js';
import { checkUnowned } from '../agents/conversations.js';
import { Overruled } from '../agents/lifecycle.js';
import type { Member } from '../agents/member.js';
import { removeAgent } from '../agents/removal.js';
import type { Daemon } from '../daemon.js';
import { withoutMarkers } from '../environment/variables.js';
import { noteArrival } from '../mail/hops.js';
import { enrol } from './enrol.js';
import { planLaunch, type Launcher, type LaunchRequest } from './plan.js';

export interface LaunchWatcher {
  /** Not called before the launch is saved. */
  onProgress?: (text: string) => void;
  /** Its host runs, so its terminal can be attached to. */
  onHost?: (member: Member) => void;
}

/**
 * Resolves once the agent is ready, or is known to be waiting for a person. It is saved before any slow step.
 * If the launch fails it is undone whole. If it is only cut short, the agent stays, and its next start finishes it.
 */
export async function launchAgent(
  daemon: Daemon,
  launcher: Launcher,
  request: LaunchRequest,
  { onProgress, onHost }: LaunchWatcher = {},
): Promise<Member> {
  const { lifecycle, events, actions, log } = daemon;
  const { by, env, amend = (planned) => planned } = launcher;
  const earlier = earlierLaunch(daemon, by, request);
  // Its harness has started since, and may have done work, so nothing is undone from here on.
  if (earlier && !earlier.data.launch) {
    onHost?.(earlier);
    await lifecycle.untilStarted(earlier);
    return earlier;
  }

  const plan = earlier ? undefined : await planLaunch(daemon, launcher, request);
  const member = plan ? enrol(daemon, by, amend(plan.descriptor)) : daemon.roster.find(request.id ?? '');
  member.shellEnv = withoutMarkers(env);
  const stopRelay = events.relayProgress(member.id, (text) => onProgress?.(text));
  for (const notice of plan?.notices ?? []) onProgress?.(notice);
  try {
    await Promise.all([
      plan && actions.record(by, 'launch', member),
      lifecycle.start(member),
      handOverPrompt(daemon, by, member, request.initialPrompt),
    ]);
    onHost?.(member);
    await lifecycle.untilStarted(member);
    checkUnowned(daemon.roster, member.data, member.facts.resumeId);
  } catch (error) {
    if (error instanceof Overruled || member.removed || launcher.isKept?.(error)) throw error;
    throw member.data.stopped
      ? new NexusError('launch_failed', stoppedAtStart(member))
      : await undo(daemon, member, error);
  } finally {
    stopRelay();
  }
  log.info(`Launched ${member.label} (${member.id}) on ${member.data.harness}`);
  return member;
}

/** The agent of a launch that is being asked for again. */
export function earlierLaunch(
  { roster }: Daemon,
  by: Principal,
  { id, saved }: Pick<LaunchRequest, 'id' | 'saved'>,
): Member | undefined {
  const member = id === undefined ? undefined : roster.get(id);
  if (!member && saved) throw new NexusError('launch_failed', 'The agent was removed before its launch had finished.');
  if (member?.data.launchedBy?.id !== by.id) return undefined;
  if (member.data.stopped) throw new NexusError('launch_failed', stoppedAtStart(member));
  return member;
}

export function stoppedAtStart({ label }: Member): string {
  return `${label} was stopped before it had started. Start it with "nexus resume ${label}", or remove it with "nexus rm ${label}".`;
}

/** A child's first turn goes on from its parent's, so a chain of launches counts towards the hop limit. */
async function handOverPrompt(
  { intake, roster }: Daemon,
  from: Principal,
  member: Member,
  body?: string,
): Promise<void> {
  if (from.kind === 'person') return;
  const to = roster.mailboxOf(member);
  const id = promptIdOf(member.id);
  noteArrival(to, { hop: intake.hopOf(from) }, 1);
  if (body === undefined || intake.find(id)) return;
  await intake.accept({ id, from, to, body, timing: 'yield_turn', isFirstPrompt: true });
}

/** Returns the error to report, with anything that the user has to know of the undoing. */
async function undo(daemon: Daemon, member: Member, cause: unknown): Promise<unknown> {
  const { journal, faults } = daemon;
  try {
    const env = member.shellEnv ?? {};
    const { savedAs, worktreeKept } = await removeAgent(daemon, member, { by: NEXUS_ITSELF, env }, { undo: true });
    // Its sender gets the launch's own error, and there is nobody to requeue it for.
    const prompt = journal.get(promptIdOf(member.id));
    if (prompt) journal.update(prompt, { purged: true });
    const left = worktreeKept
      ? `Its worktree ${member.data.worktree?.path} stays: ${worktreeKept}`
      : savedAs && savedWork(savedAs);
    const { code, message } = toNexusError(cause);
    return left ? new NexusError(code, `${message}\n${left}`) : cause;
  } catch (error) {
    faults.report(`The failed launch of ${member.label} was not undone`, error, member.label);
    return cause;
  }
}
