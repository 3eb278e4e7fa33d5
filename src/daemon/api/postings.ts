// The requests of a machine that has put the author of a task here.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { setImmediate as nextTick } from 'node:timers/promises';
import { isFar } from '../../protocol/address.js';
import { NexusError } from '../../protocol/errors.js';
import { CHUNK_BYTES, type PostingResults, type PostingSight } from '../../protocol/posting.js';
import { isMember } from '../../protocol/principal.js';
import { withPackFile, writePack } from '../landing/packs.js';
import { change, post, tell } from '../tasks/posted/author.js';
import { finishPack, openStore, putPack, storeGit } from '../tasks/posted/stores.js';
import { drop, merge, snapshotOf, submitWork } from '../tasks/posted/work.js';
import type { Handlers } from './call.js';

export const postingHandlers: Handlers<keyof PostingResults> = {
  async postings(_, { daemon, connection: { signal }, emitAll }) {
    const { postings } = daemon.tasks;
    const due = new Set(postings.ids());
    const shown = new Map<string, string>();
    const isNews = ({ serial, ...sight }: PostingSight): boolean => {
      const before = shown.get(sight.id);
      return shown.set(sight.id, JSON.stringify(sight)).get(sight.id) !== before;
    };
    const note = (id: string): void => void due.add(id);
    postings.news.on('changed', note);
    try {
      for (let isFirst = true; ; isFirst = false) {
        const sights = [...due].map((id) => postings.sightOf(id)).filter(isNews);
        due.clear();
        if (isFirst || sights.length > 0) await emitAll([sights]);
        if (due.size === 0) await once(postings.news, 'changed', { signal });
        // The end of a turn is several changes, and only the last state counts.
        await nextTick(undefined, { signal });
      }
    } finally {
      postings.news.off('changed', note);
    }
  },

  openStore: (request, { daemon: { home, tasks }, connection: { env } }) =>
    tasks.turns.take(request.store.key, () => openStore(home, request, env)),

  putPack: (request, { daemon }) => (putPack(daemon.home, request), null),

  async takePack(request, { daemon: { home, tasks }, connection: { env } }) {
    await tasks.turns.take(request.store.key, () => finishPack(home, request, env));
    return null;
  },

  async post(request, { daemon, connection: { env, signal } }) {
    const launch = daemon.tasks.turns.take(`launch ${request.id}`, () => post(daemon, request, env));
    await launch.catch(async (error: unknown) => {
      // That is no failure of the launch. The caller sees the link go, and finishes it with the next daemon.
      if (daemon.leaving && !signal.aborted) await once(signal, 'abort');
      throw error;
    });
    return daemon.tasks.postings.sightOf(request.id);
  },

  async tellPosted(request, { daemon, by }) {
    if (isMember(by) && !isFar(by.id)) throw new NexusError('forbidden', `That is not for ${by.label} to ask.`);
    await tell(daemon, by, request);
    return daemon.tasks.postings.sightOf(request.id);
  },

  async changePosted(request, { daemon, connection: { env } }) {
    await change(daemon, request, env);
    return daemon.tasks.postings.sightOf(request.id);
  },

  postedWork({ id, submit }, { daemon, connection: { env } }) {
    const { postings, turns } = daemon.tasks;
    return turns.take(id, async () => {
      const posting = postings.get(id);
      const summary = posting?.report?.ok ? posting.report.text : null;
      if (!posting) return null;
      return submit ? submitWork(daemon, posting, env, summary) : snapshotOf(daemon, posting, env);
    });
  },

  mergePosted(request, { daemon, connection: { env } }) {
    const { postings, turns } = daemon.tasks;
    return turns.take(request.id, () => merge(daemon, postings.find(request.id), request, env));
  },

  packPosted: ({ id, commit, has }, { daemon: { home, tasks }, connection: { env }, emitAll }) =>
    withPackFile(home, async (file) => {
      if (!(await writePack(storeGit(home, tasks.postings.find(id).store, env), file, [commit], has))) return null;
      for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES }))
        await emitAll([(chunk as Buffer).toString('base64')]);
      return null;
    }),

  dropPosted({ id, brought }, { daemon, connection: { env } }) {
    const { postings, turns } = daemon.tasks;
    return turns.take(id, async () => {
      const posting = postings.get(id);
      return { worktreeKept: posting ? await drop(daemon, posting, brought, env) : null };
    });
  },
};
