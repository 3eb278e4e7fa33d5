// Puts all that only a worktree has under one ref, before it goes.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isWithin } from '../../system/paths.js';
import type { IndexEntry } from './changes.js';
import type { Git } from './git.js';
import { commitsOnlyIn, otherRefs } from './history.js';
import { ownRefs, type Part, type Survey } from './survey.js';

export const SAVED_REFS = 'refs/nexus/saved';
/** Files in which an unfinished operation keeps commits. */
const PENDING = [
  'MERGE_HEAD',
  'MERGE_AUTOSTASH',
  'CHERRY_PICK_HEAD',
  ...['rebase-merge', 'rebase-apply'].flatMap((state) => [`${state}/autostash`, `${state}/orig-head`]),
];

/**
 * The ref's commit has the worktree's files. Its parents are HEAD, the index, every commit that would have no ref
 * left, and the same of each nested repository. Null if there is nothing to save. `git` is for the repository.
 */
export async function saveWork(
  { path, branch }: StoredWorktree,
  found: Survey,
  { git, dropsBranch, landed }: { git: Git; dropsBranch: boolean; landed?: string },
): Promise<string | null> {
  const { own, nested } = found;
  const staying = [...otherRefs(branch, { pushed: true }), `--glob=${SAVED_REFS}`, ...(landed ? [landed] : [])];
  const trail = [
    ...(own ? [...(await trailOfHead(own.git)), ...(await ownRefs(own.git)), ...pendingCommits(own)] : []),
    ...(dropsBranch
      ? [`refs/heads/${branch}`, ...(await git.list('rev-list', '-g', `refs/heads/${branch}`, '--'))]
      : []),
  ];
  const { tips } = await commitsOnlyIn(git, trail, [...staying, ...(dropsBranch ? [] : [`refs/heads/${branch}`])]);

  const inner = [];
  for (const part of nested) {
    const commit = await snapshot(part, nested, [...part.tips, ...pendingCommits(part)], `Saved from ${part.name}`);
    if (commit) inner.push(await bringOver(commit, part, git));
  }
  const whole = own ?? { git, files: [], index: [], tree: null, gitDirectory: git.cwd };
  const commit = await snapshot(whole, nested, [...tips, ...inner], `Saved from the worktree ${basename(path)}`);
  if (!commit) return null;
  const ref = `${SAVED_REFS}/${basename(path).replace(/[^\w-]+/g, '_')}-${commit.slice(0, 7)}`;
  await git.run('update-ref', ref, commit);
  return ref;
}

type Saved = Pick<Part, 'git' | 'files' | 'index' | 'tree' | 'gitDirectory'>;

async function snapshot(part: Saved, nested: Part[], commits: string[], message: string): Promise<string | undefined> {
  const { git, files } = part;
  if (files.length === 0 && commits.length === 0) return undefined;
  const head = await git.commit('HEAD');
  const parents = head ? [head] : [];
  if (files.length === 0) return git.makeCommit(`${head ?? commits[0]}^{tree}`, [...parents, ...commits], message);
  const { staged, working } = await writeTrees(part, nested);
  const isStagedApart = staged !== working && staged !== (await git.ask('rev-parse', 'HEAD^{tree}'));
  const index = isStagedApart ? [await git.makeCommit(staged, parents, `${message}: what was staged`)] : [];
  return git.makeCommit(working, [...parents, ...index, ...commits], message);
}

/** Through an index of its own, which has none of the real one's flags or conflicts, and leaves that as it is. */
async function writeTrees(part: Saved, nested: Part[]): Promise<{ staged: string; working: string }> {
  const { index, tree, gitDirectory } = part;
  const file = join(gitDirectory, 'nexus-index');
  const git = part.git.with({ variables: { GIT_INDEX_FILE: file } });
  const plain = [
    'core.sparseCheckout',
    'core.ignoreStat',
    'core.splitIndex',
    'core.fsmonitor',
    'core.safecrlf',
  ].flatMap((setting) => ['-c', `${setting}=false`]);
  const line = ({ mode, id, path }: IndexEntry): string => `${mode} ${id}\t${path}\0`;
  const ours = index.filter(({ stage }) => stage === '0' || stage === '2');
  rmSync(file, { force: true });
  try {
    await git.with({ input: ours.map(line).join('') }).run(...plain, 'update-index', '-z', '--index-info');
    const staged = await git.run('write-tree');
    if (tree === null) return { staged, working: staged };
    // Git cannot add a repository that has no commit, and each is saved apart anyway.
    const apart = nested.flatMap((each) =>
      each.tree && each.tree !== tree && isWithin(tree, each.tree) ? each.tree : [],
    );
    const skipped = apart.map((path) => `${relative(tree, path)}/`);
    const listed = await git.list(...plain, 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
    const input = listed.flatMap((path) => (skipped.includes(path) ? [] : `${path}\0`)).join('');
    await git.with({ input }).run(...plain, 'update-index', '-z', '--add', '--remove', '--replace', '--stdin');
    return { staged, working: await git.run('write-tree') };
  } finally {
    rmSync(file, { force: true });
  }
}

/** Copies a nested repository's commit into the main one. Of a shallow clone, git can copy files but no history. */
async function bringOver(commit: string, { git: inner, gitDirectory }: Part, git: Git): Promise<string> {
  const isShallow = (await inner.run('rev-parse', '--is-shallow-repository')) === 'true';
  const whole = isShallow ? await withoutHistory(commit, inner) : commit;
  const quietly = ['--no-tags', '--no-recurse-submodules', '--no-write-fetch-head', '--no-auto-gc'];
  await git.run('-c', 'protocol.version=2', 'fetch', ...quietly, gitDirectory, whole);
  return whole;
}

/** A chain of new commits with the files of each that no remote has. */
async function withoutHistory(commit: string, git: Git): Promise<string> {
  let chain: string[] = [];
  for (const each of await git.list('rev-list', '--reverse', '--topo-order', commit, '--not', '--remotes'))
    chain = [await git.makeCommit(`${each}^{tree}`, chain, await git.run('show', '-s', '--format=%B', each))];
  return chain[0] ?? commit;
}

/** Commits that were amended, reset or left behind on a detached HEAD are only here. */
async function trailOfHead(git: Git): Promise<string[]> {
  const head = await git.commit('HEAD');
  if (head) return [head, ...(await git.list('rev-list', '-g', 'HEAD', '--'))];
  // Git will not walk the reflog of a HEAD that has no commit, other than with all the rest.
  return git.list('rev-list', '--single-worktree', '--no-walk', '--reflog');
}

function pendingCommits({ gitDirectory }: Part): string[] {
  const files = PENDING.map((name) => join(gitDirectory, name)).filter(existsSync);
  return files.flatMap((file) => readFileSync(file, 'utf8').match(/^[0-9a-f]{40,64}$/gm) ?? []);
}
