import type { Origin } from './place.js';
import type { Seat } from './server.js';
import type { PaneRow } from './survey.js';
import type { TmuxCommand } from './syntax.js';

/** Narrower than this, two panes side by side would each have under 80 columns. */
const SIDE_BY_SIDE_COLUMNS = 160;

export interface Found {
  /** With all its ids filled in, for the next revival. */
  origin: Origin;
  /** Splits the launching pane, or else what is left of its window. */
  split?: TmuxCommand;
  session: string;
}

/** What is left of the place of the launch; else a session of the same name; else where the reviver sits. */
export function findOrigin(all: PaneRow[], origin: Origin, reviver?: Seat): Found | undefined {
  // A linked window is listed in each of its sessions; the one that the user sees comes first.
  const panes = all.toSorted((a, b) => Number(b.session_attached) - Number(a.session_attached));
  const seat = reviver && byIds(panes, { serverPid: reviver.serverPid, pane: reviver.target });
  return byIds(panes, origin) ?? byName(panes, origin, seat) ?? seat;
}

function byIds(all: PaneRow[], origin: Origin): Found | undefined {
  const panes = all.filter(
    ({ pid, start_time }) => pid === origin.serverPid && start_time === (origin.serverStarted ?? start_time),
  );
  const active = panes.filter((pane) => pane.pane_active === '1');
  const anchor =
    panes.find((pane) => pane.pane_id === origin.pane) ??
    active.find((pane) => pane.window_id === origin.window) ??
    active.find((pane) => `${pane.session_id}:` === origin.pane && pane.window_active === '1');
  const session = panes.find((pane) => pane.session_id === origin.session) ?? anchor;
  if (!session) return undefined;
  if (anchor) return foundAt(anchor, session);
  return { origin: { ...origin, sessionName: session.session_name }, session: session.session_id };
}

function byName(all: PaneRow[], origin: Origin, seat: Found | undefined): Found | undefined {
  const panes = all.filter((pane) => pane.session_name === origin.sessionName);
  const [session] = panes;
  if (!session) return undefined;
  const anchor = panes.find((pane) => pane.window_index === origin.windowIndex && pane.pane_active === '1');
  if (anchor) return foundAt(anchor, session);
  return seat?.session === session.session_id ? seat : { origin, session: session.session_id };
}

function foundAt(anchor: PaneRow, { session_id: session, session_name: sessionName }: PaneRow): Found {
  const direction = Number(anchor.pane_width) > SIDE_BY_SIDE_COLUMNS ? '-h' : '-v';
  const keepZoom = anchor.window_zoomed_flag === '1' ? ['-Z'] : [];
  const { pid: serverPid, start_time: serverStarted, window_id: window, pane_id: pane } = anchor;
  return {
    origin: { serverPid, serverStarted, session, window, pane, sessionName, windowIndex: anchor.window_index },
    split: ['split-window', direction, ...keepZoom, '-t', pane],
    session,
  };
}
