// Commits to another machine and back, in packs over the link.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { newId } from '../../../protocol/ids.js';
import { LIMITS } from '../../../protocol/limits.js';
import { CHUNK_BYTES, type Store } from '../../../protocol/posting.js';
import type { StoredTask } from '../../../protocol/stored-task.js';
import type { Daemon } from '../../daemon.js';
import { tipOf } from '../../landing/fork.js';
import { takeCheckedPack, tooLarge, UnfitWork, withPackFile, writePack } from '../../landing/packs.js';
import type { FarMachine } from '../../machines/far-machine.js';
import type { Git } from '../../worktrees/git.js';
import { AS_NEXUS, lineTo } from './line.js';

/** Enough to fill a link with some delay, and few enough that mail does not wait long behind them. */
const CHUNKS_AT_ONCE = 4;

export function storeOf({ home, tasks }: Daemon, task: StoredTask): Store {
  const { repository, common } = tasks.origins.of(task);
  const key = createHash('sha256').update([hostname(), home, common].join('\0')).digest('hex').slice(0, 16);
  const name = basename(repository).replace(/^\W+|[^\w.-]/g, '');
  return { key, name: name.slice(0, 64) || 'project' };
}

/** Gives the machine that tip of the target and one more commit, with whatever it lacks of their history. */
export async function supply(daemon: Daemon, task: StoredTask, tip: string, commit: string): Promise<void> {
  const { machine } = lineTo(daemon, task);
  const store = storeOf(daemon, task);
  const git = await daemon.tasks.origins.gitOf(task);
  const committer = await committerOf(git.in(daemon.tasks.origins.of(task).repository));
  // Tasks that start together would otherwise each send the whole history.
  await daemon.tasks.turns.take(`${machine.id} ${store.key}`, async () => {
    const { has } = await machine.call('openStore', { store, isSha256: tip.length === 64, committer }, AS_NEXUS);
    const pack = await withPackFile(daemon.home, async (file) =>
      (await writePack(git, file, [tip, commit], has)) ? upload(machine, store, file) : null,
    );
    await machine.call('takePack', { store, pack, shallow: shallowEnds(git), into: task.into, tip }, AS_NEXUS);
  });
}

/** Brings a commit of the task's author into the user's repository, under no ref. */
export async function fetchWork(daemon: Daemon, task: StoredTask, commit: string): Promise<void> {
  const { machine, id } = lineTo(daemon, task);
  const git = await daemon.tasks.origins.gitOf(task);
  const tip = await tipOf(git, task.into);
  const has = [task.base, task.commit, tip].flatMap((each) => each ?? []);
  // An import that was killed may have left the commit without all its files.
  const isHere = (await git.ask('rev-list', '--objects', '--quiet', `${commit}^{commit}`, '--not', '--all')) === '';
  if (!isHere) {
    await withPackFile(daemon.home, async (file) => {
      const handle = await open(file, 'a', 0o600);
      let size = 0;
      const onItem = (data: string): Promise<void> => {
        const bytes = Buffer.from(data, 'base64');
        return (size += bytes.length) > LIMITS.farWorkBytes ? Promise.reject(tooLarge()) : handle.appendFile(bytes);
      };
      await machine.call('packPosted', { id, commit, has }, { ...AS_NEXUS, onItem }).finally(() => handle.close());
      await takeCheckedPack(git, file, commit);
    });
  }
  // The id of a tag would lead to a commit too.
  if ((await git.commit(commit)) !== commit) throw new UnfitWork('What it names is no commit.');
  if (has.length > 0 && !(await git.ask('merge-base', commit, ...has)))
    throw new UnfitWork(`It shares no history with ${task.into}.`);
}

async function upload(machine: FarMachine, store: Store, file: string): Promise<string> {
  const pack = newId('m');
  const handle = await open(file);
  const limit = pLimit(CHUNKS_AT_ONCE);
  try {
    const { size } = await handle.stat();
    const offsets = Array.from({ length: Math.ceil(size / CHUNK_BYTES) }, (_, index) => index * CHUNK_BYTES);
    await limit.map(offsets, async (offset) => {
      const { buffer, bytesRead } = await handle.read(Buffer.alloc(CHUNK_BYTES), 0, CHUNK_BYTES, offset);
      await machine.call('putPack', { store, pack, offset, data: buffer.toString('base64', 0, bytesRead) }, AS_NEXUS);
    });
    return pack;
  } finally {
    limit.clearQueue();
    await handle.close();
  }
}

/** A --no-code task may be added by someone whom git does not know. */
async function committerOf(git: Git): Promise<{ name: string; email: string }> {
  const ident = (await git.ask('var', 'GIT_COMMITTER_IDENT')) ?? '';
  const [, name = 'Nexus', email = 'nexus@localhost'] = /^(.+) <(.*)>/.exec(ident) ?? [];
  return { name, email };
}

function shallowEnds({ cwd }: Git): string[] {
  const file = join(cwd, 'shallow');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}
