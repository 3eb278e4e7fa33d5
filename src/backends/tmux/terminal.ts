import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync } from 'node:fs';
import type { Child, Command, Exit } from '../../harnesses/bridge.js';
import type { RunningPlace } from '../../protocol/place.js';
import { hasProcfs } from '../../system/process-sources.js';
import { identify, isStopped } from '../../system/processes.js';
import type { Terminal } from '../backend.js';
import { VIEWED_SIGNAL } from './attention.js';
import { lastOutput, linesOn } from './last-output.js';
import { actOn, rawPasteFlags, type Pane } from './pane.js';
import { park } from './parked.js';
import { tmuxPlace } from './place.js';
import { readScreen, showScreen } from './screen.js';
import { seatOf } from './server.js';
import { restoreSocket } from './socket.js';

/** What tmux tells a pane about its terminal. The launching shell's values describe another one. */
const PANE_VARIABLES = ['TERM', 'TERM_PROGRAM', 'TERM_PROGRAM_VERSION', 'TMUX', 'TMUX_PANE'];
const VIEWING = ['window_active_clients', 'pane_in_mode'] as const;

/** The terminal of a host that is a pane's process. The host never reads or writes it: the harness does. */
export function openTerminal(
  { home, place, sessionId, label }: RunningPlace,
  onViewed?: (stays: boolean) => void,
): Terminal {
  const { program, socket, pane: stored } = tmuxPlace.parse(place);
  const pane: Pane = {
    program,
    socket: seatOf(process.env)?.socket ?? socket,
    id: process.env.TMUX_PANE ?? '',
    pid: String(process.pid),
    sessionId,
    isLent: stored?.isLent,
  };
  // tmux names a split or broken-out window after the first word of this.
  process.title = [label, ...process.argv.slice(1)].join(' ');
  handleKeyboardSignals();
  process.on(VIEWED_SIGNAL, () => onViewed?.(false));
  // Node restores any terminal that it still has open as it exits, and aborts if the pane has been closed.
  process.once('exit', () => [0, 1, 2].forEach((descriptor) => closeSync(descriptor)));
  return {
    run: (command) => run(pane, command),
    pressEscape: () => pressEscape(pane),
    look: () => look(pane),
    close: () => Promise.resolve(),
    ...(!pane.isLent && { park: (screen, cwd) => park(pane, home, screen, cwd) }),
  };
}

function handleKeyboardSignals(): void {
  // Until a TUI has taken the keyboard, Ctrl-C and Ctrl-\ signal the host too, which must live to record the exit.
  process.on('SIGINT', () => {}).on('SIGQUIT', () => {});
  // At Ctrl-Z a TUI waits for a shell to continue it, and this pane has no shell.
  process.on('SIGTSTP', () => process.kill(0, 'SIGCONT'));
}

async function run(pane: Pane, { program, args, env, cwd }: Required<Command>): Promise<Child> {
  const paneEnv = Object.fromEntries(PANE_VARIABLES.map((name) => [name, process.env[name]]));
  const usersOwn = pane.isLent ? await linesOn(pane) : [];
  const child = spawn(program, args, { cwd, env: { ...env, ...paneEnv }, stdio: 'inherit' });
  const exited = new Promise<Exit>((resolve) => {
    child.once(
      'exit',
      (code, signal) =>
        void linesOn(pane).then((lines) => resolve({ code, signal, output: lastOutput(lines, usersOwn) })),
    );
  });
  await once(child, 'spawn');
  const tui = identify(Number(child.pid));
  // Behind a shell, a TUI that suspends itself alone does stop. To ask ps would raise this signal again.
  if (pane.isLent && tui && hasProcfs()) process.on('SIGCHLD', () => isStopped(tui) && process.kill(0, 'SIGCONT'));
  return { pid: Number(child.pid), exited };
}

/** Whoever has left it in copy mode means to come back to that place. */
async function look(pane: Pane): ReturnType<Terminal['look']> {
  const seen = readScreen(await actOn(pane, showScreen(pane.id, VIEWING)), VIEWING);
  return seen && { screen: seen.screen, isViewed: VIEWING.some((name) => seen.fields[name] !== '0') };
}

/** Pasted, because `send-keys` would go to copy mode, or to every pane under synchronize-panes. */
async function pressEscape(pane: Pane): Promise<void> {
  await restoreSocket({
    socket: pane.socket,
    server: identify(Number(seatOf(process.env)?.serverPid ?? process.ppid)),
  });
  const raw = await rawPasteFlags(pane);
  const buffer = `nexus-${pane.sessionId}`;
  await actOn(pane, [
    ['set-buffer', '-b', buffer, '\x1b'],
    ['paste-buffer', '-d', ...raw, '-b', buffer, '-t', pane.id],
  ]);
}
