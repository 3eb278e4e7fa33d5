// Which commits are to be found nowhere else.
import type { Git } from './git.js';

/** How many of the latest branches are searched for a squashed or rebased copy. */
const MOST_TARGETS = 8;

/** Commits, and those of them from which all the rest descend. */
export interface Commits {
  count: number;
  tips: string[];
}

/** The history of `tips` that is not in that of `elsewhere`, which are arguments of `git rev-list`. */
export async function commitsOnlyIn(git: Git, tips: string[], elsewhere: string[]): Promise<Commits> {
  const options = tips.filter((tip) => tip.startsWith('--'));
  const input = tips.flatMap((tip) => (options.includes(tip) ? [] : `${tip}\n`)).join('');
  const lines = await git
    .with({ input })
    .list('rev-list', '--parents', '--ignore-missing', '--stdin', ...options, '--not', ...elsewhere, '--');
  const rows = lines.map((line) => line.split(' '));
  const parents = new Set(rows.flatMap((row) => row.slice(1)));
  return { count: rows.length, tips: rows.flatMap(([commit = '']) => (parents.has(commit) ? [] : commit)) };
}

/** Every branch and tag but this branch, and if asked but its copies on remotes. */
export function otherRefs(branch: string, { pushed }: { pushed: boolean }): string[] {
  return [`--exclude=${branch}`, '--branches', '--tags', ...(pushed ? [] : [`--exclude=*/${branch}`]), '--remotes'];
}

/** Where a branch is likely to have been merged: its base, and the branches that have moved lately. */
export async function mergeTargets(git: Git, branch: string, base: string | null): Promise<string[]> {
  const latest = await git.list(
    'for-each-ref',
    '--sort=-committerdate',
    `--count=${MOST_TARGETS * 2}`,
    '--format=%(refname)',
    'refs/heads',
    'refs/remotes',
  );
  const names = [...(base ? [base, `${base.replace('refs/heads/', '')}@{upstream}`] : []), 'HEAD', 'origin/HEAD'];
  const isOwn = (name: string): boolean => name.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') === branch;
  const own = await git.commit(`refs/heads/${branch}`);
  const candidates = [...names, ...latest].filter((name) => !isOwn(name));
  const commits = new Set(await Promise.all(candidates.map((name) => git.commit(name))));
  return [...commits].flatMap((commit) => (commit && commit !== own ? commit : [])).slice(0, MOST_TARGETS);
}

/** Whether one of the targets has a commit's changes in commits of its own, as after a squash or a rebase. */
export async function hasLanded(git: Git, tip: string, targets: string[]): Promise<boolean> {
  const treeOf = (commit: string): Promise<string> => git.run('rev-parse', `${commit}^{tree}`);
  const tree = await treeOf(tip);
  for (const target of targets) {
    const fork = await git.ask('merge-base', target, tip);
    if (!fork || fork === target || fork === tip || (await treeOf(fork)) === tree) continue;
    const isCopied = async (commit: string): Promise<boolean> =>
      (await git.list('cherry', target, commit)).every((line) => line.startsWith('-'));
    // Git before 2.38 cannot try a merge, and is left with the other two signs.
    const addsNothing = (await git.ask('merge-tree', '--write-tree', target, tip)) === (await treeOf(target));
    if (addsNothing || (await isCopied(await git.makeCommit(tree, [fork], 'Squashed')))) return true;
    // A merge may hold changes of its own, which `cherry` does not look at.
    const hasMerges = (await git.run('rev-list', '--merges', '-1', `${fork}..${tip}`)) !== '';
    if (!hasMerges && (await isCopied(tip))) return true;
  }
  return false;
}

/** What a worktree counts as ahead of: its base, or once that has gone, the repository's current branch. */
export async function baseOf(repository: Git, base: string | null): Promise<string | undefined> {
  return base !== null && (await repository.commit(base)) ? base : repository.ask('symbolic-ref', '--quiet', 'HEAD');
}

/** How far a commit is from its base. Undefined if either has gone. */
export async function distance(
  git: Git,
  tip: string,
  base: string,
): Promise<{ ahead: number; behind: number } | undefined> {
  const counts = await git.ask('rev-list', '--left-right', '--count', `${tip}...${base}`, '--');
  const [ahead = 0, behind = 0] = counts?.split('\t').map(Number) ?? [];
  return counts === undefined ? undefined : { ahead, behind };
}

export function shortName(ref: string): string {
  return ref.startsWith('refs/') ? ref.replace(/^refs\/(heads|remotes|tags)\//, '') : ref.slice(0, 7);
}
