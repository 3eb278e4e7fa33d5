import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import type { BridgeContext } from '../../bridge.js';
import { listOf, maybe, text } from '../../shared/lenient.js';
import { unlessGone, type Api } from './api.js';
import type { Flags } from './argv.js';
import { inboxItem, model } from './events.js';

const IMPORT_POLL_MS = 250;
const IMPORTED =
  'This conversation began in OpenCode 1. It goes on from the copy that OpenCode 2 made at its first start, ' +
  'which lacks any turn that OpenCode 1 ran after that.';

export const session = z.object({
  id: z.string(),
  agent: text,
  model: maybe(model),
  location: z.object({ directory: z.string() }),
});
export type Session = z.infer<typeof session>;

const waiting = listOf(inboxItem.extend({ id: z.string() }));
const importing = z.object({ status: z.literal('running') });

export async function findSession(api: Api, id: string): Promise<Session | undefined> {
  return session.optional().parse(await api.call('GET', `/session/${encodeURIComponent(id)}`).catch(unlessGone));
}

/** The conversation that this run goes on with, or null for a fresh one. */
export async function openConversation(api: Api, context: BridgeContext, flags: Flags): Promise<string | null> {
  const { revival, resumeId, state } = context;
  const wanted = revival ? resumeId : (flags.session ?? (flags.continues ? await latestIn(api, context.cwd) : null));
  if (!wanted) return null;
  const found = (await findSession(api, wanted)) ?? (await untilImported(api).then(() => findSession(api, wanted)));
  if (!found) {
    context.emit({ type: 'resume_failed' });
    return null;
  }
  const { id } = flags.forks ? session.parse(await api.call('POST', `/session/${found.id}/fork`, {})) : found;
  if (revival && state.generation !== 2) context.emit({ type: 'notice', text: IMPORTED });
  if (!revival && flags.agent) await api.call('POST', `/session/${id}/agent`, { agent: flags.agent });
  if (!revival && flags.model) await api.call('POST', `/session/${id}/model`, { model: flags.model });
  await dropOldMail(api, id);
  return id;
}

async function latestIn(api: Api, directory: string): Promise<string | undefined> {
  await untilImported(api);
  const query = new URLSearchParams({ directory, parentID: 'null', order: 'desc', limit: '1' });
  return listOf(session).parse(await api.call('GET', `/session?${query.toString()}`))[0]?.id;
}

/** At its first start OpenCode 2 copies the conversations of OpenCode 1, in the background and with no event. */
async function untilImported(api: Api): Promise<void> {
  const status = (): Promise<unknown> => api.call('GET', '/experimental/migration/v1').catch(unlessGone);
  while (importing.safeParse(await status()).success) await sleep(IMPORT_POLL_MS);
}

/** An inbox outlives its server. Mail that the last run left there has failed, and must not be read as well. */
async function dropOldMail(api: Api, id: string): Promise<void> {
  for (const item of waiting.parse(await api.call('GET', `/session/${id}/inbox`))) {
    if (item.payload.metadata?.nexus) await api.call('DELETE', `/session/${id}/inbox/${item.id}`);
  }
}
