// An agent's pane outlasts a change, so that whoever is attached stays so, and the layout around it holds.
import type { Logger } from 'winston';
import { backendFor } from '../../backends/registry.js';
import { isChanging } from '../../protocol/change.js';
import { messageOf } from '../../protocol/errors.js';
import type { Member } from './member.js';

export function keepsPlace({ data, isStartingFresh }: Member): boolean {
  const { change, stopped } = data;
  if (stopped) return false;
  return isStartingFresh || (isChanging(data) && change?.was === 'running' && !change.to.place);
}

/** If this fails, the agent only gets a new pane. */
export async function keepPlace(
  { id, label, data }: Member,
  isKept: boolean,
  { home, log }: { home: string; log: Logger },
): Promise<void> {
  await backendFor(data.backend)
    .keepPane?.({ home, sessionId: id, label, place: data.place }, isKept)
    .catch((error: unknown) => log.warn(`The pane of ${label} was not kept or let go: ${messageOf(error)}`));
}
