import type { Agent } from './agent.js';
import type { Message } from './message.js';

/** Something that the user should hear of. */
export interface Alert {
  kind: 'waiting' | 'limited' | 'message' | 'loop';
  agent: string;
  text: string;
}

/** A line of `nexus events`. Readers skip types they do not know. */
export type NexusEvent =
  /** Every agent: first in the stream, and again after the daemon has restarted. */
  | { type: 'roster'; agents: Agent[] }
  | { type: 'agent'; agent: Agent }
  | { type: 'agent_removed'; sessionId: string }
  | { type: 'message'; message: Message }
  | ({ type: 'alert' } & Alert);
