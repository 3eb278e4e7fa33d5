// Commits as a file, for a repository on another machine. A pack names no ref, so taking one in moves none.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { makePrivateDirectory, paths } from '../../install/home.js';
import { messageOf, NexusError } from '../../protocol/errors.js';
import { LIMITS } from '../../protocol/limits.js';
import { GitError, isKill, type Git } from '../worktrees/git.js';

/** Fewer are kept loose, as by git's own fetch. */
const LEAST_PACKED = 100;
/** A whole history may take far longer than any other command of git. */
const HISTORY_MS = 3_600_000;

/** The work that came from another machine is not taken in, and asking again would not change that. */
export class UnfitWork extends NexusError {
  constructor(message: string) {
    super('not_possible', message);
  }
}

/** Runs with the path of a file that is deleted afterwards. */
export async function withPackFile<T>(home: string, run: (file: string) => Promise<T>): Promise<T> {
  const directory = mkdtempSync(join(makePrivateDirectory(paths.transfers(home)), 'pack-'));
  try {
    return await run(join(directory, 'pack'));
  } finally {
    rmSync(directory, { recursive: true, force: true });
  }
}

/** Writes what `wanted` needs beyond those commits in `has` that are known here. False if that is nothing. */
export async function writePack(git: Git, file: string, wanted: string[], has: string[]): Promise<boolean> {
  const known = (await knownAmong(git, has)).map((commit) => `^${commit}`);
  const range = git.with({ input: lines([...wanted, ...known]) });
  const isNeeded = (await range.run('rev-list', '--max-count=1', '--stdin')) !== '';
  if (!isNeeded) return false;
  const history = range.with({ signal: AbortSignal.timeout(HISTORY_MS) });
  await fillIn(git, history);
  await history
    .with({ to: file })
    .run('pack-objects', '--quiet', '--revs', '--thin', '--delta-base-offset', '--stdout');
  return true;
}

/** With `--missing`, a partial clone does not ask its remote for the others. */
export function knownAmong(git: Git, commits: string[]): Promise<string[]> {
  return git
    .with({ input: lines(commits) })
    .list('rev-list', '--no-walk', '--ignore-missing', '--missing=allow-any', '--stdin');
}

/** The objects that it lacks of a commit, beyond what its refs hold. Throws if it lacks the commit. */
export function missingOf(git: Git, commit: string): Promise<string[]> {
  return git.list('rev-list', '--objects', '--quiet', '--missing=print', `${commit}^{commit}`, '--not', '--all');
}

/** The commits at which the history of a shallow clone ends. */
export function shallowEnds({ cwd }: Git): string[] {
  const file = join(cwd, 'shallow');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

/** By itself, a partial clone would call its remote once for each file that it lacks of that history. */
async function fillIn(git: Git, history: Git): Promise<void> {
  const promisors = await git.ask('config', '--type=bool', '--get-regexp', '^remote\\..*\\.promisor$');
  const [, remote] = /^remote\.(.+)\.promisor true$/m.exec(promisors ?? '') ?? [];
  if (!remote) return;
  const quietly = ['--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--no-auto-gc'];
  const fetch = ['-c', 'fetch.negotiationAlgorithm=noop', 'fetch', ...quietly, '--filter=blob:none', '--stdin'];
  // One without trees knows its files only once it has those.
  for (let round = 0; round < 2; round++) {
    const missing = await history.list('rev-list', '--objects', '--quiet', '--missing=print', '--stdin');
    if (missing.length === 0) return;
    const input = lines(missing.map((line) => line.slice(1)));
    await history
      .with({ input })
      .run(...fetch, '--', remote)
      .catch((error: unknown) => {
        if (isKill(error)) throw error;
        throw new NexusError(
          'not_possible',
          `Another machine needs the history that this partial clone lacks, and its remote ${remote} did not give it. Make "git fetch" work with no prompt.\n${messageOf(error)}`,
        );
      });
  }
}

/** For a pack from a machine that is trusted. */
export async function takePack(git: Git, file: string): Promise<void> {
  await git.with({ from: file, signal: AbortSignal.timeout(HISTORY_MS) }).run('index-pack', '--stdin', '--fix-thin');
}

/** For any other. It is examined beside the repository, which gets none of it unless all is sound and has that commit. */
export async function takeCheckedPack(git: Git, file: string, commit: string): Promise<void> {
  const objects = `${file}.objects`;
  mkdirSync(join(objects, 'pack'), { recursive: true });
  const own = resolve(git.cwd, await git.run('rev-parse', '--git-path', 'objects'));
  const alone = git.with({ variables: { GIT_OBJECT_DIRECTORY: objects, LC_ALL: 'C' } });
  const beside = alone.with({ variables: { GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(own) } });
  try {
    await beside.with({ from: file }).run('index-pack', '--stdin', '--fix-thin', '--strict');
    if ((await missingOf(beside, commit)).length > 0)
      throw new UnfitWork("It does not pass git's own checks: some of its files are missing.");
  } catch (error) {
    if (!(error instanceof GitError) || error.wasKilled || /No space left|quota exceeded/.test(error.output))
      throw error;
    throw new UnfitWork(`It does not pass git's own checks: ${error.output.trim().slice(-500)}`);
  }
  const sizes = await alone.list('cat-file', '--batch-all-objects', '--batch-check=%(objectsize)');
  if (sizes.reduce((sum, size) => sum + Number(size), 0) > LIMITS.farWorkBytes) throw tooLarge();
  await (sizes.length < LEAST_PACKED ? git.with({ from: file }).run('unpack-objects', '-q') : takePack(git, file));
}

export function tooLarge(): UnfitWork {
  return new UnfitWork(`Its new files and commits are over the limit of ${LIMITS.farWorkBytes / 2 ** 20} MiB.`);
}

function lines(texts: string[]): string {
  return texts.map((text) => `${text}\n`).join('');
}
