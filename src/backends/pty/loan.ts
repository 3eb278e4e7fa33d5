import { NexusError } from '../../protocol/errors.js';
import type { Ending, ViewerFrame } from '../../protocol/terminal.js';
import { NEW_SCAN, releaseKeys, scanKeys, type Scanned } from './keys.js';
import { UserTerminal } from './user-terminal.js';

/** How long half a key waits for its other half before it counts as Esc. */
const ESCAPE_MS = 25;
const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGTSTP'] as const;

export function checkTerminal(label: string): void {
  if (process.stdin.isTTY && process.stdout.isTTY) return;
  throw new NexusError(
    'not_possible',
    `Attaching to ${label} needs a terminal. Run this in one, or read along with "nexus log ${label} --follow".`,
  );
}

/** Lends this terminal to an agent until `release`. `leave` gets the last line, once the user wants it back. */
export function lendTerminal(
  label: string,
  send: (frame: ViewerFrame) => void,
  leave: (farewell: string) => void,
): { terminal: UserTerminal; release: (farewell: string) => void } {
  const detach = (how = ''): void => leave(detached(label, how));
  const onSignal = (signal: string): void => detach(` on ${signal}`);
  for (const signal of SIGNALS) process.on(signal, onSignal);
  const terminal = new UserTerminal({
    onKeys: keyReader(send, detach),
    onResize: (size) => send({ type: 'size', size }),
    onLost: detach,
  });
  const release = (farewell: string): void => {
    terminal.release(farewell);
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
  return { terminal, release };
}

export function detached(label: string, how: string): string {
  return `Detached from ${label}${how}. Run "nexus attach ${label}" to return.`;
}

export function hasEnded(label: string, ending?: Ending): string {
  return `${label} ${describe(ending)}. Run "nexus attach ${label}" to revive it.`;
}

function keyReader(send: (frame: ViewerFrame) => void, detach: () => void): (bytes: string) => void {
  let scan = NEW_SCAN;
  let escapeTimer: NodeJS.Timeout | undefined;
  const follow = (scanned: Scanned): void => {
    scan = scanned.scan;
    if (scanned.bytes) send({ type: 'keys', bytes: scanned.bytes });
    if (scanned.detach) detach();
  };
  return (bytes) => {
    clearTimeout(escapeTimer);
    follow(scanKeys(scan, bytes));
    if (scan.tail) escapeTimer = setTimeout(() => follow(releaseKeys(scan)), ESCAPE_MS);
  };
}

function describe(ending: Ending | undefined): string {
  if (!ending) return 'has ended';
  if (ending.signal) return `was ended by ${ending.signal}`;
  return ending.code === 0 ? 'has exited' : `has exited with code ${ending.code}`;
}
