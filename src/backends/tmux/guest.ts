// Starts a host in the pane of the user's in which its agent was adopted.
import { randomUUID } from 'node:crypto';
import { rmSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { paths } from '../../install/home.js';
import { identify } from '../../system/processes.js';
import type { HostRequest, StartedHost } from '../backend.js';
import { guestScript, lineFor } from './guest-script.js';
import { HELD_MARK, letGo, onLender, watchLender, type LenderLook } from './lender.js';
import { open, respawn } from './open.js';
import { AGENT_MARK, GUEST_MARK, markAs, rawPasteFlags, unmark } from './pane.js';
import type { Lender, TmuxPlace } from './place.js';
import { isEmptyPrompt } from './prompt.js';
import { allEqual, toScript } from './syntax.js';

/** How long a shell is given to draw its prompt, and how long another program to end. */
const PROMPT_MS = 4000;
const PROGRAM_MS = 1000;
const TAKE_MS = 10_000;
const ERASE_LINE = '\x15';

type LentPlace = TmuxPlace & { lender: Lender };

/** Undefined if the pane has gone or is in use. */
export async function startAsGuest(request: HostRequest, place: LentPlace): Promise<StartedHost | undefined> {
  const isFree = ({ fields, screen, hasShell }: LenderLook): boolean =>
    hasShell &&
    fields.pane_pid === place.lender.pid &&
    ['', request.sessionId].includes(fields[AGENT_MARK]) &&
    (request.isVacated === true || isEmptyPrompt(screen, place.lender.prompt));
  const look = await watchLender(place, (each, waited) => {
    const isDue = each.hasShell || each.fields[AGENT_MARK] === request.sessionId;
    return each.fields.pane_dead === '1' || isFree(each) || waited > (isDue ? PROMPT_MS : PROGRAM_MS);
  });
  if (look?.fields.pane_dead === '1') return takeOver(request, place);
  await letGo(place);
  return look && isFree(look) ? runByShell(request, place, look) : undefined;
}

/** With no shell behind its program, the pane becomes the agent's own. It stays held, in case this host comes to nothing. */
async function takeOver(request: HostRequest, { lender, ...place }: LentPlace): Promise<StartedHost | undefined> {
  const isHeld = `#{&&:#{pane_dead},#{!=:#{${HELD_MARK}},}}`;
  const commands = toScript([...markAs(request, lender.id), ...respawn(request, lender.id)]);
  const opened = await open(request, place, [['if-shell', '-F', '-t', lender.id, isHeld, commands]]);
  if (!opened) return undefined;
  const { serverPid, ...pane } = opened;
  return { pid: Number(pane.pid), place: { ...place, pane: { ...pane, server: lender.server } } };
}

async function runByShell(request: HostRequest, place: LentPlace, look: LenderLook): Promise<StartedHost | undefined> {
  const { socket, lender } = place;
  const { session_id, session_name, window_index, pane_index } = look.fields;
  const script = join(paths.agent(request.home, request.sessionId), `start-${randomUUID().slice(0, 8)}`);
  if (/\p{Cc}/u.test(script)) return undefined;
  const seat = { tmux: `${socket},${lender.server.pid},${session_id.slice(1)}`, pane: lender.id };
  writeFileSync(script, guestScript(request, place, seat), { mode: 0o600 });
  try {
    if (!(await type(request, place, look, lineFor(script)))) return undefined;
    const pid = await hostOf(place, script);
    if (!pid) return void (await onLender(place, unmark(lender.id), allEqual({ [AGENT_MARK]: request.sessionId })));
    const position = { session: session_name, window: window_index, pane: pane_index };
    const pane = { socket, id: lender.id, pid: String(pid), server: lender.server, position, isLent: true };
    return { pid, place: { ...place, pane } };
  } finally {
    rmSync(script, { force: true });
  }
}

/** False if anything has moved since the look. It is pasted, since keys would go to copy mode or to synchronized panes. */
async function type(
  request: HostRequest,
  place: LentPlace,
  { fields, screen }: LenderLook,
  line: string,
): Promise<boolean> {
  const { id } = place.lender;
  const buffer = ['-b', `nexus-${request.sessionId}`];
  const { pane_pid, history_size, [AGENT_MARK]: agent } = fields;
  const cursor = { cursor_x: `${screen.cursor.column}`, cursor_y: `${screen.cursor.row}` };
  const commands = [
    ...unmark(id),
    ...markAs(request, id),
    ['set-buffer', ...buffer, `${ERASE_LINE}${line}\r`],
    ['paste-buffer', '-d', '-r', ...(await rawPasteFlags(place)), ...buffer, '-t', id],
    ['display-message', '-p', '-t', id, 'typed'],
  ];
  const isAsSeen = allEqual({ pane_pid, history_size, [AGENT_MARK]: agent, ...cursor });
  return (await onLender(place, commands, isAsSeen)).includes('typed');
}

/** Undefined only if it is certain that no host will come of the script, or that it has ended. */
async function hostOf(place: LentPlace, script: string): Promise<number | undefined> {
  const hasAnswered = ({ fields }: LenderLook): boolean => fields[GUEST_MARK] !== '' || fields[AGENT_MARK] === '';
  const wait = (): Promise<LenderLook | undefined> =>
    watchLender(place, (look, waited) => hasAnswered(look) || waited > TAKE_MS);
  let look = await wait();
  if (look && !hasAnswered(look) && !withdraw(script)) look = await wait();
  return identify(Number(look?.fields[GUEST_MARK]))?.pid;
}

function withdraw(script: string): boolean {
  try {
    unlinkSync(script);
    return true;
  } catch {
    return false;
  }
}

/** Waits for the shell to have its pane back. The marks stay only if the script that ran the host was killed. */
export async function leave(place: TmuxPlace, sessionId: string): Promise<void> {
  const { id = '', pid = '' } = place.pane ?? {};
  const isMarked = allEqual({ [AGENT_MARK]: sessionId, [GUEST_MARK]: pid });
  await watchLender(
    place,
    ({ fields, hasShell }, waited) => fields[GUEST_MARK] !== pid || hasShell || waited > PROMPT_MS,
  );
  await onLender(place, unmark(id), isMarked);
}
