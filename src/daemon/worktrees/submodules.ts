// Checks out a new worktree's submodules.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../protocol/errors.js';
import { SUBMODULE_MODE } from './changes.js';
import type { Git } from './git.js';
import { FETCHED_REFS } from './survey.js';

/**
 * `git` is in the new checkout, and `source` is the user's own. A submodule that they have comes from there, which
 * needs no network and has their unpushed commits. One that they do not have may fail, and is only reported.
 */
export async function checkOutSubmodules(git: Git, source: string, report: (text: string) => void): Promise<void> {
  for (const { name, path } of await submodulesOf(git)) {
    const [folder, theirs] = [join(git.cwd, path), join(source, path)];
    const isInUse = existsSync(join(theirs, '.git'));
    try {
      // One with files was done before a cut, and may have been worked in since.
      if (readdirSync(folder).every((entry) => entry === '.git')) {
        report(`Checking out the submodule ${path}…`);
        await checkOut(git, { name, path }, isInUse ? theirs : undefined);
      }
    } catch (error) {
      if (isInUse) throw error;
      report(`The submodule ${path} stays empty, as in ${source}. ${messageOf(error)}`);
    }
    if (existsSync(join(folder, '.git'))) await checkOutSubmodules(git.in(folder), theirs, report);
  }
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

async function checkOut(git: Git, { name, path }: Submodule, theirs: string | undefined): Promise<void> {
  const update = ['--literal-pathspecs', 'submodule', 'update', '--init', '--no-recommend-shallow'];
  const inner = git.in(join(git.cwd, path));
  const isCloned = (): boolean => existsSync(join(inner.cwd, '.git'));
  if (theirs !== undefined) {
    await git.run('--literal-pathspecs', 'submodule', 'init', '--', path);
    // The path is the user's own checkout. The address in .gitmodules is never fetched with this allowance.
    const settings = { [`submodule.${name}.url`]: theirs, 'protocol.file.allow': 'always' };
    const overrides = Object.entries(settings).flatMap((setting) => ['-c', setting.join('=')]);
    await git.ask(...overrides, ...update, '--no-fetch', '--', path);
    if (isCloned()) await takeRemote(inner, theirs, await git.run('config', `submodule.${name}.url`));
  }
  // It fetches only if their copy lacks the commit. A clone that was cut short has its HEAD and no files.
  await git.run(...update, '--force', '--', path);
  if (isCloned())
    await inner.run('fetch', '--no-tags', '--no-recurse-submodules', '.', `+HEAD:${FETCHED_REFS}/head`, ...ALL_REFS);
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
