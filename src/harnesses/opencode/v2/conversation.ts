import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { NexusError } from '../../../protocol/errors.js';
import { isSamePlace } from '../../../system/paths.js';
import type { BridgeContext } from '../../bridge.js';
import { listOf, maybe, text } from '../../shared/lenient.js';
import { changesIn, keepSettings, type Changes } from '../changes.js';
import { revert } from '../events.js';
import { unlessGone, type Api } from './api.js';
import type { Flags } from './argv.js';
import { inboxItem, model } from './events.js';
import { agentsIn, defaultModel, refuseUnknown } from './setup.js';

const IMPORT_POLL_MS = 250;
const IMPORTED =
  'This conversation began in OpenCode 1. It goes on from the copy that OpenCode 2 made at its first start, ' +
  'which lacks any turn that OpenCode 1 ran after that.';

export const session = z.object({
  id: z.string(),
  agent: text,
  model: maybe(model),
  revert,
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
  const { revival, resumeId, forkOf, state, cwd } = context;
  const wanted = revival ? resumeId : (flags.session ?? (flags.continues ? await latestIn(api, cwd) : resumeId));
  const found = wanted ? await findOnceImported(api, wanted) : undefined;
  if (wanted && !found && !forkOf) context.emit({ type: 'resume_failed' });
  if (found && revival && state.generation !== 2) context.emit({ type: 'notice', text: IMPORTED });

  const changes = changesIn(context);
  if (revival)
    await refuseUnknown(api, {
      directory: cwd,
      model: changes.model ? flags.model : undefined,
      agent: changes.agent ? flags.agent : undefined,
    });
  const parent = found ? flags.forks && found.id : forkOf;
  const opened = parent ? await fork(api, parent) : found;
  if (opened) {
    await dropOldMail(api, opened.id);
    // One that the argv has named works on in its own directory.
    if (found ? revival && changes.cwd : forkOf) await move(api, opened, cwd);
    await applyFlags(api, opened, cwd, flags, changes);
  }
  keepSettings(context);
  return opened?.id ?? null;
}

async function findOnceImported(api: Api, id: string): Promise<Session | undefined> {
  return (await findSession(api, id)) ?? untilImported(api).then(() => findSession(api, id));
}

async function fork(api: Api, id: string): Promise<Session> {
  if (!(await findOnceImported(api, id)))
    throw new NexusError('launch_failed', `OpenCode has no conversation ${id} to fork.`);
  return session.parse(await api.call('POST', `/session/${id}/fork`, {}));
}

/** OpenCode does it in a turn that asks no model, and that is over before the bridge begins to listen. */
async function move(api: Api, { id, location }: Session, directory: string): Promise<void> {
  if (isSamePlace(location.directory, directory)) return;
  await api.call('POST', `/session/${id}/move`, { directory });
  await api.call('POST', `/experimental/session/${id}/wait`);
  if (!isSamePlace((await findSession(api, id))?.location.directory ?? '', directory))
    throw new NexusError('launch_failed', `OpenCode did not move its conversation to ${directory}.`);
}

/** In place of a flag that has been taken out comes the default. */
async function applyFlags(
  api: Api,
  { id, agent: own }: Session,
  directory: string,
  flags: Flags,
  changes: Changes,
): Promise<void> {
  const agent = changes.agent ? (flags.agent ?? (await agentsIn(api, directory))[0]?.id) : undefined;
  if (agent && agent !== own) await api.call('POST', `/session/${id}/agent`, { agent });
  const model = changes.model && (flags.model ?? (await defaultModel(api, { directory, agent: agent ?? own })));
  if (model) await api.call('POST', `/session/${id}/model`, { model });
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
