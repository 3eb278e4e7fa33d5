import { NexusError } from '../protocol/errors.js';
import type { Session } from './session.js';

export function openDashboard(session: Session, options: { picker: boolean }): Promise<void> {
  throw new NexusError(
    'not_possible',
    `The dashboard is not built yet (${JSON.stringify([session.out.json, options])}).`,
  );
}
