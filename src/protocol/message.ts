import * as z from 'zod';
import { HELD_REASONS, MESSAGE_STATES, TIMINGS, type TURN_OUTCOMES } from './choices.js';

export const timing = z.enum(TIMINGS);
export const messageState = z.enum(MESSAGE_STATES);
export const failure = z.object({
  code: z.enum([
    'provider_limit',
    'harness_error',
    'harness_exited',
    'revive_failed',
    'outcome_unknown',
    'agent_removed',
    'not_accepted',
  ]),
  message: z.string(),
});

export type Timing = z.infer<typeof timing>;
export type MessageState = z.infer<typeof messageState>;
export type Failure = z.infer<typeof failure>;
export type HeldReason = (typeof HELD_REASONS)[number];

/** A message as commands and scripts see it. */
export interface Message {
  id: string;
  from: string;
  to: string;
  body: string;
  timing: Timing;
  state: MessageState;
  heldBecause: HeldReason | null;
  /** How the turn that took it ended. Null until then, and for mail to a person. */
  outcome: (typeof TURN_OUTCOMES)[number] | null;
  /** The later message that cut its turn. A wait gets the answer to that one. */
  cutBy: string | null;
  error: Failure | null;
  /** The agent's earlier conversation was gone when it took this message. */
  contextLost: boolean;
  /** Variables that the agent was launched with, and no longer had when it took this message. */
  missingVariables: string[];
  turn: number | null;
  /** Only after a wait. */
  answer?: string;
  acceptedAt: string;
  /** The time that it was sent for. Null unless it is timed mail. */
  dueAt: string | null;
  deliveredAt: string | null;
}
