// The agents of tasks: bringing them in and letting them go.
import { relative } from 'node:path';
import { NexusError } from '../../protocol/errors.js';
import { toLaunch } from '../../protocol/launch-choices.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { LaunchChoices } from '../../protocol/launch-options.js';
import { NEXUS_ITSELF } from '../../protocol/principal.js';
import type { Settings } from '../../protocol/settings.js';
import type { TeamFile } from '../../protocol/team.js';
import type { Seat, StoredTask } from '../../protocol/stored-task.js';
import type { Member } from '../agents/member.js';
import { releaseWorktree, removeAgent, type Removal } from '../agents/removal.js';
import { wholeSenders } from '../agents/senders.js';
import type { Daemon } from '../daemon.js';
import { Workplace } from '../landing/workplace.js';
import { launchAgent } from '../launch/launch.js';
import type { LaunchRequest } from '../launch/plan.js';
import type { FreshWorktree } from '../worktrees/plan.js';
import type { Holding } from '../worktrees/holdings.js';
import type { Team } from './origins.js';
import type { Role } from './rules.js';

/** With this a harness runs in its own TUI, if it has one. An attach resizes it. */
const TERMINAL = { columns: 120, rows: 40 };
const SLUG_LENGTH = 32;

/** `rest` frees the memory of one that is left alone, and `resume` lifts a stop or a pause. */
export type Act = 'stop' | 'rest' | 'resume';

/** The target branch has gone. */
export class NoTarget extends Error {}

/** The launch keys of `[work]`, over those at the top of the file. Where a task runs is for `placement.ts`. */
export function choicesOf({ work, worktree, ...top }: TeamFile, directory: string): LaunchChoices {
  const off = Object.entries(work ?? {}).filter(([, value]) => (value as unknown) === false);
  const { cwd, on, initialPrompt, base, ...choices } = mergeLaunch(
    toLaunch({ ...top, ...Object.fromEntries(off) }, () => directory),
    toLaunch(work ?? {}, () => directory),
  );
  const isUnattended = (choices.permissions ?? 'ask') !== 'ask' && !choices.backend && !choices.placement;
  return { ...choices, mode: choices.mode ?? (isUnattended ? 'headless' : undefined) };
}

function argvOf({ work }: Team, harness: string): string[] {
  if (harness === (work.harness ?? harness)) return work.args;
  return harness === work.reviewer ? work['reviewer-args'] : [];
}

/** Only letters and digits of a task's text reach a branch name. */
export function slugOf(title: string): string {
  const words =
    title
      .normalize('NFKD')
      .replace(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  const whole = words.join('-');
  return whole.length <= SLUG_LENGTH ? whole : whole.slice(0, SLUG_LENGTH + 1).replace(/-[^-]*$/, '');
}

/** What holds on any machine. */
export function launchOf(
  { tasks, machines }: Daemon,
  task: StoredTask,
  { name, harness }: Seat,
): LaunchChoices & Required<Pick<LaunchRequest, 'name' | 'harness' | 'argv' | 'terminal'>> {
  const team = tasks.origins.teamOf(task);
  // These are looked up when they are needed, so that a change of the file reaches its agents.
  const { onLimit, sleepAfter, budget, dailyBudget, ...choices } = choicesOf(team, task.origin);
  choices.acceptFrom &&= wholeSenders(choices.acceptFrom, [team.scope, undefined], (machine) =>
    machines.namesOn(machine),
  );
  return { ...choices, name, harness, argv: argvOf(team, harness), terminal: TERMINAL };
}

export async function launch(daemon: Daemon, task: StoredTask, role: Role, seat: Seat): Promise<void> {
  const { tasks, roster } = daemon;
  const env = await tasks.origins.variablesOf(task);
  const { fresh, ...place } = role === 'author' ? await authorsPlace(daemon, task) : reviewersPlace(daemon, task, seat);
  const request: LaunchRequest = {
    ...launchOf(daemon, task, seat),
    ...place,
    name: firstFree(seat.name, (name) => roster.named(name) !== undefined),
    id: seat.id,
    saved: false,
  };
  if (task.state !== 'cancelled') await launchAgent(daemon, { by: NEXUS_ITSELF, env, fresh }, request);
}

type Place = LaunchChoices & { cwd: string; fresh?: FreshWorktree };

async function authorsPlace(daemon: Daemon, task: StoredTask): Promise<Place> {
  const { repository, common } = daemon.tasks.origins.of(task);
  const isNew = task.branch === null;
  const { branch, tip, base } = await branchFor(daemon, task);
  const within = subdirectoryOf(daemon, task);
  const fresh = { repository, common, within, branch, base, start: tip, upstream: null };
  return { cwd: task.origin, worktree: { ...setUpOf(daemon, task), branch }, base, ...(isNew && { fresh }) };
}

/** The author's own worktree, or else one with the submission of an author on another machine. */
function reviewersPlace(daemon: Daemon, task: StoredTask, { id }: Seat): Place {
  if (task.machine && task.commit) {
    const worktree = { ...setUpOf(daemon, task), branch: `${task.branch}-review-${id.slice(-4)}` };
    return { role: 'reviewer', cwd: task.origin, worktree, base: task.commit };
  }
  const cwd = daemon.roster.get(task.author?.id ?? '')?.data.cwd;
  if (!cwd) throw new NexusError('not_possible', 'The worktree has no author to review.');
  return { role: 'reviewer', cwd };
}

/** The team file's [worktree], over the settings. */
export function setUpOf({ tasks, settings }: Daemon, task: StoredTask): Settings['worktree'] {
  const { worktree } = tasks.origins.teamOf(task);
  return { ...settings.current.worktree, ...(typeof worktree === 'object' && worktree) };
}

/**
 * A new task never takes over a branch that is there. One that is retried goes on with its own. `base` is where that
 * is to start if it is not there, and `tip` is the target's.
 */
export async function branchFor(
  { tasks }: Daemon,
  task: StoredTask,
): Promise<Record<'branch' | 'base' | 'tip', string>> {
  const git = await tasks.origins.gitOf(task);
  const target = `refs/heads/${task.into}`;
  const listed = await git.list(
    'for-each-ref',
    '--format=%(refname) %(objectname)',
    target,
    'refs/heads/nexus*',
    'refs/heads/nexus/',
  );
  const refs = new Map(listed.map((line) => line.split(' ') as [string, string]));
  const tip = refs.get(target);
  if (!tip) throw new NoTarget();
  const isThere = (branch: string): boolean => refs.has(`refs/heads/${branch}`);
  const name = [task.id, slugOf(task.title)].filter(Boolean).join('-');
  const branch = task.branch ?? firstFree(`nexus${isThere('nexus') ? '-' : '/'}${name}`, isThere);
  const submitted = !isThere(branch) && task.commit && (await git.commit(task.commit));
  if (!isThere(branch) && !submitted) tasks.board.update(task, { branch, base: tip }, { sync: false });
  return { branch, tip, base: submitted || target };
}

export function firstFree(name: string, isTaken: (name: string) => boolean): string {
  for (let number = 1; ; number++) {
    const variant = number === 1 ? name : `${name}-${number}`;
    if (!isTaken(variant)) return variant;
  }
}

export async function act(
  { lifecycle, outcomes }: Daemon,
  member: Member,
  what: Act,
  task: { id: string; state?: string },
): Promise<void> {
  if (what === 'resume') return member.save({ stopped: false, paused: false });
  if (what === 'stop') return lifecycle.stop(member, `${task.id} has no more work for it.`);
  const isLeftAlone = !(await outcomes.isAttended(member)) && member.state === 'idle';
  if (isLeftAlone && (task.state ?? 'review') === 'review')
    await lifecycle.stop(member, 'Its task waits for a review.', { isKept: false });
}

/** Its worktree goes only if all in it has landed, or stays on its branch. */
export async function dismissLocal(
  daemon: Daemon,
  task: StoredTask,
  seat: Seat,
  keep?: Removal['keep'],
): Promise<void> {
  const member = daemon.roster.get(seat.id);
  // The last daemon may have been killed between the agent and its worktree.
  const left = !member && seat.dismissed ? holdingOfBranch(daemon, task) : undefined;
  if (!member && (!left || left.agent)) return;
  const env = await daemon.tasks.origins.variablesOf(task);
  const landed = (task.state === 'landed' && task.commit) || undefined;
  // A reviewer has a worktree only to read in, and what it has written there is saved under a ref.
  const removal = { by: NEXUS_ITSELF, env, ...(seat.id === task.reviewer?.id ? { force: true } : { keep, landed }) };
  const removed = await (member
    ? removeAgent(daemon, member, removal)
    : left && releaseWorktree(daemon, left, removal));
  if (removed?.worktreeKept) daemon.log.info(`The worktree of ${task.id} stays: ${removed.worktreeKept}`);
}

/** Of its author, or the one that an author has left. */
export async function workplaceOf(daemon: Daemon, task: StoredTask): Promise<Workplace | undefined> {
  const { home, roster, tasks } = daemon;
  const worktree = roster.get(task.author?.id ?? '')?.data.worktree ?? holdingOfBranch(daemon, task)?.worktree;
  return worktree && Workplace.open(home, worktree, await tasks.origins.gitOf(task));
}

export function holdingOfBranch({ worktrees, tasks }: Daemon, task: StoredTask): Holding | undefined {
  const { common } = tasks.origins.of(task);
  return worktrees.holdings.all().find(({ worktree }) => worktree.branch === task.branch && worktree.common === common);
}

/** The directory of its team file, as a path within any checkout. */
export function subdirectoryOf({ tasks }: Daemon, task: StoredTask): string {
  const { repository, directory } = tasks.origins.of(task);
  return relative(repository, directory);
}
