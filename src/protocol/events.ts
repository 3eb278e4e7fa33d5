import type { Agent } from './agent.js';
import type { ALERT_KINDS } from './choices.js';
import type { Machine } from './machine.js';
import type { Message } from './message.js';
import type { Task } from './task.js';
import type { Device } from './web.js';

/** Something that the user should hear of. `agent` is `nexus` for a fault that concerns no one agent. */
export interface Alert {
  kind: (typeof ALERT_KINDS)[number];
  agent: string;
  text: string;
  /** The id of the task that it is about. */
  task?: string;
  /** What the agent waits for, if that can be answered from outside. `text` is all that it asks. */
  request?: { id: string; text: string };
  /** Opens what it is about on the web page. Only with the setting `web.url`. */
  url?: string;
}

/** What came of an alert. */
export interface Alerted {
  /** How many tmux clients were given the message or the bell. */
  terminals: number;
  /** Null if no command is set. */
  command: { failure: string | null } | null;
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
    | 'handoff'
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
  | { type: 'mail_read'; ids: string[] }
  | { type: 'task'; task: Task }
  | { type: 'machine'; machine: Machine }
  | { type: 'machine_removed'; name: string }
  | { type: 'device_paired' | 'device_revoked'; device: Device }
  | ({ type: 'alert' } & Alert)
  | ({ type: 'action' } & Action);

/** A line of `nexus events`. Readers skip types they do not know, and can go on later from a `cursor`. */
export type NexusEvent = Happening & { cursor: string };
