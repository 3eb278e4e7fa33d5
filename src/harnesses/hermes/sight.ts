// Tells the conversation of a TUI that Nexus did not start. The backend runs one worker for each open conversation.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import * as z from 'zod';
import { environmentOf } from '../../system/foreground.js';
import { parseJson } from '../../system/json.js';
import { commandLine } from '../../system/process-details.js';
import { argumentsOf } from '../shared/invoked.js';
import { listOf } from '../shared/lenient.js';
import type { Sighting, Suspect } from '../sighting.js';
import { isChat } from './argv.js';
import { workShown } from './screen.js';

const WORKER = /^(.+?) -m tui_gateway\.slash_worker --session-key (\S+)/;
/** For a conversation that it began, the TUI notes an id of this form, which is stored nowhere. */
const LIVE_ID = /^[0-9a-f]{8}$/;
const READ_MS = 20_000;
/** Prints a conversation's id and those of its ancestors. Hermes stores none before its first prompt. */
const PRINT_LINEAGE = `
import pathlib, sqlite3, sys
db = sqlite3.connect(pathlib.Path(sys.argv[1]).absolute().as_uri() + "?mode=ro", uri=True)
for (id,) in db.execute("""with recursive line(id, parent) as (
  select id, parent_session_id from sessions where id = ?
  union select sessions.id, parent_session_id from sessions, line where sessions.id = parent
) select id from line""", sys.argv[2:]): print(id)`;

const BY_HAND = 'quit it, and run "nexus launch hermes --resume <id>" with the id that it prints.';
const CLASSIC = `Only "hermes --tui" shows which conversation it has. To bring this one in, ${BY_HAND}`;
const UNSETTLED = `Hermes has no conversation ready. Try again once it has, or ${BY_HAND}`;
const SEVERAL = 'Hermes has several live sessions, and a restart would keep one. Close the others in /sessions.';
const RETITLED = `Hermes has overwritten its command line, so its arguments are unknown. To bring it in, ${BY_HAND}`;

const note = z.object({ session_id: z.string() });
const jobs = listOf(z.object({ pid: z.number() }));

export async function sight(suspect: Suspect): Promise<Sighting | undefined> {
  const typed = argumentsOf('hermes', suspect.argv) ?? argumentsOf('hermes_cli.main', suspect.argv);
  if (!typed || !isChat(typed)) return undefined;
  // Nexus gives this flag itself, and with it the agent could not go headless.
  const argv = typed.filter((word) => word !== '--tui');
  const { family } = suspect;
  const noted = family.map((pid) => environmentOf(pid).HERMES_TUI_ACTIVE_SESSION_FILE).find(Boolean);
  if (!noted) return { argv, doubt: typed.includes('--tui') ? UNSETTLED : CLASSIC };
  if (suspect.argv[0] === 'hermes' && !typed.some(Boolean)) return { argv: [], doubt: RETITLED };

  const workers = family.flatMap((pid) => {
    const [, python, id] = WORKER.exec(commandLine(pid)) ?? [];
    return python && id ? { pid, python, id } : [];
  });
  const [worker] = workers;
  if (!worker) return { argv, doubt: UNSETTLED };
  if (workers.some(({ id }) => id !== worker.id)) return { argv, doubt: SEVERAL };

  const home = environmentOf(worker.pid).HERMES_HOME || join(suspect.env.HOME ?? homedir(), '.hermes');
  const lineage = await lineageOf(worker, join(home, 'state.db'));
  if (!lineage) return { argv, doubt: `Nexus cannot read the conversations in ${home}. To bring it in, ${BY_HAND}` };
  // Just after /resume, the worker is still that of the conversation before.
  const shown = note.safeParse(readJson(noted)).data?.session_id;
  if (shown && !LIVE_ID.test(shown) && ![worker.id, ...lineage].includes(shown)) return { argv, doubt: UNSETTLED };

  const hasJob = jobs.parse(readJson(join(home, 'processes.json'))).some(({ pid }) => family.includes(pid));
  const busyWith = workShown(suspect.screen) ?? (hasJob ? 'a background job' : undefined);
  return { argv, conversation: lineage[0] ?? null, busyWith };
}

async function lineageOf({ python, id }: { python: string; id: string }, file: string): Promise<string[] | undefined> {
  const args = ['-I', '-S', '-c', PRINT_LINEAGE, file, id];
  const { failed, stdout } = await execa(python, args, {
    lines: true,
    reject: false,
    stdin: 'ignore',
    timeout: READ_MS,
  });
  return failed ? undefined : stdout;
}

function readJson(file: string): unknown {
  return existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : undefined;
}
