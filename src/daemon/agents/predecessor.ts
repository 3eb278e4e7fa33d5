// The TUI that an adopted agent takes the place of. It has gone before that agent's first host starts.
import { setTimeout as delay } from 'node:timers/promises';
import { NexusError } from '../../protocol/errors.js';
import type { Predecessor } from '../../protocol/stored.js';
import { isAlive, isSame, signal, type ProcessId } from '../../system/processes.js';
import { hasEnded } from '../../system/sweep.js';
import { leftRunning } from '../../text/words.js';
import { findHandStarted, lending, type HandStarted } from './hand-started.js';
import type { Member } from './member.js';
import { vendorOf } from './conversations.js';

const END_MS = 15_000;
const KILL_MS = 3000;
const REOPEN_MS = 10_000;
const CHECK_MS = 250;

/** The TUI is no longer as it was seen, and has not been touched. */
export class Disturbed extends NexusError {}

/** Returns whether it has only now made room. It can be done again after a kill at any point. */
export async function replacePredecessor(member: Member, overruled: AbortSignal): Promise<boolean> {
  const predecessor = member.data.launch?.replaces;
  const wasThere = predecessor?.processes.some(isAlive) === true;
  if (predecessor && wasThere) {
    // One that is on its way out would look busy.
    if (predecessor.isAsked) await haveEnded([predecessor.tui], END_MS);
    await end(member, predecessor, overruled);
    member.save({ place: await (await lending()).untilVacant(member.data.place) });
  }
  await checkNotReopened(member);
  return wasThere;
}

async function end(member: Member, predecessor: Predecessor, overruled: AbortSignal): Promise<void> {
  const terminals = await lending();
  const { place, launch, facts } = member.data;
  let { processes } = predecessor;
  if (isAlive(predecessor.tui)) {
    await terminals.hold(place);
    try {
      const found = await lookAgain(member);
      if (!found || !isSame(predecessor.tui, found.processes[0]) || !isIdleIn(found, facts.resumeId))
        throw new Disturbed('not_possible', 'The TUI was in use again, so it was left as it is. Adopt it once more.');
      overruled.throwIfAborted();
      processes = found.processes.map(({ pid, started }) => ({ pid, started }));
      member.save({ launch: launch && { ...launch, replaces: { ...predecessor, processes, isAsked: true } } });
    } catch (error) {
      await terminals.letGo(place);
      throw error;
    }
  }
  const living = (): number[] => processes.filter(isAlive).map(({ pid }) => pid);
  if (living().length > 0) await terminals.terminate(place, living());
  if (await haveEnded(processes, END_MS)) return;
  for (const pid of living()) signal(pid, 'SIGKILL');
  if (await haveEnded(processes, KILL_MS)) return;
  await terminals.letGo(place);
  throw new NexusError('launch_failed', leftRunning(living()));
}

function isIdleIn({ sighting }: HandStarted, conversation: string | null): boolean {
  return !('doubt' in sighting) && sighting.busyWith === undefined && sighting.conversation === conversation;
}

/** A loop around the TUI, or a person, may have opened its conversation again in that terminal. */
async function checkNotReopened(member: Member): Promise<void> {
  const { backend, facts, launch } = member.data;
  if (backend !== 'tmux' || facts.resumeId === null) return;
  const deadline = performance.now() + REOPEN_MS;
  for (; ; await delay(CHECK_MS)) {
    const found = await lookAgain(member);
    if (found?.harness.id !== vendorOf(member.data) || found.processes[0]?.stopped) return;
    const { sighting, terminal, harness } = found;
    // One that has only just come, in place of the one that was ended, is suspected until it can tell.
    if ('doubt' in sighting ? !launch?.replaces : sighting.conversation !== facts.resumeId) return;
    if ('doubt' in sighting && performance.now() < deadline) continue;
    throw new Reopened(
      'not_possible',
      `Something in the pane ${terminal.id} has started ${harness.id} again, and two must not share the conversation ${facts.resumeId}. That one is left running. ${launch?.replaces ? 'Adopt it once nothing follows it in its shell' : 'Exit it, then try again'}.`,
    );
  }
}

/** Another TUI has, or may have, the conversation. */
export class Reopened extends NexusError {}

async function lookAgain({ data }: Member): Promise<HandStarted | undefined> {
  const terminal = await (await lending()).terminalAt(data.place);
  return terminal && findHandStarted(terminal);
}

async function haveEnded(processes: ProcessId[], withinMs: number): Promise<boolean> {
  return (await Promise.all(processes.map((each) => hasEnded(each, withinMs)))).every(Boolean);
}
