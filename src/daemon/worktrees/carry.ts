// A worktree that starts as another checkout stands: at its commit, with its uncommitted work. That one is only read.
import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { codeOf, NexusError } from '../../protocol/errors.js';
import type { StoredWorktree } from '../../protocol/stored.js';
import { isSamePlace } from '../../system/paths.js';
import { planBranch } from './branch.js';
import { changedFiles, readIndex, SUBMODULE_MODE, unfinishedOperation, type Checkout } from './changes.js';
import type { Git } from './git.js';
import { findRepository, type FreshWorktree } from './plan.js';
import { commonDirectory } from './site.js';
import { checkOutSubmodules, isCheckout } from './submodules.js';

/** What is staged, conflicts included, and what makes the next commit the end of a merge. */
const STATE = /^(index|sharedindex\.\w+|MERGE_(HEAD|MODE|MSG)|SQUASH_MSG)$/;

type Report = (text: string) => void;

/** `git` is in the agent's directory, and `own` is its worktree. `source` is the top of that checkout, unless it is bare. */
export async function planCarriedWorktree(
  git: Git,
  own: StoredWorktree | null,
  asked: { label: string; branch?: string },
): Promise<{ fresh: FreshWorktree; source: string | undefined }> {
  const { repository: source, within } = await findRepository(git);
  const plan = await planBranch(git, asked, []);
  if (plan.upstream || (await git.commit(`refs/heads/${plan.branch}`))) {
    throw new NexusError(
      'launch_failed',
      `The branch ${plan.branch} exists, and a fork needs a new one. Name another, as --worktree=BRANCH.`,
    );
  }
  // The other's worktree and branch may go first.
  const from = own && isSamePlace(own.path, source) ? own : { repository: source, base: plan.base };
  const common = await commonDirectory(git);
  const fresh = { ...plan, base: from.base ?? plan.base, repository: from.repository, common, within };
  return { fresh, source: isCheckout(source) ? source : undefined };
}

/**
 * `git` is in the new worktree. Files are copied as they are, past git's filters, and nothing is added to the repository.
 * It can begin again from wherever it was cut short.
 */
export async function carryWork(source: string, git: Git, report: Report): Promise<void> {
  if (!isCheckout(source))
    throw new NexusError('launch_failed', `Its worktree was to have the work in ${source}, which has gone.`);
  report(`Copying the uncommitted work in ${source}…`);
  await carry(source, git, report);
}

async function carry(source: string, git: Git, report: Report): Promise<void> {
  const [theirs, ours] = await Promise.all([checkoutOf(git.in(source)), checkoutOf(git)]);
  const index = await readIndex(theirs);
  const submodules = index.flatMap(({ mode, path }) => (mode === SUBMODULE_MODE ? path : []));
  const head = await theirs.git.run('rev-parse', 'HEAD');
  // A submodule is a clone, and may have been made before that commit.
  if (!(await git.commit(head))) await git.run('fetch', '--no-tags', '--no-recurse-submodules', source, head);
  const committed = await git.list('diff-tree', '-z', '-r', '--name-only', '--no-renames', 'HEAD', head);
  const changed = [...new Set([...committed, ...(await changedFiles(theirs, index))])];

  for (const path of changed.filter(isRepository)) report(`${join(source, path)} is a repository, and is left out.`);
  const paths = changed.filter((path) => !isRepository(path) && !submodules.includes(path));
  await mirror(theirs.tree, ours.tree, paths, git);
  for (const name of readdirSync(theirs.gitDirectory).filter((each) => STATE.test(each)))
    await cp(join(theirs.gitDirectory, name), join(ours.gitDirectory, name), { preserveTimestamps: true });
  await git.run('update-ref', 'HEAD', head);
  // The index still describes the other's files.
  await git.run('-c', 'core.fsmonitor=false', 'update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh');
  const operation = unfinishedOperation(theirs);
  if (operation && !unfinishedOperation(ours))
    report(`The unfinished ${operation} stays in ${source}. The copy has only its files.`);

  await checkOutSubmodules(git, source, report);
  for (const path of new Set(submodules)) {
    const [from, to] = [join(source, path), join(git.cwd, path)];
    if (isCheckout(from) && isCheckout(to)) await carry(from, git.in(to), report);
  }
}

async function checkoutOf(git: Git): Promise<Checkout & { tree: string }> {
  return { git, tree: realpathSync(git.cwd), gitDirectory: await git.run('rev-parse', '--absolute-git-dir') };
}

/** Git lists one that is no submodule as a folder, and nothing in it. */
function isRepository(path: string): boolean {
  return path.endsWith('/');
}

/** All go first, since a file may have become a folder, or a folder a link. */
async function mirror(from: string, to: string, paths: string[], { signal }: Git): Promise<void> {
  for (const path of paths) if (isDirect(to, path)) await rm(join(to, path), { recursive: true, force: true });
  for (const path of paths) {
    signal?.throwIfAborted();
    const found = isDirect(from, path) && lstatSync(join(from, path), { throwIfNoEntry: false });
    if (!found || found.isDirectory()) continue;
    await cp(join(from, path), join(to, path), { verbatimSymlinks: true }).catch((error: unknown) => {
      // A job in the background may have deleted it since.
      if (codeOf(error) !== 'ENOENT') throw error;
    });
  }
}

/** Its folder is there, and no link leads to it. Through one, it would be another's file. */
function isDirect(top: string, path: string): boolean {
  const folder = dirname(join(top, path));
  return existsSync(`${folder}/.`) && realpathSync(folder) === folder;
}
