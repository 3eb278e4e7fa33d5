// Checks out a new worktree's submodules.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { SUBMODULE_MODE } from './changes.js';
import type { Git } from './git.js';
import { FETCHED_REFS } from './survey.js';

/**
 * `git` is in the new checkout, and `source` is the user's own. A submodule that they have comes from there, which
 * needs no network and has their unpushed commits. One that they do not have may fail, and is only reported.
 */
export async function checkOutSubmodules(git: Git, source: string, report: Report): Promise<void> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return;
  const listed = (await git.ask('worktree', 'list', '--porcelain')) ?? '';
  const others = listed.match(/(?<=^worktree ).*/gm) ?? [];
  await checkOutAll(git, { source, others }, report);
}

type Report = (text: string) => void;

/** The same folder in the user's checkout, and in the repository's other worktrees. */
interface Copies {
  source: string;
  others: string[];
}

async function checkOutAll(git: Git, { source, others }: Copies, report: Report): Promise<void> {
  for (const submodule of await submodulesOf(git)) {
    const { path } = submodule;
    const folder = join(git.cwd, path);
    const copies = { source: join(source, path), others: others.map((other) => join(other, path)) };
    // One with files was done before a cut, and may have been worked in since.
    const hasNoFiles = (): boolean => readdirSync(folder).every((entry) => entry === '.git');
    try {
      if (hasNoFiles()) {
        report(`Checking out the submodule ${path}…`);
        await checkOut(git, submodule, copies);
      }
    } catch (error) {
      // This is only a pointer to the clone. With it, every file of the submodule would count as deleted.
      if (hasNoFiles()) rmSync(join(folder, '.git'), { force: true });
      if (isCheckout(copies.source)) throw error;
      report(`The submodule ${path} stays empty, as in ${source}. ${messageOf(error)}`);
    }
    if (isCheckout(folder)) await checkOutAll(git.in(folder), copies, report);
  }
}

export function isCheckout(folder: string): boolean {
  return existsSync(join(folder, '.git'));
}

interface Submodule {
  name: string;
  path: string;
}

/** Without those that a sparse checkout leaves out. */
async function submodulesOf(git: Git): Promise<Submodule[]> {
  if (!existsSync(join(git.cwd, '.gitmodules'))) return [];
  const listed = await git.ask('config', '-z', '--file', '.gitmodules', '--get-regexp', '^submodule\\..*\\.path$');
  const links = (await git.list('ls-files', '-z', '--stage')).filter((line) => line.startsWith(SUBMODULE_MODE));
  return [...(listed ?? '').matchAll(/submodule\.([^\0]*)\.path\n([^\0]*)/g)]
    .map(([, name = '', path = '']) => ({ name, path }))
    .filter(({ path }) => links.some((line) => line.endsWith(`\t${path}`)) && existsSync(join(git.cwd, path)));
}

const UPDATE = ['--literal-pathspecs', 'submodule', 'update', '--init', '--no-recommend-shallow'];

async function checkOut(git: Git, submodule: Submodule, { source, others }: Copies): Promise<void> {
  const { path } = submodule;
  const inner = git.in(join(git.cwd, path));
  const commit = await git.run('rev-parse', `:0:${path}`);
  await (isCheckout(source) ? cloneCopy(git, submodule, source) : cloneRemote(git, submodule));
  if (isCheckout(inner.cwd)) await borrowCommit(inner, commit, others);
  // It fetches only if no copy has the commit. A clone that was cut short has its HEAD and no files.
  await git.run(...UPDATE, '--force', '--', path).catch(async (error: unknown) => {
    if (!isCheckout(inner.cwd) || (await inner.commit(commit))) throw error;
    const missing = `The submodule ${path} is at ${commit.slice(0, 12)}, which is in no checkout here and could not be fetched.`;
    throw new NexusError(
      'launch_failed',
      `${missing} Have it pushed, or launch with another --base.\n${messageOf(error)}`,
    );
  });
  if (isCheckout(inner.cwd))
    await inner.run('fetch', '--no-tags', '--no-recurse-submodules', '.', `+HEAD:${FETCHED_REFS}/head`, ...ALL_REFS);
}

async function cloneCopy(git: Git, { name, path }: Submodule, source: string): Promise<void> {
  await git.run('--literal-pathspecs', 'submodule', 'init', '--', path);
  // The path is the user's own checkout. The address in .gitmodules is never fetched with this allowance.
  const settings = { [`submodule.${name}.url`]: source, 'protocol.file.allow': 'always' };
  const overrides = Object.entries(settings).flatMap((setting) => ['-c', setting.join('=')]);
  await git.ask(...overrides, ...UPDATE, '--no-fetch', '--', path);
  const folder = join(git.cwd, path);
  if (isCheckout(folder)) await takeRemote(git.in(folder), source, await git.run('config', `submodule.${name}.url`));
}

/** A clone that lacks the commit is no failure yet. */
async function cloneRemote(git: Git, { path }: Submodule): Promise<void> {
  await git.run(...UPDATE, '--no-fetch', '--', path).catch((error: unknown) => {
    if (!isCheckout(join(git.cwd, path))) throw error;
  });
}

/** Another agent may have made the commit, and have been merged without pushing it. */
async function borrowCommit(inner: Git, commit: string, others: string[]): Promise<void> {
  for (const other of others.filter(isCheckout)) {
    if (await inner.commit(commit)) return;
    await inner.ask('fetch', '--no-tags', '--no-recurse-submodules', other, commit);
  }
}

const ALL_REFS = ['heads', 'tags'].map((kind) => `+refs/${kind}/*:${FETCHED_REFS}/${kind}/*`);

/** Makes a clone of their copy look like one of the real remote. */
async function takeRemote(inner: Git, theirs: string, url: string): Promise<void> {
  const [remote = 'origin'] = await inner.list('remote');
  await inner.ask('remote', 'set-head', remote, '--delete');
  const branches = `+refs/remotes/origin/*:refs/remotes/${remote}/*`;
  await inner.run('fetch', '--prune', '--no-tags', '--no-recurse-submodules', theirs, branches);
  await inner.run(
    'remote',
    'set-url',
    '--',
    remote,
    (await inner.in(theirs).ask('config', 'remote.origin.url')) ?? url,
  );
}
