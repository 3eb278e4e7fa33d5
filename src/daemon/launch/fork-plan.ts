// The launch that a fork stands for, or its refusal. Nothing here changes anything.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Request } from '../../protocol/daemon-api.js';
import { NexusError } from '../../protocol/errors.js';
import { mergeLaunch } from '../../protocol/launch-merge.js';
import type { LaunchChoices } from '../../protocol/launch-options.js';
import type { Descriptor } from '../../protocol/stored.js';
import { teamFile } from '../../protocol/team.js';
import { readTomlFile } from '../../store/toml-file.js';
import { conversationOf } from '../agents/branch-off.js';
import type { Member } from '../agents/member.js';
import { checkVersion, modeOf, resolveCommand } from '../agents/resolve-command.js';
import type { Daemon } from '../daemon.js';
import { planCarriedWorktree } from '../worktrees/carry.js';
import { Git } from '../worktrees/git.js';
import { checkRepeatable, choicesOf } from './own-choices.js';
import type { Launcher, LaunchRequest } from './plan.js';

export interface ForkPlan {
  launcher: Launcher;
  launch: LaunchRequest;
}

export async function planFork(
  { home, catalog, roster }: Daemon,
  { by, env }: Launcher,
  parent: Member,
  { agent, argv: given, id, saved, terminal, ...asked }: Request<'fork'>,
): Promise<ForkPlan> {
  const { data, label } = parent;
  if (data.registered) refuse(`${label} is a program that joined by itself, so it has no conversation to fork.`);
  if (asked.worktree && asked.cwd !== undefined)
    throw new NexusError('bad_usage', `A fork's worktree is a copy of where ${label} works. Drop --cwd or --worktree.`);
  const name = roster.freeName(asked.name);
  const entry = catalog.find(data.harness);
  const alsoOwn = {
    mode: data.mode,
    acceptFrom: data.acceptFrom ?? undefined,
    worktree: asked.worktree && setupOf(data),
  };
  const choices = mergeLaunch({ ...choicesOf(data), ...alsoOwn }, asked);
  const { mode = 'headed' } = choices;
  // Only another machine's user can have written a relative one.
  const cwd = resolve(data.cwd, choices.cwd ?? '.');
  const command = resolveCommand(home, entry, { mode, cwd, env: choices.env ?? {} }, env);
  const version = await checkVersion(entry, command);
  const harnessMode = modeOf(entry, mode, version);
  const lack = harnessMode.lacks?.fork;
  if (lack) refuse(`${label} cannot be forked: ${entry.harness.id} has no fork of its own when ${mode}. ${lack}`);
  const tie = harnessMode.lacks?.fork_elsewhere;
  if (tie && (asked.worktree || cwd !== data.cwd)) refuse(`${label} can be forked only in its own directory. ${tie}`);
  if (given) checkRepeatable(given, harnessMode.readArgv(given).revivalArgv);
  const argv = given ?? modeOf(entry, data.mode, version).readArgv(data.argv, true).revivalArgv;
  const wish = asked.worktree && { label: name, branch: asked.worktree.branch };
  const carried = wish && (await planCarriedWorktree(new Git(data.cwd, env), data.worktree, wish));

  const amend = (planned: Descriptor): Descriptor => ({
    ...planned,
    // A variable that the parent has lost is still looked for at the fork's revivals.
    shellNames: [...new Set([...(planned.shellNames ?? []), ...data.missingVariables])].sort(),
    forkedFrom: { id: parent.id, label, cwd: data.cwd },
    facts: {
      ...planned.facts,
      forkOf: conversationOf(parent),
      model: (given ?? asked.env) ? undefined : parent.facts.model,
    },
    launch: planned.launch && { ...planned.launch, carries: carried?.source },
  });
  const launch = { ...choices, mode, cwd, harness: data.harness, argv, id, saved, terminal };
  return { launcher: { by, env, fresh: carried?.fresh, amend }, launch };
}

/** As its own worktree was set up, or as its team's would be. Otherwise the settings say. */
function setupOf({ worktree, team }: Descriptor): LaunchChoices['worktree'] {
  if (worktree?.steps) return { copy: worktree.steps.copy, setup: worktree.steps.setup, teardown: worktree.teardown };
  const table = team && existsSync(team.file) ? readTomlFile(team.file, teamFile).worktree : undefined;
  return typeof table === 'object' ? table : undefined;
}

function refuse(message: string): never {
  throw new NexusError('not_possible', message);
}
