// Other machines: how they are shown, and what is kept of them.
import * as z from 'zod';
import { keeping } from './keeping.js';

/** Why a link is down. */
export type LinkFault =
  | 'unknown_destination'
  | 'no_answer'
  | 'silent'
  | 'closed'
  | 'refused_login'
  | 'unknown_host_key'
  | 'changed_host_key'
  | 'no_program'
  | 'no_node'
  | 'no_nexus'
  | 'too_old'
  | 'far_disk'
  | 'far_daemon'
  | 'other_machine'
  | 'misbehaved'
  | 'copied_home';

/** A machine as commands and scripts see it. */
export interface Machine {
  name: string;
  /** `down` is being dialled again, or waits to be dialled. `stopped` waits for `nexus machine connect`. */
  state: 'up' | 'down' | 'stopped';
  /** `out`: this machine dials it. `in`: it dials this one. `through`: the machine in `via` dials both. */
  direction: 'out' | 'in' | 'through';
  via: string | null;
  /** One of the two is set if this machine dials it. */
  destination: string | null;
  command: string[] | null;
  /** The name by which its agents know this machine, if one of the two dials the other. */
  knownAs: string | null;
  /** Of its Nexus. */
  version: string | null;
  roundTripMs: number | null;
  /** How far its clock is ahead of this one's. */
  clockAheadMs: number | null;
  /** When it was last heard from. Null while it is up. */
  lastContact: string | null;
  agents: number;
  /** Messages for it that have not been seen to cross. */
  heldMail: number;
  /** The cause and the next step, if it is not up, or if something is wrong although it is. */
  problem: { code: LinkFault | 'clock' | 'put_off'; message: string } | null;
}

/** How to run a program over there. */
export const route = keeping({
  destination: z.string().nullable(),
  command: z.array(z.string()).nullable(),
  /** Where it was added, since the command may name files by relative paths. */
  cwd: z.string().optional(),
  /** The socket of the key agent that it was last dialled with, for a daemon that has met no person yet. */
  keyAgent: z.string().optional(),
  /** The absolute paths of its Node, its Nexus package and its Nexus home, as last found. */
  found: keeping({ node: z.string(), nexus: z.string(), home: z.string().optional() }).nullable(),
});

export type Route = z.infer<typeof route>;

/** A command for the client to run at its terminal, with its stdin and stdout on one socket and its stderr on another. */
export interface ForegroundRun {
  command: string[];
  cwd: string;
  pipe: string;
  stderr: string;
}
