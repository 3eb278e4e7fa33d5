// An adoption is a launch that first ends a TUI which was started by hand. Nothing is saved until that TUI is idle.
import { setTimeout as delay } from 'node:timers/promises';
import { quote } from 'shell-quote';
import type { UsersTerminal } from '../../backends/backend.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError, toNexusError } from '../../protocol/errors.js';
import { newId } from '../../protocol/ids.js';
import { THE_PERSON, type Principal } from '../../protocol/principal.js';
import { environmentOf } from '../../system/foreground.js';
import type { ProcessClaim } from '../../system/own-process.js';
import { isAlive, isSame, lineageOf } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { hasStartedAfresh } from '../agents/conversations.js';
import { findHandStarted, lending, type HandStarted } from '../agents/hand-started.js';
import { Overruled } from '../agents/lifecycle.js';
import type { Member } from '../agents/member.js';
import { Disturbed, Reopened } from '../agents/predecessor.js';
import type { Daemon } from '../daemon.js';
import { recallEnvironment } from '../environment/recall.js';
import { checkAdoption, type AdoptionPlan } from './adoption-plan.js';
import { launchAgent } from './launch.js';

const CHECK_MS = 500;

export interface Adopter {
  by: Principal;
  env: Environment;
  process?: ProcessClaim;
  /** Calls off an adoption that has not been saved yet. */
  signal: AbortSignal;
  onProgress: (text: string) => void;
}

export async function adoptAgent(
  daemon: Daemon,
  adopter: Adopter,
  { pane, ...given }: Request<'adopt'>,
): Promise<Member> {
  const asked = { ...given, id: given.id ?? newId('s') };
  const { by, signal, onProgress } = adopter;
  for (;;) {
    try {
      const earlier = daemon.roster.get(asked.id);
      if (earlier) return await join(daemon, earlier);
      const [terminal] = await (await lending()).terminals(adopter.env, pane);
      if (!terminal) throw new NexusError('bad_usage', `The pane ${pane} has gone. "nexus adopt" lists the others.`);
      const same = daemon.roster.named(asked.name.toLowerCase());
      if (same && (await isAdoptedAt(same, terminal))) return await join(daemon, same);

      const first = await tuiIn(daemon, terminal);
      checkOutside(adopter, first);
      // What would be refused after a long wait is refused now.
      let plan = await checkAdoption(daemon, by, first, asked);
      if (busyWith(first)) plan = await checkAdoption(daemon, by, await untilIdle(daemon, adopter, first), asked);
      signal.throwIfAborted();
      onProgress(`Restarting ${first.harness.id} in the pane ${terminal.id} as ${asked.name}…`);
      return await carryOut(daemon, plan, adopter);
    } catch (error) {
      if (!(error instanceof Disturbed)) throw error;
      await delay(CHECK_MS, undefined, { signal });
    }
  }
}

/** For a daemon that has just started. */
export function finishAdoptions(daemon: Daemon): void {
  for (const member of daemon.roster.all().filter(({ data }) => data.launch?.replaces && !data.stopped)) {
    member.adoption = finish(daemon, member);
    member.adoption.catch((error: unknown) => {
      if (!(error instanceof Disturbed)) daemon.faults.report(`${member.label} was not adopted`, error, member.label);
    });
  }
}

/** The same request again, or the same command typed again. */
async function join(daemon: Daemon, member: Member): Promise<Member> {
  if (member.data.launch) await member.adoption;
  await daemon.lifecycle.untilStarted(member);
  return member;
}

async function isAdoptedAt({ data, isDown }: Member, terminal: UsersTerminal): Promise<boolean> {
  const lent = data.launch?.replaces && (await (await lending()).terminalAt(data.place));
  return lent?.id === terminal.id ? !data.stopped : !isDown && terminal.markedFor === data.sessionId;
}

async function finish(daemon: Daemon, { id, data }: Member): Promise<Member> {
  const { harness, cwd, launch } = data;
  const tui = launch?.replaces?.tui;
  // While the TUI lives, it still has what was never stored.
  const own = tui && isAlive(tui) ? environmentOf(tui.pid) : {};
  const remembered = own.PATH === undefined ? undefined : { ...own, ...data.shellEnv };
  const env = await recallEnvironment(data, { remembered });
  const plan = { launcher: { by: THE_PERSON, env }, launch: { id, saved: true, harness, cwd, argv: [] } };
  return carryOut(daemon, { ...plan, predecessor: launch?.replaces, resumeId: data.facts.resumeId });
}

/** Once the TUI has gone, a failure leaves the agent there, since it alone now knows the conversation. */
async function carryOut(
  daemon: Daemon,
  { launcher, launch, predecessor, resumeId }: AdoptionPlan,
  adopter?: Adopter,
): Promise<Member> {
  const isKept = (error: unknown): boolean =>
    !(error instanceof Reopened) && !!predecessor && !isAlive(predecessor.tui);
  try {
    const member = await launchAgent(daemon, { ...launcher, isKept }, launch, { onProgress: adopter?.onProgress });
    if (!hasStartedAfresh(member)) return member;
    throw new NexusError('launch_failed', `${member.data.harness} did not find the conversation ${resumeId} again.`);
  } catch (error) {
    const member = daemon.roster.get(launch.id ?? '');
    if (!member || error instanceof Overruled || !isKept(error)) throw error;
    const { label } = member;
    await daemon.lifecycle.stop(member, `${label} did not start.`);
    if (hasStartedAfresh(member))
      member.save({ facts: { ...member.facts, resumeId, hadTurn: true, contextLost: false } });
    const { code, message } = toNexusError(error);
    const failure = new NexusError(
      code,
      `${message}\nThe TUI has been ended, and its conversation is as it was. Try again with "nexus resume ${label}". Or run "nexus rm ${label}", and get it back by hand:\n  ${byHand(daemon, member)}`,
    );
    if (adopter?.signal.aborted) daemon.faults.report(`${label} was not adopted`, failure, label);
    throw failure;
  }
}

function byHand({ catalog }: Daemon, { data }: Member): string {
  const { program, configVariables, headed } = catalog.find(data.harness).harness;
  const { cwd, argv, shellEnv, facts } = data;
  const variables = configVariables.flatMap((name) => (shellEnv[name] ? `${name}=${quote([shellEnv[name]])} ` : []));
  const resume = (facts.resumeId && headed?.resumeArgv?.(facts.resumeId)) || [];
  return `cd ${quote([cwd])} && ${variables.join('')}${quote([program, ...resume, ...argv])}`;
}

async function tuiIn({ roster, catalog }: Daemon, terminal: UsersTerminal, known?: HandStarted): Promise<HandStarted> {
  const found = await findHandStarted(terminal, {
    harness: known?.harness,
    others: known ? [] : catalog.manifestTuis(),
  });
  if (found && (!known || found.suspect.pid === known.suspect.pid)) return found;
  const { id, markedFor } = terminal;
  const owner = markedFor && (roster.get(markedFor)?.label ?? 'an agent of another home or machine');
  if (owner) throw new NexusError('not_possible', `The pane ${id} is already that of ${owner}.`);
  if (known) throw new NexusError('not_possible', `The TUI in the pane ${id} has ended, so nothing was adopted.`);
  throw new NexusError(
    'not_possible',
    `The pane ${id} runs no TUI that Nexus knows. "nexus adopt" lists those that do.`,
  );
}

/** The TUI would wait for this command, and this command for the TUI. */
function checkOutside({ process }: Adopter, { processes: [tui], terminal }: HandStarted): void {
  if (!process || !lineageOf(process).some((each) => isSame(each, tui))) return;
  throw new NexusError(
    'not_possible',
    `This command runs inside the TUI that it would restart. Run "nexus adopt ${terminal.id} --name NAME" from another pane.`,
  );
}

/** It has to look idle twice, since a queued prompt starts its turn a moment after the last one's end. */
async function untilIdle(daemon: Daemon, { signal, onProgress }: Adopter, first: HandStarted): Promise<HandStarted> {
  const terminals = await lending();
  const { harness, terminal } = first;
  let [found, told]: [HandStarted, string?] = [first];
  for (;;) {
    const before = busyWith(found);
    if (before && before !== told) {
      const then = told ? '' : ' Once it is idle it will be restarted. Until then, Ctrl-C changes nothing.';
      onProgress(`Waiting, since ${harness.id} in the pane ${terminal.id} has ${(told = before)}.${then}`);
    }
    await delay(CHECK_MS, undefined, { signal });
    const now = await terminals.terminalAt(terminal.place);
    if (!now) throw new NexusError('not_possible', `The pane ${terminal.id} has gone, so nothing was adopted.`);
    found = await tuiIn(daemon, now, first);
    if (!before && !busyWith(found)) return found;
  }
}

function busyWith({ sighting }: HandStarted): string | undefined {
  return 'doubt' in sighting ? undefined : sighting.busyWith;
}
