// Which branch a new worktree gets, and where that starts.
import { NexusError } from '../../protocol/errors.js';
import { flatName } from '../../protocol/scopes.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { count } from '../../text/strings.js';
import type { Git } from './git.js';
import { distance, hasLanded, shortName } from './history.js';

export type BranchPlan = Pick<StoredWorktree, 'branch' | 'base' | 'start' | 'upstream'>;

/** `notices` is told whatever a person would not expect. */
export async function planBranch(
  git: Git,
  asked: { label: string; branch?: string; base?: string },
  notices: string[],
): Promise<BranchPlan> {
  const from = await resolveBase(git, asked.base);
  const wanted = asked.branch ?? (await usualName(git, flatName(asked.label)));
  if (
    wanted.startsWith('-') ||
    wanted === 'HEAD' ||
    (await git.ask('check-ref-format', `refs/heads/${wanted}`)) === undefined
  )
    throw new NexusError('bad_usage', `${JSON.stringify(wanted)} is not a valid branch name. Choose another.`);

  const isLocal = (name: string): Promise<string | undefined> => git.commit(`refs/heads/${name}`);
  const remotes = asked.branch === undefined || (await isLocal(wanted)) ? [] : await git.list('remote');
  const spelt = remotes.find((remote) => wanted.startsWith(`${remote}/`));
  const isSpelt = spelt !== undefined && (await git.commit(`refs/remotes/${wanted}`)) !== undefined;
  const branch = isSpelt ? wanted.slice(spelt.length + 1) : wanted;
  const plan = { branch, base: from.ref, start: from.commit, upstream: null };
  if (await isLocal(branch)) return plan;

  const found = await remoteBranch(git, branch, isSpelt ? [spelt] : remotes, asked.base && from.ref);
  if (!found) return plan;
  notices.push(`${branch} is on a remote, so it starts from ${shortName(found)} and tracks it.`);
  const base = found === from.ref ? (await resolveBase(git, undefined)).ref : from.ref;
  return { branch, base, start: (await git.commit(found)) ?? null, upstream: found };
}

/** What a person should know of a branch that is there already. Undefined for a new one. */
export async function describeExisting(
  git: Git,
  { branch, base }: BranchPlan,
  baseAsked: boolean,
): Promise<string | undefined> {
  const tip = await git.commit(`refs/heads/${branch}`);
  if (!tip || !base) return undefined;
  const { ahead = 0, behind = 0 } = (await distance(git, tip, base)) ?? {};
  const merged = ahead > 0 && (await hasLanded(git, tip, [base])) ? ', which has its changes already' : '';
  const unused = baseAsked ? ' --base is only for a new branch.' : '';
  return `The branch ${branch} exists, and is used as it is: ${count(ahead, 'commit')} ahead of ${shortName(base)} and ${behind} behind${merged}.${unused}`;
}

async function resolveBase(git: Git, asked: string | undefined): Promise<{ ref: string; commit: string }> {
  const name = asked?.trim() ?? 'HEAD';
  const commit = await git.commit(name);
  if (commit) {
    const ref = await git.ask('rev-parse', '--verify', '--quiet', '--symbolic-full-name', '--end-of-options', name);
    return { commit, ref: ref?.startsWith('refs/') ? ref : commit };
  }
  if (asked === undefined)
    throw new NexusError('launch_failed', `A worktree starts from a commit, and ${git.cwd} has none. Make one first.`);
  const remote = await remoteBranch(git, name, await git.list('remote'));
  if (remote) return resolveBase(git, remote);
  throw new NexusError(
    'bad_usage',
    `--base ${JSON.stringify(asked)} is no branch, tag or commit of ${git.cwd}. Check the name, or fetch it first.`,
  );
}

/** A branch named `nexus` leaves no room for any below that name. */
async function usualName(git: Git, label: string): Promise<string> {
  return (await git.commit('refs/heads/nexus')) ? `nexus-${label}` : `nexus/${label}`;
}

/** With a `base`, only that one will do. */
async function remoteBranch(git: Git, branch: string, remotes: string[], base?: string): Promise<string | undefined> {
  const refs = remotes.map((remote) => `refs/remotes/${remote}/${branch}`).filter((ref) => !base || ref === base);
  const commits = await Promise.all(refs.map((ref) => git.ask('show-ref', '--verify', ref)));
  const found = refs.filter((_, at) => commits[at]);
  if (found.length < 2) return found[0];
  const preferred = `refs/remotes/${await git.ask('config', 'checkout.defaultRemote')}/${branch}`;
  if (found.includes(preferred)) return preferred;
  throw new NexusError(
    'bad_usage',
    `Several remotes have ${branch}. Name one of them: ${found.map(shortName).join(', ')}.`,
  );
}
