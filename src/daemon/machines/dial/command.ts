// The command line that runs a `sh` on another machine.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { Route } from '../../../protocol/machine.js';

/** The first value of an option wins, so these come before the user's. All else is left to their configuration. */
const SSH_OPTIONS = [
  'RemoteCommand=none',
  // A master that has lost its network hangs every call through it.
  'ControlPath=none',
  // The far side may only send mail.
  'ForwardAgent=no',
  'ForwardX11=no',
  'ClearAllForwardings=yes',
  'PermitLocalCommand=no',
  // A quieter ssh would not say why it failed.
  'LogLevel=INFO',
  // The link has its own heartbeat. These end an ssh whose daemon was killed while the network was silent.
  'ConnectTimeout=30',
  'ServerAliveInterval=10',
];
const UNATTENDED = ['BatchMode=yes', 'ServerAliveCountMax=3'];
/** The count also limits each step of a login, such as a wait for a tap on a phone. */
const ATTENDED = ['BatchMode=no', 'ServerAliveCountMax=6'];

/** The prefix as the user would type it. */
export function prefixOf({ command, destination }: Route): string[] {
  return command ?? ['ssh', ...(destination?.startsWith('-') ? ['--'] : []), destination ?? ''];
}

export function isSsh(route: Route): boolean {
  return basename(prefixOf(route)[0] ?? '') === 'ssh';
}

export interface Invocation {
  command: string[];
  cwd: string;
}

export function shellCommand(route: Route, { attended }: { attended: boolean }): Invocation {
  const [program = '', ...args] = route.command ?? ['ssh', '--', route.destination ?? ''];
  const options = [...SSH_OPTIONS, ...(attended ? ATTENDED : UNATTENDED)].flatMap((option) => ['-o', option]);
  const command = [program, ...(isSsh(route) ? ['-T', ...options] : []), ...args, 'sh'];
  return { command, cwd: route.command && route.cwd && existsSync(route.cwd) ? route.cwd : '/' };
}
