// Commits to another machine and back, in packs over the link.
import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { basename } from 'node:path';
import pLimit from 'p-limit';
import { newId } from '../../../protocol/ids.js';
import { LIMITS } from '../../../protocol/limits.js';
import { CHUNK_BYTES, type Store } from '../../../protocol/posting.js';
import type { StoredTask } from '../../../protocol/stored-task.js';
import type { Daemon } from '../../daemon.js';
import { isAncestor, tipOf } from '../../landing/fork.js';
import {
  knownAmong,
  missingOf,
  shallowEnds,
  takeCheckedPack,
  tooLarge,
  UnfitWork,
  withPackFile,
  writePack,
} from '../../landing/packs.js';
import type { FarMachine } from '../../machines/far-machine.js';
import { isKill, type Git } from '../../worktrees/git.js';
import { AS_NEXUS, lineTo } from './line.js';

/** Enough to fill a link with some delay, and few enough that mail does not wait long behind them. */
const CHUNKS_AT_ONCE = 4;
/** Each costs a run of git. */
const MOST_ENDS = 200;

/** Not by the hostname, which two machines may share, and which changes with a laptop's network. */
export function storeOf({ machines, tasks }: Daemon, task: StoredTask): Store {
  const { repository, common } = tasks.origins.of(task);
  const key = createHash('sha256').update([machines.ownId, common].join('\0')).digest('hex').slice(0, 16);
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
    const theirs = await machine.call('openStore', { store, isSha256: tip.length === 64, committer }, AS_NEXUS);
    const shallow = shallowEnds(git);
    const deepened = await deepenedOf(git, theirs.shallow, shallow, tip);
    // Its commits no longer stand for all that comes before them.
    const has = deepened.length > 0 ? [] : theirs.has;
    const pack = await withPackFile(daemon.home, async (file) =>
      (await writePack(git, file, [tip, commit], has)) ? upload(machine, store, file) : null,
    );
    await machine.call('takePack', { store, pack, shallow, deepened, into: task.into, tip }, AS_NEXUS);
  });
}

/** Brings a commit of the task's author into the user's repository, under no ref. */
export async function fetchWork(daemon: Daemon, task: StoredTask, commit: string): Promise<void> {
  const { machine, id } = lineTo(daemon, task);
  const git = await daemon.tasks.origins.gitOf(task);
  const tip = await tipOf(git, task.into);
  const has = [task.base, task.commit, tip].flatMap((each) => each ?? []);
  // An import that was killed may have left the commit without all its files.
  const missing = await missingOf(git, commit).catch((error: unknown) => {
    if (isKill(error)) throw error;
    return [commit];
  });
  if (missing.length > 0) {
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

/** Where the history of that tip ends over there, and has been fetched further here since. */
async function deepenedOf(git: Git, theirs: string[], own: string[], tip: string): Promise<string[]> {
  const ends = new Set(own);
  const others = theirs.filter((end) => !ends.has(end)).slice(-MOST_ENDS);
  const found = [];
  for (const end of others.length > 0 ? await knownAmong(git, others) : [])
    if (await isAncestor(git, end, tip)) found.push(end);
  return found;
}
