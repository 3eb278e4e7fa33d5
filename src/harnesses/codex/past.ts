import * as z from 'zod';
import { jsonObject } from '../../protocol/agent.js';
import type { PastTurn } from '../bridge.js';
import { listOf, maybe } from '../shared/lenient.js';
import { pastItems } from '../shared/past.js';
import type { AppServer } from './app-server.js';
import { itemCompleted } from './items.js';

const PAGE = 25;

const storedTurn = z.object({ id: z.string(), startedAt: maybe(z.number()), items: listOf(jsonObject) });
const page = z.object({ data: listOf(storedTurn), nextCursor: z.string().nullish() });

/** The turns of a thread up to this one, which is left out if the bridge has reported it `live`. */
export async function readPast(
  server: Pick<AppServer, 'request'>,
  threadId: string,
  latest: { id: string; live: boolean },
): Promise<PastTurn[]> {
  const turns: PastTurn[] = [];
  let cursor: string | null | undefined;
  do {
    const params = { threadId, cursor, limit: PAGE, sortDirection: 'asc', itemsView: 'full' };
    const { data, nextCursor } = page.parse(await server.request('thread/turns/list', params));
    for (const turn of data) {
      if (turn.id !== latest.id || !latest.live) turns.push(pastTurn(turn));
      if (turn.id === latest.id) return turns;
    }
    cursor = nextCursor;
  } while (cursor);
  return turns;
}

function pastTurn({ startedAt = 0, items }: z.infer<typeof storedTurn>): PastTurn {
  // With its client id, a prompt that carried mail would be only a receipt.
  const events = items.flatMap((item) => itemCompleted({ ...item, clientId: undefined }));
  return { at: new Date(startedAt * 1000).toISOString(), items: pastItems(events) };
}
