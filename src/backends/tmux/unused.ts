// No rule can tell every prompt from a half-typed command. So a shell counts as unused only if it looks just like a
// new one, which is started out of sight in the same directory.
import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { listProcesses } from '../../system/processes.js';
import type { Environment } from '../../system/programs.js';
import { descendants } from '../../system/descendants.js';
import { showsNothingNew } from './restored.js';
import { runTmux, TmuxError, type Server } from './server.js';
import type { PaneRow } from './survey.js';
import { allEqual, fieldFormat, literal, readFields, toScript, type TmuxCommand } from './syntax.js';

/** A shell that nobody has used, and the condition that this is still so. */
export interface Unused {
  pane: PaneRow;
  untouched: string;
}

const PROMPT_MS = 4000;
const CHECK_MS = 100;
const QUIET = { window_active_clients: '0', pane_in_mode: '0', pane_dead: '0' };
const MOVING = ['pane_pid', 'cursor_x', 'cursor_y', 'history_size'] as const;
const FIELDS = [...MOVING, 'pane_current_command', 'pane_start_command'] as const;
const REPLAY = /^"?cat .*; exec /;

type Look = Record<(typeof FIELDS)[number] | 'text', string>;

/** Those of the panes that are shells in `cwd` with nothing of the user's in them. In doubt, a pane is not. */
export async function findUnused(server: Server, panes: PaneRow[], cwd: string, env: Environment): Promise<Unused[]> {
  const quiet = panes.filter((pane) => isQuiet(pane) && pane.pane_current_path === realpathSync(cwd));
  const [first] = quiet;
  if (!first) return [];
  try {
    return await withNewShell(server, first, env, (shell) => compare(server, quiet, shell));
  } catch (error) {
    if (error instanceof TmuxError) return [];
    throw error;
  }
}

/** A command that runs these only if nobody has turned to the pane since it was looked at. */
export function ifUnused({ pane, untouched }: Unused, commands: TmuxCommand[]): TmuxCommand {
  return ['if-shell', '-F', '-t', pane.pane_id, untouched, toScript(commands)];
}

function isQuiet(pane: PaneRow): boolean {
  return Object.entries(QUIET).every(([name, value]) => pane[name as keyof typeof QUIET] === value);
}

async function withNewShell<T>(
  server: Server,
  like: PaneRow,
  env: Environment,
  use: (pane: string) => Promise<T>,
): Promise<T> {
  const name = `nexus+${randomUUID()}`;
  const shape = ['-x', like.pane_width, '-y', like.pane_height, '-c', literal(like.pane_current_path)];
  const commands = [
    ['new-session', '-d', '-s', name, ...shape, '-P', '-F', 'shell #{session_id} #{pane_id}'],
    ['set-option', '-q', '-t', `=${name}:`, 'destroy-unattached', 'off'],
  ];
  // A hook of the user's may fail after the session is made.
  const printed = await runTmux(server, commands, env).catch((error: TmuxError) => error.printed);
  const [, session, pane] = /^shell (\S+) (\S+)$/m.exec(printed) ?? [];
  if (!session || !pane) throw new TmuxError(server, 'it opened no pane');
  try {
    return await use(pane);
  } finally {
    await runTmux(server, [['kill-session', '-t', session]]);
  }
}

/** Either shell may still be starting, so a difference counts only once it has lasted. */
async function compare(server: Server, panes: PaneRow[], shell: string): Promise<Unused[]> {
  const deadline = Date.now() + PROMPT_MS;
  for (;;) {
    const fresh = await lookAt(server, shell);
    const looks = await Promise.all(panes.map(async (pane) => ({ pane, look: await lookAt(server, pane.pane_id) })));
    const processes = listProcesses();
    const jobs = ({ pane_pid }: Look): number => descendants(Number(pane_pid), processes).length;
    const unused = looks
      .filter(({ look }) => look.pane_current_command === fresh.pane_current_command && jobs(look) <= jobs(fresh))
      .filter(({ look }) => showsNothingNew(look.text, fresh.text, REPLAY.test(look.pane_start_command)))
      .map(({ pane, look }) => ({
        pane,
        untouched: allEqual({ ...QUIET, ...Object.fromEntries(MOVING.map((name) => [name, look[name]])) }),
      }));
    if (unused.length === panes.length || Date.now() > deadline) return unused;
    await delay(CHECK_MS);
  }
}

async function lookAt(server: Server, pane: string): Promise<Look> {
  const printed = await runTmux(server, [
    ['display-message', '-p', '-t', pane, fieldFormat(FIELDS)],
    ['capture-pane', '-p', '-J', '-S', '-', '-t', pane],
  ]);
  const [fields = '', ...lines] = printed.split('\n');
  return { ...readFields(FIELDS, fields), text: lines.join('\n') };
}
