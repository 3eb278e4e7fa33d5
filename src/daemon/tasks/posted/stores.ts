// The bare repositories that this machine keeps for the tasks of others. None of the user's own is touched.
import { closeSync, constants, existsSync, openSync, readFileSync, renameSync, rmSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makePrivateDirectory, paths } from '../../../install/home.js';
import type { Request } from '../../../protocol/daemon-api.js';
import type { Store } from '../../../protocol/posting.js';
import { replaceFile } from '../../../store/durable.js';
import { realPath } from '../../../system/paths.js';
import type { Environment } from '../../../system/programs.js';
import { takePack } from '../../landing/packs.js';
import { Git } from '../../worktrees/git.js';
import { clearSharedLocks } from '../../worktrees/locks.js';

const MOST_TIPS = 200;

export function storePath(home: string, { key, name }: Store): string {
  return join(paths.repositories(realPath(home)), key, `${name}.git`);
}

/** The user's settings may keep git from finding a bare repository by itself. */
export function storeGit(home: string, store: Store, env: Environment): Git {
  const path = storePath(home, store);
  return new Git(path, env, { variables: { GIT_DIR: path } });
}

/** Returns the commits that it has. Its owner sends one pack at a time, so any that is left here was cut short. */
export async function openStore(
  home: string,
  { store, isSha256, committer }: Request<'openStore'>,
  env: Environment,
): Promise<string[]> {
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
  for (const [key, value] of Object.entries(wanted))
    if (!set.includes(`${key}=${value}`)) await git.run('config', '--local', '--', key, value);
  return git.list('for-each-ref', '--format=%(objectname)', '--sort=-committerdate', `--count=${MOST_TIPS}`);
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
  { store, pack, shallow, into, tip }: Request<'takePack'>,
  env: Environment,
): Promise<void> {
  const git = storeGit(home, store, env);
  const ends = join(git.cwd, 'shallow');
  if (shallow.length > 0) {
    const known = existsSync(ends) ? readFileSync(ends, 'utf8').split('\n').filter(Boolean) : [];
    replaceFile(ends, [[...new Set([...known, ...shallow])].join('\n'), '\n']);
  }
  const file = pack && join(incomingOf(home, store), pack);
  if (file) await takePack(git, file).finally(() => rmSync(file, { force: true }));
  await clearSharedLocks(git.cwd, into);
  await git.run('update-ref', `refs/heads/${into}`, tip);
}

function incomingOf(home: string, store: Store): string {
  return join(dirname(storePath(home, store)), 'incoming');
}
