// The launch that a fork stands for, or its refusal. Nothing here changes anything.
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { LaunchChoices } from '../../protocol/launch-options.js';
import { checkedName } from '../../protocol/names.js';
import type { Descriptor } from '../../protocol/stored.js';
import { conversationOf } from '../agents/branch-off.js';
import type { Member } from '../agents/member.js';
import { checkVersion, modeOf, resolveCommand } from '../agents/resolve-command.js';
import type { Daemon } from '../daemon.js';
import { planCarriedWorktree } from '../worktrees/carry.js';
import { Git } from '../worktrees/git.js';
import type { Launcher, LaunchRequest } from './plan.js';

export interface ForkPlan {
  launcher: Launcher;
  launch: LaunchRequest;
}

export async function planFork(
  { home, catalog }: Daemon,
  { by, env }: Launcher,
  parent: Member,
  { agent, argv: given, id, saved, terminal, ...asked }: Request<'fork'>,
): Promise<ForkPlan> {
  const { data, label } = parent;
  if (data.registered) refuse(`${label} is a program that joined by itself, so it has no conversation to fork.`);
  if (asked.worktree && asked.cwd !== undefined)
    throw new NexusError('bad_usage', `A fork's worktree is a copy of where ${label} works. Drop --cwd or --worktree.`);
  const entry = catalog.find(data.harness);
  const choices = mergeLaunch(choicesOf(data), asked);
  const { mode = 'headed', cwd = data.cwd } = choices;
  const command = resolveCommand(home, entry, { mode, cwd, env: choices.env ?? {} }, env);
  const version = await checkVersion(entry, command);
  const harnessMode = modeOf(entry, mode, version);
  const lack = harnessMode.lacks?.fork;
  if (lack) refuse(`${label} cannot be forked: ${entry.harness.id} has no fork of its own when ${mode}. ${lack}`);
  if (given && harnessMode.readArgv(given).revivalArgv.length < given.length) {
    throw new NexusError(
      'bad_usage',
      "A fork's arguments cannot pick a conversation or hold a prompt. Leave those out, and give a prompt with --initial-prompt.",
    );
  }
  const argv = given ?? modeOf(entry, data.mode, version).readArgv(data.argv, true).revivalArgv;
  const wish = asked.worktree && { label: checkedName(asked.name), branch: asked.worktree.branch };
  const carried = wish && (await planCarriedWorktree(new Git(data.cwd, env), data.worktree, wish));

  const amend = (planned: Descriptor): Descriptor => ({
    ...planned,
    // A variable that the parent has lost is still looked for at the fork's revivals.
    shellNames: [...new Set([...(planned.shellNames ?? []), ...data.missingVariables])].sort(),
    forkedFrom: { id: parent.id, label, cwd: data.cwd },
    facts: { ...planned.facts, forkOf: conversationOf(parent) },
    launch: planned.launch && { ...planned.launch, carries: carried?.source },
  });
  const launch = { ...choices, mode, cwd, harness: data.harness, argv, id, saved, terminal };
  return { launcher: { by, env, fresh: carried?.fresh, amend }, launch };
}

/** Its settings as the options of a launch. Its pane, its worktree, its team and its task are its alone. */
function choicesOf({ options, project, role, env, mode, backend, permissions, acceptFrom }: Descriptor): LaunchChoices {
  const own = { project, role, env, mode, backend, permissions, acceptFrom };
  return { ...options, ...Object.fromEntries(Object.entries(own).filter(([, value]) => value !== null)) };
}

function refuse(message: string): never {
  throw new NexusError('not_possible', message);
}
