import type { Origin } from './place.js';
import { list, type Server } from './server.js';
import type { TmuxCommand } from './syntax.js';

/** Narrower than this, two panes side by side would each have under 80 columns. */
const SIDE_BY_SIDE_COLUMNS = 160;

export interface Found {
  /** With all its ids filled in, for the next revival. */
  origin: Origin;
  /** Splits the launching pane, or else what is left of its window. */
  split?: TmuxCommand;
  /** The session of the launch, if it still exists. */
  session?: string;
}

/** Looks for what is left of the place from which an agent was launched. */
export async function findOrigin(server: Server, origin: Origin): Promise<Found> {
  const ids = ['pid', 'start_time', 'session_id', 'window_id', 'pane_id'] as const;
  const looks = ['window_active', 'window_zoomed_flag', 'pane_active', 'pane_width', 'session_attached'] as const;
  const panes = (await list(server, ['list-panes', '-a'], [...ids, ...looks]))
    .filter(({ pid, start_time }) => pid === origin.serverPid && start_time === (origin.serverStarted ?? start_time))
    // A linked window is listed in each of its sessions; the one that the user sees comes first.
    .sort((a, b) => Number(b.session_attached) - Number(a.session_attached));
  const active = panes.filter((pane) => pane.pane_active === '1');
  const anchor =
    panes.find((pane) => pane.pane_id === origin.pane) ??
    active.find((pane) => pane.window_id === origin.window) ??
    active.find((pane) => `${pane.session_id}:` === origin.pane && pane.window_active === '1');
  const session = (panes.find((pane) => pane.session_id === origin.session) ?? anchor)?.session_id;
  if (!anchor) return { origin, session };

  const direction = Number(anchor.pane_width) > SIDE_BY_SIDE_COLUMNS ? '-h' : '-v';
  const keepZoom = anchor.window_zoomed_flag === '1' ? ['-Z'] : [];
  return {
    origin: { ...origin, serverStarted: anchor.start_time, session, window: anchor.window_id, pane: anchor.pane_id },
    split: ['split-window', direction, ...keepZoom, '-t', anchor.pane_id],
    session,
  };
}
