// Turns a `set` or a handoff into the keys of the descriptor that change, or refuses it. Nothing here changes anything.
import { join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { AgentMode } from '../../protocol/agent.js';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { LaunchChoices } from '../../protocol/launch-options.js';
import type { Descriptor } from '../../protocol/stored.js';
import { pick } from '../../system/environment.js';
import { isSamePlace, isWithin, realPath } from '../../system/paths.js';
import type { Environment } from '../../system/programs.js';
import { vendorOf } from '../agents/conversations.js';
import type { Member } from '../agents/member.js';
import { absentPrograms, checkVersion, modeOf, readAgentArgv, resolveCommand } from '../agents/resolve-command.js';
import type { CatalogEntry } from '../catalog.js';
import type { Daemon } from '../daemon.js';
import { ProgramFinder } from '../environment/moved-programs.js';
import { recallEnvironment } from '../environment/recall.js';
import type { Shell } from '../environment/shell.js';
import { storable } from '../environment/variables.js';
import { checkRepeatable, choicesOf } from '../launch/own-choices.js';
import { checkUnattended, chooseMode, choosePlace, defaultsOf, readSenders } from '../launch/plan.js';

export type ChangeRequest = Omit<Request<'set'>, 'agent' | 'name'> & { harness?: string };

export interface Plan {
  to: Partial<Descriptor>;
  notices: string[];
}

export async function planChange(
  daemon: Daemon,
  member: Member,
  { mark, harness, argv, unsetEnv, terminal, entry: whole, ...asked }: ChangeRequest,
  shell: Shell | undefined,
): Promise<Plan> {
  const { data } = member;
  const notices: string[] = [];
  const entry = daemon.catalog.find(harness ?? whole?.harness ?? data.harness);
  const { id } = entry.harness;
  const isHandoff = id !== data.harness;
  // An entry that names no mode is headed from a terminal, as at a launch.
  const usual = whole && terminal ? undefined : data.mode;
  const mode = modeFor(asked, usual, entry, notices);
  // An old --env would override the variable that picks a profile's account.
  const heirsOwn = entry.manifest?.command.env ?? {};
  const { project, role, cwd, env, backend, placement, permissions, acceptFrom, ...options } = mergeLaunch(
    { backend: defaultsOf(daemon.settings.current, {}).backend },
    whole ? {} : { ...choicesOf(data), env: pick(data.env, (name) => !isHandoff || !Object.hasOwn(heirsOwn, name)) },
    { ...asked, mode },
  );
  delete options.mode;
  const next: Descriptor = {
    ...data,
    harness: id,
    extends: entry.harness.extends ?? null,
    project: project || null,
    role: role || null,
    mode,
    ...directoryFor(data, entry, cwd ?? data.cwd, whole?.hasWorktree),
    ...placeFor(data, mode, { backend, placement, terminal }, { isWhole: Boolean(whole), shell, notices }),
    argv: argv ?? (isHandoff ? (data.argvUnder?.[id] ?? []) : data.argv),
    env: without(env ?? {}, unsetEnv, member),
    permissions: permissions ?? 'ask',
    acceptFrom: whole || asked.acceptFrom ? readSenders(acceptFrom) : data.acceptFrom,
    options,
    ...(whole && data.team && { team: { ...data.team, entry: whole.fingerprint } }),
    ...(isHandoff && { argvUnder: { ...data.argvUnder, [data.harness]: data.argv } }),
  };
  if (next.cwd !== data.cwd) checkMayMove(daemon, member, next.cwd);

  const shellEnv = await environmentFor(daemon, member, next, entry, shell);
  const command = resolveCommand(daemon.home, entry, next, shellEnv);
  const harnessMode = modeOf(entry, mode, await checkVersion(entry, command));
  const tie = harnessMode.lacks?.move;
  if (tie && next.cwd !== data.cwd && !isHandoff)
    throw new NexusError('not_possible', `${member.label} cannot move to another directory. ${tie}`);
  readAgentArgv(entry, harnessMode, next.argv, argv === undefined);
  if (argv && !whole) checkRepeatable(argv, harnessMode.readArgv(argv).revivalArgv);
  notices.push(
    ...checkUnattended(daemon, entry, harnessMode, whole ? options : { budget: asked.budget, onLimit: asked.onLimit }),
  );
  if (isHandoff && !argv && !whole && dropsArgv(data, next))
    notices.push(`${id} does not get the arguments that ${data.harness} had. Give any after "--".`);
  if (isHandoff) next.shellEnv = storable(shellEnv, entry.harness.configVariables).shellEnv;

  const changed = Object.entries(next).filter(([key, value]) => !isDeepStrictEqual(value, data[key as never]));
  return { to: Object.fromEntries(changed), notices };
}

/** One who moves to a second account is likely to expect otherwise. */
function dropsArgv(before: Readonly<Descriptor>, next: Descriptor): boolean {
  return vendorOf(before) === vendorOf(next) && before.argv.length > 0 && next.argv.length === 0;
}

function modeFor(
  asked: LaunchChoices,
  usual: AgentMode | undefined,
  entry: CatalogEntry,
  notices: string[],
): AgentMode {
  const staysHeadless = usual === 'headless' && !asked.backend && !asked.placement;
  return chooseMode({ ...asked, mode: asked.mode ?? (staysHeadless ? usual : undefined) }, true, entry, notices);
}

/** With `inWorktree`, the directory is one of the checkout, and stands for its counterpart in the agent's worktree. */
function directoryFor(
  { cwd, worktree, name }: Readonly<Descriptor>,
  { manifest, harness }: CatalogEntry,
  wanted: string,
  inWorktree = false,
): Pick<Descriptor, 'cwd' | 'worktree'> {
  const pinned = manifest?.command.cwd;
  if (pinned && !isSamePlace(pinned, wanted))
    refuse(`The manifest of ${harness.id} pins its directory to ${pinned}. Give that as --cwd, or edit the manifest.`);
  if (inWorktree && !(worktree && isWithin(realPath(worktree.repository), realPath(wanted))))
    refuse(`Only a new agent gets a new worktree. Make one with "nexus fork ${name} --name NEW --worktree".`);
  const place =
    inWorktree && worktree ? join(worktree.path, relative(realPath(worktree.repository), realPath(wanted))) : wanted;
  if (isSamePlace(place, cwd)) return { cwd, worktree };
  return { cwd: place, worktree: worktree && isWithin(realPath(worktree.path), realPath(place)) ? worktree : null };
}

function placeFor(
  { backend, place }: Readonly<Descriptor>,
  mode: AgentMode,
  wanted: Parameters<typeof choosePlace>[0],
  { isWhole, shell, notices }: { isWhole: boolean; shell?: Shell; notices: string[] },
): Pick<Descriptor, 'backend' | 'place'> {
  if (mode === 'headless') return { backend: null, place: {} };
  const staysPut = isWhole ? (wanted.placement ?? 'session') === (place.placement ?? 'session') : !wanted.placement;
  return wanted.backend === backend && staysPut ? { backend, place } : choosePlace(wanted, shell?.env ?? {}, notices);
}

function without(env: Environment, names: string[], { label }: Member): Environment {
  const unknown = names.find((name) => !Object.hasOwn(env, name));
  if (unknown !== undefined)
    refuse(
      `${label} was given no ${JSON.stringify(unknown)} with --env. To drop a variable of its shell, unset it and run "nexus restart ${label}" in its project.`,
    );
  return pick(env, (name) => !names.includes(name));
}

function checkMayMove({ tasks, worktrees }: Daemon, { id, label }: Member, cwd: string): void {
  const task = tasks.board.ofAgent(id) ?? tasks.postings.get(id)?.task;
  if (task) refuse(`${label} works on ${task.id}, and stays in its directory until that has ended.`);
  worktrees.holdings.checkNotGoing(cwd);
}

/** The agent's own, in which a program that it has not needed before is looked for as one that has moved. */
async function environmentFor(
  { home }: Daemon,
  { data, shellEnv: remembered }: Member,
  next: Descriptor,
  entry: CatalogEntry,
  shell: Shell | undefined,
): Promise<Environment> {
  let env = await recallEnvironment(data, { remembered, shell, configVariables: entry.harness.configVariables });
  const finder = new ProgramFinder(data, shell);
  for (const program of absentPrograms(home, entry, next, env)) env = (await finder.withProgram(program, env)) ?? env;
  return env;
}

function refuse(message: string): never {
  throw new NexusError('bad_usage', message);
}
