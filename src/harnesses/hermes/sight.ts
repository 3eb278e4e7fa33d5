// Tells the conversation of a Hermes that Nexus did not start.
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
import { statusShown } from './classic.js';
import { workShown } from './screen.js';

const WORKER = /^(.+?) -m tui_gateway\.slash_worker --session-key (\S+)/;
/** For a conversation that it began, the TUI notes an id of this form, which is stored nowhere. */
const LIVE_ID = /^[0-9a-f]{8}$/;
/** Nexus picks the interface itself, and with these the agent could not go headless. */
const INTERFACES = ['--tui', '--cli'];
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
const CLASSIC =
  'The classic CLI of Hermes does not show its conversation. Once it is idle, type /status there and try again. It goes on as "hermes --tui".';
const UNSETTLED = `Hermes has no conversation ready. Try again once it has, or ${BY_HAND}`;
const SEVERAL = 'Hermes has several live sessions, and a restart would keep one. Close the others in /sessions.';
const RETITLED = `Hermes has overwritten its command line, so its arguments are unknown. To bring it in, ${BY_HAND}`;

const note = z.object({ session_id: z.string() });
const jobs = listOf(z.object({ pid: z.number() }));

/** The conversation that is open, which may not be stored yet. */
interface Open {
  id: string;
  home: string;
  python: string;
  /** It must be this one, or have come from it by a branch or a compaction. */
  since?: string;
  busyWith?: string;
}

export async function sight(suspect: Suspect): Promise<Sighting | undefined> {
  const typed = argumentsOf('hermes', suspect.argv) ?? argumentsOf('hermes_cli.main', suspect.argv);
  if (!typed || !isChat(typed)) return undefined;
  if (suspect.argv[0] === 'hermes' && !typed.some(Boolean)) return { argv: [], doubt: RETITLED };
  const argv = typed.filter((word) => !INTERFACES.includes(word));

  const noted = suspect.family.map((pid) => environmentOf(pid).HERMES_TUI_ACTIVE_SESSION_FILE).find(Boolean);
  const open = noted || typed.includes('--tui') ? openInTui(suspect, noted ?? '') : openInClassic(suspect);
  if (typeof open === 'string') return { argv, doubt: open };
  const lineage = await lineageOf(open);
  if (!lineage) return { argv, doubt: `Nexus cannot read the conversations in ${open.home}. To go on, ${BY_HAND}` };
  if (open.since && ![open.id, ...lineage].includes(open.since)) return { argv, doubt: UNSETTLED };

  const hasJob = jobs
    .parse(readJson(join(open.home, 'processes.json')))
    .some(({ pid }) => suspect.family.includes(pid));
  const busyWith = open.busyWith ?? (hasJob ? 'a background job' : undefined);
  return { argv, conversation: lineage[0] ?? null, busyWith };
}

/** Its backend runs one worker for each open conversation. Just after /resume, that is still the one before. */
function openInTui({ family, env, screen }: Suspect, noted: string): Open | string {
  const workers = family.flatMap((pid) => {
    const [, python, id] = WORKER.exec(commandLine(pid)) ?? [];
    return python && id ? { pid, python, id } : [];
  });
  const [worker] = workers;
  if (!worker) return UNSETTLED;
  if (workers.some(({ id }) => id !== worker.id)) return SEVERAL;
  const home = environmentOf(worker.pid).HERMES_HOME || join(env.HOME ?? homedir(), '.hermes');
  const opened = note.safeParse(readJson(noted)).data?.session_id ?? '';
  return { ...worker, home, since: LIVE_ID.test(opened) ? undefined : opened, busyWith: workShown(screen) };
}

function openInClassic({ argv: [python = ''], env, screen }: Suspect): Open | string {
  const status = statusShown(screen);
  return status ? { ...status, python, home: status.home.replace(/^~/, () => env.HOME ?? homedir()) } : CLASSIC;
}

async function lineageOf({ python, home, id }: Open): Promise<string[] | undefined> {
  const args = ['-I', '-S', '-c', PRINT_LINEAGE, join(home, 'state.db'), id];
  const options = { lines: true, reject: false, stdin: 'ignore', timeout: READ_MS } as const;
  const { failed, stdout } = await execa(python, args, options);
  return failed ? undefined : stdout;
}

function readJson(file: string): unknown {
  return existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : undefined;
}
