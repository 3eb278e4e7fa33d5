import { setTimeout as delay } from 'node:timers/promises';
import type { HostRequest } from '../backend.js';
import { freeSessionName } from './names.js';
import { newWindow, open, takeOver, withHost, type Opened } from './open.js';
import { HOME_MARK, homeMark, OWNER_MARK } from './pane.js';
import type { TmuxPlace } from './place.js';
import { restoredApart } from './restored.js';
import { isServerGone, TmuxError } from './server.js';
import { survey, type PaneRow } from './survey.js';
import { when, type TmuxCommand } from './syntax.js';
import type { Unused } from './unused.js';

const ATTEMPTS = 5;
const RETRY_MS = 100;
const DEFAULT_SIZE = { columns: 120, rows: 40 };

/** Opens the pane in a session of the agent's own. Undefined if the server would end with its last client. */
export async function openInOwnSession(
  request: HostRequest,
  place: TmuxPlace,
  known: PaneRow[],
  unused: Unused[],
): Promise<Opened | undefined> {
  const unlessFleeting = (commands: TmuxCommand[]): Promise<Opened | undefined> =>
    open(request, place, [['start-server'], when('#{?exit-unattached,0,1}', commands)]);
  const session = ownSession(request, known);
  const shell = unused.find(({ pane }) => pane.session_id === session);
  const replaced = shell && (await unlessFleeting([takeOver(request, shell)]));
  if (replaced) return replaced;

  for (let attempt = 1, panes = known; ; attempt++, panes = await survey(place)) {
    try {
      return await unlessFleeting(sessionCommands(request, place, panes));
    } catch (error) {
      // A server on its way out drops new clients, and a session may come or go between the look and the act.
      const raced = error instanceof TmuxError && /duplicate session|can't find session/.test(error.reason);
      if (!(raced || isServerGone(error)) || attempt === ATTEMPTS) throw error;
      await delay(RETRY_MS * attempt);
    }
  }
}

/** Makes a session the agent's. With -q, since a hook of the user's may have renamed it. */
export function claimSession({ home, sessionId }: HostRequest, target: string): TmuxCommand[] {
  const options = { 'destroy-unattached': 'off', [OWNER_MARK]: sessionId, [HOME_MARK]: homeMark(home) };
  return Object.entries(options).map((option) => ['set-option', '-q', '-t', target, ...option]);
}

/** Its earlier session lives on if the user opened a window there, and comes back if a plugin restores it. */
function ownSession({ home, sessionId, label }: HostRequest, panes: PaneRow[]): string | undefined {
  const earlier = panes.find(
    (pane) => pane[OWNER_MARK] === sessionId && ['', homeMark(home)].includes(pane[HOME_MARK]),
  );
  return (earlier ?? restoredApart(panes, label)[0])?.session_id;
}

function sessionCommands(request: HostRequest, place: TmuxPlace, panes: PaneRow[]): TmuxCommand[] {
  const session = ownSession(request, panes);
  if (session) return [newWindow(request, session)];

  const name = freeSessionName(request.label, panes);
  const { columns, rows } = place.size ?? DEFAULT_SIZE;
  return [
    withHost(request, ['new-session', '-s', name, '-n', request.label, '-x', `${columns}`, '-y', `${rows}`]),
    // At once, or destroy-unattached would end it.
    ...claimSession(request, `=${name}:`),
  ];
}
