// The bare repositories that this machine keeps for the tasks of others. None of the user's own is touched.
import { closeSync, constants, existsSync, openSync, renameSync, rmSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateDirectory, paths } from '../../../install/home.js';
import type { Request } from '../../../protocol/daemon-api.js';
import type { PostingResults, Store } from '../../../protocol/posting.js';
import { replaceFile } from '../../../store/durable.js';
import { realPath } from '../../../system/paths.js';
import type { Environment } from '../../../system/programs.js';
import { shallowEnds, takePack } from '../../landing/packs.js';
import { Git } from '../../worktrees/git.js';
import { clearSharedLocks } from '../../worktrees/locks.js';

const MOST_TIPS = 200;
/** It has no remote to ask for large files, and one that it made into a pointer would stay behind. */
const WITHOUT_LFS = {
  'filter.lfs.clean': '',
  'filter.lfs.smudge': '',
  'filter.lfs.process': '',
  'filter.lfs.required': 'false',
};

export function storePath(home: string, { key, name }: Store): string {
  return join(paths.repositories(realPath(home)), key, `${name}.git`);
}

/** The user's settings may keep git from finding a bare repository by itself. */
export function storeGit(home: string, store: Store, env: Environment): Git {
  const path = storePath(home, store);
  return new Git(path, env, { variables: { GIT_DIR: path } });
}

/** Its owner sends one pack at a time, so any that is left here was cut short. */
export async function openStore(
  home: string,
  { store, isSha256, committer }: Request<'openStore'>,
  env: Environment,
): Promise<PostingResults['openStore']> {
  const path = storePath(home, store);
  const incoming = incomingOf(home, store);
  rmSync(incoming, { recursive: true, force: true });
  makePrivateDirectory(incoming);
  if (!existsSync(path)) {
    const format = isSha256 ? ['--object-format=sha256'] : [];
    await new Git(incoming, env).run('init', '--quiet', '--bare', '--template=', ...format, 'new');
    renameSync(join(incoming, 'new'), path);
  }
  const git = storeGit(home, store, env);
  await clearSharedLocks(path);
  // The user of this machine may have no identity, or a key that asks for a passphrase.
  const wanted = { 'user.name': committer.name, 'user.email': committer.email, 'commit.gpgsign': 'false' };
  const set = await git.list('config', '--local', '--list');
  for (const [key, value] of Object.entries({ ...wanted, ...WITHOUT_LFS }))
    if (!set.includes(`${key}=${value}`)) await git.run('config', '--local', '--', key, value);
  const has = await git.list('for-each-ref', '--format=%(objectname)', '--sort=-committerdate', `--count=${MOST_TIPS}`);
  return { has, shallow: shallowEnds(git) };
}

export function putPack(home: string, { store, pack, offset, data }: Request<'putPack'>): void {
  const bytes = Buffer.from(data, 'base64');
  const file = openSync(join(incomingOf(home, store), pack), constants.O_WRONLY | constants.O_CREAT, 0o600);
  try {
    // A disk that fills up takes a part, and refuses only the next write.
    for (let done = 0; done < bytes.length;) done += writeSync(file, bytes, done, bytes.length - done, offset + done);
  } finally {
    closeSync(file);
  }
}

export async function finishPack(
  home: string,
  { store, pack, shallow, deepened, into, tip }: Request<'takePack'>,
  env: Environment,
): Promise<void> {
  const git = storeGit(home, store, env);
  const ends = new Set([...shallowEnds(git), ...shallow]);
  if (shallow.length > 0) setShallowEnds(git, ends);
  const file = pack && join(incomingOf(home, store), pack);
  if (file) await takePack(git, file).finally(() => rmSync(file, { force: true }));
  for (const end of deepened) ends.delete(end);
  if (deepened.length > 0) setShallowEnds(git, ends);
  await clearSharedLocks(git.cwd, into);
  await makeWayFor(git, into);
  await git.run('update-ref', `refs/heads/${into}`, tip);
}

function setShallowEnds({ cwd }: Git, ends: Set<string>): void {
  const [file, lines] = [join(cwd, 'shallow'), [...ends].map((end) => `${end}\n`)];
  if (ends.size === 0) rmSync(file, { force: true });
  else replaceFile(file, lines);
}

/** Git cannot have both "release" and "release/1", and a target that its owner has deleted is still here. */
async function makeWayFor(git: Git, branch: string): Promise<void> {
  for (const line of await git.list('for-each-ref', '--format=%(refname:strip=2) %(objectname:short)', 'refs/heads')) {
    const [other = ''] = line.split(' ');
    if (other.startsWith(`${branch}/`) || branch.startsWith(`${other}/`))
      await git.run('branch', '-M', '--', other, line.replace(/[ /]/g, '-'));
  }
}

function incomingOf(home: string, store: Store): string {
  return join(dirname(storePath(home, store)), 'incoming');
}
