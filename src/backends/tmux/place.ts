import * as z from 'zod';
import { NexusError } from '../../protocol/errors.js';
import { findProgram } from '../../system/programs.js';
import type { PlaceRequest } from '../backend.js';
import { seatOf, socketOf } from './server.js';

/** The pane from which an agent was launched. Ids start again with each server, so it names its server too. */
const origin = z.object({
  serverPid: z.string(),
  serverStarted: z.string().optional(),
  session: z.string().optional(),
  window: z.string().optional(),
  pane: z.string(),
  /** Unlike the ids, these come back when a plugin restores the user's sessions. */
  sessionName: z.string().optional(),
  windowIndex: z.string().optional(),
});

const pane = z.object({
  socket: z.string(),
  id: z.string(),
  /** The host's. */
  pid: z.string(),
  server: z.object({ pid: z.number(), started: z.string() }).optional(),
  /** Where it was opened, and so where a plugin would restore it. */
  position: z.object({ session: z.string(), window: z.string(), pane: z.string() }).optional(),
  /** It is the user's, and the host was a job of their shell. */
  isLent: z.boolean().optional(),
});

/** The pane of the user's in which an agent was adopted. */
const lender = z.object({
  id: z.string(),
  /** Of the pane's own process. */
  pid: z.string(),
  server: z.object({ pid: z.number(), started: z.string() }),
  /** How its shell's prompt looked with nothing typed. */
  prompt: z.string().optional(),
});

export const tmuxPlace = z.object({
  program: z.string(),
  /** The user's server. The pane may be on a private one. */
  socket: z.string(),
  placement: z.enum(['session', 'window', 'split']),
  origin: origin.optional(),
  size: z.object({ columns: z.number(), rows: z.number() }).optional(),
  /** The pane of the latest host. */
  pane: pane.optional(),
  lender: lender.optional(),
});

export type TmuxPlace = z.infer<typeof tmuxPlace>;
export type Origin = z.infer<typeof origin>;
export type Lender = z.infer<typeof lender>;
export type StoredPane = z.infer<typeof pane>;

export function choosePlace({ placement, env, size }: PlaceRequest): TmuxPlace | undefined {
  const program = findProgram('tmux', env);
  const seat = seatOf(env);
  if (placement !== 'session' && !seat) {
    const advice = `Run it inside tmux, or leave out --${placement}.`;
    throw new NexusError('bad_usage', `--${placement} needs a current tmux session, and there is none. ${advice}`);
  }
  if (!program) return undefined;
  const origin = placement !== 'session' && seat ? { serverPid: seat.serverPid, pane: seat.target } : undefined;
  return { program, socket: socketOf(env), placement, origin, size };
}
