// An agent's terminal, for a person whose own is on another machine.
import { backendFor } from '../../backends/registry.js';
import { codeOf } from '../../protocol/errors.js';
import type { ViewItem } from '../../protocol/terminal.js';
import { within } from '../../system/deferred.js';
import { FarViewer } from '../agents/far-viewer.js';
import type { Handlers } from './call.js';
import { locate } from './control.js';

/** A terminal closes a moment before the end of its host is known, and its last output may come a moment after. */
const LAST_WORDS_MS = 1000;

export const viewHandlers: Handlers<'view' | 'viewInput'> = {
  async view({ agent, id, size, revive }, call) {
    const { daemon, connection, emitAll } = call;
    const { signal } = connection;
    const member = daemon.roster.find(agent);
    const running = revive ? await locate(member, call) : daemon.views.attachable(member);
    if (!running) return { running: false };
    const isOver = (): boolean => member.removed || member.data.runtime?.id !== running.runtimeId;
    const left = new AbortController();
    const hasLeft = AbortSignal.any([signal, left.signal]);
    const over = Promise.allSettled([daemon.events.until(member, isOver, hasLeft)]);
    // Only a viewer that has gone takes no item.
    const show = (item: ViewItem): Promise<void> => emitAll([item]).catch(() => left.abort());
    try {
      const relay = await backendFor(running.backend).relay?.(running, { size, show });
      if (!relay) return { running: false };
      member.farViewers.set(id, new FarViewer(relay, () => void show({ type: 'attended' })));
      try {
        await Promise.race([relay.ended, over.then(() => within(hasLeft.aborted ? 0 : LAST_WORDS_MS, relay.ended))]);
      } finally {
        member.farViewers.delete(id);
        relay.close();
      }
      await within(LAST_WORDS_MS, over);
    } catch (error) {
      if (codeOf(error) === 'not_possible') await within(LAST_WORDS_MS, over);
      if (!isOver()) throw error;
    } finally {
      left.abort();
    }
    return { running: !isOver() };
  },

  viewInput({ agent, id, count, input }, { daemon }) {
    daemon.roster.find(agent).farViewers.get(id)?.take(count, input);
    return null;
  },
};
