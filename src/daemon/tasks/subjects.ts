// Whose work a name stands for, for `diff` and `land`.
import { isFar } from '../../protocol/address.js';
import { NexusError } from '../../protocol/errors.js';
import type { StoredTask } from '../../protocol/stored-task.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import type { Environment } from '../../system/programs.js';
import type { Member } from '../agents/member.js';
import type { Daemon } from '../daemon.js';
import { originOf } from '../environment/shell.js';
import { isAncestor, tipOf } from '../landing/fork.js';
import { Git } from '../worktrees/git.js';
import { targetOf } from './add.js';
import type { Place } from './origins.js';
import { sightOf } from './stations.js';

/** An agent with a worktree and no task. */
export interface Loose {
  member: Member;
  worktree: StoredWorktree;
}

/** An agent of a task stands for that task, unless the task only carries its work. */
export function subjectOf(daemon: Daemon, name: string): StoredTask | Loose {
  const { roster } = daemon;
  const { board, postings } = daemon.tasks;
  const posted = taskOfFarAgent(daemon, name);
  if (posted) return posted;
  const named = roster.named(name.trim().toLowerCase());
  const byId = (!named || board.ofAgent(named.id) || postings.get(named.id)) && board.get(name);
  if (byId) return byId;
  if (!named && /^(t_?)?\d+$/i.test(name.trim())) return board.find(name);
  const member = roster.find(name.trim());
  const task = board.ofAgent(member.id);
  if (task && !task.borrowed) return task;
  const posting = postings.get(member.id);
  if (posting)
    throw new NexusError(
      'not_possible',
      `${member.label} works on ${posting.task.id} of ${posting.owner}. Read and land its work on that machine.`,
    );
  if (member.data.worktree) return { member, worktree: member.data.worktree };
  throw new NexusError(
    'not_possible',
    `${member.label} has no worktree, and works in ${member.data.cwd} itself. Use git there, or launch agents with --worktree.`,
  );
}

/** The task here whose author that is, or last was. */
export function taskOfFarAgent(daemon: Daemon, name: string): StoredTask | undefined {
  const address = name.trim().toLowerCase();
  const all = isFar(name) ? [...daemon.tasks.board.file.tasks.values()] : [];
  return all.findLast(({ author, agent }) => (sightOf(daemon, author).name ?? agent) === address);
}

/** Where an agent's work goes, and from which commit it counts as its own. */
export async function bearingsOf(
  { tasks: { origins, board } }: Daemon,
  { member, worktree }: Loose,
  env: Environment,
): Promise<{ place: Place; into: string; base: string | null }> {
  const place = await origins.locate(originOf(member.data), env).catch(() => origins.locate(worktree.repository, env));
  const git = new Git(place.repository, env);
  const [, from] = /^refs\/heads\/(.+)/.exec(worktree.base ?? '') ?? [];
  const startedOn = from !== undefined && from !== worktree.branch && (await tipOf(git, from)) ? from : undefined;
  const into = await targetOf(git, origins.teamAt(place)?.work?.into ?? startedOn);
  if (into === worktree.branch) throw new NexusError('not_possible', `${member.label} works on ${into} itself.`);
  const earlier = board.lastBorrowed.get(`${place.directory}\0${worktree.branch}`);
  const last = earlier && earlier.addedAt > member.data.createdAt ? earlier : undefined;
  if (last && last.state !== 'landed') return { place, into, base: last.base };
  // After a squash, git no longer knows that the branch's earlier commits have landed.
  const landed = earlier?.state === 'landed' && earlier.commit;
  const goesOn = landed && (await isAncestor(git, landed, `refs/heads/${worktree.branch}`));
  return { place, into, base: goesOn ? landed : worktree.start };
}
