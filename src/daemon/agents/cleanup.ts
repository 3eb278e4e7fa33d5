// What a dead runtime leaves: processes, notes, sockets, a pane.
import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Logger } from 'winston';
import { backendFor } from '../../backends/registry.js';
import { isChanging } from '../../protocol/change.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { ONLY_IF_TOLD, runtimeMarker, type Note } from '../../protocol/host-api.js';
import type { Descriptor } from '../../protocol/stored.js';
import type { EndedTurn } from '../../protocol/turn.js';
import type { Journal } from '../../store/journal.js';
import { readLastSignal } from '../../store/last-signal.js';
import { readNotes, runtimeDirectory } from '../../store/notes.js';
import { recordPath, unendedTurn } from '../../store/record.js';
import type { SettingsFile } from '../../store/settings.js';
import { isAlive, type ProcessId } from '../../system/processes.js';
import { sharedServers } from '../../system/shared-servers.js';
import { sweep } from '../../system/sweep.js';
import { firstLine, leftRunning } from '../../text/words.js';
import type { Faults } from '../faults.js';
import type { Receipts } from '../mail/receipts.js';
import type { Outcomes } from '../outcomes.js';
import { keepsPlace } from './kept-place.js';
import { judgeLoss, type End } from './loss.js';
import type { Member } from './member.js';
import type { Roster } from './roster.js';

export interface Parts {
  home: string;
  log: Logger;
  settings: SettingsFile;
  journal: Journal;
  receipts: Receipts;
  faults: Faults;
  outcomes: Outcomes;
  roster: Roster;
}

/**
 * The notes are deleted only once the journal and the descriptor hold all that they say. The processes and the pane of
 * a runtime that `otherHome` started are left alone.
 */
export async function cleanUp(
  member: Member,
  { asked, otherHome }: { asked: boolean; otherHome?: string },
  parts: Parts,
): Promise<void> {
  const { home, log, settings, journal, receipts, roster, faults, outcomes } = parts;
  const { id, label, data } = member;
  const { runtime } = data;
  if (!runtime) return;
  member.link.enter('ending');
  const directory = runtimeDirectory(home, id, runtime.id);
  const own = [runtime.host, ...(readNotes(directory)?.children ?? [])];
  const unended = otherHome
    ? []
    : await sweep(own, runtimeMarker(runtime.id), sharedServers(settings.current.shared_servers));
  const notes = readNotes(directory);

  const usual = asked ? 'It was stopped.' : 'Its Nexus process was killed.';
  const why = notes?.ending ?? (otherHome ? `It was started by the home ${otherHome}.` : usual);
  log.info(`${label} ended: ${why}`);
  receipts.reconcile(roster.mailboxOf(member), notes?.handovers ?? []);
  receipts.orphan(id, why);
  const failedToStart = notes?.ending && !notes.started && !asked && !member.data.stopped && !keepsMail(member.data);
  if (failedToStart) receipts.failAll(id, { code: 'revive_failed', message: why });
  journal.sync();
  const end = cutTurn(recordPath(home, id), member, notes, why) ?? notes?.lastTurn;
  outcomes.ended(member, end, { asked });
  const asleep = notes?.asleep === true && !member.data.stopped && !otherHome;
  // Only a host that this daemon has started or greeted leaves its environment in memory.
  const ending = { notes, signal: readLastSignal(directory), isWitnessed: member.shellEnv !== undefined };
  const isMeant = asked || asleep || member.data.stopped || otherHome !== undefined;
  member.save({
    runtime: null,
    asleep,
    lost: isMeant ? null : lossOf(member, ending, end),
    lastTurn: member.lastTurn,
    ...(otherHome && { home: otherHome }),
    ...(otherHome && isAlive(runtime.host) && { twin: runtime.host, stopped: true }),
    ...((!member.data.launch || mayHaveWorked(notes)) && {
      facts: { ...member.data.facts, ...(notes?.facts && { ...ONLY_IF_TOLD, ...notes.facts }) },
      launch: null,
    }),
    ended: { at: new Date().toISOString(), why },
    survivors: withSurvivors(member, [...unended, ...(notes?.survivors ?? [])], own, faults),
  });

  const sockets = join(home, 'run');
  for (const name of readdirSync(sockets))
    if (name.startsWith(runtime.id)) rmSync(join(sockets, name), { force: true });
  rmSync(directory, { recursive: true, force: true });
  if (!otherHome && !asleep && !keepsPlace(member)) await closePlace(member, parts);
}

/** Its mail is held, so a start that fails is none of that mail's. */
export function keepsMail(data: Readonly<Descriptor>): boolean {
  return data.paused || isChanging(data);
}

export async function closePlace(
  { id, label, data }: Member,
  { home, log }: Pick<Parts, 'home' | 'log'>,
): Promise<void> {
  const { backend, place } = data;
  await backendFor(backend)
    .closePane?.({ home, sessionId: id, label, place })
    .catch((error: unknown) => log.warn(`The pane of ${label} was not closed: ${messageOf(error)}`));
}

/** A revival that did not get past its start, as in the last seconds of a shutdown, changes nothing. */
function lossOf(member: Member, ending: End, end: EndedTurn | undefined): Descriptor['lost'] {
  const { lost: before } = member.data;
  if (before && !ending.notes?.started && ending.signal !== 'closed') return before;
  const verdict = judgeLoss(ending);
  if (!verdict) return null;
  const lost = { cutTurn: end ? (end.error?.code === 'harness_exited' ? end.turn : null) : (before?.cutTurn ?? null) };
  if (verdict.doubtMs) setTimeout(() => member.data.lost === lost && member.save({ lost: null }), verdict.doubtMs);
  return lost;
}

/** The turn that a host was in when it was killed. The record may be behind what is known, if the disk was full. */
function cutTurn(record: string, member: Member, notes: Note | undefined, why: string): EndedTurn | undefined {
  const turn = unendedTurn(record);
  if (turn === undefined || turn <= ((notes?.lastTurn ?? member.lastTurn)?.turn ?? 0)) return undefined;
  const error = { code: 'harness_exited', message: why } as const;
  return { turn, outcome: 'failed', error, at: new Date().toISOString(), summary: firstLine(why) };
}

/** If not, a first prompt has yet to run. With no notes a host never started the harness, and a killed one cannot say. */
function mayHaveWorked(notes: Note | undefined): boolean {
  return notes !== undefined && (notes.ending === undefined || notes.facts?.hadTurn !== false);
}

/** The member's survivors that still live, with the new ones added and reported. `own` are the agent itself. */
export function withSurvivors(
  { label, data }: Member,
  found: ProcessId[],
  own: ProcessId[],
  faults: Faults,
): Descriptor['survivors'] {
  const fresh = [...new Map(found.filter(isAlive).map((each) => [each.pid, each])).values()];
  if (fresh.length > 0) faults.report(label, leftRunning(fresh.map(({ pid }) => pid)), label);
  return [
    ...data.survivors.filter(isAlive),
    ...fresh.map((each) => ({ ...each, isAgent: own.some(({ pid }) => pid === each.pid) })),
  ];
}

/** A tool that cannot be ended stops no revival. The agent's own process does, or it would live twice. */
export function checkNoCopyLives({ data }: Member): void {
  const pids = data.survivors.filter((each) => each.isAgent && isAlive(each)).map(({ pid }) => pid);
  if (pids.length > 0) throw new NexusError('launch_failed', `Its last run still lives. ${leftRunning(pids)}`);
}
