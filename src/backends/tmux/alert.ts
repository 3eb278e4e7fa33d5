import { constants } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { oneLine } from '../../system/text.js';
import { list, outsideTmux, runIfUp, type Server } from './server.js';
import { literal } from './syntax.js';

type Client = Record<'client_name' | 'client_tty' | 'pane_id' | 'version', string>;

// The default of display-time, under a second, is too short to read a message that nobody expected.
const SHOWN_MS = 5000;
const LONGEST_TEXT = 300;

/** Tells every terminal that is attached to the server, whichever session it shows. */
export async function alertClients(
  server: Server,
  text: string,
  how: { message: boolean; bell: boolean },
): Promise<void> {
  const clients = await list(server, ['list-clients'], ['client_name', 'client_tty', 'pane_id', 'version']);
  // A client may detach at any moment, and the others must still hear.
  await Promise.allSettled([
    ...(how.message ? clients.map((client) => showMessage(server, client, text)) : []),
    ...(how.bell ? clients.filter((client) => client.client_tty).map(ring) : []),
  ]);
}

function showMessage(server: Server, client: Client, text: string): Promise<string> {
  // tmux reads a message three times: for strftime, for formats and for styles.
  const message = literal(oneLine(text).slice(0, LONGEST_TEXT).replaceAll('#', '##')).replaceAll('%', '%%');
  // tmux 3.2 rejects -c. It shows a message on the latest client of the session that holds the caller's pane.
  const target = client.version.startsWith('3.2') ? [] : ['-c', client.client_name];
  const env = { ...outsideTmux(process.env), TMUX_PANE: client.pane_id };
  return runIfUp(server, [['display-message', ...target, '-d', String(SHOWN_MS), '--', message]], env);
}

/** tmux has no command for this, and a bell in the agent's pane would reach only those attached to its session. */
function ring({ client_tty }: Client): Promise<void> {
  return writeFile(client_tty, '\x07', { flag: constants.O_WRONLY | constants.O_NOCTTY | constants.O_NONBLOCK });
}
