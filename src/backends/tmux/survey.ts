import { disown, SHOW_ENVIRONMENT } from './identity.js';
import { AGENT_MARK, HOME_MARK, OWNER_MARK } from './pane.js';
import { isServerGone, runTmux, TmuxError, type Server } from './server.js';
import { fieldFormat, readFields } from './syntax.js';

const FIELDS = [
  ...(['pid', 'start_time', 'session_id', 'session_attached', 'window_id', 'window_index', 'window_panes'] as const),
  ...(['window_active', 'window_active_clients', 'window_zoomed_flag', 'pane_id', 'pane_index', 'pane_pid'] as const),
  ...(['pane_active', 'pane_width', 'pane_height', 'pane_dead', 'pane_in_mode', 'history_size'] as const),
  ...([AGENT_MARK, OWNER_MARK, HOME_MARK, 'session_name', 'window_name', 'pane_current_path'] as const),
] as const;
const ROW = 'pane\t';

/** One pane in one session. A linked window is listed in each of its sessions. */
export type PaneRow = Record<(typeof FIELDS)[number], string>;

/** Every pane of the server, which is then fit to get another. None when no server runs. */
export async function survey(server: Server): Promise<PaneRow[]> {
  const listing = ['list-panes', '-a', '-F', ROW + fieldFormat(FIELDS)];
  const printed = await runTmux(server, [SHOW_ENVIRONMENT, listing]).catch((error: unknown) => {
    if (isServerGone(error)) return '';
    // So says a server that has no session.
    if (error instanceof TmuxError && /no current target|no sessions/.test(error.reason)) return error.printed;
    throw error;
  });
  await disown(server, printed);
  return printed
    .split('\n')
    .flatMap((line) => (line.startsWith(ROW) ? readFields(FIELDS, line.slice(ROW.length)) : []));
}
