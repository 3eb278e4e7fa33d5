import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { hasEnded, lendTerminal } from '../../backends/pty/loan.js';
import { Screening } from '../../backends/pty/screening.js';
import { lastAttendedAt, VIEWED_SIGNAL } from '../../backends/tmux/attention.js';
import { ownView, type Viewed } from '../../backends/tmux/view-window.js';
import { View } from '../../client/view.js';
import type { Agent } from '../../protocol/agent.js';
import { messageOf } from '../../protocol/errors.js';
import type { ViewerFrame, ViewItem } from '../../protocol/terminal.js';
import { oneLine } from '../../text/strings.js';
import type { CommandContext } from '../context.js';

/** Where the user has no other way out, they get this long to read of the key. */
const READ_MS = 800;

/** Shows an agent of another machine in this terminal, until the user detaches or the agent ends. */
export async function showHere({ nexus, out }: CommandContext, agent: Agent, viewed: Viewed): Promise<void> {
  const { label, sessionId } = viewed;
  const pane = await ownView(viewed);
  // This says why, if its machine cannot be reached.
  if (!pane) await nexus.markSeen(sessionId);
  const view = new View(nexus.calls, sessionId);
  const leaving = new AbortController();
  const { signal } = leaving;
  let [lastKeyAt, isLost, isLooking, screening] = [Date.now(), false, false, new Screening()];

  const sayLost = (): void => {
    isLost = true;
    terminal.banner(`No link to ${agent.machine}. Keys are dropped until it is back. Ctrl-] leaves.`);
  };
  const send = (frame: ViewerFrame): void => {
    if (frame.type === 'keys') lastKeyAt = Date.now();
    else if (isLost) sayLost();
    view.send(frame);
  };
  const sayIfAttended = async (): Promise<void> => {
    if (isLooking) return;
    isLooking = true;
    const at = pane ? await lastAttendedAt(pane).catch(() => undefined) : lastKeyAt;
    isLooking = false;
    view.send({ type: 'attended', idleMs: at === undefined ? null : Date.now() - at });
  };
  const onItem = (item: ViewItem): void => {
    if (item.type === 'output') terminal.show(screening.pass(item.text));
    else if (item.type === 'attended') void sayIfAttended();
    else if (item.type === 'ended') leaving.abort(oneLine(hasEnded(label, item.ending)));
    else {
      // The history comes again, and in a pane of its own there is no other.
      if (isLost && pane) terminal.forgetHistory();
      [isLost, screening] = [false, new Screening()];
      terminal.redraw(new Screening().pass(item.history), screening.pass(item.text));
    }
  };
  // tmux signals when someone comes to the pane. Without a link, the turn stays unseen.
  const onViewed = (): void => void Promise.allSettled([nexus.markSeen(sessionId)]);

  if (pane) process.on(VIEWED_SIGNAL, onViewed).title = label;
  const { terminal, release } = lendTerminal(label, send, (farewell) => leaving.abort(farewell));
  terminal.show(`Attaching to ${label}. Ctrl-] detaches.`);
  const restoreNotes = out.divertNotes(() => undefined);
  try {
    if (!pane) await delay(READ_MS, undefined, { signal });
    await view.follow({ size: () => terminal.size, onItem, onLost: sayLost, signal });
    restoreNotes();
    release(hasEnded(label));
  } catch (error) {
    restoreNotes();
    release(signal.aborted ? String(signal.reason) : '');
    if (signal.aborted) return;
    if (!pane) throw error;
    // The pane goes with this process, and so would the cause.
    out.note(`Error: ${messageOf(error)}\nEnter closes this.`);
    await once(process.stdin.resume(), 'data');
    process.stdin.pause();
  }
}
