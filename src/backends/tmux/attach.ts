import { fstatSync, statSync } from 'node:fs';
import { isatty } from 'node:tty';
import { NexusError } from '../../protocol/errors.js';
import type { RunningPlace } from '../../protocol/place.js';
import { guarded, OWNER_MARK, reachPane, type Pane } from './pane.js';
import { list, outsideTmux, programOf, runTmux, seatOf, TmuxError, type Seat, type Server } from './server.js';
import { toArgv, type TmuxCommand } from './syntax.js';

/** Brings the agent's pane before the user: by moving their client if they are on its server, else with a new one. */
export async function attach(running: RunningPlace): Promise<void> {
  const { label } = running;
  const { pane, found } = await reachPane(running, ['pid', OWNER_MARK]);
  const seat = seatOf(process.env);
  const inside = seat?.serverPid === found.pid && (await isInside(pane, seat));
  // When the agent's session ends, a client that came from another goes back, and one that came for it leaves.
  const onEnd = ['set-option', '-t', pane.id, 'detach-on-destroy', inside ? 'off' : 'on'];
  const prepare = found[OWNER_MARK] === pane.sessionId ? [onEnd] : [];
  await (inside ? switchClient(pane, seat, label, prepare) : attachClient(pane, label, prepare));
}

/** A terminal window that was opened from a pane inherits that pane's variables, but is not inside tmux. */
export async function isInside(server: Server, { target }: Seat): Promise<boolean> {
  if (!target.startsWith('%') || !isatty(0)) return true;
  const panes = await list(server, ['list-panes', '-a'], ['pane_id', 'pane_tty']);
  const tty = panes.find(({ pane_id }) => pane_id === target)?.pane_tty;
  return tty !== undefined && statSync(tty, { throwIfNoEntry: false })?.rdev === fstatSync(0).rdev;
}

export async function switchClient(pane: Pane, seat: Seat, label: string, prepare: TmuxCommand[]): Promise<void> {
  // With no client on the caller's session, tmux would move somebody else's.
  const [caller] = await list(pane, ['display-message', '-p', '-t', seat.target], ['session_attached']);
  if (!Number(caller?.session_attached)) throw noTerminal(label, 'no terminal shows this tmux session');
  await runTmux(pane, [guarded(pane, [...prepare, ['switch-client', '-t', pane.id]])], process.env);
}

async function attachClient(pane: Pane, label: string, prepare: TmuxCommand[]): Promise<void> {
  if (!isatty(0)) throw noTerminal(label, 'this command has no terminal');
  const { execa } = await import('execa');
  const args = ['-S', pane.socket, ...toArgv([guarded(pane, [...prepare, ['attach-session', '-t', pane.id]])])];
  const { failed, stderr } = await execa(programOf(pane), args, {
    env: outsideTmux(process.env),
    extendEnv: false,
    stdio: ['inherit', 'inherit', 'pipe'],
    reject: false,
  });
  // A client whose server ends also fails, but it has told the user so on their screen.
  if (failed && stderr) throw new TmuxError(pane, stderr);
}

function noTerminal(label: string, cause: string): NexusError {
  const advice = `Run it from a terminal, or read along with "nexus log ${label} --follow".`;
  return new NexusError('not_possible', `Cannot attach to ${label}, because ${cause}. ${advice}`);
}
