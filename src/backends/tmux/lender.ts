// The pane of the user's in which an agent was adopted. Nothing here ends or replaces a process that lives in it.
import { setTimeout as delay } from 'node:timers/promises';
import type { Screen } from '../../harnesses/bridge.js';
import type { JsonObject } from '../../protocol/agent.js';
import { foregroundGroup, isConfined, isInteractiveShell, ownerOf } from '../../system/foreground.js';
import { isAlive, listProcesses } from '../../system/processes.js';
import { COOK, LEAVE_ALTERNATE_SCREEN, RESET_MODES } from './mending.js';
import { AGENT_MARK, GUEST_MARK } from './pane.js';
import { tmuxPlace, type TmuxPlace } from './place.js';
import { promptOn } from './prompt.js';
import { readScreen, showScreen } from './screen.js';
import { runIfUp, TmuxError } from './server.js';
import { restoreSocket } from './socket.js';
import { allEqual, toScript, type TmuxCommand } from './syntax.js';

/** What remain-on-exit was, while Nexus keeps the pane from closing. */
export const HELD_MARK = '@nexus_held';

const FIELDS = [
  ...(['pane_pid', 'pane_dead', 'history_size', 'session_id', 'window_index', 'pane_index'] as const),
  ...([AGENT_MARK, GUEST_MARK, HELD_MARK, 'session_name'] as const),
] as const;
const CHECK_MS = 50;
const PROMPT_MS = 5000;
/** A shell is in front for a moment between two commands of a list, too. */
const SETTLED_MS = 200;

export interface LenderLook {
  fields: Record<(typeof FIELDS)[number], string>;
  screen: Screen;
  /** An interactive shell has the keyboard. */
  hasShell: boolean;
}

/** Runs the commands if the condition holds for the pane. It does nothing once the pane has gone. */
export async function onLender(place: TmuxPlace, commands: TmuxCommand[], condition = '1'): Promise<string> {
  const { lender, socket } = place;
  if (!lender || !isAlive(lender.server)) return '';
  await restoreSocket({ socket, server: lender.server });
  const isIt = `#{&&:${allEqual({ pid: `${lender.server.pid}`, pane_id: lender.id })},${condition}}`;
  return runIfUp(place, [['if-shell', '-F', '-t', lender.id, isIt, toScript(commands)]]).catch((error: unknown) => {
    // A hook of the user's that fails makes the client fail.
    if (error instanceof TmuxError) return error.printed;
    throw error;
  });
}

/** Looks until `isDone`, which is told how long that has taken. Undefined once the pane has gone. */
export async function watchLender(
  place: TmuxPlace,
  isDone: (look: LenderLook, waitedMs: number) => boolean,
): Promise<LenderLook | undefined> {
  const began = performance.now();
  for (; ; await delay(CHECK_MS)) {
    const seen = readScreen(await onLender(place, showScreen(place.lender?.id ?? '', FIELDS)), FIELDS);
    const group = seen && foregroundGroup(Number(seen.fields.pane_pid));
    const leader = group ? listProcesses().find(({ pid }) => pid === group) : undefined;
    // One from `su`, `sudo -s` or a container is not the shell that the agent was started from.
    const isOwn =
      leader && ownerOf(leader.pid) === process.getuid?.() && !isConfined(leader.pid, Number(seen?.fields.pane_pid));
    const look = seen && { ...seen, hasShell: isOwn === true && isInteractiveShell(leader) };
    if (!look || isDone(look, performance.now() - began)) return look;
  }
}

/** The pane may end with its program: that is its own process, or `exit` was typed after it. */
export async function hold(stored: JsonObject): Promise<void> {
  const place = tmuxPlace.parse(stored);
  const set = ['set-option', '-p', '-t', place.lender?.id ?? ''];
  const commands = [
    [...set, '-F', HELD_MARK, '#{remain-on-exit}'],
    [...set, 'remain-on-exit', 'on'],
  ];
  await onLender(place, commands, `#{==:#{${HELD_MARK}},}`);
}

/** A pane that has ended meanwhile stays held, for the agent. */
export async function letGo(stored: JsonObject): Promise<void> {
  const place = tmuxPlace.parse(stored);
  const target = ['-t', place.lender?.id ?? ''];
  const own = [['set-option', '-pF', ...target, 'remain-on-exit', `#{${HELD_MARK}}`]];
  const commands = [
    ['set-option', '-pu', ...target, 'remain-on-exit'],
    ['if-shell', '-F', ...target, `#{!=:#{remain-on-exit},#{${HELD_MARK}}}`, toScript(own)],
    ['set-option', '-pu', ...target, HELD_MARK],
  ];
  await onLender(place, commands, `#{?pane_dead,0,#{!=:#{${HELD_MARK}},}}`);
}

/**
 * The terminal is mended first, since a shell may keep the modes that its job has left. One process does both, so that
 * the daemon's death cannot come between them.
 */
export async function terminate(stored: JsonObject, pids: number[]): Promise<void> {
  const { execa } = await import('execa');
  const place = tmuxPlace.parse(stored);
  const asking = ['display-message', '-p', '-t', place.lender?.id ?? '', '#{pane_tty} #{alternate_on}'];
  const [tty = '', alternate] = (await onLender(place, [asking])).split(' ');
  const mend = [COOK, ...(alternate === '1' ? [LEAVE_ALTERNATE_SCREEN] : []), RESET_MODES].join('; ');
  const script = `test -c "$0" && (${mend}) <"$0" >"$0"; kill -s TERM "$@"`;
  await execa('/bin/sh', ['-c', script, tty, ...pids.map(String)], {
    reject: false,
    cleanup: false,
    stdio: 'ignore',
    timeout: PROMPT_MS,
  });
}

/** For a pane whose program has just been ended. The prompt that comes now is known to have nothing typed. */
export async function untilVacant(stored: JsonObject): Promise<JsonObject> {
  const place = tmuxPlace.parse(stored);
  let last = { prompt: '', since: 0 };
  await watchLender(place, ({ fields, screen, hasShell }, waited) => {
    const prompt = hasShell ? promptOn(screen) : '';
    if (prompt !== last.prompt) last = { prompt, since: waited };
    return fields.pane_dead === '1' || waited > PROMPT_MS || (prompt.trim() !== '' && waited - last.since > SETTLED_MS);
  });
  if (!place.lender || last.prompt.trim() === '') return place;
  return { ...place, lender: { ...place.lender, prompt: last.prompt } };
}
