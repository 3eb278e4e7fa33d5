import { within } from '../../system/deferred.js';
import { oneLine } from '../../text/strings.js';
import { list, outsideTmux, runIfUp, type Server } from './server.js';
import { literal } from './syntax.js';

const FIELDS = ['client_name', 'client_tty', 'pane_id', 'pane_tty', 'visual-bell', 'version'] as const;
type Client = Record<(typeof FIELDS)[number], string>;

// The default of display-time, under a second, is too short to read a message that nobody expected.
const SHOWN_MS = 5000;
const LONGEST_TEXT = 300;
/** How long a server that does not answer may hold up the bells of the others. */
const LISTING_MS = 5000;
// A dead pane's terminal may be somebody else's by now. tmux would show any output or failure over the pane.
const RING = String.raw`printf '\a' 2>/dev/null >'#{?pane_dead,/dev/null,#{pane_tty}}' || :`;

/** Tells every terminal that is attached to the servers, whichever session it shows. Each server counts them, or fails, on its own. */
export function alertClients(
  servers: Server[],
  text: string,
  how: { message: boolean; bell: boolean },
): Promise<number>[] {
  const listings = new Map(servers.map((server) => [server, list(server, ['list-clients'], [...FIELDS])]));
  const everyone = gather([...listings.values()]);
  return [...listings].map(async ([server, listing]) => {
    const clients = await listing;
    // A client may detach at any moment, and the others must still hear.
    if (how.message) await Promise.allSettled(clients.map((client) => showMessage(server, client, text)));
    const panes = how.bell ? panesToRing(clients, await everyone, how.message) : [];
    await Promise.allSettled(panes.map((pane) => ring(server, pane)));
    return clients.length;
  });
}

async function gather(listings: Promise<Client[]>[]): Promise<Client[]> {
  const answers = await Promise.all(listings.map((listing) => within(LISTING_MS, listing).catch(() => [])));
  return answers.flatMap((clients) => clients ?? []);
}

function panesToRing(clients: Client[], everyone: Client[], withMessage: boolean): string[] {
  const panes = clients
    // A visual bell is a message too, which would cover ours.
    .filter((client) => !withMessage || client['visual-bell'] === 'off')
    // A pane that holds another client is that one's terminal, and gets its bell from there.
    .filter(({ pane_tty }) => !everyone.some(({ client_tty }) => client_tty === pane_tty))
    .map((client) => client.pane_id);
  return [...new Set(panes)];
}

function showMessage(server: Server, client: Client, text: string): Promise<string> {
  // tmux reads a message three times: for strftime, for formats and for styles.
  const message = literal(oneLine(text).slice(0, LONGEST_TEXT).replaceAll('#', '##')).replaceAll('%', '%%');
  // tmux 3.2 rejects -c. It shows a message on the latest client of the session that holds the caller's pane.
  const target = client.version.startsWith('3.2') ? [] : ['-c', client.client_name];
  const env = { ...outsideTmux(process.env), TMUX_PANE: client.pane_id };
  return runIfUp(server, [['display-message', ...target, '-d', String(SHOWN_MS), '--', message]], env);
}

/**
 * tmux has no command for this, but passes a pane's bell on to those who look at it. Never write to a client's own
 * terminal: a write of tmux's at the same moment fails, and tmux then draws nothing more there until the next key.
 */
function ring(server: Server, pane: string): Promise<string> {
  return runIfUp(server, [['run-shell', '-b', '-t', pane, RING]]);
}
