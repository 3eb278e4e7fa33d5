import type { Agent } from './agent.js';
import type { Message } from './message.js';

/** Something that the user should hear of. `agent` is `nexus` for a fault that concerns no one agent. */
export interface Alert {
  kind: 'waiting' | 'limited' | 'message' | 'loop' | 'cap' | 'fault' | 'failed';
  agent: string;
  text: string;
}

/** Something that was done to an agent, and not by a person. */
export interface Action {
  /** The name of the command that does it. */
  action:
    | 'launch'
    | 'register'
    | 'approve'
    | 'deny'
    | 'answer'
    | 'resume'
    | 'pause'
    | 'interrupt'
    | 'stop'
    | 'restart'
    | 'rm'
    | 'rename'
    | 'cancel'
    | 'requeue'
    | 'purge';
  by: string;
  agent: string;
  text: string;
}

/** A worktree has been deleted. `savedAs` is the ref that holds what only it had. */
export interface WorktreeRemoved {
  path: string;
  branch: string;
  savedAs: string | null;
  by: string;
}

export type Happening =
  /** Every agent: first in a stream that does not go on from a cursor. With `missed`, events before it are lost. */
  | { type: 'roster'; agents: Agent[]; missed: boolean }
  | { type: 'agent'; agent: Agent }
  | { type: 'agent_removed'; sessionId: string }
  | ({ type: 'worktree_removed' } & WorktreeRemoved)
  | { type: 'message'; message: Message }
  | ({ type: 'alert' } & Alert)
  | ({ type: 'action' } & Action);

/** A line of `nexus events`. Readers skip types they do not know, and can go on later from a `cursor`. */
export type NexusEvent = Happening & { cursor: string };
